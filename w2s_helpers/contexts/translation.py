"""Translational contexts, after van der Plas and Tiedemann (2006)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..corpora.corpus import Corpus
from ..corpora.shard import Shard
from ..machine.errors import InputError
from .context import Context, Links


@dataclass(frozen=True)
class Translation(Context):
    """The words that a word is aligned with in a parallel corpus, each with its language: `chien/fr`."""

    foreign: ClassVar[bool] = True

    def prepare(self, corpus: Corpus) -> str:
        if not any(len(shard.translations()) for shard in corpus.shards):
            raise InputError(
                f"The corpus {corpus.name} has no translations: use load_corpus('comtrans') or load_parallel."
            )
        return ""

    def links(self, shard: Shard) -> Links:
        rows = shard.translations()
        positions, languages, fillers = rows[shard.is_word()[rows[:, 0]] & shard.array("is_word")[rows[:, 2]]].T
        kinds, relations = np.unique(languages, return_inverse=True)
        types = shard.types()
        return Links(positions, fillers, relations, [f"/{types[kind]}" for kind in kinds])
