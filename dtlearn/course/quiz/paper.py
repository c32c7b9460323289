"""One student's quiz, and how a secret seed settles it."""

import hashlib
import hmac
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from dtlearn.course.quiz.problem import Problem, Question
from dtlearn.course.quiz.topics import draw_problem


class Paper(NamedTuple):
    """The problems that are set for one student."""

    student: str
    code: str  # ties a handout to its key, and reveals nothing
    problems: list[Problem]

    def numbered(self) -> Iterator[tuple[Problem, list[tuple[int, Question]]]]:
        """Each problem with its questions, which are numbered through the whole paper."""
        start = 1
        for problem in self.problems:
            yield problem, list(enumerate(problem.questions, start))
            start += len(problem.questions)


def secret_from(seed: str) -> bytes:
    """The secret that a seed stands for. It is slow to work out, to hinder guessing."""
    return hashlib.pbkdf2_hmac("sha256", seed.encode("utf-8"), b"dtlearn quiz", 100_000)


def paper_for(student: str, topics: Sequence[str], secret: bytes) -> Paper:
    """The student's paper. It depends on no other student, and tells nothing of the secret."""

    def digest(purpose: str) -> bytes:
        return hmac.digest(secret, f"{purpose}\n{student}".encode(), "sha256")

    problems = [draw_problem(topic, Random(digest(topic))) for topic in topics]
    return Paper(student, f"quiz-{digest(f'code of {list(topics)}').hex()[:12]}", problems)
