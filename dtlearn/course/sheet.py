"""An exercise sheet inside a notebook: its tasks, and the checks and hints for each."""

import base64
import sys
from collections import Counter
from collections.abc import Sequence

from dtlearn.course.answers import NOT_ATTEMPTED, Key, Mistake, Verdict
from dtlearn.course.compare import shown
from dtlearn.course.functions import Function
from dtlearn.course.notices import Notice, points_text, verdict_notice
from dtlearn.course.observe import Namespace, observe
from dtlearn.course.tasks import Build, Choice, Number, Task, Value, is_blank

__all__ = ["Build", "Choice", "Function", "Key", "Mistake", "Number", "Sheet", "Value"]

CHECK_SECONDS = 30  # after which a check gives up on the student's function
RUN_FIRST = "An answer counts once its cell has run. After reopening a sheet, use Run All Cells."


class Sheet:
    """The tasks of one notebook. With `self_check=False`, its handout holds no checks at all."""

    def __init__(self, name: str, *, self_check: bool = True) -> None:
        self.name = name
        self.self_check = self_check
        self.tasks: dict[str, Task] = {}
        self.hints_shown: Counter[str] = Counter()
        self.namespace: Namespace = sys._getframe(1).f_globals  # the notebook's variables

    def __repr__(self) -> str:
        return f"<Sheet {self.name}: {len(self.tasks)} tasks>"

    def add(self, *tasks: Task) -> None:
        """Define tasks; one that has the name of an earlier task replaces it."""
        self.tasks |= {task.name: task for task in tasks}

    def unseal(self, sealed: str) -> None:
        """Load the checks that a handout carries, encoded so that no answer is seen by accident."""
        self.tasks = load_sheet([base64.b64decode(sealed).decode("utf-8")]).tasks

    def task(self, name: str) -> Task:
        if not isinstance(name, str):
            example = next(iter(self.tasks), "name")
            raise TypeError(f'Put the name of the task in quotes, as in "{example}".')
        if name not in self.tasks:
            raise ValueError(f"There is no task {name!r}. The tasks are {', '.join(self.tasks)}.")
        return self.tasks[name]

    def verdict(self, name: str) -> Verdict:
        """The verdict on the notebook's present answer to a task."""
        task = self.task(name)
        seen = observe(self.namespace, task.probe(), CHECK_SECONDS)
        return task.mark(seen, self.namespace.get("In", ()))

    def check(self, name: str) -> Notice:
        """Say whether the answer is right, not attempted, or what went wrong."""
        if not self.tasks:
            return self.receipt(name)
        task, verdict = self.task(name), self.verdict(name)
        if verdict == NOT_ATTEMPTED:
            verdict = verdict._replace(message=RUN_FIRST)
        if task.hints and verdict.credit < 1:
            offer = f'For a hint, run `sheet.hint("{name}")`.'
            verdict = verdict._replace(message=f"{verdict.message}\n{offer}".strip())
        return verdict_notice(name, task.points, verdict)

    def receipt(self, name: str) -> Notice:
        """All that a handout without checks can say: whether there is an answer."""
        answer = self.namespace.get(name, ...)
        if is_blank(answer):
            return verdict_notice(name, 0, NOT_ATTEMPTED)._replace(
                heading=f"○ No answer yet: {name}"
            )
        return Notice(f"Your answer to {name}: {shown(answer)}", "It is marked after you hand in.")

    def hint(self, name: str) -> Notice:
        """Show one more hint each time that this is run."""
        hints = self.task(name).hints if self.tasks else ()
        if not hints:
            return Notice(f"There are no hints for {name}.")
        self.hints_shown[name] = count = min(self.hints_shown[name] + 1, len(hints))
        lines = [f"{step}. {hint}" for step, hint in enumerate(hints[:count], start=1)]
        more = ["Run this again for the next hint."] if count < len(hints) else []
        return Notice(f"Hint {count} of {len(hints)} for {name}", "\n".join(lines + more))

    def score(self) -> Notice:
        """Check every task, and add up the points."""
        if not self.tasks:
            return Notice("This sheet is marked after you hand it in.")
        marks = [(task, self.verdict(name)) for name, task in self.tasks.items()]
        earned = sum(task.points * verdict.credit for task, verdict in marks)
        most = sum(task.points for task, _ in marks)
        lines = [verdict_notice(task.name, task.points, v).heading for task, v in marks]
        lines += [RUN_FIRST] * any(verdict == NOT_ATTEMPTED for _, verdict in marks)
        return Notice(f"{points_text(earned)} of {points_text(most)} points", "\n".join(lines))


def load_sheet(program: Sequence[str]) -> Sheet:
    """The sheet that a set-up cell and the hidden tests define, run apart from any notebook."""
    namespace: Namespace = {"__name__": "checks"}
    for source in program:
        exec(compile(source, "<checks>", "exec"), namespace)
    sheet: Sheet = namespace["sheet"]
    return sheet
