"""A program's command line, its signals and its standard output."""

import os
import pty
import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy
from toy import output, refusal, run, write_main

LAUNCHES = (["toyc", "main.toy"], ["./program"])


def build(body: str) -> None:
    write_main(body)
    output("toyc main.toy -emit=exe -opt -o program")


class Parameters(unittest.TestCase):
    def setUp(self) -> None:
        numpy.save("a=b.npy", [1.0, 2.0])
        numpy.save("other.npy", [3, 4])
        write_main("print(x * gain);", "x, gain")

    def test_bound(self) -> None:
        self.assertEqual(output("toyc main.toy gain=-.5 -opt x=a=b.npy"), "-0.500000 -1.000000 ")

    def test_unbound(self) -> None:
        self.assertIn("`gain` of `main` is given no value", refusal("toyc main.toy x=other.npy"))

    def test_bad_words(self) -> None:
        messages = {
            "gian=1": "did you mean `gain`",
            "gain=0,5": "a number is written as",
            "gain=1 gain=2": "twice",
            "gain = 1": "only words such as",
        }
        for words, message in messages.items():
            done = run(f"toyc main.toy x=other.npy {words}")
            self.assertEqual((done.returncode, message in done.stderr), (2, True), done.stderr)

    def test_executable(self) -> None:
        output("toyc main.toy x=a=b.npy gain=2 -emit=exe -o program")
        self.assertEqual(output("./program"), "2.000000 4.000000 ")
        self.assertEqual(output("./program x=other.npy"), "6.000000 8.000000 ")
        done = run("./program gain=3")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("takes only x=FILE", done.stderr)

    def test_output_flag_spares_a_bound_file(self) -> None:
        for stage in ("ast", "jit"):
            command = f"toyc main.toy x=other.npy gain=1 -emit={stage} -o ./other.npy"
            self.assertIn("-o would overwrite `other.npy`", refusal(command))


class Stopping(unittest.TestCase):
    def test_reader_stops_early(self) -> None:
        build("var a<1000, 1000> = 1; print(a);")
        for launch in LAUNCHES:
            self.assertEqual(output(" ".join(launch) + " | head -c 3"), "1.0")

    def test_full_output(self) -> None:
        for count in (1, 100_000):
            build(f"var a<{count}> = 1; print(a);")
            for launch in LAUNCHES:
                self.assertIn("No space left", refusal(" ".join(launch) + " > /dev/full"))

    def test_output_that_nobody_reads(self) -> None:
        build("var a<1000, 1000> = 1; print(a);")
        with subprocess.Popen("./program", stdout=subprocess.PIPE) as process:
            process.stdout.read(1)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)

    def test_while_saving(self) -> None:
        build('var a<1000000> = 1; while 1 { save(a, "saved/a.npy"); }')
        os.mkdir("saved")
        for launch in LAUNCHES:
            with subprocess.Popen(launch) as process:
                while len(os.listdir("saved")) < 2 and process.poll() is None:
                    time.sleep(0.001)
                process.terminate()
            self.assertEqual(
                (process.returncode, os.listdir("saved")), (-signal.SIGTERM, ["a.npy"])
            )
            self.assertEqual(numpy.load("saved/a.npy").sum(), 10**6)

    def test_endless_loop(self) -> None:
        build('save(0, "started.npy"); print(7); while 1 {}')
        for launch in LAUNCHES:
            Path("started.npy").unlink(missing_ok=True)
            # A test that was started in the background inherits a SIGINT that is ignored.
            command = ["env", "--default-signal=INT", *launch]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                while not Path("started.npy").exists() and process.poll() is None:
                    time.sleep(0.01)
                # Spinning shows that it is past the print.
                start = ticks(process)
                while ticks(process) < start + 3:
                    time.sleep(0.01)
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.stdout.read(), b"7.000000 ")
            self.assertEqual(process.returncode, -signal.SIGINT)

    def test_a_terminal_gets_each_line_at_once(self) -> None:
        build('print("step", 1); while 1 {}')
        for launch in LAUNCHES:
            ours, theirs = pty.openpty()
            with subprocess.Popen(launch, stdout=theirs) as process, open(ours, "rb") as terminal:
                os.close(theirs)
                line = terminal.readline()
                process.kill()
            self.assertEqual(line, b"step 1\r\n")


def ticks(process: subprocess.Popen) -> int:
    """The time that it has spent in its own code."""
    return int(Path(f"/proc/{process.pid}/stat").read_text().split()[13])
