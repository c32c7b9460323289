"""Reading an answer in whatever form it comes, and comparing it with the right one."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.course.answers import EARLY_ROUNDING, RIGHT, Key, Mistake, Verdict, diagnosed, wrong
from dtlearn.tree import Tree

TWO_PLACE_DRIFT = 0.0105  # how far working to two places can move a result
ROUNDED_EARLY = Mistake(
    EARLY_ROUNDING,
    "This is close, as if you rounded along the way. Keep more places until the last step.",
    credit=0.5,
)
TOO_FEW_PLACES = Verdict(
    0.5, "too-few-places", "With so few decimal places, this could also be a known slip. Give more."
)


def as_number(answer: Any) -> float | None:
    """The number that `answer` is or spells (0.94, "0,94", "94%", "5/14"), or None."""
    if isinstance(answer, np.ndarray | pd.Series | list) and len(answer) == 1:
        answer = next(iter(answer))
    if isinstance(answer, tuple) and [type(part) for part in answer] == [int, int]:
        answer = "{},{}".format(*answer)  # Python reads an unquoted 0,94 as a pair
    try:
        if isinstance(answer, str):
            text = "".join(answer.split()).replace(",", ".").replace("−", "-")
            number = text.removesuffix("%")
            return float(Fraction(number) if "/" in text else number) / (100 if "%" in text else 1)
        if isinstance(answer, numbers.Real) and not isinstance(answer, bool):
            return float(answer)
    except (ValueError, ArithmeticError):
        pass
    return None


def tolerance(places: int | None) -> float:
    """How far from the right value an answer to `places` decimals may be; None is exact."""
    if not places:
        return 1e-9
    return (1.5 if places > 2 else 0.5) * 10.0**-places + 1e-9


def close(a: float, b: float, places: int | None) -> bool:
    """Are these the same number, to this precision?"""
    both_nan = math.isnan(a) and math.isnan(b)
    return both_nan or math.isclose(a, b, rel_tol=1e-9, abs_tol=tolerance(places))


def is_rounding_of(number: float, value: float) -> bool:
    """Is `number` the value correctly rounded to two or more places (and not rounded away)?"""
    return number != 0 and any(
        round(number, places) == number and abs(number - value) <= 0.5 * 10.0**-places + 1e-12
        for places in range(2, 9)
    )


def claimable(key: Key, places: int | None) -> list[Mistake]:
    """The key's variants, and the mistakes whose number differs from every other in the key."""

    def collides(position: int, mistake: Mistake) -> bool:
        before, after = key.mistakes[:position], key.mistakes[position + 1 :]
        if same(mistake.value, key.right, places):
            return True
        if mistake.credit == 1:  # variants all earn full marks, so only a repeat is dropped
            return any(other.credit == 1 and same(mistake.value, other.value) for other in before)
        return any(same(mistake.value, other.value, places) for other in (*before, *after))

    return [mistake for at, mistake in enumerate(key.mistakes) if not collides(at, mistake)]


def judge_number(answer: Any, key: Key, places: int | None) -> Verdict:
    """The verdict on a number: the right value is tried first, then variants, then mistakes."""
    number = as_number(answer)
    if number is None:
        return wrong(f"This should be one number, not {shown(answer)}.", "wrong-kind")
    if close(number, key.right, places):
        return RIGHT
    by_distance = sorted(key.mistakes, key=lambda mistake: abs(mistake.value - number))
    near = [m for m in by_distance if close(number, m.value, places)]
    rounded = [m for m in by_distance if is_rounding_of(number, m.value)]
    if variants := [m for m in near if m.credit == 1]:
        return diagnosed(variants[0])
    if is_rounding_of(number, key.right):
        rivals = [m for m in rounded if m.credit == 0 and not close(m.value, key.right, places)]
        return TOO_FEW_PLACES if rivals else RIGHT
    if suspects := near or rounded:
        first = suspects[0]
        if (near or len(rounded) == 1) and first in claimable(key, places):
            return diagnosed(first)
    elif places and number != 0 and abs(number - key.right) <= TWO_PLACE_DRIFT:
        return diagnosed(ROUNDED_EARLY)
    if not math.isfinite(number):
        return wrong(f"This is {number}. Look for log 0 or a division by 0.", "not-finite")
    return wrong(f"{number:g} is not right.")


def label(answer: Any) -> str:
    """A label, without the case and spacing that should not matter."""
    if isinstance(answer, float) and answer.is_integer():
        answer = int(answer)
    return " ".join(str(answer).split()).casefold()


def as_items(answer: Any) -> list[Any] | None:
    """The items of a list, tuple, set, array or Series, or None."""
    if isinstance(answer, str | Mapping | pd.DataFrame) or not isinstance(answer, Iterable):
        return None
    return list(answer)


def as_entries(answer: Any) -> dict[str, Any] | None:
    """The entries of a dict or Series, under their labels, or None."""
    if isinstance(answer, Mapping | pd.Series):
        return {label(name): value for name, value in answer.items()}
    return None


def same(answer: Any, right: Any, places: int | None = None) -> bool:
    """Does `answer` say what `right` says? Containers and spelling may differ."""
    if isinstance(right, bool | np.bool_):
        return label(answer) in (("true", "yes", "1") if right else ("false", "no", "0"))
    if isinstance(right, str):
        return label(answer) == label(right)
    if isinstance(right, numbers.Real):
        number = None if isinstance(answer, tuple | list) else as_number(answer)
        return number is not None and close(number, float(right), places)
    if isinstance(right, Tree):
        return isinstance(answer, Tree) and answer.to_text() == right.to_text()
    if isinstance(right, pd.DataFrame):
        columns = isinstance(answer, pd.DataFrame) and answer.to_dict("list")
        return same(columns, right.to_dict("list"), places)
    if (entries := as_entries(right)) is not None:
        given = as_entries(answer)
        if given is None or given.keys() != entries.keys():
            return False
        return all(same(given[name], value, places) for name, value in entries.items())
    if (items := as_items(right)) is not None:
        found = as_items(answer)
        if found is None or len(found) != len(items):
            return False
        if isinstance(right, set | frozenset):
            return all(any(same(a, b, places) for a in found) for b in items)
        ordered = not isinstance(answer, set | frozenset) or len(items) < 2
        return ordered and all(same(a, b, places) for a, b in zip(found, items))
    if is_dataclass(right) and type(answer) is type(right):
        names = [field.name for field in fields(right)]
        return all(same(getattr(answer, name), getattr(right, name), places) for name in names)
    return type(answer) is type(right) and bool(answer == right)


def shown(value: Any, limit: int = 200) -> str:
    """A value as a student would recognise it, cut short if it is long."""
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} rows"
    text = f"{value:.6g}" if isinstance(value, float) else getattr(value, "__name__", repr(value))
    return text if len(text) <= limit else text[: limit - 1] + "…"
