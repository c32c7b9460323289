"""The record of one pruning decision."""

from typing import NamedTuple

from dtlearn.nodes.node import Node, Path


class Step(NamedTuple):
    """What was weighed at a node, and what took its place."""

    path: Path  # to the node, in the tree as it stood
    sums: dict[str, float]
    decision: str  # "keep", "replace" or "raise"
    result: Node | None = None  # the node's replacement, unless it was kept
