"""DejaVu Sans, the typeface of our pictures, from the copy that comes with matplotlib."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

FAMILY = "'DejaVu Sans',Verdana,sans-serif"  # Verdana is about as wide
UNITS = 2048  # the font's own units in one em, at which size no width is rounded


def font_file(bold: bool) -> str:
    """The path of the font, found without the wait for importing matplotlib."""
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name)


@cache
def _font(bold: bool) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(font_file(bold), UNITS, layout_engine=ImageFont.Layout.BASIC)


def needs_other_font(character: str) -> bool:
    """Is it beyond the Latin, Greek and Cyrillic letters and the common symbols?"""
    return "\u0530" <= character < "\u1e00" or character >= "\u2600"


@cache
def advance(character: str, bold: bool) -> float:
    """The width of a character, in ems."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3 if unicodedata.category(character) == "So" else 1.0  # an emoji is wider
    width = _font(bold).getlength(character) / UNITS
    return max(width, 0.8) if width and needs_other_font(character) else width
