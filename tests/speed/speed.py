"""Time the workbook against gensim and spaCy on the same tokens. Run it on a quiet machine, with `make bench`.

Every measurement runs in a process of its own, so that its peak memory is its own. The sides take turns, so that
a slow minute on the machine hurts both.
"""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import LineSentence
from threadpoolctl import threadpool_limits

import w2s_helpers as w2s
from w2s_helpers.contexts.roles.context import label_shard
from w2s_helpers.corpora.parsing import parse_sentences, words_and_spaces
from w2s_helpers.corpora.pipelines import ENGLISH
from w2s_helpers.methods.gensim_calls import TrainingLines
from w2s_helpers.methods.jobs import Job
from w2s_helpers.paths import data_folders

SETTINGS = {"vector_size": 300, "negative": 5, "min_count": 10, "sample": 1e-3, "alpha": 0.025, "workers": 2}
CONTEXTS = {
    "window 5": w2s.Window(5),
    "window 2": w2s.Window(2),
    "subword 5": w2s.Subword(5),
    "deps": w2s.Dependency(),
}
BENCHMARKS = ["wordsim353-sim", "wordsim353-rel", "simlex999", "men-test"]
ROUNDS = 3


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_gigabytes():
    status = Path("/proc/self/status")  # Linux's getrusage also counts the parent at the time of the fork
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def measured(seconds, vectors):
    row = {"seconds": seconds, "GB": peak_gigabytes()}
    for name in BENCHMARKS:
        try:
            row[name] = w2s.evaluate(vectors, name)["score"].item()
        except w2s.MissingDataError:
            continue
    return row


def ours(corpus, context, changes):
    model = w2s.Model(context, center=False, add_contexts=False, **SETTINGS | changes)
    Job(corpus.sample(50_000), model, {}).fit()  # loads the compiled kernel
    return measured(*timed(Job(corpus, model, {}).fit))


def gensims(file, context, mode, epochs):
    text = {"corpus_file": file} if mode == "corpus_file" else {"sentences": LineSentence(file)}
    trainer = FastText if isinstance(context, w2s.Subword) else Word2Vec
    seconds, model = timed(trainer, **text, sg=1, window=getattr(context, "window", 1), epochs=epochs, **SETTINGS)
    return measured(seconds, model.wv)


def text_file(corpus, context, folder):
    """Written before the clock starts, which favours gensim."""
    path = Path(folder, "text.txt")
    context.prepare(corpus)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            " ".join(words) + "\n" for words in TrainingLines(corpus, context, corpus._spellings(lowercase=True))
        )
    return str(path)


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).T.round(3).to_string()}", flush=True)


def training(corpus, _):
    for name, context in CONTEXTS.items():
        with tempfile.TemporaryDirectory() as folder:
            file = text_file(corpus, context, folder)
            runs = {mode: [alone(gensims, file, context, mode, 1)] for mode in ("iterator", "corpus_file")}
            faster = min(runs, key=lambda mode: runs[mode][0]["seconds"])
            runs["ours"] = [alone(ours, corpus, context, {"epochs": 1})]
            for _ in range(ROUNDS - 1):
                runs[faster].append(alone(gensims, file, context, faster, 1))
                runs["ours"].append(alone(ours, corpus, context, {"epochs": 1}))
        medians = {side: pd.DataFrame(rows).median() for side, rows in runs.items()}
        ratio = medians[faster]["seconds"] / medians["ours"]["seconds"]
        show(f"{name}, one epoch: {ratio:.1f} times as fast as gensim's {faster} mode", medians)


def quality(corpus, _):
    for name, context in CONTEXTS.items():
        with tempfile.TemporaryDirectory() as folder:
            rows = {"gensim": alone(gensims, text_file(corpus, context, folder), context, "iterator", 5)}
        rows["ours"] = alone(ours, corpus, context, {"epochs": 5})
        for row in rows.values():
            row["mean"] = np.mean([row[benchmark] for benchmark in BENCHMARKS if benchmark in row])
        show(
            f"{name}, five epochs: our mean is {rows['ours']['mean'] - rows['gensim']['mean']:+.3f} from gensim's",
            rows,
        )


def threads(corpus, _):
    """Two separate processes share nothing, so they show the most that this machine's two cores can give."""
    seconds = {"one thread": [], "two threads": [], "one thread, beside another process": []}
    one, two = ((ours, corpus, w2s.Window(5), {"epochs": 1, "workers": workers}) for workers in (1, 2))
    for _ in range(2 * ROUNDS - 1):
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            beside = [future.result() for future in [pool.submit(*one), pool.submit(*one)]][-1]
        for times, row in zip(seconds.values(), [alone(*one), alone(*two), beside], strict=True):
            times.append(row["seconds"])
    single, double, crowded = map(median, seconds.values())
    show(f"two threads: {single / double:.2f} times one; two processes: {2 * single / crowded:.2f}", seconds)


