"""The missing rate against each strategy, and the gaps that it makes."""

import pytest
from pytest import approx

import dtlearn as dt
from dtlearn.evaluation.gaps import with_gaps
from dtlearn.widgets.strategies import strategies_widget

VOTE = dt.load("vote").dropna()


def test_gaps_come_at_the_rate_asked_and_spare_the_target():
    for seed in range(5):
        few, many = (with_gaps(VOTE, "Class", rate, seed=seed).isna() for rate in (0.1, 0.4))
        assert many.drop(columns="Class").mean(axis=None) == approx(0.4, abs=0.03)
        assert (few <= many).all(axis=None) and not many["Class"].any()
    assert not VOTE.isna().any(axis=None)


def test_a_rate_for_each_class():
    gaps = with_gaps(VOTE, "Class", {"republican": 1, "democrat": 0}).isna().sum(axis=1)
    assert (gaps == 16 * (VOTE["Class"] == "republican")).all()


@pytest.mark.parametrize(
    "rate, why", [(30, "0 to 1"), (-0.1, "negative"), ({"democrat": 0.1}, "republican")]
)
def test_bad_rates(rate, why):
    with pytest.raises(ValueError, match=why):
        with_gaps(VOTE, "Class", rate)


def test_each_control_changes_the_picture():
    iris = dt.load("iris")
    widget, seen = strategies_widget(iris, "class", repeats=1), set()
    for pattern in ["at random", "by class"]:
        for rate in [0.1, 0.3, 0.5]:
            widget.set(pattern=pattern, rate=rate)
            seen.add(widget.text)
    assert len(seen) == 6
    widget.set(rate=0.0)
    training, test = dt.holdout(iris, "class")
    tree = dt.c45(training, "class", binary=True, raising=False)
    assert widget.text.count(f"{(tree.predict(test) != test['class']).mean():.1%}") == 6


def test_dropping_may_leave_no_rows():
    widget = strategies_widget(dt.load("labor"), "class", repeats=1)
    assert "no row left in 1 of 1" in widget.text
