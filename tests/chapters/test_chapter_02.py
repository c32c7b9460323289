"""The claims in the prose of chapter 02."""

import pytest

import dtlearn as dt
from dtlearn.data.made_up import truth_table
from dtlearn.plots.chance import noise_scores, unseen_accuracies
from dtlearn.plots.concepts import answers_plot
from dtlearn.plots.offers import offers_at

WEATHER = dt.load("weather-nominal")


def gains(tree, node=0, digits=4):
    return {offer.attribute: round(offer.score, digits) for offer in offers_at(tree, node)}


def test_the_weather_gains():
    tree = dt.id3(WEATHER, "play")
    assert list(gains(tree).values()) == [0.2467, 0.0292, 0.1518, 0.0481]
    under_sunny = gains(tree, {"outlook": "sunny"})
    assert under_sunny == {"temperature": 0.571, "humidity": 0.971, "windy": 0.02}
    assert offers_at(tree)[0].branches == [[3, 2], [0, 4], [2, 3]]
    assert round(dt.remainder([[2, 3], [4, 0], [3, 2]]), 4) == 0.6935
    assert [round(dt.entropy(c), 3) for c in ([3, 4], [6, 1])] == [0.985, 0.592]


def test_the_restaurant():
    tree = dt.id3(dt.load("restaurant"), "will_wait")
    assert (gains(tree, 0, 3)["patrons"], gains(tree)["type"]) == (0.541, 0)
    assert list(gains(tree, 2, 3).values()).count(0.252) == 5
    assert (tree.find(4).condition(), tree.find(4).node.weight) == ("type = french", 0)
    assert list(tree.find(3).node.counts) == [2, 2]


def test_sunburn():
    sunburn = dt.load("sunburn")
    tree = dt.id3(sunburn, "result")
    assert gains(tree) == {"hair": 0.4544, "height": 0.2657, "weight": 0.0157, "lotion": 0.3476}
    assert (round(dt.entropy(tree.root.counts), 4), tree.n_leaves) == (0.9544, 4)
    ratios = gains(dt.id3(sunburn, "result", score=dt.gain_ratio), digits=3)
    assert (ratios["hair"], ratios["lotion"]) == (0.323, 0.364)
    splits = [round(dt.split_information(sunburn, name), 3) for name in ("hair", "lotion")]
    assert splits == [1.406, 0.954]


def test_greedy_misses_the_switch():
    tree = dt.id3(truth_table(lambda switch, a, b: a if switch else b), "output")
    assert gains(tree, digits=3) == {"switch": 0, "a": 0.189, "b": 0.189}
    assert tree.n_leaves == 6


def test_the_contrary_tree_is_consistent_but_guesses_otherwise():
    contrary = dt.id3(WEATHER, "play", score=lambda *question: -dt.information_gain(*question))
    assert list(contrary.predict(WEATHER)) == list(WEATHER.play)
    ways = {"down": ["outlook", "humidity"], "across": ["windy", "temperature"]}
    assert "disagrees on 7." in answers_plot(dt.id3(WEATHER, "play"), rival=contrary, **ways).alt


def test_no_single_conjunction_fits_the_weather():
    yes = WEATHER[WEATHER.play == "yes"].drop(columns="play")
    assert (yes.nunique() == WEATHER[yes.columns].nunique()).all()  # so it can exclude no value


def test_noise_overtakes_outlook_at_five_values():
    four, five, fourteen = (noise_scores(WEATHER.play, k).mean() for k in (4, 5, 14))
    assert four["information gain"] < 0.2467 < five["information gain"]
    assert list(fourteen) == pytest.approx([0.9403, 0.2470], abs=5e-5)


def test_the_criteria_on_the_votes():
    votes = dt.load("vote").dropna()
    options = [{}, {"score": dt.gain_ratio}, {"impurity": dt.gini}]
    trees = [dt.id3(votes, "Class", **o) for o in [*options, {"impurity": dt.misclassification}]]
    assert len(votes) == 232
    assert [tree.n_leaves for tree in trees] == [16, 16, 16, 23]
    assert {tree.root.test.attribute.name for tree in trees} == {"physician-fee-freeze"}
    for tree in trees:
        *_, second, first = sorted(gains(tree).values())
        assert first > 1.25 * second


def test_starting_with_weight_takes_seven_leaves():
    def fewest(rows):
        if rows.result.nunique() < 2:
            return 1
        useful = [name for name in rows.columns[:-1] if rows[name].nunique() > 1]
        return min(leaves_after(rows, name) for name in useful)

    def leaves_after(rows, name):
        return sum(fewest(rows[rows[name] == value]) for value in rows[name].cat.categories)

    assert leaves_after(dt.load("sunburn"), "weight") == 7


def test_id3_overfits_the_loans():
    credit = dt.load("credit-g").select_dtypes("category")
    training, test = unseen_accuracies(credit, "class").mean()
    assert training > 0.99
    assert test < (credit["class"] == "good").mean() == 0.7
