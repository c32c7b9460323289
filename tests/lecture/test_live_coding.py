"""The blanks: their checks, and that what is typed in class is what runs."""

import contextlib
import io
import sys
from functools import cache

import pytest
from IPython.core.interactiveshell import InteractiveShell

import dtlearn as dt
from dtlearn import workbook
from dtlearn.course.lecture import live
from dtlearn.course.lecture.blanks import BLANKS, blank_for
from dtlearn.course.lecture.edition import edition_of, live_name
from dtlearn.course.master import parse_notebook, source

# What a lecturer might type: plain Python, with no guard that the lecture does not need.
TYPED = {
    "entropy": "n = sum(counts)\nreturn -sum(c / n * log2(c / n) for c in counts if c)",
    "gini": "return 1 - sum((c / sum(counts)) ** 2 for c in counts)",
    "information_gain": "t = count_table(data, attribute, target).to_numpy()\n"
    "left = sum(row.sum() / t.sum() * entropy(row) for row in t)\n"
    "return t.sum() / len(data) * (entropy(t.sum(axis=0)) - left)",
    "gain_ratio": "return information_gain(data, attribute, target)"
    " / split_information(data, attribute)",
    "pessimistic_error": "f = errors / n\nroot = sqrt(f/n - f*f/n + z*z/(4*n*n))\n"
    "return (f + z*z/(2*n) + z*root) / (1 + z*z/n)",
    "least_loss": "losses = label_losses(counts, loss)\nreturn losses.index(min(losses))",
    "nunez": "return (2**gain - 1) / (cost + 1)**w",
    "link_strength": "return (leaf_risk - subtree_risk) / (n_leaves - 1)",
    "fires": "return 1 if sum(x * w for x, w in zip(inputs, weights)) > threshold else 0",
    "adjusted_error": "return error * (n + v) / (n - v)",
    "kappa": "p = confusion_matrix(actual, predicted).to_numpy() / len(actual)\n"
    "chance = sum(p.sum(0) * p.sum(1))\nreturn (p.trace() - chance) / (1 - chance)",
    "shuffled": "return data.assign(**{name: random.permutation(data[name].to_numpy())})",
}
CHAPTERS = {int(path.name[:2]): parse_notebook(path.read_bytes()) for path in workbook.chapters()}
LIVE = [
    (number, name)
    for number, chapter in CHAPTERS.items()
    for name in filter(None, map(live_name, chapter["cells"]))
]


def filled(stub, body):
    return stub.replace("return ...", body.replace("\n", "\n    "))


def code_cells(number):
    return [c for c in edition_of(CHAPTERS[number], number)["cells"] if c["cell_type"] == "code"]


def tags(cell):
    return cell["metadata"].get("tags", [])


def run(cell, code, namespace):
    """Run a cell's code, and return what it prints."""
    failing = "raises-exception" in tags(cell)
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        pytest.raises(ValueError) if failing else contextlib.nullcontext(),
    ):
        exec(code, namespace)
    return printed.getvalue()


def assert_prints_as_the_chapter_does(cell, printed):
    if "nbval-ignore-output" not in tags(cell):
        assert printed == "".join("".join(output.get("text", "")) for output in cell["outputs"])


@cache
def typed_lecture(number):
    """Give a lecture with every blank typed: the checks, and the cells that call each function."""
    namespace, checks, callers = {"__name__": "__main__", "called": set()}, {}, {}
    cells = code_cells(number)
    last = max(at for at, cell in enumerate(cells) if "run-again" in tags(cell))
    for cell in cells[: last + 1]:
        code = source(cell)
        if "blank" in tags(cell):
            name = code.split('"')[-2]
            run(cell, filled(code, f"called.add({name!r})\n{TYPED[name]}"), namespace)
            checks[name], callers[name] = namespace["lecture"].check(name), []
            continue
        namespace["called"].clear()
        assert_prints_as_the_chapter_does(cell, run(cell, code, namespace))
        for name in namespace["called"]:
            callers[name].append(code)
    return checks, callers


@pytest.mark.parametrize(("number", "name"), LIVE)
def test_every_live_function_has_a_check(number, name):
    assert blank_for(name, number), f"add {name} to dtlearn/course/lecture/blanks.py"


def test_every_check_is_for_a_live_function():
    assert {name for name, _ in BLANKS} == {name for _, name in LIVE}


@pytest.mark.parametrize("number", CHAPTERS)
def test_the_edition_runs_with_every_blank_skipped(number):
    namespace = {"__name__": "__main__"}
    for cell in code_cells(number):
        assert_prints_as_the_chapter_does(cell, run(cell, source(cell), namespace))
    for name in (name for chapter, name in LIVE if chapter == number):
        assert namespace[name] is blank_for(name, number).finished


@pytest.mark.parametrize(("number", "name"), LIVE)
def test_later_cells_and_widgets_call_the_typed_function(number, name):
    checks, callers = typed_lecture(number)
    assert checks[name].heading == f"✓ Right: {name}. The next cells run yours.", checks[name]
    assert callers[name]
    for code in (source(cell) for cell in code_cells(number) if "run-again" in tags(cell)):
        if "_widget(" in code and f"={name}" in code:
            assert code in callers[name]


