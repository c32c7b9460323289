"""Which parts of a big tree to show: those that most rows reach, as far as there is room."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from dtlearn.nodes.node import Node, places

Step = tuple[int, Sequence[int]]  # once this node is shown, these can be
MANY_BRANCHES, FIRST_BRANCHES = 6, 4  # a node with more than 6 branches starts by showing 4
SECOND_CHANCES = 6


class Numbered:
    """A tree's nodes by number."""

    def __init__(self, root: Node) -> None:
        self.places = places(root)
        self.nodes = [place.node for place in self.places]
        self.parents = [place.parent.number if place.parent else -1 for place in self.places]
        self.children: list[list[int]] = [[] for _ in self.places]
        self.n_leaves = [int(not node.children) for node in self.nodes]
        self.ends = list(range(1, len(self.nodes) + 1))  # the first number after each subtree
        for number in range(1, len(self.nodes)):
            self.children[self.parents[number]].append(number)
        for number in range(len(self.nodes) - 1, 0, -1):
            parent = self.parents[number]
            self.n_leaves[parent] += self.n_leaves[number]
            self.ends[parent] = max(self.ends[parent], self.ends[number])

    def subtree(self, number: int) -> range:
        """The numbers of a node and of all below it."""
        return range(number, self.ends[number])

    def reveals(self, number: int) -> list[list[int]]:
        """A node's children, in the lots in which they come into view."""
        children = self.children[number]
        if len(children) <= MANY_BRANCHES:
            return [children] if children else []
        order = sorted(children, key=lambda child: -self.nodes[child].weight)
        singles = [[child] for child in order[FIRST_BRANCHES:-2]]
        return [order[:FIRST_BRANCHES], *singles, order[-2:]]  # one branch alone is never folded

    def steps(self, start: int, max_depth: float, tiny: int) -> Iterator[Step]:
        """The steps that unfold the subtree at `start`, those with the most rows first.

        A subtree of at most `tiny` leaves is smaller than a fold, so it comes into view whole.
        """
        deepest = self.places[start].depth + max_depth
        todo: list[tuple[float, int, int, list[list[int]]]] = []

        def offer(number: int) -> None:
            if self.children[number] and self.places[number].depth < deepest:
                heapq.heappush(todo, (-self.nodes[number].weight, number, 0, self.reveals(number)))

        offer(start)
        while todo:
            _, number, lot, lots = heapq.heappop(todo)
            step = list(lots[lot])
            for child in lots[lot]:
                depth = self.places[child].depth
                if self.n_leaves[child] <= min(tiny, deepest - depth + 1):
                    step += self.subtree(child)[1:]
                else:
                    offer(child)
            yield (lots[lot - 1][0] if lot else number), step
            if lot + 1 < len(lots):  # a further branch is narrow, so it outranks its own weight
                weight = 3 * self.nodes[lots[lot + 1][0]].weight
                heapq.heappush(todo, (-weight, number, lot + 1, lots))

    def leading_to(self, wanted: Iterable[int], start: int) -> set[int]:
        """The nodes to show so that the wanted ones below `start` are in view."""
        routes = {start}
        for number in wanted:
            while number in self.subtree(start) and number not in routes:
                routes.add(number)
                number = self.parents[number]
        opened = {self.parents[number] for number in routes - {start}}
        return routes.union(*(self.reveals(number)[0] for number in opened))


def most_that_fit(
    given: set[int],
    steps: Iterable[Step],
    fits: Callable[[set[int]], bool],
    chances: int = SECOND_CHANCES,
) -> set[int]:
    """`given`, with the longest run of steps that fits, then later ones until `chances` fail."""
    steps = iter(steps)
    seen: list[Step] = []

    def after(n_steps: int) -> set[int]:
        return given.union(*(numbers for _, numbers in seen[:n_steps]))

    good = 0
    while True:  # take four times as many until they are too many, so a huge tree costs little
        seen += islice(steps, max(24, 3 * good))
        if len(seen) == good:
            return after(good)
        if not fits(after(bad := len(seen))):
            break
        good = bad
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fits(after(middle)) else (good, middle)
    chosen = after(good)
    for needed, numbers in [*seen[bad:], *islice(steps, 64)]:
        if chances and needed in chosen and not chosen.issuperset(numbers):
            if fits(more := chosen.union(numbers)):
                chosen = more
            else:
                chances -= 1
    return chosen
