"""C4.5's habit of cutting at a value that occurs in the training set."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import Cut, Test


def lower_thresholds(new_tests: Iterable[Test | None], training: Rows) -> None:
    """Move each cut down to the largest value in the whole training set that is not above it."""
    cuts = defaultdict(list)
    for test in new_tests:
        if isinstance(test, Cut):
            cuts[test.attribute.column].append(test)
    for column, on_column in cuts.items():
        values = np.sort(training.cells(column))
        for cut in on_column:
            seen = float(values[values.searchsorted(cut.threshold, side="right") - 1])
            cut.threshold = max(seen, cut.below)  # `below` may be a mean that was filled in
