"""Train one model, or many side by side. A model is trained once and then comes from the cache."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..contexts.context import ContextLike
from ..contexts.window import Subword
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import ENGLISH
from ..machine import cache
from ..machine.errors import InputError, brief, unknown, warn, whole_number
from ..machine.jobs import run
from ..vectors.kinds import Vectors
from ..vectors.lookup import unit
from .adapting import note_on_dropped_words
from .blend import BlendJob
from .model import Job, Model

_FEWEST_WORDS, _FEWEST_DIMENSIONS = 100, 16  # with fewer, high cosines say nothing
_TOO_ALIKE, _TOO_ALIKE_IF_SHORT = 0.8, 0.93  # sound models of a small corpus have about 0.5
_TOO_RANDOM = 0.945  # of the loss of guessing
_PLENTY = 5_000_000  # words, past which a high loss is no sign


def train(
    corpus: CorpusLike,
    context: ContextLike | None = None,
    method: str = "skipgram",
    *,
    recipe: str | None = None,
    **settings: Any,
) -> Vectors:
    """Word vectors from a corpus. Their dict `about` has the settings that were used, the losses and the time.

    Args:
        corpus: A corpus, or anything that `load_corpus` takes.
        context: `Window`, `Subword`, `Dependency`, `Roles`, `Translation`, or a function that takes a sentence's
            words and yields (word, context) pairs. The methods "sent2vec" and "blend" take none.
        method: "skipgram", "gensim", "cbow", "sent2vec", "blend", "count" or "glove".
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
    """
    model = Model(context, method, recipe=recipe, **settings)
    model.chosen({})
    job = _job(load_corpus(corpus), model, {})
    vectors = _results([job])[0] if method == "blend" else job.result()  # only the blend has parts to share out
    named = {"This model": vectors}
    warn(*_lowered_rates(named), *_poor_models(named), *note_on_dropped_words(vectors, settings))
    return vectors


def train_all(corpus: CorpusLike, models: Mapping[str, ContextLike | Model], **settings: Any) -> dict[str, Vectors]:
    """Train named models side by side, each on one thread, so that the results repeat exactly.

    Args:
        corpus: A corpus, or anything that `load_corpus` takes.
        models: For each name a `Model`, or a bare context, which means skip-gram.
        settings: Any of `train`'s. Each goes to the models whose method has it and that do not set it themselves.
    """
    if not isinstance(models, Mapping):
        raise InputError(f'models is a dict by name, such as {{"BOW2": Window(2)}}, not {brief(models)}.')
    named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
    known = set().union(*(model.takes for model in named.values()))
    if named and (wrong := sorted(settings.keys() - known)):
        raise unknown("setting", wrong[0], known)
    chosen = {name: model.chosen(settings) for name, model in named.items()}
    corpus = load_corpus(corpus)
    jobs = [_job(corpus, model, {"workers": 1} | settings) for model in named.values()]
    trained = dict(zip(named, _results(jobs), strict=True))
    notes = [note for name, vectors in trained.items() for note in note_on_dropped_words(vectors, chosen[name])]
    warn(*_lowered_rates(trained), *_poor_models(trained), *dict.fromkeys(notes))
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
) -> list[Vectors]:
    """`train` again with other seeds, to give to `neighbours` or `axis`.

    Args:
        texts: What `train` was given. To be resampled, it must be a list or a column of texts.
        times: How many runs.
        resample: Each run also draws as many of the texts as there are, with replacement. That shows which findings
            rest on a few documents, which other seeds alone cannot show.
        phrases, pipeline: As in `load_corpus`.
        settings: Any of `train`'s. The runs take the seeds that follow `seed`.
    """
    times = whole_number("times", times)
    first_seed = whole_number("seed", settings.pop("seed", 0), least=0) + 1
    Model(context, method, **settings).chosen({})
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
    runs = _results(jobs)
    warn(*_lowered_rates({f"Run {number}": vectors for number, vectors in enumerate(runs, 1)}))
    return runs


def _job(corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> Any:
    return (BlendJob if model.method == "blend" else Job)(corpus, model, shared)


def _results(jobs: list[Any]) -> list[Vectors]:
    """Train side by side whatever the cache lacks, the slowest first."""
    parts = {part.key: part for job in jobs for part in getattr(job, "parts", [job])}
    missing = [part for key, part in parts.items() if not cache.find("vectors", key)]
    missing.sort(key=lambda job: (job.method == "skipgram", type(job.context) is not Subword))
    if missing:
        run(Job.run, missing, f"Training {len(missing)} models on {missing[0].corpus.words:,} words")
    return [job.result() for job in jobs]


def _lowered_rates(models: Mapping[str, Vectors]) -> list[str]:
    return [
        f"{name} diverged with the recipe's alpha, so it was trained with alpha={model.about['lowered_alpha']}."
        for name, model in models.items()
        if "lowered_alpha" in model.about
    ]


def _poor_models(models: Mapping[str, Vectors]) -> list[str]:
    """A warning that names those which have not learned enough to be believed."""
    judged = {name: model for name, model in models.items() if "epochs" in model.about and len(model) >= _FEWEST_WORDS}
    poor = [name for name, model in judged.items() if _is_collapsed(model) or _has_hardly_begun(model.about)]
    if not poor:
        return []
    return [
        f"{', '.join(map(str, poor))}: on {models[poor[0]].about['words']:,} words the vectors are under-trained"
        " or have collapsed towards one direction, so their neighbours mean little. Raise epochs, add text, or adapt"
        ' good vectors with start=w2s.load_vectors("wiki").'
    ]


def _is_collapsed(vectors: Vectors) -> bool:
    """Most words have ten others that point almost their own way."""
    rows = unit(vectors.vectors[:5000])
    tenth_nearest = np.partition(rows[:: len(rows) // 200 + 1] @ rows.T, -11)[:, -11]
    too_alike = _TOO_ALIKE_IF_SHORT if vectors.vector_size < 50 else _TOO_ALIKE
    return vectors.vector_size >= _FEWEST_DIMENSIONS and np.median(tenth_nearest) > too_alike


def _has_hardly_begun(facts: Mapping[str, Any]) -> bool:
    """The loss of our skip-gram is still near that of a model which knows only how many pairs are true."""
    if facts["method"] != "skipgram" or facts["start"] or facts["words"] > _PLENTY:
        return False
    negatives = facts["negative"]
    return facts["losses"][-1] > _TOO_RANDOM * (np.log(1 + negatives) + negatives * np.log(1 + 1 / negatives))
