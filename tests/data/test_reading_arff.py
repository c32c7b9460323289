import pandas as pd
import pytest

from dtlearn.data.reading import read_table

HEADER = """% A comment
@RELATION\t'it\\'s mine'
@attribute 'sky\\'s look'\t{ fog, 'light rain', sun, NA }  % four values
@attribute wind integer [0,9]
@attribute day date "yyyy-MM-dd"
@attribute note string
@attribute class{1,0}
@data
"""


def read(rows, **options):
    return read_table((HEADER + rows).encode("utf-8"), **options)


def test_the_header_gives_kinds_and_order():
    table = read("sun,1.5,2024-02-01,'5%, 7',0 % why\n\n'light rain',?,?,12,0\nNA, 2, ?, ?, 1\n")
    assert list(table["sky's look"].cat.categories) == ["fog", "light rain", "sun", "NA"]
    assert table["sky's look"].tolist() == ["sun", "light rain", "NA"]
    assert table["wind"].fillna(-1).tolist() == [1.5, -1, 2]
    assert table["day"][0] == pd.Timestamp(2024, 2, 1)
    assert table["note"][:2].tolist() == ["5%, 7", "12"]
    assert list(table["class"].cat.categories) == ["1", "0"]


def test_sparse_rows_hold_zero_or_the_first_value():
    text = b"@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n{0 2}\n{1 b}\n"
    assert read_table(text).to_dict("list") == {"x": [2, 0], "y": ["a", "b"]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("hail,1,?,?,0", "Line 9 has a value that the header does not declare"),
        ("sun,much,?,?,0", "Line 9 has a word"),
        ("sun,1,0", "Line 9 does not have one value"),
        ("sun,1,?,?,0,{2}", "weight"),
        ("", "no rows"),
    ],
)
def test_faults_name_their_line(row, message):
    with pytest.raises(ValueError, match=message):
        read(row)
