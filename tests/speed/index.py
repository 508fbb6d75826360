"""Time `w2s.Index`. `make bench` runs this with its defaults, on a quiet machine.

Each measurement runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import psutil

import w2s_helpers as w2s
from w2s_helpers.composition.transformer import MINILM

WARM_UP = ["A dog barks at the mooon.", "It rains.", "Prices fell again."]


def texts_and_queries(count, queries):
    """Sentences of NLTK's prose. Once those run out, each text joins the halves of two. A query is part of a text."""
    sentences = [" ".join(words) for words in w2s.load_corpus("nltk-prose").sentences() if 5 <= len(words) <= 40]
    sentences = list(dict.fromkeys(sentences))
    chance = np.random.default_rng(0)
    texts = [sentences[row] for row in chance.permutation(len(sentences))[:count]]
    for one, other in chance.integers(len(sentences), size=(count - len(texts), 2)):
        first, second = sentences[one].split(), sentences[other].split()
        texts.append(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return texts, [" ".join(texts[row].split()[1:9]) for row in chance.integers(count, size=queries)]


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def peak_gigabytes():
    status = Path("/proc/self/status")  # Linux's getrusage also counts the parent at the time of the fork
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return psutil.Process().memory_info().rss / 1e9


def ours(texts, queries):
    """Seconds to build, for the median query on its own, for all the queries at once, and to add them; peak memory."""
    encoder = w2s.load_encoder()
    w2s.search(encoder, "a puppy", WARM_UP)
    building, index = timed(w2s.Index, encoder, texts)
    one = median(timed(index.search, query)[0] for query in queries[:21])
    return building, one, timed(index.search, queries)[0], timed(index.add, queries)[0], peak_gigabytes()


def theirs(texts, queries, sample):
    """Seconds to encode the texts, and to answer the queries. The first is scaled up from a `sample` of the texts."""
    from sentence_transformers import SentenceTransformer, util

    model = SentenceTransformer(MINILM, device="cpu")
    model.encode(WARM_UP)
    building, vectors = timed(model.encode, texts[:sample])
    building *= len(texts) / len(vectors)
    vectors = np.resize(vectors, (len(texts), vectors.shape[1]))
    return building, timed(lambda: util.semantic_search(model.encode(queries), vectors, top_k=5))[0]


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=100_000, help="for the first two measurements")
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--sample", type=int, default=10_000, help="texts that MiniLM encodes; 0 leaves it out")
    parser.add_argument("--many", type=int, default=1_000_000, help="texts for the last measurement; 0 leaves it out")
    options = parser.parse_args()

    texts, queries = texts_and_queries(options.texts, options.queries)
    building, one, asking, adding, _ = alone(ours, texts, queries)
    print(f"{len(texts):,} texts: built in {building:.1f} s; {len(queries):,} more are added in {adding:.2f} s")
    print(f"one query takes {1000 * one:.1f} ms, which is {building / one:.0f} times as quick as building")
    print(f"building and {len(queries):,} queries take {building + asking:.1f} s", flush=True)
    if options.sample:
        try:
            rival = sum(alone(theirs, texts, queries, options.sample))
            sample = min(options.sample, len(texts))
            print(f"sentence-transformers with MiniLM takes {rival:.1f} s, going by {sample:,} of the texts,", end=" ")
            print(f"so we are {rival / (building + asking):.1f} times as quick")
        except (ImportError, OSError) as error:
            print(f"MiniLM is left out: {error}")
    if options.many:
        building, one, _, _, gigabytes = alone(ours, *texts_and_queries(options.many, 21))
        print(f"{options.many:,} texts: built in {building:.0f} s and {gigabytes:.2f} GB; one query takes {one:.2f} s")


if __name__ == "__main__":
    main()
