"""Which rows a rule covers. A set of rows is one big integer, in which bit i stands for row i."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import NamedTuple

import numpy as np

from dtlearn.nodes.rows import Rows
from dtlearn.rules.conditions import Condition


class Coverage(NamedTuple):
    """How many rows a rule covers, and its errors among them."""

    rows: float
    errors: float


def as_bits(mask: np.ndarray) -> int:
    """The set of the rows at which `mask` is true."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class Matcher:
    """Finds the rows that meet conditions. `cells` has a line for each attribute."""

    def __init__(self, cells: np.ndarray) -> None:
        self.n_rows = cells.shape[1]
        self.everyone = (1 << self.n_rows) - 1
        self.meeting = lru_cache(maxsize=4096)(
            lambda condition: as_bits(condition.holds(cells[condition.attribute.column]))
        )

    def covered(self, conditions: Iterable[Condition]) -> int:
        """The rows that meet all the conditions."""
        return reduce(and_, map(self.meeting, conditions), self.everyone)

    def covered_without_each(self, conditions: Sequence[Condition]) -> list[int]:
        """For each condition, the rows that meet all those before it and all those after it."""
        sets = list(map(self.meeting, conditions))
        before = accumulate(sets, and_, initial=self.everyone)
        after = [*accumulate(reversed(sets), and_, initial=self.everyone)][-2::-1]
        return list(map(and_, before, after))

    def mask(self, rows: int) -> np.ndarray:
        """A set of rows as an array of booleans."""
        packed = np.frombuffer(rows.to_bytes(self.n_rows // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self.n_rows, bitorder="little").view(bool)


class Sample(Matcher):
    """Rows with a target, on which rules are judged."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows.table.cells[:, rows.ids])
        self.rows, self.weighted = rows, rows.table.weight is not None
        self.of_class = lru_cache(maxsize=None)(lambda label: as_bits(rows.y == label))

    def weight(self, rows: int) -> float:
        """How many rows a set holds; row weights count."""
        return float(self.rows.weight @ self.mask(rows) if self.weighted else rows.bit_count())

    def coverage(self, rows: int, label: int) -> Coverage:
        """The size of a set, and how many of its rows are not of the class `label`."""
        total = self.weight(rows)
        return Coverage(total, max(total - self.weight(rows & self.of_class(label)), 0.0))
