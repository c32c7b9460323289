"""Pruning and smoothing a tree that has a linear model at every node."""

import math
from typing import NamedTuple

from dtlearn.growing.lines import EXACT, adjusted_error, modelled
from dtlearn.growing.loop import training_visits
from dtlearn.growing.recipe import Recipe
from dtlearn.nodes.linear import Linear, Term
from dtlearn.nodes.node import Node, rebuilt
from dtlearn.nodes.rows import Rows
from dtlearn.pruning.reduced_error import children_first

REASON = "pruned: its own model's estimate is no worse"


class Fit(NamedTuple):
    """How well a model or a subtree fits its n rows, and with how many parameters."""

    n: int
    squared_error: float  # the mean over the rows
    parameters: int

    @property
    def error(self) -> float:
        """The root mean squared error on the training rows."""
        return math.sqrt(self.squared_error)

    @property
    def estimate(self) -> float:
        """The error to expect on new rows."""
        return adjusted_error(self.error, self.n, self.parameters)


class Choice(NamedTuple):
    """What was weighed at an inner node."""

    node: Node
    subtree: Fit
    model: Fit
    replace: bool


def model_choices(root: Node, rows: Rows, recipe: Recipe) -> list[Choice]:
    """From the leaves up: is a node's own model expected to do as well as its subtree?"""
    fits = {node: own_fit(node, part) for node, part in training_visits(root, rows, recipe)}
    choices = []
    for node in children_first(root):
        model, below = fits[node], [fits[child] for child in node.children]
        squares = sum(fit.squared_error * c.weight for fit, c in zip(below, node.children))
        parameters = sum(fit.parameters for fit in below) + 1  # the test is one too
        subtree = Fit(model.n, squares / node.weight, parameters)
        choices.append(Choice(node, subtree, model, model.estimate <= subtree.estimate))
        fits[node] = model if choices[-1].replace else subtree
    return choices


def own_fit(node: Node, rows: Rows) -> Fit:
    """The fit of a node's own model. An error that is only rounding counts as none."""
    assert node.model
    squared_error = node.risk / node.weight
    exact = squared_error <= EXACT * rows.y.var()
    return Fit(len(rows), 0.0 if exact else squared_error, len(node.model.terms) + 1)


def smoothed(root: Node, rows: Rows, recipe: Recipe, k: float) -> Node:
    """The tree with each node's model blended with all those above it.

    Quinlan passes a prediction p up to the root, and a node with its own prediction q makes it
    (n·p + k·q) / (n + k), where n rows came from below. All of that is linear, so what reaches
    the root is `share` of a node's model plus a fixed model `rest`, known from the top down.
    """
    visits = dict(training_visits(root, rows, recipe))  # parents come first
    passed, new = {root: (1.0, Linear(0.0))}, {}
    for node, part in visits.items():
        assert node.model
        share, rest = passed.pop(node)
        new[node] = modelled(node, added(rest, share, node.model), part)
        for child in node.children:
            n = len(visits[child])
            passed[child] = share * n / (n + k), added(rest, share * k / (n + k), node.model)
    return rebuilt(root, lambda node, children: new[node].with_children(children))


def added(model: Linear, share: float, other: Linear) -> Linear:
    """One model plus a share of another, with like terms gathered."""
    scaled = [term._replace(coefficient=share * term.coefficient) for term in other.terms]
    alike: dict[tuple, list[Term]] = {}
    for term in (*model.terms, *scaled):
        alike.setdefault((term.attribute.column, term.codes), []).append(term)
    terms = [gathered(alike[key]) for key in sorted(alike)]
    intercept = model.intercept + share * other.intercept
    return Linear(intercept, tuple(term for term in terms if term.coefficient))


def gathered(terms: list[Term]) -> Term:
    """The one term that adds up to these, for a known input and for a missing one."""
    coefficient = sum(term.coefficient for term in terms)
    if_missing = sum(term.coefficient * term.usual for term in terms)
    return terms[0]._replace(coefficient=coefficient, usual=if_missing / (coefficient or 1))


def is_exact(root: Node, rows: Rows, recipe: Recipe) -> bool:
    """Does every leaf fit its rows perfectly, with rows to spare? Then there is no noise."""
    fits = (own_fit(n, part) for n, part in training_visits(root, rows, recipe) if not n.children)
    return all(fit.estimate == 0 for fit in fits)
