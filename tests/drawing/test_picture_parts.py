"""Colours, text widths and the Picture itself."""

import base64
import io
import math
import re
from itertools import combinations

import pytest
from PIL import Image, ImageOps

from dtlearn.drawing.markup import escape, svg, text, text_width
from dtlearn.drawing.palette import class_colour, scale_colour
from dtlearn.drawing.picture import Picture


def opened(png):
    return Image.open(io.BytesIO(png))


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("words", ["petal-width ≤ 0.75", "Příliš žluťoučký", "Широкие буквы"])
def test_text_is_as_wide_as_the_renderer_makes_it(words, bold):
    png = Picture(svg(400, 40, text(10, 28, words, size=20, bold=bold)), "").png(scale=1)
    left, _, right, _ = ImageOps.invert(opened(png).convert("L")).getbbox()
    assert right - left == pytest.approx(text_width(words, 20, bold), rel=0.04)


def test_chinese_characters_are_square():
    assert text_width("天气", 10) == 20


def test_escaping_leaves_no_markup_and_no_mathematics():
    assert escape('<a b="$x$">&\x07') == "&lt;a b=&quot;&#36;x&#36;&quot;&gt;&amp;\\x07"


def test_nineteen_classes_differ_and_the_scale_darkens():
    colours = [bytes.fromhex(class_colour(i)[1:]) for i in range(19)]
    assert min(math.dist(a, b) for a, b in combinations(colours, 2)) > 40
    greys = [
        Image.new("RGB", (1, 1), scale_colour(i, 0, 9)).convert("L").getpixel((0, 0))
        for i in range(10)
    ]
    assert greys == sorted(set(greys), reverse=True)


def test_a_notebook_gets_an_opaque_sharp_image_with_alt_text():
    picture = Picture(svg(100, 40, text(5, 20, "a")), 'a "b"')
    bundle = picture._repr_mimebundle_()
    assert 'alt="a &quot;b&quot;" width="100"' in bundle["text/html"]
    image = opened(base64.b64decode(re.search('base64,(.*)"', bundle["text/html"])[1]))
    assert image.size == (200, 80)
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert bundle["text/plain"] != repr(Picture(svg(100, 40, text(5, 20, "b")), 'a "b"'))


def test_a_vast_picture_is_refused_as_png_but_still_shows():
    picture = Picture(svg(500_000, 900, ""), "vast")
    with pytest.raises(ValueError, match="SVG"):
        picture.png()
    assert "<img" in picture._repr_mimebundle_()["text/html"]


def test_saving_follows_the_ending(tmp_path):
    picture = Picture(svg(100, 40, text(5, 20, "ž")), "")
    picture.save(tmp_path / "a.SVG")
    picture.save(str(tmp_path / "a.png"))
    assert (tmp_path / "a.SVG").read_text(encoding="utf-8") == picture.svg
    assert opened((tmp_path / "a.png").read_bytes()).size == (200, 80)
    with pytest.raises(ValueError, match="a.jpg"):
        picture.save(tmp_path / "a.jpg")
    assert not (tmp_path / "a.jpg").exists()
