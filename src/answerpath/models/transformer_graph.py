"""Writes a RoBERTa checkpoint as an ONNX graph with 8-bit weights, for one sequence at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

_RUNTIME = "com.microsoft"
# Seven bits: processors without VNNI add pairs of 8-bit products in 16 bits, which full weights overflow.
_WEIGHT_RANGE = 63


class _Builder:
    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        self.config = config
        self.weights = {name.removeprefix(f"{config['model_type']}."): w for name, w in weights.items()}
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, values: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def lookup(self, table: str, rows: str, skip: int = 0) -> str:
        halves = self.constant(self.weights[f"embeddings.{table}.weight"][skip:].astype(np.float16))
        return self.node("Cast", self.node("Gather", halves, rows), to=TensorProto.FLOAT)

    def norm(self, name: str, x: str) -> str:
        scale, shift = (self.constant(self.weights[f"{name}.LayerNorm.{p}"]) for p in ("weight", "bias"))
        return self.node("LayerNormalization", x, scale, shift, epsilon=self.config["layer_norm_eps"])

    def exact(self, name: str, x: str) -> str:
        product = self.node("MatMul", x, self.constant(self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def linear(self, name: str, x: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_RANGE
        integers = self.constant(np.round(matrix / scales).astype(np.int8))
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.node(
            "DynamicQuantizeMatMul", x, integers, self.constant(scales), "", bias, domain=_RUNTIME
        )

    def layer(self, name: str, x: str) -> str:
        parts = [self.linear(f"{name}.attention.self.{part}", x) for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_RUNTIME)
        mixed = self.linear(f"{name}.attention.output.dense", attended)
        x = self.norm(f"{name}.attention.output", self.node("Add", x, mixed))
        inner = self.node("Gelu", self.linear(f"{name}.intermediate.dense", x), domain=_RUNTIME)
        return self.norm(f"{name}.output", self.node("Add", x, self.linear(f"{name}.output.dense", inner)))


def build_graph(config: Mapping[str, Any], weights: Weights) -> bytes:
    """A model from `ids`, `segments` and `places` to span logits for each token."""
    builder = _Builder(config, weights)
    unused_places = config["pad_token_id"] + 1
    x = builder.node(
        "Sum",
        builder.lookup("word_embeddings", "ids"),
        builder.lookup("token_type_embeddings", "segments"),
        builder.lookup("position_embeddings", "places", unused_places),
    )
    x = builder.norm("embeddings", builder.node("Unsqueeze", x, builder.constant(np.array([0]))))
    for number in range(config["num_hidden_layers"]):
        x = builder.layer(f"encoder.layer.{number}", x)
    output = helper.make_tensor_value_info(builder.exact("qa_outputs", x), TensorProto.FLOAT, [1, None, None])
    inputs = [
        helper.make_tensor_value_info(n, TensorProto.INT64, ["n"]) for n in ("ids", "segments", "places")
    ]
    graph = helper.make_graph(builder.nodes, "transformer", inputs, [output], builder.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())
