"""The cells of a CSV or TSV file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd

from dtlearn.data import limits
from dtlearn.data.cells import Cells, as_text
from dtlearn.data.layout import HEAD, Header, Rows, data_rows, find_header, name_columns
from dtlearn.data.numerals import is_number
from dtlearn.data.options import Options, option
from dtlearn.data.plain_numbers import PlainNumbers, plain_numbers

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
SEP_LINE = re.compile(r'"?sep=([ -~\t])"?[,;\t ]*\n', re.IGNORECASE)
OTHER_FORMAT = re.compile(r'\s*(\[\s*[{\[]|\{\s*"|<(\?xml|!doctype|html|table))', re.IGNORECASE)
# Before 3.1, pandas gets the last digit of some numbers wrong unless it is asked not to.
OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
EXACT_FLOATS = {"float_precision": "round_trip"} if OLD_PANDAS else {}


def read_delimited(text: str, options: Options, notes: list[str]) -> Cells:
    """The named cells of a table in delimited text."""
    if OTHER_FORMAT.match(text):
        raise ValueError("This is JSON, XML or HTML. Save the table as CSV or xlsx.")
    stated = SEP_LINE.match(text)
    content = (text[stated.end() - 1 :] if stated else text).encode("utf-8")
    separator = options.separator or (stated[1] if stated else _find_separator(content))

    lengths = _row_lengths(content, separator)
    head = _head(content, separator, HEAD + (options.header or 0))
    if not head:
        _parsed_lengths(content, separator)  # names the row, if one is at fault
    header = find_header(head, options, notes)
    body_text = _after_row(content, separator, header.end)
    lengths = lengths.loc[header.end + 1 :]
    if _has_row_names(body_text, header, lengths):
        header.names.insert(0, "")

    sample = [cells for row, cells in head.items() if row > header.end]
    plain = plain_numbers(body_text, separator, header.names, sample, options)
    body, plain = _parse(body_text, separator, lengths, len(header.names), plain)
    rows = data_rows(body, header, options, notes)
    body = body.loc[rows] if len(rows) < len(body) else body
    _check_lengths(body, lengths[rows], header, separator)
    form = f"The cells are separated by {SEPARATORS.get(separator, repr(separator))}."
    cells = Cells(body, form, separator, plain.decimal, plain.markers)
    name_columns(cells, header, notes)
    return cells


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _lines(content: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="\n")


def _head(content: bytes, separator: str, count: int) -> Rows:
    """The first `count` rows that are not empty."""
    rows = enumerate(_rows(_lines(content), separator), 1)
    tidy = ((row, [as_text(cell) for cell in cells]) for row, cells in rows)
    try:
        return dict(islice(((row, cells) for row, cells in tidy if any(cells)), count))
    except csv.Error:
        return {}


def _find_separator(content: bytes) -> str:
    """The sign that cuts the most rows into equally many cells."""
    fits = {sign: _fit(content, sign) for sign in SEPARATORS if sign != " "}
    best = max(fits, key=lambda sign: fits[sign])
    if fits[best][0] > 0.5:
        return best
    return " " if _fit(content, " ")[0] > 0.9 else best if fits[best][0] else ","


def _fit(content: bytes, separator: str) -> tuple[float, int]:
    """The share of the first rows that have the usual number of cells, and a score for ties."""
    rows = list(_head(content, separator, HEAD).values())
    lengths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not lengths:
        return 0, 0
    usual, count = lengths.most_common(1)[0]
    first = next(cells for cells in rows if len(cells) == usual)
    # A decimal comma cuts the rows of data evenly too, but not the names above them.
    names = [cell for cell in first if cell and not is_number(cell)]
    whole = sum(not re.search(r"[\t;]", name) for name in names)
    if separator == "," and not whole and any(sign in "".join(first) for sign in "\t;"):
        return 0, 0
    return count / len(rows), whole


def _row_lengths(content: bytes, separator: str) -> pd.Series:
    """The number of cells in each row, which pandas does not tell."""
    limits.check_shape(content.count(b"\n"), 1)
    others = bytes(set(range(256)) - set(f'{separator}\n"'.encode("ascii")))
    signs = content.removesuffix(b"\n").translate(None, others).replace(b'""', b"")
    if separator == " " or b'"' in signs:
        lengths = _parsed_lengths(content, separator)
    else:  # every separator and line end is a real one, so they need only be counted
        lengths = np.diff(np.flatnonzero(np.frombuffer(b"\n%b\n" % signs, np.uint8) == ord("\n")))
    limits.check_shape(len(lengths), int(lengths.max(initial=0)))
    return pd.Series(lengths, index=pd.RangeIndex(1, len(lengths) + 1))


def _parsed_lengths(content: bytes, separator: str) -> np.ndarray:
    lengths: list[int] = []
    try:
        lengths.extend(map(len, _rows(_lines(content), separator)))
    except csv.Error:
        raise ValueError(
            f"Row {len(lengths) + 1} has a quotation mark that is never closed, or a cell over "
            f"the limit of {csv.field_size_limit():,} characters."
        ) from None
    return np.array(lengths, dtype=int)


def _after_row(content: bytes, separator: str, row: int) -> bytes:
    file = io.BytesIO(content)
    list(islice(_rows((line.decode("utf-8") for line in file), separator), row))
    return file.read()


def _has_row_names(body: bytes, header: Header, lengths: pd.Series) -> bool:
    """Whether each row starts with a quoted label that has no cell above it, as R writes them."""
    one_more = lengths[lengths > 1] == len(header.names) + 1
    return body.startswith(b'"1"') and bool(one_more.all()) and not re.match(rb".*[,;\t]\n", body)


def _parse(
    body: bytes, separator: str, lengths: pd.Series, named: int, plain: PlainNumbers
) -> tuple[pd.DataFrame, PlainNumbers]:
    """The cells, with the `plain` columns as numbers if the whole file bears that out."""
    places = range(max(lengths.to_numpy().max(initial=1), named))
    # A first row of full width tells pandas how many columns to expect.
    content = separator.join(map(str, places)).encode("utf-8") + b"\n" + body

    def parse(plain: PlainNumbers) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            dtype={str(i): float if i in plain.places else object for i in places},
            na_values={str(i): ["", *plain.markers] if i in plain.places else [""] for i in places},
            decimal=plain.decimal or ".",
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            **EXACT_FLOATS,
        )

    if plain.places:
        with suppress(ValueError):  # a word further down, which the slower way will report
            cells = parse(plain).set_axis(lengths.index)
            if plain.holds_for(cells, lengths):
                return cells, plain
    try:
        return parse(PlainNumbers()).set_axis(lengths.index), PlainNumbers()
    except pd.errors.ParserError:
        row = lengths.index[-1]
        raise ValueError(f"Row {row} has a quotation mark that is never closed.") from None


def _check_lengths(body: pd.DataFrame, lengths: pd.Series, header: Header, separator: str) -> None:
    """Refuse a row with too few or too many cells, as its values may be in the wrong columns."""
    named = max((place + 1 for place, name in enumerate(header.names) if name), default=0)
    beyond = body.iloc[:, len(header.names) :].notna().any(axis=1)
    wrong = lengths[(lengths < named) | beyond]
    if len(wrong):
        row = int(wrong.index[0])
        raise ValueError(
            f"Row {row} has {wrong[row]} cells, but the header has {named}. A value that contains "
            f"{separator!r} needs quotation marks, and an empty cell still needs its separator. "
            f"Mend the row, or use {option('skip_rows', [row])}; if {separator!r} is not the "
            f"separator, name it, as in {option('separator', ',' if separator == ';' else ';')}."
        )
