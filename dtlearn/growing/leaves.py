"""Leaves: the summary of a set of rows, and the best single answer for them."""

from collections.abc import Sequence

import numpy as np

from dtlearn.compiling import kernel
from dtlearn.growing.own import own_counts
from dtlearn.growing.recipe import Recipe
from dtlearn.measures.costs import Label, Loss, label_losses, least_loss, majority
from dtlearn.nodes.node import Node
from dtlearn.nodes.rows import Rows


def class_leaf(rows: Rows, recipe: Recipe) -> Node:
    """A leaf that predicts a class. Its risk is its errors, or their loss."""
    schema = rows.table.schema
    counts = np.zeros(len(schema.target.values))
    _count(rows.table.y, rows.ids, rows.weight, counts)
    return labelled(counts.tolist(), schema.loss, recipe.label)


def labelled(counts: Sequence[float], loss: Loss | None, rule: Label | None) -> Node:
    """A leaf with these counts, labelled by `rule`, else by least loss, else by majority."""
    if rule:
        label = checked_label(rule, counts)
    else:
        label = least_loss(counts, loss) if loss else majority(counts)
    weight = sum(counts)
    risk = label_losses(counts, loss)[label] if loss else weight - counts[label]
    return Node(weight, counts, label, risk)


def checked_label(rule: Label, counts: Sequence[float]) -> int:
    """What the user's own rule says, if that is the position of a class."""
    label = rule(own_counts(counts))
    if not (isinstance(label, int | np.integer) and 0 <= label < len(counts)):
        raise ValueError(
            f"The label function must return the position of a class, 0 to {len(counts) - 1}, "
            f"but for the counts {counts} it returned {label!r}."
        )
    return int(label)


def mean_leaf(rows: Rows, recipe: Recipe) -> Node:
    """A leaf that predicts the mean. Its risk is the sum of squared errors."""
    weight, mean, squared_error = _moments(rows.table.y, rows.ids, rows.weight)
    return Node(weight, (), mean, squared_error)


def median_leaf(rows: Rows, recipe: Recipe) -> Node:
    """A leaf that predicts the median. Its risk is the sum of absolute errors."""
    y, weight = rows.y, rows.weight
    median = weighted_median(y, weight)
    return Node(float(weight.sum()), (), median, float(weight @ np.abs(y - median)))


def weighted_median(y: np.ndarray, weight: np.ndarray) -> float:
    """The value with half the weight on each side; midway, if that falls between two."""
    order = y.argsort()
    below = weight[order].cumsum()
    low, high = order[below.searchsorted(below[-1] * np.array([0.5 - 1e-12, 0.5 + 1e-12]))]
    return float(y[low] + y[high]) / 2


@kernel
def _count(y: np.ndarray, ids: np.ndarray, weight: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(ids)):
        counts[y[ids[i]]] += weight[i]


@kernel
def _moments(y: np.ndarray, ids: np.ndarray, weight: np.ndarray) -> tuple[float, float, float]:
    first = y[ids[0]]  # measuring from one of the values keeps a constant target exact
    total = offset = squared_error = 0.0
    for i in range(len(ids)):
        total += weight[i]
        offset += weight[i] * (y[ids[i]] - first)
    mean = first + offset / total
    for i in range(len(ids)):
        squared_error += weight[i] * (y[ids[i]] - mean) * (y[ids[i]] - mean)
    return total, mean, squared_error
