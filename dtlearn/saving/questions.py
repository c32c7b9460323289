"""The tests of nodes and surrogates in a file."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.tests import Cut, Equals, Multiway, Subset, Test
from dtlearn.saving.fields import Field, written_number

MOST_SECONDS = 9e12  # in a date or duration: pandas cannot print much more


def written_test(test: Test) -> dict[str, Any]:
    column = {"attribute": test.attribute.column}
    match test:
        case Cut():
            return column | {
                "kind": "cut",
                "threshold": written_number(test.threshold),
                "printable": [*map(written_number, printable(test))],
                "flipped": bool(test.flipped),
            }
        case Equals():
            return column | {"kind": "equals", "value": int(test.code)}
        case Subset():
            left, right = [*map(int, test.left)], [*map(int, test.right)]
            return column | {"kind": "subset", "left": left, "right": right}
    return column | {"kind": "multiway"}


def printable(cut: Cut) -> tuple[float, float]:
    """The least and greatest rounding that may be printed for a threshold.

    These tell a printout all that `below` and `above` do, without giving away those two cells.
    """
    roundings = [cut.rounded(0)]
    while roundings[-1] != cut.threshold:
        roundings.append(cut.rounded(len(roundings)))
    return min(roundings), max(roundings)


def read_test(field: Field, attributes: Sequence[Attribute], kinds: Collection[str]) -> Test:
    attribute = attributes[field["attribute"].position(len(attributes))]
    kind = field["kind"].one_of(kinds)
    field["kind"].require(attribute.nominal != (kind == "cut"), "a test that suits the attribute")
    if kind == "cut":
        return read_cut(field, attribute)
    if kind == "equals":
        return Equals(attribute, field["value"].position(len(attribute.values)))
    if kind == "subset":
        left, right = read_codes(field["left"], attribute), read_codes(field["right"], attribute)
        field["right"].require(set(left).isdisjoint(right), "values that are not on the left")
        return Subset(attribute, left, right)
    field["attribute"].require(attribute.values, "an attribute that has values")
    return Multiway(attribute)


def read_cut(field: Field, attribute: Attribute) -> Cut:
    threshold = field["threshold"].extended()
    low, high = (end.extended() for end in field["printable"].items(2))
    field["printable"].require(low <= threshold <= high, "a range around the threshold")
    if attribute.kind != "number" and not (attribute.missing_is_value and threshold == -math.inf):
        field["threshold"].number(-MOST_SECONDS, MOST_SECONDS)
    above = math.nextafter(high, math.inf)
    return Cut(attribute, threshold, low, above, field["flipped"].of(bool))


def read_codes(field: Field, attribute: Attribute) -> tuple[int, ...]:
    """Positions among a nominal attribute's values."""
    codes = tuple(item.position(len(attribute.values)) for item in field.items())
    field.require(0 < len(codes) == len(set(codes)), "one or more values, without repeats")
    return codes
