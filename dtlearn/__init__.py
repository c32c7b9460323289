"""Decision trees to read, run and learn from."""
