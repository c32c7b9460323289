"""Dealing a chapter's blocks and cells out into slides that fit the screen."""

from dataclasses import dataclass, field

from dtlearn.course.lecture import sizes
from dtlearn.course.lecture.prose import kind_of
from dtlearn.course.lecture.style import NOTES, RUNNING_HEAD, magnified
from dtlearn.course.master import Cell, new_cell, source

LARGEST, SMALLEST_SHARED, SMALLEST = 1.6, 1.25, 0.7  # how much an output is magnified
HEAD = sizes.LINE + sizes.GAP


def with_tag(cell: Cell, tag: str) -> Cell:
    tags = [*cell["metadata"].get("tags", []), tag]
    return cell | {"metadata": cell["metadata"] | {"tags": tags}}


def as_part(cell: Cell, slide_type: str | None) -> Cell:
    """The cell as a "slide", a "fragment" or a "skip"; with None, it appears with the one above."""
    return cell | {"metadata": cell["metadata"] | {"slideshow": {"slide_type": slide_type}}}


@dataclass
class Deck:
    """The cells so far. Each key press shows one more, and a full slide gives way to a new one."""

    cells: list[Cell] = field(default_factory=list)
    room: float = 0  # left on this slide
    title: str = ""
    headings: list[str] = field(default_factory=list)  # waiting for something to stand over
    lead: list[str] = field(default_factory=list)  # words waiting for what they lead into
    notes: list[str] = field(default_factory=list)

    def heading(self, block: str) -> None:
        """Start a section. One that had nothing to show goes into the notes, heading and all."""
        self.flush_lead()
        while self.headings and self.headings[-1].index(" ") >= block.index(" "):
            self.notes.insert(0, self.headings.pop())
        self.flush_notes()
        self.headings.append(block)
        self.title = block.lstrip("# ")

    def note(self, block: str) -> None:
        self.flush_lead()
        self.notes.append(block)

    def text(self, block: str) -> None:
        remark = kind_of(block) == "paragraph" and "<details" not in block
        if remark and not block.endswith((".", "?", ")", ".*")):
            self.lead.append(block)
        elif remark and not self.headings and sizes.block_height(block) > self.room:
            self.note(block)  # not worth a slide of its own
        elif kind_of(block) == "list" and sizes.block_height(block) > sizes.HEIGHT - 2 * HEAD:
            for item in block.splitlines():
                self.place(new_cell("markdown", item), sizes.block_height(item))
        else:
            self.place(new_cell("markdown", block), sizes.block_height(block))

    def code(self, cell: Cell) -> None:
        """Add a code cell, with its output as large as there is room for."""
        (width, height), typed = sizes.outputs_size(cell), sizes.input_height(cell)
        largest = min(LARGEST, sizes.WIDTH / width)
        least = typed + height * min(SMALLEST_SHARED, largest)
        if sizes.is_widget(cell):
            self.flush_lead()
            self.room, least = 0, typed + height * largest
        self.place(cell, least)
        zoom = max(SMALLEST, min(largest, (self.room + least - typed) / height))
        self.cells[-1]["metadata"] |= magnified(zoom, columns=sizes.needs_columns(cell))
        self.room = 0 if sizes.is_widget(cell) else self.room + least - typed - height * zoom

    def alone(self, first: Cell, *others: Cell) -> None:
        """Give these cells a slide to themselves."""
        self.flush_lead()
        self.room = 0
        self.place(first, sizes.HEIGHT)
        self.cells += [as_part(cell, None) for cell in others]

    def place(self, cell: Cell, height: float) -> None:
        """Add a cell below any headings and words that wait for it, on a new slide if need be."""
        above = [*self.headings, *self.lead]
        height += sum(map(sizes.block_height, above))
        parts = [new_cell("markdown", "\n\n".join(above)), cell] if above else [cell]
        fresh = bool(self.headings) or height > self.room
        if fresh:
            self.room = sizes.HEIGHT
            if not self.headings and height + HEAD <= self.room:
                parts.insert(0, with_tag(new_cell("markdown", self.title), RUNNING_HEAD))
                self.room -= HEAD
        if len(parts) > 1 and cell["cell_type"] == "markdown" and above:  # saves a key press
            parts[-2:] = [new_cell("markdown", "\n\n".join([*above, source(cell)]))]
        if not self.headings:  # else the notes belong under the heading, and wait their turn
            self.flush_notes()
        self.cells.append(as_part(parts[0], "slide" if fresh else "fragment"))
        self.cells += [as_part(part, None) for part in parts[1:]]
        self.room -= height
        self.headings, self.lead = [], []

    def flush_lead(self) -> None:
        if self.lead:
            block = self.lead.pop()
            self.place(new_cell("markdown", block), sizes.block_height(block))

    def flush_notes(self) -> None:
        # Not the slide type "notes": Shift+Enter would stop on such a cell, at an empty screen.
        if self.notes:
            notes = with_tag(new_cell("markdown", "\n\n".join(self.notes)), NOTES)
            self.cells.append(as_part(notes, "skip"))
            self.notes = []

    def finished(self) -> list[Cell]:
        """All the cells, with any formula that is too wide made smaller."""
        self.heading("# ")
        for cell in self.cells:
            if (width := sizes.formula_width(source(cell))) > sizes.WIDTH:
                cell["metadata"] |= magnified(sizes.WIDTH / width)
        return self.cells
