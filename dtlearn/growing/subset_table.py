"""Every two-way split of one nominal attribute, set out as you would by hand."""

from collections.abc import Hashable
from itertools import combinations

import pandas as pd

from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import gini
from dtlearn.measures.information import count_table
from dtlearn.measures.splits import split_gain

MOST_VALUES = 12


def shares_in_order(data: pd.DataFrame, attribute: Hashable, target: Hashable) -> pd.Series:
    """Each value's share of the first of two classes, lowest first."""
    counts = count_table(data, attribute, target)
    if counts.shape[1] != 2:
        raise ValueError(f"The shortcut needs two classes, and {target!r} has {counts.shape[1]}.")
    shares = counts.iloc[:, 0] / counts.sum(axis="columns")
    return shares.sort_values(kind="stable").rename(counts.columns[0])


def subset_table(
    data: pd.DataFrame, attribute: Hashable, target: Hashable, *, impurity: Impurity = gini
) -> pd.DataFrame:
    """For two classes, a line for each split: its sides, its gain, and if the shortcut tries it."""
    values = list(shares_in_order(data, attribute, target).index)
    if not 2 <= len(values) <= MOST_VALUES:
        raise ValueError(
            f"Listing every split takes 2 to {MOST_VALUES} values; {attribute!r} has {len(values)}."
        )
    counts, lines = count_table(data, attribute, target).loc[values].to_numpy(), []
    for n_left in range(1, len(values)):
        for left in combinations(range(len(values) - 1), n_left):  # the last value stays right
            right = [v for v in range(len(values)) if v not in left]
            names = [", ".join(str(values[v]) for v in side) for side in (left, right)]
            sides = [counts[list(side)].sum(axis=0).tolist() for side in (left, right)]
            lines.append([*names, *sides, split_gain(sides, impurity), left[-1] == n_left - 1])
    columns = ["left", "right", "left counts", "right counts", "gain", "shortcut"]
    return pd.DataFrame(lines, columns=columns)
