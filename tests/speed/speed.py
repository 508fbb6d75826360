"""Time the workbook against gensim, spaCy and a transformer. Run it on a quiet machine, with `make bench`.

Every measurement runs in a process of its own, so that its peak memory is its own. The sides take turns, so that
a slow minute on the machine hurts both.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import batched, groupby, pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec import LineSentence
from threadpoolctl import threadpool_limits

import w2s_helpers as w2s
from w2s_helpers.composition.composer import COMPOSITIONS
from w2s_helpers.contexts.roles import label_shard
from w2s_helpers.corpora.parsing import parse_sentences, words_and_spaces
from w2s_helpers.corpora.pipelines import ENGLISH
from w2s_helpers.machine.jobs import cores
from w2s_helpers.machine.paths import data_folders
from w2s_helpers.training.gensim_models import TrainingLines
from w2s_helpers.training.model import Job

SETTINGS = {"vector_size": 300, "negative": 5, "min_count": 10, "sample": 1e-3, "alpha": 0.025, "workers": 2}
CONTEXTS = {
    "window 5": w2s.Window(5),
    "window 2": w2s.Window(2),
    "subword 5": w2s.Subword(5),
    "deps": w2s.Dependency(),
}
BENCHMARKS = ["men-dev", "simverb-dev"]
BUILT_IN = "load_encoder()"
RIVAL, RIVALS_FILE = "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"
WARM_UP = ["A dog barks at the mooon.", "It rains.", "Prices fell again."]


def peak_gigabytes():
    status = Path("/proc/self/status")  # Linux's getrusage also counts the parent at the time of the fork
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return psutil.Process().memory_info().rss / 1e9


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def processor_seconds():
    """Of this process and its workers."""
    workers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


def rates_of(work):
    """`work` returns how many items it did. The rate for a core-second holds on a busy machine too."""
    started = processor_seconds()
    seconds, items = timed(work)
    return {"a second": items / seconds, "a core-second": items / (processor_seconds() - started)}


def show_rates(title, rates):
    """A row for each side. The first is the peer."""
    ratios = (rates / rates.iloc[0]).set_axis(["times the first", "core for core"], axis=1)
    show(title, rates.join(ratios).T)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def measured(seconds, vectors):
    row = {"seconds": seconds, "GB": peak_gigabytes()}
    for name in BENCHMARKS:
        try:
            row[name] = w2s.evaluate(vectors, name)["score"].item()
        except w2s.MissingDataError:
            continue
    return row | {"mean": pd.Series(row).filter(BENCHMARKS).mean()}


def ours(corpus, model):
    Job(corpus.sample(50_000), model, {}).fit()  # loads the compiled kernel
    return measured(*timed(Job(corpus, model, {}).fit))


def as_gensim(context, **changes):
    return w2s.Model(context, center=False, add_contexts=False, **SETTINGS | changes)


def gensims(file, context, mode, changes, center=False):
    text = {"corpus_file": file} if mode == "corpus_file" else {"sentences": LineSentence(file)}
    trainer = FastText if isinstance(context, w2s.Subword) else Word2Vec
    seconds, model = timed(trainer, **text, sg=1, window=getattr(context, "window", 1), **SETTINGS | changes)
    model.wv.vectors -= center * model.wv.vectors.mean(axis=0)
    return measured(seconds, model.wv)


def text_file(corpus, context, folder):
    """Written before the clock starts, which favours gensim."""
    path = Path(folder, "text.txt")
    context.prepare(corpus)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            " ".join(words) + "\n" for words in TrainingLines(corpus, context, corpus.spellings(lowercase=True))
        )
    return str(path)


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).T.round(3).to_string()}", flush=True)


def training(corpus, options):
    for name in options.only:
        context, once = CONTEXTS[name], {"epochs": 1}
        with tempfile.TemporaryDirectory() as folder:
            file = text_file(corpus, context, folder)
            runs = {mode: [alone(gensims, file, context, mode, once)] for mode in ("iterator", "corpus_file")}
            faster = min(runs, key=lambda mode: runs[mode][0]["seconds"])
            runs["ours"] = [alone(ours, corpus, as_gensim(context, **once))]
            for _ in range(options.rounds - 1):
                runs[faster].append(alone(gensims, file, context, faster, once))
                runs["ours"].append(alone(ours, corpus, as_gensim(context, **once)))
        medians = {side: pd.DataFrame(rows).median() for side, rows in runs.items()}
        ratio = medians[faster]["seconds"] / medians["ours"]["seconds"]
        show(f"{name}, one epoch: {ratio:.1f} times as fast as gensim's {faster} mode", medians)


def quality(corpus, options):
    for name in options.only:
        context, five = CONTEXTS[name], {"epochs": 5}
        with tempfile.TemporaryDirectory() as folder:
            rows = {"gensim": alone(gensims, text_file(corpus, context, folder), context, "iterator", five)}
        rows["ours"] = alone(ours, corpus, as_gensim(context, **five))
        show(
            f"{name}, five epochs: our mean is {rows['ours']['mean'] - rows['gensim']['mean']:+.3f} from gensim's", rows
        )


def race(corpus, _):
    """gensim gets the tuned recipe, centring and five epochs. We get as many epochs as it takes to match its score."""
    window, tuned = w2s.Window(5), {"sample": 1e-4, "alpha": 0.05}
    with tempfile.TemporaryDirectory() as folder:
        file = text_file(corpus, window, folder)
        rows = {"gensim": alone(gensims, file, window, "corpus_file", tuned | {"epochs": 5}, True)}
    for epochs in range(4, 11):
        rows[f"ours, {epochs} epochs"] = last = alone(
            ours, corpus, w2s.Model(window, epochs=epochs, **SETTINGS | tuned)
        )
        if round(last["mean"], 3) >= round(rows["gensim"]["mean"], 3):
            return show(f"the same score {rows['gensim']['seconds'] / last['seconds']:.1f} times as fast", rows)
    return show("we do not reach gensim's score", rows)


def methods(corpus, options):
    models = {"window 5": {"context": w2s.Window(5)}, "subword 5": {"context": w2s.Subword(5)}}
    models["sent2vec"] = {"method": "sent2vec"}
    rounds = [
        {
            name: alone(ours, corpus, w2s.Model(**model, epochs=2, workers=1))["seconds"]
            for name, model in models.items()
        }
        for _ in range(options.rounds)
    ]
    seconds = pd.DataFrame(rounds).median()
    show("two epochs of the tuned recipe on one thread", {"seconds": seconds, "ratio": seconds / seconds["window 5"]})


def threads(corpus, options):
    """Two separate processes share nothing, so they show the most that this machine's two cores can give."""
    seconds = {"one thread": [], "two threads": [], "one thread, beside another process": []}
    one, two = ((ours, corpus, as_gensim(w2s.Window(5), epochs=1, workers=workers)) for workers in (1, 2))
    for _ in range(options.rounds):
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            beside = [future.result() for future in [pool.submit(*one), pool.submit(*one)]][-1]
        for times, row in zip(seconds.values(), [alone(*one), alone(*two), beside], strict=True):
            times.append(row["seconds"])
    single, double, crowded = map(median, seconds.values())
    show(f"two threads: {single / double:.2f} times one; two processes: {2 * single / crowded:.2f}", seconds)


