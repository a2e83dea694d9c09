"""`load` takes what NumPy writes, and says why if it cannot."""

import itertools
import os
import subprocess
import unittest
from collections.abc import Callable
from functools import reduce
from pathlib import Path

import numpy
from numpy.lib.format import write_array, write_array_header_1_0
from toy import output, refusal, write_main

RANDOM = numpy.random.default_rng(1)
TYPES = ["f8", "f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"]
SHAPES = [(), (1,), (7,), (3, 5), (1, 4), (4, 1), (2, 3, 4), (2, 1, 3, 2), (70, 131), (67, 3, 65)]


def sample(dtype: str, shape: tuple[int, ...]) -> numpy.ndarray:
    """Any bits at all, so that the extremes of each type turn up."""
    if dtype.endswith("b1"):
        return RANDOM.integers(2, size=shape).astype(bool)
    count = int(numpy.prod(shape)) * numpy.dtype(dtype).itemsize
    return numpy.frombuffer(RANDOM.bytes(count), dtype).reshape(shape)


class Formats(unittest.TestCase):
    def test_every_type_order_and_version(self) -> None:
        cases = list(itertools.product("<>", TYPES, "CF", SHAPES))
        arrays = [sample(end + ty, shape).copy(order) for end, ty, order, shape in cases]
        for index, array in enumerate(arrays):
            with open(f"in{index}.npy", "wb") as file:
                write_array(file, numpy.asarray(array), version=(1 + index % 3, 0))
        write_main("".join(f'save(load("in{n}.npy"), "out{n}.npy");' for n in range(len(cases))))
        output("toyc main.toy")
        for index, (case, array) in enumerate(zip(cases, arrays, strict=True)):
            with self.subTest(case), numpy.errstate(invalid="ignore"):
                loaded = numpy.load(f"out{index}.npy")
                numpy.testing.assert_array_equal(loaded, array.astype("f8"), strict=True)

    def test_large_files(self) -> None:
        for dtype, order, shape in [("f4", "C", (1500, 1501)), ("f8", "F", (1201, 3, 700))]:
            array = RANDOM.random(shape).astype(dtype, order)
            numpy.save("a.npy", array)
            write_main('save(load("a.npy"), "b.npy");')
            output("toyc main.toy")
            numpy.testing.assert_array_equal(numpy.load("b.npy"), array)

    def test_header_of_python_2(self) -> None:
        numpy.save("old.npy", [[1, 2]])
        Path("old.npy").write_bytes(
            Path("old.npy").read_bytes().replace(b"(1, 2), }  ", b"(1L, 2L), }")
        )
        self.assertIn(b"2L", Path("old.npy").read_bytes())
        write_main('print(load("old.npy"));')
        self.assertEqual(output("toyc main.toy"), "1.000000 2.000000 \n")

    def test_other_spellings_of_a_type(self) -> None:
        names = [*"defbBhHiIlLqQ?", "f8", "u1", "b1", "float64", "half", "uint16", "bool"]
        types = names + [order + name for order in "<>=|" for name in names if len(name) < 3]
        for index, ty in enumerate(types):
            with open(f"in{index}.npy", "wb") as file:
                write_array_header_1_0(file, {"descr": ty, "fortran_order": False, "shape": (5,)})
                file.write(numpy.array([0, 1, 2, 100, -3]).astype(ty).tobytes())
        write_main("".join(f'save(load("in{n}.npy"), "out{n}.npy");' for n in range(len(types))))
        output("toyc main.toy")
        for index, ty in enumerate(types):
            loaded, wanted = numpy.load(f"out{index}.npy"), numpy.load(f"in{index}.npy")
            numpy.testing.assert_array_equal(loaded, wanted.astype("f8"), ty)

    def test_any_name(self) -> None:
        name = "100% d%s $(é) \\n.npy"
        numpy.save(name, [1.5])
        write_main(f'print(load("{name}"));')
        output("toyc --runtime-library=shared -o runtime.so")
        self.assertEqual(output("toyc main.toy -emit=llvm | lli -load=./runtime.so"), "1.500000 ")


