"""Sending a set of rows down the branches of one node."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from dtlearn.compiling import kernel
from dtlearn.nodes.node import Node, Surrogate
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import UNKNOWN, Test, branch_of


def branches(test: Test, rows: Rows) -> tuple[np.ndarray, list[float]]:
    """Each row's branch or UNKNOWN; and the weight of each branch, then of the unknown rows."""
    branch, weights = np.empty(len(rows.ids), np.int64), np.zeros(test.n_branches + 1)
    cells = rows.table.cells[test.attribute.column]
    _branches(cells, rows.ids, rows.weight, *test.lookup(), branch, weights)
    return branch, weights.tolist()


def with_surrogates(branch: np.ndarray, surrogates: Sequence[Surrogate], rows: Rows) -> np.ndarray:
    """The branches, once each unplaced row has followed the first surrogate that can place it."""
    branch = branch.copy()
    for surrogate in surrogates:
        unplaced = np.flatnonzero(branch == UNKNOWN)
        if len(unplaced) == 0:
            break
        branch[unplaced] = branches(surrogate.test, rows.where(unplaced))[0]
    return branch


def divide(rows: Rows, branch: np.ndarray, shares: Sequence[float]) -> list[Rows]:
    """The rows of each branch. An UNKNOWN row goes down every branch, with that branch's share."""
    ends = np.zeros(len(shares) + 1, np.int64)
    ids, share = _deal(rows.ids, rows.share, branch, np.array(shares), ends)
    return [
        Rows(rows.table, ids[start:end], share[start:end], rows.presorted)
        for start, end in pairwise(ends.tolist())
    ]


def send(node: Node, rows: Rows) -> list[Rows]:
    """New rows, divided among a node's children just as `predict` would send them."""
    if node.test is None:
        return []
    branch = with_surrogates(branches(node.test, rows)[0], node.surrogates or (), rows)
    return divide(rows, branch, node.shares)


def visits(root: Node, rows: Rows) -> Iterator[tuple[Node, Rows]]:
    """Each node, parents first, with the new rows that reach it."""
    todo = [(root, rows)]
    while todo:
        node, rows = todo.pop()
        yield node, rows
        todo += reversed(list(zip(node.children, send(node, rows))))


@kernel
def _branches(
    cells: np.ndarray,
    ids: np.ndarray,
    weight: np.ndarray,
    keys: np.ndarray,
    lookup: np.ndarray,
    branch: np.ndarray,
    weights: np.ndarray,
) -> None:
    for i in range(len(ids)):
        branch[i] = branch_of(cells[ids[i]], keys, lookup)
        weights[branch[i]] += weight[i]  # UNKNOWN is -1, the last place


@kernel
def _deal(
    ids: np.ndarray, share: np.ndarray, branch: np.ndarray, shares: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows grouped by branch. Branch b comes to lie between `ends[b]` and `ends[b + 1]`."""
    unknown = total = 0
    for b in branch:
        if b == UNKNOWN:
            unknown += 1
        else:
            ends[b + 1] += 1
    for b in range(len(shares)):  # from each branch's size to its start; dealing moves it on
        size = ends[b + 1] + (unknown if shares[b] > 0 else 0)
        ends[b + 1] = total
        total += size
    new_ids, new_share = np.empty(total, np.int64), np.empty(total, np.float64)
    for i in range(len(ids)):
        known = branch[i] != UNKNOWN
        for b in range(branch[i] if known else 0, branch[i] + 1 if known else len(shares)):
            if known or shares[b] > 0:
                new_ids[ends[b + 1]] = ids[i]
                new_share[ends[b + 1]] = share[i] if known else share[i] * shares[b]
                ends[b + 1] += 1
    return new_ids, new_share
