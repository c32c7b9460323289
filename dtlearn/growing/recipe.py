"""A recipe: all that sets one learner apart from another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from dtlearn.growing.arguments import at_least, functions, given
from dtlearn.measures.costs import Label, tan_schlimmer
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy
from dtlearn.measures.information import gain_ratio, information_gain
from dtlearn.nodes.node import Node
from dtlearn.nodes.tests import Test

Score = Callable[..., float]  # (data, attribute, target) -> how good the attribute is
Tradeoff = Callable[[float, float], float]  # (gain, cost) -> what the test is worth


class Search(NamedTuple):
    """One way to look for a test on an attribute."""

    find: Callable[..., Any]  # compiled: (column, min_leaf, impurity, shortcut) -> Found
    test: Callable[..., Test]  # (attribute, n_left, values), as found -> the test


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The parts and settings with which `grow` builds a tree."""

    learner: str
    leaf: Callable[..., Node]  # (rows, recipe) -> a leaf for those rows
    nominal: Search
    numeric: Search | None = None
    choose: Callable[..., int | str]  # candidates -> an attribute's position, or why none will do
    impurity: Impurity = entropy
    score: Score = information_gain
    label: Label | None = None  # None: the majority or, with a loss matrix, the least loss
    class_weights: tuple[float, ...] | None = None  # for choosing tests only
    missing: str = "fractional"
    costs: tuple[float, ...] | None = None  # the price of each attribute
    tradeoff: Tradeoff = tan_schlimmer
    min_split: float = 2
    min_leaf: float = 1
    sizes_by_weight: bool = False  # do those two count weight, as in C4.5, or rows?
    max_depth: int | None = None
    min_gain: float | None = None
    min_risk: float | None = None  # a node with no more risk than this is not worth splitting
    n_rows: int = 0  # in the whole training set

    def __post_init__(self) -> None:
        functions(
            **given(label=self.label),
            impurity=self.impurity,
            score=self.score,
            tradeoff=self.tradeoff,
        )
        at_least(
            0, min_split=self.min_split, **given(max_depth=self.max_depth, min_gain=self.min_gain)
        )
        at_least(0.001 if self.sizes_by_weight else 1, min_leaf=self.min_leaf)
        if self.missing == "surrogate" and self.nominal.find.__name__ == "multiway":
            raise ValueError("Surrogates need two-way tests: use cart, or c45 with binary=True.")
        if self.costs and self.score not in (information_gain, gain_ratio):
            raise ValueError("With costs, tests are scored by tradeoff(gain, cost), so drop score.")
