"""Timings that use public calls only, so that speed.py can run them under any commit. Each prints one row of JSON."""

import hashlib
import json
import sys
import time
from pathlib import Path

import psutil
from gensim.models import KeyedVectors

import w2s_helpers as w2s


def peak_gigabytes():
    status = Path("/proc/self/status")  # Linux's getrusage also counts the parent at the time of the fork
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return psutil.Process().memory_info().rss / 1e9


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def tokenising(path):
    seconds, corpus = timed(w2s.load_corpus, path)
    counts = corpus.counts().sort_index().to_csv().encode()
    return {"seconds": seconds, "words": corpus.words, "digest of the counts": hashlib.sha256(counts).hexdigest()[:8]}


def composing(folder, method, count):
    texts = Path(folder, "texts.txt").read_text("utf-8").splitlines()
    composer = w2s.Composer(KeyedVectors.load(f"{folder}/vectors.kv"), method).fit(texts[-1000:])
    composer.transform(texts[-100:])
    seconds, rows = timed(composer.transform, texts[: int(count)])
    return {"seconds": seconds, "GB": peak_gigabytes(), "GB of output": rows.nbytes / 1e9}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
