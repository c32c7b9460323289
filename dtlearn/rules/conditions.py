"""The conditions of a rule, and how those on one attribute merge."""

from dataclasses import dataclass, field

import numpy as np

from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.tests import Cut, Equals, Test


@dataclass(frozen=True)
class Limit:
    """A number is at most a threshold, or above it."""

    attribute: Attribute
    threshold: float
    at_most: bool
    words: str = field(compare=False)

    def holds(self, cells: np.ndarray) -> np.ndarray:
        """For each of the attribute's cells, whether it is known and meets the condition."""
        return cells <= self.threshold if self.at_most else cells > self.threshold

    def __repr__(self) -> str:
        either = self.attribute.missing_is_value and self.words.endswith(" or missing")
        return f"({self.words})" if either else self.words


@dataclass(frozen=True)
class Among:
    """A nominal value is one of `codes`."""

    attribute: Attribute
    codes: frozenset[int]
    negative: bool = field(default=False, compare=False)  # worded by the values that it excludes

    def holds(self, cells: np.ndarray) -> np.ndarray:
        """For each of the attribute's cells, whether it is known and meets the condition."""
        return np.isin(cells, list(self.codes))

    def __repr__(self) -> str:
        excluded = set(range(len(self.attribute.values))) - self.codes
        values = [self.attribute.show(c) for c in sorted(excluded if self.negative else self.codes)]
        if len(values) == 1:
            return f"{self.attribute.name} {'!=' if self.negative else '='} {values[0]}"
        return (
            f"{self.attribute.name} {'not in' if self.negative else 'in'} {{{', '.join(values)}}}"
        )


Condition = Limit | Among


def branch_condition(test: Test, branch: int) -> Condition:
    """What is true of the rows that a test sends down a branch."""
    if isinstance(test, Cut):
        return Limit(test.attribute, test.threshold, branch == 0, str(test.condition(branch)))
    codes, branches = test.lookup()
    taken = frozenset(codes[branches == branch].astype(int).tolist())
    return Among(test.attribute, taken, negative=isinstance(test, Equals) and branch == 1)


def with_condition(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """The conditions and one more, which is merged with an earlier one of its kind if possible."""
    for position, old in enumerate(conditions):
        if old.attribute is new.attribute and (both := merged(old, new)):
            return (*conditions[:position], both, *conditions[position + 1 :])
    return (*conditions, new)


def merged(old: Condition, new: Condition) -> Condition | None:
    """One condition that says as much as two on the same attribute; None for x > a and x <= b."""
    if isinstance(old, Among) and isinstance(new, Among):
        return Among(old.attribute, old.codes & new.codes, old.negative and new.negative)
    if isinstance(old, Limit) and isinstance(new, Limit) and old.at_most == new.at_most:
        return new if (new.threshold < old.threshold) == new.at_most else old
    return None
