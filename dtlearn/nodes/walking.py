"""Walking many rows from the root to the leaves, over a copy of the tree in flat arrays."""

import math
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from dtlearn.compiling import inner_loop, kernel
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
    tests, first_test, usual = [], [0], []
    for node in nodes:  # grows as we go, so that a node's children lie side by side
        nodes += node.children
        if node.test:
            stand_ins = () if fractional else node.surrogates or ()
            tests += [node.test, *(surrogate.test for surrogate in stand_ins)]
            share += weight_shares(node) if fractional else node.shares
        first_test.append(len(tests))
        usual.append(UNKNOWN if fractional else usual_branch(node))
    lookups = [test.lookup() for test in tests]
    first_child = np.array([*accumulate((len(node.children) for node in nodes), initial=1)])
    arrays = (
        first_child,
        np.array([node.test.attribute.column if node.test else -1 for node in nodes]),
        np.array(
            [node.test.threshold if isinstance(node.test, Cut) else math.nan for node in nodes]
        ),
        np.array(usual),
        np.array(first_test),
        np.array([test.attribute.column for test in tests], np.int64),
        np.array([*accumulate((len(keys) for keys, _ in lookups), initial=0)]),
        np.concatenate([np.empty(0), *(keys for keys, _ in lookups)]),
        np.array([*accumulate((len(branches) for _, branches in lookups), initial=0)]),
        np.concatenate([np.empty(0, np.int64), *(branches for _, branches in lookups)]),
    )
    return Flat(nodes, arrays, np.diff(first_child) > 0, np.array(share))


def usual_branch(node: Node) -> int:
    """The branch that takes the whole of a row that no test or surrogate can place, if one does."""
    return node.shares.index(1) if 1 in node.shares and node.surrogates is not None else UNKNOWN


def weight_shares(node: Node) -> list[float]:
    """Each child's part of the training weight."""
    total = sum(child.weight for child in node.children)
    return [child.weight / total for child in node.children]


def read_only(cells: np.ndarray) -> np.ndarray:
    """A DataFrame lends its own cells read-only. Treating all alike spares a second compile."""
    view = cells.view()
    view.flags.writeable = False
    return view


def first_stops(flat: Flat, cells: np.ndarray) -> np.ndarray:
    """For each row, its leaf, or else the first node that cannot place it."""
    stops = np.zeros(cells.shape[1], np.uintp)  # unsigned: no check for a negative index
    _first_stops(flat.arrays, read_only(cells), stops, np.empty(256, np.uintp))
    return stops.view(np.intp)


def spread(
    flat: Flat, cells: np.ndarray, rows: np.ndarray, answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For these rows, the weighted mix of the nodes' `answers`, and the likeliest node."""
    mixed, likeliest = np.zeros((len(rows), answers.shape[1])), np.zeros(len(rows), np.int64)
    todo, todo_share = np.empty(len(flat.nodes), np.int64), np.empty(len(flat.nodes))
    _spread(
        flat.arrays, flat.share, read_only(cells), rows, answers, mixed, likeliest, todo, todo_share
    )
    return mixed, likeliest


@inner_loop
def next_node(arrays: tuple, cells: np.ndarray, row: int, node: int) -> Any:
    """The child of an inner node that a row goes to; the node itself if it cannot place the row."""
    first_child, column, threshold, usual, first_test = arrays[:5]
    test_column, key_at, keys, branch_at, table = arrays[5:]
    cell = cells[np.uintp(column[node]), row]
    if not math.isnan(cell - threshold[node]):  # the usual case: a known number at a cut
        return first_child[node] + (cell > threshold[node])
    t, branch = first_test[node], UNKNOWN
    while branch == UNKNOWN and t < first_test[np.intp(node) + 1]:  # the test, then its surrogates
        lookup = keys[key_at[t] : key_at[t + 1]], table[branch_at[t] : branch_at[t + 1]]
        t, branch = t + 1, branch_of(cells[test_column[t], row], lookup[0], lookup[1])
    branch = usual[node] if branch == UNKNOWN else branch
    return np.intp(node) if branch == UNKNOWN else first_child[node] + branch


@kernel
def _first_stops(arrays: tuple, cells: np.ndarray, stops: np.ndarray, moving: np.ndarray) -> None:
    """Rows go down in batches, a level at a time, so that their waits for memory overlap."""
    column = arrays[1]
    for start in range(0, len(stops) if column[0] >= 0 else 0, len(moving)):
        n = min(len(moving), len(stops) - start)
        for i in range(n):
            moving[i] = start + i
        while n:
            still = 0
            for i in range(n):
                row = moving[i]
                node = stops[row]
                stops[row] = child = np.uintp(next_node(arrays, cells, row, node))
                moving[still] = row
                still += (child != node) & (column[child] >= 0)
            n = still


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
    first_child, column = arrays[0], arrays[1]
    for i in range(len(rows)):
        todo[0], todo_share[0], waiting, largest = 0, 1.0, 1, 0.0
        while waiting:
            waiting -= 1
            node, share, parent = todo[waiting], todo_share[waiting], -1
            while node != parent and column[node] >= 0:
                parent, node = node, next_node(arrays, cells, rows[i], node)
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
