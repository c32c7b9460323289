"""Any ordinary DataFrame works in every learner, from fitting to saving."""

import datetime
import importlib.util
import pickle
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dtlearn as dt
from dtlearn.learners.model_tree import model_tree

pytestmark = pytest.mark.filterwarnings("error")

# Every column has two values, eight rows of each, and so tells the target exactly.
N = 8
CLASSES, NUMBERS = ["no"] * N + ["yes"] * N, [1.5] * N + [4.0] * N
DAYS = pd.to_datetime(["2024-01-31 12:30:00", "2024-07-01 00:00:00"])
SPANS = pd.to_timedelta(["90s", "2 days"])
UNITS = ("s", "ms", "us", "ns")


def pair(values, dtype=None):
    return pd.Series(values, dtype=dtype)


NUMERIC = {
    **{t: pair([1, 7], t) for t in ("int8", "int64", "uint8", "Int64", "UInt16", "object")},
    **{t: pair([0.1, 0.7], t) for t in ("float32", "float64", "Float32", "Float64")},
    "uint64": pair([1, 2**63 + 2048], "uint64"),
    "decimal": pair([Decimal("0.10"), Decimal("2.5")]),
    "sparse float": pair([0.0, 2.5], pd.SparseDtype(float, 0.0)),
    "sparse nan": pair([1.0, 2.5], pd.SparseDtype(float)),
    "sparse int": pair([0, 3], pd.SparseDtype(int, 0)),
}
TIMES = {
    **{f"datetime {unit}": pair(DAYS.as_unit(unit)) for unit in UNITS},
    **{f"zoned {u}": pair(DAYS.as_unit(u).tz_localize("Europe/Prague")) for u in UNITS},
    **{f"timedelta {unit}": pair(SPANS.as_unit(unit)) for unit in UNITS},
    "utc": pair(DAYS.tz_localize("UTC")),
    "offset": pair(DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=5.5)))),
    "nanoseconds": pair(DAYS.as_unit("ns") + pd.Timedelta(999, "ns")),
    "timedelta nanoseconds": pair(pd.to_timedelta([1, 999], unit="ns")),
    "date": pair([datetime.date(1066, 10, 14), datetime.date(2024, 2, 29)]),
    "python datetime": pair(list(DAYS.to_pydatetime()), object),
    "python timedelta": pair(list(SPANS.to_pytimedelta()), object),
}
NOMINAL = {
    **{f"text {t}": pair(["fog", "sun"], t) for t in ("str", "string", "object", "category")},
    "ordered": pair(["low", "high"], pd.CategoricalDtype(["low", "mid", "high"], ordered=True)),
    "category of ints": pair([3, 1], "category"),
    "category of floats": pair([0.5, np.inf], "category"),
    "category of dates": pair(DAYS, "category"),
    "category of numpy objects": pair(pd.Index([np.int32(3), np.str_("a")], object), "category"),
    "binned": pair(pd.cut([1, 9], [0, 5, 10])),
    **{f"bool {t}": pair([False, True], t) for t in ("bool", "boolean", "object")},
    "sparse bool": pair([False, True], pd.SparseDtype(bool)),
    "sparse text": pair(["a", "b"], pd.SparseDtype(object)),
    "period": pair(DAYS.to_period("M")),
    "week": pair(DAYS.to_period("W")),
    "interval": pair(pd.interval_range(0, 2)),
    "interval of dates": pair(pd.interval_range(DAYS[0], periods=2)),
    "time": pair([datetime.time(8, 30), datetime.time(17)]),
    "bytes": pair([b"a", b"\xff"]),
    "tuples": pair([(1, "a"), (2, "b")]),
    "mixed": pair([1, "one"]),
}
if importlib.util.find_spec("pyarrow"):
    import pyarrow as pa

    def arrow(values, kind=None):
        return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values, kind)))

    NUMERIC |= {
        "arrow int": arrow([1, 7]),
        "arrow float": arrow([0.1, 0.7], pa.float32()),
        "arrow decimal": arrow([Decimal("0.10"), Decimal("2.50")]),
    }
    TIMES |= {
        "arrow timestamp": arrow(DAYS),
        "arrow zoned": arrow(DAYS.tz_localize("Europe/Prague")),
        "arrow date": arrow(DAYS.date),
        "arrow duration": arrow(SPANS),
    }
    NOMINAL |= {
        "arrow text": arrow(["fog", "sun"]),
        "arrow bool": arrow([False, True]),
        "arrow bytes": arrow([b"a", b"b"]),
        "arrow time": arrow([datetime.time(8), datetime.time(9)]),
        "arrow dictionary": arrow(["fog", "sun"], pa.dictionary(pa.int8(), pa.string())),
    }
COLUMNS = NUMERIC | TIMES | NOMINAL
CLASSIFIERS = [dt.id3, dt.c45, dt.cart]
REGRESSORS = [dt.regression_tree, model_tree]


def stretched(kind):
    return COLUMNS[kind].take([0] * N + [1] * N).reset_index(drop=True)


