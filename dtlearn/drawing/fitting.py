"""Fitting a tree to the room there is: what to show, and how far to spread it."""

import math
from collections.abc import Collection

from dtlearn.drawing.folding import most_that_fit
from dtlearn.drawing.scene import Scene, Stage
from dtlearn.drawing.styles import Compact, Style

SHRINK, SHRINK_COMPACT = 0.86, 0.9  # how far a tree may shrink before it folds; type stays 9 px


def choose_scene(
    stage: Stage,
    lit: set[int],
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
    shown = whole if fitting(whole, (), 1) else unfold([start], 1 if max_leaves else 4)
    heaviest = sorted(shown, key=lambda number: (-tree.nodes[number].weight, number))
    worded: set[int] = set()
    for tests in (True, False):  # the tests, then the leaves with long names
        wanting = [n for n in heaviest if bool(tree.children[n]) == tests]
        steps = [(tree.parents[n], [n]) for n in wanting if tests or tree.parents[n] in worded]
        worded = most_that_fit(worded, steps, lambda more: fits(stage.scene(shown, more)))
    return stage.scene(shown, worded)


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
