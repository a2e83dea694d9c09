"""Measures toyc, and prints the tables of docs/performance.md."""

import argparse
import contextlib
import tempfile
from pathlib import Path

import arrays
import compiling
import foreign_ir
import loops


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--toyc", type=path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=["compiling", "ir", "arrays", "loops"])
    parser.add_argument("peer", nargs="?", type=path, help="the tutorial's toyc-ch7, to compare")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if options.only in (None, "compiling"):
            compiling.report(options.toyc, options.peer)
        if options.only in (None, "ir"):
            foreign_ir.report(options.toyc)
        if options.only in (None, "arrays"):
            arrays.report(options.toyc)
        if options.only in (None, "loops"):
            loops.report(options.toyc)


main()
