"""Surrogates: tests on other attributes that mimic a node's own, for rows it cannot place."""

import numpy as np

from dtlearn.compiling import compilable
from dtlearn.growing.column import TIE, Column, Found, counts_by_value, nothing
from dtlearn.growing.cuts import cut_test, legal_cuts
from dtlearn.growing.recipe import Search
from dtlearn.growing.scanning import GAIN, found_test, scan
from dtlearn.growing.subsets import subset_test
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import misclassification
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.dividing import branches
from dtlearn.nodes.node import Surrogate
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import UNKNOWN, Cut, Subset, Test

MOST_SURROGATES = 5


def find_surrogates(test: Test, rows: Rows) -> list[Surrogate]:
    """The best stand-ins for a two-way test. Each beats sending every row to the larger side."""
    branch, (left, right, _) = branches(test, rows)
    if not (left and right):  # after raising, a test may send every row one way
        return []
    counted = branch != UNKNOWN  # the rows for which we know the right answer
    weight, y = rows.weight * counted, rows.y
    # As in rpart, a dead heat goes to the side with the higher mean target: call that side 1.
    swap = bool((weight * y) @ np.where(branch == 0, 1 / left, -1 / right) >= 0)
    side = np.where(branch == 0, int(swap), int(not swap))
    targets = (side, weight, counted.astype(float), 2)
    found = scan(rows.table, rows.sorted(), targets, SEARCHES, misclassification, 2)
    agreement = (found[:, GAIN] / (left + right)).tolist()
    to_beat = max(left, right) / (left + right) + TIE
    useful = [
        a for a, agrees in enumerate(agreement) if agrees > to_beat and a != test.attribute.column
    ]
    best = sorted(useful, key=lambda a: -round(agreement[a], 10))[:MOST_SURROGATES]
    return [
        Surrogate(facing(found_test(found, rows.table, a, SEARCHES), swap), agreement[a])
        for a in best
    ]


def facing(test: Test, swap: bool) -> Cut | Subset:
    """The test, with its two branches exchanged if `swap`."""
    if isinstance(test, Subset):
        return Subset(test.attribute, test.right, test.left) if swap else test
    assert isinstance(test, Cut)
    return Cut(test.attribute, test.threshold, test.below, test.above, test.flipped != swap)


@compilable
def mimicking_cut(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """The cut that sends most weight to the side given in `y`, whichever way round it faces."""
    x, side, w = column.x, column.y, column.w
    first, last = legal_cuts(column.sizes, min_leaf)
    agreeing, best, cut, flipped = column.counts[1], -np.inf, -1, False
    for i in range(last + 1):
        agreeing += w[i] * (1 - 2 * side[i])  # row i now goes to side 0
        either_way = max(agreeing, column.known - agreeing)
        if i >= first and x[i] < x[i + 1] and either_way > best + TIE * column.known:
            best, cut, flipped = either_way, i, either_way > agreeing
    if cut < 0:
        return nothing(column)
    return Found(True, best, np.nan, int(not flipped), x[cut : cut + 2])


@compilable
def mimicking_subset(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """Each value goes to the side that most of its rows take; on a tie, to the larger side."""
    values, table, _ = counts_by_value(column)
    larger = 0 if column.counts[0] > column.counts[1] else 1
    arranged, agreeing, n, n_left = np.zeros(len(values)), 0.0, 0, 0
    for side in range(2):
        n_left = n
        for v in range(len(values)):
            here, there = table[v, side], table[v, 1 - side]
            if here > there or (here == there > 0 and side == larger):
                arranged[n], agreeing, n = values[v], agreeing + here, n + 1
    return Found(True, agreeing, np.nan, n_left, arranged[:n])


def mimicking_cut_test(attribute: Attribute, n_left: int, values: list[float]) -> Test:
    """The cut that was found; `n_left` is 0 if its low values go to side 1."""
    return facing(cut_test(attribute, n_left, values), n_left == 0)


SEARCHES = Search(mimicking_subset, subset_test), Search(mimicking_cut, mimicking_cut_test)
