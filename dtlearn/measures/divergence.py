"""The price of describing one distribution with a code made for another."""

import math

from dtlearn.measures.counts import Counts, checked
from dtlearn.measures.impurity import entropy


def shares(counts: Counts) -> list[float]:
    """The counts divided by their sum."""
    numbers = checked(counts)
    total = sum(numbers)
    if total == 0:
        raise ValueError("The counts are all zero, so they describe no distribution.")
    return [count / total for count in numbers]


def cross_entropy(actual: Counts, believed: Counts) -> float:
    """The mean bits per row when classes follow `actual` but the code suits `believed`."""
    ps, qs = shares(actual), shares(believed)
    if len(ps) != len(qs):
        raise ValueError(f"The two lists need the same classes, but have {len(ps)} and {len(qs)}.")
    bits = 0.0
    for p, q in zip(ps, qs):
        if p > 0 and q == 0:
            return math.inf  # a class turns up for which the code has no word
        if p > 0:
            bits -= p * math.log2(q)
    return bits


def kl_divergence(actual: Counts, believed: Counts) -> float:
    """The bits per row wasted by a code that suits `believed` in place of `actual`."""
    return max(0.0, cross_entropy(actual, believed) - entropy(shares(actual)))
