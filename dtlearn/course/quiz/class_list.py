"""The students' names in a class list: one a line, or a table from a learning platform."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from dtlearn.data.cells import as_text
from dtlearn.data.options import listed, option, quoted
from dtlearn.data.reading import Reading, read_with_notes

MOST_STUDENTS, LONGEST_NAME, MOST_BYTES = 2000, 200, 10_000_000

WHOLE = re.compile(r"((students?|full|display|participants?)?names?|students?|participants?)")
GIVEN = re.compile(r"(first|given|fore)names?|first|vorname|prénom")
FAMILY = re.compile(r"(last|family|sur)names?|last|nachname|nom")
OTHER = re.compile(r"(student|user|sis|login)?(id|number|idnumber)|username|login|email(address)?")
SEPARATOR = re.compile(r"[;|]|,(?! )")  # "Surname, Given" is one name
NOT_A_STUDENT = ("points possible",)  # Canvas puts this under its header


class ClassList(NamedTuple):
    """The names in the file's order, and a sentence on each decision that was made."""

    names: list[str]
    notes: list[str]


def is_like(heading: object, *kinds: re.Pattern[str]) -> bool:
    letters = re.sub(r"[\W_]+", "", str(heading).casefold())
    return any(kind.fullmatch(letters) for kind in kinds or (WHOLE, GIVEN, FAMILY, OTHER))


def read_text(path: Path, options: dict[str, Any]) -> Reading:
    """The file's cells, of which none is taken for a number or a date."""
    reading = read_with_notes(path, like=pd.DataFrame(), merge_spellings=False, **options)
    if options.get("header") == 0:  # a trailing separator makes no column
        return replace(reading, cells=reading.cells.dropna(axis="columns", how="all"))
    return reading


def as_lines(path: Path, options: dict[str, Any]) -> Reading | None:
    """The file as a single column with no header, unless it is a table."""
    try:
        reading = read_text(path, options | {"separator": "\t", "header": 0})
    except ValueError:
        return None  # reading it as a table will say what is wrong
    lines = [as_text(cell) for cell in reading.cells.iloc[:, 0]]
    divided = 2 * sum(bool(SEPARATOR.search(line)) for line in lines) > len(lines)
    headed = any("," in line and all(map(is_like, line.split(",")[:2])) for line in lines[:5])
    return None if reading.cells.shape[1] > 1 or divided or headed else reading


def under_heading(cells: pd.DataFrame, columns: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """A single column without its heading and any title, if it has a heading that we know."""
    for row, cell in cells.iloc[:5, 0].items():
        if is_like(cell) or as_text(cell) in columns:
            notes.append(f"Row {row} ({quoted(as_text(cell))}) is a heading; the names follow it.")
            return cells[cells.index > row]
    if set(columns) - {"1"}:
        raise ValueError(f"There is no column {columns[0]!r}: this is a list of names, one a line.")
    return cells


def name_columns(headings: list[str], chosen: Sequence[str], header_known: bool) -> list[str]:
    """The columns that together make a name: those chosen, else the obvious ones."""
    meaning = {str(at): heading for at, heading in enumerate(headings, start=1)}
    if not (header_known or any(map(is_like, headings)) or set(chosen) - set(meaning)):
        raise ValueError(
            f"The first row ({listed(headings)}) may be a student or a header. Use "
            f"{option('header', 0)} for a student. Then choose the names with --column NUMBER, "
            "or with --column HEADING if it is a header."
        )
    meaning |= {heading.casefold(): heading for heading in headings}
    if absent := [name for name in chosen if name.casefold() not in meaning]:
        raise ValueError(f"There is no column {absent[0]!r}. There are {listed(headings)}.")
    if chosen:
        return [meaning[name.casefold()] for name in chosen]
    whole, given, family = ([h for h in headings if is_like(h, k)] for k in (WHOLE, GIVEN, FAMILY))
    if len(given) == len(family) == 1:
        return given + family
    if len(whole) == 1 and not given + family:
        return whole
    raise ValueError(
        f"Which of the columns {listed(headings)} names the students? Say so with --column, "
        "which you may repeat to join several."
    )


def name_cells(path: Path, columns: Sequence[str], options: dict[str, Any]) -> Reading:
    """The reading, cut down to the cells that hold names."""
    header = options.get("header")
    reading = None if "separator" in options else as_lines(path, options)
    if reading is None:
        reading = read_text(path, options)
        if reading.cells.shape[1] == 1:  # its first row need not be a header
            reading = read_text(path, options | {"header": 0})
    cells, notes = reading.cells, list(reading.decisions)
    if cells.shape[1] > 1:
        chosen = name_columns([str(name) for name in cells.columns], columns, header is not None)
        notes.append(f"The names are taken from {listed(chosen)}.")
        cells = cells[chosen]
    elif header is None:
        cells = under_heading(cells, columns, notes)
    else:
        cells = cells[cells.index > header]
    return replace(reading, cells=cells, decisions=notes)


def read_class_list(path: Path, *, columns: Sequence[str] = (), **options: Any) -> ClassList:
    """The students in a file. The options are those of `read_table`."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over {MOST_BYTES // 10**6} MB, too large for a class list.")
    reading = name_cells(path, columns, options)
    if not 0 < len(reading.cells) <= MOST_STUDENTS:
        count = len(reading.cells)
        raise ValueError(f"{path} has {count:,} names. A quiz takes 1 to {MOST_STUDENTS:,}.")
    names, notes = [], reading.decisions
    rows: dict[str, object] = {}
    for row, *cells in reading.cells.itertuples():
        name, skip = " ".join(" ".join(map(as_text, cells)).split()), option("skip_rows", [row])
        if name.casefold() in NOT_A_STUDENT:
            notes.append(f"Row {row} ({name!r}) is no student, and was skipped.")
        elif not name or len(name) > LONGEST_NAME:
            fault = f"a name of over {LONGEST_NAME} letters" if name else "no name"
            raise ValueError(f"Row {row} has {fault}. Mend it, or use {skip}.")
        elif (first := rows.setdefault(name.casefold(), row)) != row:
            raise ValueError(
                f"Rows {first} and {row} both have {quoted(name)}. If that is one student, use "
                f"{skip}. If two, tell them apart in the file, or add an ID with --column."
            )
        else:
            names.append(name)
    if not names:
        raise ValueError(f"{path} has no names.")
    return ClassList(names, notes)
