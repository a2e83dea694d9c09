"""`save` writes what NumPy would, and never loses what was there."""

import os
import struct
import unittest
from pathlib import Path

import numpy
from toy import evaluate, output, refusal, run, write_main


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
            message = refusal(f"ulimit -f 100; {launch}")
            self.assertIn("cannot save `kept.npy`: File too large", message)
            self.assertEqual(numpy.load("kept.npy").tolist(), [1, 2])
            self.assertEqual(set(os.listdir()) - before, {"program"})

    def test_missing_folder(self) -> None:
        write_main('save(1, "nowhere/a.npy");')
        self.assertRegex(refusal("toyc main.toy"), "`nowhere/a.npy`: .*its folder: No such file")

    def test_when_the_reader_stops_early(self) -> None:
        write_main('var a<1000, 1000> = 1; print(a); save(2, "after.npy");')
        output("toyc main.toy -emit=exe -o program")
        for launch in ("toyc main.toy", "./program", "toyc main.toy -emit=interpret"):
            numpy.save("after.npy", 0.0)
            self.assertEqual(output(f"{launch} | head -c 3"), "1.0")
            self.assertEqual(numpy.load("after.npy"), 2)

    def test_output_flag_spares_the_data(self) -> None:
        for statement in ('print(load("data.npy"));', 'save(2, "data.npy");'):
            write_main(statement)
            numpy.save("data.npy", 1.0)
            for stage in ("jit", "exe", "html", "mlir", "ast", "tokens"):
                message = refusal(f"toyc main.toy -emit={stage} -o ./data.npy")
                self.assertRegex(message, "-o would overwrite `.*data.npy`")
                self.assertEqual(numpy.load("data.npy"), 1)

    def test_output_flag_spares_the_data_of_a_bad_program(self) -> None:
        numpy.save("data.npy", 1.0)
        write_main('print(load("data.npy"))')
        for flag in ("-emit=html", "--list-passes"):
            self.assertIn("-o would overwrite", refusal(f"toyc main.toy {flag} -o data.npy"))
            self.assertEqual(numpy.load("data.npy"), 1)

    def test_spares_the_source(self) -> None:
        write_main('save(1, "./main.toy");')
        for command in ("toyc main.toy", "toyc < main.toy", "toyc main.toy -emit=exe -o program"):
            self.assertIn("the program's own source", refusal(command))
        self.assertIn("def main", Path("main.toy").read_text())

    def test_hard_links_stay_one_file(self) -> None:
        first = numpy.arange(1e6)
        numpy.save("one.npy", first)
        os.link("one.npy", "two.npy")
        write_main("""
            var old = load("one.npy");
            save([1, 2], "one.npy");
            save(sum(old) + load("two.npy"), "sum.npy");
        """)
        output("toyc main.toy")
        self.assertTrue(os.path.samefile("one.npy", "two.npy"))
        self.assertEqual(os.path.getsize("two.npy"), os.path.getsize("sum.npy"))
        self.assertEqual(numpy.load("sum.npy").tolist(), [first.sum() + 1, first.sum() + 2])

    def test_bind_mounted_file(self) -> None:
        if run("unshare -rm true").returncode:
            self.skipTest("this system allows no private mounts")
        numpy.save("outside.npy", 1.0)
        write_main('save(2, "inside.npy");')
        output(
            "touch inside.npy; unshare -rm sh -c 'mount -B outside.npy inside.npy; toyc main.toy'"
        )
        self.assertEqual(numpy.load("outside.npy"), 2)

    def test_without_the_right_to_write(self) -> None:
        # Root has every right, unless it gives them up.
        user = "setpriv --bounding-set=-all " if os.geteuid() == 0 else ""
        os.mkdir("closed")
        for name in ("closed/open.npy", "protected.npy"):
            numpy.save(name, 1.0)
        output("chmod a-w closed protected.npy")
        self.addCleanup(os.chmod, "closed", 0o700)
        write_main('save(2, "closed/open.npy"); save(2, "protected.npy");')
        self.assertIn("`protected.npy`: Permission denied", refusal(f"{user}toyc main.toy"))
        self.assertEqual((numpy.load("closed/open.npy"), numpy.load("protected.npy")), (2, 1))

    def test_standard_output(self) -> None:
        write_main('print(1); save(2, "/dev/stdout"); print(3);')
        output("echo before > log; toyc main.toy >> log")
        self.assertRegex(Path("log").read_bytes(), rb"(?s)^before\n1.000000 \x93NUMPY.*3.000000 $")

    def test_executable_through_a_dangling_link(self) -> None:
        write_main("print(1);")
        os.symlink("real", "dangling")
        self.assertEqual(output("toyc main.toy -emit=exe -o dangling; ./real"), "1.000000 ")

    def test_unusable_temporary_folder(self) -> None:
        write_main("print(1);")
        for stage in ("jit", "exe"):
            message = refusal(f"TMPDIR=/nowhere toyc main.toy -emit={stage} -o result")
            self.assertIn("`/nowhere` (TMPDIR)", message)

    def test_access_control_lists(self) -> None:
        def acl(*entries: tuple[int, int, int]) -> bytes:
            return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)

        access = "system.posix_acl_access"
        shared = acl((1, 6, -1), (2, 6, os.getuid()), (4, 0, -1), (16, 6, -1), (32, 0, -1))
        output("mkdir private; cd private; touch listed.npy plain.npy")
        os.setxattr("private/listed.npy", access, shared)
        os.setxattr("private", "system.posix_acl_default", shared)
        write_main(
            "".join(f'save(1, "private/{name}.npy");' for name in ("listed", "plain", "new"))
        )
        output("toyc main.toy")
        self.assertEqual(os.getxattr("private/listed.npy", access), shared)
        self.assertEqual(os.getxattr("private/new.npy", access), shared)
        self.assertNotIn(access, os.listxattr("private/plain.npy"))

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
