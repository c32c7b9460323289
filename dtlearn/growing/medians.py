"""Splits by absolute error. A median cannot be had from running sums, so it needs two heaps."""

import heapq

import numpy as np

from dtlearn.compiling import compilable
from dtlearn.growing.column import TIE, Column, Found, known_share, nothing
from dtlearn.growing.cuts import cut_test, legal_cuts
from dtlearn.growing.recipe import Search
from dtlearn.growing.subsets import found_after, ranking, subset_test
from dtlearn.measures.counts import Impurity
from dtlearn.measures.splits import gain


@compilable
def running_errors(y: np.ndarray, w: np.ndarray) -> tuple[np.ndarray, float]:
    """For each i, the absolute error of rows 0 to i about their median; and the last median."""
    low = [(-y[0], w[0])]  # a heap of the lower half, negated so that the median is on top
    high = low[:0]
    excess, spread = w[0], -w[0] * y[0]  # weight of low less high; Σwy of high less low
    errors = np.zeros(len(y))
    for i in range(1, len(y)):
        side = 1 if y[i] <= -low[0][0] else -1
        heapq.heappush(low if side == 1 else high, (-side * y[i], w[i]))
        excess, spread = excess + side * w[i], spread - side * w[i] * y[i]
        while (excess < 0 and len(high) > 0) or (len(low) > 1 and excess >= 2 * low[0][1]):
            side = 1 if excess < 0 else -1  # move a row into the lighter half
            key, weight = heapq.heappop(high if side == 1 else low)
            heapq.heappush(low if side == 1 else high, (-key, weight))
            excess, spread = excess + 2 * side * weight, spread - 2 * weight * key
        errors[i] = spread - low[0][0] * excess
    return errors, -low[0][0]


@compilable
def best_median_cut(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, sizes: np.ndarray, min_leaf: float
) -> tuple[float, int]:
    """The greatest fall in absolute error over the cuts of sorted rows, and that cut."""
    left = running_errors(y, w)[0]
    right = running_errors(y[::-1].copy(), w[::-1].copy())[0][::-1]
    first, last = legal_cuts(sizes, min_leaf)
    best = (-np.inf, -1)
    for i in range(first, last + 1):
        fall = gain(left[-1], left[i] + right[i + 1], 1.0)
        if x[i] != x[i + 1] and fall > best[0] + TIE * left[-1]:
            best = (fall, i)
    return best


@compilable
def median_cut(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """The cut that leaves the least absolute error."""
    fall, i = best_median_cut(column.x, column.y, column.w, column.sizes, min_leaf)
    worth = known_share(column) * fall / column.known
    return Found(True, worth, np.nan, 1, column.x[i : i + 2]) if i >= 0 else nothing(column)


@compilable
def median_subset(column: Column, min_leaf: float, impurity: Impurity, shortcut: bool) -> Found:
    """The best cut of the values in order of their medians: a heuristic, unlike that for means."""
    x, y, w = column.x, column.y, column.w
    starts = [i for i in range(len(x) + 1) if i == 0 or i == len(x) or x[i] != x[i - 1]]
    values, medians = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for v in range(len(values)):
        run = slice(starts[v], starts[v + 1])
        values[v], medians[v] = x[starts[v]], running_errors(y[run], w[run])[1]
    moves = ranking(medians)
    lined_up, n = np.zeros(4 * len(x)).reshape(4, -1), 0
    for rank, v in enumerate(moves):
        for i in range(starts[v], starts[v + 1]):
            lined_up[0, n], lined_up[1, n] = rank, y[i]
            lined_up[2, n], lined_up[3, n] = w[i], column.sizes[i]
            n += 1
    fall, i = best_median_cut(lined_up[0], lined_up[1], lined_up[2], lined_up[3], min_leaf)
    worth = known_share(column) * fall / column.known
    return (
        found_after(moves[: int(lined_up[0, i]) + 1], values, worth) if i >= 0 else nothing(column)
    )


MEDIAN_CUTS = Search(median_cut, cut_test)
MEDIAN_SUBSETS = Search(median_subset, subset_test)
