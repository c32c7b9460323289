"""The cells of one sheet of a workbook."""

import datetime
import io
import math
import re
import warnings
import zipfile
import zlib
from itertools import islice
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from dtlearn.data import limits
from dtlearn.data.cells import Cells, as_text
from dtlearn.data.layout import HEAD, Rows, data_rows, find_header, n_filled, name_columns
from dtlearn.data.options import Options, listed, option

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of xlsx and ods, and of xls
DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, KeyError, RuntimeError)
EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
MERGED = re.compile(rb'<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read_workbook(content: bytes, options: Options, notes: list[str]) -> Cells:
    """The named cells of the table in an xlsx, xls or ods file."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        sources = _sheet_sources(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose_sheet(book, sources, options.sheet)
        _check_formulas(sources.get(sheet.name, b""))
        rows = _filled_down(sheet, sources.get(sheet.name, b""))
    except (CalamineError, *DAMAGE) as error:
        raise ValueError(
            f"This is not a workbook that can be read ({error}). It may be damaged, locked with a "
            "password, or an archive that needs unpacking."
        ) from None
    header = find_header(_head(rows, HEAD + (options.header or 0)), options, notes)
    columns = {i: _column(cells) for i, cells in enumerate(zip(*rows[header.end :]))}
    body = pd.DataFrame(columns).set_axis(pd.RangeIndex(header.end + 1, len(rows) + 1))
    body = body.loc[data_rows(body, header, options, notes)]
    cells = Cells(body, f"The table is on the sheet {sheet.name!r}.")
    name_columns(cells, header, notes)
    return cells


def _sheet_sources(content: bytes) -> dict[str, bytes]:
    """The XML of each sheet of an xlsx file, by the sheet's name."""
    if not content.startswith(SIGNATURES[0]):
        return {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the file")
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {link.attrib["Id"]: link.attrib["Target"].removeprefix("/xl/") for link in links}
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        return {
            sheet.attrib["name"]: archive.read(f"xl/{paths[link]}")
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id") and link
        }


def _choose_sheet(book: Any, sources: dict[str, bytes], wanted: str | int | None) -> Any:
    """The wanted sheet, or else the only visible one that holds a table."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    def opened(name: str) -> Any:
        _check_extent(sources.get(name, b""))
        # Some releases warn about a setting for merged cells that others do not have.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return book.get_sheet_by_name(name)

    if wanted is not None:
        by_number = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
        name = wanted if wanted in book.sheet_names else by_number.get(str(wanted))
        if name is None:
            raise ValueError(f"There is no sheet {wanted!r}, only {listed(book.sheet_names)}.")
        return opened(str(name))
    sheets = [
        opened(about.name)
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    tables = list(filter(_holds_table, sheets)) or [sheet for sheet in sheets if sheet.start]
    if not tables:
        raise ValueError("The file is empty.")
    if len(tables) > 1:
        raise ValueError(
            f"Several sheets hold a table: {listed(sheet.name for sheet in tables)}. "
            f"Choose one, as in {option('sheet', tables[0].name)}."
        )
    return tables[0]


def _holds_table(sheet: Any) -> bool:
    return sum(n_filled(row) > 1 for row in _head(sheet.to_python(nrows=HEAD), HEAD).values()) > 1


def _check_extent(source: bytes) -> None:
    """Refuse a sheet whose corners are too far apart, before memory is taken for all between."""
    stated = EXTENT.findall(source[:2000])
    if stated and math.prod(_extent(stated)) <= limits.MAX_CELLS:
        return
    limits.check_shape(*_extent(FILLED.findall(source)))  # formatting alone may stretch a sheet


def _extent(addresses: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in addresses), key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in addresses), default=0), columns


def _check_formulas(source: bytes) -> None:
    """Refuse formulas that a program wrote and no spreadsheet has yet worked out."""
    for found in UNCALCULATED.finditer(source):
        cell = source[source.rfind(b"<c ", 0, found.start()) : found.start()]
        if b't="str"' not in cell and (address := FILLED.match(cell)):
            raise ValueError(
                f"Cell {(address[1] + address[2]).decode()} holds a formula but not its result. "
                "Open the file in a spreadsheet program and save it again."
            )


def _filled_down(sheet: Any, source: bytes) -> list[list[Any]]:
    """The sheet's rows, with a value that is merged over several rows given to each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for letters, first, last in MERGED.findall(source):
        top, left = _extent([(letters, first)])
        for row in rows[top : int(last)]:
            row[left - 1 : left] = rows[top - 1][left - 1 : left]
    return rows


def _head(rows: list[list[Any]], count: int) -> Rows:
    tidy = ((n, [as_text(_cell(cell)) for cell in row]) for n, row in enumerate(rows, 1))
    return dict(islice(((number, row) for number, row in tidy if any(row)), count))


def _column(cells: tuple[Any, ...]) -> pd.Series:
    values = [cell if type(cell) is float else _cell(cell) for cell in cells]
    return pd.Series(values, dtype=object if str in map(type, values) else float)


def _cell(cell: Any) -> str | float:
    """A number as a float, an empty cell as NaN, and anything else as the text that it shows."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int | float):
        return float(cell)
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return str(cell).strip() or np.nan
