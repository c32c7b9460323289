"""Cards: the boxes that stand for nodes, as sizes and as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dtlearn.drawing.markup import rect, text, text_width
from dtlearn.drawing.palette import EDGE, INK, PAPER

LEADING = 1.22  # the height of a line, in font sizes
Bar = Sequence[tuple[float, str]]  # shares that add up to 1, with their colours


class Line(NamedTuple):
    """A line of text and its type."""

    words: str
    size: float
    colour: str = INK
    bold: bool = False


def extent(lines: Sequence[Line]) -> tuple[float, float]:
    """The width and height of some lines."""
    widths = [text_width(line.words, line.size, line.bold) for line in lines]
    return max(widths, default=0.0), LEADING * sum(line.size for line in lines)


def centred(lines: Sequence[Line], x: float, top: float) -> str:
    """Lines of text, one below another."""
    parts = []
    for words, size, colour, bold in lines:
        baseline = top + 0.95 * size
        parts.append(text(x, baseline, words, size=size, anchor="middle", fill=colour, bold=bold))
        top += LEADING * size
    return "".join(parts)


def tag(lines: Sequence[Line], x: float, top: float) -> str:
    """Lines of text that hide the branch behind them."""
    if not lines:
        return ""
    width, height = extent(lines)
    return rect(x - width / 2 - 1, top, width + 2, height, PAPER, 'rx="3"') + centred(lines, x, top)


def stacked(bar: Bar, left: float, top: float, width: float, height: float) -> str:
    """A bar divided among colours."""
    parts = []
    for share, colour in bar:
        parts.append(rect(left, top, share * width, height, colour))
        left += share * width
    return "".join(parts)


@dataclass(slots=True)
class Card:
    """A heading, a bar of classes and some details. With no text, it is a dot or a square."""

    heading: Sequence[Line] = ()
    bar: Bar = ()
    details: Sequence[Line] = ()
    fill: str = PAPER
    stroke: str = EDGE
    corner: float = 6
    dashed: bool = False
    pile: bool = False  # drawn on top of another, as it stands for many nodes
    padding: float = 6
    bar_height: float = 6
    least: tuple[float, float] = (0, 0)
    size: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        width, _ = extent((*self.heading, *self.details))
        height = self.content_height() + 1.3 * self.padding
        self.size = max(self.least[0], width + 2 * self.padding), max(self.least[1], height)

    def bar_room(self) -> float:
        """The height of the bar with the space around it."""
        return self.bar_height * (1.9 if self.details else 1.4) if self.bar else 0

    def content_height(self) -> float:
        """The height of the text and the bar."""
        lines = (*self.heading, *self.details)
        return LEADING * sum(line.size for line in lines) + self.bar_room()

    def draw(self, x: float, top: float, size: tuple[float, float], outline: str = "") -> str:
        """The card at a size no less than its own, with `outline` in place of its own border."""
        width, height = size
        left = x - width / 2
        shape = f'rx="{self.corner:g}" stroke="{outline or self.stroke}"'
        shape += ' stroke-width="2"' if outline else ' stroke-dasharray="3 2"' * self.dashed
        parts = [rect(left + 2.5, top + 2.5, width, height, self.fill, shape)] if self.pile else []
        parts.append(rect(left, top, width, height, self.fill, shape + ' class="card"'))
        y = top + (height - self.content_height()) / 2
        parts.append(centred(self.heading, x, y))
        y += LEADING * sum(line.size for line in self.heading)
        inner = width - 2 * self.padding
        bar_top = y + self.bar_height * (0.45 if self.details else 0.2)
        parts.append(stacked(self.bar, x - inner / 2, bar_top, inner, self.bar_height))
        parts.append(centred(self.details, x, y + self.bar_room()))
        return "".join(parts)
