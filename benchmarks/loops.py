"""Programs with loops, through the JIT and as executables, beside NumPy."""

import subprocess
import timeit
from pathlib import Path

import numpy
from loop_peers import PEERS, Shape
from measure import measure, print_table, times

PROGRAMS = Path(__file__).resolve().parent / "loops"


def report(toyc: Path) -> None:
    rows = (race(toyc, name, shape) for name, (_, *shapes) in PEERS.items() for shape in shapes)
    figures = ["JIT, ms", "MB", "executable, ms", "MB", "NumPy, ms", "ratio"]
    print_table(["program", "input"], figures, rows)


def race(toyc: Path, name: str, shape: Shape) -> list[str]:
    def run_peer() -> None:
        numpy.save("numpy.npy", PEERS[name][0](numpy.load("x.npy")))

    numpy.save("x.npy", numpy.random.default_rng(1).random(shape))
    peer = 1000 * min(timeit.repeat(run_peer, number=1, repeat=3))
    command: list[str | Path] = [toyc, PROGRAMS / f"{name}.toy", "x=x.npy"]
    subprocess.run([*command, "-emit=exe", "-opt", "-o", "program"], check=True)
    jit, executable = measure(command), measure(["./program"])
    assert jit and executable, f"{name} takes too long"
    numpy.testing.assert_allclose(numpy.load("toyc.npy"), numpy.load("numpy.npy"), 1e-9, 1e-9)
    figures = [*jit.cells(), *executable.cells(), f"{peer:,.1f}", times(peer / jit.milliseconds)]
    return [name, " x ".join(f"{extent:,}" for extent in shape), *figures]
