"""Choosing among the candidates. Each rule returns an attribute's position, or why none will do."""

import math
from statistics import fmean

import pandas as pd

from dtlearn.growing.candidates import ILLEGAL, Candidates
from dtlearn.growing.column import TOLERANCE
from dtlearn.growing.own import finite
from dtlearn.measures.costs import first_highest
from dtlearn.measures.information import gain_ratio, information_gain
from dtlearn.measures.splits import ratio
from dtlearn.nodes.dividing import branches
from dtlearn.nodes.tests import Multiway

NO_TEST = "no attribute offers a legal test"


def highest_score(candidates: Candidates) -> int | str:
    """The choice of ID3 and CART: the first attribute with the highest score."""
    if max(candidates.gains, default=ILLEGAL) == ILLEGAL:
        return NO_TEST
    return first_highest(scores(candidates))


def highest_guarded_score(candidates: Candidates) -> int | str:
    """The choice of C4.5: the highest gain ratio among the tests of at least average gain."""
    if not candidates.legal():
        return NO_TEST
    average = average_gain(candidates)
    if average is None:
        return "only many-valued attributes offer a test"
    best: int | str = "no test has any gain"
    highest = 0.0
    for position, (gain, score) in enumerate(zip(candidates.gains, scores(candidates))):
        if is_average_or_better(gain, average) and score > highest + TOLERANCE:
            best, highest = position, score
    return best


def is_average_or_better(gain: float, average: float) -> bool:
    """C4.5's guard against a high ratio with little gain. J48 allows a little slack."""
    return gain >= average - 0.001


def average_gain(candidates: Candidates) -> float | None:
    """The mean gain of the legal tests. Attributes with very many values are left out of it."""
    attributes, many = candidates.rows.table.schema.attributes, 0.3 * candidates.recipe.n_rows
    ordinary = [len(a.values) < many - TOLERANCE for a in attributes]
    gains = [candidates.gains[a] for a in candidates.legal() if ordinary[a] or not any(ordinary)]
    return fmean(gains) if gains else None


def scores(candidates: Candidates) -> list[float]:
    """Each attribute's score under the recipe; ILLEGAL if it has no legal test."""
    recipe, gains = candidates.recipe, candidates.gains
    if recipe.score is information_gain and not recipe.costs:
        return gains
    result, informations = list(gains), candidates.split_informations
    for a in candidates.legal():
        if recipe.costs:
            result[a] = finite(recipe.tradeoff(max(gains[a], 0), recipe.costs[a]), "tradeoff")
        elif recipe.score is gain_ratio and not math.isnan(informations[a]):
            result[a] = ratio(gains[a], informations[a])
        else:
            result[a] = own_score(candidates, a)
    return result


def own_score(candidates: Candidates, position: int) -> float:
    """The user's score on the node's rows. For a two-way test, the column holds the branches."""
    rows, test = candidates.rows, candidates.test(position)
    data, name = rows.frame(), test.attribute.name
    if not isinstance(test, Multiway):
        labels = [f"{c.relation} {c.value}" for c in map(test.condition, (0, 1))]
        data[name] = pd.Categorical.from_codes(branches(test, rows)[0], labels)
    if isinstance(data[name].dtype, pd.CategoricalDtype):  # spare the function empty groups
        data[name] = data[name].cat.remove_unused_categories()
    return finite(candidates.recipe.score(data, name, rows.table.schema.target.name), "score")
