"""Train one model, or many side by side. A model is trained once and then comes from the cache."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .. import cache, parallel
from ..contexts.functions import ContextLike
from ..contexts.window import Subword
from ..corpora.corpus import Corpus
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import ENGLISH
from ..errors import InputError, unknown, warn
from .blend import BLEND, BlendJob
from .health import complaints
from .jobs import Job, Model


def train(
    corpus: CorpusLike,
    context: ContextLike | None = None,
    method: str = "skipgram",
    *,
    recipe: str | None = None,
    **settings: Any,
) -> KeyedVectors:
    """Word vectors from a corpus, or from anything that `load_corpus` takes. `settings` override the recipe's.

    `context` is one of ours, or a function that takes a sentence's words and yields (word, context) pairs. The
    methods "sent2vec" and "blend" take none. By default the recipe is the one that suits the corpus.
    """
    job = _job(load_corpus(corpus), Model(context, method, recipe=recipe, **settings), {})
    _run(job.parts)
    vectors = job.result()
    warn(*complaints({"This model": vectors}))
    return vectors


def train_all(
    corpus: CorpusLike, models: Mapping[str, ContextLike | Model], **settings: Any
) -> dict[str, KeyedVectors]:
    """Train named models side by side, each on one thread, so that the results repeat exactly.

    A bare context means skip-gram. Each of `settings` goes to the models whose method has it and that do
    not set it themselves.
    """
    corpus = load_corpus(corpus)
    named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
    known = set().union(*(model._takes for model in named.values()))
    for name in settings.keys() - known if named else ():
        raise unknown("setting", name, known)
    jobs = {name: _job(corpus, model, {"workers": 1} | settings) for name, model in named.items()}
    _run(part for job in jobs.values() for part in job.parts or [job])
    trained = {name: job.result() for name, job in jobs.items()}
    warn(*complaints(trained))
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

    With `resample`, each run also draws as many of the texts as there are, with replacement. That shows which
    findings rest on a few documents.
    """
    is_listed = isinstance(texts, Iterable) and not isinstance(texts, str)
    if resample and not is_listed:
        raise InputError("To resample documents, give them as a list or a column of texts.")
    documents: Any = list(texts) if is_listed else texts  # type: ignore[arg-type]
    jobs, first = [], settings.pop("seed", 0) + 1
    for seed in range(first, first + times):
        drawn = np.random.default_rng(seed).integers(0, len(documents), len(documents)) if resample else None
        text = documents if drawn is None else [documents[row] for row in drawn]
        corpus = load_corpus(text, pipeline=pipeline, phrases=phrases)
        jobs.append(_job(corpus, Model(context, method, **{"workers": 1} | settings, seed=seed), {}))
    _run(part for job in jobs for part in job.parts or [job])
    return [job.result() for job in jobs]


def _job(corpus: Corpus, model: Model, shared: Mapping[str, Any]) -> Any:
    return (BlendJob if model.method == BLEND else Job)(corpus, model, shared)


def _run(jobs: Iterable[Job]) -> None:
    missing = {job.key: job for job in jobs if not cache.find("vectors", job.key)}
    slowest_first = sorted(
        missing.values(), key=lambda job: (job.method == "skipgram", type(job.context) is not Subword)
    )
    if missing:
        parallel.run(
            Job.run, slowest_first, f"Training {len(missing)} models on {slowest_first[0].corpus.words:,} words"
        )
