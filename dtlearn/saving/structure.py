"""The nodes of a file: a flat list, so that depth is no obstacle.

The kernels that walk a tree check no bounds, so every position and length is checked here.
"""

import math
from collections.abc import Mapping
from typing import Any, cast

from dtlearn.nodes.linear import Linear, Term
from dtlearn.nodes.node import Node, Surrogate, walk
from dtlearn.nodes.schema import Schema
from dtlearn.nodes.tests import Cut, Subset
from dtlearn.saving.fields import Field, written_number
from dtlearn.saving.questions import read_codes, read_test, written_test


def written_nodes(root: Node) -> list[dict[str, Any]]:
    numbers = {node: number for number, node in enumerate(walk(root))}
    return [written_node(node, numbers) for node in numbers]


def written_node(node: Node, numbers: Mapping[Node, int]) -> dict[str, Any]:
    fields = {
        "weight": float(node.weight),
        "counts": [*map(float, node.counts)],
        "label": int(node.label) if len(node.counts) else float(node.label),
        "risk": written_number(node.risk),
        "reason": node.reason,
        "model": written_model(node.model) if node.model else None,
        "test": written_test(node.test) if node.test else None,
    }
    if node.test:
        fields["children"] = [numbers[child] for child in node.children]
        fields["shares"] = [*map(float, node.shares)]
        fields["surrogates"] = [
            {"test": written_test(test), "agreement": float(agreement)}
            for test, agreement in node.surrogates or ()
        ]
    return fields


def written_model(model: Linear) -> dict[str, Any]:
    terms = [
        {
            "attribute": term.attribute.column,
            "coefficient": float(term.coefficient),
            "values": [*map(int, term.codes)],
            "if_missing": float(term.usual),
        }
        for term in model.terms
    ]
    return {"intercept": float(model.intercept), "terms": terms}


def read_nodes(listed: Field, schema: Schema, two_way: bool) -> Node:
    """The root. Built from the last node back, so that a node's children are ready before it."""
    fields = listed.items()
    orphans: dict[int, Node] = {}
    for number, field in reversed(list(enumerate(fields))):
        node = read_leaf(field, schema)
        if field.optional("test"):
            add_branches(node, field, schema, orphans)
            field["children"].require(not two_way or len(node.children) == 2, "a list of 2")
        orphans[number] = node
    listed.require(list(orphans) == [0], "one tree, in which every node but the first is a child")
    fields[0]["weight"].require(orphans[0].weight > 0, "above 0")
    return orphans[0]


def read_leaf(field: Field, schema: Schema) -> Node:
    weight, counts = field["weight"].number(0), field["counts"].amounts(len(schema.classes))
    if counts:
        field["counts"].require(math.isclose(sum(counts), weight), f"{weight:g} in sum")
    label = field["label"].position(len(counts)) if counts else field["label"].number()
    node = Node(weight, list(counts), label, field["risk"].extended(), field["reason"].of(str))
    if model := field.optional("model"):
        model.require(not counts, "null in a classification tree")
        terms = tuple(read_term(term, schema) for term in model["terms"].items())
        node.model = Linear(model["intercept"].number(), terms)
    return node


def read_term(field: Field, schema: Schema) -> Term:
    attribute = schema.attributes[field["attribute"].position(len(schema.attributes))]
    field["values"].items(None if attribute.nominal else 0)
    codes = read_codes(field["values"], attribute) if attribute.nominal else ()
    return Term(field["coefficient"].number(), attribute, codes, field["if_missing"].number())


def add_branches(node: Node, field: Field, schema: Schema, orphans: dict[int, Node]) -> None:
    """Give a node its test, and its children from among the nodes that have no parent yet."""
    test = read_test(field["test"], schema.attributes, ("cut", "multiway", "equals", "subset"))
    field["test"].require(not (isinstance(test, Cut) and test.flipped), "a cut that is not flipped")
    node.test, node.children = test, []
    for child in field["children"].items(test.n_branches):
        child.require(child.of(int) in orphans, "the number of a later node with no other parent")
        node.children.append(orphans.pop(child.value))
    below = sum(child.weight for child in node.children)
    field["weight"].require(0 < below <= node.weight * (1 + 1e-6), "at least its children's, not 0")
    node.shares = field["shares"].amounts(test.n_branches, most=1)
    total = sum(node.shares)
    field["shares"].require(total == 0 or math.isclose(total, 1), "0 or 1 in sum")
    node.surrogates = [
        Surrogate(
            cast(Cut | Subset, read_test(entry["test"], schema.attributes, ("cut", "subset"))),
            entry["agreement"].number(0, 1 + 1e-6),
        )
        for entry in field["surrogates"].items(None if test.n_branches == 2 else 0)
    ]
