"""The learner's settings in a file. A file can only pick its functions from the tables here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from dtlearn.growing.choosing import highest_guarded_score, highest_score
from dtlearn.growing.cuts import C45_CUTS, CART_CUTS
from dtlearn.growing.leaves import class_leaf, mean_leaf, median_leaf
from dtlearn.growing.medians import MEDIAN_CUTS, MEDIAN_SUBSETS
from dtlearn.growing.missing import STRATEGIES
from dtlearn.growing.recipe import Recipe
from dtlearn.growing.subsets import SUBSETS
from dtlearn.growing.values import MULTIWAY, ONE_AGAINST_REST
from dtlearn.measures.costs import gini_with_loss, loss_gini, majority, nunez, tan_schlimmer
from dtlearn.measures.impurity import entropy, gini, misclassification, variance
from dtlearn.measures.information import gain_ratio, information_gain
from dtlearn.nodes.schema import Schema
from dtlearn.saving.fields import Field, written_number

# Each method is a leaf, a search on nominal attributes and one on numbers that work together.
CLASS_METHODS = {
    "id3": (class_leaf, MULTIWAY, None),
    "c45": (class_leaf, MULTIWAY, C45_CUTS),
    "c45_binary": (class_leaf, ONE_AGAINST_REST, C45_CUTS),
    "cart": (class_leaf, SUBSETS, CART_CUTS),
}
NUMBER_METHODS = {
    "means": (mean_leaf, SUBSETS, CART_CUTS),
    "medians": (median_leaf, MEDIAN_SUBSETS, MEDIAN_CUTS),
}
CHOICES = {"highest": highest_score, "highest_above_average_gain": highest_guarded_score}
CLASS_IMPURITIES = {"entropy": entropy, "gini": gini, "misclassification": misclassification}
NUMBER_IMPURITIES = {"variance": variance}
FUNCTIONS: dict[str, Mapping[str, Callable[..., Any]]] = {
    "impurity": CLASS_IMPURITIES | NUMBER_IMPURITIES,
    "score": {"information_gain": information_gain, "gain_ratio": gain_ratio},
    "label": {"majority": majority},
    "tradeoff": {"tan_schlimmer": tan_schlimmer, "nunez": nunez},
}
LIMITS = ("min_split", "min_leaf")
OPTIONAL_LIMITS = ("max_depth", "min_gain", "min_risk")


@dataclass(frozen=True)
class OwnFunction:
    """Stands in a loaded tree for a function of the user's, whose code a file never holds."""

    role: str
    name: str

    def __call__(self, *arguments: Any) -> NoReturn:
        raise ValueError(
            f"This needs your own {self.role} function {self.name!r}, and a saved tree holds only "
            f"its name. Use dt.load_tree(path, functions={{{self.role!r}: your_function}})."
        )


def written_recipe(recipe: Recipe) -> dict[str, Any]:
    limits = {name: getattr(recipe, name) for name in LIMITS + OPTIONAL_LIMITS}
    parts = recipe.leaf, recipe.nominal, recipe.numeric
    return {
        "name": recipe.learner,
        "method": name_in(CLASS_METHODS | NUMBER_METHODS, parts),
        "choice": name_in(CHOICES, recipe.choose),
        **{role: written_function(getattr(recipe, role), role) for role in FUNCTIONS},
        "missing": recipe.missing,
        "class_weights": recipe.class_weights,
        "costs": recipe.costs,
        **{name: None if n is None else written_number(n) for name, n in limits.items()},
        "sizes_by_weight": recipe.sizes_by_weight,
        "rows": recipe.n_rows,
    }


def name_in(table: Mapping[str, Any], part: Any) -> str | None:
    return next((name for name, known in table.items() if known == part), None)


def written_function(function: Any, role: str) -> dict[str, Any] | None:
    if function is None:
        return None
    if name := name_in(FUNCTIONS[role], function):
        return {"name": name}
    if isinstance(function, OwnFunction):
        return {"name": "own", "called": function.name}
    if isinstance(function, partial) and not function.args:
        if function.func is loss_gini:
            return {"name": "gini_with_loss", "loss": function.keywords["loss"]}
        if function.func is nunez and list(function.keywords) == ["w"]:
            return {"name": "nunez_with_w", "w": float(function.keywords["w"])}
    return {"name": "own", "called": getattr(function, "__name__", type(function).__name__)}


def read_recipe(field: Field, schema: Schema) -> Recipe:
    methods: Mapping[str, tuple] = CLASS_METHODS if schema.classes else NUMBER_METHODS
    leaf, nominal, numeric = methods[field["method"].one_of(methods)]
    cuttable = numeric or all(attribute.nominal for attribute in schema.attributes)
    field["method"].require(cuttable, "one that can cut numbers")
    settings: dict[str, Any] = {name: field[name].extended() for name in LIMITS}
    for name in OPTIONAL_LIMITS:
        settings[name] = limit.extended() if (limit := field.optional(name)) else None
    for name, things in (("class_weights", schema.classes), ("costs", schema.attributes)):
        settings[name] = listed.amounts(len(things)) if (listed := field.optional(name)) else None
    for role in FUNCTIONS:
        unset = role == "label" and not field.optional(role)
        settings[role] = None if unset else read_function(field[role], role, schema)
    strategies = [name for name in STRATEGIES if schema.classes or name != "class"]
    return Recipe(
        learner=field["name"].of(str),
        leaf=leaf,
        nominal=nominal,
        numeric=numeric,
        choose=CHOICES[field["choice"].one_of(CHOICES)],
        missing=field["missing"].one_of(strategies),
        sizes_by_weight=field["sizes_by_weight"].of(bool),
        n_rows=int(field["rows"].number(0)),
        **settings,
    )


def read_function(field: Field, role: str, schema: Schema) -> Callable[..., Any]:
    name, table = field["name"].of(str), FUNCTIONS[role]
    if name == "own":
        return OwnFunction(role, field["called"].of(str))
    if name == "nunez_with_w" and role == "tradeoff":
        return partial(nunez, w=field["w"].number())
    if name == "gini_with_loss" and role == "impurity" and schema.classes:
        return gini_with_loss(field["loss"].matrix(len(schema.classes)))
    if role == "impurity":
        table = CLASS_IMPURITIES if schema.classes else NUMBER_IMPURITIES
    return table[field["name"].one_of(table)]
