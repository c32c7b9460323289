"""The claims of the chapter on missing values that no output beside them shows."""

import re

import pandas as pd
from pytest import approx

import dtlearn as dt
from dtlearn.widgets.strategies import COLOURS, RATES, strategies_widget


def test_the_smudged_day():
    weather = dt.load("weather-nominal")
    assert weather.loc[11, "outlook"] == "overcast"
    assert dt.entropy([5, 8]) == approx(0.961, abs=5e-4)
    assert dt.information_gain(weather.drop(11), "outlook", "play") == approx(0.214, abs=5e-4)
    assert dt.entropy([5, 3, 5, 1]) == approx(1.809, abs=5e-4)
    assert dt.gain_ratio(weather, "outlook", "play") == approx(0.156, abs=5e-4)


def test_temperature_alone_stands_in_for_humidity():
    weather = dt.load("weather-nominal").drop(columns="outlook")
    [(test, agreement)] = dt.cart(weather, "play", max_depth=1).complete().root.surrogates
    assert test.attribute.name == "temperature" and agreement == approx(11 / 14)


def test_no_chinstrap_is_from_biscoe():
    assert "Biscoe" not in set(dt.load("penguins").query("species == 'Chinstrap'")["island"])


def test_what_to_notice_about_the_strategies():
    widget = strategies_widget(dt.load("vote").dropna(), "Class")

    def errors(pattern, rate):
        widget.set(pattern=pattern, rate=rate)
        means = re.findall(r"^(\d+\.\d)%$", widget.text, re.MULTILINE)
        return pd.Series(map(float, means), list(COLOURS)[-len(means) :])

    assert errors("at random", 0.2)["drop"] > 40
    errors("at random", 0.3)
    assert "no row left in 6 of 8" in widget.text
    for rate in RATES[1:]:
        random, by_class = errors("at random", rate), errors("by class", rate)
        assert rate > 0.3 or random.idxmin() == "surrogate"
        close = random[["value", "commonest", "fractional"]]
        assert close.max() - close.min() < 3
        assert by_class["value"] <= 6.1 and by_class["commonest"] < 8
        for table in (random, by_class):
            assert rate < 0.2 or table.drop("drop", errors="ignore").idxmax() == "class"
    assert random.idxmin() != "surrogate"
    assert by_class[["fractional", "surrogate"]].min() > 30


def test_first_review_question():
    table = pd.DataFrame({"a": [*"xxxyyy", *[None] * 6], "class": [*"pppnnn"] * 2})
    assert dt.information_gain(table, "a", "class") == approx(0.5)
    assert dt.gain_ratio(table, "a", "class") == approx(1 / 3)
