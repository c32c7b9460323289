"""Numeric attributes: finding the best threshold."""

import numpy as np

from dtlearn.compiling import compilable, inner_loop
from dtlearn.growing.column import (
    TIE,
    TOLERANCE,
    Column,
    Found,
    all_on_the_right,
    known_share,
    nothing,
    tally,
    two_way_information,
    two_way_remainder,
)
from dtlearn.growing.recipe import Search
from dtlearn.growing.thresholds import midpoint
from dtlearn.measures.counts import Impurity
from dtlearn.measures.splits import gain
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.tests import Cut


@compilable
def best_cut(
    column: Column, first: int, last: int, impurity: Impurity, margin: float, shortcut: bool
) -> tuple[float, int, float]:
    """The highest gain among the cuts `first` to `last`, that cut, and the weight below it.

    Cut i lies between sorted rows i and i + 1. A later cut must win by more than `margin`.
    """
    x, y, w = column.x, column.y, column.w
    left, right = all_on_the_right(column)
    before, known, weight_left = impurity(right), known_share(column), 0.0
    highest, best, weight_below = -np.inf, -1, 0.0
    for i in range(last + 1):
        tally(left, y[i], w[i])  # row i crosses from the right side to the left
        tally(right, y[i], -w[i])
        weight_left += w[i]
        if i < first or x[i] == x[i + 1]:
            continue  # too few rows on the left, or no gap to cut in
        if shortcut and first < i < last and inside_a_run(column, i):
            continue  # not a class boundary, so it cannot win
        after = two_way_remainder(left, right, weight_left, column.known, impurity)
        worth = gain(before, after, known)
        if worth > highest + margin:
            highest, best, weight_below = worth, i, weight_left
    return highest, best, weight_below


@inner_loop
def inside_a_run(column: Column, i: int) -> bool:
    """Does cut i part two rows of one class? Under Gini or entropy it then cannot be the best."""
    x, y = column.x, column.y
    untied = (x[i - 1] < x[i]) & (x[i + 1] < x[i + 2])  # rows of equal value may mix classes
    whole = column.sizes[i + 1] >= 1  # past a sliver of a row, the next cut is only a tie
    return (y[i] == y[i + 1]) & untied & whole


@inner_loop
def legal_cuts(sizes: np.ndarray, least: float) -> tuple[int, int]:
    """The first and the last cut that leave at least `least` rows on each side."""
    first, below = 0, sizes[0]
    while first < len(sizes) - 1 and below < least - TOLERANCE:
        first += 1
        below += sizes[first]
    last, above = len(sizes) - 2, sizes[-1]
    while last >= 0 and above < least - TOLERANCE:
        above += sizes[last]
        last -= 1
    return first, last


@compilable
def cart_cut(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """CART's cut: simply the one with the highest gain."""
    first, last = legal_cuts(column.sizes, min_leaf)
    margin = TIE * abs(impurity(column.counts))
    highest, i, _ = best_cut(column, first, last, impurity, margin, shortcut)
    return Found(True, highest, np.nan, 1, column.x[i : i + 2]) if i >= 0 else nothing(column)


@compilable
def c45_cut(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """C4.5's cut: the highest gain, less the bits needed to say which cut it is."""
    tenth = 0.1 * column.known / len(column.counts)  # of the rows per class
    least = min(tenth, 25) if tenth > min_leaf + TOLERANCE else min_leaf
    first, last = legal_cuts(column.sizes, least)
    highest, i, weight_left = best_cut(column, first, last, impurity, TOLERANCE, shortcut)
    if i < 0 or len(column.x) < 2 * least - TOLERANCE:
        return nothing(column)
    n_cuts = 0
    for cut in range(first, last + 1):
        n_cuts += column.x[cut] < column.x[cut + 1]
    corrected = highest - np.log2(n_cuts) / (column.known + column.unknown)
    information = two_way_information(weight_left, column)
    return Found(corrected > TOLERANCE, corrected, information, 1, column.x[i : i + 2])


def cut_test(attribute: Attribute, n_left: int, values: list[float]) -> Cut:
    """The cut midway between the two values that a search found."""
    below, above = values
    return Cut(attribute, midpoint(below, above), below, above)


CART_CUTS = Search(cart_cut, cut_test)
C45_CUTS = Search(c45_cut, cut_test)
