"""Tables that are made by a rule, so that the right answer is known."""

import inspect
from collections.abc import Callable, Sequence
from itertools import product

import pandas as pd

MOST_INPUTS = 16


def truth_table(
    function: Callable[..., object], names: Sequence[str] | None = None
) -> pd.DataFrame:
    """Every combination of true and false inputs, with the function's answer as "output".

    The columns are named after the function's parameters, unless `names` are given.
    """
    names = list(inspect.signature(function).parameters if names is None else names)
    if not 0 < len(names) <= MOST_INPUTS or len({*names, "output"}) <= len(names):
        raise ValueError(
            f"A truth table needs 1 to {MOST_INPUTS} inputs with different names, none of them "
            f"'output', but these are {names}."
        )
    inputs = product([False, True], repeat=len(names))
    lines = [(*values, bool(function(*values))) for values in inputs]
    return pd.DataFrame(lines, columns=[*names, "output"])
