"""Each part of the package imports only from those before it in CONTRIBUTING's table."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "dtlearn"
TABLE = (
    (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").split("| Parts |")[1].split("\n\n")[0]
)
CELLS = " ".join(re.findall(r"^\|(.*?)\|", TABLE, re.MULTILINE))
LAYERS = re.findall(r"`(.+?)`", CELLS)


def layer_of(name):
    """The most specific layer that holds a dotted name. A bare `dt` name is in __init__."""
    parts = name.split(".")[1:]
    return next((n for n in (".".join(parts[:2]), *parts[:1]) if n in LAYERS), "__init__")


def imported(code, module):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{base}.{alias.name}" for alias in node.names)


def upward_imports(code, module):
    ours = [name for name in imported(code, module) if name.split(".")[0] == "dtlearn"]
    later = LAYERS[LAYERS.index(layer_of(module)) + 1 :]
    return [f"{module} imports {name}" for name in ours if layer_of(name) in later]


def test_the_table_names_every_part_and_no_other():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts == {layer.split(".")[0] for layer in LAYERS}


def test_no_part_imports_from_a_later_one():
    faults = []
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        faults += upward_imports(path.read_text(encoding="utf-8"), module)
    assert faults == []


@pytest.mark.parametrize(
    "code",
    [
        "from dtlearn.tree import Tree",
        "import dtlearn.plots.style",
        "import dtlearn as dt",
        "from dtlearn import c45",
        "from dtlearn import tree",
        "from ..tree import Tree",
        "def later():\n    from dtlearn.tree import Tree",
    ],
)
def test_every_way_to_import_upwards_is_seen(code):
    assert len(upward_imports(code, "dtlearn.nodes.node")) == 1


def test_importing_dtlearn_loads_no_heavy_library():
    code = "import sys, dtlearn; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split())
    assert "dtlearn" in loaded and not loaded & {"matplotlib", "ipywidgets", "sklearn"}
