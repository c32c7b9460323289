"""Pessimistic estimates of a leaf's true error rate, from its errors on `n` training rows."""

import functools
import math
from collections.abc import Callable
from statistics import NormalDist

Bound = Callable[[float, float], float]  # (errors, n) -> an error rate


@functools.lru_cache
def z_for(confidence: float) -> float:
    """The z beyond which the normal curve's upper tail has the area `confidence`."""
    if not 0 < confidence <= 0.5:
        raise ValueError(f"confidence must be above 0 and at most 0.5, not {confidence}.")
    return abs(NormalDist().inv_cdf(confidence))


def confidence_for(z: float) -> float:
    """The area of the normal curve's upper tail beyond `z`."""
    return math.erfc(z / math.sqrt(2)) / 2


def error_rate(errors: float, n: float) -> float:
    """The observed error rate f."""
    if not (n > 0 and 0 <= errors <= n):
        raise ValueError(f"Need n > 0 and 0 <= errors <= n, but errors = {errors} and n = {n}.")
    return errors / n


def pessimistic_error(errors: float, n: float, z: float = 0.69) -> float:
    """The lecture's bound: the highest true error rate within z deviations of the observed."""
    f = error_rate(errors, n)
    spread = math.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))
    return (f + z**2 / (2 * n) + z * spread) / (1 + z**2 / n)


def short_pessimistic_error(errors: float, n: float, z: float = 0.69) -> float:
    """The short form of the bound: the observed rate plus z standard errors."""
    f = error_rate(errors, n)
    return f + z * math.sqrt(f * (1 - f) / n)


def j48_error(errors: float, n: float, confidence: float = 0.25) -> float:
    """J48's bound: exact for a pure leaf, else the lecture's with half an error added."""
    z = z_for(confidence)
    if error_rate(errors, n) == 0:
        return 1 - confidence ** (1 / n)
    if errors < 1:  # a fraction of an error: go that far from no error towards one
        none = j48_error(0, n, confidence)
        one = j48_error(1, n, confidence) if n >= 1 else 1 / n
        return none + errors * (one - none)
    if errors + 0.5 >= n:
        return 1.0
    return pessimistic_error(errors + 0.5, n, z)