class Rewriting(unittest.TestCase):
    def setUp(self) -> None:
        numpy.save("a.npy", numpy.ones(10**6))
        write_main("""
            var a = load("a.npy");
            var padding<100000> = 1;
            print(sum(a));
            print(padding);
            save(max(a), "b.npy");
        """)
        output("toyc main.toy -emit=exe -o program")

    def assert_outlasts(self, change: Callable[[], object]) -> None:
        for command in (["toyc", "main.toy"], ["./program"]):
            numpy.save("a.npy", numpy.ones(10**6))
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                # It has loaded the file, and now waits on the pipe.
                process.stdout.read(10)
                change()
                process.communicate()
            self.assertEqual((process.returncode, numpy.load("b.npy")), (0, 1))

    def test_same_size(self) -> None:
        self.assert_outlasts(lambda: numpy.save("a.npy", numpy.full(10**6, 2.0)))

    def test_shorter(self) -> None:
        self.assert_outlasts(lambda: os.truncate("a.npy", 0))

    def test_touched(self) -> None:
        self.assert_outlasts(lambda: output("touch a.npy"))

    def test_already_open_for_writing(self) -> None:
        shared = numpy.load("a.npy", mmap_mode="r+")
        self.assert_outlasts(lambda: shared.fill(2))

    def test_more_files_than_can_be_open(self) -> None:
        for index in range(40):
            numpy.save(f"{index}.npy", numpy.full(50_000, float(index)))
        loads = "".join(f'var a{n} = load("{n}.npy");' for n in range(40))
        write_main(loads + "".join(f"print(max(a{n}));" for n in range(40)))
        printed = output("ulimit -n 24; toyc main.toy -emit=jit")
        self.assertEqual([float(word) for word in printed.split()], list(range(40)))


def spoiled_files() -> dict[str, bytes | numpy.ndarray]:
    """What a message must say, for each thing that a file of shape 2x3 may be replaced by."""
    numpy.save("whole.npy", numpy.ones((2, 3)))
    numpy.savez("archive.npz", numpy.ones((2, 3)))
    whole = Path("whole.npy").read_bytes()
    others = ["c16", "U3", "S3", "M8[s]", "O", "f8,f8", numpy.longdouble]
    return {
        **{f"truncated#{length}": whole[:length] for length in (0, 7, 40, 128, len(whole) - 1)},
        **{f"integer or bool#{ty}": numpy.zeros((2, 3), ty) for ty in others},
        "not a .npy file#text": b"1,2,3\n4,5,6\n7,8,9\n" * 20,
        "needs a tensor's name": Path("archive.npz").read_bytes(),
        "header claims": whole[:6] + b"\x02\x00\xf0\xff\xff\xff" + whole[10:],
        "its header is#comma": whole.replace(b"(2, 3), } ", b"(2,03), }  "),
        "its header is#key": whole.replace(b"}" + b" " * 10, b"'x': True} "),
        "structured records": numpy.zeros(
            (2, 3), reduce(lambda ty, _: [("a", ty)], range(16), "f8")
        ),
        "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
        "not a .npy file#version": whole[:6] + b"\x04" + whole[7:],
    }


def replace(path: str, content: bytes | numpy.ndarray) -> None:
    if isinstance(content, bytes):
        Path(path).write_bytes(content)
    else:
        numpy.save(path, content)


class Refusals(unittest.TestCase):
    def setUp(self) -> None:
        numpy.save("data.npy", numpy.ones((2, 3)))
        write_main('print(load("data.npy"));')
        output("toyc main.toy -emit=exe -o program")

    def assert_both_say(self, words: str) -> None:
        self.assertRegex(refusal("toyc main.toy --error-format=short"), f"2:7.*data.npy.*{words}")
        self.assertRegex(refusal("./program"), f"data.npy.*{words}")

    def test_spoiled(self) -> None:
        for name, content in spoiled_files().items():
            with self.subTest(name):
                replace("data.npy", content)
                self.assert_both_say(name.split("#")[0])

    def test_missing(self) -> None:
        Path("data.npy").unlink()
        self.assert_both_say("No such file")

    def test_folder(self) -> None:
        Path("data.npy").unlink()
        Path("data.npy").mkdir()
        self.addCleanup(Path("data.npy").rmdir)
        self.assert_both_say("not a regular file")

    def test_empty_array(self) -> None:
        numpy.save("data.npy", numpy.ones((0, 3)))
        self.assertRegex(refusal("toyc main.toy"), "data.npy.*dimension")

    def test_impossible_shape(self) -> None:
        with open("data.npy", "wb") as file:
            write_array_header_1_0(
                file, {"descr": "<f8", "fortran_order": False, "shape": (2**32,) * 3}
            )
        self.assertRegex(refusal("toyc main.toy"), "data.npy.*more than the limit")

    def test_other_shape_when_run(self) -> None:
        for shape in [(3, 2), (6,), (2,), (2, 3, 1), (2, 30), ()]:
            numpy.save("data.npy", numpy.ones(shape))
            self.assertIn(f"is {shape}, but the program was compiled for 2x3", refusal("./program"))

    def test_other_format_when_run(self) -> None:
        numpy.save("data.npy", numpy.arange(6, dtype=">i2").reshape(3, 2).T)
        wanted = "0.000000 2.000000 4.000000 \n1.000000 3.000000 5.000000 \n"
        self.assertEqual(output("./program"), wanted)
