"""The ONNX graphs of the session model's parts: the published encoder, with each part's tuning added in.

Each takes one text's `embeddings` and `reach`, a bias that keeps attention local, and gives token states.
The metadata of `vectors` holds the tokenizer, which would take seconds to read from its own file.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It gives NumPy the type of the published weights, bfloat16.
import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open
from safetensors.numpy import load_file

from memvault.models.catalogue import SESSION_TUNING
from memvault.models.onnx_graph import Floats, OnnxGraph
from memvault.models.windows import HEADS, LAYERS_BY_PART, NORM_EPSILON, WIDTH, is_global, rotations


class _TunedWeights:
    def __init__(self, published: Any, part: str) -> None:
        self._published = published
        self._tuning = {
            name.removeprefix(f"{part}."): each for name, each in load_file(SESSION_TUNING).items()
        }

    def get_tensor(self, name: str) -> Floats:
        """The encoder has no biases."""
        part, _, kind = name.rpartition(".")
        weight: Floats = self._published.get_tensor(f"{part}.weight").astype(np.float32)
        if kind == "bias":
            return np.zeros(len(weight), np.float32)
        if f"{part}.up" in self._tuning:
            up, down = (self._tuning[f"{part}.{side}"].astype(np.float32) for side in ("up", "down"))
            weight += up @ down
        return weight


def session_graph(part: str, weights: Path) -> bytes:
    with safe_open(weights, framework="numpy") as published:
        graph = OnnxGraph(_TunedWeights(published, part), NORM_EPSILON)
        states = graph.normalised("embeddings", "embeddings.norm")
        for number in range(LAYERS_BY_PART[part]):
            states = _layer(graph, states, number)
        inputs = [
            helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", WIDTH]),
            helper.make_tensor_value_info("reach", TensorProto.FLOAT, [1, 1, "tokens", "tokens"]),
        ]
        model = onnx.load_from_string(graph.serialised(inputs, graph.normalised(states, "final_norm")))
    if part == "vectors":
        helper.set_model_props(model, vocabulary(weights.with_name("tokenizer.json")))
    return bytes(model.SerializeToString())


labels, pairs, vectors = (partial(session_graph, part) for part in ("labels", "pairs", "vectors"))


def _layer(graph: OnnxGraph, states: str, number: int) -> str:
    def parts(tensor: str, count: int, width: int) -> list[str]:
        bounds = ([[index * width], [(index + 1) * width], [2]] for index in range(count))
        return [graph.node("Slice", tensor, *(graph.constant(np.array(b)) for b in each)) for each in bounds]

    def rotated(tensor: str) -> str:
        tables = map(graph.constant, (np.array([0]), *rotations(is_global(number))))
        return graph.node("RotaryEmbedding", tensor, *tables, domain="com.microsoft")

    name = f"layers.{number}"
    given = graph.normalised(states, f"{name}.attn_norm") if number else states
    queries, keys, values = parts(graph.dense(given, f"{name}.attn.Wqkv"), 3, WIDTH)
    bias = () if is_global(number) else ("", "", "reach")
    attended = graph.node(
        "MultiHeadAttention",
        rotated(queries),
        rotated(keys),
        values,
        *bias,
        domain="com.microsoft",
        num_heads=HEADS,
    )
    states = graph.node("Add", states, graph.dense(attended, f"{name}.attn.Wo"))
    expanded = graph.dense(graph.normalised(states, f"{name}.mlp_norm"), f"{name}.mlp.Wi")
    opened, gate = parts(expanded, 2, 4 * WIDTH)
    gated = graph.node("Mul", graph.node("Mul", opened, graph.node("Sigmoid", opened)), gate)
    return graph.node("Add", states, graph.dense(gated, f"{name}.mlp.Wo"))


def vocabulary(file: Path) -> dict[str, str]:
    """The pattern that splits a text, and each token's bytes in hexadecimal, in order."""
    description = json.loads(file.read_bytes())
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = (byte for byte in range(256) if byte not in printable)
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + n): byte for n, byte in enumerate(others)}
    numbers = description["model"]["vocab"]
    tokens = (bytes(map(byte_of.__getitem__, token)).hex() for token in sorted(numbers, key=numbers.get))
    pattern = description["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    return {"pattern": pattern, "tokens": " ".join(tokens)}