def target_for(learner):
    return CLASSES if learner in CLASSIFIERS else NUMBERS


def same(answers, tree):
    """The answers, with room for a linear model's rounding."""
    if not tree.root.model:
        return answers
    return pytest.approx(answers, abs=1e-12 * abs(tree.root.label))


def put_through(learner, data, target, tmp_path, expected, export=True, **options):
    """Use a tree in every way, and check that each gives the expected answers."""
    before = data.copy(deep=True)
    tree = learner(data, target, **options)
    predicted = tree.predict(data)
    assert predicted.index.equals(data.index)
    assert predicted.tolist() == same(expected, tree)
    if tree.classes:
        assert np.allclose(tree.predict_proba(data).sum(axis=1), 1)
    ElementTree.fromstring(tree.to_svg())
    exported = {}
    exec(tree.to_python(), exported)
    for i in (0, len(data) - 1):
        row = {name: series.iloc[i] for name, series in data.items()}
        answer = predicted.tolist()[i]
        # pandas 3.0 cannot take a row across a sparse bool column and a column of numbers.
        sparse = any(isinstance(dtype, pd.SparseDtype) for dtype in data.dtypes)
        series = pd.Series(row, dtype=object) if sparse else data.iloc[i]
        for given in (row, [row], series, data.iloc[[i]]):
            assert tree.explain(given).prediction == answer
        if export:  # a class of a type that Python lacks comes out as its spelling
            assert exported["predict"](row) in (
                same(answer, tree),
                str(answer),
            )
    assert len(tree.leaves()) == tree.n_leaves
    tree.save(tmp_path / "tree.json")
    for other in (dt.load_tree(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))):
        pd.testing.assert_series_equal(other.predict(data), predicted)
        pd.testing.assert_frame_equal(other.candidates(data=data), tree.candidates())
        assert (other.to_text(), other.classes) == (tree.to_text(), tree.classes)
    pd.testing.assert_frame_equal(data, before)
    return tree


def learners_for(kind):
    return [f for f in CLASSIFIERS + REGRESSORS if f is not dt.id3 or kind in NOMINAL]


@pytest.mark.parametrize("kind", COLUMNS)
def test_attribute(kind, tmp_path):
    for learner in learners_for(kind):
        data = pd.DataFrame({"x": stretched(kind), "y": target_for(learner)})
        tree = put_through(learner, data, "y", tmp_path, target_for(learner))
        assert tree.schema.attributes[0].nominal == (kind in NOMINAL)
        assert "missing" not in tree.explain(data[:1])
        if learner is not model_tree:  # which needs no test: one linear model fits
            assert tree.find({"x": data.x.iloc[0]}).depth == 1


@pytest.mark.parametrize("kind", [kind for kind in COLUMNS if kind != "bool bool"])
def test_attribute_with_a_gap(kind, tmp_path):
    x = stretched(kind)
    if kind == "sparse bool":  # with a gap it holds objects, which pandas 3.0 has to be told
        x = x.astype(pd.SparseDtype(object, False))
    x = x.reindex(range(2 * N + 1))
    for learner, options in ((dt.c45, {}), (dt.cart, {}), (dt.cart, {"missing": "value"})):
        data = pd.DataFrame({"x": x, "y": [*CLASSES, "no"]})
        tree = put_through(learner, data, "y", tmp_path, [*CLASSES, "no"], **options)
        assert "x is missing" in tree.explain(data.iloc[-1])


@pytest.mark.parametrize("kind", COLUMNS)
def test_classes(kind, tmp_path):
    data = pd.DataFrame({"x": CLASSES, "y": stretched(kind)})
    for learner in CLASSIFIERS:  # exported Python has only the standard library's microseconds
        put_through(learner, data, "y", tmp_path, data.y.tolist(), "nanoseconds" not in kind)


@pytest.mark.parametrize("kind", [*NUMERIC, "bool bool", "bool boolean"])
def test_numeric_target(kind, tmp_path):
    data = pd.DataFrame({"x": CLASSES, "y": stretched(kind)})
    for learner in REGRESSORS:
        put_through(learner, data, "y", tmp_path, [*map(float, data.y)])


@pytest.mark.parametrize("kind", ["date", "datetime us", "timedelta s", "text str", "period"])
def test_regression_refuses_other_targets(kind):
    with pytest.raises(ValueError, match="must be numeric"):
        dt.regression_tree(pd.DataFrame({"x": CLASSES, "y": stretched(kind)}), "y")


INDEXES = {
    "repeated": pd.Index([7] * 2 * N),
    "backwards": pd.RangeIndex(2 * N, 0, -1),
    "text": pd.Index(CLASSES, name="x"),
    "gaps": pd.Index([np.nan, 1.0] * N),
    "dates": pd.date_range("2024-01-01", periods=2 * N, tz="UTC"),
    "levels": pd.MultiIndex.from_product([["a", "b"], range(N)], names=["x", "y"]),
    "repeated levels": pd.MultiIndex.from_arrays([CLASSES, CLASSES]),
    "categories": pd.CategoricalIndex(CLASSES),
    "intervals": pd.interval_range(0, 2 * N),
}


