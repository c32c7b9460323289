"""The same trees as the installed Weka and rpart, on random tables."""

import numpy as np
import pytest
from peers import discard_near_perfect_surrogates, j48_printout, rpart_answers
from test_weka_cases import OPTIONS, assert_same_printout

import dtlearn as dt
from tests.random_tables import random_table


@pytest.mark.needs("weka")
@pytest.mark.parametrize("seed", range(1000, 1024))
def test_c45_against_j48(seed, tmp_path):
    data, flags = random_table(seed), list(OPTIONS)[seed % len(OPTIONS)]
    assert_same_printout(
        dt.c45(data, "y", **OPTIONS[flags]).to_text(), j48_printout(data, flags, tmp_path)
    )


@pytest.mark.needs("Rscript")
def test_cart_against_rpart(tmp_path, monkeypatch):
    discard_near_perfect_surrogates(monkeypatch)
    tables = [random_table(seed, regression=seed % 2 == 1) for seed in range(100)]
    for data, rpart in zip(tables, rpart_answers(tables, tmp_path)):
        learner = dt.regression_tree if data["y"].dtype == float else dt.cart
        alpha = 0.01 * learner(data, "y", max_depth=0).root.risk
        tree = learner(data, "y", alpha=alpha, min_split=20, min_leaf=7)
        assert tree.n_leaves == rpart["leaves"][0]
        if tree.classes:
            assert tree.predict(data).tolist() == rpart["answer"].tolist()
        else:
            np.testing.assert_allclose(tree.predict(data), rpart["answer"], atol=1e-9)
