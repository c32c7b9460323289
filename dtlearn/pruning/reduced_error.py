"""Reduced-error pruning: cut whatever does not help on a separate validation set."""

from collections.abc import Iterator
from itertools import takewhile

from dtlearn.measures.splits import gain
from dtlearn.nodes.node import Node
from dtlearn.pruning.links import Ledger, Link, weakest_first

REASON = "pruned: a leaf does as well on the validation rows"


def errors_saved(leaf_errors: float, subtree_errors: float, n_leaves: int) -> float:
    """How many fewer validation errors a subtree makes than a leaf in its place."""
    return gain(leaf_errors, subtree_errors)


def bottom_up(ledger: Ledger) -> Iterator[Link]:
    """Visit each inner node after its children, and cut it unless it saves errors."""
    for node in children_first(ledger.inner):
        link = ledger.link(node, errors_saved)
        yield link
        if link.strength <= 0:
            ledger.cut(node)


def best_first(ledger: Ledger) -> Iterator[Link]:
    """Cut the node whose removal helps most, again and again, until every cut would hurt."""
    return takewhile(lambda link: link.strength <= 0, weakest_first(ledger, errors_saved))


def children_first(inner: list[Node]) -> list[Node]:
    """The inner nodes of a tree, root first in `inner`, with each now after all those below it."""
    todo, order = inner[:1], []
    while todo:
        order.append(node := todo.pop())
        todo += [child for child in node.children if child.children]
    return order[::-1]


ORDERS = {"bottom-up": bottom_up, "best-first": best_first}
