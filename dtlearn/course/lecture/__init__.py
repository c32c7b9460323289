"""The live-coding edition of the chapters, which also presents as slides."""
