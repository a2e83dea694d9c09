"""Runs Toy programs for the tests beside this file, in the working directory."""

import subprocess
from pathlib import Path

import numpy
from numpy.typing import ArrayLike, NDArray

Tensor = NDArray[numpy.float64]


def run(command: str) -> subprocess.CompletedProcess[str]:
    shell = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(shell, capture_output=True, text=True, check=False)


def output(command: str) -> str:
    done = run(command)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def refusal(command: str) -> str:
    done = run(command)
    assert done.returncode == 1, f"{command} ended with {done.returncode}\n{done.stderr}"
    return done.stderr


def write_main(body: str, parameters: str = "") -> None:
    Path("main.toy").write_text(f"def main({parameters}) {{\n{body}\n}}\n")


def evaluate(formulas: list[str], toyc: str = "toyc", **inputs: ArrayLike) -> list[Tensor]:
    """The value of each formula, all from one program."""
    for name, array in inputs.items():
        numpy.save(f"{name}.npy", array)
    loads = [f'var {name} = load("{name}.npy");' for name in inputs]
    saves = [f'save({formula}, "{index}.npy");' for index, formula in enumerate(formulas)]
    write_main("\n".join(loads + saves))
    output(f"{toyc} main.toy")
    return [numpy.load(f"{index}.npy") for index in range(len(formulas))]


def processors() -> list[str]:
    """Flags for each width of vector that this machine can run."""
    write_main("")
    choices = [f"--target-cpu={name}" for name in ("x86-64", "x86-64-v3", "native")]
    return [flag for flag in choices if run(f"toyc main.toy {flag}").returncode == 0]
