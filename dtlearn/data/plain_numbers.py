"""The columns of a long file that pandas can safely turn into numbers as it parses.

This is only for speed: making a string of every number first takes several times as long.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from dtlearn.data.cells import marks_no_number
from dtlearn.data.numerals import EXACT, is_code, number
from dtlearn.data.options import Options

LONG = 100_000  # bytes


@dataclass
class PlainNumbers:
    """Which columns hold plain numbers, and how the file writes them."""

    whole: set[int] = field(default_factory=set)
    places: set[int] = field(default_factory=set)
    decimal: str | None = None
    markers: set[str] = field(default_factory=set)

    def holds_for(self, cells: pd.DataFrame, lengths: pd.Series) -> bool:
        """Whether nothing was lost: no digit of a long number, and no row made of `?` alone."""
        if self.markers and (cells.isna().all(axis=1) & (lengths >= len(self.places))).any():
            return False
        return not any((cells.iloc[:, place].abs() >= EXACT).any() for place in self.whole)


def plain_numbers(
    body: bytes, separator: str, names: list[str], sample: list[list[str]], options: Options
) -> PlainNumbers:
    """The columns that are plain numbers in the `sample` of first rows."""
    plain = PlainNumbers()
    if len(body) < LONG or options.not_missing:
        return plain
    wanted = _candidates(names, options)
    columns = {place: {row[place] for row in sample if place < len(row)} for place in wanted}
    known = {i: [c for c in cells if not marks_no_number(c)] for i, cells in columns.items()}
    for mark in options.decimal or ".,":
        if mark != separator and not plain.places:
            plain.places = {i for i, cells in known.items() if _has_fractions(cells, mark)}
            plain.decimal = mark if plain.places else None
    # Further down, a column of whole numbers may hold a code such as 01234, or 1.000.
    settled = plain.decimal or (separator == "," and not options.decimal) or b"." not in body
    if settled and not _has_leading_zero(body, separator):
        plain.whole = {i for i, cells in known.items() if cells and all(map(_is_whole, cells))}
        plain.places |= plain.whole
    plain.markers = {c for i in plain.places for c in columns[i] if c and marks_no_number(c)}
    return plain


def _candidates(names: list[str], options: Options) -> list[int]:
    """The columns that no option asks to have as text."""
    if options.like is None:
        wanted = set(names)
    else:
        wanted = set(map(str, options.like.select_dtypes("number")))
    if not set(options.nominal) <= set(names):
        return []
    return [i for i, name in enumerate(names) if name in wanted and name not in options.nominal]


def _has_fractions(cells: list[str], mark: str) -> bool:
    """Whether all are plain numbers, and one of them shows that `mark` is the decimal mark."""
    shape = re.compile(rf"-?\d+([{mark}]\d+)?([eE][-+]?\d+)?")
    other = "," if mark == "." else "."
    return all(map(shape.fullmatch, cells)) and any(np.isnan(number(c, other)) for c in cells)


def _is_whole(cell: str) -> bool:
    return cell.removeprefix("-").isdecimal() and not is_code(cell)


def _has_leading_zero(body: bytes, separator: str) -> bool:
    """Whether any cell is all digits and starts with a zero."""
    edge = re.escape(separator.encode("ascii")) + rb'\s"'
    return bool(re.search(rb"0(?<![^%b]0)\d+(?![^%b])" % (edge, edge), body))
