"""Running training rows through tests that are already chosen."""

from collections.abc import Collection

import numpy as np

from dtlearn.growing.loop import largest_first, split, training_parts
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.surrogates import find_surrogates
from dtlearn.nodes.node import Node, leading_to, walk
from dtlearn.nodes.predicting import unready
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.walking import Flat, first_stops, flatten


def refitted(subtree: Node, rows: Rows, recipe: Recipe) -> Node:
    """The same tests, with the counts, labels and shares that these rows give them."""
    root = recipe.leaf(rows, recipe)
    todo = [(subtree, root, rows)]
    while todo:
        old, new, rows = todo.pop()
        if old.test is None:
            new.reason = new.reason or (old.reason if old.weight else "raising gave it its rows")
        elif abs(new.weight - old.weight) < 1e-12 * old.weight:  # no new row comes this way
            new.test, new.children = old.test, old.children
            new.shares, new.surrogates = old.shares, old.surrogates
        elif new.weight:
            parts = split(new, old.test, rows, recipe)
            todo += zip(old.children, new.children, parts)
    return root


def add_surrogates(root: Node, rows: Rows, recipe: Recipe, below: Collection[Node]) -> None:
    """Work out the surrogates that growing put off, in the subtrees of the nodes `below`."""
    wanted = set(below)
    nodes = list(walk(root))
    for node in nodes:
        if node in wanted:
            wanted.update(node.children)
    on_the_way = leading_to(nodes, lambda node: node in wanted and node.surrogates is None)
    todo = [(root, rows.copy())]
    while todo:
        node, rows = todo.pop()
        if node in on_the_way and node.test:
            if node in wanted and node.surrogates is None:
                node.surrogates = find_surrogates(node.test, rows)
            todo += largest_first(node, training_parts(node, rows, recipe))


def make_ready(root: Node, cells: np.ndarray, rows: Rows, recipe: Recipe) -> None:
    """Work out any surrogates that the new `cells` need."""
    flat = flatten(root)
    if stuck := stuck_at(flat, unready(flat.nodes), first_stops(flat, cells)):
        add_surrogates(root, rows, recipe, stuck)


def stuck_at(flat: Flat, waiting: np.ndarray, stops: np.ndarray) -> list[Node]:
    """The nodes at which rows stopped and which are `waiting` for surrogates."""
    return [flat.nodes[stop] for stop in set(stops[waiting[stops]].tolist())]
