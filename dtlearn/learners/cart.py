"""CART (Breiman, Friedman, Olshen and Stone, 1984): two-way tests, pruned by cost-complexity."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from dtlearn.growing.arguments import at_least, checked_costs, given, in_class_order, one_of
from dtlearn.growing.choosing import highest_score
from dtlearn.growing.cuts import CART_CUTS
from dtlearn.growing.leaves import class_leaf, mean_leaf, median_leaf
from dtlearn.growing.loop import grow
from dtlearn.growing.medians import MEDIAN_CUTS, MEDIAN_SUBSETS
from dtlearn.growing.recipe import Recipe, Score, Tradeoff
from dtlearn.growing.subsets import SUBSETS
from dtlearn.growing.training import training_rows
from dtlearn.measures.costs import Label, Loss, class_weights, tan_schlimmer
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import gini, variance
from dtlearn.measures.information import information_gain
from dtlearn.nodes.rows import Rows
from dtlearn.pruning.alpha import RULES, choose_alpha, cross_validated
from dtlearn.pruning.cost_complexity import best_subtree, chosen_risk
from dtlearn.tree import Tree

Alpha = (
    float | str | None
)  # the price of a leaf; "min" or "1se" to cross-validate; None not to prune


def cart(
    data: pd.DataFrame,
    target: Hashable,
    *,
    impurity: Impurity = gini,
    alpha: Alpha = 0,
    min_split: int = 2,
    min_leaf: int = 1,
    max_depth: int | None = None,
    min_gain: float | None = None,
    loss: Loss | None = None,
    label: Label | None = None,
    score: Score = information_gain,
    missing: str = "surrogate",
    weights: Any = None,
    costs: Any = None,
    tradeoff: Tradeoff = tan_schlimmer,
    risk: str = "errors",
    folds: int = 10,
    seed: int = 0,
) -> Tree:
    """The CART tree that predicts the class in the column `target` from the other columns."""
    rows = training_rows(
        data, target, missing=missing, weights=weights, loss=loss, own_labels=bool(label)
    )
    schema = rows.table.schema
    impurity, loss_inside = in_class_order(impurity, schema.target)
    recipe = Recipe(
        learner="cart",
        leaf=class_leaf,
        nominal=SUBSETS,
        numeric=CART_CUTS,
        choose=highest_score,
        impurity=impurity,
        score=score,
        label=label,
        class_weights=tuple(class_weights(schema.loss).tolist())
        if schema.loss and not loss_inside
        else None,
        max_depth=max_depth,
        min_split=min_split,
        min_leaf=min_leaf,
        min_gain=min_gain,
        missing=missing,
        costs=checked_costs(costs, schema.attributes),
        tradeoff=tradeoff,
    )
    return grow_and_prune(rows, recipe, alpha, risk, folds, seed)


def regression_tree(
    data: pd.DataFrame,
    target: Hashable,
    *,
    error: str = "squared",
    alpha: Alpha = 0,
    min_split: int = 2,
    min_leaf: int = 5,
    max_depth: int | None = None,
    min_gain: float | None = None,
    missing: str = "surrogate",
    weights: Any = None,
    folds: int = 10,
    seed: int = 0,
) -> Tree:
    """The CART tree that predicts a number: means for "squared" error, medians for "absolute"."""
    one_of(error, ("squared", "absolute"), "error")
    rows = training_rows(data, target, missing=missing, weights=weights, regression=True)
    recipe = Recipe(
        learner="regression_tree",
        leaf=mean_leaf if error == "squared" else median_leaf,
        nominal=SUBSETS if error == "squared" else MEDIAN_SUBSETS,
        numeric=CART_CUTS if error == "squared" else MEDIAN_CUTS,
        choose=highest_score,
        impurity=variance,
        max_depth=max_depth,
        min_split=min_split,
        min_leaf=min_leaf,
        min_gain=min_gain,
        missing=missing,
    )
    return grow_and_prune(rows, recipe, alpha, "errors", folds, seed)


def grow_and_prune(
    rows: Rows, recipe: Recipe, alpha: Alpha, risk: str, folds: int, seed: int
) -> Tree:
    """Grow a large tree, then keep the subtree that is best at `alpha`."""
    leaf_risk = chosen_risk(risk, recipe)
    if isinstance(alpha, str):
        one_of(alpha, RULES, "alpha, if not a number or None,")
        root = grow(rows, recipe)
        alpha = choose_alpha(
            cross_validated(root, rows, recipe, leaf_risk, folds, seed), rule=alpha
        )
    else:
        at_least(0, **given(alpha=alpha))
        root = grow(rows, replace(recipe, min_risk=alpha) if risk == "errors" else recipe)
    root = root if alpha is None else best_subtree(root, alpha, leaf_risk)
    return Tree(root, rows.table.schema, recipe, rows, alpha)
