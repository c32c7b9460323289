from functools import partial

import numpy as np
import pandas as pd
import pytest

import dtlearn as dt

WEATHER = dt.load("weather-nominal")
GAPPY = pd.DataFrame({"x": [*"pppp", *"qqqqqq", None, None], "y": [*"aaaa", *"bbbbbb", *"aa"]})


def child_counts(tree):
    return [child.counts for child in tree.root.children]


@pytest.mark.parametrize(
    ("missing", "counts", "chance_of_a"),
    [
        ("fractional", [[4.8, 0], [1.2, 6]], 0.5),
        ("commonest", [[4, 0], [2, 6]], 0.25),
        ("class", [[6, 0], [0, 6]], 0),
        ("drop", [[4, 0], [0, 6]], 0.4),
        ("value", [[4, 0], [0, 6], [2, 0]], 1),
    ],
)
def test_each_strategy_for_missing_values(missing, counts, chance_of_a):
    tree = dt.id3(GAPPY, "y", missing=missing)
    np.testing.assert_allclose(child_counts(tree), counts)
    assert tree.predict_proba({"x": None})["a"].item() == pytest.approx(chance_of_a)


def test_the_likeliest_leaf_in_place_of_the_mix():
    tree = dt.id3(GAPPY, "y")
    assert tree.predict({"x": None}).item() == "a"  # 0.5 each: the first class
    assert tree.predict({"x": None}, missing="likeliest").item() == "b"
    assert tree.predict_proba({"x": None}, missing="likeliest")["a"].item() == pytest.approx(1 / 6)


def test_missing_numbers_as_a_value_or_as_the_mean():
    data = pd.DataFrame({"x": [1, 2, 3, 10, None, None], "y": [*"aaaabb"]})
    assert dt.cart(data, "y", missing="value").to_text().splitlines() == [
        "x is missing: b (2.0)",
        "x is known: a (4.0)",
    ]
    assert dt.cart(data, "y", missing="commonest").root.test.threshold == 3.5  # the mean is 4


def test_a_surrogate_places_the_row():
    data = pd.DataFrame({"p": range(7), "q": [9, 8, 7, 3, 2, 1, 0], "y": [*"aaabbbb"]})
    tree = dt.cart(data, "y")
    assert tree.predict([{"p": None, "q": 8}, {"p": None, "q": None}]).tolist() == ["a", "b"]
    assert "surrogate q > 5" in tree.explain({"p": None, "q": 8})


def test_an_id_column_fools_gain_and_ratio_but_not_c45():
    data = dt.load("weather-id")
    for score in (dt.information_gain, dt.gain_ratio):
        assert dt.id3(data, "play", score=score).root.test.attribute.name == "day"
    tree = dt.c45(data, "play")
    assert tree.root.test.attribute.name == "outlook"
    assert tree.candidates().loc["day", "verdict"] == "too few rows in its branches"


def test_candidates_under_sunny():
    table = dt.id3(WEATHER, "play").candidates({"outlook": "sunny"})
    assert table["gain"].round(4).tolist() == [0, 0.5710, 0.9710, 0.0200]


def test_the_penalty_rules_out_temperature():
    line = dt.c45(dt.load("weather-numeric"), "play").candidates().loc["temperature"]
    assert (line["test"], line["verdict"]) == ("<= 70", "no gain after the penalty for many cuts")
    assert line["gain"] == pytest.approx(0.045 - 0.226, abs=1e-3)


@pytest.mark.parametrize("learner", [dt.id3, partial(dt.c45, prune=False), dt.cart])
def test_an_own_score_drives_the_tree(learner):
    tree = learner(
        WEATHER,
        "play",
        score=lambda data, attribute, target: 1 + (attribute == "humidity"),
        max_depth=1,
    )
    assert tree.root.test.attribute.name == "humidity"


def test_an_own_label_and_an_own_bound():
    cautious = dt.id3(WEATHER, "play", max_depth=1, label=lambda counts: int(counts[0] == 0))
    assert cautious.leaves()["predicts"].tolist() == ["no", "yes", "no"]
    vote = dt.load("vote")
    assert dt.c45(vote, vote.columns[-1], bound=lambda errors, n: 0.5).n_leaves == 1
    given_z = dt.c45(
        vote, vote.columns[-1], z=0.69, bound=lambda e, n, z: dt.pessimistic_error(e, n, z)
    )
    assert given_z.n_leaves == 10


@pytest.mark.parametrize(
    ("option", "leaves", "reason"),
    [
        ({"max_depth": 1}, 3, "max_depth"),
        ({"min_split": 6}, 3, "too few"),
        ({"min_gain": 0.25}, 1, "min_gain"),
    ],
)
def test_pre_pruning(option, leaves, reason):
    table = dt.id3(WEATHER, "play", **option).leaves()
    assert len(table) == leaves
    assert reason in table["why a leaf"].iloc[0]


