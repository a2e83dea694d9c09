"""How long each stage of the compiler takes, and how that grows with the program."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random

import programs
from measure import measure, print_table, race, times
from programs import Generator

FRONT = ["-emit=ast", "-emit=mlir", "-emit=mlir -opt"]
BACK = ["-emit=mlir-affine", "-emit=llvm", "-emit=jit", "-emit=jit -opt"]
FORMS = [
    programs.calls,
    programs.depth,
    programs.diamonds,
    programs.constants,
    programs.ranks,
    programs.kernels,
]
RACES = [
    (programs.calls, 1, [*FRONT[1:], *BACK]),
    (programs.calls, 10_000, FRONT),
    (programs.numbers, 1_000_000, FRONT),
    (programs.numbers, 4000, BACK),
    (programs.calls, 300, BACK),
    *((form, 300, BACK[2:]) for form in FORMS[1:]),
]
LARGEST = [
    *((form, 100_000) for form in FORMS),
    (programs.numbers, 1_000_000),
    (programs.output, 10_000_000),
]


def report(toyc: Path, peer: Path | None) -> None:
    figures = ["toyc, ms", "MB", "C++, ms", "MB", "ratio"]
    print_table(["program", "flags"], figures, races(toyc, peer))
    figures = ["ms", "MB", "time against a tenth", "memory against a tenth"]
    print_table(["program"], figures, (growth(toyc, *each) for each in LARGEST))


def races(toyc: Path, peer: Path | None) -> Iterator[list[str]]:
    def row(name: str, file: Path, flags: str) -> list[str]:
        arguments: list[str | Path] = [file, *flags.split()]
        return [name, f"`{flags}`", *race([toyc, *arguments], [peer, *arguments] if peer else None)]

    for form, size, stages in RACES:
        source = write(form, size)
        yield from (row(describe(form, size), source, flags) for flags in stages)
    listing = Path("listing.mlir")
    source = write(programs.calls, 10_000)
    subprocess.run([toyc, source, "-emit=mlir", "-o", listing], check=True)
    yield row(f"{describe(programs.calls, 10_000)} as MLIR", listing, "-emit=mlir -opt")


def growth(toyc: Path, form: Generator, size: int) -> list[str]:
    small, large = (measure([toyc, write(form, each)]) for each in (size // 10, size))
    assert small and large, f"{describe(form, size)} takes too long"
    factors = large.milliseconds / small.milliseconds, large.megabytes / small.megabytes
    return [describe(form, size), *large.cells(), *map(times, factors)]


def describe(form: Generator, size: int) -> str:
    return f"{form.__name__} {size:,}"


def write(form: Generator, size: int) -> Path:
    source = Path(f"{form.__name__}-{size}.toy")
    source.write_text(form(Random(size), size))
    return source
