"""The cells of an ARFF file, Weka's own format."""

import re
from typing import Any

import pandas as pd

from dtlearn.data import limits
from dtlearn.data.cells import Cells, as_text
from dtlearn.data.options import Options, quoted

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
COMMENT = re.compile(rf"({QUOTED})|%.*")
RELATION = re.compile(r"(?:[ \t]*(?:%.*)?\n)*+[ \t]*@relation\s", re.IGNORECASE)
WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(text: str) -> bool:
    """Whether the first line that is no comment declares a relation."""
    return bool(RELATION.match(text))


def read_arff(text: str, options: Options) -> Cells:
    """The cells of an ARFF file, with the kinds and the values that its header declares."""
    import arff

    lines = [_uncommented(line) for line in text.split("\n")]
    names, kinds = _rewrite_header(lines)
    limits.check_shape(len(lines), len(names))
    try:
        parsed = arff.load(iter(lines))
    except arff.ArffException as error:
        raise ValueError(_fault(error, lines)) from None
    if not parsed["data"]:
        raise ValueError("There are no rows of data under @data.")
    rows = pd.RangeIndex(1, len(parsed["data"]) + 1)
    form = "It is an ARFF file, so its header gives the kinds and the order of the values."
    cells = Cells(pd.DataFrame(), form, decimal=".")
    columns = {}
    for name, kind, (_, values), column in zip(
        names, kinds, parsed["attributes"], zip(*parsed["data"])
    ):
        columns[name] = pd.Series(column, rows, dtype=float if values == "NUMERIC" else object)
        if isinstance(values, list):
            cells.declared[name] = [as_text(value) for value in values if value is not None]
        elif kind in ("string", "date"):
            cells.declared[name] = kind
    cells.frame = pd.DataFrame(columns).drop(index=list(options.skip_rows), errors="ignore")
    return cells


def _uncommented(line: str) -> str:
    return (COMMENT.sub(lambda found: found[1] or "", line) if "%" in line else line).strip()


def _rewrite_header(lines: list[str]) -> tuple[list[str], list[str]]:
    """Respell the header in the forms that liac-arff knows; return the names and kinds in it."""
    names: dict[str, str] = {}
    for place, line in enumerate(lines):
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            lines[place] = "@relation table"
        elif found := ATTRIBUTE.fullmatch(line):
            name, kind = _unquoted(found[1]), re.split(r"[\s\[(]", found[2].lower())[0]
            if name in names:
                raise ValueError(f"Line {place + 1} declares the attribute {name!r} again.")
            if kind == "relational":
                raise ValueError(f"Attribute {name!r} is relational, which a tree cannot use.")
            known = {"integer": "numeric", "real": "numeric", "numeric": "numeric"}
            spelt = "string" if kind == "date" else known.get(kind, found[2])
            lines[place] = f"@attribute a{place} {spelt}"
            names[name] = kind
    return list(names), list(names.values())


def _unquoted(name: str) -> str:
    return as_text(re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name)


def _fault(error: Any, lines: list[str]) -> str:
    """liac-arff's complaint in our words."""
    line = lines[error.line - 1]
    causes = {
        "BadDataFormat": "does not have one value for each attribute",
        "BadNominalValue": "has a value that the header does not declare",
        "BadNumericalValue": "has a word where the header declares a number",
        "BadAttributeType": "declares a kind of attribute that ARFF does not have",
    }
    cause = causes.get(type(error).__name__, "is not valid ARFF, or @data is missing")
    if WEIGHT.search(line):
        cause = "gives its row a weight, and weighted rows are not supported"
    return f"Line {error.line} {cause}: {quoted(line)}."
