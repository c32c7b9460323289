"""Which of a student's notebooks to mark, and against which master."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from dtlearn import workbook
from dtlearn.course.grading.submissions import File, Unmarkable, notebooks_among
from dtlearn.course.master import CHECK, HIDDEN, SET_UP, Master, Notebook, parse_notebook, source
from dtlearn.course.provenance import names_bound
from dtlearn.course.quiz_folder import read_quiz

Masters = Mapping[str, Master]  # under the student whom each is for; under "" if for everyone


class Work(NamedTuple):
    """The code to mark, and whose master it answers."""

    cells: list[str]
    owner: str
    from_master: bool  # it was made from the solutions, not from the handout


def find_masters(sheet: str) -> Masters:
    """The masters that a chapter's number, a notebook or a quiz folder stands for."""
    path = Path(sheet)
    chapters = sorted((workbook.root() / "solutions").glob("*.ipynb"))
    named = [c for c in chapters if sheet.zfill(2) in (c.stem, c.stem.partition("_")[0])]
    if path.is_file():
        return {"": Master.read(path)}
    if named and not (path / "keys").is_dir():
        return {"": Master.read(named[0])}
    if path.is_dir():
        return read_quiz(path)
    numbers = ", ".join(chapter.name[:2] for chapter in chapters)
    raise ValueError(f"{sheet} is not a master notebook, a quiz folder or a chapter ({numbers}).")


def lookup(data: object, *names: str) -> object:
    """A value in nested metadata, which a student's editor may have left in any shape."""
    for name in names:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def student_code(notebook: Notebook) -> list[str]:
    """The code cells, without the test cells. A copy of one that holds other work is kept."""
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    roles = [lookup(cell, "metadata", "nbgrader") for cell in code]
    ids = [str(lookup(role, "grade_id")) if lookup(role, "grade") else None for role in roles]
    copies = Counter(ids)
    return [
        HIDDEN.sub("", source(cell))
        for cell, test in zip(code, ids)
        if test is None or (copies[test] > 1 and not CHECK.search(source(cell)))
    ]


def words(name: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", name.casefold())) + " "


def owners_named(student: str, masters: Masters) -> list[str]:
    """The students of a quiz whose names occur in the name of a submission."""
    return [owner for owner in masters if owner and words(owner) in words(student)]


def owner_of(notebook: Notebook, cells: list[str], student: str, masters: Masters) -> str:
    """Whose master the notebook answers: by its sheet's name or, if that is lost, by its tasks."""
    written = [match[1] for cell in cells for match in SET_UP.finditer(cell)]
    stored = lookup(notebook, "metadata", "dtlearn", "sheet")
    names = written or ([stored] if isinstance(stored, str) else [])
    named = owners_named(student, masters)
    for owner, master in masters.items():
        if master.sheet.name in names:
            if named and owner not in named:
                raise Unmarkable(
                    "wrong_sheet", "This is the quiz that was set for another student."
                )
            return owner
    if names:
        raise Unmarkable("wrong_sheet", f"This is another sheet: {names[0][:80]}.")
    bound = set().union(*map(names_bound, cells))
    for owner in named if len(named) == 1 else [""]:
        if owner in masters and bound & masters[owner].sheet.tasks.keys():
            return owner
    raise Unmarkable("wrong_sheet", "Nothing in this notebook shows that it answers this sheet.")


def work_in(file: File, student: str, masters: Masters) -> Work:
    try:
        notebook = parse_notebook(file.read())
    except ValueError as error:
        raise Unmarkable("corrupt", f"{file.path.name} is {error}.") from None
    cells = student_code(notebook)
    from_master = any(HIDDEN.search(source(cell)) for cell in notebook["cells"])
    return Work(cells, owner_of(notebook, cells, student, masters), from_master)


def find_work(student: str, files: list[File], masters: Masters) -> Work:
    """The one notebook to mark. Blank copies, other sheets and the solutions may lie beside it."""
    found: list[Work] = []
    problems: dict[str, Unmarkable] = {}
    for file in notebooks_among(files):
        try:
            work = work_in(file, student, masters)
        except Unmarkable as problem:
            problems[file.path.name] = problem
        else:
            found += [work] if work not in found else []
    blanks = [work for work in found if work.cells == student_code(masters[work.owner].handout)]
    own = [work for work in found if work not in blanks and not work.from_master]
    if len(own) > 1:
        raise Unmarkable("several_notebooks", f"{len(own)} different notebooks answer this sheet.")
    damaged = [p for name, p in problems.items() if ".ipynb" in name and p.status != "wrong_sheet"]
    if not own and (damaged or not found):  # the real work may be in the file that cannot be read
        raise (damaged or list(problems.values()))[0]
    return (own or blanks or found)[0]
