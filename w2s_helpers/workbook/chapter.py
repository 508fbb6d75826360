"""What a notebook gets from `w2s.start`: its checked parameters, and a place to put what it finds."""

import functools
import html
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from IPython.display import HTML, Image, display
from matplotlib.figure import Figure

from ..benchmarks.benchmark import Benchmark
from ..benchmarks.catalogue import is_file, load_benchmark, load_benchmarks, named_apart
from ..benchmarks.pair_tasks import PairTask
from ..compose.composer import Composer
from ..contexts.dependency import Dependency
from ..contexts.functions import ContextLike
from ..contexts.roles.context import Roles
from ..corpora.builtin import NAMED
from ..corpora.corpus import Corpus
from ..corpora.language import is_english
from ..corpora.load import load_corpus
from ..display import note_html, show_warnings_with, table_html, text_html
from ..errors import InputError, InputWarning, MissingDataError, unknown
from ..methods.jobs import Model
from ..methods.recipes import suitable_recipe
from ..methods.training import train_all
from ..progress import is_interactive
from ..released.chapter_methods import ReleasedMethods
from ..scoring.comparing import BASELINE, PAIRED
from ..scoring.summaries import wide, with_star_scores
from ..user_code import is_ours
from ..vectors.export import save_vectors
from ..vectors.loading import load_vectors
from ..vectors.lookup import fingerprint, rows_of
from ..vectors.tracks import TEXT
from . import outputs
from .exercises import answer_digest as answer_digest
from .exercises import feedback
from .inputs import check_inputs, own_benchmark
from .parameters import Parameters, resolve
from .solutions import EXERCISES

_UNRECORDED = ("out", "scheduler")
_READING = ("corpus", "words", "encoding", "column", "pipeline")
_TRAINING = {"recipe", "vector_size", "min_count", "epochs", "negative", "alpha", "sample", "seed"}


def start(name: str, namespace: Mapping[str, Any]) -> "Chapter":
    """Check a notebook's parameters and fill in the preset's. Call it with `globals()`, after the parameters cell."""
    # A later cell may reuse a name such as `corpus`. If this cell runs again, the value from before still holds.
    earlier = next((value.given for value in namespace.values() if isinstance(value, Chapter)), {})
    given = {
        field: namespace[field] if _is_plain(namespace[field]) else earlier.get(field)
        for field in Parameters.model_fields
        if field in namespace
    }
    pd.options.display.html.use_mathjax = False
    pd.options.display.max_colwidth = 200
    pd.options.display.precision = 3
    try:
        _refuse_misspellings(namespace.get("In", []))
        return Chapter(name, given)
    except InputError as error:  # the mistake is in the cell above, so a traceback through ours would only hide it
        line = f"{type(error).__name__}: {error}"
        error._render_traceback_ = lambda: [line]  # type: ignore[attr-defined]
        raise


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float | os.PathLike)


def _refuse_misspellings(history: Sequence[str]) -> None:
    """papermill only warns of a parameter that the notebook lacks, and then runs the default."""
    declared: set[str] = set()
    for cell in history:
        names = set(re.findall(r"^(\w+)\s*[:=]", cell, re.MULTILINE))
        if cell.startswith("# Parameters\n") and declared:
            for name in sorted(names - declared - Parameters.model_fields.keys()):
                raise unknown("parameter", name, declared | Parameters.model_fields.keys())
            return
        declared |= names


def _prepare(model: Model, corpus: Corpus) -> None:
    parses = isinstance(model.context, Dependency | Roles) or getattr(model.context, "wants_docs", False)
    if parses and corpus._has_wrong_parser:
        raise MissingDataError("the English parser cannot read this text: set pipeline to one for its language.")
    if is_ours(model.context):
        model.context.prepare(corpus)


