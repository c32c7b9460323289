import re

import pytest

import dtlearn as dt
from dtlearn.widgets.criterion import CRITERIA, RIGHT, criterion_widget


def test_gain_and_gain_ratio_part_at_the_root_of_sunburn():
    widget = criterion_widget(dt.load("sunburn"), "result")
    assert "diverge in 1 place" in widget.text and "8 rows at the root" in widget.text
    assert "hair\n0.4544\nlotion\n0.3476" in widget.text
    assert "lotion\n0.3642\nhair\n0.3233" in widget.text
    widget.set(left="Gain ratio")
    assert "The trees are the same" in widget.text


def test_a_click_in_either_tree_scores_that_trees_rows():
    widget = criterion_widget(dt.load("sunburn"), "result")
    widget.click(1)
    assert "4 rows at hair = blonde" in widget.text
    widget.click(RIGHT + 1)
    assert "5 rows at lotion = no" in widget.text
    widget.set(right="Gini")
    assert "8 rows at the root" in widget.text


def test_each_criterion_shows_its_score_for_the_others_choice():
    widget = criterion_widget(dt.load("restaurant"), "will_wait")
    assert "type\n0.5000" in widget.text and "type\n0.3333" in widget.text


def test_next_visits_every_difference():
    widget = criterion_widget(dt.load("vote").dropna(), "Class", right="Gini")
    for name in ("Gini", "Gain ratio"):
        widget.set(right=name)
        assert "diverge in 1 place" in widget.text and "for the 20 rows" in widget.text
    widget.set(right="Misclassification")
    first = widget.text
    widget.press("next")
    second = widget.text
    widget.press("next")
    assert widget.text == first != second
    assert first.count("0.0000") == second.count("0.0000") == 4


def test_your_own_functions_join_the_menus():
    weather = dt.load("weather-nominal")
    widget = criterion_widget(
        weather, "play", impurity=lambda c: 10 * dt.entropy(c), score=lambda d, a, t: len(a)
    )
    assert "Your score: " in widget.text and "temperature\n11.0000" in widget.text
    widget.set(right="Your impurity")
    assert "The trees are the same" in widget.text and "outlook\n2.4675" in widget.text


@pytest.mark.parametrize("learner", [dt.cart, dt.c45])
def test_other_learners_with_numbers_and_missing_values(learner):
    widget = criterion_widget(dt.load("heart-cleveland"), "disease", learner=learner, max_depth=2)
    for name in CRITERIA:
        widget.set(right=name)
        assert f"{name}: " in widget.text
        for node in re.findall(r'data-node="(\d+)"', widget.svg)[::3]:
            widget.click(int(node))
            assert "Scores for the" in widget.text


def test_an_impurity_that_bends_the_wrong_way_scores_below_zero():
    widget = criterion_widget(dt.load("sunburn"), "result", impurity=lambda c: -dt.entropy(c))
    assert "weight\n-0.0157" in widget.text


def test_a_leaf_says_why_it_makes_no_test():
    widget = criterion_widget(dt.load("weather-nominal"), "play", max_depth=1)
    widget.click(1)
    assert "A leaf in this tree: it is at max_depth." in widget.text


def test_an_unknown_criterion_is_named():
    with pytest.raises(ValueError, match="Right cannot be 'Twoing'"):
        criterion_widget(dt.load("sunburn"), "result", right="Twoing")
