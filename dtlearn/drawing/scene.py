"""A scene: the cards of the nodes in view, their branches, and the room that they take."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dtlearn.drawing.cards import Card, Line, extent
from dtlearn.drawing.layout import tidy
from dtlearn.drawing.markup import text_width
from dtlearn.drawing.palette import ACCENT, MARK, MUTED
from dtlearn.drawing.styles import Style
from dtlearn.drawing.wording import plural
from dtlearn.drawing.wrapping import Room, wrap

NOTE_ROOM = Room(120, 3, 10.5)
NUMBER_SIZE = 10
SHORT_ANSWER = 48  # a leaf this narrow takes little more room than the label above it
FEW_NOTES = 8  # so few are written out even beside dots


class Box(NamedTuple):
    """All that is drawn in one place: a branch's label, a card below it, and a note below that."""

    number: int  # of the node; for a node's other branches, of the first of them
    hidden: Sequence[int]  # the subtrees that are folded into it
    card: Card
    as_leaf: Card
    size: tuple[float, float]  # of either card, so that pruning moves nothing
    label: Sequence[Line]
    note: Sequence[Line]
    badge: str
    reach: tuple[float, float]  # to the left and the right
    above: float  # the height of the label
    below: float  # the height of the card and the note
    rest: bool = False  # does it stand for a node's other branches?


class Scene(NamedTuple):
    """Boxes, parents first, packed as closely as they may be."""

    boxes: list[Box]
    children: list[list[int]]
    levels: list[int]
    xs: list[float]
    above: list[float]  # for each level, the most of any box
    below: list[float]
    width: float
    height: float


@dataclass
class Stage:
    """Makes scenes of one tree. Many are tried, so it keeps the boxes that it has made."""

    style: Style
    start: int
    shares: Mapping[int, float]
    notes: Mapping[int, str]
    numbers: bool
    made: dict[tuple, Box] = field(default_factory=dict)

    def scene(self, shown: Collection[int], worded: Collection[int]) -> Scene:
        """The shown nodes; those that are `worded` name their test and branches, or their class."""
        tree = self.style.tree
        boxes: list[Box] = []
        children: list[list[int]] = []
        levels: list[int] = []
        above: list[float] = []
        below: list[float] = []
        todo: list[tuple[int, list[int], int, int, bool]] = [(self.start, [], -1, 0, True)]
        while todo:
            number, rest, parent, level, labelled = todo.pop()
            kids = () if rest else tree.children[number]
            seen = [child for child in kids if child in shown]
            words = number in worded
            if rest:
                box = self.rest_box(rest, labelled)
            else:
                key = (number, bool(kids and not seen), words, labelled)
                box = self.made.get(key) or self.made.setdefault(key, self.node_box(*key))
            if seen:
                if len(seen) < len(kids):
                    others = [child for child in kids if child not in shown]
                    todo.append((others[0], others, len(boxes), level + 1, words))
                todo += [(child, [], len(boxes), level + 1, words) for child in reversed(seen)]
            if parent >= 0:
                children[parent].append(len(boxes))
            if level == len(above):
                above.append(box.above)
                below.append(box.below)
            elif box.above > above[level] or box.below > below[level]:
                above[level] = max(above[level], box.above)
                below[level] = max(below[level], box.below)
            boxes.append(box)
            children.append([])
            levels.append(level)
        xs, width = tidy(children, [box.reach for box in boxes], self.style.gap)
        height = sum(above) + sum(below) + self.style.band * (len(above) - 1)
        return Scene(boxes, children, levels, xs, above, below, width, height)

    def node_box(self, number: int, folded: bool, worded: bool, labelled: bool) -> Box:
        """The box of a node; `labelled` says whether the branch to it has words."""
        style, node = self.style, self.style.tree.nodes[number]
        speaks = worded if node.children and not folded else labelled
        card = as_leaf = style.leaf(node, speaks)
        if not worded and as_leaf.size[0] > SHORT_ANSWER:
            card = as_leaf = style.leaf(node, False)
        if folded:
            as_leaf = replace(as_leaf, details=())
            card = style.fold(style.tree.n_leaves[number], number)
        elif node.children:
            card = style.inner(node, worded)
            if style.classes:
                as_leaf = replace(as_leaf, details=card.details)
        label = style.branch(number) if labelled and number != self.start else []
        if number in self.shares and number != self.start:
            label.append(Line(percentage(self.shares[number]), 10.5, ACCENT, True))
        note = []
        if number in self.notes and (speaks or len(self.notes) <= FEW_NOTES):
            lines = wrap(str(self.notes[number]), NOTE_ROOM)
            note = [Line(words, NOTE_ROOM.size, MARK) for words in lines]
        badge = str(number) if self.numbers and speaks and not (folded and card.details) else ""
        return self.box(number, [number] * folded, card, as_leaf, label, note, badge)

    def rest_box(self, others: list[int], labelled: bool) -> Box:
        """The box for those of a node's branches that are not shown."""
        card = self.style.fold(sum(self.style.tree.n_leaves[other] for other in others), None)
        label = [Line(plural(len(others), "other"), self.style.branch_room.size, MUTED)] * labelled
        return self.box(others[0], others, card, card, label, [], "")._replace(rest=True)

    def box(
        self,
        number: int,
        hidden: list[int],
        card: Card,
        as_leaf: Card,
        label: list[Line],
        note: list[Line],
        badge: str,
    ) -> Box:
        """A box, measured."""
        size = max(card.size[0], as_leaf.size[0]), max(card.size[1], as_leaf.size[1])
        (label_width, label_height), (note_width, note_height) = extent(label), extent(note)
        half = max(size[0], label_width + 4, note_width + 4) / 2
        left = max(half, size[0] / 2 + text_width(badge, NUMBER_SIZE) + 4) if badge else half
        reach = left, max(half, size[0] / 2 + 2.5 * card.pile)
        above = label_height + self.style.stub if label else 0.0
        below = size[1] + (note_height + 3 if note else 0.0)
        return Box(number, hidden, card, as_leaf, size, label, note, badge, reach, above, below)


def percentage(share: float) -> str:
    """A share of a row, never rounded to all or nothing."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"
