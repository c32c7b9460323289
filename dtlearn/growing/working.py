"""The working behind the choice of a test, as a table."""

import math

import pandas as pd

from dtlearn.growing.candidates import ILLEGAL, Candidates, find_candidates
from dtlearn.growing.choosing import (
    average_gain,
    highest_guarded_score,
    is_average_or_better,
    scores,
)
from dtlearn.growing.cuts import C45_CUTS
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.scanning import ANY_GAIN
from dtlearn.growing.thresholds import lower_thresholds
from dtlearn.measures.costs import TIE
from dtlearn.measures.information import gain_ratio, information_gain
from dtlearn.measures.splits import ratio
from dtlearn.nodes.node import Node
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import Multiway, Test


def test_on(position: int, candidates: Candidates, training: Rows) -> Test:
    """An attribute's best test, with the threshold that the finished tree would show."""
    test = candidates.test(position)
    if candidates.recipe.numeric == C45_CUTS:
        lower_thresholds([test], training)
    return test


def candidate_table(node: Node, rows: Rows, training: Rows, recipe: Recipe) -> pd.DataFrame:
    """A line for each attribute: its best test at this node, its scores, and the verdict."""
    if node.weight == 0:
        raise ValueError("No training row reaches this node, so there is nothing to score.")
    candidates = find_candidates(node, rows, recipe)
    gains, informations = candidates.found[:, ANY_GAIN].tolist(), candidates.split_informations
    tests = [
        "" if math.isnan(gain) else wording(test_on(a, candidates, training))
        for a, gain in enumerate(gains)
    ]
    table: dict[str, list] = {"test": tests, "gain": gains}
    if recipe.learner in ("id3", "c45"):
        table |= {
            "split information": informations,
            "gain ratio": [*map(ratio, gains, informations)],
        }
    if recipe.costs:
        table["cost"] = list(recipe.costs)
    scored = scores(candidates)
    shown = (information_gain, gain_ratio) if "gain ratio" in table else (information_gain,)
    if recipe.costs or recipe.score not in shown:
        table["score"] = [math.nan if score == ILLEGAL else score for score in scored]
    table["verdict"] = verdicts(candidates, scored)
    names = [attribute.name for attribute in rows.table.schema.attributes]
    return pd.DataFrame(table, index=pd.Index(names, name="attribute", tupleize_cols=False))


def wording(test: Test) -> str:
    """A test in a few words."""
    return "by value" if isinstance(test, Multiway) else " ".join(test.condition(0)[1:])


def verdicts(candidates: Candidates, scored: list[float]) -> list[str]:
    """For each attribute, that it is the best or why it cannot be; empty if it simply lost."""
    best = candidates.recipe.choose(candidates)
    guarded = candidates.recipe.choose is highest_guarded_score
    average = average_gain(candidates) if guarded else None

    def verdict(a: int) -> str:
        if candidates.gains[a] == ILLEGAL:
            numeric = not candidates.rows.table.schema.attributes[a].nominal
            if numeric and not math.isnan(candidates.found[a, ANY_GAIN]):
                return "no gain after the penalty for many cuts"
            return "too few rows in its branches"
        if average is not None and not is_average_or_better(candidates.gains[a], average):
            return "below the average gain"
        if isinstance(best, str):
            return best
        tied = math.isclose(scored[a], scored[best], rel_tol=TIE)
        return "best" if a == best else "tied; the first column wins" * tied

    return [verdict(a) for a in range(len(scored))]
