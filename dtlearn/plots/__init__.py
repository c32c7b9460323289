"""Static plots for the chapters, one file per subject."""
