"""C4.5 (Quinlan, 1993), as Weka's J48 does it: ID3 with gain ratio, cuts and pruning."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from dtlearn.growing.arguments import at_least, checked_costs
from dtlearn.growing.choosing import highest_guarded_score, highest_score
from dtlearn.growing.cuts import C45_CUTS
from dtlearn.growing.leaves import class_leaf
from dtlearn.growing.loop import grow
from dtlearn.growing.recipe import Recipe, Score, Tradeoff
from dtlearn.growing.thresholds import lower_thresholds
from dtlearn.growing.training import training_rows
from dtlearn.growing.values import MULTIWAY, ONE_AGAINST_REST
from dtlearn.measures.bounds import Bound
from dtlearn.measures.costs import Label, tan_schlimmer
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy
from dtlearn.measures.information import gain_ratio
from dtlearn.nodes.node import walk
from dtlearn.pruning.bounds import chosen_bound
from dtlearn.pruning.pessimistic import collapsed, prune_pessimistically
from dtlearn.tree import Tree


def c45(
    data: pd.DataFrame,
    target: Hashable,
    *,
    confidence: float = 0.25,
    z: float | None = None,
    bound: Bound | None = None,
    min_leaf: float = 2,
    prune: bool = True,
    raising: bool = True,
    binary: bool = False,
    impurity: Impurity = entropy,
    score: Score = gain_ratio,
    label: Label | None = None,
    max_depth: int | None = None,
    min_gain: float | None = None,
    missing: str = "fractional",
    weights: Any = None,
    costs: Any = None,
    tradeoff: Tradeoff = tan_schlimmer,
) -> Tree:
    """The C4.5 tree that predicts the column `target` from the other columns."""
    at_least(0, min_leaf=min_leaf)
    estimate = chosen_bound(confidence, z, bound)
    rows = training_rows(data, target, missing=missing, weights=weights, own_labels=bool(label))
    recipe = Recipe(
        learner="c45",
        leaf=class_leaf,
        nominal=ONE_AGAINST_REST if binary else MULTIWAY,
        numeric=C45_CUTS,
        choose=highest_guarded_score if costs is None else highest_score,
        impurity=impurity,
        score=score,
        label=label,
        max_depth=max_depth,
        min_split=2 * min_leaf,
        min_leaf=min_leaf,
        sizes_by_weight=True,
        min_gain=min_gain,
        missing=missing,
        costs=checked_costs(costs, rows.table.schema.attributes),
        tradeoff=tradeoff,
        n_rows=len(rows),
    )
    root = collapsed(grow(rows, recipe))
    lower_thresholds((node.test for node in walk(root)), rows)
    if prune:
        root, _ = prune_pessimistically(root, estimate, recipe, rows if raising else None)
    return Tree(root, rows.table.schema, recipe, rows)
