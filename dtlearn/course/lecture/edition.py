"""A chapter's live-coding edition, and the lecturer's notes on it."""

import ast
import re
from collections.abc import Callable, Collection
from pathlib import Path

from dtlearn import workbook
from dtlearn.course.lecture import sizes
from dtlearn.course.lecture.blanks import Blank, blank_for
from dtlearn.course.lecture.prose import kind_of, sorted_blocks
from dtlearn.course.lecture.slides import Deck, with_tag
from dtlearn.course.lecture.style import (
    BLANK,
    NOTEBOOK_STYLE,
    NOTES,
    REVEAL,
    RUN_AGAIN,
    SET_UP,
    magnified,
)
from dtlearn.course.master import (
    Cell,
    Notebook,
    new_cell,
    new_notebook,
    notebook_text,
    parse_notebook,
    source,
)

LIVE = re.compile(r"show_source\((\w+)\)")
CODE_ZOOM = 1.3  # makes a check or a listing as large as the code that is typed


def live_name(cell: Cell) -> str | None:
    """The function that a cell tagged `live` shows."""
    if "live" not in cell["metadata"].get("tags", []):
        return None
    if not (found := LIVE.fullmatch(source(cell).strip())):
        raise ValueError(f"A live cell holds exactly show_source(name), not {source(cell)!r}.")
    return found[1]


def without_imports(code: str, names: Collection[str]) -> str:
    """The code without its imports of these names, which would displace the typed functions."""
    lines = code.splitlines()
    for statement in reversed(ast.parse(code).body):
        if isinstance(statement, ast.ImportFrom):
            kept = [alias for alias in statement.names if (alias.asname or alias.name) not in names]
            if kept != statement.names:
                statement.names = kept
                shorter = [ast.unparse(statement)] if kept else []
                lines[statement.lineno - 1 : statement.end_lineno] = shorter
    return "\n".join(lines).strip()


def parted(code: str, starts: Callable[[ast.stmt], bool]) -> tuple[str, str]:
    """The code before the first statement that starts the second part, and the code from there."""
    lines = code.splitlines()
    cut = next((s.lineno - 1 for s in ast.parse(code).body if starts(s)), len(lines))
    return "\n".join(lines[:cut]).strip(), "\n".join(lines[cut:])


def marked(cell: Cell, names: Collection[str]) -> Cell:
    """The cell, tagged to be run again if it uses a function with one of these names."""
    nodes = ast.walk(ast.parse(source(cell)))
    uses = any(isinstance(node, ast.Name) and node.id in names for node in nodes)
    return with_tag(cell, RUN_AGAIN) if uses else cell


def blank_cells(blank: Blank, names: Collection[str]) -> list[Cell]:
    """The formula, the function to fill in with its check, and the way to the finished one."""
    name, stub = blank.name, without_imports(blank.stub(), names)
    typed = new_cell("code", f'{stub}\n\nlecture.check("{name}")')
    # A comment, or running all the cells would give the code away and displace the typed function.
    reveal = new_cell("code", f'# lecture.reveal("{name}")')
    cells = [with_tag(typed, BLANK), with_tag(reveal, REVEAL)]
    for cell in cells:
        cell["metadata"] |= magnified(CODE_ZOOM)
    return [new_cell("markdown", f"$${blank.formula}$$"), *cells]


def set_up_cell(imports: str, names: Collection[str], number: int) -> Cell:
    lines = ["# Run this cell first (Ctrl+Enter).", imports]
    if names:
        listed = ", ".join(f'"{name}"' for name in names)
        lines += ["from dtlearn.course.lecture.live import Lecture", ""]
        lines += [f"lecture = Lecture({listed}, chapter={number})"]
    return with_tag(new_cell("code", "\n".join(lines)), SET_UP)


def add_markdown(deck: Deck, markdown: str) -> None:
    # The edition lies one folder above the chapters, beside their exercises and docs.
    for block, is_note in sorted_blocks(markdown.replace("](../", "](")):
        add = deck.note if is_note else deck.heading if kind_of(block) == "heading" else deck.text
        add(block)


def edition_of(chapter: Notebook, number: int) -> Notebook:
    """The chapter with slides, notes and blanks. A live function without a check stays printed."""
    names = filter(None, map(live_name, chapter["cells"]))
    blanks = {name: blank for name in names if (blank := blank_for(name, number))}
    first_code = next((cell for cell in chapter["cells"] if cell["cell_type"] == "code"), None)
    deck, asked = Deck(), set[str]()
    for cell in chapter["cells"]:
        if cell["cell_type"] != "code":
            add_markdown(deck, source(cell))
            continue
        code, name = without_imports(source(cell), blanks), live_name(cell)
        if cell is first_code:
            imports, code = parted(code, lambda s: not isinstance(s, ast.Import | ast.ImportFrom))
            deck.place(set_up_cell(imports, blanks, number), 2 * sizes.CODE_LINE)
        if name and name in blanks:
            deck.alone(*blank_cells(blanks[name], blanks))
            asked.add(name)
            continue
        # What prepares for a widget goes on the slide before, to leave the widget more room.
        before, widget = parted(code, lambda statement: "_widget(" in ast.unparse(statement))
        if before and widget:
            deck.code(marked(new_cell("code", before), asked))
        if code:
            kept = {"metadata": cell["metadata"], "outputs": cell["outputs"]}
            deck.code(marked(new_cell("code", widget or code) | kept, asked))
    edition = new_notebook(deck.finished())
    edition["metadata"] |= NOTEBOOK_STYLE
    return edition


def notes_of(edition: Notebook) -> str:
    """The speaker's notes as one page of Markdown, with a cue for each thing on the screen."""
    blocks: list[str] = []
    for cell in edition["cells"]:
        tags, text = cell["metadata"].get("tags", []), source(cell)
        if cell["metadata"]["slideshow"]["slide_type"] == "slide" and blocks:
            blocks.append("---")
        if cell["cell_type"] == "code":
            blocks += [] if SET_UP in tags else [f"```python\n{text}\n```"]
        elif tags in ([], [NOTES]):
            blocks.append(text)
    return "\n\n".join(blocks) + "\n"


def editions() -> dict[Path, bytes]:
    """The content of each chapter's edition and notes, by file name."""
    files = {}
    for path in workbook.chapters():
        edition = edition_of(parse_notebook(path.read_bytes()), int(path.name[:2]))
        files[Path(path.name)] = notebook_text(edition).encode("utf-8")
        files[Path(f"{path.stem}_notes.md")] = notes_of(edition).encode("utf-8")
    return files
