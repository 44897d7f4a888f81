"""An ONNX graph of a DeBERTa-v3 classifier, made from its published weights without PyTorch.

It takes one text: `embeddings` (tokens by width) and `distances` (tokens by tokens). It gives the logits,
and the last layer's input as each row of `pooling` weighs it. `tuned` is 1 to apply the adapters, or 0.
The embedding table is two thirds of the weights, so it stays in their file and is read a row at a time.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from safetensors import safe_open
from safetensors.numpy import load_file

from memvault.models.entailer import TUNING_FILE
from memvault.models.onnx_graph import Floats, OnnxGraph

LAYERS = 12
HEADS = 12
HEAD_WIDTH = 64
WIDTH = HEADS * HEAD_WIDTH
NORM_EPSILON = 1e-7
SCORE_SCALE = 1 / math.sqrt(3 * HEAD_WIDTH)  # A score is the sum of three products.


class _AdaptedGraph(OnnxGraph):
    """The adapters stay apart from the weights, so that one copy of those serves both models."""

    def __init__(self, tensors: Any) -> None:
        super().__init__(tensors, NORM_EPSILON)
        self._adapters = load_file(TUNING_FILE)

    def dense(self, states: str, name: str) -> str:
        plain = super().dense(states, name)
        if f"{name}.up" not in self._adapters:
            return plain
        down, up = (
            self.constant(self._adapters[f"{name}.{way}"].T.astype(np.float32)) for way in ("down", "up")
        )
        narrow = self.node("Mul", self.node("MatMul", states, down), "tuned")
        return self.node("Add", plain, self.node("MatMul", narrow, up))


def classifier_graph(weights: Path) -> bytes:
    with safe_open(weights, framework="numpy") as tensors:
        graph = _AdaptedGraph(tensors)
        states = graph.normalised("embeddings", "deberta.embeddings.LayerNorm")
        positions = _position_embeddings(graph)
        for index in range(LAYERS):
            below, states = states, _layer(graph, states, positions, f"deberta.encoder.layer.{index}")
        first = graph.node("Gather", states, graph.constant(np.array([0])))
        pooled = graph.node("Gelu", graph.dense(first, "pooler.dense"))
        means = graph.node("Flatten", graph.node("MatMul", "pooling", below), axis=0)
        inputs = [
            helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, ["tokens", WIDTH]),
            helper.make_tensor_value_info("distances", TensorProto.INT64, ["tokens", "tokens"]),
            helper.make_tensor_value_info("pooling", TensorProto.FLOAT, [2, "tokens"]),
            helper.make_tensor_value_info("tuned", TensorProto.FLOAT, [1]),
        ]
        return graph.serialised(
            inputs, graph.node("Concat", graph.dense(pooled, "classifier"), means, axis=1)
        )


def _position_embeddings(graph: OnnxGraph) -> Floats:
    table = graph.parameter("deberta.encoder.rel_embeddings.weight")
    gain, bias = graph.weight_and_bias("deberta.encoder.LayerNorm")
    centred = table - table.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt(table.var(axis=1, keepdims=True) + NORM_EPSILON) * gain + bias)


def _layer(graph: OnnxGraph, states: str, positions: Floats, name: str) -> str:
    def added_to(residual: str, update: str, output: str) -> str:
        total = graph.node("Add", residual, graph.dense(update, f"{output}.dense"))
        return graph.normalised(total, f"{output}.LayerNorm")

    attended = _attention(graph, states, positions, f"{name}.attention.self")
    states = added_to(states, attended, f"{name}.attention.output")
    expanded = graph.node("Gelu", graph.dense(states, f"{name}.intermediate.dense"))
    return added_to(states, expanded, f"{name}.output")


def _attention(graph: OnnxGraph, states: str, positions: Floats, name: str) -> str:
    """Disentangled attention: content to content, content to position and position to content."""

    def reshaped(tensor: str, *shape: int) -> str:
        return graph.node("Reshape", tensor, graph.constant(np.array(shape)))

    def flipped(tensor: str) -> str:
        return graph.node("Transpose", tensor, perm=[0, 2, 1])

    def by_head(projection: str) -> str:
        projected = reshaped(graph.dense(states, f"{name}.{projection}"), -1, HEADS, HEAD_WIDTH)
        return graph.node("Transpose", projected, perm=[1, 0, 2])

    def against_positions(content: str, projection: str, distances: str) -> str:
        weight, bias = graph.weight_and_bias(f"{name}.{projection}")
        projected = (positions @ weight.T + bias).reshape(-1, HEADS, HEAD_WIDTH).transpose(1, 2, 0)
        products = graph.node("MatMul", content, graph.constant(projected))
        return graph.node("GatherElements", products, distances, axis=2)

    queries, keys, values = by_head("query_proj"), by_head("key_proj"), by_head("value_proj")
    distances = graph.node("Expand", "distances", graph.constant(np.array([HEADS, 1, 1])))
    scores = graph.node(
        "Sum",
        graph.node("MatMul", queries, flipped(keys)),
        against_positions(queries, "key_proj", distances),
        flipped(against_positions(keys, "query_proj", flipped(distances))),
    )
    scaled = graph.node("Mul", scores, graph.constant(np.array(SCORE_SCALE, np.float32)))
    attended = graph.node("MatMul", graph.node("Softmax", scaled), values)
    return reshaped(graph.node("Transpose", attended, perm=[1, 0, 2]), -1, WIDTH)
