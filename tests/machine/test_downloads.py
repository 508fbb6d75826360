import contextlib
import functools
import hashlib
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import nltk
import pytest

import w2s_helpers as w2s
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


def test_missing_nltk_data_is_fetched_or_the_command_is_given(tmp_path, monkeypatch):
    with pytest.raises(w2s.MissingDataError, match=r"python -m nltk\.downloader absent"):
        downloads.nltk_path("corpora/absent")
    monkeypatch.setenv("W2S_OFFLINE", "0")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda name, quiet: not (tmp_path / "corpora" / name).mkdir(parents=True))
    assert str(downloads.nltk_path("corpora/absent")) == str(tmp_path / "corpora" / "absent")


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
