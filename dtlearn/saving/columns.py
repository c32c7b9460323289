"""The part of a file that describes the attributes and the target."""

from typing import Any, cast, get_args

from dtlearn.nodes.attributes import MISSING, Attribute, Kind
from dtlearn.nodes.schema import Schema
from dtlearn.saving.fields import Field
from dtlearn.saving.values import read_value, written_value


def written_schema(schema: Schema) -> dict[str, Any]:
    return {
        "target": written_column(schema.target),
        "loss": schema.loss,
        "leaves_vote": schema.own_labels,
        "attributes": [*map(written_column, schema.attributes)],
    }


def written_column(attribute: Attribute) -> dict[str, Any]:
    return {
        "name": written_value(attribute.name),
        "kind": attribute.kind,
        "values": [*map(written_value, attribute.values)],
        "missing_is_value": attribute.missing_is_value,
    }


def read_schema(file: Field) -> Schema:
    target = read_column(file["target"], -1)
    file["target"].require(target.values or target.kind == "number", "classes or a number")
    file["target"]["missing_is_value"].require(not target.missing_is_value, "false")
    attributes = tuple(read_column(f, i) for i, f in enumerate(file["attributes"].items()))
    names = {attribute.name for attribute in attributes}
    file["attributes"].require(len(names) == len(attributes), "columns with different names")
    if loss := file.optional("loss"):
        loss.require(target.nominal, "null in a regression tree")
    vote = file["leaves_vote"].of(bool)
    return Schema(attributes, target, loss.matrix(len(target.values)) if loss else None, vote)


def read_column(field: Field, position: int) -> Attribute:
    kind = cast(Kind, field["kind"].one_of(get_args(Kind)))
    listed, missing_is_value = field["values"], field["missing_is_value"].of(bool)
    values = tuple(map(read_value, listed.items(None if kind == "nominal" else 0)))
    seen = values
    if missing_is_value and kind == "nominal":
        listed.require(listed.value[-1:] == [MISSING], f"a list that ends in {MISSING!r}")
        seen = values[:-1]
    listed.require(len(set(seen)) == len(seen), "a list without repeats")
    return Attribute(read_value(field["name"]), position, kind, values, missing_is_value)
