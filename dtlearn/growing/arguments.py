"""Checks on a learner's arguments. Each error names the argument and what is wrong with it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.columns import column
from dtlearn.measures.costs import gini_with_loss, loss_gini
from dtlearn.measures.counts import Impurity
from dtlearn.nodes.attributes import Attribute


def one_of(value: Any, options: Collection[str], name: str) -> None:
    """Refuse a value that is not among the options."""
    if not (isinstance(value, str) and value in options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def at_least(least: float, **arguments: Any) -> None:
    """Refuse any argument that is not a number from `least` up."""
    for name, value in arguments.items():
        if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value):
            raise ValueError(f"{name} must be a number, at least {least}, not {value!r}.")


def functions(**arguments: Any) -> None:
    """Refuse any argument that cannot be called."""
    for name, value in arguments.items():
        if not callable(value):
            raise TypeError(f"{name} must be a function, not {value!r}.")


def given(**arguments: Any) -> dict[str, Any]:
    """The arguments that are not None."""
    return {name: value for name, value in arguments.items() if value is not None}


def amounts(values: Any, name: str) -> np.ndarray:
    """An array of floats that are finite and not negative."""
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be numbers, in lines of equal length.") from None
    for number in numbers[~((numbers >= 0) & (numbers < math.inf))][:1]:
        fault = "negative" if number < 0 else "missing or infinite"
        raise ValueError(f"{name} cannot be {fault}, but one is {number:g}.")
    return numbers


def checked_weights(weights: Any, data: pd.DataFrame) -> np.ndarray | None:
    """A weight for each row, from a column's name, a Series on the same index, or a list."""
    if weights is None:
        return None
    if np.isscalar(weights):
        weights = column(data, weights)
    elif isinstance(weights, pd.Series) and not weights.index.equals(data.index):
        if not (weights.index.is_unique and data.index.isin(weights.index).all()):
            raise ValueError("The Series of weights must have the same index as the table.")
        weights = weights.reindex(data.index)
    numbers = amounts(weights, "Row weights")
    if numbers.shape != (len(data),):
        raise ValueError(f"There are {numbers.size} weights for {len(data)} rows.")
    return numbers


def checked_loss(loss: Any, target: Attribute) -> tuple[tuple[float, ...], ...] | None:
    """The loss matrix in the order of the classes. A DataFrame is matched by its labels."""
    if loss is None:
        return None
    classes = list(target.values)
    if isinstance(loss, pd.DataFrame):
        lines, columns = ([target.code(label) for label in axis] for axis in loss.axes)
        if any(Counter(codes) != Counter(range(len(classes))) for codes in (lines, columns)):
            raise ValueError(f"The loss matrix needs the classes {classes} as index and columns.")
        loss = loss.iloc[np.array(lines).argsort(), np.array(columns).argsort()]
    matrix = amounts(loss, "The entries of the loss matrix")
    if matrix.shape != (len(classes), len(classes)):
        raise ValueError(
            f"The loss matrix needs a line and a column for each of the classes {classes}, "
            f"but its shape is {matrix.shape}."
        )
    if matrix.diagonal().any():
        raise ValueError("The loss matrix must have zeros on its diagonal: being right is free.")
    if not matrix.any():
        raise ValueError("The loss matrix is all zeros, so no label is better than another.")
    return tuple(map(tuple, matrix.tolist()))


def in_class_order(impurity: Impurity, target: Attribute) -> tuple[Impurity, bool]:
    """The impurity, with any loss matrix inside it checked and lined up; and whether it has one."""
    if isinstance(impurity, partial) and impurity.func is loss_gini:
        return gini_with_loss(checked_loss(impurity.keywords["loss"], target)), True
    return impurity, False


def checked_costs(costs: Any, attributes: Sequence[Attribute]) -> tuple[float, ...] | None:
    """The price of each attribute, from a dict or Series by name."""
    if costs is None:
        return None
    if not hasattr(costs, "items"):
        raise TypeError("costs must be a dict or Series with a price for each attribute.")
    prices = dict(costs.items())
    if unpriced := [attribute.name for attribute in attributes if attribute.name not in prices]:
        raise ValueError(f"costs has no price for {unpriced}.")
    return tuple(amounts([prices[attribute.name] for attribute in attributes], "Costs").tolist())
