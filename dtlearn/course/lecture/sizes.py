"""How much of a 1280 × 720 screen a thing takes, in pixels, under the style in `style.py`."""

import base64
import html
import io
import math
import re

from PIL import Image

from dtlearn.course.lecture.prose import as_read, blocks_of, kind_of
from dtlearn.course.master import Cell, source

WIDTH, HEIGHT = 1110, 690
LINE, GAP, LETTERS = 37, 16, 75  # a line of text, the gap after a block, the letters to a line
CODE_LINE = 25
FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
CONTROLS = 56  # what a widget's controls take, beyond the line that lists them in its still


def lines_in(text: str, letters: float = LETTERS) -> int:
    """How many lines the text wraps to."""
    return sum(math.ceil(len(as_read(line)) / letters) for line in text.splitlines())


def formula_width(markdown: str) -> float:
    """The width of the widest displayed formula, at 19 pixels to a symbol or a space."""
    symbols = 0
    for formula in re.findall(r"\$\$(.*?)\$\$", markdown, re.S):
        flat = re.sub(r"\\text\{(.*?)\}", lambda words: "x" * len(words[1]), formula)
        flat = re.sub(r"[_^](\{[^{}]*\}|\w)|\\(left|right|[Bb]ig)\b", "", flat)
        for _depth in range(2):
            flat = FRACTION.sub(lambda parts: max(parts.groups(), key=len), flat)
        flat = as_read(flat.replace(r"\qquad", "xx")).replace(" ", "")
        lines = re.sub(r"[-+=]", "xxx", flat).split("\\\\")
        symbols = max(symbols, *map(len, lines))
    return 19 * symbols


def table_height(table: str) -> float:
    rows = [as_read(row).strip("|").split("|") for row in table.splitlines() if "---" not in row]
    letters = sum(max(map(len, column)) + 2 for column in zip(*rows))
    return len(rows) * (44 if letters < 105 else 72)


def block_height(block: str) -> float:
    """The height of some Markdown, with its answer unfolded."""
    if "<details" in block:
        opened = re.sub(r"</?(details|summary)>", "", block)
        return sum(map(block_height, blocks_of(opened))) + GAP
    match kind_of(block):
        case "heading":
            return 62 * lines_in(block, 60)
        case "formula":
            storeys = 1 + block.count("\\\\")
            tall = 110 if "dfrac" in block else 60 if re.search(r"\\frac|\\sum", block) else 20
            return storeys * (30 + tall) + GAP
        case "table":
            return table_height(block) + GAP
        case "picture":
            return HEIGHT / 2
        case _:
            return LINE * lines_in(block) + GAP


def input_height(cell: Cell) -> float:
    return CODE_LINE * len(source(cell).splitlines()) + 28


def is_widget(cell: Cell) -> bool:
    return cell["cell_type"] == "code" and bool(re.search(r"\w_widget\(", source(cell)))


def printed(cell: Cell) -> str:
    return "".join("".join(output.get("text", "")) for output in cell["outputs"])


def needs_columns(cell: Cell) -> bool:
    """Does the cell print so many lines that they are better set in two columns?"""
    return printed(cell).count("\n") > 28


def frame_size(table: str) -> tuple[float, float]:
    """The size of a DataFrame's HTML."""
    rows = [re.findall(r"<t[hd].*?>(.*?)</t[hd]>", row) for row in table.split("<tr")[1:]]
    columns = zip(*(row for row in rows if len(row) == max(map(len, rows))))
    width = sum(7.7 * max(len(html.unescape(entry)) for entry in each) + 14 for each in columns)
    return min(width, 900), len(rows) * (28 if width < 900 else 42) + 16 + 30 * ("<p>" in table)


def output_size(output: Cell) -> tuple[float, float]:
    """The width and height of one stored output, as a notebook shows it."""
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items()}
    page = data.get("text/html", "")
    if picture := re.search(r'width="(\d+)" src="data:image/png;base64,([^"]+)', page):
        image, width = Image.open(io.BytesIO(base64.b64decode(picture[2]))), int(picture[1])
        return width, image.height * width / image.width + 8
    if "<tr" in page:
        return frame_size(page)
    text = data.get("text/plain") or "".join(output.get("text") or output.get("traceback", ""))
    lines = text.splitlines() or [""]
    return min(7.9 * max(map(len, lines)) + 50, 840), 17 * len(lines) + (44 if page else 8)


def outputs_size(cell: Cell) -> tuple[float, float]:
    """The size of all that a cell shows."""
    if needs_columns(cell):
        return WIDTH, 17 * sum(1 + len(line) // 68 for line in printed(cell).splitlines()) / 2 + 30
    widths, heights = zip((1, 1), *map(output_size, cell["outputs"]))
    return max(widths), sum(heights) + CONTROLS * is_widget(cell)
