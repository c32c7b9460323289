"""Long names made to fit: wrapped, then shortened, but never so that two look alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix
from typing import NamedTuple

from dtlearn.drawing.markup import legible, text_width

Lines = tuple[str, ...]
WORDS = re.compile(r"[ _/-]*[^ _/-]+[ _/-]*|[ _/-]+")  # a line may break after each of these


class Room(NamedTuple):
    """The space for a name, and the type in which it is set."""

    width: float
    lines: int
    size: float
    bold: bool = False

    def holds(self, words: str) -> bool:
        """Do the words fit on one line?"""
        return text_width(words, self.size, self.bold) <= self.width

    def most(self, words: str) -> int:
        """How many of the first characters fit on one line; at least one."""
        used = 0.0
        for position, character in enumerate(words):
            used += text_width(character, self.size, self.bold)
            if used > self.width:
                return max(1, position)
        return len(words)


def wrap(words: str, room: Room) -> Lines:
    """The words on as many lines as the room has, with the end kept if the middle must go."""
    rest = " ".join(legible(words).split()) or f'"{" " * len(words)}"'
    lines: list[str] = []
    while not room.holds(rest):
        fitting = room.most(rest)
        breaks = [found.end() for found in WORDS.finditer(rest[: 2 * fitting + 2])]
        end = max((end for end in breaks if len(rest[:end].rstrip()) <= fitting), default=0)
        if not end and breaks[0] <= 1.5 * fitting and room.lines > 1:
            end = breaks[0]  # a word that is a little too long is better whole
        end = end or fitting
        if end >= len(rest):
            break
        if len(lines) == room.lines - 1:
            return (*lines, abridge(rest, room))
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return (*lines, rest)


def abridge(words: str, room: Room) -> str:
    """The start and the end of the words, on one line."""
    spare = room.width - text_width("…", room.size, room.bold)
    head = room._replace(width=spare * 0.6).most(words)
    tail = room._replace(width=spare * 0.4).most(words[::-1])
    return f"{words[:head].rstrip()}…{words[-tail:].lstrip()}"


def wrap_apart(names: Iterable[str], room: Room) -> dict[str, Lines]:
    """Each name wrapped. Those that would look alike show where they differ, or get a number."""
    wrapped = {name: wrap(name, room) for name in names}
    for group in lookalikes(wrapped):
        same = len(commonprefix(group))
        for name in group:
            if same > 6:
                start = f"{name[:3]}…{name[same - 1 :]}"
                end = room._replace(width=(room.width - 2 * room.size) * room.lines).most(start)
                wrapped[name] = wrap(start[:end] + "…" * (end < len(start)), room)
    for group in lookalikes(wrapped):
        for number, name in enumerate(group, 1):
            wrapped[name] = (*wrapped[name][:-1], f"{wrapped[name][-1]} ({number})")
    return wrapped


def lookalikes(wrapped: dict[str, Lines]) -> list[list[str]]:
    """The groups of names that are shown in the same way."""
    groups = defaultdict(list)
    for name, lines in wrapped.items():
        groups[lines].append(name)
    return [group for group in groups.values() if len(group) > 1]


def flow(pieces: Iterable[str], room: Room, between: str = " ") -> list[str]:
    """The pieces, each unbroken, with as many on a line as fit."""
    lines: list[str] = []
    for piece in pieces:
        if lines and room.holds(lines[-1] + between + piece):
            lines[-1] += between + piece
        else:
            lines.append(piece)
    return lines
