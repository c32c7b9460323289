"""C4.5's pruning, which judges a subtree by a pessimistic estimate of its errors."""

import math
from dataclasses import dataclass, field

from dtlearn.growing.column import TOLERANCE
from dtlearn.growing.loop import training_parts
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.refitting import refitted
from dtlearn.measures.bounds import Bound
from dtlearn.nodes.node import Node, Path, Recursion, cut_back, run, walk
from dtlearn.nodes.rows import Rows
from dtlearn.pruning.steps import Step

LEEWAY = 0.1 + TOLERANCE  # the smaller tree wins unless it is worse by more than this many errors


def errors(node: Node) -> float:
    """The training errors that a node would make as a leaf."""
    return max(node.weight - node.counts[node.label], 0.0)


def estimated_errors(node: Node, bound: Bound) -> float:
    """The errors that a pessimist expects of a node as a leaf: its rows times the bound."""
    return node.weight * bound(errors(node), node.weight) if node.weight > 0 else 0.0


def decide(keep: float, replace: float, raised: float) -> str:
    """The choice among three estimates of the errors; close calls go to the smaller tree."""
    if replace <= keep + LEEWAY and replace <= raised + LEEWAY:
        return "replace"
    return "raise" if raised <= keep + LEEWAY else "keep"


def heaviest_child(node: Node) -> Node:
    """The child with the most rows; the last one if several tie, as in J48."""
    most = max(child.weight for child in node.children)
    return [child for child in node.children if child.weight > most - TOLERANCE][-1]


@dataclass
class Pessimist:
    """Prunes one tree, and notes each decision in `steps`."""

    bound: Bound
    recipe: Recipe
    steps: list[Step] = field(default_factory=list)
    estimates: dict[Node, float] = field(default_factory=dict)  # of the subtrees seen so far

    def prune(self, node: Node, rows: Rows | None, path: Path) -> Recursion[Node]:
        """The subtree at `node`, pruned from the leaves up. Raising needs the node's `rows`."""
        if not node.children:
            return node
        parts = (
            [None] * len(node.children) if rows is None else training_parts(node, rows, self.recipe)
        )
        children = []
        for branch, (child, part) in enumerate(zip(node.children, parts)):
            children.append((yield self.prune(child, part, (*path, branch))))  # children first
        node = node.with_children(children)

        options = {"keep": node, "replace": node.as_leaf("pruned: a leaf's estimate is no worse")}
        if rows is not None:  # what if the heaviest child's subtree took all the node's rows?
            options["raise"] = refitted(heaviest_child(node), rows, self.recipe)
        sums = {name: self.estimate(subtree) for name, subtree in options.items()}
        decision = decide(sums["keep"], sums["replace"], sums.get("raise", math.inf))
        self.steps.append(
            Step(path, sums, decision, None if decision == "keep" else options[decision])
        )
        if decision == "raise":  # its counts have changed, so judge it afresh
            return (yield self.prune(options["raise"], rows, path))
        self.estimates[options[decision]] = sums[decision]
        return options[decision]

    def estimate(self, subtree: Node) -> float:
        """The estimated errors of a subtree: the sum over its leaves."""
        total, todo = 0.0, [subtree]
        while todo:
            node = todo.pop()
            if node in self.estimates:
                total += self.estimates[node]
            elif node.children:
                todo += node.children
            else:
                total += estimated_errors(node, self.bound)
        return total


def prune_pessimistically(
    root: Node, bound: Bound, recipe: Recipe, rows: Rows | None
) -> tuple[Node, list[Step]]:
    """The pruned tree and the decisions. Given the training `rows`, subtrees may be raised."""
    pessimist = Pessimist(bound, recipe)
    return run(pessimist.prune(root, rows, ())), pessimist.steps


def collapsed(root: Node) -> Node:
    """The tree without the subtrees that make no fewer training errors than a leaf would."""
    below: dict[Node, float] = {}
    for node in reversed(list(walk(root))):
        below[node] = (
            sum(below[child] for child in node.children) if node.children else errors(node)
        )
    useless = {node for node, total in below.items() if total >= errors(node) - 0.001}
    return cut_back(root, useless, "collapsed: its subtree made no fewer training errors")
