"""Programs of any size, each hard on a compiler in its own way. They keep to the tutorial's
language, so that the C++ compiler takes them too."""

import math
from collections.abc import Callable, Iterable
from random import Random

Generator = Callable[[Random, int], str]


def literal(random: Random, shape: list[int]) -> str:
    match shape:
        case [extent, *inner]:
            return f"[{', '.join(literal(random, inner) for _ in range(extent))}]"
    return f"{random.random() / 3:.4f}"


def declare(random: Random, name: str, shape: list[int]) -> str:
    return f"var {name}<{', '.join(map(str, shape))}> = {literal(random, [math.prod(shape)])};"


def function(header: str, statements: Iterable[str]) -> str:
    return "\n  ".join([f"def {header} {{", *statements]) + "\n}\n"


def sequence(random: Random, size: int, shape: list[int], step: Callable[[str], str]) -> str:
    """Each value is a `step` from the one before, and may use `k`."""
    start = [declare(random, name, shape) for name in ("v0", "k")]
    steps = [f"var v{n + 1} = {step(f'v{n}')};" for n in range(size)]
    return function("main()", [*start, *steps, f"print(v{size});"])


def calls(random: Random, size: int) -> str:
    """Every statement calls one function, and uses one constant."""
    blend = function("blend(x, y)", ["return transpose(x) * y + y;"])
    return blend + sequence(random, size, [5, 5], lambda last: f"blend({last}, k)")


def depth(random: Random, size: int) -> str:
    """Every function calls the next."""
    bodies = [f"return f{n + 1}(x * y + y, y);" for n in range(size)] + ["return x;"]
    chain = [function(f"f{n}(x, y)", [body]) for n, body in enumerate(bodies)]
    return "".join(reversed(chain)) + sequence(random, 1, [3, 3], lambda last: f"f0({last}, k)")


def diamonds(random: Random, size: int) -> str:
    """Every value has two users."""
    return sequence(random, size, [4, 4], lambda last: f"{last} * k + transpose({last}) * k + k")


def constants(random: Random, size: int) -> str:
    """Every statement has a literal of its own."""
    return sequence(random, size, [3, 3], lambda last: f"{last} * k + {literal(random, [3, 3])}")


def ranks(random: Random, size: int) -> str:
    """Tensors of rank 4."""
    return sequence(random, size, [3, 2, 2, 3], lambda last: f"transpose({last}) * k + k")


def kernels(random: Random, size: int) -> str:
    """Hardly two statements agree in shape and formula."""

    def formula(name: str, leaves: int) -> str:
        if leaves == 1:
            return name
        left = random.randrange(1, leaves)
        return f"({formula(name, left)} {random.choice('+*')} {formula(name, leaves - left)})"

    statements = []
    for n in range(size // 2):
        shape = [random.randint(1, 6) for _ in range(random.randint(2, 3))]
        result = f"transpose({formula(f'v{n}', random.randint(2, 6))})"
        statements += [declare(random, f"v{n}", shape), f"print({result});"]
    return function("main()", statements)


def numbers(random: Random, size: int) -> str:
    """One literal, of this many numbers."""
    matrix = literal(random, [math.isqrt(size)] * 2)
    return function("main()", [f"var m = {matrix};", "print(transpose(m) * m + m);"])


def output(random: Random, size: int) -> str:
    """Prints this many numbers. It broadcasts, which the C++ compiler cannot."""
    column, row = (literal(random, shape) for shape in ([size // 1000, 1], [1000]))
    return function("main()", [f"print({column} * {row} * 1000);"])
