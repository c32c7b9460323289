"""A whole file: the parts of a tree as strict JSON, and back."""

import json
from typing import Any, NamedTuple, NoReturn

from dtlearn.growing.recipe import Recipe
from dtlearn.nodes.node import Node
from dtlearn.nodes.schema import Schema
from dtlearn.saving.columns import read_schema, written_schema
from dtlearn.saving.fields import Field, written_number
from dtlearn.saving.settings import read_recipe, written_recipe
from dtlearn.saving.structure import read_nodes, written_nodes

FORMAT, VERSION = "dtlearn-tree", 1
MAX_BYTES = 250_000_000


class Parts(NamedTuple):
    """All of a tree but its training rows."""

    root: Node
    schema: Schema
    recipe: Recipe
    alpha: float | None


def written(parts: Parts) -> bytes:
    """The file's contents, with a line for each attribute and each node."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "learner": written_recipe(parts.recipe),
        "alpha": None if parts.alpha is None else written_number(parts.alpha),
        **written_schema(parts.schema),
        "nodes": written_nodes(parts.root),
    }
    one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def laid_out(name: str, value: Any) -> str:
        if name in ("attributes", "nodes"):
            return f'"{name}": [\n  ' + ",\n  ".join(map(one_line, value)) + "\n]"
        return f'"{name}": {one_line(value)}'

    text = "{\n" + ",\n".join(laid_out(*entry) for entry in document.items()) + "\n}\n"
    return text.encode("utf-8", errors="backslashreplace")


def read(content: bytes, name: str) -> Parts:
    """The tree in a file's contents, or an error that says what is wrong with the file `name`."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"{name} is over the limit of {MAX_BYTES / 1e6:g} MB for a saved tree.")
    try:
        document = json.loads(content, parse_constant=refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged, or not a saved tree: not JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'{name} is not a saved tree: it lacks "format": "{FORMAT}".')
    if type(version := document.get("version")) is int and version > VERSION:
        raise ValueError(
            f"{name} was saved by a newer dtlearn, in format version {version}; this one reads "
            f"up to version {VERSION}. Upgrade dtlearn."
        )
    try:
        return read_parts(Field(document))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged: {str(error).rstrip('.')}.") from None


def read_parts(file: Field) -> Parts:
    file["version"].require(file["version"].of(int) == VERSION, str(VERSION))
    schema = read_schema(file)
    recipe = read_recipe(file["learner"], schema)
    root = read_nodes(file["nodes"], schema, two_way=recipe.missing == "surrogate")
    alpha = file.optional("alpha")
    return Parts(root, schema, recipe, alpha.extended() if alpha else None)


def refuse_constant(token: str) -> NoReturn:
    raise ValueError(f"it has a bare {token}")
