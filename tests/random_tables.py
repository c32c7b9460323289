"""Seeded tables of mixed attributes, with ties, noise and missing values."""

import numpy as np
import pandas as pd


def random_table(seed, *, rows=None, classes=None, gaps=None, numeric=None, regression=False):
    """A table whose target is the column "y". What is not given is drawn from the seed."""
    rng = np.random.default_rng(seed)
    n = rows or int(rng.integers(30, 400))
    k = classes or int(rng.integers(2, 5))
    gaps = rng.choice([0, 0.05, 0.2]) if gaps is None else gaps
    columns, signal = {}, rng.normal(0, 0.7, n)
    for i in range(rng.integers(1, 5) if numeric is None else numeric):
        columns[f"x{i}"] = x = rng.normal(0, 3, n).round(rng.integers(0, 4)) + 0.0
        signal += rng.normal() * np.sin(x / 2)
    for i in range(rng.integers(1, 5)):
        q = int(rng.integers(2, 8))
        codes = rng.integers(0, q, n)
        columns[f"c{i}"] = pd.Categorical([f"v{code}" for code in codes])
        signal += rng.normal(0, 0.8, q)[codes]
    data = pd.DataFrame(columns)
    data = data[rng.permutation(data.columns)].mask(rng.random(data.shape) < gaps)
    if regression:
        return data.assign(y=signal.round(3))
    bins = np.quantile(signal, np.sort(rng.uniform(0.15, 0.85, k - 1)))
    return data.assign(y=pd.Categorical([f"k{code}" for code in np.digitize(signal, bins)]))
