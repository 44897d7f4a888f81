"""Building an ONNX graph from a model's published weights, without PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

QUANTISATION_BLOCK = 128

Floats = NDArray[np.float32]


class OnnxGraph:
    """A graph being built. Each method adds nodes and returns the name of their output."""

    def __init__(self, tensors: Any, norm_epsilon: float) -> None:
        self._norm_epsilon = norm_epsilon
        self._tensors = tensors
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def parameter(self, name: str) -> Floats:
        return np.asarray(self._tensors.get_tensor(name), np.float32)

    def weight_and_bias(self, name: str) -> tuple[Floats, Floats]:
        return self.parameter(f"{name}.weight"), self.parameter(f"{name}.bias")

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def normalised(self, states: str, name: str) -> str:
        parameters = map(self.constant, self.weight_and_bias(name))
        return self.node("LayerNormalization", states, *parameters, epsilon=self._norm_epsilon)

    def dense(self, states: str, name: str) -> str:
        """Eight bits with a scale per block: one scale per tensor would drown in this model's outliers."""
        weight, bias = self.weight_and_bias(name)
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, QUANTISATION_BLOCK)
        scales = np.abs(blocks).max(axis=-1) / 127
        levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        product = self.node(
            "MatMulNBits",
            states,
            self.constant(levels),
            self.constant(scales),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=8,
            block_size=QUANTISATION_BLOCK,
            accuracy_level=4,  # Multiply in int8.
        )
        return self.node("Add", product, self.constant(bias))

    def quick_dense(self, states: str, name: str) -> str:
        """A scale per output. Seven bits, since without VNNI the sum of two full products can overflow."""
        weight, bias = self.weight_and_bias(name)
        scales = np.abs(weight).max(axis=1) / 63
        levels = np.rint(weight / scales[:, None]).astype(np.int8).T
        operands = (self.constant(levels), self.constant(scales), "", self.constant(bias))
        return self.node("DynamicQuantizeMatMul", states, *operands, domain="com.microsoft")

    def serialised(self, inputs: Sequence[ValueInfoProto], output: str) -> bytes:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        operator_sets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=operator_sets, ir_version=9).SerializeToString())
