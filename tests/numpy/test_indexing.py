"""Random subscripts pick and replace what they do in NumPy."""

import random
import unittest
from collections.abc import Iterator

import numpy
from toy import output, write_main

SOURCE = numpy.arange(120.0).reshape(4, 5, 6)


def subscript(rng: random.Random, extent: int) -> str:
    def index() -> int:
        return rng.randrange(-extent, extent)

    def bound() -> int | str:
        return rng.choice(["", rng.randint(-extent - 2, extent + 2)])

    slices = [f"{bound()}:{bound()}", f"{bound()}:{bound()}:{rng.choice([-7, -2, -1, 1, 2, 3])}"]
    indices = [index(), [index(), index(), index()], [[index()], [index()]]]
    return str(rng.choice(slices + indices))


def cases() -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each as text and as NumPy's key. Toy refuses empty parts, and slices between indices."""
    rng = random.Random(0)
    for _ in range(200):
        parts = [subscript(rng, extent) for extent in SOURCE.shape[: rng.randint(1, 3)]]
        text = ", ".join(parts)
        key = eval(f"numpy.s_[{text},]")
        is_split = [":" in part for part in parts] == [False, True, False] and "[" in text
        if SOURCE[key].size and not is_split:
            yield text, key


class Indexing(unittest.TestCase):
    def test_parts_are_numpys(self) -> None:
        lines, wanted = ["var a = reshape(range(120), [4, 5, 6]); var b = a;"], []
        for text, key in cases():
            changed = SOURCE.copy()
            changed[key] = -SOURCE[key]
            lines.append(
                f'b = a; b[{text}] = -a[{text}]; print("", shape([a[{text}]]), a[{text}], b);'
            )
            wanted.append([1, *SOURCE[key].shape, *SOURCE[key].flat, *changed.flat])
        write_main("\n".join(lines))
        for flags in ("", "-emit=jit"):
            printed = output(f"toyc main.toy {flags}").splitlines()
            for line, numbers, statement in zip(printed, wanted, lines[1:], strict=True):
                self.assertEqual([float(word) for word in line.split()], numbers, statement)