def test_a_loss_matrix_is_matched_by_its_labels():
    credit, loss = dt.load("credit-g"), dt.load_loss("credit-g")
    for matrix in (loss, loss.iloc[::-1], [[0, 1], [5, 0]]):
        root = dt.cart(credit, "class", loss=matrix, max_depth=0).root
        assert (root.label, root.risk) == (1, 700)
    assert (
        dt.relabel(dt.c45(credit, "class", max_depth=0), loss=loss).predict(credit[:1]).item()
        == "bad"
    )


@pytest.mark.parametrize("tradeoff", [dt.tan_schlimmer, dt.nunez])
def test_a_dear_attribute_loses(tradeoff):
    costs = {"outlook": 10, "temperature": 1, "humidity": 1, "windy": 1}
    tree = dt.id3(WEATHER, "play", costs=costs, tradeoff=tradeoff)
    assert tree.root.test.attribute.name == "humidity"


def test_growing_by_hand_leaves_the_old_tree_alone():
    leaf = dt.id3(WEATHER, "play", max_depth=0)
    tree = dt.split_at(dt.split_at(leaf, 0, "outlook"), {"outlook": "sunny"}, "humidity")
    assert (
        dt.split_at(tree, {"outlook": "rainy"}, "windy").to_text()
        == dt.id3(WEATHER, "play").to_text()
    )
    assert (leaf.n_leaves, tree.n_leaves, dt.prune_at(tree, 1).n_leaves) == (1, 4, 3)
    assert tree.rows_at({"outlook": "overcast"}).index.tolist() == [2, 6, 11, 12]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: dt.c45(WEATHER, "Play"), "no column 'Play'"),
        (lambda: dt.cart(WEATHER[:0], "play"), "empty"),
        (lambda: dt.cart(WEATHER.to_numpy(), "play"), "DataFrame"),
        (lambda: dt.id3(dt.load("weather-numeric"), "play"), "'temperature'.*c45"),
        (lambda: dt.regression_tree(WEATHER, "play"), "must be numeric"),
        (lambda: dt.cart(WEATHER, "play", loss=[[0, 1, 1], [1, 0, 1]]), "loss matrix.*shape"),
        (lambda: dt.cart(WEATHER, "play", loss=[[0, 1], [1]]), "loss matrix"),
        (lambda: dt.cart(WEATHER, "play", loss=[[0, -1], [1, 0]]), "negative"),
        (lambda: dt.c45(WEATHER, "play", weights=[-1] + [1] * 13), "weights cannot be negative"),
        (lambda: dt.c45(WEATHER, "play", weights=[1, 2]), "2 weights for 14 rows"),
        (lambda: dt.c45(WEATHER, "play", confidence=0.75), "confidence"),
        (lambda: dt.c45(WEATHER, "play", confidence=0.1, z=1), "either confidence or z"),
        (lambda: dt.c45(WEATHER, "play", missing="surrogate"), "two-way"),
        (lambda: dt.cart(WEATHER, "play", alpha=-1), "alpha"),
        (lambda: dt.cart(WEATHER, "play", min_leaf=0), "min_leaf"),
        (lambda: dt.cart(WEATHER, "play", impurity="gini"), "impurity must be a function"),
        (lambda: dt.cart(WEATHER, "play", impurity=lambda counts: None), "finite number"),
        (lambda: dt.cart(WEATHER, "play", label=lambda counts: "yes"), "position of a class"),
        (lambda: dt.id3(WEATHER, "play", costs={"outlook": 1}), "no price for"),
        (lambda: dt.id3(WEATHER, "play", missing="guess"), "missing must be one of"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_an_error_in_an_own_impurity_is_an_ordinary_one():
    with pytest.raises(ZeroDivisionError):
        dt.id3(WEATHER, "play", impurity=lambda counts: 1 / 0)


@pytest.mark.parametrize("name", [pd.NA, np.nan, np.int64(7)])
def test_any_label_names_the_target(name):
    data = GAPPY.set_axis(pd.Index([("a", 1), name], dtype=object, tupleize_cols=False), axis=1)
    assert dt.id3(data, name).n_leaves == 2


def as_a_list(counts):
    if not counts or counts.count(0) == len(counts) - 1:
        return 0
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)


def as_an_array(counts):
    return 1 - ((counts[counts > 0] / counts.sum()) ** 2).sum()


@pytest.mark.parametrize("impurity", [as_a_list, as_an_array])
def test_own_functions_may_treat_counts_as_a_list_or_an_array(impurity):
    tree = dt.id3(WEATHER, "play", impurity=impurity, label=lambda c: c.index(max(c)))
    assert tree.candidates().loc["outlook", "gain"] == pytest.approx(0.1163, abs=1e-4)
    assert tree.predict(WEATHER).tolist() == WEATHER["play"].tolist()
