"""One rule, and the rules that a tree's leaves give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dtlearn.nodes.node import Node, Place
from dtlearn.nodes.schema import Schema
from dtlearn.pruning.pessimistic import errors
from dtlearn.rules.conditions import Condition, branch_condition, with_condition


@dataclass(frozen=True, repr=False)
class Rule:
    """If all the conditions hold, answer as the leaf does."""

    conditions: tuple[Condition, ...]
    conclusion: str  # such as "play = yes"
    answer: Any  # the class or the number; in a model tree, the mean of the leaf's rows
    leaf: Node
    number: int  # of that leaf in its tree
    rows: float  # how many it covers
    errors: float  # among those rows; in regression, their squared (or absolute) error

    def without(self, *positions: int) -> "Rule":
        """The rule with the conditions at these positions switched off, and no counts yet."""
        if strays := [p for p in positions if p not in range(len(self.conditions))]:
            raise ValueError(
                f"The rule has {len(self.conditions)} conditions, numbered from 0, so there is "
                f"no condition {strays[0]!r}."
            )
        if not positions:
            return self
        kept = tuple(c for p, c in enumerate(self.conditions) if p not in positions)
        return replace(self, conditions=kept, rows=float("nan"), errors=float("nan"))

    @property
    def premise(self) -> str:
        """The conditions in words."""
        return " and ".join(map(str, self.conditions)) or "(always)"

    def __repr__(self) -> str:
        return f"if {self.premise} then {self.conclusion}"


def leaf_rules(places: list[Place], schema: Schema, conclusions: Mapping[Node, str]) -> list[Rule]:
    """A rule for each leaf that has rows: the conditions on the way to it, and its answer."""
    conditions: dict[int, tuple[Condition, ...]] = {0: ()}
    for place in places:  # parents come before their children
        if place.parent and place.parent.node.test:
            last = branch_condition(place.parent.node.test, place.branch)
            conditions[place.number] = with_condition(conditions[place.parent.number], last)
    return [
        Rule(
            conditions[number],
            conclusions[leaf],
            answer=schema.classes[leaf.label] if schema.classes else leaf.label,
            leaf=leaf,
            number=number,
            rows=leaf.weight,
            errors=errors(leaf) if schema.classes else leaf.risk,
        )
        for number, leaf, *_ in places
        if not leaf.children and leaf.weight > 0
    ]
