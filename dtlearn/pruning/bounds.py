"""Settling which pessimistic bound a call asks for."""

import inspect
from functools import lru_cache, partial

from dtlearn.growing.arguments import at_least, functions
from dtlearn.growing.own import finite
from dtlearn.measures.bounds import Bound, confidence_for, j48_error, pessimistic_error, z_for

USUAL_CONFIDENCE = 0.25


def chosen_bound(confidence: float, z: float | None, bound: Bound | None) -> Bound:
    """J48's bound by default, the lecture's if `z` is given, or else the user's `bound`.

    `bound(errors, n)` may have a third parameter, which is given the confidence if it has that
    name, and z otherwise. Its own default stands while `confidence` and `z` are left alone.
    """
    at_least(0, confidence=confidence, z=z or 0)
    if z is not None and confidence != USUAL_CONFIDENCE:
        raise ValueError("Give either confidence or z: each one fixes the other.")
    asked = z is not None or confidence != USUAL_CONFIDENCE
    formula = bound or (j48_error if z is None else pessimistic_error)
    functions(bound=formula)
    z, confidence = (z_for(confidence), confidence) if z is None else (z, confidence_for(z))
    for third in list(inspect.signature(formula).parameters.values())[2:3]:
        if third.kind is not third.VAR_KEYWORD and (asked or third.default is third.empty):
            formula = partial(
                formula, **{third.name: confidence if third.name == "confidence" else z}
            )
    return lru_cache(maxsize=4096)(lambda errors, n: finite(formula(errors, n), "bound"))
