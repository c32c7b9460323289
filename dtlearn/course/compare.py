"""Reading an answer in whatever form it comes, and comparing it with the right one."""

import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.tree import Tree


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


def typed(value: Any) -> str:
    """A value as one types it. A student's set arrives frozen, and is still shown as a set."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(typed, value))) + "}" if value else "set()"
    if type(value) is dict:
        return "{" + ", ".join(f"{typed(k)}: {typed(part)}" for k, part in value.items()) + "}"
    if type(value) is list:
        return f"[{', '.join(map(typed, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(typed, value))}{',' * (len(value) == 1)})"
    return repr(value)


def shown(value: Any, limit: int = 200) -> str:
    """A value as a student would recognise it, cut short if it is long."""
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} rows"
    text = f"{value:.6g}" if isinstance(value, float) else getattr(value, "__name__", typed(value))
    return text if len(text) <= limit else text[: limit - 1] + "…"
