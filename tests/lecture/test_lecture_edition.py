"""What `dtlearn lecture` writes, and how it presents."""

import json
import re

import nbformat
import pytest

from dtlearn import workbook
from dtlearn.cli import main
from dtlearn.course.lecture.edition import edition_of, live_name, without_imports
from dtlearn.course.master import new_cell, new_notebook, source
from tools.browser import NOTEBOOK, open_notebook

NAMES = [path.name for path in workbook.chapters()]
LONG = "This sentence is here to take up room. " * 5


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lectures") / "année 1"
    assert main(["lecture", str(folder)]) == 0
    return folder


def cells_of(path):
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


def part(cell):
    return cell["metadata"]["slideshow"]["slide_type"]


def slides_of(cells):
    slides = []
    for cell in cells:
        slides += [[]] if part(cell) == "slide" else []
        slides[-1] += [] if part(cell) == "skip" else [cell]
    return slides


def edition_from(*markdown):
    cells = edition_of(new_notebook([new_cell("markdown", m) for m in markdown]), 0)["cells"]
    return [(part(cell), source(cell)) for cell in cells]


@pytest.mark.parametrize("name", NAMES)
def test_nothing_is_lost_and_the_essentials_are_on_slides(folder, name):
    nbformat.validate(nbformat.read(folder / name, as_version=4))
    edition, chapter = cells_of(folder / name), cells_of(folder / "notebooks" / name)
    everything = " ".join(" ".join(map(source, edition)).split())
    shown = "\n".join(source(cell) for cell in edition if part(cell) != "skip")
    for cell in chapter:
        if cell["cell_type"] == "markdown":
            text = source(cell).replace("](../", "](")
            assert all(line.strip() in everything for line in re.split(r"\n|\. |\? |  ", text))
            for essential in re.findall(
                r"^(?:>|\||\$\$).*|(?s:<details>.*?</details>)", text, re.M
            ):
                assert essential in shown
        elif cell["outputs"] and not live_name(cell):
            assert cell["outputs"] in [kept.get("outputs") for kept in edition]


@pytest.mark.parametrize("name", NAMES)
def test_links_lead_somewhere(folder, name):
    prose = "\n".join(source(c) for c in cells_of(folder / name) if c["cell_type"] == "markdown")
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert links
    for link in links:  # as far as they do in the workbook itself
        originals = (workbook.root() / link, workbook.root() / "notebooks" / link)
        assert (folder / link).exists() == any(path.exists() for path in originals), link


@pytest.mark.parametrize("name", NAMES)
def test_a_widget_has_its_slide_to_itself(folder, name):
    for slide in slides_of(cells_of(folder / name)):
        if any(c["cell_type"] == "code" and "_widget(" in source(c) for c in slide):
            assert all(c["cell_type"] == "markdown" and ">" not in source(c) for c in slide[:-1])


def test_a_blank_is_a_plain_signature_and_gives_nothing_away(folder):
    cells = cells_of(folder / "01_entropy.ipynb")
    assert (
        'from math import log2\n\ndef entropy(counts):\n    """The bits needed, on average, to name'
        ' the class of a row drawn from these counts."""\n    return ...\n\n'
        'lecture.check("entropy")'
    ) in map(source, cells)
    assert "np.log2" not in json.dumps(cells)


def test_an_edited_file_is_kept_and_a_deleted_one_comes_back(tmp_path, capsys):
    main(["lecture", str(tmp_path)])
    edited, deleted = tmp_path / NAMES[1], tmp_path / NAMES[2]
    first = deleted.read_bytes()
    edited.write_bytes(b"mine")
    deleted.unlink()
    assert main(["lecture", str(tmp_path)]) == 0
    assert (edited.read_bytes(), deleted.read_bytes()) == (b"mine", first)
    assert re.findall("Kept your version of (.*)", capsys.readouterr().out) == [NAMES[1]]


def test_a_file_is_not_a_folder(folder, capsys):
    assert main(["lecture", str(folder / NAMES[0])]) == 1
    assert "is a file" in capsys.readouterr().err


