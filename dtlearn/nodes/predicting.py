"""From the nodes that rows reach to the answers for those rows."""

import numpy as np
import pandas as pd

from dtlearn.measures.costs import TIE
from dtlearn.nodes.node import Node, leading_to
from dtlearn.nodes.schema import Schema
from dtlearn.nodes.walking import flatten, spread


class Predictor:
    """A tree made ready to answer. `missing` is None for the tree's own way with unplaced rows."""

    def __init__(self, root: Node, schema: Schema, missing: str | None) -> None:
        self.schema, self.mixing = schema, missing != "likeliest"
        self.flat = flatten(root, fractional=missing is not None)
        nodes = self.flat.nodes
        self.labels = np.array([node.label for node in nodes])
        self.linear = any(node.model for node in nodes)
        self.tested = {node.test.attribute for node in nodes if node.test}
        self.tested |= {term.attribute for node in nodes if node.model for term in node.model.terms}
        self.used = self.tested | {
            s.test.attribute for node in nodes for s in node.surrogates or ()
        }
        self.unready = unready(nodes) & (missing is None)
        self.classes = pd.Index(schema.classes, tupleize_cols=False)
        if schema.classes:
            self.proportions = proportions(nodes)
            self.support = (
                np.array([*map(schema.support, nodes, self.proportions)])
                if schema.loss or schema.own_labels
                else self.proportions
            )

    def mixed(
        self, answers: np.ndarray, cells: np.ndarray, stops: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that stopped short of a leaf, their answers, and their likeliest nodes."""
        rows = np.flatnonzero(self.flat.inner[stops])
        if len(rows) == 0:
            return rows, answers[:0], rows
        mix, likeliest = spread(self.flat, cells, rows, answers)
        return rows, mix if self.mixing else answers[likeliest], likeliest

    def probabilities(self, cells: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Each row's class proportions."""
        result = self.proportions.take(stops, axis=0)
        rows, mix, _ = self.mixed(self.proportions, cells, stops)
        result[rows] = mix
        return result

    def predictions(self, cells: np.ndarray, stops: np.ndarray) -> pd.Index | np.ndarray:
        """Each row's class or number."""
        result = self.labels[stops]
        if self.schema.classes:
            rows, support, _ = self.mixed(self.support, cells, stops)
            highest = support.max(axis=1, keepdims=True)
            result[rows] = (support >= highest - TIE * np.abs(highest)).argmax(axis=1)
            return self.classes.take(result)
        rows, mix, likeliest = self.mixed(self.labels[:, None].copy(), cells, stops)
        result[rows] = mix[:, 0]
        if self.linear:
            ends = stops.copy()
            ends[rows] = likeliest
            for end, group in pd.Series(ends).groupby(ends).indices.items():
                node = self.flat.nodes[end]
                result[group] = node.model.predict(cells[:, group]) if node.model else node.label
        return result


def unready(nodes: list[Node]) -> np.ndarray:
    """For nodes listed parents first: are there surrogates yet to be found at or below each?"""
    waiting = leading_to(nodes, lambda node: node.surrogates is None)
    return np.array([node in waiting for node in nodes])


def proportions(nodes: list[Node]) -> np.ndarray:
    """The class proportions of nodes listed level by level; an empty leaf has its parent's."""
    counts = [nodes[0].counts]
    for position, node in enumerate(nodes):
        counts += [child.counts if child.weight else counts[position] for child in node.children]
    table = np.array(counts)
    return table / table.sum(axis=1, keepdims=True)
