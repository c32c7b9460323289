import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest

import dtlearn as dt
from dtlearn.nodes.node import walk
from tests.random_tables import random_table

SEEDS = pytest.mark.parametrize("seed", range(12))
STRATEGIES = ["fractional", "surrogate", "commonest", "class", "value", "drop"]
LEARNERS = {
    "id3": (dt.id3, {"numeric": 0}),
    "c45": (dt.c45, {}),
    "binary": (partial(dt.c45, binary=True), {}),
    "cart": (dt.cart, {}),
    "squared": (dt.regression_tree, {"regression": True}),
    "absolute": (partial(dt.regression_tree, error="absolute"), {"regression": True}),
}
LEARNERS |= {name: (partial(dt.cart, missing=name), {"gaps": 0.1}) for name in STRATEGIES}
EVERY_LEARNER = pytest.mark.parametrize(("learner", "shape"), LEARNERS.values(), ids=LEARNERS)


@EVERY_LEARNER
@pytest.mark.parametrize("seed", range(6))
def test_shuffling_or_scaling_changes_no_prediction(learner, shape, seed):
    data = random_table(seed, **shape)
    untouched, expected = data.copy(), learner(data, "y").predict(data)
    pd.testing.assert_frame_equal(data, untouched)
    shuffled = data.sample(frac=1, random_state=seed)
    pd.testing.assert_series_equal(learner(shuffled, "y").predict(data), expected)
    for power in (-40, 30):
        scaled = data.assign(**{name: data[name] * 2.0**power for name in data.filter(like="x")})
        pd.testing.assert_series_equal(learner(scaled, "y").predict(scaled), expected)


@EVERY_LEARNER
@pytest.mark.parametrize("seed", range(6))
def test_weight_is_conserved(learner, shape, seed):
    data = random_table(seed, **shape)
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(data))
    inner = [n for n in walk(learner(data, "y", weights=weights).root) if n.children]
    for node in inner:
        assert sum(child.weight for child in node.children) == pytest.approx(node.weight)
        assert np.sum([child.counts for child in node.children], axis=0) == pytest.approx(
            node.counts
        )


def total_impurity(y, measure):
    if measure == "squared":
        return ((y - y.mean()) ** 2).sum()
    if measure == "absolute":
        return (y - y.median()).abs().sum()
    p = y.value_counts(normalize=True).loc[lambda p: p > 0]
    formulas = {"gini": 1 - (p**2).sum(), "entropy": -(p * np.log2(p)).sum()}
    return len(y) * formulas.get(measure, 1 - p.max())


def best_gain(y, masks, measure):
    after = min(total_impurity(y[m], measure) + total_impurity(y[~m], measure) for m in masks)
    return (total_impurity(y, measure) - after) / len(y)


def stump(data, measure, min_leaf=1):
    if measure in ("squared", "absolute"):
        return dt.regression_tree(data, "y", error=measure, min_leaf=min_leaf, max_depth=0)
    return dt.cart(data, "y", impurity=getattr(dt, measure), min_leaf=min_leaf, max_depth=0)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("measure", "classes"), [("gini", 2), ("entropy", 2), ("squared", 2), ("gini", 4)]
)
def test_the_subset_found_is_the_best_of_all(seed, measure, classes):
    data = random_table(seed, rows=60, classes=classes, gaps=0, regression=measure == "squared")
    values = data["c0"].unique().tolist()
    subsets = (s for k in range(1, len(values)) for s in itertools.combinations(values[1:], k))
    expected = best_gain(data["y"], [data["c0"].isin(subset) for subset in subsets], measure)
    assert stump(data, measure).candidates().loc["c0", "gain"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("measure", ["gini", "entropy", "misclassification", "squared", "absolute"])
def test_the_cut_found_is_the_best_of_all(seed, measure):
    data = random_table(seed, rows=40, gaps=0, regression=measure in ("squared", "absolute"))
    masks = [m for m in (data["x0"] <= v for v in data["x0"].unique()) if 4 <= m.sum() <= 36]
    found = stump(data, measure, min_leaf=4).candidates().loc["x0", "gain"]
    assert found == pytest.approx(best_gain(data["y"], masks, measure), abs=1e-12)


@SEEDS
def test_an_own_gini_gives_the_same_tree(seed):
    def my_gini(counts):
        return 1 - sum((count / sum(counts)) ** 2 for count in counts)

    data = random_table(seed, rows=80)
    assert dt.cart(data, "y", impurity=my_gini).to_text() == dt.cart(data, "y").to_text()


@SEEDS
@pytest.mark.parametrize("name", ["cart", "squared", "absolute"])
def test_whole_weights_act_as_repeated_rows(seed, name):
    learner, shape = LEARNERS[name]
    data = random_table(seed, rows=60, gaps=0, **shape)
    times = np.random.default_rng(seed).integers(0, 4, len(data))
    repeated = data.loc[data.index.repeat(times)]
    options = {"min_leaf": 1, "max_depth": 3}
    weighted = learner(data, "y", weights=times, **options).predict(repeated)
    pd.testing.assert_series_equal(weighted, learner(repeated, "y", **options).predict(repeated))


@SEEDS
def test_surrogates_found_late_are_those_found_at_once(seed):
    data = random_table(seed, gaps=0)
    holed = data.mask(np.random.default_rng(seed).random(data.shape) < 0.3)
    lazy, eager = dt.cart(data, "y"), dt.cart(data, "y").complete()
    one_by_one = pd.concat(lazy.predict(holed[i : i + 1]) for i in range(25))
    assert one_by_one.tolist() == eager.predict(holed[:25]).tolist()


def test_trees_that_share_nodes_see_each_others_surrogates():
    data = random_table(3, gaps=0)
    holed = data.mask(np.random.default_rng(0).random(data.shape) < 0.3)
    tree = dt.cart(data, "y")
    twin = tree.with_root(tree.root)
    twin.predict(data)
    tree.complete()
    assert twin.predict(holed).tolist() == dt.cart(data, "y").predict(holed).tolist()


@SEEDS
@pytest.mark.parametrize("missing", STRATEGIES)
def test_raising_keeps_every_row_under_each_strategy(seed, missing):
    data = random_table(seed, gaps=0.15)
    tree = dt.c45(data, "y", binary=True, missing=missing)
    assert tree.predict_proba(data).sum(axis=1).to_numpy() == pytest.approx(1)
    assert tree.leaves()["rows"].sum() <= tree.root.weight + 1e-9
