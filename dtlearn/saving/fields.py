"""Reading the fields of a file that may be damaged. Each error says which field is at fault."""

import math
import reprlib
from collections.abc import Collection
from typing import Any, NoReturn

LARGEST = 1e300  # leaves room to add such numbers up
INFINITIES = {"inf": math.inf, "-inf": -math.inf}  # JSON has no numbers for them
JSON_TYPES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
JSON_TYPES |= {int: "a whole number"}


def written_number(number: float) -> float | str:
    """A float as `Field.extended` reads it."""
    return float(number) if math.isfinite(number) else str(float(number))


class Field:
    """A piece of parsed JSON and where it stands, such as nodes[3].test."""

    __slots__ = ("key", "parent", "value")

    def __init__(self, value: Any, parent: "Field | None" = None, key: str | int = "") -> None:
        self.value, self.parent, self.key = value, parent, key

    def where(self) -> str:
        step = f"[{self.key}]" if isinstance(self.key, int) else f".{self.key}"
        return (self.parent.where() + step).lstrip(".") if self.parent else ""

    def refuse(self, wanted: str) -> NoReturn:
        raise ValueError(f"{self.where()} must be {wanted}, but it is {reprlib.repr(self.value)}")

    def require(self, holds: object, wanted: str) -> None:
        if not holds:
            self.refuse(wanted)

    def of(self, kind: type) -> Any:
        """The value, which must be of this JSON type."""
        return self.value if type(self.value) is kind else self.refuse(JSON_TYPES[kind])

    def __getitem__(self, key: str) -> "Field":
        field = Field(self.of(dict).get(key), self, key)
        if key not in self.value:
            raise ValueError(f"{field.where()} is missing")
        return field

    def optional(self, key: str) -> "Field | None":
        """A field that must be there, but may be null."""
        field = self[key]
        return None if field.value is None else field

    def items(self, length: int | None = None) -> list["Field"]:
        values = self.of(list)
        self.require(length in (None, len(values)), f"a list of {length}")
        return [Field(value, self, position) for position, value in enumerate(values)]

    def one_of(self, names: Collection[str]) -> str:
        if self.of(str) not in names:
            self.refuse(f"one of {', '.join(map(repr, names))}")
        return self.value

    def position(self, count: int) -> int:
        """A position in a list of `count` things."""
        if not 0 <= self.of(int) < count:
            self.refuse(f"a position in a list of {count}")
        return self.value

    def number(self, least: float = -LARGEST, most: float = LARGEST) -> float:
        if type(self.value) not in (int, float) or not least <= self.value <= most:
            self.refuse(f"a number from {least:g} to {most:g}")
        return float(self.value)

    def extended(self) -> float:
        """Any number, or one of the infinities."""
        if isinstance(self.value, str):
            return INFINITIES[self.one_of(INFINITIES)]
        return self.number(-math.nextafter(math.inf, 0), math.nextafter(math.inf, 0))

    def amounts(self, length: int, most: float = LARGEST) -> tuple[float, ...]:
        """So many numbers, none of them negative."""
        return tuple(item.number(0, most) for item in self.items(length))

    def matrix(self, size: int) -> tuple[tuple[float, ...], ...]:
        return tuple(line.amounts(size) for line in self.items(size))
