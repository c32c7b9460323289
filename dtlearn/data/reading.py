"""Reading a table from a file, as people really save them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from dtlearn.data.cells import Cells
from dtlearn.data.delimited import read_delimited
from dtlearn.data.kinds import typed_table
from dtlearn.data.options import Options
from dtlearn.data.source import decoded, name_and_bytes
from dtlearn.data.weka_files import is_arff, read_arff
from dtlearn.data.workbook import SIGNATURES, read_workbook


@dataclass(frozen=True)
class Reading:
    """A table, and how it was got from its file."""

    table: pd.DataFrame
    overview: list[str]  # plain sentences on the file's form and the table's size
    decisions: list[str]  # and one for each thing that was skipped, guessed or reinterpreted
    name: str  # of the file, without its folder
    cells: pd.DataFrame  # the same rows as they were written, indexed by their place in the file

    @property
    def notes(self) -> list[str]:
        """Every sentence on how the file was read."""
        return self.overview + self.decisions


def read_table(source: Any, **options: Any) -> pd.DataFrame:
    """The table in a CSV, TSV, Excel or ARFF file.

    `source` is a path, an open file, bytes, or one item of an upload widget's `value`. Words
    become categories in order of appearance. If the file can be read in two ways, a ValueError
    names the place and the option that settles it:

    encoding          such as "cp1250"
    separator         such as ";" or "tab"
    decimal           "." or ","
    header            the row with the column names, counting from 1; 0 if there is none
    skip_rows         rows to leave out, counting from 1
    sheet             a sheet's name, or its number from 1
    nominal, numeric  columns to read as categories, or as numbers
    ignore            columns to leave out
    missing           more values that mean "unknown", such as ["-999"]
    not_missing       values to keep as they are, such as ["NA"]
    day_first         whether 01/02/2024 is 1 February
    merge_spellings   False keeps "Sunny" apart from "sunny"
    like              a tree, or its training table, whose kinds the columns must take
    """
    return read_with_notes(source, **options).table


def read_with_notes(source: Any, **options: Any) -> Reading:
    """What `read_table` gives, as `.table`, and sentences on how it was read, as `.notes`."""
    chosen = Options(**options)
    name, content = name_and_bytes(source)
    notes: list[str] = []
    try:
        cells = _cells(content, chosen, notes)
        table = typed_table(cells, chosen, notes)
    except ValueError as error:
        raise ValueError(f"{name}: {error}" if name else str(error)) from None
    written = cells.frame if cells.labels is None else cells.labels.to_frame("").join(cells.frame)
    return Reading(table, [cells.form, _summary(table)], notes, name, written)


def _cells(content: bytes, options: Options, notes: list[str]) -> Cells:
    """The cells of a file; its contents tell its format, as its name may mislead."""
    if content.startswith(SIGNATURES):
        return read_workbook(content, options, notes)
    text = decoded(content, options.encoding, notes)
    return read_arff(text, options) if is_arff(text) else read_delimited(text, options, notes)


def _summary(table: pd.DataFrame) -> str:
    kinds = {"nominal": "category", "numeric": "number", "of dates": "datetime"}
    counts = {kind: table.select_dtypes(dtype).shape[1] for kind, dtype in kinds.items()}
    columns = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return (
        f"Rows: {len(table):,}. Columns: {columns}. "
        f"Missing cells: {table.isna().to_numpy().sum():,}."
    )
