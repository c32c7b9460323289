"""What each leaf concludes, in the words of a rule."""

from dtlearn.drawing.wording import digits_apart, prediction, summands
from dtlearn.nodes.node import Node, leaves
from dtlearn.nodes.schema import Schema


def conclusions(root: Node, schema: Schema) -> dict[Node, str]:
    """For each leaf, a phrase such as "play = yes": its class, its number or its equation."""
    ends = leaves(root)
    digits = digits_apart([leaf.label for leaf in ends], fewest=6)

    def answer(leaf: Node) -> str:
        if leaf.model:
            return " ".join(summands(leaf.model, digits))
        return prediction(leaf, schema, digits)

    return {leaf: f"{schema.target.name} = {answer(leaf)}" for leaf in ends}
