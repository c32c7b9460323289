"""Walking many rows from the root to the leaves, over a copy of the tree in flat arrays."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dtlearn.compiling import compilable, kernel
from dtlearn.nodes.node import Node
from dtlearn.nodes.tests import UNKNOWN, Cut, branch_of


class Flat(NamedTuple):
    """A tree's nodes, level by level, and the arrays that the kernels read."""

    nodes: list[Node]
    arrays: tuple[np.ndarray, ...]
    inner: np.ndarray  # which nodes have children
    share: np.ndarray  # each node's part of the rows that its parent cannot place


def flatten(root: Node, *, fractional: bool = False) -> Flat:
    """The tree in arrays. With `fractional`, unplaced rows divide as the training weight did."""
    nodes, share = [root], [1.0]
    tests, first_test = [], [0]
    for node in nodes:  # grows as we go, so that a node's children lie side by side
        nodes += node.children
        if node.test:
            stand_ins = () if fractional else node.surrogates or ()
            tests += [node.test, *(surrogate.test for surrogate in stand_ins)]
            share += weight_shares(node) if fractional else node.shares
        first_test.append(len(tests))
    lookups = [test.lookup() for test in tests]
    first_child = np.array([*accumulate((len(node.children) for node in nodes), initial=1)])
    arrays = (
        first_child,
        np.array([node.test.attribute.column if node.test else -1 for node in nodes]),
        np.array(
            [node.test.threshold if isinstance(node.test, Cut) else math.nan for node in nodes]
        ),
        np.array(first_test),
        np.array([test.attribute.column for test in tests], np.int64),
        np.array([*accumulate((len(keys) for keys, _ in lookups), initial=0)]),
        np.concatenate([np.empty(0), *(keys for keys, _ in lookups)]),
        np.array([*accumulate((len(branches) for _, branches in lookups), initial=0)]),
        np.concatenate([np.empty(0, np.int64), *(branches for _, branches in lookups)]),
    )
    return Flat(nodes, arrays, np.diff(first_child) > 0, np.array(share))


def weight_shares(node: Node) -> list[float]:
    """Each child's part of the training weight."""
    total = sum(child.weight for child in node.children)
    return [child.weight / total for child in node.children]


def first_stops(flat: Flat, cells: np.ndarray) -> np.ndarray:
    """For each row, its leaf, or else the first node that cannot place it."""
    stops = np.zeros(cells.shape[1], np.int64)
    _first_stops(flat.arrays, cells, stops)
    return stops


def spread(
    flat: Flat, cells: np.ndarray, rows: np.ndarray, answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For these rows, the weighted mix of the nodes' `answers`, and the likeliest node."""
    mixed, likeliest = np.zeros((len(rows), answers.shape[1])), np.zeros(len(rows), np.int64)
    todo, todo_share = np.empty(len(flat.nodes), np.int64), np.empty(len(flat.nodes))
    _spread(flat.arrays, flat.share, cells, rows, answers, mixed, likeliest, todo, todo_share)
    return mixed, likeliest


@compilable
def descend(arrays: tuple, cells: np.ndarray, row: int, node: int) -> int:
    """The leaf that a row reaches from `node`, or the first node that cannot place it."""
    first_child, column, threshold, first_test, test_column, key_at, keys, branch_at, table = arrays
    while column[node] >= 0:
        cell = cells[column[node], row]
        if not math.isnan(cell - threshold[node]):  # the usual case: a known number at a cut
            node = first_child[node] + (cell > threshold[node])
            continue
        branch = UNKNOWN
        for t in range(first_test[node], first_test[node + 1]):  # the test, then its surrogates
            if branch == UNKNOWN:
                lookup = keys[key_at[t] : key_at[t + 1]], table[branch_at[t] : branch_at[t + 1]]
                branch = branch_of(cells[test_column[t], row], lookup[0], lookup[1])
        if branch == UNKNOWN:
            break
        node = first_child[node] + branch
    return node


@kernel
def _first_stops(arrays: tuple, cells: np.ndarray, stops: np.ndarray) -> None:
    for row in range(len(stops)):
        stops[row] = descend(arrays, cells, row, stops[row])


@kernel
def _spread(
    arrays: tuple,
    shares: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
    answers: np.ndarray,
    mixed: np.ndarray,
    likeliest: np.ndarray,
    todo: np.ndarray,
    todo_share: np.ndarray,
) -> None:
    first_child = arrays[0]
    for i in range(len(rows)):
        todo[0], todo_share[0], waiting, largest = 0, 1.0, 1, 0.0
        while waiting:
            waiting -= 1
            node, share = descend(arrays, cells, rows[i], todo[waiting]), todo_share[waiting]
            before = waiting
            for child in range(first_child[node + 1] - 1, first_child[node] - 1, -1):
                if shares[child] > 0:
                    todo[waiting], todo_share[waiting] = child, share * shares[child]
                    waiting += 1
            if waiting == before:  # a leaf, or a node at which the row stays
                for k in range(answers.shape[1]):
                    mixed[i, k] += share * answers[node, k]
                if share > largest * (1 + 1e-9):
                    largest, likeliest[i] = share, node
