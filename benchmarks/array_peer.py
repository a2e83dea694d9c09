"""Does a job in the working directory, and prints the best time in milliseconds.

usage: array_peer.py numpy|jax|jax-compiled JOB

Imports are not timed. `jax` pays for tracing and compiling, as toyc does; `jax-compiled` does not.
"""

import importlib
import sys
import timeit
from collections.abc import Callable
from typing import Any

import numpy
from jobs import JOBS, Job


def as_function(job: Job, library: Any) -> Callable[..., Any]:
    def keeping_the_axis(reduce: Callable[..., Any]) -> Callable[..., Any]:
        return lambda array, axis=None: reduce(array, axis=axis, keepdims=axis is not None)

    scope = vars(library) | {
        name: keeping_the_axis(getattr(library, name)) for name in ("sum", "max")
    }
    steps = [
        compile(step.replace("[", "asarray([").replace("]", "])"), "", "eval") for step in job.steps
    ]

    def compute(**values: Any) -> Any:
        for step in steps:
            values["x"] = eval(step, scope, values)
        return values["x"]

    return compute


def main(peer: str, job: Job) -> None:
    def prepare() -> Callable[..., Any]:
        if peer == "numpy":
            return as_function(job, numpy)
        jax = importlib.import_module("jax")
        jax.config.update("jax_enable_x64", True)
        jitted: Callable[..., Any] = jax.jit(as_function(job, jax.numpy))
        return jitted

    def run(compute: Callable[..., Any]) -> None:
        inputs = {name: numpy.load(f"{name}.npy").astype("f8", copy=False) for name in job.inputs}
        numpy.save(f"{peer}.npy", compute(**inputs))

    prepared = prepare()
    times = timeit.repeat(lambda: run(prepare() if peer == "jax" else prepared), number=1, repeat=3)
    print(1000 * min(times))


if __name__ == "__main__":
    main(sys.argv[1], JOBS[sys.argv[2]])
