"""Labels for leaves, and the formulas that bring in the cost of errors and of tests.

A loss matrix has a line for each actual class and a column for each predicted class.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from dtlearn.measures.counts import Counts, Impurity

Loss = Any  # nested lists, an array or a DataFrame, in the order of the classes
Label = Callable[[Counts], int]  # class counts -> the position of the class to predict

TIE = 1e-9  # sums that differ by less than this share are equal but for rounding


def first_highest(numbers: Sequence[float]) -> int:
    """The position of the highest number; the first one if several tie."""
    highest = max(numbers)
    for position, number in enumerate(numbers):
        if number >= highest - TIE * abs(highest):
            return position
    return list(numbers).index(highest)  # an infinite number


def first_lowest(numbers: Sequence[float]) -> int:
    """The position of the lowest number; the first one if several tie."""
    return first_highest([-number for number in numbers])


def majority(counts: Counts) -> int:
    """The position of the commonest class."""
    return first_highest(counts)


def label_losses(counts: Counts, loss: Loss) -> list[float]:
    """For each class, the total loss of predicting it for all these rows."""
    return (np.asarray(counts, dtype=float) @ np.asarray(loss, dtype=float)).tolist()


def least_loss(counts: Counts, loss: Loss) -> int:
    """The position of the class that costs least to predict for these rows."""
    return first_lowest(label_losses(counts, loss))


def class_weights(loss: Loss) -> np.ndarray:
    """A weight for each class: the sum of the losses for getting one of its rows wrong."""
    return np.asarray(loss, dtype=float).sum(axis=1)


def loss_gini(counts: Counts, loss: Loss) -> float:
    """Σ loss[i][j] · pᵢ · pⱼ: the expected loss of guessing a class at random."""
    p = np.asarray(counts, dtype=float) / sum(counts)
    return float(p @ np.asarray(loss, dtype=float) @ p)


def gini_with_loss(loss: Loss) -> Impurity:
    """`loss_gini` for this loss matrix, ready to pass to a learner as its impurity."""
    return partial(loss_gini, loss=loss)


def tan_schlimmer(gain: float, cost: float) -> float:
    """Tan and Schlimmer's worth of a test: its squared gain per unit of cost."""
    if cost <= 0:
        raise ValueError("Tan and Schlimmer's formula divides by the cost, so it cannot be 0.")
    return gain**2 / cost


def nunez(gain: float, cost: float, w: float = 1.0) -> float:
    """Núñez's worth of a test; `w` runs from 0 (ignore the cost) to 1."""
    return (2**gain - 1) / (cost + 1) ** w
