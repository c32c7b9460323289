"""Hiding a row's values."""

import numpy as np
import pandas as pd
import pytest

import dtlearn as dt
from dtlearn.widgets.hiding import hiding_widget

PENGUINS = dt.load("penguins").dropna()


def gentoo():
    return hiding_widget(PENGUINS, "species", row=146, hide=["flipper_length_mm"])


def tick(widget, name, ticked=True):
    [key] = [k for k, c in widget.controls.items() if c.description == f"hide {name}"]
    widget.set(**{key: ticked})


def test_the_row_divides_as_the_training_rows_did():
    widget = gentoo()
    short = (PENGUINS["flipper_length_mm"] <= 206).mean()
    assert f"{short:.1%}" == "62.5%" and "62.5%" in widget.text and "37.5%" in widget.text
    assert "Predicted: Chinstrap" in widget.text and f"{short * 58 / 63:.0%}" in widget.text
    widget.set(method="likeliest")
    assert "37.5%" not in widget.text and f"{58 / 63:.0%}" in widget.text


def test_surrogates_step_in_one_after_another():
    widget = gentoo()
    widget.set(method="surrogate")
    for name, species in [("bill_depth_mm", "Gentoo"), ("body_mass_g", "Chinstrap")]:
        assert f"Surrogate: {name}" in widget.text and f"Predicted: {species}" in widget.text
        tick(widget, name)
    assert "Surrogate: island" in widget.text and "Predicted: Gentoo" in widget.text


def test_a_gap_off_the_path_changes_nothing():
    widget = gentoo()
    tick(widget, "flipper_length_mm", False)
    tick(widget, "sex")
    assert "reaches 1 leaf" in widget.text and "Predicted: Gentoo" in widget.text
    widget.set(row=0)
    assert "Predicted: Adelie" in widget.text and "Torgersen" in widget.text


def test_hiding_everything_gives_the_shares_at_the_root():
    widget = gentoo()
    for name in PENGUINS.columns[:-1]:
        tick(widget, name)
    assert {"44%", "36%", "20%"} <= set(widget.text.split("\n"))
    widget.set(method="surrogate")
    assert "No surrogate for" in widget.text


@pytest.mark.parametrize("name", ["vote", "soybean", "labor", "weather-nominal"])
def test_any_setting_draws_on_other_tables(name):
    data, random = dt.load(name), np.random.default_rng(0)
    widget = hiding_widget(data, data.columns[-1])
    for method in ["fractional", "likeliest", "surrogate"] * 3:
        boxes = {key: bool(random.integers(2)) for key in widget.controls if "hide" in key}
        widget.set(method=method, row=int(random.integers(len(data))), **boxes)
        assert "Predicted: " in widget.text


def test_names_stay_text():
    data = pd.DataFrame({"<b>": list("aabb") * 3, 7: list("xxyy") * 3})
    assert "<b>" in hiding_widget(data, 7, hide="<b>").text


@pytest.mark.parametrize("bad, why", [({"hide": ["wing"]}, "wing"), ({"row": 333}, "0 to 332")])
def test_bad_arguments(bad, why):
    with pytest.raises(ValueError, match=why):
        hiding_widget(PENGUINS, "species", **bad)
