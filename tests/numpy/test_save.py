"""`save` writes what NumPy would, and never loses what was there."""

import os
import unittest
from pathlib import Path

import numpy
from toy import evaluate, output, refusal, write_main


class Save(unittest.TestCase):
    def test_same_bytes_as_numpy(self) -> None:
        for shape in [(), (1,), (5,), (2, 3), (2, 1, 1000), (1,) * 30]:
            evaluate(["a"], a=numpy.random.default_rng(1).random(shape))
            ours, theirs = (Path(name).read_bytes() for name in ("0.npy", "a.npy"))
            # NumPy may pad its header more, to leave the shape room to grow.
            self.assertEqual(ours[10:].split(), theirs[10:].split())
            self.assertEqual((ours.index(b"\n", 10) + 1) % 64, 0)

    def test_over_a_loaded_file(self) -> None:
        first = numpy.arange(1e6).reshape(500, 2000)
        for flags in ("-emit=jit", "-opt"):
            numpy.save("a.npy", first)
            write_main("""
                var old = load("a.npy");
                save(transpose(old) + 1, "a.npy");
                var new = load("./a.npy");
                save(7, "a.npy");
                save(transpose(new) - old + load("a.npy"), "b.npy");
            """)
            output(f"toyc main.toy {flags}")
            numpy.testing.assert_array_equal(numpy.load("b.npy"), numpy.full(first.shape, 8))

    def test_failure_keeps_the_old_file(self) -> None:
        numpy.save("kept.npy", [1.0, 2.0])
        write_main('var a<1000, 1000> = 1; save(a, "kept.npy");')
        before = set(os.listdir())
        for launch in ("toyc main.toy", "./program"):
            output("toyc main.toy -emit=exe -o program")
            message = refusal(f"trap '' XFSZ; ulimit -f 100; {launch}")
            self.assertIn("cannot save `kept.npy`: File too large", message)
            self.assertEqual(numpy.load("kept.npy").tolist(), [1, 2])
            self.assertEqual(set(os.listdir()) - before, {"program"})

    def test_missing_folder(self) -> None:
        write_main('save(1, "nowhere/a.npy");')
        self.assertRegex(refusal("toyc main.toy"), "`nowhere/a.npy`: .*its folder: No such file")

    def test_when_the_reader_stops_early(self) -> None:
        write_main('var a<1000, 1000> = 1; print(a); save(2, "after.npy");')
        output("toyc main.toy -emit=exe -o program")
        for launch in ("toyc main.toy", "./program"):
            numpy.save("after.npy", 0.0)
            self.assertEqual(output(f"{launch} | head -c 3"), "1.0")
            self.assertEqual(numpy.load("after.npy"), 2)

    def test_output_flag_spares_the_data(self) -> None:
        for statement in ('print(load("data.npy"));', 'save(2, "data.npy");'):
            write_main(statement)
            numpy.save("data.npy", 1.0)
            for stage in ("jit", "exe", "html", "mlir"):
                message = refusal(f"toyc main.toy -emit={stage} -o ./data.npy")
                self.assertIn("-o would overwrite `data.npy`", message)
                self.assertEqual(numpy.load("data.npy"), 1)

    def test_keeps_links_and_permissions(self) -> None:
        numpy.save("private.npy", 1.0)
        os.chmod("private.npy", 0o600)
        os.symlink("private.npy", "link.npy")
        write_main('save([2, 3], "link.npy"); save(load("private.npy"), "new.npy");')
        output("umask 027; toyc main.toy")
        self.assertTrue(Path("link.npy").is_symlink())
        self.assertEqual(numpy.load("new.npy").tolist(), [2, 3])
        modes = [os.stat(name).st_mode & 0o777 for name in ("private.npy", "new.npy")]
        self.assertEqual(modes, [0o600, 0o640])
