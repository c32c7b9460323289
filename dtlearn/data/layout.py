"""Finding the table among titles, units, totals, notes and empty space."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from dtlearn.data.cells import MISSING_WORDS, Cells, as_text, marks_no_number
from dtlearn.data.dates import is_date
from dtlearn.data.numerals import is_number, number, numbers
from dtlearn.data.options import Options, listed, option

HEAD = 100  # rows that are examined to find the header
Rows = dict[int, list[str]]  # rows that are not empty, by their number in the file

TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|summe|gesamt|totale|celkem|итого|合计|合計):?"
)
REMARK = re.compile(r"[#*©]|```|\(\d+ rows?\b|.*\w: ")
INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d+)?")  # what R and pandas call their row labels


@dataclass
class Header:
    """The names of the columns, and the last row that is not data."""

    names: list[str]
    end: int


def find_header(head: Rows, options: Options, notes: list[str]) -> Header:
    """The header among the first rows of a file."""
    head = {row: cells for row, cells in head.items() if row not in options.skip_rows}
    if not head:
        raise ValueError("The file is empty.")
    if options.header == 0:
        return Header([f"column {i + 1}" for i in range(max(map(len, head.values())))], 0)
    row = options.header or _header_row(head)
    if row not in head:
        raise ValueError(f"Row {row} is empty, so it cannot be the header.")
    if options.header is None and _is_data(row, head):
        raise ValueError(
            f"Row {row} ({listed(head[row], most=3)}) looks like data, not column names. Use "
            f"{option('header', 0)} if there are no names, or {option('header', row)} if these are."
        )
    if row > min(head):
        notes.append(f"The column names are in row {row}; what is above them was skipped.")
    below = [later for later in head if later > row]
    has_units = len(below) > 2 and _is_units(head[below[0]], [head[each] for each in below[1:]])
    if has_units:
        notes.append(f"Row {below[0]} holds units and was skipped.")
    return Header([" ".join(name.split()) for name in head[row]], below[0] if has_units else row)


def data_rows(body: pd.DataFrame, header: Header, options: Options, notes: list[str]) -> pd.Index:
    """The rows of `body` that are not empty, skipped, a repeat of the header or a footer."""
    filled = body.notna().to_numpy().sum(axis=1)
    rows = body.index[filled > 0].difference(list(options.skip_rows))
    if len(repeats := _repeats(body, header)):
        notes.append(f"The header is repeated in row {listed(repeats)}, which was skipped.")
        rows = rows.difference(repeats)
    end = len(rows)
    while end > max(1, len(rows) - HEAD) and _is_footer(body, rows[:end]):
        end -= 1
    if end < len(rows):
        notes.append(f"Totals or notes under the table were skipped: row {listed(rows[end:])}.")
    if not end:
        raise ValueError("There are no rows of data under the column names.")
    return rows[:end]


def name_columns(cells: Cells, header: Header, notes: list[str]) -> None:
    """Give each column a name of its own; drop row numbers and columns with nothing in them."""
    names: dict[int, str] = {}
    taken = set(header.names)
    seen: Counter[str] = Counter()
    for place, (_, column) in enumerate(cells.frame.items()):
        name = header.names[place] if place < len(header.names) else ""
        if not name and column.isna().all():
            continue
        if not names and INDEX_NAME.fullmatch(name) and _labels_rows(column):
            notes.append("The unnamed first column labels the rows, so it is no attribute.")
            cells.labels = column
            cells.markers.add("NA")  # it is the mark of R, which writes NA among words too
            continue
        seen[name] += 1
        if not name or seen[name] > 1:
            new = f"{name} ({seen[name]})" if name else f"column {place + 1}"
            while new in taken:
                new += "'"
            fault = f"repeats the name {name!r}" if name else "has no name"
            notes.append(f"Column {place + 1} {fault}, so it is called {new!r}.")
            taken.add(name := new)
        names[place] = name
    cells.frame = cells.frame.iloc[:, list(names)].set_axis(list(names.values()), axis=1)


def n_filled(cells: list[str]) -> int:
    """The number of cells that are not empty."""
    return len(cells) - cells.count("")


def _header_row(head: Rows) -> int:
    """The first row that spans most of the table, unless a fuller row of names follows it."""
    width = max(map(n_filled, head.values()))
    rows = [row for row, cells in head.items() if not cells[0].startswith(("# ", "```"))]
    spanning = [
        row for row in rows if 2 * n_filled(head[row]) > width or _lacks_index(head[row], width)
    ]
    best = spanning[0] if spanning else min(head)
    for row in spanning[1:20]:
        if n_filled(head[row]) > n_filled(head[best]):
            if _lacks_index(head[best], width) or _values_in(row, head) or _recurring(row, head):
                break
            best = row
    above = max((row for row in head if row < best), default=None)
    # A header such as "# x,y" is no comment if data follows it at once.
    fits = above is not None and n_filled(head[above]) == width
    return above if above is not None and fits and _is_data(best, head) else best


def _lacks_index(cells: list[str], width: int) -> bool:
    return not cells[0] and n_filled(cells[1:width]) == width - 1 > 0


def _values_in(row: int, head: Rows) -> list[str]:
    return [cell for cell in head[row] if is_number(cell) or is_date(cell)]


def _recurring(row: int, head: Rows) -> int:
    """How many words of this row come again further down their column."""
    below = [cells for later, cells in head.items() if later > row and cells != head[row]]
    return sum(
        any(cells[place : place + 1] == [word] for cells in below)
        for place, word in enumerate(head[row])
        if word and not is_number(word)
    )


def _is_data(row: int, head: Rows) -> bool:
    """Whether a row is like those below it. Names may be numbers that rise, such as years."""
    values, recurring = _values_in(row, head), _recurring(row, head)
    years = [int(cell) for cell in values if cell.isdecimal() and len(cell) < 10]
    rising = len(years) == len(values) and years == sorted(set(years))
    if rising and not recurring:
        return False
    return 2 * (len(values) + recurring) > n_filled(head[row])


def _is_units(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has words only above numbers, such as `cm` and `kg`, or all in brackets."""
    units = {place: cell for place, cell in enumerate(cells) if cell}
    if any(is_number(c) or is_date(c) or c in {"?", *MISSING_WORDS} for c in units.values()):
        return False
    above_numbers = [place for place in units if _holds_numbers(place, below)]
    bracketed = all(cell[0] + cell[-1] in ("()", "[]") for cell in units.values())
    return bool(above_numbers) and (bracketed or len(above_numbers) == len(units))


