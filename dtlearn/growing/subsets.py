"""Nominal attributes in CART: dividing the values into two groups.

All values start on the right. A search is a list of moves, each of which takes one value across
to the other side, and the split after every move is scored.
"""

import numpy as np

from dtlearn.compiling import compilable
from dtlearn.growing.column import (
    TIE,
    TOLERANCE,
    Column,
    Found,
    all_on_the_right,
    counts_by_value,
    known_share,
    nothing,
    two_way_remainder,
    weight_of,
)
from dtlearn.growing.recipe import Search
from dtlearn.measures.counts import Impurity, size
from dtlearn.measures.splits import gain
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.tests import Subset

MOST_FOR_ALL_SUBSETS = 16  # 2¹⁵ - 1 splits


@compilable
def best_subset(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """The best division of the values that occur at this node."""
    values, table, sizes = counts_by_value(column)
    if isinstance(column.y[0], float):  # regression: sort by the mean, Σy / n
        moves = in_order_of_mean(table, 1, column)
    elif len(column.counts) == 2:  # sort by the share of the first class
        moves = in_order_of_mean(table, 0, column)
    elif len(values) <= MOST_FOR_ALL_SUBSETS:
        moves = through_all_subsets(len(values))
    else:
        moves = in_order_of_each_class(table, column)
    highest, n_moves = best_stop(moves, table, sizes, column, min_leaf, impurity)
    return found_after(moves[:n_moves], values, highest) if n_moves else nothing(column)


@compilable
def in_order_of_mean(table: np.ndarray, k: int, column: Column) -> np.ndarray:
    """The sorting shortcut: move the values in order of entry k of their counts, per row."""
    means = np.zeros(len(table))
    for v in range(len(table)):
        means[v] = table[v, k] / max(weight_of(table[v], column), 1e-300)
    return ranking(means)


@compilable
def through_all_subsets(n_values: int) -> np.ndarray:
    """The 2^(q-1) - 1 moves that pass through every split of q values once (a Gray code)."""
    moves = np.zeros((1 << (n_values - 1)) - 1, np.int64)
    for step in range(len(moves)):
        while (step >> moves[step]) & 1:  # the lowest 0 bit of the step says which value moves
            moves[step] += 1
    return moves


@compilable
def in_order_of_each_class(table: np.ndarray, column: Column) -> np.ndarray:
    """A heuristic for many values and classes: the shortcut for each class against the rest."""
    moves = np.zeros(table.size, np.int64)
    for k in range(table.shape[1]):
        for i, v in enumerate(in_order_of_mean(table, k, column)):
            moves[k * len(table) + i] = v
    return moves


@compilable
def best_stop(
    moves: np.ndarray,
    table: np.ndarray,
    sizes: np.ndarray,
    column: Column,
    min_leaf: float,
    impurity: Impurity,
) -> tuple[float, int]:
    """The highest gain on the way through `moves`, and after how many moves it comes."""
    left, right = all_on_the_right(column)
    before, size_left, total = impurity(right), 0.0, size(sizes)
    is_left, best = np.zeros(len(table)), (-np.inf, 0)
    for step, v in enumerate(moves):
        direction = 1 - 2 * is_left[v]  # +1 takes the value to the left, -1 back to the right
        is_left[v] += direction
        size_left += direction * sizes[v]
        for k in range(len(left)):
            left[k] += direction * table[v, k]
            right[k] -= direction * table[v, k]
        if min(size_left, total - size_left) > min_leaf - TOLERANCE:
            after = two_way_remainder(left, right, weight_of(left, column), column.known, impurity)
            if gain(before, after, known_share(column)) > best[0] + TIE * abs(before):
                best = (gain(before, after, known_share(column)), step + 1)
    return best


@compilable
def found_after(moves: np.ndarray, values: np.ndarray, worth: float) -> Found:
    """The split after these moves, with the values of the left side first."""
    is_left = np.zeros(len(values))
    for v in moves:
        is_left[v] = 1 - is_left[v]
    n_left = int(size(is_left))
    arranged, next_left, next_right = np.zeros(len(values)), 0, n_left
    for v in range(len(values)):
        arranged[next_left if is_left[v] else next_right] = values[v]
        next_left, next_right = next_left + int(is_left[v]), next_right + 1 - int(is_left[v])
    return Found(True, worth, np.nan, n_left, arranged)


@compilable
def ranking(keys: np.ndarray) -> np.ndarray:
    """The positions of the keys in ascending order; keys equal but for rounding stay in order."""
    scale, rounded = 1e-300, np.zeros(len(keys))
    for key in keys:
        scale = max(scale, abs(key))
    for v in range(len(keys)):
        rounded[v] = np.rint(keys[v] / scale / TIE)
    return np.argsort(rounded, kind="mergesort")


def subset_test(attribute: Attribute, n_left: int, values: list[float]) -> Subset:
    codes = tuple(map(int, values))
    return Subset(attribute, codes[:n_left], codes[n_left:])


SUBSETS = Search(best_subset, subset_test)
