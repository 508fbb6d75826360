import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.composition.transformer import Transformer
from w2s_helpers.detectors import SentenceTransformer
from w2s_helpers.evaluation.pair_tasks import RatedPairs
from w2s_helpers.machine.errors import InputWarning

TEXT = "big dog sleeps"
PROMPTS = {"prompts": {"query": "red "}, "default_prompt_name": "query"}


@pytest.mark.parametrize(
    ("pooling", "by_hand"),
    [
        ({"pooling_mode": "cls"}, lambda a, b, c: a),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda a, b, c: a),
        ({"pooling_mode": "mean"}, lambda a, b, c: (a + b + c) / 3),
        ({"pooling_mode_max_tokens": True}, lambda a, b, c: np.maximum(np.maximum(a, b), c)),
        ({"pooling_mode": "lasttoken"}, lambda a, b, c: c),
        ({"pooling_mode": "weightedmean"}, lambda a, b, c: (a + 2 * b + 3 * c) / 6),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, lambda a, b, c: np.append((a + b + c) / 3**0.5, a)),
    ],
)
def test_tokens_are_pooled_as_the_settings_say(tiny, pooling, by_hand):
    model = tiny(pooling=pooling)
    rows = Transformer(model.folder).transform(["the cat sees the man", TEXT, "cat"])
    np.testing.assert_allclose(rows[1], by_hand(*model.rows(TEXT)), atol=1e-6)


def test_a_prompt_a_limit_and_a_normalisation_are_applied(tiny):
    model = tiny(
        modules=["Normalize"], config_sentence_transformers=PROMPTS, sentence_bert_config={"max_seq_length": 3}
    )
    with pytest.warns(InputWarning, match="first 3 tokens of a text, and 1 of"):
        row = Transformer(model.folder).transform([TEXT, "cat"])[0]
    total = model.rows("red big dog").sum(axis=0)
    np.testing.assert_allclose(row, total / np.linalg.norm(total), atol=1e-6)
    with pytest.warns(InputWarning, match=r"prompts \(query\)"):
        Transformer(tiny("other", config_sentence_transformers={"prompts": PROMPTS["prompts"]}).folder)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"modules": ["Dense"]}, "a Dense module"),
        ({"pooling": {"pooling_mode": "attention"}}, "attention pooling"),
        ({"inputs": ["input_ids", "task_id"]}, "task_id"),
        ({"pooling": {"include_prompt": False}, "config_sentence_transformers": PROMPTS}, "include_prompt"),
        ({"sentence_bert_config": [1]}, "settings"),
    ],
)
def test_what_cannot_be_applied_is_refused_by_name(tiny, options, named):
    with pytest.raises(w2s.InputError, match=named):
        Transformer(tiny(**options).folder)


def test_positions_are_fed(tiny):
    model = tiny(inputs=["input_ids", "position_ids"])
    expected = (model.rows(TEXT) + model.table[:3]).mean(axis=0)
    np.testing.assert_allclose(Transformer(model.folder).transform([TEXT])[0], expected, atol=1e-6)


@pytest.mark.parametrize("weights_file", [None, "model.onnx_data", "weights.bin"])
def test_an_edited_folder_gets_a_new_score(tiny, weights_file):
    model = tiny(weights_file=weights_file)
    words = model.languages["en"]
    task = RatedPairs("x", pd.DataFrame({"first": words[1:], "second": words[:-1], "gold": range(14)}), "sentence")
    encoder = SentenceTransformer(str(model.folder))
    before = w2s.evaluate(encoder, task)["score"].iloc[1]
    table = tiny(seed=1, weights_file=weights_file).table[1:16]
    table = table / np.linalg.norm(table, axis=1, keepdims=True)
    expected = np.corrcoef((table[1:] * table[:-1]).sum(axis=1), range(14))[0, 1]
    assert w2s.evaluate(encoder, task)["score"].iloc[1] == pytest.approx(expected, abs=1e-4)
    assert abs(before - expected) > 0.01


def test_a_saved_transformer_is_the_same_and_overwrites_only_its_like(tiny, tmp_path):
    encoder = Transformer(tiny(pooling={"pooling_mode": "max"}, weights_file="model.onnx_data").folder)
    Transformer(tiny("other", seed=1).folder).save(tmp_path / "copy")
    encoder.save(tmp_path / "copy")
    again = pickle.loads(pickle.dumps(w2s.load_encoder(tmp_path / "copy")))
    np.testing.assert_array_equal(again.transform([TEXT]), encoder.transform([TEXT]))
    (tmp_path / "copy/notes.md").write_text("mine")
    with pytest.raises(w2s.InputError, match="something else"):
        encoder.save(tmp_path / "copy")


def test_a_model_with_no_onnx_file_needs_the_extra_and_is_then_run_by_it(tiny, monkeypatch):
    folder = tiny().folder
    (folder / "onnx/model.onnx").rename(folder / "model.safetensors")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(w2s.MissingDataError, match="pip install sentence-transformers"):
        Transformer(folder)
    model = SimpleNamespace(
        max_seq_length=900,
        tokenizer=SimpleNamespace(encode=lambda text, **_: text.split()),
        encode=lambda texts, **_: np.array([[text.count("a")] for text in texts]),
    )
    monkeypatch.setitem(
        sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=lambda *_, **__: model)
    )
    lengths = [800, 3, 700, 3, 1, 850]
    assert Transformer(folder).transform(["a " * length for length in lengths]).ravel().tolist() == lengths


def test_a_short_name_is_fetched_with_its_weights_and_then_works_offline(tiny, mock_hub, monkeypatch):
    model = tiny(pooling={"pooling_mode": "cls"}, weights_file="model.onnx_data")
    mock_hub.models["sentence-transformers/small"] = model.folder
    encoder = Transformer("small")
    assert encoder._origin()["revision"] == mock_hub.revision
    np.testing.assert_allclose(encoder.transform([TEXT]), model.rows("big"))
    mock_hub.faults[""] = "broken"
    for offline in "01":
        mock_hub.forget()
        monkeypatch.setenv("W2S_OFFLINE", offline)
        np.testing.assert_allclose(Transformer("small").transform([TEXT]), model.rows("big"))


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({"": "broken"}, "connection"),
        ({"model.onnx": "broken"}, "model.onnx, the connection"),
        ({"1_Pooling/config.json": 429}, "1_Pooling/config.json.*too many requests"),
        ({".json": "gated"}, "gated"),
        ({"": 503}, "503"),
        ({"": 404}, "no such model"),
    ],
)
def test_a_failure_of_the_hub_is_named_and_leaves_no_half_model(tiny, mock_hub, monkeypatch, faults, cause):
    mock_hub.models["someone/model"] = tiny(pooling={"pooling_mode": "cls"}).folder
    mock_hub.faults |= faults
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it waited to try again"))
    with pytest.raises(w2s.MissingDataError, match=cause):
        Transformer("someone/model")
    monkeypatch.setenv("W2S_OFFLINE", "1")
    with pytest.raises(w2s.MissingDataError, match="cannot be had"):
        Transformer("someone/model")


@pytest.mark.parametrize(("name", "cause"), [("./nowhere", "does not exist"), (3, "by its name"), (__file__, "a file")])
def test_what_is_no_model_is_refused(name, cause):
    with pytest.raises(w2s.InputError, match=cause):
        Transformer(name)
