"""Times `toyc --lsp` on 10,000 lines, from a keystroke to its diagnostics and a screen of hints.

Usage: keystrokes.py TOYC
"""

import json
import statistics
import subprocess
import sys
import time
from typing import Any

FUNCTIONS = 1000
KEYSTROKES = 40
DOCUMENT = {"uri": "untitled:long.toy"}


def program(typed: str) -> str:
    """Functions of nine lines, each called once, with `typed` at the end of `main`."""
    body = "".join(f"  var v{n + 1} = tanh(v{n} @ w + {n}) * v{n};\n" for n in range(6))
    functions = [f"def f{n}(v0, w) {{\n{body}  return v6;\n}}\n" for n in range(FUNCTIONS)]
    calls = [f"  var x{n + 1} = f{n}(x{n}, x0);\n" for n in range(FUNCTIONS)]
    return "".join([*functions, "def main() {\n  var x0 = zeros([4, 4]);\n", *calls, typed, "\n}"])


class Server:
    def __init__(self, toyc: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([toyc, "--lsp"], stdin=pipe, stdout=pipe)

    def send(self, method: str, params: object, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        assert self.process.stdin
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        length = int(self.process.stdout.readline().split()[1])
        return json.loads(self.process.stdout.read(length + 2))

    def type(self, texts: list[str]) -> float:
        """Sends the texts without waiting, and gives the milliseconds from the last to its answers."""
        for version, text in enumerate(texts):
            start = time.perf_counter()
            document = DOCUMENT | {"version": version}
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.send("textDocument/didChange", change)
        while self.receive()["params"]["version"] != len(texts) - 1:
            pass
        screen = {"start": {"line": 9950, "character": 0}, "end": {"line": 10000, "character": 0}}
        self.send("textDocument/inlayHint", {"textDocument": DOCUMENT, "range": screen}, id=1)
        assert self.receive()["result"][0]["label"] == ": 4x4"
        return (time.perf_counter() - start) * 1000


def main() -> None:
    server = Server(sys.argv[1])
    server.send("initialize", {"capabilities": {}}, id=0)
    server.receive()
    server.send("textDocument/didOpen", {"textDocument": DOCUMENT | {"text": program("")}})
    server.receive()
    line = "  print(transpose(x1000) @ x999 + x1 * 2);"
    texts = [program(line[:end]) for end in range(len(line) - KEYSTROKES + 1, len(line) + 1)]
    times = [server.type([text]) for text in texts]
    print(f"a keystroke: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
    print(f"the last of a burst of {KEYSTROKES}: {server.type(texts):.0f} ms")


if __name__ == "__main__":
    main()
