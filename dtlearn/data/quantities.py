"""Turning a column into numbers: the decimal mark, stray words and mixed units."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from dtlearn.data.cells import Column
from dtlearn.data.numerals import CURRENCY, EXACT, numbers, unit
from dtlearn.data.options import Options, option


@dataclass
class Quantity:
    """A column's values as numbers under each decimal mark that reads the most of them."""

    column: Column
    readings: dict[str, np.ndarray]

    @classmethod
    def of(cls, column: Column, decimal: str | None) -> "Quantity":
        """Read `column` with the given decimal mark, or with both."""
        typed = np.isnan(column.stored)
        texts = list(compress(column.values, typed))
        readings: dict[str, np.ndarray] = {}
        for mark in decimal or ".,":
            if readings and not re.search("[.,]", "".join(texts)):
                readings[mark] = readings["."]
                continue
            if readings and _only_point_reads(texts, readings["."]):
                continue
            readings[mark] = column.stored.copy()
            readings[mark][typed] = numbers(texts, mark)
        fewest = min(np.isnan(values).sum() for values in readings.values())
        return cls(column, {m: v for m, v in readings.items() if np.isnan(v).sum() == fewest})

    @property
    def words(self) -> np.ndarray:
        """Which values are not numbers."""
        return np.isnan(next(iter(self.readings.values())))

    def values(self, decimal: str | None, separator: str | None, notes: list[str]) -> np.ndarray:
        """The number in each row, where `decimal` is the mark that the rest of the file shows."""
        first, *others = self.readings.values()
        if others and (differ := first != others[0]).any():
            mark = decimal or self._usual_mark(separator, differ)
            first = self.readings[mark]
            example = self.column.values[differ.argmax()]
            if mark == "," or "," in example:
                notes.append(
                    f"In {self.column.name!r}, {example!r} was read as {first[differ][0]:g}; "
                    f"{option('decimal', '.' if mark == ',' else ',')} changes that."
                )
        self._check_units()
        return self.column.spread(first, np.nan)

    def _usual_mark(self, separator: str | None, differ: np.ndarray) -> str:
        """The point, where files with this separator hardly ever mean anything else."""
        three_places = all("." in text for text in self.column.values)
        if separator == "," or (separator != ";" and three_places):
            return "."
        point, comma = (values[differ][0] for values in self.readings.values())
        raise ValueError(
            f"{self.column.where(differ)}, which may mean {point:g} or {comma:g}. Use "
            f"{option('decimal', '.')} or {option('decimal', ',')} to name the decimal mark."
        )

    def _check_units(self) -> None:
        """Refuse 5% beside 5, and $5 beside €5."""
        column = self.column
        signs = set(re.findall(f"%|{CURRENCY}", "".join(column.values)))
        if len(signs) > 1 or "%" in signs:
            units = np.array([unit(text) for text in column.values])
            if (odd := units != units[0]).any():
                raise ValueError(
                    f"{column.where(odd)}, in another unit than {column.values[0]!r} above it. "
                    f"Mend the cell, or use {option('nominal', [column.name])}."
                )


def _only_point_reads(texts: list[str], with_point: np.ndarray) -> bool:
    """Whether the first few texts already rule the comma out, which saves trying the rest."""
    return not np.isnan(with_point).any() and bool(np.isnan(numbers(texts[:100], ",")).any())


def are_strays(column: Column, words: np.ndarray) -> bool:
    """Whether the `words` are slips among numbers, and not categories like `3+` beside 1 and 2."""
    counts = column.counts()
    n_words, n_rows, n_numbers = counts[words].sum(), counts.sum(), (~words).sum()
    if n_words <= 1:
        return n_numbers > 0 and n_rows > 3 * n_words
    if n_numbers > 10:
        return words.sum() <= 3 or n_words <= 0.1 * n_rows
    return n_words <= 0.02 * n_rows


def refuse_strays(column: Column, words: np.ndarray, kind: str, options: Options) -> None:
    """Name the first of the `words`, if there are any, and the ways to deal with it."""
    if not words.any():
        return
    word, others = column.values[words.argmax()], column.counts()[words].sum() - 1
    ways = [f"{option('missing', [word[:60]])} if it means that the value is unknown"]
    if options.like is None:
        ways.append(f"{option('nominal', [column.name])} if the column holds categories")
    raise ValueError(
        f"{column.where(words)}, which should hold {kind}"
        + (f" (and {others:,} more of its cells do not)" if others else "")
        + f". Mend the cell, or use {', or '.join(ways)}."
    )


def narrowed(values: np.ndarray) -> np.ndarray:
    """Integers, if all the values are whole."""
    whole = (np.abs(values) < EXACT).all() and (values == np.trunc(values)).all()
    return values.astype(np.int64) if whole else values
