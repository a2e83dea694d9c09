"""The programs of loops/, as a NumPy user would write them."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]


def life(x: Array) -> Array:
    g = (x < 0.3).astype(float)
    for _ in range(100):
        rows = g[:-2] + g[1:-1] + g[2:]
        near = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:] - g[1:-1, 1:-1]
        g[1:-1, 1:-1] = (near == 3) | (near == 2) & (g[1:-1, 1:-1] != 0)
    return g


def paths(x: Array) -> Array:
    for k in range(len(x)):
        x = numpy.minimum(x, x[:, k, None] + x[k])
    return x


def attention(x: Array) -> Array:
    for _ in range(12):
        scores = x @ x.transpose(0, 2, 1) / 8
        weights = numpy.exp(scores - scores.max(2, keepdims=True))
        x = x - (weights / weights.sum(2, keepdims=True)) @ x / 2
    return x


def fir(x: Array) -> Array:
    n = x.size - 63
    y = numpy.zeros(n)
    for tap in range(64):
        y += x[tap : tap + n] / (tap + 1)
    return y


def sort(x: Array) -> Array:
    for _ in range(x.size // 2):
        for left, right in (x[::2], x[1::2]), (x[1:-1:2], x[2::2]):
            left[:], right[:] = numpy.minimum(left, right), numpy.maximum(left, right)
    return x


def knapsack(x: Array) -> Array:
    best = numpy.zeros(10 * len(x))
    for size, value in x:
        weight = int(50 * size) + 1
        best[weight:] = numpy.maximum(best[weight:], best[:-weight] + value)
    return best


def pendulums(x: Array) -> Array:
    speed = 0 * x
    for _ in range(1000):
        speed = speed - 0.01 * numpy.sin(x)
        x = x + 0.01 * speed
    return x


def power(x: Array) -> Array:
    v: Array = x[0]
    for _ in range(200):
        v = x @ v
        v = v / numpy.sqrt(v @ v)
    return v


# Each program's peer, and a small and a large shape for its input.
PEERS: dict[str, tuple[Callable[[Array], Array], Shape, Shape]] = {
    "life": (life, (50, 50), (1000, 1000)),
    "paths": (paths, (60, 60), (700, 700)),
    "attention": (attention, (2, 20, 16), (8, 384, 64)),
    "filter": (fir, (5000,), (2_000_000,)),
    "sort": (sort, (300,), (20_000,)),
    "knapsack": (knapsack, (100, 2), (5000, 2)),
    "pendulums": (pendulums, (10,), (30_000,)),
    "power": (power, (100, 100), (2000, 2000)),
}
