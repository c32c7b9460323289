"""Timing a call, and the line that reports it."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Result(NamedTuple):
    """Our seconds against a peer's, and the least ratio of the two that meets the target."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours
        verdict = (
            f"{self.target:.3g}× " + ("met" if ratio >= self.target else "**missed**")
            if self.target
            else ""
        )
        return [
            self.work,
            duration(self.ours),
            self.peer,
            duration(self.theirs),
            f"{ratio:.2f}×",
            verdict,
        ]


HEADER = ["Work", "dtlearn", "Peer", "Its time", "Times faster", "Target"]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def best_time(call: Callable[[], object], budget: float = 1.0) -> float:
    """The least processor time of a call, repeated until `budget` seconds are spent."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 50:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)
