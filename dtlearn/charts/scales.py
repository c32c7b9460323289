"""An axis: which values it covers, where they fall in pixels, and where its ticks go."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Extent = tuple[float, float] | list[str]  # a range of numbers, or names at 0, 1, 2, ...
Ticks = Iterable[float] | Mapping[float, str]


def span(*values: ArrayLike, pad: float = 0.05) -> tuple[float, float]:
    """A range that holds all the finite values, with a share pad to spare at each end."""
    numbers = np.concatenate([np.asarray(some, dtype=float).ravel() for some in values])
    numbers = numbers[np.isfinite(numbers)]
    if numbers.size == 0:
        return 0.0, 1.0
    low, high = float(numbers.min()), float(numbers.max())
    spare = (high - low) * pad if high > low else abs(low) / 10 or 0.5
    return low - spare, high + spare


def nice_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Labelled multiples of 1, 2 or 5 times a power of ten, with at most `most` gaps."""
    rough = (high - low) / most
    power = math.floor(math.log10(rough))
    step = next(m * 10.0**power for m in (1, 2, 5, 10) if m * 10.0**power >= rough * (1 - 1e-9))
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    form = ".12g" if decimals > 5 or step > 1e9 else f".{decimals}f"
    return {k * step: format(k * step, form).replace("-", "−") for k in multiples}


def log_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """Labelled powers of ten, with their doubles and fives if there is room."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    decades = math.log10(high / low)
    multiples = (1, 2, 5) if 3 * decades <= most + 2 else (1,)
    values = [m * 10.0**p for p in powers[:: math.ceil(decades / most)] for m in multiples]
    inside = {v: f"{v:g}" for v in values if low * (1 - 1e-9) <= v <= high * (1 + 1e-9)}
    return inside if len(inside) > 1 else nice_ticks(low, high, most)


def limits(extent: Extent, log: bool) -> tuple[float, float]:
    """The lowest and highest value on an axis."""
    if isinstance(extent, list):
        return -0.5, max(len(extent), 1) - 0.5
    low, high = map(float, extent)
    if not (0 if log else -math.inf) < low < high < math.inf:
        kind = "positive" if log else "finite"
        raise ValueError(f"an axis needs a {kind} range from low to high, not {low:g} to {high:g}")
    return low, high


def tick_labels(extent: Extent, ticks: Ticks | None, most: int, log: bool) -> dict[float, str]:
    """The label at each tick: as given, or the names, or round numbers."""
    low, high = limits(extent, log)
    if ticks is not None:
        given = ticks if isinstance(ticks, Mapping) else {tick: f"{tick:g}" for tick in ticks}
        return {value: label for value, label in given.items() if low <= value <= high}
    if isinstance(extent, list):
        return {position: str(name) for position, name in enumerate(extent)}
    return (log_ticks if log else nice_ticks)(low, high, most)


@dataclass(frozen=True)
class Scale:
    """Maps the values from low to high onto the pixels from start to end."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    def share(self, values: ArrayLike) -> NDArray[np.float64]:
        """How far along the axis values lie: 0 at low, 1 at high, NaN if missing."""
        numbers = np.asarray(values, dtype=float)
        if self.log:
            ratios = np.maximum(numbers / self.low, 1e-300)
            return np.log(ratios) / math.log(self.high / self.low)
        return (numbers - self.low) / (self.high - self.low)

    def covers(self, values: ArrayLike) -> Any:
        """Whether each of values lies on the axis."""
        return np.abs(self.share(values) - 0.5) <= 0.5 + 1e-9

    def __call__(self, values: ArrayLike) -> Any:
        """The pixel of each of values. Infinity lands far off the picture."""
        return self.start + np.clip(self.share(values), -1e3, 1e3) * (self.end - self.start)
