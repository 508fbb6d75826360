"""Load the text, vectors and benchmarks that a run's parameters name."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..corpora.builtin import NAMED
from ..corpora.corpus import Corpus
from ..corpora.language import is_english
from ..corpora.pipelines import language, tokenizer
from ..corpora.tokens import is_lettered
from ..evaluation.benchmark import Benchmark
from ..evaluation.catalogue import for_pipeline, is_file, load_benchmark, load_benchmarks, named_apart
from ..vectors.loading import load_vectors
from ..vectors.lookup import rows_of
from ..vectors.provenance import provenance
from .choices import Choices
from .inputs import own_benchmark, own_table, reading_options
from .recorder import Recorder


class Loader:
    """What cannot be had is left out, and the recorder says so."""

    def __init__(self, choices: Choices, recorder: Recorder) -> None:
        self._choices = choices
        self._recorder = recorder
        self.english = choices["corpus"] in NAMED or is_english(choices.corpus.shards)
        if not self.english:
            note = (
                f"The text of {choices.used['corpus']} does not seem to be English, so it is not scored on English"
                " benchmarks or by WordNet, and the prose describes the English run."
            )
            if language(choices.parameters.pipeline) != "en":
                note += (
                    " Benchmarks in its own language are used if there are any: the parameter benchmarks adds yours."
                )
            else:
                note += " For a parser and for benchmarks in its language, set pipeline to a spaCy pipeline for it."
            recorder.note(note)

    def load_corpus(self, words: int | None = None) -> Corpus:
        """The run's corpus, or a nested sample of about so many `words` if that is clearly smaller.

        Example:
            corpus = run.load_corpus(100_000)
        """
        corpus = self._choices.corpus
        self._choices.use("corpus", "words", *reading_options(self._choices.parameters))
        self._recorder.describe_text(self._choices.used["corpus"], corpus.words)
        if words and 1.1 * words < corpus.words:
            return corpus.sample(words)
        return corpus

    def load_table(self) -> pd.DataFrame:
        """The texts with columns that the parameter `file` names, read as `column`, `sheet` and the like say.

        Example:
            documents = run.load_table()
        """
        return own_table(self._choices.parameters)

    def samples(self) -> list[Corpus]:
        """The nested samples that the parameter `sizes` asks for, and then the whole.

        Example:
            sizes = [sample.words for sample in run.samples()]
        """
        samples = [self.load_corpus(words) for words in [*sorted(self._choices["sizes"]), None]]
        return list({sample.words: sample for sample in samples}.values())

    def load_vectors(self) -> dict[str, KeyedVectors]:
        """The off-the-shelf vectors that the parameter `vectors` names, less those that cannot be had.

        Example:
            everyone = models | run.load_vectors()
        """
        wanted = self._choices["vectors"] if self.english or self._choices.is_given("vectors") else []
        loaded = self._recorder.at_hand(wanted, functools.partial(load_vectors, limit=self._choices["vector_limit"]))
        names = [Path(source).name for source in loaded]
        return {
            name if names.count(name) == 1 else source: loaded[source]
            for name, source in zip(names, loaded, strict=True)
        }

    def available(self, *names: str, **options: Any) -> list[Benchmark]:
        """The benchmarks with these `names`, less those that cannot be had.

        Text in another language gets their translations into it, if there are any. `options` go to `load_benchmark`.

        Example:
            tasks = run.available("simlex999", "men-test")
        """
        pipeline = self._choices.parameters.pipeline
        if self.english:
            suitable = list(names)
        elif language(pipeline) == "en":  # so the text's language is not known
            suitable = [name for name in names if is_file(name)]
        else:
            suitable = for_pipeline(names, pipeline)
        found = self._recorder.at_hand(suitable, functools.partial(load_benchmark, **options))
        return load_benchmarks(found.values())

    def own_benchmarks(self, *levels: str) -> list[Benchmark]:
        """Those of the parameter `benchmarks` that are about these `levels`: "word", "phrase" or "sentence".

        Example:
            tasks = run.available("simlex999") + run.own_benchmarks("word")
        """
        load = functools.partial(own_benchmark, parameters=self._choices.parameters)
        found = self._recorder.at_hand(self._choices["benchmarks"], load)
        tasks = named_apart(list(found), list(found.values()))
        return [task for task in tasks if getattr(task, "level", "word") in levels]

    def probes_in(self, vectors: KeyedVectors) -> list[str]:
        """The `probes` that these `vectors` know, as they spell them. If they know none, some of their own words.

        A preset's probes are English, so text in another language gets its own words too.

        Example:
            probe = run.probes_in(models["BOW5"])[0]
        """
        asked = self._choices["probes"] if self.english or self._choices.is_given("probes") else []
        rows = [row for row in rows_of(vectors, asked) if row >= 0]
        if not rows:
            grammar = tokenizer(provenance(vectors).pipeline).Defaults.stop_words
            words = map(str, vectors.index_to_key[:5000])
            telling = [
                row
                for row, word in enumerate(words)
                if len(word) > 1 and is_lettered(word) and word.lower() not in grammar
            ] or [0]
            places = np.geomspace(min(50, len(telling) / 2), min(500, len(telling) - 0.5), 4)
            rows = [telling[int(place)] for place in places]
        return [vectors.index_to_key[row] for row in dict.fromkeys(rows)]
