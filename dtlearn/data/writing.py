"""Writing CSV that is safe to open in a spreadsheet."""

import csv
from typing import TextIO

import numpy as np
import pandas as pd

from dtlearn.data.cells import as_text
from dtlearn.data.numerals import is_number


def write_csv(table: pd.DataFrame, file: TextIO) -> None:
    """Write the table without its index; a missing value is an empty cell."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(spreadsheet_text(str(name)) for name in table.columns)
    writer.writerows(zip(*(_texts(column) for _, column in table.items())))


def spreadsheet_text(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would otherwise run it as a formula."""
    runs = len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@")) and not is_number(text)
    return f"'{text}" if runs else text


def _texts(column: pd.Series) -> np.ndarray:
    codes, values = column.factorize()
    texts = [
        as_text(value) if isinstance(value, float) else spreadsheet_text(str(value))
        for value in values.tolist()
    ]
    return np.array([*texts, ""], dtype=object)[codes]