def written_sentences(corpus, count):
    """Distinct sentences, with their capitals and punctuation, in the order of the corpus."""
    found = {}
    for shard in corpus.shards:
        tokens = shard.types()[shard.tokens()] + np.where(shard.array("spaces")[: shard.length], " ", "").astype(object)
        found |= {"".join(tokens[start:end]).strip(): None for start, end in pairwise(shard.bounds().tolist())}
        if len(found) >= count:
            break
    return list(found)[:count]


def spacy_tokenising(texts):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return rates_of(lambda: sum(map(len, nlp.pipe(texts))))


def tokens_in(corpus):
    return sum(shard.length for shard in corpus.shards)


def our_tokenising(texts, workers):
    """From text to a stored corpus, with starting the workers included."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(W2S_WORKERS=str(workers), W2S_CACHE=folder)
        return rates_of(lambda: tokens_in(w2s.load_corpus(texts)))


def tokenising(corpus, _):
    sentences = written_sentences(corpus, 400_000)
    texts = [" ".join(sentences[start : start + 10]) for start in range(0, len(sentences), 10)]
    rates = {"spaCy, with its sentencizer": alone(spacy_tokenising, texts)}
    rates |= {f"ours on {workers}": alone(our_tokenising, texts, workers) for workers in (1, 2)}
    show_rates(f"tokens, of {len(sentences):,} sentences", pd.DataFrame(rates).T)


class Rival:
    """MiniLM at its quickest on a CPU: in eight bits, with no padding, and with a batch on each core."""

    def __init__(self):
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError
        from tokenizers import Tokenizer

        try:
            network, tokenizer = (hf_hub_download(RIVAL, file) for file in (RIVALS_FILE, "tokenizer.json"))
        except (OSError, EntryNotFoundError) as error:
            raise w2s.MissingDataError(f"{RIVAL} cannot be had: {error}") from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self.tokenizer = Tokenizer.from_file(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(256)

    def means(self, ids):
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self.session.run(None, given)[0].mean(axis=1)

    def transform(self, texts):
        """The rows come in order of length."""
        batches = []
        for length, alike in groupby(sorted((text.ids for text in self.tokenizer.encode_batch(texts)), key=len), len):
            batches += map(np.array, batched(alike, 512 // length))
        with ThreadPoolExecutor(cores()) as threads:
            return np.vstack(list(threads.map(self.means, batches)))


def encoding_rate(name, texts):
    """The warm-up loads models and compiled code, and shares only its few words with the texts."""
    if name in COMPOSITIONS:
        encoder = w2s.Composer(w2s.load_vectors("wiki"), name).fit(WARM_UP)
    elif name == BUILT_IN:
        encoder = w2s.load_encoder()
    else:
        encoder = Rival()
    encoder.transform(WARM_UP)
    return rates_of(lambda: len(encoder.transform(texts)))


def encoding(corpus, options):
    """Each side starts afresh, so it has met none of the sentences and none of their unseen words.

    The transformer may use every core, so the ratio is given both by the clock and for the same processor time.
    It reads an even sample of the sentences, since it gains nothing from more.
    """
    texts = written_sentences(corpus, options.sentences)
    sides = {RIVAL: texts[:: len(texts) // 2000 + 1], BUILT_IN: texts}
    sides |= dict.fromkeys(["mean", "sif", "whitened"], texts)
    turns = list(sides) * options.rounds
    rates = pd.DataFrame([alone(encoding_rate, name, sides[name]) for name in turns], turns)
    words = np.mean([len(text.split()) for text in texts])
    title = f"sentences, of {len(texts):,} with {words:.0f} words each, against {RIVALS_FILE} with {cores()} cores"
    show_rates(title, rates.groupby(level=0, sort=False).median())


def spacy_by_default(texts):
    import spacy

    nlp = spacy.load("en_core_web_sm")
    with threadpool_limits(1):
        return rates_of(lambda: sum(map(len, nlp.pipe(texts))))


def our_parser(texts, workers):
    """From text to a stored parse, with starting the workers included."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(W2S_WORKERS=str(workers), W2S_CACHE=folder)
        return rates_of(lambda: tokens_in(w2s.load_corpus(texts).parse()))


