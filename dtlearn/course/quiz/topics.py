"""The topics, the words that name them, and drawing a problem on one."""

import re
from collections.abc import Callable, Iterable
from random import Random

from dtlearn.course.quiz import alpha, costs, cut, gain, missing, pruning
from dtlearn.course.quiz.problem import Problem, first_fair

TOPICS: dict[str, Callable[[Random], Problem | None]] = {
    "gain": gain.draw,
    "cut": cut.draw,
    "pruning": pruning.draw,
    "missing": missing.draw,
    "costs": costs.draw,
    "alpha": alpha.draw,
}
ALIASES = {
    "gain": ("id3", "entropy", "information-gain"),
    "cut": ("cuts", "numeric", "numeric-cut", "threshold"),
    "pruning": ("prune", "pessimistic", "pessimistic-pruning"),
    "missing": ("fractional", "fractional-rows", "missing-values"),
    "costs": ("cost", "loss"),
    "alpha": ("cart", "weakest-link", "weakest-links", "cost-complexity"),
}


def topics_named(words: Iterable[str]) -> list[str]:
    """The topics that the words name, each once and in the chapters' order."""
    meaning = {word: [topic] for topic in TOPICS for word in (topic, *ALIASES[topic])}
    meaning["all"] = list(TOPICS)
    named: set[str] = set()
    for word in ",".join(words).strip(",").replace(",,", ",").split(","):
        if (plain := re.sub(r"[\s_]+", "-", word.strip().lower())) not in meaning:
            raise ValueError(f"There is no topic {word!r}. Choose {', '.join(TOPICS)} or all.")
        named.update(meaning[plain])
    return [topic for topic in TOPICS if topic in named]


def draw_problem(topic: str, rng: Random) -> Problem:
    """A fair problem on the topic, settled by `rng` alone."""
    return first_fair(TOPICS[topic], rng)
