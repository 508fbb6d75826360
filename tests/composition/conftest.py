"""A teacher of a few kilobytes, written as ONNX by hand, and a stand-in for the model hub that serves it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from w2s_helpers.composition import hub, model_files

ENGLISH = "the dog cat man woman sees eats loves bread water house red big small sleeps".split()
GERMAN = "der hund katze mann frau sieht isst liebt brot wasser haus rot groß klein schläft".split()
WORDS = ["[UNK]", *ENGLISH, *GERMAN]
FLOAT, INT64 = 1, 7


def message(*fields):
    """Protocol buffers, from (field number, value) pairs."""

    def varint(number):
        return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])

    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            value = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(value)) + value
    return encoded


def network(table, inputs, weights_file):
    """A token's state is its row of the table. Any further input adds its own row to that."""

    def declared(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    content = (9, table.tobytes())
    if weights_file:
        content = (13, message((1, "location"), (2, weights_file)))
    tensor = message((1, len(table)), (1, table.shape[1]), (2, FLOAT), (8, "table"), content, (14, bool(weights_file)))
    nodes = [message((1, "table"), (1, name), (2, f"{name}_rows"), (4, "Gather")) for name in inputs]
    nodes.append(message(*((1, f"{name}_rows") for name in inputs), (2, "last_hidden_state"), (4, "Sum")))
    graph = [(1, node) for node in nodes] + [(2, "tiny"), (5, tensor), (12, declared("last_hidden_state", FLOAT))]
    graph += [(11, declared(name, INT64)) for name in inputs]
    return message((1, 8), (7, message(*graph)), (8, message((2, 13))))


@pytest.fixture
def tiny(tmp_path):
    """Makes a teacher's folder. A German word means what its English twin does."""

    def make(name="tiny", seed=0, pooling=None, modules=(), inputs=("input_ids",), weights_file=None, **settings):
        folder = tmp_path / name
        for part in ("onnx", "1_Pooling"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        meanings = np.random.default_rng(seed).normal(size=(len(ENGLISH), 16)).astype(np.float32)
        table = np.vstack([np.zeros_like(meanings[:1]), meanings, meanings])
        (folder / "onnx/model.onnx").write_bytes(network(table, inputs, weights_file))
        if weights_file:
            (folder / "onnx" / weights_file).write_bytes(table.tobytes())
        tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(WORDS)}, "[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
        tokenizer.save(str(folder / "tokenizer.json"))
        steps = [("Transformer", ""), ("Pooling", "1_Pooling"), *((kind, f"2_{kind}") for kind in modules)]
        settings["modules"] = [{"type": f"sentence_transformers.models.{kind}", "path": path} for kind, path in steps]
        settings["1_Pooling/config"] = pooling or {"pooling_mode_mean_tokens": True}
        for file, content in settings.items():
            (folder / f"{file}.json").write_text(json.dumps(content))
        return SimpleNamespace(
            folder=folder,
            table=table,
            rows=lambda text: table[[WORDS.index(word) for word in text.split()]],
            languages={"en": ENGLISH, "de": GERMAN},
        )

    return make


@pytest.fixture
def mock_hub(tmp_path, monkeypatch):
    """Serves the folders in `models` on this machine. A path that ends in a key of `faults` gets that answer."""
    state = SimpleNamespace(models={}, faults={}, revision="ab" * 20, forget=hub._listing.cache_clear)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            fault = next((fault for ending, fault in state.faults.items() if path.endswith(ending)), None)
            name, _, file = path.removeprefix("/api/models").strip("/").partition("/resolve/main/")
            if fault == "broken":
                self.close_connection = True
            elif fault == "gated":
                self.answer(401, b"", {"X-Error-Code": "GatedRepo"})
            elif fault or name not in state.models:
                self.answer(fault or 404, b"")
            elif file:
                self.answer(200, (state.models[name] / file).read_bytes())
            else:
                files = [path.relative_to(state.models[name]) for path in state.models[name].rglob("*.*")]
                listing = [{"rfilename": file.as_posix()} for file in files]
                self.answer(200, json.dumps({"id": name, "sha": state.revision, "siblings": listing}).encode())

        do_HEAD = do_GET

        def answer(self, status, body, more=None):
            self.send_response(status)
            headers = {"X-Repo-Commit": state.revision, "ETag": hashlib.sha256(body).hexdigest()}
            for header, value in (headers | {"Content-Length": len(body)} | (more or {})).items():
                self.send_header(header, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("W2S_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield state
    server.shutdown()
    server.server_close()
    state.forget()
    model_files._downloaded_files.cache_clear()
