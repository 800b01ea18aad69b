"""DINOv2 as an 8-bit ONNX graph, built from its published weights.

Inputs: ``pixels``, uint8 (1, height, width, 3) with sides that are multiples of 14; and
``masks``, (regions, 1 + patches), 0 for the tokens of a region and very negative elsewhere.
Outputs, a row for each region: ``token``, the class token when the last layer looks at that
region only; and ``pooled``, that layer's values, averaged with the root of its attention.
And a row for each patch: ``patches``, its values along their strongest directions; and
``attention``, the share of the class token's attention that it gets.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from eigenlens.features.dinov2.backbones import PATCH_LENGTH, Backbone
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.eigenproblem import fixed_signs

_PATCH, _TRAINED_GRID = 14, 37
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# Seven bits, because x86 processors without VNNI overflow on the full eight.
_LARGEST_WEIGHT = 63
_FUSED = "com.microsoft"


def build_graph(backbone: Backbone, weights: Mapping[str, Array]) -> bytes:
    graph = _Graph(backbone, weights)
    x = graph.embed()
    for layer in range(backbone.layers):
        at = f"encoder.layer.{layer}."
        query, key, value = graph.query_key_value(x, at)
        if layer < backbone.layers - 1:
            seen = graph.op(
                "MultiHeadAttention", query, key, value, domain=_FUSED, num_heads=backbone.heads
            )
        else:  # only the class token's output is used, so the patches skip this layer
            x = graph.tokens(x, 0, 1)
            seen, pooled, attention = graph.attend_to_regions(graph.tokens(query, 0, 1), key, value)
            patches = graph.compact_patches(value, at)
        x = graph.residual(x, seen, at + "attention.output.dense", at + "layer_scale1")
        hidden = graph.normed_dense(x, at + "norm2", *graph.layer(at + "mlp.fc1"))
        hidden = graph.op("Gelu", hidden, domain=_FUSED)
        x = graph.residual(x, hidden, at + "mlp.fc2", at + "layer_scale2", backbone.outliers)
    token = graph.op("LayerNormalization", x, *graph.layer("layernorm"), epsilon=1e-6)
    return graph.serialised(token=token, pooled=pooled, patches=patches, attention=attention)


class _Graph:
    def __init__(self, backbone: Backbone, weights: Mapping[str, Array]) -> None:
        self.weights, self.width, self.heads = weights, backbone.width, backbone.heads
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, name: str) -> tuple[Array, Array]:
        return self.weights[name + ".weight"], self.weights[name + ".bias"]

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add a node. An input that is not a name becomes a constant."""
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        results = [f"{kind}_{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(kind, names, results, **attributes))
        return results[0] if outputs == 1 else results

    def _constant(self, value: Any) -> str:
        array = np.ascontiguousarray(value, np.int64 if isinstance(value, list) else None)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def tokens(self, x: str, start: int, stop: int = 2**31, axis: int = 1) -> str:
        return self.op("Slice", x, [start], [stop], [axis])

    def embed(self) -> str:
        """Patches as tokens, with their positions, behind the class token."""
        op = self.op
        kernel, bias = self.layer("embeddings.patch_embeddings.projection")
        kernel = (kernel / _DEVIATION[:, None, None]).transpose(2, 3, 1, 0)
        bias = bias - (kernel * _MEAN[:, None]).sum(axis=(0, 1, 2))
        grid = op("Div", op("Shape", "pixels", start=1, end=3), [_PATCH])
        rows, columns = op("Split", grid, outputs=2, num_outputs=2)
        cut = op("Reshape", "pixels", op("Concat", rows, [_PATCH], columns, [3 * _PATCH], axis=0))
        patches = op("Reshape", op("Transpose", cut, perm=[0, 2, 1, 3]), [1, -1, 3 * _PATCH**2])
        patches = op("Cast", patches, to=TensorProto.FLOAT)
        patches = op("MatMul", patches, kernel.reshape(-1, self.width) / 255)

        def cubic_weights(size: str) -> str:
            shape = op("Concat", size, [_TRAINED_GRID], axis=0)
            return op("Resize", np.eye(_TRAINED_GRID), "", "", shape, mode="cubic")

        positions = self.weights["embeddings.position_embeddings"]
        placed = (positions[0, 1:] + bias).reshape(_TRAINED_GRID, -1)
        placed = op("Reshape", op("MatMul", cubic_weights(rows), placed), [0, -1, self.width])
        placed = op("Reshape", op("MatMul", cubic_weights(columns), placed), [1, -1, self.width])
        class_token = self.weights["embeddings.cls_token"] + positions[:, :1]
        return op("Concat", class_token, op("Add", patches, placed), axis=1)

    def dense(self, x: str, weight: Array, bias: Array) -> str:
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        quantised = np.round(weight / step[:, None]).astype(np.int8).T
        return self.op("DynamicQuantizeMatMul", x, quantised, step, "", bias, domain=_FUSED)

    def normed_dense(self, x: str, norm: str, weight: Array, bias: Array) -> str:
        """Half of the norm's gain moves into the weights, which evens out what is quantised."""
        gain, shift = self.layer(norm)
        moved = np.sqrt(np.maximum(np.abs(gain), 1e-3))
        x = self.op("LayerNormalization", x, gain / moved, epsilon=1e-6)
        return self.dense(x, weight * moved, bias + weight.astype(float) @ shift)

    def residual(
        self, x: str, branch: str, name: str, scale_name: str, by_token: bool = False
    ) -> str:
        """``by_token`` gives each token its own 8-bit scale, so a huge one flattens no other."""
        op, (weight, bias) = self.op, self.layer(name)
        scale = self.weights[scale_name + ".lambda1"]
        weight, bias = weight * scale[:, None], bias * scale
        if not by_token:
            return op("Add", x, self.dense(branch, weight, bias))
        # GELU is never below -0.17, so the largest entry bounds them all.
        largest = op("Max", op("ReduceMax", branch, [-1]), 0.17)
        scaled = self.dense(op("Div", branch, largest), weight, np.zeros_like(bias))
        return op("Add", op("Add", x, bias), op("Mul", scaled, largest))

    def query_key_value(self, x: str, at: str) -> list[str]:
        layers = [self.layer(f"{at}attention.attention.{n}") for n in ("query", "key", "value")]
        weight, bias = (np.concatenate(arrays) for arrays in zip(*layers, strict=True))
        joined = self.normed_dense(x, at + "norm1", weight, bias)
        return self.op("Split", joined, outputs=3, axis=2, num_outputs=3)

    def attend_to_regions(self, query: str, key: str, value: str) -> tuple[str, str, str]:
        op, depth = self.op, self.width // self.heads

        def split(x: str, order: list[int]) -> str:
            return op("Transpose", op("Reshape", x, [-1, self.heads, depth]), perm=order)

        def join(x: str) -> str:
            return op("Reshape", op("Transpose", x, perm=[1, 0, 2]), [1, -1, self.width])

        logits = op("MatMul", split(query, [1, 0, 2]), split(key, [1, 2, 0]))
        logits = op("Add", op("Mul", logits, depth**-0.5), "masks")  # (heads, regions, tokens)
        values = split(value, [1, 0, 2])
        seen = op("MatMul", op("Softmax", logits), values)
        shares = op("Softmax", self.tokens(logits, 1, axis=2))
        pooled = op("LpNormalization", op("MatMul", op("Sqrt", shares), self.tokens(values, 1)))
        return join(seen), join(pooled), op("ReduceMean", self.tokens(shares, 0, 1), [0])

    def compact_patches(self, value: str, at: str) -> str:
        """The directions come from the weights; learnt from photos, each add would move them."""
        weight = self.layer(at + "attention.attention.value")[0].astype(float)
        directions = fixed_signs(np.linalg.svd(weight)[0].T[:PATCH_LENGTH])
        return self.op("MatMul", self.tokens(value, 1), directions.T)

    def serialised(self, **outputs: str) -> bytes:
        self.nodes += [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        describe = helper.make_tensor_value_info
        inputs = [
            describe("pixels", TensorProto.UINT8, [1, "height", "width", 3]),
            describe("masks", TensorProto.FLOAT, ["regions", "tokens"]),
        ]
        results = [describe(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "dinov2", inputs, results, self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
