"""Fitting a tree to the room there is: what to show, and how far to spread it."""

import heapq
import math
from collections.abc import Callable, Collection

from dtlearn.drawing.folding import Numbered, most_that_fit
from dtlearn.drawing.scene import Scene, Stage
from dtlearn.drawing.styles import Compact, Style

SHRINK, SHRINK_COMPACT = 0.86, 0.9  # how far a tree may shrink before it folds; type stays 9 px
NAMED_FIRST = 4  # a compact tree that must fold anyway keeps room to name so many tests


def choose_scene(
    stage: Stage,
    lit: set[int],
    faded: set[int],
    across: float,
    down: float,
    max_depth: int | None,
    max_leaves: int | None,
) -> Scene:
    """The scene that shows most within the limits. The highlighted nodes are in it, regardless."""
    tree, start = stage.style.tree, stage.start
    compact = isinstance(stage.style, Compact)
    shrink = SHRINK_COMPACT if compact else SHRINK
    depth = math.inf if max_depth is None else max_depth
    everything, given = tree.subtree(start), tree.leading_to(lit, start)
    deepest = tree.places[start].depth + depth
    whole = given | {number for number in everything if tree.places[number].depth <= deepest}

    def fits(scene: Scene) -> bool:
        if max_leaves is not None and sum(not below for below in scene.children) > max_leaves:
            return False
        return scene.width * shrink <= across and scene.height * shrink <= down

    def fitting(shown: set[int], worded: Collection[int], pixels_a_node: float) -> Scene | None:
        hopeless = len(shown) * pixels_a_node > across
        return scene if not hopeless and fits(scene := stage.scene(shown, worded)) else None

    def unfold(worded: Collection[int], tiny: int) -> set[int]:
        steps = tree.steps(start, depth, tiny)
        return most_that_fit(given, steps, lambda shown: fits(stage.scene(shown, worded)))

    if scene := fitting(whole, everything, 6):
        return scene
    if not compact:
        return stage.scene(unfold(everything, tiny=1), everything)
    # The compact style first finds room for the shape, and then for as many words as it can.
    tests = (number for number in whole if tree.children[number])
    largest = heapq.nsmallest(NAMED_FIRST, tests, key=lambda n: (-tree.nodes[n].weight, n))
    shown = whole if fitting(whole, (), 1) else unfold(largest, 1 if max_leaves else 4)
    worded = most_words(tree, shown, faded, lambda more: fits(stage.scene(shown, more)))
    return stage.scene(shown, worded)


def most_words(
    tree: Numbered, shown: set[int], faded: set[int], fits: Callable[[set[int]], bool]
) -> set[int]:
    """The nodes to word: standing before faded, tests before leaves, and large before small."""
    heaviest = sorted(shown, key=lambda number: (-tree.nodes[number].weight, number))
    worded: set[int] = set()
    for pale in (False, True):
        wanting = [n for n in heaviest if (n in faded) == pale]
        tests = [n for n in wanting if tree.children[n]]
        # No second chances, or a small test with a short name would pass a large one.
        worded = most_that_fit(worded, [(tree.parents[n], [n]) for n in tests], fits, chances=0)
        ends = [n for n in wanting if not tree.children[n] and tree.parents[n] in worded]
        worded = most_that_fit(worded, [(tree.parents[n], [n]) for n in ends], fits)
        if not worded.issuperset(tests):
            break
    return worded


def stretch(
    scene: Scene, style: Style, across: float, down: float, fixed: bool
) -> tuple[float, float, list[float]]:
    """How to use the room: a scale, a factor for each x, and the space below each level."""
    largest = 1.3 if fixed and isinstance(style, Compact) else 1.0
    scale = min(largest, across / scene.width, down / scene.height)
    if not fixed:  # a long highlighted path makes the picture taller, not its type smaller
        scale = min(largest, across / scene.width)
    spread = min(1.7 if fixed else 1.25, across / scale / scene.width)
    sweeps = [0.0] * len(scene.above)  # how far sideways the branches below each level go
    for x, level, children in zip(scene.xs, scene.levels, scene.children):
        if children:
            sweeps[level] = max(sweeps[level], spread * (scene.xs[children[-1]] - x))
    wishes = [min(34, 6 + 0.12 * sweep) + 22 * fixed for sweep in sweeps[:-1]]
    spare = max(0.0, down / scale - scene.height)
    granted = min(1.0, spare / sum(wishes)) if wishes else 0
    return scale, spread, [style.band + granted * wish for wish in wishes]
