import contextlib
import functools
import hashlib
import importlib.metadata
import shutil
import socket
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import nltk
import pytest

import w2s_helpers as w2s
from w2s_helpers.corpora import pipelines
from w2s_helpers.machine import downloads


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Offer a file from a loopback server, in a registry that holds nothing else."""
    (served := tmp_path / "served").mkdir()
    server = HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    registry = {}
    monkeypatch.setattr(downloads, "registry", lambda: registry)
    monkeypatch.setattr(downloads, "_unreachable", set())
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setenv("W2S_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("W2S_OFFLINE", "0")

    def offer(name, content, checksum=None, port=server.server_port):
        (served / "file").write_bytes(content)
        registry[name] = {
            "url": f"http://127.0.0.1:{port}/file",
            "sha256": checksum or hashlib.sha256(content).hexdigest(),
        }
        return served / "file"

    yield offer
    server.shutdown()
    server.server_close()


def test_a_benchmark_is_downloaded_once(serve):
    original = serve("rare-words/EN-RW-STANFORD.txt", b"a\tb\t1\nc\td\t2\n")
    assert len(w2s.load_benchmark("rare-words").items) == 2
    original.unlink()
    assert len(w2s.load_benchmark("rare-words").items) == 2


def test_a_named_corpus_is_read_from_its_archive(serve, tmp_path):
    (tmp_path / "englishText_0_10000").write_bytes('<doc id="1">\nA café.\nENDOFARTICLE.\n</doc>'.encode("latin-1"))
    with tarfile.open(tmp_path / "raw.tgz", "w:gz") as bundle:
        bundle.add(tmp_path / "englishText_0_10000", "englishText_0_10000")
    serve("wikicorpus/raw.en.tgz", (tmp_path / "raw.tgz").read_bytes())
    assert list(w2s.load_corpus("wikicorpus").sentences()) == [["A", "café"]]


def test_a_wrong_checksum_or_a_missing_page_keeps_nothing(serve, tmp_path):
    original = serve("a/b.txt", b"changed", checksum="0" * 64)
    with pytest.raises(w2s.MissingDataError, match="wrong checksum"):
        downloads.fetch("a/b.txt")
    original.unlink()
    with pytest.raises(w2s.MissingDataError, match="404"):
        downloads.fetch("a/b.txt")
    assert not list((tmp_path / "data" / "a").iterdir())


def test_a_missing_page_is_not_waited_for(serve, monkeypatch):
    serve("a/b.txt", b"").unlink()
    monkeypatch.setattr("pooch.core.time", None)
    with pytest.raises(w2s.MissingDataError, match="404"):
        w2s.downloads.fetch("a/b.txt")


def test_a_misspelled_file_is_named():
    with pytest.raises(w2s.InputError, match=r"did you mean 'banking77/train\.csv'"):
        w2s.downloads.fetch("banking77/trian.csv")


def test_an_unreachable_host_is_tried_only_once(serve, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        serve("a/b.txt", b"", port=closed.getsockname()[1])
        for _ in range(2):
            with pytest.raises(w2s.MissingDataError, match=r"no network: save http://127.* as a/b.txt"):
                downloads.fetch("a/b.txt")
            monkeypatch.setattr("requests.head", None)


@pytest.fixture
def nltk_server(serve, tmp_path, monkeypatch):
    """A folder of NLTK's packages on the loopback server, and none on this machine."""
    serve("unused", b"")
    (tmp_path / "nltk_data").mkdir()
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    monkeypatch.setattr(downloads, "_NLTK_PACKAGES", downloads.registry()["unused"]["url"].removesuffix("/file"))
    (tmp_path / "served/corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "served/corpora/tales.zip", "w") as archive:
        archive.writestr("tales/one.txt", "Once.")
    return tmp_path / "served/corpora"


def test_a_piece_of_nltk_data_is_fetched_once_though_many_ask(nltk_server, tmp_path, capfd):
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(downloads.nltk_path, ["corpora/tales/one.txt"] * 4))
    assert {Path(path).read_text("utf-8") for path in paths} == {"Once."}
    assert capfd.readouterr().err.count("GET /corpora/tales.zip") == 1
    assert [path.name for path in (tmp_path / "nltk_data/corpora").iterdir()] == ["tales"]
    assert not list((tmp_path / "data").rglob("*.zip"))


