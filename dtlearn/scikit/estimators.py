"""The learners as scikit-learn estimators. Each takes its learner's options as parameters.

The option `score` is called `attribute_score`, since an estimator has a method `score`.
"""

from typing import Any, Self

from dtlearn.growing.recipe import Score, Tradeoff
from dtlearn.learners.c45 import c45
from dtlearn.learners.cart import Alpha, cart, regression_tree
from dtlearn.learners.model_tree import model_tree
from dtlearn.measures.bounds import Bound
from dtlearn.measures.costs import Label, Loss, tan_schlimmer
from dtlearn.measures.counts import Impurity
from dtlearn.measures.impurity import entropy, gini
from dtlearn.measures.information import gain_ratio, information_gain
from dtlearn.scikit.adapting import TreeClassifier, TreeRegressor


class C45Classifier(TreeClassifier):
    """C4.5 as a scikit-learn classifier. The parameters are those of `dt.c45`."""

    learner = staticmethod(c45)

    def __init__(
        self,
        *,
        confidence: float = 0.25,
        z: float | None = None,
        bound: Bound | None = None,
        min_leaf: float = 2,
        prune: bool = True,
        raising: bool = True,
        binary: bool = False,
        impurity: Impurity = entropy,
        attribute_score: Score = gain_ratio,
        label: Label | None = None,
        max_depth: int | None = None,
        min_gain: float | None = None,
        missing: str = "fractional",
        costs: Any = None,
        tradeoff: Tradeoff = tan_schlimmer,
    ) -> None:
        self.confidence = confidence
        self.z = z
        self.bound = bound
        self.min_leaf = min_leaf
        self.prune = prune
        self.raising = raising
        self.binary = binary
        self.impurity = impurity
        self.attribute_score = attribute_score
        self.label = label
        self.max_depth = max_depth
        self.min_gain = min_gain
        self.missing = missing
        self.costs = costs
        self.tradeoff = tradeoff


class CARTClassifier(TreeClassifier):
    """CART as a scikit-learn classifier. The parameters are those of `dt.cart`."""

    learner = staticmethod(cart)

    def __init__(
        self,
        *,
        impurity: Impurity = gini,
        alpha: Alpha = 0,
        min_split: int = 2,
        min_leaf: int = 1,
        max_depth: int | None = None,
        min_gain: float | None = None,
        loss: Loss | None = None,
        label: Label | None = None,
        attribute_score: Score = information_gain,
        missing: str = "surrogate",
        costs: Any = None,
        tradeoff: Tradeoff = tan_schlimmer,
        risk: str = "errors",
        folds: int = 10,
        seed: int = 0,
    ) -> None:
        self.impurity = impurity
        self.alpha = alpha
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.min_gain = min_gain
        self.loss = loss
        self.label = label
        self.attribute_score = attribute_score
        self.missing = missing
        self.costs = costs
        self.tradeoff = tradeoff
        self.risk = risk
        self.folds = folds
        self.seed = seed


class CARTRegressor(TreeRegressor):
    """`dt.regression_tree`, but `min_leaf` starts at 1, so that a weight of 2 is two rows."""

    learner = staticmethod(regression_tree)

    def __init__(
        self,
        *,
        error: str = "squared",
        alpha: Alpha = 0,
        min_split: int = 2,
        min_leaf: int = 1,
        max_depth: int | None = None,
        min_gain: float | None = None,
        missing: str = "surrogate",
        folds: int = 10,
        seed: int = 0,
    ) -> None:
        self.error = error
        self.alpha = alpha
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.max_depth = max_depth
        self.min_gain = min_gain
        self.missing = missing
        self.folds = folds
        self.seed = seed


class ModelTreeRegressor(TreeRegressor):
    """A model tree as a scikit-learn regressor. The parameters are those of `dt.model_tree`."""

    learner = staticmethod(model_tree)

    def __init__(
        self,
        *,
        min_leaf: int = 4,
        prune: bool = True,
        smoothing: float = 15,
        max_depth: int | None = None,
    ) -> None:
        self.min_leaf = min_leaf
        self.prune = prune
        self.smoothing = smoothing
        self.max_depth = max_depth

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Grow the tree. There is no `sample_weight`, which promises that 2 counts as two rows.

        A model tree sets its parameters against the rows that it really has.
        """
        return super().fit(X, y)
