import datetime
import io

import openpyxl
import pandas as pd
import pytest

from dtlearn.data import limits
from dtlearn.data.reading import read_table

TABLE = [["zip", "wind", "calm"], ["01234", 1.234, True], [90210, 2, False], [90210, None, True]]


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_table_is_found_beside_notes_and_under_a_title():
    moved = [["Wind"], [], *([None, *row] for row in TABLE), [None, "Total", 3.234]]
    table = read_table(workbook(notes=[["Read me"], ["Really"]], data=moved, empty=[]))
    assert list(table) == TABLE[0]
    assert table["zip"].tolist() == ["01234", "90210", "90210"]
    assert table["wind"].fillna(-1).tolist() == [1.234, 2, -1]
    assert table["calm"].tolist() == ["TRUE", "FALSE", "TRUE"]


def test_several_tables_need_a_choice():
    content = workbook(a=TABLE, b=TABLE[:2])
    with pytest.raises(ValueError, match="'a', 'b'.*sheet='a'"):
        read_table(content)
    assert len(read_table(content, sheet="b")) == len(read_table(content, sheet=2)) == 1
    with pytest.raises(ValueError, match="no sheet 'c'"):
        read_table(content, sheet="c")


def test_a_stored_number_is_never_read_with_another_decimal_mark():
    content = workbook(a=[["x", "y"], [1.234, "a"], ["2,5", "b"], ["#DIV/0!", "b"]])
    assert read_table(content)["x"].fillna(-1).tolist() == [1.234, 2.5, -1]


def test_dates_and_merged_cells():
    rows = [["day", "sky"], [datetime.date(2024, 2, 1), "sun"], [datetime.datetime(2024, 2, 2, 6)]]
    table = read_table(workbook(lambda sheet: sheet.merge_cells("B2:B3"), a=rows))
    assert table["day"].tolist() == [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 2, 2, 6)]
    assert table["sky"].tolist() == ["sun", "sun"]


def test_a_formula_with_no_result_is_refused():
    with pytest.raises(ValueError, match="Cell B2 holds a formula"):
        read_table(workbook(a=[["x", "y"], [1, "=A2*2"]]))


def test_a_cell_far_outside_is_refused_but_formatting_there_is_not():
    with pytest.raises(ValueError, match="1,048,576 rows and 16,384 columns"):
        read_table(workbook(lambda sheet: sheet.cell(1048576, 16384, "x"), a=TABLE))
    content = workbook(lambda sheet: setattr(sheet["XFD99999"], "number_format", "0.0"), a=TABLE)
    assert read_table(content).shape == (3, 3)


def test_the_unpacked_size_counts(monkeypatch):
    content = workbook(a=TABLE * 200)
    monkeypatch.setattr(limits, "MAX_BYTES", len(content))
    with pytest.raises(ValueError, match="Unpacked"):
        read_table(content)


def test_zeros_that_a_cell_only_displays_are_not_read():
    def padded(sheet):
        sheet["A2"].number_format = "00000"

    content = workbook(padded, data=[["zip", "wind"], [1234, 1], [90210, 2]])
    assert list(map(str, read_table(content, nominal=["zip"])["zip"])) == ["1234", "90210"]
