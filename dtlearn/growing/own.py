"""Calling the user's own functions: what they are given, and a check on what they return."""

import math
from typing import Any

import numpy as np


class OwnCounts(np.ndarray):
    """Class counts for a function that may expect either an array or a list."""

    def __bool__(self) -> bool:
        return len(self) > 0

    def index(self, count: float) -> int:
        return self.tolist().index(count)

    def count(self, count: float) -> int:
        return self.tolist().count(count)

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result.view(np.ndarray)[()]  # arithmetic gives plain arrays and numbers


def own_counts(counts: Any) -> OwnCounts:
    """A copy of the counts, free of rounding error below zero."""
    return np.maximum(counts, 0.0).view(OwnCounts)


def finite(value: Any, function: str, counts: Any = None) -> float:
    """What the user's function returned, if that is a finite number."""
    if not isinstance(value, int | float | np.number) or not math.isfinite(value):
        given = "" if counts is None else f" for the counts {counts.tolist()}"
        raise ValueError(
            f"The {function} function must return a finite number, but it returned {value}{given}."
        )
    return float(value)