def test_offline_the_advice_about_nltk_data_works(nltk_server, tmp_path, monkeypatch):
    monkeypatch.setenv("W2S_OFFLINE", "1")
    with pytest.raises(w2s.MissingDataError, match=r"save http://127.*/corpora/tales.zip as nltk/tales.zip"):
        downloads.nltk_path("corpora/tales")
    (tmp_path / "data/nltk").mkdir()
    saved = (nltk_server / "tales.zip").rename(tmp_path / "data/nltk/tales.zip")
    assert Path(downloads.nltk_path("corpora/tales"), "one.txt").exists() and saved.exists()


def test_a_damaged_piece_of_nltk_data_leaves_nothing_behind(nltk_server, tmp_path):
    whole = (nltk_server / "tales.zip").read_bytes()
    (nltk_server / "tales.zip").write_bytes(whole.replace(b"Once.", b"Twice"))
    with pytest.raises(w2s.MissingDataError, match="damaged"):
        downloads.nltk_path("corpora/tales")
    (nltk_server / "tales.zip").write_bytes(whole)
    assert Path(downloads.nltk_path("corpora/tales/one.txt")).read_text("utf-8") == "Once."


@pytest.mark.slow
def test_the_english_pipeline_is_fetched_if_it_is_not_installed(serve, tmp_path, monkeypatch):
    text = "She ate soup with a spoon"
    installed = importlib.metadata.distribution(pipelines.ENGLISH)
    expected = [token.dep_ for token in pipelines.parser(pipelines.ENGLISH)(text)]
    wheel = shutil.make_archive(tmp_path / "wheel", "zip", installed.locate_file(""), pipelines.ENGLISH)
    serve("spacy/en_core_web_sm-3.8.0-py3-none-any.whl", Path(wheel).read_bytes())

    def absent(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "distribution", absent)
    for cached in ("_located", "_load"):
        monkeypatch.setattr(pipelines, cached, functools.cache(getattr(pipelines, cached).__wrapped__))
    assert pipelines.version(pipelines.ENGLISH) == installed.version  # so the two share a cache
    nlp = pipelines.parser(pipelines.ENGLISH)
    assert nlp.path.is_relative_to(tmp_path / "data") and [token.dep_ for token in nlp(text)] == expected


@pytest.fixture
def flaky(tmp_path, monkeypatch):
    """A loopback server that does each of `faults` in turn, and then behaves. It knows no HEAD request."""
    content, faults = bytes(range(256)) * 400, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            fault = faults.pop(0) if faults else None
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(content[: 40_000 if fault else None])

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    entry = {"url": f"http://127.0.0.1:{server.server_port}/", "sha256": hashlib.sha256(content).hexdigest()}
    monkeypatch.setattr(downloads, "registry", lambda: {"a/b.txt": entry, "a/LICENSE.txt": entry})
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(downloads, "_unreachable", set())
    monkeypatch.setenv("W2S_DATA", str(tmp_path))
    monkeypatch.setenv("W2S_OFFLINE", "0")
    yield faults
    server.shutdown()
    server.server_close()


def test_a_download_is_retried_and_comes_readable_with_its_terms(flaky, tmp_path):
    flaky += [429, "break", 503]
    path = downloads.fetch("a/b.txt")
    assert not flaky and path.read_bytes() == bytes(range(256)) * 400
    (tmp_path / "plain").touch()
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert sorted(file.name for file in path.parent.iterdir()) == ["LICENSE.txt", "b.txt"]


def test_a_busy_server_is_not_called_no_network(flaky):
    flaky += [503] * 5
    with pytest.raises(w2s.MissingDataError, match="the server answered 503"):
        downloads.fetch("a/b.txt")
