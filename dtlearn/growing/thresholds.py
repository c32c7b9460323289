"""Where in the gap between two values a threshold goes."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import Cut, Test


def midpoint(below: float, above: float) -> float:
    """The number halfway between two neighbouring values, such as 0.4 for 0.1 and 0.7."""
    middle = below / 2 + above / 2
    if math.isfinite(middle):
        # In floats that example gives 0.39999999999999997, which would put 0.4 on the wrong side.
        short, error = float(f"{middle:.12g}"), 2 * math.ulp(max(-below, above))
        middle = short if abs(short - middle) <= error else middle + error
    return middle if below <= middle < above else below


def lower_thresholds(new_tests: Iterable[Test | None], training: Rows) -> None:
    """As C4.5 does, move each cut down to a value that occurs in the whole training set."""
    cuts = defaultdict(list)
    for test in new_tests:
        if isinstance(test, Cut):
            cuts[test.attribute.column].append(test)
    for column, on_column in cuts.items():
        values = np.sort(training.cells(column))
        for cut in on_column:
            seen = float(values[values.searchsorted(cut.threshold, side="right") - 1])
            cut.threshold = max(seen, cut.below)  # `below` may be a mean that was filled in
