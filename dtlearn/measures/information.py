"""Gain and gain ratio of one nominal column of a table."""

from collections.abc import Hashable

import pandas as pd

from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy
from dtlearn.measures.splits import ratio, split_gain


def column(data: pd.DataFrame, name: Hashable) -> pd.Series:
    """The one column called `name`, or an error that lists the columns there are."""
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"The table must be a pandas DataFrame, not {type(data).__name__}.")
    if not isinstance(name, Hashable):
        raise TypeError(f"Give the name of a column, not a {type(name).__name__}.")
    names = list(data.columns)
    if name not in names:
        listed = ", ".join(map(repr, names[:30])) + (", …" if len(names) > 30 else "")
        raise ValueError(f"The table has no column {name!r}. Its columns are {listed or 'none'}.")
    if names.count(name) > 1:
        raise ValueError(f"The table has {names.count(name)} columns called {name!r}.")
    return data.iloc[:, names.index(name)]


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
    labelled = data[column(data, target).notna().to_numpy()]
    return ratio(gain, split_information(labelled, attribute))
