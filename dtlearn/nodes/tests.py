"""Tests: the questions that a node can ask about one attribute."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dtlearn.compiling import inner_loop
from dtlearn.nodes.attributes import Attribute

UNKNOWN = -1  # the branch of a row that a test cannot place

# Every test comes down to a lookup (keys, branches). A cut has one key, its threshold, and two
# branches. A nominal test has the sorted codes of the values it knows, and a branch for each.
Lookup = tuple[np.ndarray, np.ndarray]

LOW_HIGH, HIGH_LOW = np.array([0, 1]), np.array([1, 0])


@inner_loop
def branch_of(cell: float, keys: np.ndarray, branches: np.ndarray) -> int:
    """The branch that a cell takes under a test's lookup, or UNKNOWN."""
    if math.isnan(cell):
        return UNKNOWN
    if len(keys) < len(branches):  # a cut
        return branches[int(cell > keys[0])]
    low, high = 0, len(keys) - 1
    while low < high:  # binary search for the value's code
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < cell else (low, middle)
    return branches[low] if keys[low] == cell else UNKNOWN


class Condition(NamedTuple):
    """One branch of a test in words, such as ("humidity", "<=", "75")."""

    attribute: str
    relation: str  # one of <=, >, =, !=, in, is
    value: str

    def __str__(self) -> str:
        return " ".join(self)


@dataclass(slots=True, eq=False)
class Cut:
    """Is the number at most `threshold` (branch 0) or above it (branch 1)?"""

    attribute: Attribute
    threshold: float
    below: float  # the training values on either side, which a printed threshold must separate
    above: float
    flipped: bool = False  # a surrogate may send the low values to branch 1

    n_branches = 2

    def lookup(self) -> Lookup:
        return np.array([self.threshold]), HIGH_LOW if self.flipped else LOW_HIGH

    def rounded(self, decimals: int) -> float:
        """The threshold to `decimals` places, or as many more as keep the rows apart."""
        for places in range(decimals, 340):
            if self.below <= (short := round(self.threshold, places)) < self.above:
                return short
        return self.threshold

    def condition(self, branch: int, decimals: int = 6) -> Condition:
        name, low = str(self.attribute.name), branch == self.flipped
        if self.attribute.missing_is_value and self.threshold == -math.inf:
            return Condition(name, "is", "missing" if low else "known")
        value = self.attribute.show(self.rounded(decimals))
        if low and self.attribute.missing_is_value:
            value += " or missing"
        return Condition(name, "<=" if low else ">", value)


@dataclass(slots=True, eq=False)
class Multiway:
    """Which value is it? Each value of the attribute has a branch."""

    attribute: Attribute

    @property
    def n_branches(self) -> int:
        return len(self.attribute.values)

    def lookup(self) -> Lookup:
        return np.arange(float(self.n_branches)), np.arange(self.n_branches)

    def condition(self, branch: int, decimals: int = 6) -> Condition:
        return Condition(str(self.attribute.name), "=", self.attribute.show(branch))


@dataclass(slots=True, eq=False)
class Equals:
    """Is it this value (branch 0) or another (branch 1)?"""

    attribute: Attribute
    code: int

    n_branches = 2

    def lookup(self) -> Lookup:
        codes = np.arange(float(len(self.attribute.values)))
        return codes, (codes != self.code).astype(np.int64)

    def condition(self, branch: int, decimals: int = 6) -> Condition:
        relation = "!=" if branch else "="
        return Condition(str(self.attribute.name), relation, self.attribute.show(self.code))


@dataclass(slots=True, eq=False)
class Subset:
    """Is the value among `left` (branch 0) or `right` (branch 1)? Others cannot be placed."""

    attribute: Attribute
    left: tuple[int, ...]
    right: tuple[int, ...]

    n_branches = 2

    def lookup(self) -> Lookup:
        codes = np.array(self.left + self.right, dtype=float)
        order = codes.argsort()
        return codes[order], (order >= len(self.left)).astype(np.int64)

    def condition(self, branch: int, decimals: int = 6) -> Condition:
        values = [self.attribute.show(code) for code in (self.right if branch else self.left)]
        if len(values) == 1:
            return Condition(str(self.attribute.name), "=", values[0])
        return Condition(str(self.attribute.name), "in", "{" + ", ".join(values) + "}")


Test = Cut | Multiway | Equals | Subset
