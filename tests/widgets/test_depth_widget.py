import pytest

import dtlearn as dt
from dtlearn.data.planes import points
from dtlearn.drawing.palette import MARK
from dtlearn.widgets.depth import depth_widget


def test_every_control():
    widget = depth_widget(points("corner", 100), "colour", test=points("corner", 300, seed=1))
    assert "3 regions · training error 0.0%" in widget.text
    dots = widget.svg.count("<circle")
    widget.set(dots="test")
    assert widget.svg.count("<circle") == dots + 200
    assert MARK not in widget.svg
    widget.click(4)
    assert MARK in widget.svg
    widget.set(depth=0)
    assert "1 region ·" in widget.text and MARK not in widget.svg


def test_two_attributes_of_a_wider_table():
    iris = dt.load("iris")
    assert "sepalwidth" in depth_widget(iris, "class").text
    petals = depth_widget(iris, "class", attributes=["petalwidth", "petallength"], test=iris)
    assert "3 regions · training error 4.0%" in petals.text and "sepal" not in petals.text
    with pytest.raises(ValueError, match="two numeric"):
        depth_widget(iris, "class", attributes=["petalwidth", "class"])
