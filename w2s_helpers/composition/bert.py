"""Run a BERT that has only PyTorch's weights on ONNX Runtime, which is quicker and a far smaller install."""

from pathlib import Path
from typing import Any

import numpy as np

PACKAGES = "onnx", "onnxruntime", "safetensors", "tokenizers"
_ROBERTAS = "roberta", "xlm-roberta", "camembert"  # BERTs that number their positions from after the padding's
_FUSED = "com.microsoft"  # ONNX Runtime's own operators
_LARGEST_WEIGHT = 63  # with all eight bits, sums overflow on processors that lack VNNI


def is_plain(config: dict[str, Any]) -> bool:
    """Whether a model's config.json describes the network that is built here."""
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False, "auto_map": None}
    is_usual = all(config.get(setting, value) == value for setting, value in usual.items())
    return is_usual and config.get("model_type") in ("bert", *_ROBERTAS)


def has_plain_weights(path: Path) -> bool:
    """Not under the names of a model with a head, nor in a type that NumPy lacks."""
    from safetensors import safe_open

    with safe_open(path, "numpy") as file:
        names = file.keys()
        name = "encoder.layer.0.output.dense.weight"
        return {name, "embeddings.LayerNorm.weight"} <= set(names) and file.get_slice(name).get_dtype() != "BF16"


class Bert:
    """From a batch of token numbers, with no padding, to the last layer's states."""

    def __init__(self, path: Path, config: dict[str, Any], eight_bits: bool, options: Any) -> None:
        import onnxruntime
        from safetensors.numpy import load_file

        weights = {name: array.astype(np.float32, copy=False) for name, array in load_file(path).items()}
        # Most of a multilingual model is this table. Inside the graph it would be copied three times.
        self._tokens = weights["embeddings.word_embeddings.weight"]
        first = config.get("pad_token_id", 1) + 1 if config["model_type"] in _ROBERTAS else 0
        self._positions = weights["embeddings.position_embeddings.weight"][first:]
        self._positions = self._positions + weights["embeddings.token_type_embeddings.weight"][0]
        network = _Layers(weights, config, eight_bits).serialised()
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"embedded": self._tokens[ids] + self._positions[: ids.shape[1]]})[0]


class _Layers:
    """An ONNX graph. Each step adds nodes to it, and returns the name of their result."""

    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any], eight_bits: bool) -> None:
        self._weights, self._config, self._eight_bits = weights, config, eight_bits
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def serialised(self) -> bytes:
        from onnx import TensorProto, helper

        states = self._normalised("embedded", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        given, result = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("embedded", states))
        graph = helper.make_graph(self._nodes, "bert", [given], [result], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()

    def _layer(self, states: str, name: str) -> str:
        views = [self._linear(states, f"{name}.attention.self.{view}") for view in ("query", "key", "value")]
        heads = self._node("MultiHeadAttention", *views, domain=_FUSED, num_heads=self._config["num_attention_heads"])
        states = self._added(states, heads, f"{name}.attention.output")
        widened = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._added(states, widened, f"{name}.output")

    def _added(self, states: str, update: str, name: str) -> str:
        return self._normalised(self._node("Add", states, self._linear(update, f"{name}.dense")), name)

    def _normalised(self, states: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._node("LayerNormalization", states, scale, bias, epsilon=self._config.get("layer_norm_eps", 1e-12))

    def _linear(self, states: str, name: str) -> str:
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        if not self._eight_bits:
            return self._node("Add", self._node("MatMul", states, matrix), bias)
        steps = np.abs(matrix).max(axis=0).clip(1e-30) / _LARGEST_WEIGHT
        rounded = np.round(matrix / steps).astype(np.int8)
        return self._node("DynamicQuantizeMatMul", states, rounded, steps, "", bias, domain=_FUSED)  # "": no offset

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        names = []
        for each in inputs:
            if isinstance(each, np.ndarray):
                self._constants.append(numpy_helper.from_array(each, f"constant {len(self._constants)}"))
            names.append(each if isinstance(each, str) else self._constants[-1].name)
        result = f"result {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result