def attempt(name, body, chapter=None):
    """The check's notice on a function with this body, and the notebook's variables."""
    namespace = {"Lecture": live.Lecture}
    exec(f"lecture = Lecture({name!r}, chapter={chapter})", namespace)
    exec(filled(blank_for(name, chapter).stub(), body), namespace)
    return namespace["lecture"].check(name), namespace


@pytest.mark.parametrize(("name", "chapter"), BLANKS)
def test_blanks_and_constants_are_told_apart(name, chapter):
    notice, namespace = attempt(name, "return ...", chapter)
    assert "Not attempted" in notice.heading
    assert namespace[name] is BLANKS[name, chapter].finished
    assert "Not right" in attempt(name, "return 1", chapter)[0].heading


@pytest.mark.parametrize(
    ("name", "right", "slip", "words"),
    [
        ("entropy", " if c)", ")", "logarithm of 0"),
        ("entropy", "-sum", "sum", "sign is wrong"),
        ("gini", "1 - ", "", "sum of the squared shares"),
        ("information_gain", "row.sum() / t.sum()", "1 / len(t)", "plain mean"),
        ("gain_ratio", " / ", " * ", "multiplied"),
        ("pessimistic_error", "+ z*root", "- z*root", "lower end"),
        ("pessimistic_error", " / (1 + z*z/n)", "", "denominator"),
        ("pessimistic_error", "return ", "", "`return` missing"),
        ("pessimistic_error", "sqrt", "sqr", "NameError"),
        ("least_loss", "min(", "max(", "greatest loss"),
        ("least_loss", "(counts, loss)", "(counts, list(zip(*loss)))", "wrong way round"),
        ("nunez", "**w", "", "w is not used"),
        ("link_strength", " - 1)", ")", "one fewer"),
        ("fires", ">", ">=", "equal to the threshold"),
        ("adjusted_error", "(n + v) / (n - v)", "(n - v) / (n + v)", "upside down"),
        ("kappa", "(p.trace() - chance) / (1 - chance)", "p.trace()", "accuracy"),
        ("shuffled", "random.permutation(data[name].to_numpy())", "data[name][::-1]", "Nothing"),
    ],
)
def test_a_slip_is_named_and_stays_in_use(name, right, slip, words):
    notice, namespace = attempt(name, TYPED[name].replace(right, slip))
    assert "Not right" in notice.heading and words in notice.message
    assert namespace[name] is not blank_for(name, None).finished


def test_gaps_are_asked_for_only_in_their_own_chapter():
    body = TYPED["information_gain"].replace("t.sum() / len(data) * ", "")
    assert "Right" in attempt("information_gain", body, 2)[0].heading
    assert "value is known" in attempt("information_gain", body, 5)[0].message


def test_the_function_as_printed_finds_its_helpers():
    body = "f = error_rate(errors, n)\n" + TYPED["pessimistic_error"].replace("sqrt", "math.sqrt")
    assert "Right" in attempt("pessimistic_error", body)[0].heading


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(live, "CHECK_SECONDS", 0.05)
    assert "endless loop" in attempt("gini", "while True:\n    abs(1)")[0].message


def test_reveal_shows_the_finished_function_and_uses_it():
    _, namespace = attempt("gini", "return 7")
    assert "same += count * count" in repr(namespace["lecture"].reveal("gini"))
    assert namespace["gini"] is dt.gini


def test_unknown_names_are_refused():
    with pytest.raises(ValueError, match="no check for 'gimi'"):
        live.Lecture("gimi")
    with pytest.raises(ValueError, match='in quotes: "gini"'):
        attempt("gini", "return 7")[1]["lecture"].check(dt.gini)


@pytest.fixture
def shell(monkeypatch, tmp_path):
    """An IPython in which chapter 1's set-up has been run."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    shell = InteractiveShell.instance()
    shell.run_cell(source(code_cells(1)[0])).raise_error()
    yield shell
    InteractiveShell.clear_instance()


def test_neither_an_import_nor_the_set_up_undoes_the_typing(shell, capsys):
    shell.run_cell("def gini(counts): return 7")
    assert "Not right yet: gini" in capsys.readouterr().out
    for code in (source(code_cells(1)[0]), "from dtlearn import gini", "from dtlearn import *"):
        shell.run_cell(code).raise_error()
        assert shell.user_ns["gini"]([1, 1]) == 7
    assert capsys.readouterr().out.count("Yours is back in use") == 2
    shell.run_cell('lecture.reveal("gini")')
    assert shell.user_ns["gini"] is dt.gini


@pytest.mark.parametrize("code", ["def gini(counts): return ...", "def gini(counts): return 1 +"])
def test_a_blank_without_its_check_or_half_typed_does_no_harm(shell, code):
    shell.run_cell(code)
    assert shell.user_ns["gini"] is dt.gini
