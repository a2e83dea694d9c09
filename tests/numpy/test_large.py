"""Jobs large enough for every loop pass, on each width of vector and any number of threads."""

import unittest

import numpy
from toy import Tensor, evaluate, processors

RANDOM = numpy.random.default_rng(1)


def in_numpy(formula: str, inputs: dict[str, Tensor]) -> Tensor:
    reductions = {
        "sum": lambda a, axis=None: a.sum(axis, keepdims=axis is not None),
        "max": lambda a, axis=None: a.max(axis, keepdims=axis is not None),
    }
    return eval(formula, vars(numpy) | reductions, inputs)


class Large(unittest.TestCase):
    def check(self, formulas: list[str], **shapes: tuple[int, ...]) -> None:
        inputs = {name: RANDOM.random(shape) for name, shape in shapes.items()}
        wanted = [in_numpy(formula, inputs) for formula in formulas]
        for flags in processors():
            results = evaluate(formulas, f"TOY_THREADS=1 toyc {flags}", **inputs)
            for formula, result, expected in zip(formulas, results, wanted, strict=True):
                with self.subTest(formula=formula, flags=flags, shapes=shapes):
                    self.assertEqual(result.shape, expected.shape)
                    numpy.testing.assert_allclose(result, expected, rtol=1e-11, atol=1e-11)
        for threads in (2, 7):
            shared = evaluate(formulas, f"TOY_THREADS={threads} toyc {flags}", **inputs)
            self.assertTrue(all(map(numpy.array_equal, shared, results)), f"{threads} threads")

    def test_products(self) -> None:
        formulas = ["a @ b", "transpose(p) @ b", "a @ transpose(q)", "transpose(q @ p) + a @ b"]
        sizes = [(1031, 389, 201), (9, 1025, 257), (6007, 9, 23), (3, 700, 1001), (2003, 1201, 1)]
        for m, k, n in [*sizes, (1, 1500, 1403), (1499, 1, 1501), (7, 100_003, 5)]:
            self.check(formulas, a=(m, k), b=(k, n), p=(k, m), q=(n, k))

    def test_reductions(self) -> None:
        for shape in [(1_000_003,), (1021, 1031), (300_007, 3), (3, 300_007), (67, 129, 131)]:
            axes = ["", *(f", {axis}" for axis in range(len(shape)))]
            formulas = [f"{name}(a * a - a{axis})" for name in ("sum", "max") for axis in axes]
            self.check([*formulas, "sum(transpose(a), 0)", "a / sum(a, 0) - max(a, -1)"], a=shape)

    def test_transposes(self) -> None:
        for shape in [(1023, 1025), (5, 200_003), (65, 127, 129)]:
            formulas = ["transpose(a) * b + b", "transpose(exp(a) + transpose(b)) - sqrt(b)"]
            self.check(formulas, a=shape, b=shape[::-1])

    def test_blocks_of_rows(self) -> None:
        softmax = "exp(a - max(a, 1)) / sum(exp(a - max(a, 1)), 1)"
        formulas = [softmax, f"tanh(({softmax}) @ w + b) @ w", "max(a, 1)", "a - sum(a * b, 1)"]
        for rows, columns in [(100_003, 3), (5003, 61), (5760, 64)]:
            self.check(formulas, a=(rows, columns), w=(columns, columns), b=(columns,))
        self.check([softmax, "sum(a, 2) * max(a / sum(a, 1), 2)"], a=(37, 101, 103))