def _holds_numbers(place: int, rows: list[list[str]]) -> bool:
    cells = [row[place] for row in rows if place < len(row) and not marks_no_number(row[place])]
    return bool(cells) and 2 * sum(map(is_number, cells)) > len(cells)


def _repeats(body: pd.DataFrame, header: Header) -> pd.Index:
    """The rows that equal the header, as when files are joined end to end."""
    named = [(place, name) for place, name in enumerate(header.names[: body.shape[1]]) if name]
    if len(named) < 2 or any(is_number(name) for _, name in named):
        return body.index[:0]
    for place, name in named:
        body = body[body.iloc[:, place].to_numpy() == name]
        if body.empty:
            break
    return body.index


def _is_footer(body: pd.DataFrame, rows: pd.Index) -> bool:
    """Whether the last of `rows` is a total or a remark."""
    last = [as_text(cell) for cell in body.loc[rows[-1]]]
    label, *others = [cell for cell in last if cell] or [""]
    column = body.iloc[:, last.index(label)]
    if not label or is_number(label) or (column.to_numpy() == column[rows[-1]]).sum() > 1:
        return False
    if TOTAL.fullmatch(label):
        return _sums_up(last, body.loc[rows[:-1]], by_name="total" in label.lower())
    remark = bool(REMARK.match(label))
    gaps = rows[1:][np.diff(rows) > 1]
    if not len(gaps):
        return remark and not others
    filled = body.loc[gaps[-1] : rows[-1]].notna().to_numpy().sum(axis=1)
    usual = body.loc[rows[:HEAD]].notna().to_numpy().sum(axis=1).max()
    if remark:
        return not others or 2 * filled.max() <= usual
    return len(gaps) == 1 and filled.max() == 1 < usual


def _sums_up(last: list[str], above: pd.DataFrame, *, by_name: bool) -> bool:
    """Whether a row has a label and numbers alone, and these are totals or means."""
    figures = {place: cell for place, cell in enumerate(last) if is_number(cell)}
    if not figures or sum(not marks_no_number(cell) for cell in last) > len(figures) + 1:
        return False
    if by_name and n_filled(last) < above.iloc[:HEAD].notna().any().sum():
        return True
    for (place, cell), mark in product(figures.items(), ".,"):
        column = pd.Series(numbers([as_text(each) for each in above.iloc[:, place]], mark))
        if np.isclose([column.sum(), column.mean()], number(cell, mark), rtol=0.005, atol=0).any():
            return True
    return False


def _labels_rows(column: pd.Series) -> bool:
    """Whether a column is all different whole numbers or all different words, or counts rows."""
    if column.hasnans:
        return False
    cells = [as_text(cell) for cell in column.iloc[:HEAD]]
    if all(cell.isdecimal() for cell in cells):
        return column.is_unique or cells[:3] == ["0", "1", "2"]
    return column.is_unique and not any(is_number(cell) or is_date(cell) for cell in cells)
