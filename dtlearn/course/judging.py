"""The verdict on a value: right, a known mistake, partly right, or just wrong."""

import math
from collections.abc import Mapping
from typing import Any

from dtlearn.course.answers import (
    EARLY_ROUNDING,
    RIGHT,
    Key,
    Mistake,
    Verdict,
    any_of,
    as_key,
    bare,
    diagnosed,
    wrong,
)
from dtlearn.course.compare import as_entries, as_items, as_number, close, label, same, shown

TWO_PLACE_DRIFT = 0.0105  # how far working to two places can move a result
ROUNDED_EARLY = Mistake(
    EARLY_ROUNDING,
    "This is close, as if you rounded along the way. Keep more places until the last step.",
    credit=0.5,
)
TOO_FEW_PLACES = Verdict(
    0.5, "too-few-places", "With so few decimal places, this could also be a known slip. Give more."
)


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
    if near and near[0] in claimable(key, places):
        return diagnosed(near[0])
    if suspects := [m for m in near or rounded if not close(m.value, key.right, places)]:
        return any_of(suspects)
    drifted = places and number != 0 and abs(number - key.right) <= TWO_PLACE_DRIFT
    if drifted and not (near or rounded):
        return diagnosed(ROUNDED_EARLY)
    if not math.isfinite(number):
        return wrong(f"This is {number}. Look for log 0 or a division by 0.", "not-finite")
    return wrong(f"{number:g} is not right.")


def places_for(key: Key, places: int | None) -> int | None:
    """Counts are exact; other numbers have the task's precision."""
    return None if isinstance(key.right, int) else places


def judge_value(answer: Any, key: Key, places: int | None) -> Verdict:
    """The verdict on a whole answer or, failing a known one, on its parts."""
    right = bare(key.right)
    if isinstance(right, int | float) and not isinstance(right, bool):
        return judge_number(answer, key, places_for(key, places))
    if same(answer, right, places):
        return RIGHT
    if suspects := [m for m in key.mistakes if same(answer, m.value, places)]:
        variants = [m for m in suspects if m.credit == 1]
        return any_of(variants[:1] or suspects)
    if isinstance(right, set | frozenset):
        return judge_set(answer, right, places)
    if isinstance(right, dict):
        entries = as_entries(answer)
        if entries is None or not entries.keys() <= set(map(label, right)):
            return wrong(f"This should be a dict with the keys {shown(list(right))}.", "wrong-kind")
        parts = {str(n): (entries.get(label(n), ...), part) for n, part in key.right.items()}
        return judge_parts(parts, places)
    if isinstance(right, list | tuple):
        items = None if isinstance(answer, frozenset) else as_items(answer)
        if items is None:
            return wrong("This should be a list, in which the order counts.", "wrong-kind")
        if len(items) != len(right):
            excess = "many" if len(items) > len(right) else "few"
            return wrong(f"Your list has too {excess} items.", "wrong-length")
        pairs = enumerate(zip(items, key.right), start=1)
        return judge_parts({f"item {position}": pair for position, pair in pairs}, places)
    return wrong(f"{shown(answer)} is not right.")


def judge_parts(parts: Mapping[str, tuple[Any, Any]], places: int | None) -> Verdict:
    """Equal credit for each named pair of an answer and its right value."""
    verdicts = {
        name: wrong("Not filled in.", "unfinished")
        if answer is ...
        else judge_value(answer, as_key(right), places)
        for name, (answer, right) in parts.items()
    }
    notable = {name: verdict for name, verdict in verdicts.items() if verdict != RIGHT}
    if not notable:
        return RIGHT
    credit = sum(verdict.credit for verdict in verdicts.values()) / len(verdicts)
    telling = min(notable.values(), key=lambda v: (v.credit == 1, v.diagnosis == "wrong"))
    message = "\n".join(f"{name}: {verdict.message}" for name, verdict in notable.items())
    return Verdict(credit, telling.diagnosis, message)


def judge_set(answer: Any, right: set[Any] | frozenset[Any], places: int | None) -> Verdict:
    """Credit for each member found, less one for each that does not belong."""
    items = as_items(answer)
    items = [answer] if items is None else items
    found = sum(any(same(item, member, places) for item in items) for member in right)
    extra = sum(not any(same(item, member, places) for member in right) for item in items)
    if found == len(right) and not extra:
        return RIGHT
    message = f"Missing: {len(right) - found}. Listed but not belonging: {extra}."
    return Verdict(max(0, found - extra) / max(1, len(right)), "wrong", message)