def sentences(corpus, _):
    vectors = w2s.train(corpus, w2s.Window(2), epochs=1)
    texts = list(islice(corpus.sentences(lowercase=True), 100_000))
    ways = {
        "gensim": lambda: [vectors.get_mean_vector(text, pre_normalize=False) for text in texts],
        "mean": lambda: w2s.Composer(vectors, "mean").transform(texts),
        "sif": lambda sif=w2s.Composer(vectors, "sif").fit(texts): sif.transform(texts),  # noqa: B008
    }
    seconds = pd.DataFrame([{name: timed(way)[0] for name, way in ways.items()} for _ in range(ROUNDS)]).median()
    show(f"{len(texts):,} sentence vectors", {"seconds": seconds, "times gensim": seconds["gensim"] / seconds})


def spacy_by_default(texts):
    import spacy

    nlp = spacy.load("en_core_web_sm")
    with threadpool_limits(1):
        seconds, tokens = timed(lambda: sum(map(len, nlp.pipe(texts))))
    return tokens / seconds


def our_parser(texts, workers):
    """From text to a stored parse, with starting the workers included."""
    os.environ.update(W2S_WORKERS=str(workers), W2S_CACHE=tempfile.mkdtemp())
    seconds, corpus = timed(lambda: w2s.load_corpus(texts).parse())
    shutil.rmtree(os.environ["W2S_CACHE"])
    return sum(shard.length for shard in corpus._shards) / seconds


def parsing(corpus, _):
    texts = [" ".join(words) + "." for words in corpus.sample(3_000_000).sentences()]
    rates = {"spaCy by default": alone(spacy_by_default, texts[: len(texts) // 30])}
    rates |= {f"ours on {workers}": alone(our_parser, texts, workers) for workers in (1, 2)}
    rates = pd.Series(rates)
    show("parsing", {"tokens a second": rates, "times the one before": rates / rates.shift()})


def roles(corpus, _):
    shards = corpus.sample(300_000)._shards
    w2s.Roles().prepare(corpus.sample(300_000))
    with threadpool_limits(1):
        rows = [
            (timed(list, parse_sentences(words_and_spaces(shard), ENGLISH))[0], timed(label_shard, shard)[0])
            for shard in shards
        ]
    parsing, labelling = np.sum(rows[1:], axis=0)  # the first shard also loads the models
    print(f"\nlabelling roles adds {labelling / parsing:.0%} to parsing")


def from_text(path, words):
    os.environ["W2S_CACHE"] = tempfile.mkdtemp()
    seconds, corpus = timed(w2s.load_corpus, path)
    row = {"words": corpus.words, "tokenising": seconds}
    row["one epoch"] = timed(w2s.train, corpus.sample(words), w2s.Window(5), epochs=1, **SETTINGS)[0]
    shutil.rmtree(os.environ["W2S_CACHE"])
    return row | {"GB": peak_gigabytes()}


def scale(_, folder):
    rows = {"small": alone(from_text, min(folder.iterdir()), 10**7), "large": alone(from_text, folder, 10**8)}
    show("from one file to the folder", rows | {"ratio": pd.Series(rows["large"]) / pd.Series(rows["small"])})


def factorise(folder):
    return measured(*timed(Job(w2s.load_corpus(folder, 10**8), w2s.Model(w2s.Window(2), "count"), {}).fit))


def counting(_, folder):
    show("PPMI with SVD on the whole folder", {"window 2": alone(factorise, folder)})


def main():
    parts = {part.__name__: part for part in (training, threads, sentences, parsing, roles, quality, scale, counting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument(
        "--corpus", type=Path, default=data_folders()[0] / "wikipedia-100m", help="a folder of text files"
    )
    parser.add_argument("--words", type=int, help="use a sample of the folder's first file")
    parser.add_argument("--only", choices=CONTEXTS, nargs="+", default=CONTEXTS, help="train on these contexts only")
    options = parser.parse_args()
    for name in CONTEXTS.keys() - options.only:
        del CONTEXTS[name]
    if not options.corpus.is_dir():
        print(
            "No folder of text was given, so NLTK's prose stands in, and the scale is not tested.",
            file=sys.stderr,
        )
        del parts["scale"], parts["counting"]
    corpus = w2s.load_corpus(min(options.corpus.iterdir()) if options.corpus.is_dir() else "nltk-prose", options.words)
    print(corpus, SETTINGS)
    for name in options.parts or parts:
        parts[name](corpus, options.corpus)


if __name__ == "__main__":
    main()
