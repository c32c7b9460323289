"""What a split is worth. A split is a table of class counts, one line for each branch."""

from collections.abc import Sequence
from typing import Any

from dtlearn.compiling import compilable
from dtlearn.measures.counts import Counts, Impurity, size
from dtlearn.measures.impurity import entropy

Branches = Sequence[Counts] | Any

ROUNDING = 1e-12  # a gain below this share of the impurity is rounding error


@compilable
def remainder(branches: Branches, impurity: Impurity = entropy) -> float:
    """The impurity left after a split: the branches' mean, each weighted by its size."""
    total = weighted = 0.0
    for counts in branches:
        if size(counts) > 0:
            total += size(counts)
            weighted += size(counts) * impurity(counts)
    return weighted / total if total > 0 else 0.0


@compilable
def gain(before: float, after: float, known: float = 1.0) -> float:
    """The fall in impurity, scaled by the share of rows whose value is known."""
    fall = before - after
    return known * fall if abs(fall) > ROUNDING * abs(before) else 0.0


def split_gain(branches: Branches, impurity: Impurity = entropy) -> float:
    """The gain of dividing a node into branches with these class counts."""
    if len({len(counts) for counts in branches}) != 1:
        raise ValueError("Give each branch a count for every class, such as [[2, 3], [4, 0]].")
    parent = [sum(counts) for counts in zip(*branches)]
    return gain(impurity(parent), remainder(branches, impurity))


@compilable
def ratio(gain: float, split_information: float) -> float:
    """The gain per bit spent on dividing the rows; 0 when they are not divided."""
    return gain / split_information if split_information > 0 else 0.0
