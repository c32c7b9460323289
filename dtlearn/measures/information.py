"""Gain and gain ratio of one nominal column of a table."""

from collections.abc import Hashable

import pandas as pd

from dtlearn.columns import column
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy
from dtlearn.measures.splits import ratio, split_gain


def count_table(data: pd.DataFrame, attribute: Hashable, target: Hashable) -> pd.DataFrame:
    """Class counts for each value of `attribute`, over the rows where both are known."""
    values, classes = column(data, attribute), column(data, target)
    pairs = pd.DataFrame({"value": values.array, "class": classes.array})
    counts = pairs.groupby(["value", "class"], observed=True).size().unstack(fill_value=0)
    return counts.sort_index(axis=1).rename_axis(index=[attribute], columns=[target])


def information_gain(
    data: pd.DataFrame, attribute: Hashable, target: Hashable, *, impurity: Impurity = entropy
) -> float:
    """How many bits about `target` we learn, on average, by asking for `attribute`."""
    branches = count_table(data, attribute, target).to_numpy()
    if len(branches) == 0:
        return 0.0
    known = branches.sum() / column(data, target).count()  # 1 unless values are missing
    return float(known * split_gain(branches, impurity))


def split_information(data: pd.DataFrame, attribute: Hashable) -> float:
    """The entropy of the branch sizes; rows with an unknown value make one more branch."""
    return entropy(column(data, attribute).value_counts(dropna=False))


def gain_ratio(data: pd.DataFrame, attribute: Hashable, target: Hashable) -> float:
    """Information gain divided by split information."""
    gain = information_gain(data, attribute, target)
    has_a_class = column(data, target).notna().to_numpy()  # other rows tell us nothing
    return ratio(gain, split_information(data[has_a_class], attribute))
