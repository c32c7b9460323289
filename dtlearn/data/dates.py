"""Dates as people write them."""

import re

import numpy as np
import pandas as pd

from dtlearn.data.cells import Column
from dtlearn.data.options import option

TIME = r"(?:[ T,]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[-+]\d\d:?\d\d)?)?"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{TIME}")
YEAR_LAST = re.compile(
    rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|(?<=/)\d\d|(?<=\d\d.\d\d.)\d\d)({TIME})"
)
NAMED = re.compile(rf"(?:\d\d?[- ]{MONTH}[- ]|{MONTH} \d\d?,? )(?:\d\d){{1,2}}{TIME}")


def is_date(text: str) -> bool:
    """Whether `text` has the shape of a date."""
    return any(shape.fullmatch(text) for shape in (YEAR_FIRST, YEAR_LAST, NAMED))


def dates(column: Column, day_first: bool | None) -> np.ndarray:
    """The moment that each value names (in UTC, if it has a zone), or NaT."""
    if day_first is not None:
        return _moments(column.values, day_first=day_first)
    day = _moments(column.values, day_first=True)
    marks = {found[2] for text in column.values if (found := YEAR_LAST.fullmatch(text))}
    if marks <= {"."}:  # nobody puts the month first with dots
        return day
    month = _moments(column.values, day_first=False)
    if np.isnat(day).sum() != np.isnat(month).sum():
        return min(day, month, key=lambda moments: np.isnat(moments).sum())
    if (differ := day.view("i8") != month.view("i8")).any():
        raise ValueError(
            f"{column.where(differ)}, and the dates do not show whether the day or the month "
            f"is first. Use {option('day_first', True)} or {option('day_first', False)}."
        )
    return day


def _moments(texts: list[str], *, day_first: bool) -> np.ndarray:
    ordered = pd.Series([_year_first(text, day_first) for text in texts], dtype=object)
    moments = _parsed(ordered, "ISO8601")
    rest = np.isnat(moments) & ordered.notna().to_numpy()
    moments[rest] = _parsed(ordered[rest], "mixed")
    return moments


def _parsed(texts: pd.Series, style: str) -> np.ndarray:
    moments = pd.to_datetime(texts, format=style, errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy(dtype="datetime64[us]", copy=True)


def _year_first(text: str, day_first: bool) -> str | None:
    """A date in a form that has one meaning, or None if `text` is no date."""
    if YEAR_FIRST.fullmatch(text) or NAMED.fullmatch(text):
        return text
    if not (found := YEAR_LAST.fullmatch(text)):
        return None
    first, _, second, year, time = found.groups()
    day, month = (first, second) if day_first else (second, first)
    century = "" if len(year) == 4 else "20" if int(year) < 30 else "19"  # Excel's rule
    return f"{century}{year}-{month:0>2}-{day:0>2}{time}" if int(month) <= 12 else None
