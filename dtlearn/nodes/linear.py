"""The linear model in a leaf of a model tree."""

from typing import NamedTuple

import numpy as np

from dtlearn.nodes.attributes import Attribute


class Term(NamedTuple):
    """A coefficient times a number, or times 1 when a nominal value is among `codes`."""

    coefficient: float
    attribute: Attribute
    codes: tuple[int, ...] = ()
    usual: float = 0.0  # multiplies the coefficient when the cell is missing, new or infinite

    def inputs(self, cells: np.ndarray) -> np.ndarray:
        """What the coefficient multiplies, for each of the attribute's cells."""
        numbers = np.isin(cells, self.codes) if self.attribute.nominal else cells
        return np.where(np.isfinite(cells), numbers, self.usual)


class Linear(NamedTuple):
    """An intercept plus a sum of terms."""

    intercept: float
    terms: tuple[Term, ...] = ()

    def predict(self, cells: np.ndarray) -> np.ndarray:
        """The model's value for each row; `cells` has a line for each attribute."""
        total = np.full(cells.shape[1], self.intercept)
        for term in self.terms:
            total += term.coefficient * term.inputs(cells[term.attribute.column])
        return total
