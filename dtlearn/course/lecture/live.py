"""A lecture in progress: which version of each key function is in use."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from dtlearn.course.lecture.blanks import BLANKS, Blank, blank_for
from dtlearn.course.notices import OUTCOMES, Notice
from dtlearn.course.observe import Namespace, observe
from dtlearn.source import Listing, show_source

CHECK_SECONDS = 10  # a class will wait no longer for an endless loop


class Lecture:
    """Gives the notebook the finished functions called `names`, until the lecturer types one."""

    def __init__(self, *names: str, chapter: int | None = None) -> None:
        self.namespace: Namespace = sys._getframe(1).f_globals  # the notebook's variables
        self.blanks: dict[str, Blank] = {}
        self.in_use: dict[str, Callable[..., Any]] = {}
        for name in names:
            if (blank := blank_for(name, chapter)) is None:
                known = ", ".join(sorted({name for name, _ in BLANKS}))
                raise ValueError(f"There is no check for {name!r}. There are checks for {known}.")
            self.blanks[name] = blank
            self.in_use[name] = self.namespace.setdefault(name, blank.finished)
            # What the finished code calls, so that it also works when typed as it is printed.
            for helper in inspect.getclosurevars(inspect.unwrap(blank.finished)).globals.items():
                self.namespace.setdefault(*helper)
        if (shell := get_ipython()) and shell.user_ns is self.namespace:
            for callback in list(shell.events.callbacks["post_run_cell"]):
                if isinstance(getattr(callback, "__self__", None), Lecture):  # an earlier set-up
                    shell.events.unregister("post_run_cell", callback)
            shell.events.register("post_run_cell", self.after_cell)

    def __repr__(self) -> str:
        return f"<Lecture: {', '.join(self.blanks)}>"

    def blank(self, name: str) -> Blank:
        if name not in self.blanks:
            example = " or ".join(f'"{known}"' for known in self.blanks)
            raise ValueError(f"Give a blank's name, in quotes: {example}, not {name!r}.")
        return self.blanks[name]

    def use(self, name: str, function: Callable[..., Any]) -> None:
        self.in_use[name] = self.namespace[name] = function

    def check(self, name: str) -> Notice:
        """Judge the typed function, and use it, right or wrong. A blank gets the finished one."""
        blank, typed = self.blank(name), self.namespace.get(name)
        task = blank.task()
        answer = {name: ...} if typed is blank.finished else self.namespace
        verdict = task.mark(observe(answer, task.probe(), CHECK_SECONDS))
        if verdict.outcome == "blank" or not callable(typed):
            self.use(name, blank.finished)
            whose = "The next cells run the finished function."
        else:
            self.use(name, typed)
            whose = f"The next cells run yours{'' if verdict.credit == 1 else ' as it is'}."
        words, colour = OUTCOMES["wrong" if verdict.outcome == "partly" else verdict.outcome]
        return Notice(f"{words}: {name}. {whose}", verdict.message, verdict.detail, colour)

    def reveal(self, name: str) -> Listing:
        """Show the finished function, and use it from now on."""
        finished = self.blank(name).finished
        self.use(name, finished)
        ((path, code),) = show_source(finished).files.items()
        return Listing({f"{path}: the next cells run this": code})

    def after_cell(self, _result: Any) -> None:
        """Undo an import that has displaced a typed function, and check one typed elsewhere."""
        for name, blank in self.blanks.items():
            now = self.namespace.get(name)
            if now is self.in_use[name]:
                continue
            if now is blank.finished:
                self.use(name, self.in_use[name])
                advice = f'For the finished one, run `lecture.reveal("{name}")`.'
                display(Notice(f"That cell imported {name}. Yours is back in use.", advice))
            else:
                display(self.check(name))
