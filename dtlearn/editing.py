"""Changing a tree by hand. Each function returns a new tree."""

from collections.abc import Hashable
from dataclasses import replace

import pandas as pd

from dtlearn.growing import loop
from dtlearn.growing.arguments import checked_loss
from dtlearn.growing.candidates import ILLEGAL, find_candidates
from dtlearn.growing.leaves import labelled
from dtlearn.growing.working import test_on
from dtlearn.measures.costs import Label, Loss
from dtlearn.nodes.finding import Where
from dtlearn.nodes.node import Node, rebuilt, replaced
from dtlearn.nodes.rows import Rows
from dtlearn.tree import Tree


def split_at(
    tree: Tree, node: Where, attribute: Hashable, *, data: pd.DataFrame | None = None
) -> Tree:
    """The tree with `node` split by the best test on `attribute`, in place of any subtree."""
    if tree.root.model:
        raise ValueError("split_at makes constant leaves, so it cannot extend a model tree.")
    tree = tree.with_data(data)
    names = [known.name for known in tree.schema.attributes]
    if attribute not in names:
        raise ValueError(f"The tree has no attribute {attribute!r}. It has {names}.")
    place, rows, position = tree.find(node), tree.training_rows(node), names.index(attribute)
    new = place.node.as_leaf("")
    candidates = find_candidates(new, rows, tree.recipe) if len(rows) else None
    if candidates is None or candidates.gains[position] == ILLEGAL:
        raise ValueError(f"{attribute!r} offers no legal test on the rows at this node.")
    test = test_on(position, candidates, tree.training_rows())
    parts = loop.split(new, test, rows, tree.recipe)
    unlimited = replace(tree.recipe, max_depth=None)
    for child, part in zip(new.children, parts):
        child.reason = loop.reason_to_stop(child, part, 0, unlimited) or "it is not split yet"
    return tree.with_root(replaced(tree.root, place.path(), new))


def prune_at(tree: Tree, node: Where) -> Tree:
    """The tree with a leaf in place of the subtree at `node`."""
    place = tree.find(node)
    leaf = place.node.as_leaf("pruned by hand") if place.node.children else place.node
    return tree.with_root(replaced(tree.root, place.path(), leaf))


def relabel(tree: Tree, *, loss: Loss | None = None, label: Label | None = None) -> Tree:
    """The same tests, with leaves labelled by least `loss`, by `label(counts)` or by majority."""
    if not tree.classes:
        raise ValueError("Only a classification tree has labels to choose.")
    schema = replace(
        tree.schema, loss=checked_loss(loss, tree.schema.target), own_labels=label is not None
    )
    recipe = replace(tree.recipe, label=label)

    def change(node: Node, children: list[Node]) -> Node:
        new = node.with_children(children)
        if node.weight:
            leaf = labelled(node.counts, schema.loss, label)
            new.label, new.risk = leaf.label, leaf.risk
        for child in children:
            child.label = child.label if child.weight else new.label
        return new

    rows = tree.training
    if rows is not None:
        rows = Rows(replace(rows.table, schema=schema), rows.ids, rows.share)
    return Tree(rebuilt(tree.root, change), schema, recipe, rows)