class Chapter(ReleasedMethods):
    """Parameters are attributes: `run.probes`. Nothing is written unless the parameter `out` names a folder."""

    def __init__(self, name: str, given: dict[str, Any]) -> None:
        self.name, self.given, self._parameters = name, given, resolve(given)
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # they come again when a file is used
            check_inputs(self._parameters)
        self._out = Path(out).expanduser() if (out := self._parameters.out) else None
        self._record: dict[str, Any] = {
            "format": outputs.RUN_FORMAT,
            "chapter": name,
            "parameters": {field: self._recorded(field) for field in given if field not in _UNRECORDED},
            "missing": {},
            "notes": [],
            "answer": [],
            "parts": [],
            "scores": [],
        }
        if self._out:
            outputs.forget(self._out, name)
            self._record |= outputs.environment()
            self._save()
            outputs.write_scores(self._out)
        show_warnings_with(self._note)
        self.english = self.corpus in NAMED or is_english(self.load_corpus()._shards)
        if not self.english:
            self._note(
                f"The text of {self._recorded('corpus')} does not seem to be English, so all that rests on English"
                " benchmarks or on WordNet is left out: name your own in the parameter benchmarks."
                + " So is all that needs a parser, until you set pipeline to a spaCy pipeline for its language."
                * self.load_corpus()._has_wrong_parser
            )

    def __getattr__(self, name: str) -> Any:
        if name not in Parameters.model_fields:
            raise AttributeError(f"No parameter {name!r}")
        if name not in _UNRECORDED:  # so the record holds all that the notebook used, declared or not
            self._record["parameters"][name] = self._recorded(name)
        return self._value(name)

    def _value(self, name: str) -> Any:
        value = getattr(self._parameters, name)
        if name == "recipe" and not value:  # one for all of its samples, so that they differ in size alone
            return suitable_recipe("skipgram", self._whole.words, adapts=False)
        return value

    @functools.cached_property
    def _whole(self) -> Corpus:
        chosen = self._parameters
        return load_corpus(
            chosen.corpus, chosen.words, encoding=chosen.encoding, column=chosen.column, pipeline=chosen.pipeline
        )

    def __repr__(self) -> str:
        return f"{self.name}, with the {self.preset} preset"

    def _recorded(self, field: str) -> Any:
        """Files by name alone, so that a published record holds no one's folders."""
        value = self._value(field)
        if field in ("vectors", "benchmarks", "parallel_files"):
            return [Path(item).name if Path(item).exists() else item for item in value]
        return (
            Path(value).resolve().name
            if field in ("corpus", "file", "teacher") and value and Path(value).exists()
            else value
        )

    def train(
        self, corpus: Corpus, models: Mapping[str, ContextLike | Model], **settings: Any
    ) -> dict[str, KeyedVectors]:
        """`train_all` with this run's settings, less any model that this corpus cannot have."""
        named = {name: model if isinstance(model, Model) else Model(model) for name, model in models.items()}
        usable = {name: named[name] for name in self._at_hand(named, lambda name: _prepare(named[name], corpus))}
        takes = set().union(*(model._takes for model in usable.values()))
        parameters = resolve(self.given | {"recipe": settings["recipe"]}) if "recipe" in settings else self._parameters
        own = parameters.model_dump(include=_TRAINING & takes, exclude_none=True)
        used = {name: getattr(self, name) for name in sorted(_TRAINING)}
        own["recipe"] = used["recipe"]
        if "start" in settings:  # it decides the length of the vectors, and has a recipe of its own
            own = {name: value for name, value in own.items() if self.given.get(name) is not None}
        with warnings.catch_warnings():
            if corpus.words < self._whole.words / 2:  # a small sample is there to show what too little text does
                warnings.filterwarnings("ignore", ".*under-trained", InputWarning)
            trained = train_all(corpus, usable, **own | settings) if usable else {}
        for name, vectors in trained.items() if self.save_vectors else ():
            self.keep_vectors(f"{name} {corpus.words} {fingerprint(vectors)[:6]}", vectors)
        return trained

    def composers(
        self, models: Mapping[str, KeyedVectors], *methods: str, fitted: bool = False
    ) -> dict[tuple[str, str], Composer]:
        """Each model under each composition, splitting texts as the corpus was split. `fitted` means on the corpus."""
        found = {(name, way): Composer(models[name], way, pipeline=self.pipeline) for name in models for way in methods}
        for (_, way), composer in found.items():
            if way == "paragraph":  # it needs more text to learn from than any benchmark brings
                composer.fit(self.load_corpus(500_000))
            elif fitted:
                composer.fit(self.load_corpus(100_000))
        return found

    def keep_vectors(self, name: str, vectors: KeyedVectors) -> None:
        """Save them whole in the run's folder, as vectors/NAME.w2s."""
        if self._out:
            save_vectors(vectors, self._out / (file := "vectors/" + re.sub(r"[^\w-]+", "_", name) + ".w2s"))
            self._record["vectors"] = sorted({*self._record.get("vectors", ()), file})
            self._save()

    def probes_in(self, vectors: KeyedVectors) -> list[str]:
        """The `probes` that these vectors know, as they spell them. If they know none, some of their own words."""
        rows = [row for row in rows_of(vectors, self.probes) if row >= 0]
        fallback = np.geomspace(min(150, len(vectors) / 2), min(1500, len(vectors) - 0.5), 4).astype(int).tolist()
        return [vectors.index_to_key[row] for row in dict.fromkeys(rows or fallback)]

    def load_corpus(self, words: int | None = None) -> Corpus:
        """The run's corpus, or a smaller nested sample of it."""
        corpus = self._whole
        self._record["parameters"] |= {name: self._recorded(name) for name in _READING}
        return corpus.sample(words) if words and 1.1 * words < corpus.words else corpus

    def samples(self) -> list[Corpus]:
        """The nested samples that `sizes` asks for, and then the whole."""
        return list({sample.words: sample for sample in map(self.load_corpus, [*sorted(self.sizes), None])}.values())

    def load_vectors(self) -> dict[str, KeyedVectors]:
        """The off-the-shelf vectors that `vectors` names, less those that cannot be had."""
        wanted = self.vectors if self.english or self.given.get("vectors") else []
        loaded = self._at_hand(wanted, functools.partial(load_vectors, limit=self.vector_limit))
        names = [Path(source).name for source in loaded]
        return {
            name if names.count(name) == 1 else source: loaded[source]
            for name, source in zip(names, loaded, strict=True)
        }

    def available(self, *names: str, **options: Any) -> list[Benchmark]:
        """These benchmarks, less those that cannot be had, which are mentioned once. Ours are for English text only."""
        suitable = [name for name in names if self.english or is_file(name)]
        return load_benchmarks(self._at_hand(suitable, functools.partial(load_benchmark, **options)).values())

    def own_benchmarks(self, *levels: str) -> list[Benchmark]:
        """Those of `benchmarks` that are about words, phrases or sentences."""
        found = self._at_hand(self.benchmarks, functools.partial(own_benchmark, parameters=self._parameters))
        tasks = named_apart(list(found), list(found.values()))
        return [task for task in tasks if (task.level if isinstance(task, PairTask) else "word") in levels]

    def _at_hand(self, names: Iterable[str], load: Callable[[str], Any]) -> dict[str, Any]:
        found, missing = {}, {}
        for name in names:
            try:
                found[name] = load(name)
            except MissingDataError as error:
                missing[name] = str(error)
        self._mention(missing)
        return found

    @contextmanager
    def optional(self, name: str) -> Iterator[None]:
        """Pass over the rest of a block if something that it needs cannot be had."""
        try:
            yield
        except MissingDataError as error:
            self._mention({name: str(error)})

    def _note(self, message: str) -> None:
        is_new = message not in self._record["notes"]
        if is_new or is_interactive():
            display(HTML(note_html(message)))
        if is_new:
            self._record["notes"].append(message)
            self._save()

    def _mention(self, missing: dict[str, str]) -> None:
        if new := {name: why for name, why in missing.items() if name not in self._record["missing"]}:
            left_out, reason = missing_note(new)
            display(HTML(f"<details><summary>{html.escape(left_out)}</summary>{text_html([reason])}</details>"))
            self._record["missing"] |= new

    def record(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Add rows from `compare` to scores.csv, and return them."""
        self._record["scores"] += json.loads(
            scores.assign(track=scores.get("track", TEXT))[outputs.COLUMNS].to_json(orient="values")
        )
        self._save()
        if self._out:
            outputs.write_scores(self._out)
        return scores

    def scores(
        self,
        name: str,
        scores: pd.DataFrame,
        caption: str,
        rows: str | Sequence[str] = "model",
        columns: str = "benchmark",
        thesis: str | bool = False,
    ) -> None:
        """Record rows from `compare`, and show them as a table."""
        self.record(scores)
        if columns == "composition":  # a baseline composes nothing, and such a table is read along its rows
            is_baseline = scores["recipe"] == BASELINE
            for row in scores[is_baseline].itertuples():
                caption += f" The baseline '{row.model}' scores {row.score:.3f}."
            scores = scores[~is_baseline].drop(columns=PAIRED, errors="ignore")
        self.table(name, wide(with_star_scores(scores), rows, columns), caption, thesis)

    def table(self, name: str, table: pd.DataFrame, caption: str, thesis: str | bool = False) -> None:
        """Show a table that has any rows, and save it as CSV and LaTeX. `thesis` numbers its counterpart there."""
        if table.empty:
            return
        if isinstance(thesis, str):
            name, caption = (
                f"table_{thesis.replace('.', '_')}_{name}",
                f"{caption} Compare the thesis's Table {thesis}.",
            )
        self._show("tables", name, table, caption)

    def timing(self, name: str, table: pd.DataFrame, caption: str) -> None:
        """A table that rests on the clock. It is saved apart, so that all in `tables` repeats exactly."""
        self._show("timings", name, table, caption)

    def _show(self, folder: str, name: str, table: pd.DataFrame, caption: str) -> None:
        markup = table_html(
            table,
            float_format="{:.3f}".format,
            na_rep="",
            index=table.index.names != [None] or table.index.dtype != np.int64,
        )
        display(HTML(text_html([caption]) + markup))
        if self._out:
            self._keep(name, caption, outputs.write_table(self._out, f"{folder}/{name}", table), html=markup)

    def figure(self, name: str, figure: Figure) -> None:
        """Show a figure, and save it as PNG and PDF."""
        if not self._out:
            display(figure)
            return
        files = outputs.write_figure(self._out, name, figure)
        display(Image((self._out / files[0]).read_bytes(), width=round(100 * figure.get_figwidth())))
        self._keep(name, " ".join(figure.get_suptitle().split()), files)

    def answer(self, *paragraphs: str) -> None:
        """Show the chapter's conclusion, which also heads its part of the report."""
        self._record["answer"] = [paragraph for paragraph in paragraphs if paragraph]
        display(HTML(text_html(self._record["answer"])))
        self._save()

    def stop(self, *paragraphs: str) -> NoReturn:
        """End the chapter here with this answer. papermill counts that as success."""
        self.answer(*paragraphs)
        warnings.filterwarnings("ignore", "To exit: use")
        raise SystemExit

    def check(self, answer: Any, expected: str | Callable[[Any], bool]) -> None:
        """Tell a student whether an exercise is right.

        `expected` names one of the book's exercises, or is a digest of the answer, or a test of it.
        """
        is_named = isinstance(expected, str) and expected in EXERCISES
        print(EXERCISES[str(expected)].feedback(answer, self) if is_named else feedback(answer, expected))

    def _keep(self, name: str, caption: str, files: list[str], **more: str) -> None:
        others = [part for part in self._record["parts"] if part["files"] != files]
        self._record["parts"] = [*others, {"name": name, "caption": caption, "files": files, **more}]
        self._save()

    def _save(self) -> None:
        if self._out:
            outputs.write_text(outputs.record_path(self._out, self.name), json.dumps(self._record, ensure_ascii=False))


def missing_note(missing: Mapping[str, str]) -> tuple[str, str]:
    """What is left out, and why."""
    left_out = f"Left out, because they could not be had: {', '.join(missing)}."
    return left_out, f"For instance: {next(iter(missing.values()))}"
