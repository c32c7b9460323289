"""Nominal attributes in ID3 and C4.5: a branch for each value, or one value against the rest."""

import numpy as np

from dtlearn.compiling import compilable
from dtlearn.growing.column import (
    TOLERANCE,
    Column,
    Found,
    counts_by_value,
    known_share,
    nothing,
    two_way_information,
    two_way_remainder,
)
from dtlearn.growing.recipe import Search
from dtlearn.measures.counts import Impurity, size
from dtlearn.measures.impurity import entropy
from dtlearn.measures.splits import gain, ratio, remainder
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.tests import Equals, Multiway


@compilable
def multiway(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """A branch for each value. It is legal if two branches get at least `min_leaf` rows."""
    values, table, sizes = counts_by_value(column)
    weights, big_enough = np.zeros(len(values) + 1), 0
    for v in range(len(values)):
        weights[v] = size(table[v])
        big_enough += sizes[v] > min_leaf - TOLERANCE
    weights[-1] = column.unknown  # for split information, the unknown rows are one more branch
    worth = gain(impurity(column.counts), remainder(table, impurity), known_share(column))
    return Found(big_enough >= 2, worth, entropy(weights), 0, values[:0])


@compilable
def one_against_rest(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """The value that, set against all the others, has the highest gain ratio."""
    values, table, sizes = counts_by_value(column)
    before, rest, total = impurity(column.counts), column.counts.copy(), size(sizes)
    best = nothing(column)
    for v in range(len(values)):
        if min(sizes[v], total - sizes[v]) <= min_leaf - TOLERANCE or len(values) < 2:
            continue
        for k in range(len(rest)):
            rest[k] = column.counts[k] - table[v, k]
        after = two_way_remainder(table[v], rest, size(table[v]), column.known, impurity)
        worth = gain(before, after, known_share(column))
        information = two_way_information(size(table[v]), column)
        to_beat = ratio(best.gain, best.split_information) + TOLERANCE
        if not best.legal or ratio(worth, information) > to_beat:
            best = Found(True, worth, information, 1, values[v : v + 1])
    return best


def multiway_test(attribute: Attribute, n_left: int, values: list[float]) -> Multiway:
    return Multiway(attribute)


def equals_test(attribute: Attribute, n_left: int, values: list[float]) -> Equals:
    return Equals(attribute, int(values[0]))


MULTIWAY = Search(multiway, multiway_test)
ONE_AGAINST_REST = Search(one_against_rest, equals_test)
