"""Trees built by hand, so that these tests do not depend on any learner."""

import random

import pytest

from dtlearn.nodes import tests as asks
from dtlearn.nodes.attributes import Attribute
from dtlearn.nodes.node import Node
from dtlearn.nodes.schema import Schema


class Build:
    @staticmethod
    def leaf(*counts):
        return Node(sum(counts), counts, counts.index(max(counts)), sum(counts) - max(counts))

    @classmethod
    def split(cls, test, *children):
        node = cls.leaf(*map(sum, zip(*(child.counts for child in children))))
        node.test, node.children = test, children
        node.shares = [child.weight / node.weight for child in children]
        return node

    @staticmethod
    def schema(attributes, classes, target="class"):
        return Schema(tuple(attributes), Attribute(target, -1, "nominal", tuple(classes)))

    @classmethod
    def weather(cls):
        outlook = Attribute("outlook", 0, "nominal", ("sunny", "overcast", "rainy"))
        humidity = Attribute("humidity", 1)
        windy = Attribute("windy", 2, "nominal", ("TRUE", "FALSE"))
        root = cls.split(
            asks.Multiway(outlook),
            cls.split(asks.Cut(humidity, 75, 70, 85), cls.leaf(2, 0), cls.leaf(0, 3)),
            cls.leaf(4, 0),
            cls.split(asks.Multiway(windy), cls.leaf(0, 2), cls.leaf(3, 0)),
        )
        return root, cls.schema([outlook, humidity, windy], ["yes", "no"], "play")

    @classmethod
    def fan(cls, name, values, classes):
        """One test with a leaf for each value."""
        attribute, n = Attribute(name, 0, "nominal", tuple(values)), len(classes)
        ends = [cls.leaf(*(2 * (i % n == j) for j in range(n))) for i in range(len(values))]
        return cls.split(asks.Multiway(attribute), *ends), cls.schema([attribute], classes)

    @classmethod
    def chain(cls, depth):
        """The tree for x = 0, 1, ... with alternating labels."""
        x = Attribute("x", 0)
        node = cls.leaf(1 - depth % 2, depth % 2)
        for i in reversed(range(depth)):
            node = cls.split(asks.Cut(x, i + 0.5, i, i + 1), cls.leaf(1 - i % 2, i % 2), node)
        return node, cls.schema([x], "ab")

    @classmethod
    def random(cls, seed, n_leaves, longest=12, binary=False):
        rng = random.Random(seed)

        def name():
            return "".join(rng.choices("aeimnorstW _", k=rng.randint(1, longest)))

        def names(n):
            return tuple(f"{name()}{i}" for i in range(n))

        numbers = [Attribute(words, i) for i, words in enumerate(names(3))]
        nominals = [Attribute(name(), 3 + i, "nominal", names(3 + 3 * i)) for i in range(3)]
        classes = names(rng.choice([2, 3, 7]))

        def grow(n):
            if n == 1:
                return cls.leaf(
                    *(rng.choice([0, 1, 12, 3.375]) + (not c) for c in range(len(classes)))
                )
            attribute = rng.choice(nominals)
            codes = tuple(range(len(attribute.values)))
            options = [
                asks.Cut(rng.choice(numbers), (t := rng.randint(0, 999) / 10), t, t + 1),
                asks.Equals(attribute, 1),
                asks.Subset(attribute, codes[:2], codes[2:]),
            ]
            test = rng.choice(
                options + [asks.Multiway(attribute)] * (n >= len(codes) and not binary)
            )
            cuts = [0, *sorted(rng.sample(range(1, n), test.n_branches - 1)), n]
            return cls.split(test, *(grow(b - a) for a, b in zip(cuts, cuts[1:])))

        return grow(n_leaves), cls.schema(numbers + nominals, classes)


@pytest.fixture
def build():
    return Build
