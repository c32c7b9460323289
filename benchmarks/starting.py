"""The first tree in a new process, with and without compiled kernels on disk."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.timing import Result

SCIKIT = "from sklearn.tree import DecisionTreeClassifier as T; T().fit([[0], [1]], [0, 1])"
OURS = "import dtlearn as dt; data = dt.load({data!r}); dt.{learner}(data, data.columns[-1])"


def process_time(*arguments: str, **environment: str) -> float:
    """The seconds from starting Python to its exit."""
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


def starting() -> Iterator[Result]:
    theirs = min(process_time("-c", SCIKIT) for _ in range(3))
    for learner, data in [
        ("id3", "weather-nominal"),
        ("c45", "labor"),
        ("cart", "iris"),
        ("cart", "labor"),
    ]:
        program, work = OURS.format(learner=learner, data=data), f"`{learner}` on `{data}`"
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (process_time("-c", program, NUMBA_CACHE_DIR=cache) for _ in range(3))
        yield Result(f"First tree ever: {work}", cold, "scikit-learn", theirs, 1 / 8)
        yield Result(f"First tree of a process: {work}", min(warm), "scikit-learn", theirs, 1 / 1.5)
