"""Made-up tables for experiments on evaluation, in which the truth is known."""

import numpy as np
import pandas as pd


def wave(n: int, *, noise: float = 0, seed: int = 0) -> pd.DataFrame:
    """One period of a sine wave at `n` evenly spaced x, plus noise of this standard deviation."""
    x = (np.arange(n) + 0.5) / n
    y = np.sin(2 * np.pi * x) + np.random.default_rng(seed).normal(0, noise, n)
    return pd.DataFrame({"x": x, "y": y})


def with_useless(data: pd.DataFrame, n: int, *, seed: int = 0) -> pd.DataFrame:
    """The table and `n` more columns of random numbers. A larger `n` keeps the earlier ones."""
    numbers = np.random.default_rng([seed, len(data)]).random((n, len(data))).T
    names = [f"useless {k}" for k in range(1, n + 1)]
    return pd.concat([data, pd.DataFrame(numbers, data.index, names)], axis="columns")
