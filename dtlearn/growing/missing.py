"""What to do with a row whose value is missing, while a tree grows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dtlearn.growing.surrogates import find_surrogates
from dtlearn.measures.costs import TIE, first_highest
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.dividing import branches, divide, with_surrogates
from dtlearn.nodes.node import Surrogate
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.sorting import SortedColumns, sort_columns
from dtlearn.nodes.tests import UNKNOWN, Test, branch_of


class Division(NamedTuple):
    """The rows of each branch, and what the node needs in order to place later rows."""

    parts: list[Rows]
    shares: Sequence[float]
    surrogates: Sequence[Surrogate] | None = ()


def divide_fractionally(test: Test, rows: Rows) -> Division:
    """C4.5's way: an unknown row goes down every branch, in proportion to the known rows."""
    branch, weights = branches(test, rows)
    known = weights[:-1]  # the weight on each branch; the last entry is the unknown rows'
    total = sum(known)
    shares = [weight / total if total else 1 / len(known) for weight in known]
    return Division(divide(rows, branch, shares), shares)


def divide_by_surrogates(test: Test, rows: Rows) -> Division:
    """CART's way: an unknown row follows a similar test or, failing that, the crowd."""
    branch, (left, right, unknown) = branches(test, rows)
    crowd = larger_side(left, right)
    if not unknown:  # no row needs surrogates yet, so leave finding them until one does
        return Division(divide(rows, branch, crowd), crowd, None)
    surrogates = find_surrogates(test, rows)
    placed = with_surrogates(branch, surrogates, rows)
    parts = divide(rows, placed, crowd)
    final_crowd = larger_side(parts[0].weight.sum(), parts[1].weight.sum())  # for later rows
    return Division(parts, final_crowd, surrogates)


def larger_side(left: float, right: float) -> tuple[float, float]:
    """Shares that send a row to the heavier side; if they are level, it stays at the node."""
    if abs(left - right) <= TIE * left:
        return 0.0, 0.0
    return (1.0, 0.0) if left > right else (0.0, 1.0)


def usual_value(cells: np.ndarray, weight: np.ndarray, attribute: Attribute) -> float:
    """The commonest of the known values or, for numbers, their mean; NaN if there are none."""
    known = np.isfinite(cells)
    if not known.any():
        return math.nan
    if attribute.nominal:
        weight_of_each_value = np.bincount(cells[known].astype(int), weight[known])
        return first_highest(weight_of_each_value.tolist())
    return weighted_mean(cells[known], weight[known])


def weighted_mean(values: np.ndarray, weight: np.ndarray) -> float:
    """The mean, or a value that it equals but for rounding: no cut may fall between the two."""
    mean = math.fsum(values * weight) / math.fsum(weight)
    nearest = values[np.abs(values - mean).argmin()]
    rounding = 4 * math.ulp(np.abs(values).max())
    return float(nearest) if abs(nearest - mean) <= rounding else mean


def filled(rows: Rows, attribute: Attribute, by_class: bool) -> np.ndarray:
    """An attribute's cells, with the node's usual value (or the class's) in each gap."""
    cells, y = rows.cells(attribute.column), rows.y
    gaps = np.isnan(cells)
    if not gaps.any():
        return cells
    usual = usual_value(cells, rows.weight, attribute)
    for same in (y == k for k in np.unique(y[gaps]) if by_class):
        cells[gaps & same] = usual_value(cells[same], rows.weight[same], attribute)
    return np.where(np.isnan(cells), usual, cells)


def filled_columns(rows: Rows, by_class: bool) -> SortedColumns:
    """The sorted columns of a node, once their gaps are filled."""
    columns, attributes = rows.sorted(), rows.table.schema.attributes
    gappy = np.flatnonzero(np.isnan(columns.values[:, -1]))
    values, order = columns.values.copy(), columns.order.copy()
    cells = (filled(rows, attributes[a], by_class) for a in gappy)
    _, values[gappy], order[gappy] = sort_columns(rows.ids, cells, len(gappy))
    return SortedColumns(rows.ids, values, order)


def divide_as_filled(test: Test, rows: Rows, by_class: bool) -> Division:
    """An unknown row goes where the value that fills its gap would go."""
    attribute, lookup = test.attribute, test.lookup()
    branch, (*known, _) = branches(test, rows)
    gaps = np.flatnonzero(branch == UNKNOWN)
    branch[gaps] = [branch_of(cell, *lookup) for cell in filled(rows, attribute, by_class)[gaps]]
    # A new row has no class to go by, so it always takes the node's usual value.
    usual = branch_of(usual_value(rows.cells(attribute.column), rows.weight, attribute), *lookup)
    usual = first_highest(known) if usual == UNKNOWN else usual
    shares = [float(b == usual) for b in range(test.n_branches)]
    return Division(divide(rows, branch, shares), shares)


class Strategy(NamedTuple):
    """How a strategy shows the rows to the search for a test, and how it then divides them."""

    columns: Callable[[Rows], SortedColumns]
    divide: Callable[[Test, Rows], Division]


def filling(by_class: bool) -> Strategy:
    return Strategy(
        partial(filled_columns, by_class=by_class), partial(divide_as_filled, by_class=by_class)
    )


FRACTIONAL = Strategy(Rows.sorted, divide_fractionally)
STRATEGIES = {
    "fractional": FRACTIONAL,
    "surrogate": Strategy(Rows.sorted, divide_by_surrogates),
    "commonest": filling(by_class=False),
    "class": filling(by_class=True),
    # These two remove the gaps before growing begins; see `training_rows`.
    "drop": FRACTIONAL,
    "value": FRACTIONAL,
}
