"""A paper as a master notebook, from which the handout is made and by which it is marked."""

from dtlearn.course.master import Cell, Notebook, new_cell, new_notebook
from dtlearn.course.quiz.paper import Paper
from dtlearn.course.quiz.problem import Question
from dtlearn.course.tasks import Choice, Number
from dtlearn.drawing.wording import plural

RULES = (
    "Work by hand. Python will do as a calculator, but an answer that calls dtlearn earns nothing. "
    "Replace each `...` by your answer, with quotation marks around a word, and run the cell. "
    "Round only at the end. There are no ties. Then save this notebook and hand it in."
)
SET_UP = """\
from dtlearn.course.sheet import Sheet

sheet = Sheet("{code}", self_check=False)
### BEGIN HIDDEN TESTS
import dtlearn
from dtlearn.course.sheet import Choice, Key, Mistake, Number
### END HIDDEN TESTS"""


def literal(words: str) -> str:
    """Markdown that shows the words as they are, and holds no link, markup or formula."""
    signs = "".join(sign if sign.isalnum() or sign == " " else f"&#{ord(sign)};" for sign in words)
    return f'<div class="tex2jax_ignore mathjax_ignore">For <b>{signs}</b></div>'


def task_source(task: Number | Choice) -> str:
    """The task as code with its numbers written out, so that an instructor can edit it."""
    options = f"points={task.points}, forbid=[dtlearn]"
    if isinstance(task, Choice):
        return f"Choice({task.name!r}, {task.right!r}, {task.wrong!r}, {options})"
    key = task.key()
    slips = "".join(f"    Mistake{tuple(mistake)!r},\n" for mistake in key.mistakes)
    return (
        f"Number({task.name!r}, Key({key.right!r}, [\n{slips}]), places={task.places}, {options})"
    )


def question_cells(number: int, question: Question) -> list[Cell]:
    name, task = question.task.name, question.task
    answer = repr(question.right) if isinstance(task, Choice) else question.answer
    heading = f"### {number}. {question.title} ({plural(task.points, 'point')})"
    hidden = f"### BEGIN HIDDEN TESTS\nsheet.add({task_source(task)})\n### END HIDDEN TESTS"
    return [
        new_cell("markdown", f"{heading}\n\n{question.ask} {question.form}"),
        new_cell("code", f"### BEGIN SOLUTION\n{name} = {answer}\n### END SOLUTION"),
        new_cell("code", f'{hidden}\nsheet.check("{name}")'),
        new_cell("markdown", f"**Solution.**\n\n{question.working}"),
    ]


def master_notebook(paper: Paper) -> Notebook:
    """The paper with its answers, checks and workings."""
    cells = [
        new_cell("markdown", f"# Decision trees: quiz\n\n{literal(paper.student)}\n\n{RULES}"),
        new_cell("code", SET_UP.format(code=paper.code)),
    ]
    for problem, questions in paper.numbered():
        cells.append(new_cell("markdown", "\n\n".join([f"## {problem.title}", *problem.given])))
        cells += [cell for numbered in questions for cell in question_cells(*numbered)]
    return new_notebook(cells)
