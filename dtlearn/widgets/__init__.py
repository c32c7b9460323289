"""Interactive views: one file per widget, each built on `frame.Frame`."""
