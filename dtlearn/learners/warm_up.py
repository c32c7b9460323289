"""Compiling every kernel ahead of need."""

import numpy as np
import pandas as pd

from dtlearn.learners.c45 import c45
from dtlearn.learners.cart import cart, regression_tree
from dtlearn.measures.impurity import entropy, gini, misclassification


def warm_up() -> None:
    """Grow a small tree of each kind, so that no later one waits for the compiler."""
    numbers = np.arange(24.0)
    data = pd.DataFrame({"x": numbers, "kind": list("abc") * 8, "y": numbers // 8})
    data.loc[[3, 20], ["x", "kind"]] = [[np.nan, "a"], [20.0, None]]
    for impurity in (entropy, gini, misclassification, lambda counts: gini(counts)):
        c45(data, "y", impurity=impurity).predict(data)
        cart(data, "y", impurity=impurity).predict(data)
    c45(data, "y", binary=True)
    regression_tree(data, "y")
    regression_tree(data, "y", error="absolute")
