"""Train one model, or many side by side. A model is trained once and then comes from the cache."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..contexts.functions import ContextLike
from ..contexts.window import Subword
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import ENGLISH
from ..machine import cache
from ..machine import jobs as parallel
from ..machine.errors import InputError, brief, unknown, warn, whole_number
from .adapting import note_on_dropped_words
from .blend import BlendJob
from .model import Job, Model, complaints
from .recipes import METHODS


def train(
    corpus: CorpusLike,
    context: ContextLike | None = None,
    method: str = "skipgram",
    *,
    recipe: str | None = None,
    **settings: Any,
) -> KeyedVectors:
    """Word vectors from a corpus. Their dict `about` has the settings that were used, the losses and the time.

    Args:
        corpus: A corpus, or anything that `load_corpus` takes.
        context: `Window`, `Subword`, `Dependency`, `Roles`, `Translation`, or a function that takes a sentence's
            words and yields (word, context) pairs. The methods "sent2vec" and "blend" take none.
        method: "skipgram", "gensim", "cbow", "sent2vec", "blend", "count", "glove", "bengio" or "collobert".
        recipe: A named set of settings: "thesis", "tuned", "small" or "adapted". By default it is "adapted" with
            `start`, "small" for the first five methods on 50,000 to 8 million words, and otherwise "tuned".
        settings: Any of those below, which override the recipe's.

    Settings of every method:
        vector_size: How many numbers a vector has.
        min_count: Words and contexts that are rarer than this are left out.
        lowercase: Read every word in lower case.
        lemmas: Learn from base forms, and then give each written form a vector of its own.
        center: Subtract the mean vector from every vector.
        seed: Of all random choices. With one worker, the same seed gives the same vectors.
        workers: How many threads, or -1 for every core.

    Of every method but "count":
        epochs: How many passes over the corpus.
        alpha: The learning rate at the start.

    Of "skipgram", "gensim", "cbow", "sent2vec" and "blend":
        min_alpha: The learning rate at the end.
        negative: How many random contexts stand against each true one.
        ns_exponent: Those are drawn by their counts to this power.
        sample: Words that make up more than about this share of the text are thinned out. 0 keeps them all.

    Of "skipgram":
        add_contexts: Add each word's vector as a context to its vector as a word. It needs a `Window`.
        start: Pretrained vectors to adapt to the corpus.
        keep_words: With True, the result also has those words of `start` that were not trained, as they were. By
            default they are dropped with a warning, and with False in silence.

    Of "gensim" and "cbow":
        sg: 1 for skip-gram, 0 for CBOW.
        hs: 1 for hierarchical softmax.

    Of "count":
        weighting: "raw", "tfidf", "pmi", "ppmi", "lmi", or a function of the table, as in `weigh`.
        smoothing: The power to which PMI raises the counts of contexts.
        shift: PMI is lowered by the logarithm of this.
        sample: As above, applied to the counts.
        max_contexts: Keep only so many of the commonest contexts.
        reduction: "svd", "nmf", "lda", or None to keep a column for each context.
        singular_exponent: The power of the singular values by which "svd" scales its dimensions.

    Of "glove":
        x_max: Counts above this all get full weight.

    Of "bengio" and "collobert":
        hidden: The width of the hidden layer.

    Example:
        >>> vectors = w2s.train(["cats purr", "dogs bark"], w2s.Window(2), vector_size=8, min_count=1, sample=0)
        >>> vectors["cats"].shape
        (8,)
    """
    model = Model(context, method, recipe=recipe, **settings)
    model._chosen({})
    job = _job(load_corpus(corpus), model, {})
    _run(job.parts)
    vectors = job.result()
    warn(*complaints({"This model": vectors}), *note_on_dropped_words(vectors, settings))
    return vectors


def train_all(
    corpus: CorpusLike, models: Mapping[str, ContextLike | Model], **settings: Any
) -> dict[str, KeyedVectors]:
    """Train named models side by side, each on one thread, so that the results repeat exactly.

    Args:
        corpus: A corpus, or anything that `load_corpus` takes.
        models: For each name a `Model`, or a bare context, which means skip-gram.
        settings: Any of `train`'s. Each goes to the models whose method has it and that do not set it themselves.

    Example:
        >>> models = {"BOW2": w2s.Window(2), "PPMI": w2s.Model(w2s.Window(2), "count")}
        >>> list(w2s.train_all(["cats purr", "dogs bark"], models, min_count=1, sample=0))
        ['BOW2', 'PPMI']
    """
    if not isinstance(models, Mapping):
        raise InputError(f'models is a dict by name, such as {{"BOW2": Window(2)}}, not {brief(models)}.')
    named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
    known = set().union(*(model._takes for model in named.values()))
    if named and (wrong := sorted(settings.keys() - known)):
        raise unknown("setting", wrong[0], known)
    chosen = {name: model._chosen(settings) for name, model in named.items()}
    corpus = load_corpus(corpus)
    jobs = [_job(corpus, model, {"workers": 1} | settings) for model in named.values()]
    trained = dict(zip(named, _results(jobs), strict=True))
    notes = [note for name, vectors in trained.items() for note in note_on_dropped_words(vectors, chosen[name])]
    warn(*complaints(trained), *dict.fromkeys(notes))
    return trained


def reruns(
    texts: CorpusLike,
    context: ContextLike | None = None,
    method: str = "skipgram",
    *,
    times: int = 5,
    resample: bool = False,
    phrases: bool | Iterable[str] = False,
    pipeline: str = ENGLISH,
    **settings: Any,
) -> list[KeyedVectors]:
    """`train` again with other seeds, to give to `neighbours` or `axis`.

    Args:
        texts: What `train` was given. To be resampled, it must be a list or a column of texts.
        context: As in `train`.
        method: As in `train`.
        times: How many runs.
        resample: Each run also draws as many of the texts as there are, with replacement. That shows which findings
            rest on a few documents, which other seeds alone cannot show.
        phrases: As in `load_corpus`.
        pipeline: As in `load_corpus`.
        settings: Any of `train`'s. The runs take the seeds that follow `seed`.

    Example:
        >>> runs = w2s.reruns(["cats purr", "dogs bark"], w2s.Window(2), times=2, min_count=1, sample=0)
        >>> [run.about["seed"] for run in runs]
        [1, 2]
    """
    times = whole_number("times", times)
    first_seed = whole_number("seed", settings.pop("seed", 0), least=0) + 1
    Model(context, method, **settings)._chosen({})
    if isinstance(texts, pd.DataFrame | Mapping):
        raise InputError(f"Give reruns a list or a column of texts, not a {type(texts).__name__}.")
    is_listed = isinstance(texts, Iterable) and not isinstance(texts, str)
    if resample and not is_listed:
        raise InputError("To resample documents, give them as a list or a column of texts.")
    # Each run reads them again, which a generator would not allow.
    documents: Any = list(texts) if is_listed else texts  # type: ignore[arg-type]
    if isinstance(phrases, Iterable) and not isinstance(phrases, str):
        phrases = list(phrases)
    jobs = []
    for seed in range(first_seed, first_seed + times):
        drawn = documents
        if resample and documents:
            drawn = [documents[row] for row in np.random.default_rng(seed).integers(0, len(documents), len(documents))]
        corpus = load_corpus(drawn, pipeline=pipeline, phrases=phrases)
        jobs.append(_job(corpus, Model(context, method, **settings, seed=seed), {"workers": 1}))
    return _results(jobs)


def _job(corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> Any:
    kind = BlendJob if METHODS[model.method].is_blend else Job
    return kind(corpus, model, shared)


def _results(jobs: list[Any]) -> list[KeyedVectors]:
    _run(part for job in jobs for part in job.parts or [job])
    return [job.result() for job in jobs]


def _run(jobs: Iterable[Job]) -> None:
    """Train side by side whatever the cache lacks, the slowest first."""
    missing = list({job.key: job for job in jobs if not cache.find("vectors", job.key)}.values())
    missing.sort(key=lambda job: (METHODS[job.method].is_quick, type(job.context) is not Subword))
    if missing:
        parallel.run(Job.run, missing, f"Training {len(missing)} models on {missing[0].corpus.words:,} words")
