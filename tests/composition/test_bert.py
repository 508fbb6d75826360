"""A BERT with only PyTorch's weights, against the equations of the papers in NumPy."""

import json
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy import special

import w2s_helpers as w2s
from w2s_helpers.composition.transformer import Transformer
from w2s_helpers.training.distil import answers
from w2s_helpers.vectors.lookup import cosines

WIDTH, HEADS, LAYERS = 16, 4, 2
KINDS = "position", "token_type"
TEXTS = ["big dog sleeps", "sleeps dog big", "the woman loves the small red house", "cat"]


def random_weights(table):
    random = np.random.default_rng(0)
    weights = {"embeddings.word_embeddings.weight": table}
    weights |= {f"embeddings.{kind}_embeddings.weight": random.normal(size=(20, WIDTH)) for kind in KINDS}
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = WIDTH, WIDTH
        shapes[f"{layer}.attention.output.LayerNorm"] = shapes[f"{layer}.output.LayerNorm"] = (WIDTH,)
        shapes[f"{layer}.intermediate.dense"], shapes[f"{layer}.output.dense"] = (32, WIDTH), (WIDTH, 32)
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.25, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    return {name: array.astype(np.float32) for name, array in weights.items()}


def by_the_equations(weights, tokens, first_position):
    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalised(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    positions, types = (weights[f"embeddings.{kind}_embeddings.weight"] for kind in KINDS)
    x = normalised(tokens + positions[first_position:][: len(tokens)] + types[0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        views = [np.hsplit(linear(x, f"{layer}.attention.self.{view}"), HEADS) for view in ("query", "key", "value")]
        heads = [special.softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, axis=1) @ v for q, k, v in zip(*views, strict=True)]
        x = normalised(x + linear(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        x = normalised(x + linear(wide * special.ndtr(wide), f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(axis=0)


@pytest.fixture
def bert(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    def make(prefix="", **config):
        model = tiny()
        (model.folder / "onnx/model.onnx").unlink()
        config = {"model_type": "bert", "num_hidden_layers": LAYERS, "num_attention_heads": HEADS} | config
        (model.folder / "config.json").write_text(json.dumps(config))
        model.weights = random_weights(model.table)
        save_file({prefix + name: array for name, array in model.weights.items()}, model.folder / "model.safetensors")
        return model

    return make


@pytest.mark.parametrize(("kind", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_a_bert_runs_without_pytorch(bert, kind, first_position, tmp_path):
    model = bert(model_type=kind)
    wanted = np.array([by_the_equations(model.weights, model.rows(text), first_position) for text in TEXTS])
    encoder = Transformer(model.folder)
    np.testing.assert_allclose(encoder.transform(TEXTS), wanted, atol=1e-4)
    encoder.save(tmp_path / "saved")
    np.testing.assert_allclose(w2s.load_encoder(tmp_path / "saved").transform(TEXTS), wanted, atol=1e-4)


def test_as_a_teacher_it_answers_nearly_the_same_in_eight_bits(bert, empty_cache):
    encoder = Transformer(bert().folder)
    assert cosines(answers(encoder, TEXTS, "sentences"), encoder.transform(TEXTS)).min() > 0.99


@pytest.mark.parametrize(
    "unusual",
    [{"hidden_act": "relu"}, {"position_embedding_type": "relative_key"}, {"model_type": "mpnet"}, {"prefix": "bert."}],
)
def test_any_other_network_is_left_to_sentence_transformers(bert, unusual):
    with pytest.raises(w2s.MissingDataError, match="pip install sentence-transformers"):
        Transformer(bert(**unusual).folder)


def test_a_missing_package_and_a_damaged_file_are_named(bert, monkeypatch):
    folder = bert().folder
    (folder / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(w2s.InputError, match="cannot be read"):
        Transformer(folder)
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(w2s.MissingDataError, match="`pip install onnx`"):
        Transformer(folder)
