"""Trees as pictures, as text and as code."""
