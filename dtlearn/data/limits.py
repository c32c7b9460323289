"""The largest input that is read."""

MAX_BYTES = 1_000_000_000  # of a file, and of a workbook once unpacked
MAX_CELLS = 200_000_000
MAX_COLUMNS = 100_000
MAX_CATEGORIES = 5_000_000  # in one column


def check_bytes(size: int, what: str = "The file") -> None:
    """Refuse more bytes than the limit."""
    if size > MAX_BYTES:
        raise ValueError(f"{what} is over the limit of {MAX_BYTES / 1e6:,g} MB. Use fewer rows.")


def check_shape(rows: int, columns: int) -> None:
    """Refuse more cells or columns than the limit."""
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise ValueError(
            f"The table spans {rows:,} rows and {columns:,} columns; the limits are "
            f"{MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns. Is there a stray cell far outside?"
        )
