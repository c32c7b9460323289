"""One attribute at one node: what a search for a test is given, and what it gives back."""

from typing import Any, NamedTuple

import numpy as np

from dtlearn.compiling import compilable, inner_loop
from dtlearn.measures.counts import Impurity, size
from dtlearn.measures.impurity import entropy

TOLERANCE = 1e-6  # C4.5 treats weights and gains this close as equal
TIE = 1e-10  # CART treats gains within this share of the impurity as equal


class Column(NamedTuple):
    """The node's rows whose value is known, in ascending order of value."""

    x: np.ndarray  # their values
    y: np.ndarray  # their classes, or their numbers
    w: np.ndarray  # their weights
    sizes: np.ndarray  # how much each counts towards min_leaf
    counts: np.ndarray  # their class counts, or the sums (n, Σy, Σy²)
    known: float  # their total weight
    unknown: float  # the weight of the node's other rows
    room: np.ndarray  # for two more lists of counts, so that a search need not allocate them


class Found(NamedTuple):
    """The best test that a search found on a column."""

    legal: bool
    gain: float
    split_information: float
    n_left: int  # how many of `values` go to the first branch
    values: np.ndarray  # the values that define the test


@compilable
def nothing(column: Column) -> Found:
    """The result when a column offers no test."""
    return Found(False, np.nan, np.nan, 0, column.x[:0])


@compilable
def all_on_the_right(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The counts of the left and right sides when a search begins."""
    left, right = column.room[0], column.room[1]
    for k in range(len(left)):
        left[k], right[k] = 0.0, column.counts[k]
    return left, right


@inner_loop
def tally(counts: np.ndarray, y: Any, w: float) -> None:
    """Add a row of weight `w` to the counts; a negative weight takes it out."""
    if isinstance(y, float):  # regression
        counts[0] += w
        counts[1] += w * y
        counts[2] += w * y * y
    else:
        counts[y] += w


@inner_loop
def weight_of(counts: np.ndarray, column: Column) -> float:
    """The weight of the rows behind these counts."""
    return counts[0] if isinstance(column.y[0], float) else size(counts)


@inner_loop
def known_share(column: Column) -> float:
    """The share of the node's weight whose value is known."""
    return column.known / (column.known + column.unknown)


@inner_loop
def two_way_remainder(
    left: np.ndarray, right: np.ndarray, weight_left: float, total: float, impurity: Impurity
) -> float:
    """The impurity left after a split in two: `remainder`, when the weights are at hand."""
    return (weight_left * impurity(left) + (total - weight_left) * impurity(right)) / total


@inner_loop
def two_way_information(weight_left: float, column: Column) -> float:
    """The split information of two branches, with the unknown rows as a third."""
    return entropy((weight_left, column.known - weight_left, column.unknown))


@compilable
def counts_by_value(column: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values that occur in a nominal column; the counts of each; and the size of each."""
    x, n_values = column.x, 1
    for i in range(1, len(x)):
        n_values += x[i] != x[i - 1]
    values, sizes = np.zeros(n_values), np.zeros(n_values)
    table = np.zeros(n_values * len(column.counts)).reshape(n_values, -1)
    i = 0
    for v in range(n_values):
        values[v], counts, total = x[i], table[v], 0.0
        while i < len(x) and x[i] == values[v]:
            tally(counts, column.y[i], column.w[i])
            total += column.sizes[i]
            i += 1
        sizes[v] = total
    return values, table, sizes
