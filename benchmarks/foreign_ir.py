"""Reading and printing modules of other dialects, beside mlir-opt."""

import itertools
import subprocess
from collections.abc import Callable
from pathlib import Path
from random import Random

from measure import print_table, race

MODULE_BYTES = 10_000_000
FLAGS = ["-allow-unregistered-dialect", "-mlir-print-op-generic"]


def function(random: Random, number: int, dialect: str, ty: str, op: Callable[[], str]) -> str:
    """A hundred ops, each of which `op` spells, with `_` for the operands."""
    properties = f'function_type = ({ty}) -> {ty}, sym_name = "f{number}"'
    lines = [f'"{dialect}.func"() <{{{properties}}}> ({{', f"^bb0(%v0: {ty}):"]
    for n in range(100):
        spelled = op().replace("_", f"(%v{n}, %v{random.randint(0, n)})", 1)
        lines.append(f"  %v{n + 1} = {spelled} : ({ty}, {ty}) -> {ty}")
    return "\n".join([*lines, f'  "{dialect}.return"(%v100) : ({ty}) -> ()', "}) : () -> ()\n"])


def unknown_ops(random: Random, number: int) -> str:
    def op() -> str:
        name, axis, label = random.choice(["add", "conv"]), random.randrange(4), random.random()
        return f'"net.{name}"_ <{{axis = {axis} : i64, kind = #net.fast}}> {{label = "{label}"}}'

    return function(random, number, "net", f"tensor<{random.randint(1, 64)}x?xf32>", op)


def known_ops(random: Random, number: int) -> str:
    def op() -> str:
        return f'"arith.{random.choice(["addf", "mulf"])}"_ <{{fastmath = #arith.fastmath<none>}}>'

    return function(random, number, "func", "f64", op)


def weights(random: Random, number: int) -> str:
    ty, digits = "tensor<100000xf32>", random.randbytes(400_000).hex()
    return f'%w{number} = "net.weights"() {{value = dense<"0x{digits}"> : {ty}}} : () -> {ty}\n'


def report(toyc: Path) -> None:
    tools = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

    def row(item: Callable[[Random, int], str]) -> list[str]:
        random, module = Random(1), Path("module.mlir")
        with module.open("w") as file:
            for number in itertools.takewhile(
                lambda _: file.tell() < MODULE_BYTES, itertools.count()
            ):
                file.write(item(random, number))
        figures = race([toyc, module, "-emit=mlir", *FLAGS], [f"{tools}/mlir-opt", module, *FLAGS])
        return [item.__name__.replace("_", " "), *figures]

    headings = ["toyc, ms", "MB", "mlir-opt, ms", "MB", "ratio"]
    print_table(["10 MB of"], headings, map(row, [unknown_ops, known_ops, weights]))
