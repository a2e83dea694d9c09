"""The numeric promises: special values as in NumPy, math within 4 ulp, and `printf`'s digits."""

import unittest

import numpy
from toy import Tensor, evaluate, output, processors, write_main

RANDOM = numpy.random.default_rng(1)
SPECIAL = numpy.array(
    [0, 5e-324, 2.2250738585072014e-308, 1e-20, 0.5, 1, 19.1, 709.78, 709.79, 745.1, 745.2, 1e308]
    + [numpy.inf, numpy.nan]
)
SPECIAL = numpy.concatenate([SPECIAL, -SPECIAL])
# With this many elements, a loop runs on vectors and on all the cores.
MANY = 1 << 20

numpy.seterr(all="ignore")


def any_doubles(count: int) -> Tensor:
    return numpy.frombuffer(RANDOM.bytes(8 * count), "f8")


def ways() -> list[str]:
    return [f"toyc {flags}" for flags in ("-emit=jit", *processors())]


class Math(unittest.TestCase):
    def test_error_over_the_whole_range(self) -> None:
        tiny = numpy.exp(RANDOM.uniform(-40, 0, MANY // 8)) * RANDOM.choice([-1, 1], MANY // 8)
        ranges = [RANDOM.uniform(-limit, limit, MANY // 8) for limit in (1, 3, 25, 760)]
        x = numpy.concatenate([SPECIAL, any_doubles(MANY // 4), tiny, 1 + tiny, *ranges])
        names = ["exp", "log", "tanh"]
        exact = [getattr(numpy, name)(x.astype(numpy.longdouble)) for name in names]
        for toyc in ways():
            results = evaluate([f"{name}(x)" for name in names], toyc, x=x)
            for name, result, wanted in zip(names, results, exact, strict=True):
                with self.subTest(name=name, toyc=toyc):
                    self.assertLess(worst_error(result, wanted), 4)

    def test_special_values(self) -> None:
        functions = {name: getattr(numpy, name) for name in ("sqrt", "abs", "maximum")}
        formulas = ["a + b", "a - b", "a * b", "a / b", "-a * b", "a * b + a", "a / 3", "a - a"]
        formulas += ["sqrt(a) * b", "abs(a) * b", "maximum(a, b) + 0", "a * 0", "a + 0", "0 - a"]
        for repeats in (1, MANY // SPECIAL.size**2):
            a, b = (numpy.tile(each, repeats) for each in numpy.meshgrid(SPECIAL, SPECIAL))
            for toyc in ways():
                results = evaluate(formulas, toyc, a=a, b=b)
                for formula, result in zip(formulas, results, strict=True):
                    with self.subTest(formula=formula, toyc=toyc, repeats=repeats):
                        assert_same(result, eval(formula, functions, {"a": a, "b": b}))

    def test_special_values_spread_through_reductions(self) -> None:
        for side in (9, 1031):
            a = RANDOM.integers(-9, 9, (side, side)).astype("f8")
            a[0, -1], a[2, 3], a[2, 4], a[-1, 0] = numpy.nan, numpy.inf, -numpy.inf, numpy.inf
            a[5] = -numpy.inf
            b = RANDOM.integers(0, 2, (side, 9)).astype("f8")
            wanted = {"sum(a)": a.sum(), "max(a)": a.max(), "a @ b": numpy.einsum("ik,kj", a, b)}
            for axis in (0, 1):
                wanted[f"sum(a, {axis})"] = a.sum(axis, keepdims=True)
                wanted[f"max(a, {axis})"] = a.max(axis, keepdims=True)
            for toyc in ways():
                results = evaluate(list(wanted), toyc, a=a, b=b)
                for formula, result in zip(wanted, results, strict=True):
                    with self.subTest(formula=formula, toyc=toyc, side=side):
                        numpy.testing.assert_array_equal(result, wanted[formula], strict=True)


class Printing(unittest.TestCase):
    def test_many_numbers_print_as_printf_does(self) -> None:
        for count in (4000, 100_000):
            ties = (RANDOM.integers(-(10**9), 10**9, count) + 0.5) / 1e6
            exact_ties = RANDOM.integers(-(10**4), 10**4, count) / 128
            sizes = RANDOM.normal(size=count) * 10 ** RANDOM.uniform(-8, 19, count)
            carries = [0.9999995, 0.9999996, 999999999999.9999, -4e-7, 1e12]
            x = numpy.concatenate([SPECIAL, carries, any_doubles(500), ties, exact_ties, sizes])
            numpy.save("x.npy", x)
            write_main('print(load("x.npy"));')
            self.assertTrue(output("toyc main.toy") == "".join(f"{number:f} " for number in x))


def assert_same(result: Tensor, wanted: Tensor) -> None:
    """The sign of a zero counts. That of a NaN does not."""
    numpy.testing.assert_array_equal(result, wanted)
    numpy.testing.assert_array_equal(
        numpy.signbit(result[wanted == 0]), numpy.signbit(wanted[wanted == 0])
    )


def worst_error(result: Tensor, exact: numpy.ndarray) -> float:
    """In units of the last place."""
    rounded = exact.astype("f8")
    is_special = ~numpy.isfinite(rounded) | (exact == 0)
    assert_same(result[is_special], rounded[is_special])
    return float(numpy.max((abs(result - exact) / numpy.spacing(abs(rounded)))[~is_special]))
