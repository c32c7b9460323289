"""Trees as JSON files, in the format that docs/saving.md describes."""
