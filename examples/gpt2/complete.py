"""Continues a text with distilgpt2, which gpt2.toy runs. The first run downloads 353 MB.

pip install huggingface_hub numpy "tokenizers>=1"
python examples/gpt2/complete.py "The compiler is" --toyc scripts/toyc
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
MAX_TOKENS = 1024


def main() -> int:
    parser = argparse.ArgumentParser(description="Continues a text with distilgpt2.")
    parser.add_argument("prompt")
    parser.add_argument("--count", type=int, default=20, help="how many tokens to add")
    parser.add_argument("--toyc", default="toyc", help="the compiler, if it is not on the path")
    arguments = parser.parse_args()
    toyc = shutil.which(arguments.toyc) or parser.error(f"cannot find {arguments.toyc}")

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    prompt = tokenizer.encode(arguments.prompt).ids
    if not prompt or not 0 < arguments.count <= MAX_TOKENS - len(prompt):
        parser.error(f"give a prompt and a positive count, of at most {MAX_TOKENS} tokens together")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.safetensors").symlink_to(hf_hub_download(MODEL, "model.safetensors"))
        numpy.save(folder / "prompt.npy", prompt)
        program = Path(__file__).resolve().with_name("gpt2.toy")
        words = ["prompt=prompt.npy", f"count={arguments.count}"]
        status = subprocess.call([str(Path(toyc).absolute()), str(program), *words], cwd=folder)
        if status == 0:
            print(tokenizer.decode(numpy.load(folder / "tokens.npy").astype(int).tolist()))
    return status


if __name__ == "__main__":
    sys.exit(main())