def test_the_notes_page_has_what_the_slides_leave_out(folder):
    notes = (folder / "03_pruning_notes.md").read_text(encoding="utf-8")
    assert notes.index("# The bound") < notes.index("Do not take the statistics too seriously")


def test_long_prose_becomes_a_note_and_its_last_words_stay_by_their_formula():
    assert edition_from(f"# Title\n\n> Claim.\n\n{LONG}So we get:\n\n$$x = 1$$") == [
        ("slide", "# Title\n\n> Claim."),
        ("skip", LONG.strip()),
        ("fragment", "So we get:\n\n$$x = 1$$"),
    ]


def test_a_section_of_nothing_but_notes_makes_no_empty_slide():
    parts = edition_from("# Title\n\n> Claim.", f"## Aside\n\n{LONG}", "## Next\n\n> More.")
    assert [kind for kind, _ in parts] == ["slide", "skip", "slide"]
    assert parts[1][1].startswith("## Aside")


def test_a_full_slide_gives_way_to_another_under_the_same_title():
    parts = edition_from("# Title", *(f"> Claim {n}." for n in range(20)))
    assert [text for kind, text in parts if kind == "slide"] == ["# Title\n\n> Claim 0.", "Title"]


def test_only_a_wide_formula_is_made_smaller():
    chapter = new_notebook([new_cell("markdown", f"# T\n\n$${'x + ' * n}1$$") for n in (3, 30)])
    narrow, wide = edition_of(chapter, 0)["cells"]
    assert "zoom" in str(wide["metadata"]) and "zoom" not in str(narrow["metadata"])


def test_only_the_live_names_leave_an_import():
    code = "from dtlearn import (\n    entropy,\n    gini as g,\n)\nfrom a import gini\nx  # one"
    assert without_imports(code, ["entropy", "gini"]) == ("from dtlearn import gini as g\nx  # one")


def test_a_live_cell_that_holds_anything_else_is_refused():
    cell = new_cell("code", "show_source(dt.gini)") | {"metadata": {"tags": ["live"]}}
    with pytest.raises(ValueError, match="exactly show_source"):
        live_name(cell)


@pytest.mark.needs("chromium")
def test_presenting_chapter_3(folder):
    cells = cells_of(folder / "03_pruning.ipynb")
    blank = next(at for at, cell in enumerate(cells) if "return ..." in source(cell))
    widget = next(at for at, cell in enumerate(cells) if "_widget(" in source(cell))
    with open_notebook(folder / "03_pruning.ipynb") as lab:
        page, keys, active = lab.page, lab.page.keyboard, f"{NOTEBOOK}.content.activeCellIndex"
        page.set_viewport_size({"width": 1280, "height": 720})
        page.evaluate("window.jupyterapp.commands.execute('deck:start')")
        for at in (at for at, cell in enumerate(cells) if part(cell) == "slide"):
            page.evaluate(f"{active} = {at}")
            shown = page.locator(".jp-deck-mod-onscreen")
            assert 0 < sum(shown.evaluate_all("cells => cells.map(c => c.offsetHeight)")) <= 720

        page.evaluate(f"{active} = {blank}")
        page.locator(".jp-deck-mod-visible .cm-line", has_text="return ...").click()
        for key in ["End", *["Backspace"] * 3]:
            keys.press(key)
        keys.type("0.125")
        keys.press("Control+Enter")
        page.get_by_text("The next cells run yours as it is").wait_for()
        page.evaluate(f"{active} = {widget}")
        keys.press("Control+Enter")
        page.get_by_text("×0.125").first.wait_for()

        lab.widget().press("step", "Back")
        lab.widget().control("z").locator(".noUi-handle").click()
        keys.press("ArrowRight")
        page.get_by_text("z = 0.70").wait_for()
        assert page.evaluate(active) == widget
        keys.press("Space")
        page.wait_for_function(f"{active} > {widget}")
