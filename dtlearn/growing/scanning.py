"""The kernel that runs a search over every attribute of a node."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np
from numba import objmode
from numba.core.errors import NumbaError

from dtlearn.compiling import compilable, inner_loop, kernel
from dtlearn.growing.column import Column, tally
from dtlearn.growing.own import finite, own_counts
from dtlearn.growing.recipe import Search
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy, gini, misclassification, variance
from dtlearn.nodes.rows import Table
from dtlearn.nodes.sorting import SortedColumns
from dtlearn.nodes.tests import Test

# What a scan writes on each attribute's line. GAIN is minus infinity where no test is legal.
GAIN, ANY_GAIN, SPLIT_INFORMATION, N_LEFT, N_VALUES, VALUES = range(6)

COMPILED = (entropy, gini, misclassification, variance)

_own_impurity: ContextVar[Impurity] = ContextVar("own_impurity")  # set for the length of a scan


def scan(
    table: Table,
    columns: SortedColumns,
    targets: tuple[np.ndarray, np.ndarray, np.ndarray, int],
    searches: tuple[Search, Search | None],
    impurity: Impurity,
    min_leaf: float,
) -> np.ndarray:
    """A line of results for each attribute.

    `targets` has each row's y, weight and size, and the length of a list of counts. `searches`
    are for nominal and for numeric attributes.
    """
    if impurity not in COMPILED:
        token = _own_impurity.set(impurity)
        try:
            return _scan(table, columns, targets, searches, call_own_impurity, min_leaf)
        finally:
            _own_impurity.reset(token)
    try:
        return _scan(table, columns, targets, searches, impurity, min_leaf)
    except NumbaError as error:
        raise RuntimeError(
            "Numba cannot compile dtlearn's source. If you have edited a measure, keep to loops "
            "over the counts and plain arithmetic. A function of your own, passed to a learner "
            "as impurity=, may use any Python at all."
        ) from error


def _scan(
    table: Table,
    columns: SortedColumns,
    targets: tuple,
    searches: tuple,
    impurity: Impurity,
    min_leaf: float,
) -> np.ndarray:
    found = np.empty(
        (len(columns.values), VALUES + max(2, min(table.most_values, len(columns.ids))))
    )
    for search, lines in zip(searches, (table.nominal, table.numeric)):
        if len(lines):
            run = scanner(search.find, impurity)
            run(lines, columns.values, columns.order, *targets, float(min_leaf), found)
    return found


def found_test(found: np.ndarray, table: Table, position: int, searches: tuple) -> Test:
    """The test that a scan found for the attribute at this position."""
    attribute, line = table.schema.attributes[position], found[position].tolist()
    search = searches[0] if attribute.nominal else searches[1]
    return search.test(attribute, int(line[N_LEFT]), line[VALUES : VALUES + int(line[N_VALUES])])


@cache
def scanner(find: Callable[..., Any], impurity: Impurity) -> Callable[..., None]:
    """The kernel for one search and one impurity."""
    shortcut = impurity in (entropy, gini)  # their best cut is never inside a run of one class

    def scan_attributes(
        lines: np.ndarray,
        values: np.ndarray,
        order: np.ndarray,
        y: np.ndarray,
        w: np.ndarray,
        sizes: np.ndarray,
        n_counts: int,
        min_leaf: float,
        found: np.ndarray,
    ) -> None:
        room = np.zeros(2 * n_counts).reshape(2, -1)
        sorted_y, sorted_w, sorted_sizes = y.copy(), w.copy(), sizes.copy()
        all_counts, total, alike = np.zeros(n_counts), 0.0, True
        for i in range(len(y)):
            tally(all_counts, y[i], w[i])
            total += w[i]
            alike &= (w[i] == w[0]) & (sizes[i] == sizes[0])
        for line in lines:
            n, counts, known = len(y), all_counts, total
            while n > 0 and math.isnan(values[line, n - 1]):
                n -= 1
            for i in range(n):
                sorted_y[i] = y[order[line, i]]
            for i in range(0 if alike else n):  # equal weights are in order already
                sorted_w[i], sorted_sizes[i] = w[order[line, i]], sizes[order[line, i]]
            if n < len(y):
                counts, known = np.zeros(n_counts), 0.0
                for i in range(n):
                    tally(counts, sorted_y[i], sorted_w[i])
                    known += sorted_w[i]
            found[line, GAIN], found[line, ANY_GAIN] = -np.inf, np.nan
            found[line, SPLIT_INFORMATION] = np.nan
            if known > 0:
                x, unknown = values[line, :n], max(total - known, 0.0)
                column = Column(
                    x, sorted_y[:n], sorted_w[:n], sorted_sizes[:n], counts, known, unknown, room
                )
                write(find(column, min_leaf, impurity, shortcut), found[line])

    return kernel(scan_attributes, f"_{find.__name__}_{impurity.__name__}")


@inner_loop
def write(best: Any, line: np.ndarray) -> None:
    line[GAIN] = best.gain if best.legal else -np.inf
    line[ANY_GAIN], line[SPLIT_INFORMATION] = best.gain, best.split_information
    line[N_LEFT], line[N_VALUES] = best.n_left, len(best.values)
    for i in range(len(best.values)):
        line[VALUES + i] = best.values[i]


@compilable
def call_own_impurity(counts: np.ndarray) -> float:
    """Step out of the kernel to run the user's own Python function."""
    with objmode(value="float64"):
        value = own_impurity(counts)
    return value


def own_impurity(counts: np.ndarray) -> float:
    if max(counts.tolist()) <= 0:
        return 0.0
    return finite(_own_impurity.get()(own_counts(counts)), "impurity", counts)