def parsing(corpus, _):
    texts = [" ".join(words) + "." for words in corpus.sample(3_000_000).sentences()]
    rates = {"spaCy by default": alone(spacy_by_default, texts[: len(texts) // 30])}
    rates |= {f"ours on {workers}": alone(our_parser, texts, workers) for workers in (1, 2)}
    show_rates("tokens parsed", pd.DataFrame(rates).T)


def roles(corpus, _):
    shards = corpus.sample(300_000).shards
    w2s.Roles().prepare(corpus.sample(300_000))
    with threadpool_limits(1):
        rows = [
            (timed(list, parse_sentences(words_and_spaces(shard), ENGLISH))[0], timed(label_shard, shard)[0])
            for shard in shards
        ]
    parsing, labelling = np.sum(rows[1:], axis=0)  # the first shard also loads the models
    print(f"\nlabelling roles adds {labelling / parsing:.0%} to parsing")


def one_epoch(folder, words):
    corpus = w2s.load_corpus(folder, words)
    return {"words": corpus.words} | ours(corpus, as_gensim(w2s.Window(5), epochs=1))


def scale(_, options):
    w2s.load_corpus(options.corpus)
    show("one epoch", {words: alone(one_epoch, options.corpus, words) for words in (10**7, 10**8)})


def main():
    parts = [training, quality, race, methods, threads, scale, tokenising, encoding, parsing, roles]
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--corpus", type=Path, default=data_folders()[0] / "wikipedia-100m", help="a folder of text")
    parser.add_argument("--words", type=int, help="use a sample of the folder's first file")
    parser.add_argument("--only", choices=CONTEXTS, nargs="+", default=CONTEXTS, help="train on these contexts only")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--sentences", type=int, default=100_000, help="how many to encode")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}: choose from {', '.join(parts)}")
    if options.corpus.is_dir():
        corpus = w2s.load_corpus(min(options.corpus.iterdir()), options.words)
    else:
        print("No folder of text was given, so NLTK's prose stands in.", file=sys.stderr)
        corpus, options.corpus = w2s.load_corpus("nltk-prose", options.words), "nltk-prose"
    print(corpus, SETTINGS)
    for name in options.parts or parts:
        try:
            parts[name](corpus, options)
        except w2s.MissingDataError as error:
            print(f"\n{name} is left out: {error}")


if __name__ == "__main__":
    main()
