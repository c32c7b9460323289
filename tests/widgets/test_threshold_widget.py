import pandas as pd
import pytest

import dtlearn as dt
from dtlearn.widgets.threshold import threshold_widget


def test_the_cut_worked_by_hand():
    widget = threshold_widget(dt.load("weather-numeric"), "play")
    widget.set(threshold=71.5)
    for words in ("≤ 71.5: 6 rows", "> 71.5: 8 rows", "Gain = 0.001", "− 6/14 × 0.918"):
        assert words in widget.text
    assert widget.svg.count("<circle") == 14 + 2 + 1  # rows, legend, the point on the curve
    widget.set(threshold=72)
    assert "≤ 72: 8 rows" in widget.text
    widget.set(threshold=85)
    assert "> 85: 0 rows" in widget.text and "Gain = 0.000" in widget.text


@pytest.mark.parametrize(("impurity", "gain"), [(dt.entropy, "0.918"), (dt.gini, "0.333")])
def test_another_attribute_and_its_best_cut(impurity, gain):
    widget = threshold_widget(dt.load("iris"), "class", impurity=impurity)
    widget.set(attribute="petalwidth")
    widget.press("best")
    assert "≤ 0.8: 50 rows" in widget.text and f"Gain = {gain}" in widget.text


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1, 1_700_000_000), (1e6, 0), (1, -20)])
def test_any_scale(scale, offset):
    values = [offset + scale * v for v in (1, 2, 3, 7, 8, 9)] + [None]
    widget = threshold_widget(pd.DataFrame({"R&D <5": values, "y": list("aaabbbb")}), "y")
    widget.press("best")
    assert "Gain = 1.000" in widget.text and "R&D <5" in widget.text


def test_a_table_without_numbers_is_refused():
    with pytest.raises(ValueError, match="no numeric attribute"):
        threshold_widget(dt.load("weather-nominal"), "play")
