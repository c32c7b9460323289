"""A table in a tree's own terms, and the part of it that reaches a node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.nodes.schema import Schema
from dtlearn.nodes.sorting import SortedColumns, narrowed, sort_columns


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame and its encoding. Row i here is the row at position i there."""

    data: pd.DataFrame
    schema: Schema
    cells: np.ndarray  # a line for each attribute
    y: np.ndarray  # each row's class as an integer, or its number as a float
    weight: np.ndarray | None = None  # None when every row weighs 1

    @cached_property
    def complete(self) -> bool:
        """Is every cell known?"""
        return self.cells.size == 0 or not np.isnan(self.cells.min())

    @cached_property
    def nominal(self) -> np.ndarray:
        """The positions of the nominal attributes."""
        return np.flatnonzero([attribute.nominal for attribute in self.schema.attributes])

    @cached_property
    def numeric(self) -> np.ndarray:
        """The positions of the other attributes."""
        return np.flatnonzero([not attribute.nominal for attribute in self.schema.attributes])

    @cached_property
    def most_values(self) -> int:
        """The greatest number of values that an attribute has."""
        return max((len(attribute.values) for attribute in self.schema.attributes), default=0)


class Rows:
    """Some rows of a table. Each is here with a share from 0 to 1 of itself."""

    __slots__ = ("ids", "presorted", "share", "table", "weight")

    def __init__(
        self,
        table: Table,
        ids: np.ndarray,
        share: np.ndarray,
        presorted: SortedColumns | None = None,
    ) -> None:
        self.table = table
        self.ids = ids  # positions in the table, ascending
        self.share = share
        self.weight = share if table.weight is None else share * table.weight[ids]
        self.presorted = presorted  # the sorted columns of these rows, or of more

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def y(self) -> np.ndarray:
        return self.table.y[self.ids]

    @property
    def size(self) -> float:
        """The number of rows, a fractional row counting as its share."""
        return len(self.ids) if self.table.complete else float(self.share.sum())

    def cells(self, column: int) -> np.ndarray:
        """These rows' cells for one attribute."""
        return self.table.cells[column][self.ids]

    def frame(self) -> pd.DataFrame:
        """These rows as the user gave them."""
        return self.table.data.iloc[self.ids]

    def copy(self) -> "Rows":
        """The same rows, to be sorted without the original having to hold the result."""
        return Rows(self.table, self.ids, self.share, self.presorted)

    def where(self, keep: Any) -> "Rows":
        """The rows picked by a mask."""
        return Rows(self.table, self.ids[keep], self.share[keep], self.presorted)

    def sorted(self) -> SortedColumns:
        """Every attribute in order of value. An ancestor's order is reused if there is one."""
        known = self.presorted
        if known is None or len(known.ids) > 5000 + 30 * len(self.ids):  # then sorting is quicker
            known = sort_columns(
                self.ids, map(self.cells, range(len(self.table.cells))), len(self.table.cells)
            )
        elif len(known.ids) > len(self.ids):
            known = narrowed(known, self.ids)
        self.presorted = known
        return known
