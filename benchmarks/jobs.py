"""Array jobs: load the inputs, update `x` a number of times, and save it."""

from dataclasses import dataclass, field


@dataclass
class Job:
    inputs: dict[str, tuple[int, ...]]
    # Each is Toy and Python alike, and gives the next `x`.
    steps: list[str]
    # Of the matrix products in all the steps.
    flops: float = 0
    # As NumPy spells them, for inputs that are not float64 in C order.
    formats: dict[str, tuple[str, str]] = field(default_factory=dict)

    def in_toy(self) -> str:
        lines = [f'var {name} = load("{name}.npy");' for name in self.inputs]
        others = "".join(f", {name}" for name in self.inputs if name != "x")
        value = "x"
        functions = []
        for index, step in enumerate(self.steps):
            functions.append(f"def step{index}(x{others}) {{ return {step}; }}")
            value = f"step{index}({value}{others})"
        return "\n".join([*functions, "def main() {", *lines, f'save({value}, "toyc.npy");', "}"])


SQUARE = (2048, 2048)
CUBE = (161, 149, 173)

JOBS = {
    "iteration": Job({"x": SQUARE, "rate": SQUARE}, ["(2 + rate) * x * (1 - x)"] * 40),
    "transposes": Job({"x": SQUARE, "w": SQUARE}, ["x + (transpose(x) - x) * w"] * 20),
    "softmax": Job({"x": (4000, 1000)}, ["exp(x - max(x, 1))", "500 * x / sum(x, 1)"] * 15),
    "z-scores": Job(
        {"x": (50_000, 96), "offset": (50_000, 1)},
        ["x - sum(x, 0) / 50000", "offset + x / sqrt(sum(x * x, 0) / 50000)"] * 15,
    ),
    "layers": Job(
        {"x": (2000, 768), "w": (768, 768), "b": (768,)},
        ["tanh(x @ (w - 0.5) / 8 + b)"] * 16,
        flops=16 * 2 * 2000 * 768 * 768,
    ),
    "vector": Job({"x": (5_000_011,)}, ["log(1 + abs(x - sum(x) / 5000011)) / max(x)"] * 10),
    "odd transposes": Job(
        {"x": (1999, 2311), "w": (2311, 1999)},
        ["transpose(x) * w"] + ["transpose(x) + transpose(w)", "transpose(x) * w"] * 8,
    ),
    "rank 3 transposes": Job({"x": (161, 149, 161)}, ["0.5 * transpose(x) + x * x / 2"] * 15),
    "rank 3 sums": Job(
        {"x": CUBE}, [f"x * x / sum(x * x, {axis}) + x / max(x, {axis})" for axis in (0, 1, 2)] * 4
    ),
    "short rows": Job({"x": (1_500_000, 3)}, ["x / sqrt(sum(x * x, 1)) + [1, 2, 3]"] * 15),
    "short columns": Job({"x": (3, 1_500_000)}, ["x / sqrt(sum(x * x, 0)) + 1"] * 15),
    "column means": Job({"x": (1_000_000, 5)}, ["x * 0.9 - sum(x, 0) / 1000000 + 1"] * 15),
    "distances": Job(
        {"x": (3001, 1), "y": (1, 2999)}, ["x + sum(exp(-(x - y) * (x - y)), 1) / 9000"] * 8
    ),
    "gram matrix": Job(
        {"x": (3001, 517)},
        ["tanh(x @ (transpose(x) @ x) / 500000)"] * 5,
        flops=5 * 4 * 3001 * 517 * 517,
    ),
    "attention": Job(
        {"x": (2048, 64), "keys": (2048, 64)},
        ["exp(x @ transpose(keys) / 64)", "(x / sum(x, 1)) @ keys"] * 8,
        flops=8 * 4 * 2048 * 2048 * 64,
    ),
    "thin products": Job(
        {"x": (400_000, 10), "w": (10, 10)}, ["tanh(x @ w / 5)"] * 12, flops=12 * 2 * 4e6 * 10
    ),
    "power method": Job(
        {"x": (3000, 1), "m": (3000, 3000)}, ["m @ x", "x / max(x)"] * 30, flops=30 * 2 * 9e6
    ),
    "descent": Job(
        {"x": (50, 1), "a": (100_000, 50), "b": (100_000, 1)},
        ["x - transpose(a) @ (a @ x - b) / 2000000"] * 30,
        flops=30 * 4 * 5e6,
    ),
    "small products": Job(
        {"x": (96, 96), "w": (96, 96)}, ["tanh(x @ w / 40)"] * 500, flops=500 * 2 * 96**3
    ),
    "one step": Job({"x": (4000, 3000), "y": (4000, 3000)}, ["sqrt(x * x + y * y)"]),
    "conversions": Job(
        {"x": (4000, 3000), "y": (4000, 3000)},
        ["sqrt(x * x + y * y)"],
        formats={"x": ("float32", "C"), "y": ("float64", "F")},
    ),
}
