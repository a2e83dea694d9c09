"""`load` takes tensors from .npz and .safetensors, and refuses damaged ones in little memory."""

import io
import json
import struct
import unittest
import zipfile
from pathlib import Path

import numpy
from numpy.lib.format import write_array_header_1_0
from toy import output, refusal, write_main

TABLE = numpy.arange(6.0).reshape(2, 3) - 2


def safetensors(table: dict, data: bytes) -> bytes:
    text = json.dumps(table).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(start: int, end: int, shape: object = (2, 3), dtype: str = "F64") -> dict:
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def save_tensors(tensors: dict[str, tuple[str, numpy.ndarray]]) -> None:
    table, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, array) in tensors.items():
        table[name] = entry(len(data), len(data) + array.nbytes, array.shape, dtype)
        data += array.tobytes()
    Path("w").write_bytes(safetensors(table, data))


def zipped(member: bytes, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        archive.writestr("a.npy", member)
    return buffer.getvalue()


def npy(shape: tuple[int, ...], data: bytes) -> bytes:
    buffer = io.BytesIO()
    write_array_header_1_0(buffer, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return buffer.getvalue() + data


def claiming(archive: bytes, size: int) -> bytes:
    """With another size for its one member, in both of the places that state it."""
    changed = bytearray(archive)
    for place in (22, archive.rindex(b"PK\x01\x02") + 24):
        struct.pack_into("<I", changed, place, size)
    return bytes(changed)


def overlapping(archive: bytes) -> bytes:
    """With a second entry, under another name, for the bytes of its one member."""
    start, end = archive.rindex(b"PK\x01\x02"), archive.rindex(b"PK\x05\x06")
    entries = archive[start:end] + archive[start:end].replace(b"a.npy", b"b.npy")
    ending = struct.pack("<4s4xHHIIH", b"PK\x05\x06", 2, 2, len(entries), start, 0)
    return archive[:start] + entries + ending


def loaded(name: str) -> numpy.ndarray:
    write_main(f'save(load("w", "{name}"), "out.npy");')
    output("toyc main.toy")
    return numpy.load("out.npy")


class Archives(unittest.TestCase):
    def test_npz(self) -> None:
        large = numpy.random.default_rng(1).random((300, 401))
        for save in (numpy.savez, numpy.savez_compressed):
            with open("w", "wb") as file:
                save(file, a0=numpy.asfortranarray(TABLE, ">i2"), a1=-TABLE, large=large)
            numpy.testing.assert_array_equal(loaded("a0"), TABLE)
            numpy.testing.assert_array_equal(loaded("a*"), [TABLE, -TABLE])
            numpy.testing.assert_array_equal(loaded("large"), large)

    def test_every_type_at_an_odd_offset(self) -> None:
        values = numpy.arange(100_000) % 100
        types = {
            f"{kind}{size * 8}": f"{kind.lower()}{size}" for kind in "FIU" for size in (2, 4, 8)
        }
        tensors = {dtype: (dtype, values.astype(ty)) for dtype, ty in types.items()}
        tensors["BF16"] = ("BF16", (values.astype("f4").view("u4") >> 16).astype("u2"))
        save_tensors({"odd": ("BOOL", numpy.ones(3, bool)), **tensors})
        for name in tensors:
            numpy.testing.assert_array_equal(loaded(name), values, name)

    def test_layers(self) -> None:
        save_tensors({f"h.{n}.b": ("F32", (TABLE + n).astype("f4")) for n in range(12)})
        numpy.testing.assert_array_equal(loaded("h.*.b"), [TABLE + n for n in range(12)])

    def test_names_that_do_not_fit(self) -> None:
        save_tensors({"h0": ("F64", TABLE), "h1": ("F64", TABLE.T), "weights": ("F64", TABLE)})
        for name, words in {"weight": "it has `weights`", "h*": "`h1` is 3x2"}.items():
            write_main(f'print(load("w", "{name}"));')
            self.assertIn(words, refusal("toyc main.toy --error-format=short"))

    def test_damaged(self) -> None:
        data, whole = TABLE.tobytes(), npy((2, 3), TABLE.tobytes())
        stored = zipped(whole, zipfile.ZIP_STORED)
        files = {
            "truncated data": safetensors({"a": entry(0, 48)}, data[:-1]),
            "truncated table": safetensors({"a": entry(0, 48)}, data)[:30],
            "overlapping": safetensors({"a": entry(0, 48), "b": entry(0, 48)}, data),
            "huge offsets": safetensors({"a": entry(0, 2**36, [2**33])}, data),
            "overflowing shape": safetensors({"a": entry(0, 48, [2**62, 2**62])}, data),
            "huge table": struct.pack("<Q", 2**32 - 1) + b"{}",
            "nested table": struct.pack("<Q", 10**5 + 5) + b'{"a":' + b"[" * 10**5,
            "truncated zip": zipped(whole)[:-10],
            "overlapping zip": overlapping(stored),
            "flipped bit": stored.replace(data, data[:-1] + b"\x41"),
            "huge claim": claiming(zipped(npy((2**28,), data)), 128 + 2**31),
            "long member": zipped(whole + bytes(10**7)),
            "inflates past its size": claiming(zipped(whole + bytes(10**7)), len(whole)),
        }
        save_tensors({"a": ("F64", TABLE)})
        write_main('print(load("w", "a"));')
        output("toyc main.toy -emit=exe -o program")
        for name, content in files.items():
            Path("w").write_bytes(content)
            for launch in ("toyc main.toy", "./program"):
                with self.subTest(name, launch=launch):
                    self.assertIn("cannot load `w`", refusal(f"ulimit -v 1000000; {launch}"))
