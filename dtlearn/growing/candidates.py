"""The candidates at a node: the best test on each attribute, and its gain."""

from typing import NamedTuple

import numpy as np

from dtlearn.growing.missing import STRATEGIES
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.scanning import GAIN, SPLIT_INFORMATION, found_test, scan
from dtlearn.nodes.node import Node
from dtlearn.nodes.rows import Rows
from dtlearn.nodes.tests import Test

ILLEGAL = -np.inf  # the gain of an attribute that offers no legal test


class Candidates(NamedTuple):
    """What each attribute offers at one node, in the order of the columns."""

    gains: list[float]
    found: np.ndarray
    rows: Rows
    recipe: Recipe

    @property
    def split_informations(self) -> list[float]:
        return self.found[:, SPLIT_INFORMATION].tolist()

    def legal(self) -> list[int]:
        """The positions of the attributes that offer a legal test."""
        return [position for position, gain in enumerate(self.gains) if gain > ILLEGAL]

    def test(self, position: int) -> Test:
        """The best test on the attribute at this position."""
        searches = self.recipe.nominal, self.recipe.numeric
        return found_test(self.found, self.rows.table, position, searches)


def find_candidates(node: Node, rows: Rows, recipe: Recipe) -> Candidates:
    """Search every attribute for its best test on the rows of `node`."""
    table, y, weight = rows.table, rows.y, rows.weight
    sizes = weight if recipe.sizes_by_weight else rows.share
    if recipe.class_weights:  # a row matters as much as it costs to get wrong
        weight = weight * np.array(recipe.class_weights)[y]
    if not node.counts:  # squares of small deviations keep their precision
        y -= node.label
    columns = STRATEGIES[recipe.missing].columns(rows)
    targets, searches = (y, weight, sizes, len(node.counts) or 3), (recipe.nominal, recipe.numeric)
    found = scan(table, columns, targets, searches, recipe.impurity, recipe.min_leaf)
    return Candidates(found[:, GAIN].tolist(), found, rows, recipe)
