"""Columns are sorted once, at the root. A child keeps its parent's order."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dtlearn.compiling import kernel


class SortedColumns(NamedTuple):
    """Each attribute's cells in ascending order, missing ones last."""

    ids: np.ndarray  # the rows that were sorted
    values: np.ndarray  # a line for each attribute
    order: np.ndarray  # for each value, the position of its row in `ids`


def sort_columns(ids: np.ndarray, columns: Iterable[np.ndarray], count: int) -> SortedColumns:
    """Sort `count` columns, each with a cell for every row in `ids`."""
    values, order = np.empty((count, len(ids))), np.empty((count, len(ids)), np.uint32)
    for line, cells in enumerate(columns):
        missing = np.isnan(cells)
        if missing.any():  # NumPy sorts several times faster without NaN
            known = np.flatnonzero(~missing)
            ranking = np.concatenate([known[cells[known].argsort()], np.flatnonzero(missing)])
        else:
            ranking = cells.argsort()
        values[line], order[line] = cells[ranking], ranking
    return SortedColumns(ids, values, order)


def narrowed(columns: SortedColumns, ids: np.ndarray) -> SortedColumns:
    """The same columns with only the rows `ids`, still in order."""
    shape = (len(columns.values), len(ids))
    values, order = np.empty(shape), np.empty(shape, np.uint32)
    _narrow(*columns, ids, values, order, np.zeros(len(columns.ids), np.uint32))
    return SortedColumns(ids, values, order)


@kernel
def _narrow(
    ids: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    new_ids: np.ndarray,
    new_values: np.ndarray,
    new_order: np.ndarray,
    rank: np.ndarray,
) -> None:
    kept, i, n = np.uintp(0), np.uintp(0), np.uintp(len(new_ids))
    while kept < n:  # rank is a kept row's new position plus 1, and 0 for the others
        keep = np.uintp(ids[i] == new_ids[kept])
        kept += keep
        rank[i] = kept * keep
        i += np.uintp(1)
    for line in range(len(values)):
        kept, i = np.uintp(0), np.uintp(0)
        while kept < n:  # always write, advance when kept: no branch to mispredict
            position = rank[order[line, i]]
            new_values[line, kept], new_order[line, kept] = values[line, i], position - 1
            kept += np.uintp(position > 0)
            i += np.uintp(1)
