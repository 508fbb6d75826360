"""The tests with the marker `transformers` use a random BERT of a few kilobytes."""

import json
import pickle
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import requests
from sklearn.base import clone

import w2s_helpers as w2s
from w2s_helpers.composition import transformer
from w2s_helpers.machine.errors import InputWarning
from w2s_helpers.training.distil import answers
from w2s_helpers.vectors.lookup import cosines

STORED = Path(__file__).parents[1] / "stored"
TEXTS = ["big dog sleeps", "sleeps dog big", "the woman loves the small red house", "cat", "big dog sleeps"]
needs_library = pytest.mark.transformers


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "transformer-v1", tmp_path / "tiny")


@pytest.mark.parametrize(
    ("name", "cause"), [("./nowhere", "does not exist"), ("", "by its name"), (__file__, "a file")]
)
def test_what_is_no_model_is_refused(name, cause):
    with pytest.raises(w2s.InputError, match=cause):
        w2s.load_encoder(name)


def test_without_the_library_the_message_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda _: None)
    for name in (folder, STORED / "transformer-v1-onnx", "all-MiniLM-L6-v2"):
        with pytest.raises(w2s.MissingDataError, match=r"conda install .* sentence-transformers pytorch-cpu"):
            w2s.load_encoder(name)


@needs_library
@pytest.mark.parametrize("name", ["transformer-v1", "transformer-v1-onnx"])
def test_format_1_gives_its_rows_and_is_saved_again_when_its_folder_is_gone(tmp_path, name):
    encoder = w2s.load_encoder(shutil.copytree(STORED / name, tmp_path / "first"))
    shutil.rmtree(tmp_path / "first")
    w2s.load_encoder().save(tmp_path / "second")
    clone(encoder).save(tmp_path / "second")
    again = pickle.loads(pickle.dumps(w2s.load_encoder(tmp_path / "second")))
    for each in (encoder, again):
        np.testing.assert_allclose(each.transform(TEXTS), np.loadtxt(STORED / f"{name}.txt"), atol=1e-5)


@needs_library
def test_each_side_of_a_search_gets_its_own_prompt(folder):
    plain = w2s.load_encoder(folder)
    edit(folder / "config_sentence_transformers.json", prompts={"query": "red ", "passage": "big "})
    encoder = w2s.load_encoder(folder)
    rows = [encode(["dog", ""]) for encode in (encoder.encode_queries, encoder.encode_documents, encoder.transform)]
    np.testing.assert_allclose(np.vstack(rows), plain.transform(["red dog", "", "big dog", "", "dog", ""]), atol=1e-5)
    assert encoder.origin["revision"] != plain.origin["revision"]


@needs_library
def test_texts_that_are_cut_are_counted(folder):
    edit(folder / "sentence_bert_config.json", max_seq_length=5)
    with pytest.warns(InputWarning, match="first 5 tokens of a text, and 1 of"):
        long, short = w2s.load_encoder(folder).transform(["big red dog sleeps", "big red dog"])
    np.testing.assert_allclose(long, short, atol=1e-6)


@pytest.mark.parametrize("name", ["transformer-v1", "transformer-v1-onnx"])
def test_a_reranker_is_refused(tmp_path, name):
    folder = shutil.copytree(STORED / name, tmp_path / "reranker")
    (folder / "modules.json").unlink()
    edit(folder / "config.json", architectures=["BertForSequenceClassification"])
    with pytest.raises(w2s.InputError, match="reranker or a classifier"):
        w2s.load_encoder(folder)


@needs_library
def test_an_onnx_file_that_pools_by_itself_never_gets_a_mean_instead(tmp_path):
    import onnx

    folder = shutil.copytree(STORED / "transformer-v1-onnx", tmp_path / "pooled")
    (folder / "modules.json").unlink()
    model = onnx.load(file := folder / "onnx/model_quantized.onnx")
    model.graph.node.append(onnx.helper.make_node("ReduceMax", ["last_hidden_state"], ["sentence_embedding"]))
    model.graph.output.append(onnx.helper.make_tensor_value_info("sentence_embedding", onnx.TensorProto.FLOAT, None))
    onnx.save(model, file)
    with pytest.raises(w2s.InputError, match="a way of its own"):
        w2s.load_encoder(folder)


def test_a_folders_own_code_is_never_run(folder):
    (folder / "mine.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    (folder / "modules.json").write_text(json.dumps([{"idx": 0, "name": "0", "path": "", "type": "mine.Module"}]))
    with pytest.raises(w2s.InputError, match="code of its own"):
        w2s.load_encoder(folder)
    assert not (folder / "ran").exists()


@needs_library
def test_a_teacher_answers_in_eight_bits_and_in_silence(folder, empty_cache, capfd):
    teacher = w2s.load_encoder(folder)
    rows = answers(teacher, TEXTS, "sentences")
    if teacher._model.network.device.type == "cpu":
        assert teacher.in_eight_bits.origin["file"] == "onnx/model_quantized.onnx"
    assert cosines(rows, teacher.transform(TEXTS)).min() > 0.99
    assert not capfd.readouterr().out
    assert len(w2s.distil(None, folder, TEXTS)) == 10


@needs_library
@pytest.mark.parametrize(("offline", "cause"), [("0", "answered 503"), ("1", "offline")])
def test_without_the_hub_an_earlier_download_serves_if_it_is_whole(folder, tmp_path, monkeypatch, offline, cause):
    def unavailable(*_, **__):
        raise requests.HTTPError(response=SimpleNamespace(status_code=503))

    monkeypatch.setattr("huggingface_hub.model_info", unavailable)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("W2S_OFFLINE", offline)
    store, commit = tmp_path / "hub/models--sentence-transformers--tiny", "ab" * 20
    snapshot = shutil.copytree(folder, store / "snapshots" / commit, ignore=shutil.ignore_patterns("modules.json"))
    (store / "refs").mkdir()
    (store / "refs/main").write_text(commit)
    with pytest.raises(w2s.MissingDataError, match=cause):
        w2s.load_encoder("tiny")
    shutil.copy(folder / "modules.json", snapshot)
    encoder = w2s.load_encoder("tiny")
    np.testing.assert_allclose(encoder.transform(TEXTS), np.loadtxt(STORED / "transformer-v1.txt"), atol=1e-5)
    assert encoder.origin["revision"] == commit