@pytest.mark.parametrize("kind", INDEXES)
@pytest.mark.parametrize("learner", CLASSIFIERS + REGRESSORS)
def test_index(learner, kind, tmp_path):
    data = pd.DataFrame({"x": CLASSES, "y": target_for(learner)}, INDEXES[kind])
    tree = put_through(learner, data, "y", tmp_path, target_for(learner))
    node, rows = ({}, data) if learner is model_tree else ({"x": "no"}, data.iloc[:N])
    pd.testing.assert_frame_equal(tree.rows_at(node), rows)


LABELS = {
    "range": pd.RangeIndex(3),
    "ints": pd.Index([2, 0, 1]),
    "floats": pd.Index([0.5, np.inf, 2.0]),
    "bools": pd.Index([True, False, "y"]),
    "tuples": pd.Index([("a", 1), ("a", 2), ("b",)], tupleize_cols=False),
    "levels": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
    "blank level": pd.MultiIndex.from_tuples([("a", ""), ("b", "c"), ("y", "")]),
    "nan in a level": pd.MultiIndex.from_tuples([("a", np.nan), ("a", 2), ("b", 1)]),
    "none": pd.Index([None, "a", "y"], dtype=object),
    "nan among text": pd.Index([np.nan, "a", "y"]),
    "nan among numbers": pd.Index([np.nan, 1.0, 2.0]),
    "mixed": pd.Index([1, "1", (1,)], tupleize_cols=False),
    "empty": pd.Index(["", " ", "y"]),
    "dates": pd.date_range("2024-01-01", periods=3),
    "periods": pd.period_range("2024-01", periods=3, freq="M"),
    "intervals": pd.interval_range(0, 3),
    "categories": pd.CategoricalIndex(["b", "a", "y"]),
    "bytes": pd.Index([b"a", b"b", b"y"]),
}


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("learner", CLASSIFIERS + REGRESSORS)
def test_column_labels(learner, kind, tmp_path):
    names, y = LABELS[kind], target_for(learner)
    data = pd.DataFrame({"x": CLASSES, "noise": ["p", "q"] * N, "y": y}).set_axis(names, axis=1)
    # Exported Python looks a label up in a dict, where one NaN does not find another.
    tree = put_through(learner, data, names.tolist()[2], tmp_path, y, "nan" not in kind)
    assert tree.predict(data.iloc[:, ::-1]).tolist() == same(y, tree)
    assert tree.predict({names[0]: "yes"}).tolist() == same(y[-1:], tree)
    assert tree.predict({names[0]: ["no", "yes"]}).tolist() == same([y[0], y[-1]], tree)
    if learner is not model_tree:
        assert "is yes" in tree.explain(data.iloc[-1])
        assert tree.find({names[0]: "yes"}).condition().endswith("= yes")
    with pytest.raises(ValueError, match="no column"):
        tree.predict(data.iloc[:, 1:])


@pytest.mark.parametrize("name", [None, "", 0, ("a", 1)])
def test_target_labels(name, tmp_path):
    names = pd.Index(["x", name], dtype=object, tupleize_cols=False)
    data = pd.DataFrame({"x": NUMBERS, "y": CLASSES}).set_axis(names, axis=1)
    put_through(dt.c45, data, name, tmp_path, CLASSES)


def test_repeated_labels_are_refused_only_if_they_matter():
    data = pd.DataFrame({"x": NUMBERS, "y": CLASSES})
    tree = dt.cart(data, "y")
    assert tree.predict(data[["x", "y", "y"]]).tolist() == CLASSES
    for rows in (data[["x", "x"]], data[["x", "x"]].iloc[0]):
        with pytest.raises(ValueError, match="2 columns called 'x'"):
            tree.predict(rows)


@pytest.mark.parametrize("kind", ["float64", "Int64", "datetime us", "text object", "ordered"])
@pytest.mark.parametrize("learner", [dt.c45, dt.cart, *REGRESSORS])
def test_changing_the_table_later_does_not_change_the_tree(learner, kind):
    data = pd.DataFrame({"x": stretched(kind), "y": target_for(learner)})
    original, tree = data.copy(deep=True), learner(data, "y")
    text, candidates = tree.to_text(), tree.candidates()
    data.iloc[:, 0], data.iloc[:, 1] = data.iloc[0, 0], data.iloc[0, 1]
    data.columns = ["a", "b"]
    assert tree.to_text() == text
    assert tree.predict(original).tolist() == same(target_for(learner), tree)
    pd.testing.assert_frame_equal(tree.candidates(), candidates)
    pd.testing.assert_frame_equal(tree.rows_at(), original)


@pytest.mark.parametrize("cells", [[[1], [2]], [{"a": 1}, {"a": 2}], [1j, 2j]])
def test_cells_that_are_no_single_values_are_refused_by_name(cells):
    with pytest.raises(ValueError, match="Column 'x'"):
        dt.cart(pd.DataFrame({"x": cells, "y": ["a", "b"]}), "y")
