"""Put SVG pictures side by side, one above another, or into a box of fixed size."""

import re
from typing import Protocol
from xml.etree import ElementTree

from dtlearn.drawing import markup

WIDTH = 820  # what JupyterLab leaves an output on a 1280-pixel screen with the file browser open
TYPE = 13  # the smallest type, in pixels
ROOT_TAG = re.compile(r"<svg\b[^>]*>")


class HasSvg(Protocol):
    """A `Chart` or a `Picture`."""

    @property
    def svg(self) -> str:
        """The SVG document."""


Panel = str | HasSvg


def svg_of(panel: Panel) -> str:
    """The SVG document of a panel."""
    return panel if isinstance(panel, str) else panel.svg


def size_of(panel: Panel) -> tuple[float, float]:
    """The width and height of a panel, in pixels."""
    box = re.search(r'<svg\b[^>]*viewBox="0 0 ([\d.]+) ([\d.]+)"', svg_of(panel))
    if box is None:
        raise ValueError(f"not an SVG document with a viewBox: {svg_of(panel)[:60]!r}")
    return float(box[1]), float(box[2])


def words_in(panel: Panel) -> list[str]:
    """Every piece of text that a panel shows, in the order drawn."""
    texts = ElementTree.fromstring(svg_of(panel)).iterfind(".//{*}text")
    return ["".join(text.itertext()) for text in texts]


def placed(panel: Panel, x: float, y: float, scale: float = 1.0) -> str:
    """The markup that draws panel inside another SVG, with its top left corner at (x, y)."""
    content = ROOT_TAG.split(svg_of(panel), maxsplit=1)[1].rstrip().removesuffix("</svg>")
    move = f"translate({markup.px(x)} {markup.px(y)}) scale({scale:.4g})"
    return markup.element("g", content, transform=move)


def fit(panel: Panel, width: float, height: float, *, title: str = "") -> str:
    """A box of exactly this size with panel at its top centre, shrunk if need be, never grown."""
    svg = svg_of(panel)
    own_width, own_height = size_of(svg)
    top = 28 if title else 0
    scale = min(1.0, width / own_width, (height - top) / own_height)
    body = placed(svg, (width - own_width * scale) / 2, top, scale)
    if title:
        body += markup.text(width / 2, 18, title, size=TYPE + 1, anchor="middle", bold=True)
    return markup.svg(width, height, body)


def row(*panels: Panel, gap: float = 0) -> str:
    """The panels from left to right, with their tops in line."""
    body, x, height = "", 0.0, 0.0
    for svg in map(svg_of, panels):
        body += placed(svg, x, 0)
        x += size_of(svg)[0] + gap
        height = max(height, size_of(svg)[1])
    return markup.svg(x - gap, height, body)


def column(*panels: Panel, gap: float = 0) -> str:
    """The panels from top to bottom, with their left edges in line."""
    body, y, width = "", 0.0, 0.0
    for svg in map(svg_of, panels):
        body += placed(svg, 0, y)
        y += size_of(svg)[1] + gap
        width = max(width, size_of(svg)[0])
    return markup.svg(width, y - gap, body)
