"""Dealing rows into folds."""

import numpy as np


def fold_numbers(strata: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Every fold gets its fair share, to within a row, of each stratum."""
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= len(strata):
        raise ValueError(f"folds must be from 2 to the {len(strata)} rows, not {folds!r}.")
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold = np.empty(len(strata), np.int64)
    fold[by_stratum] = np.arange(len(strata)) % folds  # like dealing cards
    return fold
