"""Times whole processes, and prints Markdown tables."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Command = Sequence[str | Path]
T = TypeVar("T")

# A command is run again and again for about this long.
SECONDS_FOR_A_COMMAND = 0.6
# A slower one is given up.
MOST_SECONDS = 20
TIMED_OUT = 124


@dataclass
class Usage:
    milliseconds: float
    megabytes: float

    def cells(self) -> list[str]:
        digits = 1 if self.milliseconds < 100 else 0
        return [f"{self.milliseconds:,.{digits}f}", f"{self.megabytes:,.0f}"]


def measure(command: Command) -> Usage | None:
    """The best time of several runs, or `None` if the first does not end in time."""
    try:
        first = Usage(*with_peak_memory(["timeout", str(MOST_SECONDS), *command], milliseconds))
    except subprocess.CalledProcessError as error:
        if error.returncode == TIMED_OUT:
            return None
        raise
    if first.milliseconds > 2000:
        return first
    runs = max(3, int(1000 * SECONDS_FOR_A_COMMAND / first.milliseconds))
    return Usage(min(milliseconds(command) for _ in range(runs)), first.megabytes)


def with_peak_memory(command: Command, run: Callable[[Command], T]) -> tuple[T, float]:
    """Goes through GNU time, because a child of Python starts out with Python's peak memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        result = run(["time", "--format=%M", f"--output={report.name}", *command])
        return result, int(report.read()) / 1024


def milliseconds(command: Command) -> float:
    with tempfile.TemporaryFile() as sink:
        start = time.perf_counter()
        subprocess.run(command, stdout=sink, stderr=sink, check=True)
        return 1000 * (time.perf_counter() - start)


def race(ours: Command, theirs: Command | None) -> list[str]:
    """Our time and memory, theirs, and the ratio of the times."""
    usage = measure(ours)
    assert usage, f"{ours} takes too long"
    if theirs is None:
        return [*usage.cells(), "", "", ""]
    if other := measure(theirs):
        return [*usage.cells(), *other.cells(), times(other.milliseconds / usage.milliseconds)]
    least = 1000 * MOST_SECONDS
    return [*usage.cells(), f"over {least:,}", "", f"over {times(least / usage.milliseconds)}"]


def times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 20 else 0}f}x"


def print_table(words: list[str], figures: list[str], rows: Iterable[list[str]]) -> None:
    """`words` and `figures` are the headings of the two kinds of column."""
    print("\n|", " | ".join(words + figures), "|")
    print("|" + "---|" * len(words) + "--:|" * len(figures))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
