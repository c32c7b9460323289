"""The growing loop that every learner shares."""

from collections.abc import Iterator

from dtlearn.growing.candidates import find_candidates
from dtlearn.growing.column import TOLERANCE
from dtlearn.growing.missing import STRATEGIES
from dtlearn.growing.recipe import Recipe
from dtlearn.nodes.node import Node
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import Test

NO_ROWS = "no rows came this way"


def grow(rows: Rows, recipe: Recipe) -> Node:
    """A tree for these rows, grown from the top down."""
    root = recipe.leaf(rows, recipe)
    todo = [(root, rows.copy(), 0)]  # leaves that may yet be split, with their rows and depth
    while todo:
        node, rows, depth = todo.pop()
        node.reason = reason_to_stop(node, rows, depth, recipe)
        if node.reason:  # stop? Then the node stays a leaf, and remembers why
            continue
        test, node.reason = choose_test(node, rows, recipe)  # choose a test
        if test is None:  # none will do
            continue
        parts = split(node, test, rows, recipe)  # divide the rows, a new leaf for each part
        for child, part in largest_first(node, parts):  # grow each branch
            todo.append((child, part, depth + 1))
    return root


def reason_to_stop(node: Node, rows: Rows, depth: int, recipe: Recipe) -> str:
    """Why this node should not even look for a test; empty if it should."""
    if node.weight == 0:
        return NO_ROWS
    if max(node.counts) == node.weight if node.counts else node.risk == 0:
        return "all its rows agree"
    if recipe.max_depth is not None and depth >= recipe.max_depth:
        return "it is at max_depth"
    if (node.weight if recipe.sizes_by_weight else rows.size) < recipe.min_split - TOLERANCE:
        return "it has too few rows to split"
    if recipe.min_risk is not None and node.risk <= recipe.min_risk:
        return "its risk is at most alpha, so no split could pay"
    return ""


def choose_test(node: Node, rows: Rows, recipe: Recipe) -> tuple[Test | None, str]:
    """The best test for these rows, or else None and the reason why there is none."""
    candidates = find_candidates(node, rows, recipe)
    best = recipe.choose(candidates)
    if isinstance(best, str):
        return None, best
    if recipe.min_gain is not None and candidates.gains[best] < recipe.min_gain:
        return None, "the best test gains less than min_gain"
    return candidates.test(best), ""


def split(node: Node, test: Test, rows: Rows, recipe: Recipe) -> list[Rows]:
    """Give a new node its test and a leaf on each branch; return each branch's rows."""
    node.test = test
    parts, node.shares, node.surrogates = STRATEGIES[recipe.missing].divide(test, rows)
    node.children = [
        recipe.leaf(part, recipe) if len(part.ids) else empty_leaf(node) for part in parts
    ]
    return parts


def empty_leaf(parent: Node) -> Node:
    """The leaf of a branch that no row takes: it answers as its parent would."""
    zeros = [0.0] * len(parent.counts)
    return Node(weight=0.0, counts=zeros, label=parent.label, risk=0.0, reason=NO_ROWS)


def largest_first(node: Node, parts: list[Rows]) -> list[tuple[Node, Rows]]:
    """The branches in the order that needs least memory: the largest waits longest."""
    return sorted(zip(node.children, parts), key=lambda branch: -len(branch[1].ids))


def training_parts(node: Node, rows: Rows, recipe: Recipe) -> list[Rows]:
    """A node's training rows, divided among its children as they were in growing."""
    return STRATEGIES[recipe.missing].divide(node.test, rows).parts if node.test else []


def training_visits(root: Node, rows: Rows, recipe: Recipe) -> Iterator[tuple[Node, Rows]]:
    """Each node, parents first, with the training rows that reached it."""
    todo = [(root, rows.copy())]
    while todo:
        node, rows = todo.pop()
        yield node, rows
        todo += largest_first(node, training_parts(node, rows, recipe))
