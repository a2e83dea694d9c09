"""The GPT-2 example against NumPy, with a tiny model of random weights."""

import json
import struct
import unittest
from pathlib import Path

import numpy
from toy import Tensor, output

WIDTH, HEADS, LAYERS, WORDS, PLACES = 128, 2, 3, 50, 16


def make_model() -> dict[str, Tensor]:
    shapes = {"wte.weight": (WORDS, WIDTH), "wpe.weight": (PLACES, WIDTH)}
    in_a_layer = {
        "ln_1": (WIDTH,),
        "attn.c_attn": (WIDTH, 3 * WIDTH),
        "attn.c_proj": (WIDTH, WIDTH),
        "ln_2": (WIDTH,),
        "mlp.c_fc": (WIDTH, 4 * WIDTH),
        "mlp.c_proj": (4 * WIDTH, WIDTH),
    }
    parts = {f"h.{n}.{name}": shape for n in range(LAYERS) for name, shape in in_a_layer.items()}
    for name, shape in {**parts, "ln_f": (WIDTH,)}.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    normal = numpy.random.default_rng(0).normal
    return {
        name: normal(len(shape) == 1 and "weight" in name, 0.2, shape).astype("<f4").astype(float)
        for name, shape in shapes.items()
    }


def save_model(model: dict[str, Tensor]) -> None:
    header, data = {}, b""
    for name, array in model.items():
        offsets = [len(data), len(data) + 4 * array.size]
        entry = {"dtype": "F32", "shape": array.shape, "data_offsets": offsets}
        header[f"transformer.{name}"] = entry
        data += array.astype("<f4").tobytes()
    text = json.dumps(header).encode()
    Path("model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)


def next_token(model: dict[str, Tensor], tokens: list[int]) -> int:
    """Takes all the tokens at once, where the example takes one at a time."""

    def norm(x: Tensor, name: str) -> Tensor:
        x = (x - x.mean(-1, keepdims=True)) / numpy.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * model[f"{name}.weight"] + model[f"{name}.bias"]

    def dense(x: Tensor, name: str) -> Tensor:
        return x @ model[f"{name}.weight"] + model[f"{name}.bias"]

    count = len(tokens)
    x = model["wte.weight"][tokens] + model["wpe.weight"][:count]
    for layer in (f"h.{n}" for n in range(LAYERS)):
        parts = dense(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        queries, keys, values = parts.reshape(count, 3, HEADS, -1).transpose(1, 2, 0, 3)
        weights = numpy.tril(numpy.exp(queries @ keys.transpose(0, 2, 1) / 8))
        mixed = weights / weights.sum(-1, keepdims=True) @ values
        x = x + dense(mixed.transpose(1, 0, 2).reshape(count, -1), f"{layer}.attn.c_proj")
        y = dense(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        y = y / 2 * (1 + numpy.tanh(numpy.sqrt(2 / numpy.pi) * (y + 0.044715 * y**3)))
        x = x + dense(y, f"{layer}.mlp.c_proj")
    return int(numpy.argmax(model["wte.weight"] @ norm(x[-1], "ln_f")))


class Gpt2(unittest.TestCase):
    def test_continues_a_prompt_as_numpy_does(self) -> None:
        model, tokens = make_model(), [7, 41, 3]
        save_model(model)
        numpy.save("prompt.npy", tokens)
        while len(tokens) < PLACES:
            tokens.append(next_token(model, tokens))
        self.assertGreater(len(set(tokens[3:])), 3, "so few tokens would hide a mistake")
        for flags in ("", "-emit=jit"):
            output(f"toyc examples/gpt2/gpt2.toy prompt=prompt.npy count={PLACES - 3} {flags}")
            self.assertEqual(numpy.load("tokens.npy").tolist(), tokens)
