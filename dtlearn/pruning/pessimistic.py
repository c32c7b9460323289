"""C4.5's pruning, which judges a subtree by a pessimistic estimate of its errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from dtlearn.growing.column import TOLERANCE
from dtlearn.growing.loop import training_parts
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.refitting import refitted
from dtlearn.measures.bounds import Bound
from dtlearn.nodes.node import Node, Path, Recursion, cut_back, run, walk
from dtlearn.nodes.rows import Rows
from dtlearn.pruning.steps import Step

REASON = "pruned: a leaf's estimate is no worse"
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
        """The subtree at `node`, pruned from the leaves up."""
        if not node.children:
            return node
        children = []
        for branch, part in enumerate(self.parts(node, rows)):  # prune the children first
            child = yield self.prune(node.children[branch], part, (*path, branch))
            children.append(child)

        options = {"keep": node.with_children(children), "replace": node.as_leaf(REASON)}
        if rows is not None:  # raising is on: give all the rows to the heaviest child's subtree
            options["raise"] = refitted(heaviest_child(options["keep"]), rows, self.recipe)
        decision = self.judge(options, path)  # estimate the errors of each, and decide
        if decision == "raise":  # its counts have changed, so start again on it
            return (yield self.prune(options["raise"], rows, path))
        return options[decision]

    def parts(self, node: Node, rows: Rows | None) -> Sequence[Rows | None]:
        """The rows of each branch. Only raising needs them."""
        if rows is None:
            return [None] * len(node.children)
        return training_parts(node, rows, self.recipe)

    def judge(self, options: dict[str, Node], path: Path) -> str:
        """The decision among the options, which is noted with its sums."""
        sums = {name: self.estimate(subtree) for name, subtree in options.items()}
        decision = decide(sums["keep"], sums["replace"], sums.get("raise", math.inf))
        winner = options[decision]
        self.estimates[winner] = sums[decision]
        self.steps.append(Step(path, sums, decision, None if decision == "keep" else winner))
        return decision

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
