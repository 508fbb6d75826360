"""The tests with the marker `transformers` use a random BERT of a few kilobytes, and a hub on this machine."""

import hashlib
import json
import pickle
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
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
    for name in (folder, "all-MiniLM-L6-v2"):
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


@needs_library
@pytest.mark.parametrize("name", ["transformer-v1", "transformer-v1-onnx"])
def test_a_reranker_is_refused(tmp_path, name):
    folder = shutil.copytree(STORED / name, tmp_path / "reranker")
    (folder / "modules.json").unlink()
    edit(folder / "config.json", architectures=["BertForSequenceClassification"])
    with pytest.raises(w2s.InputError, match="reranker or a classifier"):
        w2s.load_encoder(folder)


@needs_library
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


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """Serves the folder as sentence-transformers/tiny, until it is given a `fault`."""
    from huggingface_hub import constants, hf_api

    state = SimpleNamespace(fault=None, commit="ab" * 20)
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("*.*")]
    listing = {"id": "tiny", "sha": state.commit, "siblings": [{"rfilename": file} for file in files]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name, _, file = self.path.partition("?")[0].partition("/resolve/main/")
            is_there = name.endswith("sentence-transformers/tiny") and file in ["", *files]
            body = (folder / file).read_bytes() if file in files else json.dumps(listing).encode()
            self.send_response(state.fault or (200 if is_there else 404))
            headers = {"X-Repo-Commit": state.commit, "ETag": hashlib.sha256(body).hexdigest()}
            headers |= {"Content-Length": len(body)} | ({} if is_there else {"X-Error-Code": "EntryNotFound"})
            for header, value in headers.items():
                self.send_header(header, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(hf_api.api, "endpoint", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("transformers.utils.hub.TRANSFORMERS_CACHE", str(tmp_path / "hub"), raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("W2S_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("it waited to try again"))
    yield state
    server.shutdown()
    server.server_close()


@needs_library
def test_a_model_is_fetched_once_and_then_needs_no_hub(hub, monkeypatch):
    hub.fault = 503
    with pytest.raises(w2s.MissingDataError, match="answered 503"):
        w2s.load_encoder("tiny")
    for hub.fault, offline in [(None, "0"), (503, "0"), (None, "1")]:
        monkeypatch.setenv("W2S_OFFLINE", offline)
        encoder = w2s.load_encoder("tiny")
        np.testing.assert_allclose(encoder.transform(TEXTS), np.loadtxt(STORED / "transformer-v1.txt"), atol=1e-5)
        assert encoder.origin["revision"] == hub.commit
