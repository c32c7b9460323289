"""CART's pruning: the subtree with the least cost, where cost = risk + alpha × leaves."""

from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

from dtlearn.growing.arguments import one_of
from dtlearn.growing.own import own_counts
from dtlearn.growing.recipe import Recipe
from dtlearn.measures.costs import TIE
from dtlearn.measures.splits import gain
from dtlearn.nodes.node import Node, cut_back
from dtlearn.pruning.links import Ledger, Link, Risk, weakest_first

REASON = "pruned: its subtree was not worth alpha per leaf"


def link_strength(leaf_risk: float, subtree_risk: float, n_leaves: int) -> float:
    """The risk that cutting a subtree adds, per leaf removed: the alpha at which it goes."""
    return max(gain(leaf_risk, subtree_risk), 0.0) / (n_leaves - 1)


def weakest_links(root: Node, risk: Risk) -> Iterator[Link]:
    """The links in the order in which they go as alpha rises. Tied links have the same alpha."""
    alpha = 0.0
    for link in weakest_first(Ledger(root, risk), link_strength):
        if link.strength > alpha * (1 + TIE):
            alpha = link.strength
        yield link._replace(strength=alpha)


def best_subtree(root: Node, alpha: float, risk: Risk) -> Node:
    """The smallest subtree with the least cost: cut every link no stronger than alpha."""
    weak = takewhile(lambda link: link.strength <= alpha * (1 + TIE), weakest_links(root, risk))
    cut = {link.node for link in weak}
    return cut_back(root, cut, REASON) if cut else root


def chosen_risk(risk: str, recipe: Recipe) -> Risk:
    """A leaf's risk: its "errors" (or loss), as in rpart, or its "impurity", as in scikit-learn."""
    one_of(risk, ("errors", "impurity"), "risk")

    def total_impurity(node: Node) -> float:
        if node.weight and node.counts:
            return node.weight * recipe.impurity(own_counts(node.counts))
        return node.risk  # in regression the two are the same

    return attrgetter("risk") if risk == "errors" else total_impurity
