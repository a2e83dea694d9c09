"""Generated code beside NumPy, JAX and the limits of the machine."""

import math
import subprocess
import sys
from pathlib import Path

import numpy
from jobs import JOBS, Job
from measure import Usage, measure, print_table, times, with_peak_memory

HERE = Path(__file__).resolve().parent


def report(toyc: Path) -> None:
    flags = ["-O3", "-march=native", "-fopenmp"]
    subprocess.run(["cc", *flags, HERE / "machine.c", "-o", "machine"], check=True)
    bandwidth, peak = map(float, subprocess.check_output("./machine").split())
    print(f"\nA copy moves {bandwidth / 1e9:.0f} GB/s, and the peak is {peak / 1e9:.0f} GFLOP/s.")
    figures = ["toyc, ms", "MB", "NumPy, ms", "MB", "JAX, ms", "ratio", "JAX compiled, ms"]
    rows = ([name, *race(toyc, name), limit(job, bandwidth, peak)] for name, job in JOBS.items())
    print_table(["job"], [*figures, "limit, ms"], rows)


def prepare(job: Job) -> None:
    random = numpy.random.default_rng(1)
    for name, shape in job.inputs.items():
        dtype, order = job.formats.get(name, ("float64", "C"))
        array = random.random(shape).astype(dtype)
        numpy.save(f"{name}.npy", numpy.asfortranarray(array) if order == "F" else array)
    Path("job.toy").write_text(job.in_toy())


def race(toyc: Path, name: str) -> list[str]:
    prepare(JOBS[name])
    ours = measure([toyc, "job.toy"])
    assert ours, f"{name} takes too long"
    plain, jax, compiled = (run_peer(peer, name) for peer in ("numpy", "jax", "jax-compiled"))
    numpy.testing.assert_allclose(numpy.load("toyc.npy"), numpy.load("numpy.npy"), 1e-9, 1e-9)
    ratio = times(min(plain.milliseconds, jax.milliseconds) / ours.milliseconds)
    return [*ours.cells(), *plain.cells(), jax.cells()[0], ratio, compiled.cells()[0]]


def run_peer(peer: str, name: str) -> Usage:
    command = [sys.executable, str(HERE / "array_peer.py"), peer, name]
    printed, megabytes = with_peak_memory(command, subprocess.check_output)
    return Usage(float(printed), megabytes)


def limit(job: Job, bandwidth: float, peak: float) -> str:
    """The time to read the inputs and write the result once, or that of the products if longer."""
    elements = sum(map(math.prod, job.inputs.values())) + numpy.load("toyc.npy").size
    return f"{1000 * max(8 * elements / bandwidth, job.flops / peak):.1f}"
