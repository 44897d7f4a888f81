"""An ONNX graph of a BERT encoder, made from its published weights.

It takes one text's `embeddings` (one by tokens by width), and gives token states or a classifier's logits.
"""

from itertools import count
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper
from safetensors import safe_open

from memvault.models.onnx_graph import OnnxGraph

NORM_EPSILON = 1e-12
HEAD_WIDTH = 32
"""That of every MiniLM."""


def bert_graph(weights: Path) -> bytes:
    with safe_open(weights, framework="numpy") as tensors:
        names, graph = set(tensors.keys()), OnnxGraph(tensors, NORM_EPSILON)
        is_classifier = "classifier.weight" in names
        prefix = "bert." if is_classifier else ""
        width = len(graph.parameter(f"{prefix}embeddings.LayerNorm.bias"))
        layers = next(
            index for index in count() if f"{prefix}encoder.layer.{index}.output.dense.bias" not in names
        )
        states = graph.normalised("embeddings", f"{prefix}embeddings.LayerNorm")
        for index in range(layers):
            # A classifier reads the first token alone, so its last layer need work on no other.
            is_last = is_classifier and index == layers - 1
            asking = (
                graph.node("Gather", states, graph.constant(np.array([0])), axis=1) if is_last else states
            )
            states = _layer(graph, asking, states, f"{prefix}encoder.layer.{index}", width // HEAD_WIDTH)
        if is_classifier:
            states = graph.dense(graph.node("Tanh", graph.dense(states, "bert.pooler.dense")), "classifier")
        embeddings = helper.make_tensor_value_info("embeddings", TensorProto.FLOAT, [1, "tokens", width])
        return graph.serialised([embeddings], states)


def _layer(graph: OnnxGraph, asking: str, states: str, name: str, heads: int) -> str:
    def added_to(residual: str, update: str, output: str) -> str:
        total = graph.node("Add", residual, graph.quick_dense(update, f"{output}.dense"))
        return graph.normalised(total, f"{output}.LayerNorm")

    projections = (
        graph.quick_dense(source, f"{name}.attention.self.{part}")
        for source, part in ((asking, "query"), (states, "key"), (states, "value"))
    )
    attended = graph.node("MultiHeadAttention", *projections, domain="com.microsoft", num_heads=heads)
    states = added_to(asking, attended, f"{name}.attention.output")
    expanded = graph.node("Gelu", graph.quick_dense(states, f"{name}.intermediate.dense"))
    return added_to(states, expanded, f"{name}.output")
