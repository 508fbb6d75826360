"""Train one model, or many side by side. A model is trained once and then comes from the cache."""

from collections.abc import Mapping
from typing import Any

from gensim.models import KeyedVectors

from .. import cache, parallel
from ..contexts.functions import ContextLike
from ..contexts.window import Subword
from ..corpora.load import CorpusLike, load_corpus
from ..errors import unknown
from .jobs import Job, Model


def train(
    corpus: CorpusLike,
    context: ContextLike | None = None,
    method: str = "skipgram",
    *,
    recipe: str = "tuned",
    **settings: Any,
) -> KeyedVectors:
    """Word vectors from a corpus, or from anything that `load_corpus` takes. `settings` override the recipe's.

    `context` is one of ours, or a function that takes a sentence's words and yields (word, context) pairs.
    """
    model = Model(context, method, recipe=recipe, **settings)
    return Job(load_corpus(corpus), model, {}).result()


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
    jobs = {name: Job(corpus, model, {"workers": 1} | settings) for name, model in named.items()}
    missing = {job.key: job for job in jobs.values() if not cache.find("vectors", job.key)}
    slowest_first = sorted(
        missing.values(), key=lambda job: (job.method == "skipgram", type(job.context) is not Subword)
    )
    parallel.run(Job.run, slowest_first, f"Training {len(missing)} models on {corpus.words:,} words")
    return {name: job.result() for name, job in jobs.items()}
