"""`w2s.start`, and the run that it gives a notebook: its parameters, inputs, training and results."""

import functools
import html
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from IPython.display import HTML, Image, display

from ..composition.composer import Composer, composition
from ..contexts.dependency import Dependency
from ..contexts.roles import Roles
from ..corpora import pipelines
from ..corpora.builtin import NAMED
from ..corpora.corpus import Corpus
from ..corpora.load import load_corpus, load_table
from ..corpora.parsing import lemmas_of
from ..corpora.tokens import is_lettered
from ..evaluation.benchmark import Benchmark
from ..evaluation.catalogue import for_pipeline, is_file, load_benchmark, load_benchmarks, named_apart
from ..evaluation.compare import BASELINE, PAIRED
from ..machine.display import note_html, show_messages_plainly, text_html
from ..machine.errors import InputError, InputWarning, MissingDataError, choose, is_ours, validated, warn
from ..machine.jobs import is_interactive
from ..machine.paths import NOTEBOOKS
from ..plots.style import LOOK, png
from ..tables.scores import quote, wide
from ..tables.typeset import as_html
from ..training.model import Model
from ..training.recipes import RECIPES, CountSettings, SkipGramSettings, suitable_recipe
from ..training.train import train_all
from ..vectors.loading import find_vectors, load_vectors
from ..vectors.lookup import fingerprint, rows_of
from ..vectors.provenance import TEXT, provenance
from ..vectors.saving import save_vectors
from . import exercises, outputs, report
from .parameters import FILE_OPTIONS, WHERE, Notebook, Parameters, files_named, is_set, parameters_in, resolve, with_own

_TRAINING = ("alpha", "epochs", "min_count", "negative", "sample", "seed", "vector_size")
_INHERITED = {name: os.environ.get(name, "") for name in ("W2S_WORKERS", "W2S_SCHEDULER")}
_NO_PARSER = "no parser can read this text: set pipeline to a trained one for its language."


def start(name: str, namespace: dict[str, Any], **own: Any) -> "Run":
    """Check a notebook's parameters, fill in the preset's, and return the run. Call it after the parameters cell.

    Args:
        name: the notebook's, under which its record is kept.
        namespace: `globals()`. If this cell runs again, only the parameters cell can change a parameter.
        own: the types of the parameters that this notebook alone has, such as `topics=list[int]`. On the command
            line, a `list[str]` is free text that no comma splits, and a bare `list` is names with commas between.
    """
    pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", 200, "display.precision", 3)
    plt.rcParams.update(LOOK)
    if hidden := sorted(own.keys() & {*dir(Run), "name", "given", "english", "language"} - {"recipe"}):
        raise InputError(f"A parameter cannot be called {hidden[0]}, since run.{hidden[0]} means something else.")
    fields = with_own(own)
    original = next((Notebook(path) for path in NOTEBOOKS.rglob("*.ipynb") if path.stem == name), None)
    earlier = next((value.given for value in namespace.values() if isinstance(value, Run)), None)
    given = parameters_in(namespace, fields, earlier, is_ours=original is not None)
    run = Run(name, given, fields, original)
    for key in sorted(fields.model_fields.keys() & namespace):
        if isinstance(namespace[key], int | float | str | list) and namespace[key] is not given.get(key):
            warn(f"The run keeps {key} = {getattr(run, key)!r}. Only the parameters cell changes a parameter.")
    return run


def check_inputs(parameters: Parameters) -> None:
    """So that a mistake which only the last cell would meet stops a run before the first. It also sets the workers."""
    for variable, value in zip(_INHERITED, (parameters.workers, parameters.scheduler), strict=True):
        os.environ[variable] = str(value or _INHERITED[variable])
    for recipe in filter(None, [parameters.recipe, parameters.second_recipe]):
        choose("recipe", recipe, RECIPES)
    validated(SkipGramSettings, parameters.model_dump(include={*_TRAINING}, exclude_none=True), "parameter")
    for setting in ("weighting", "reduction"):
        for value in getattr(parameters, f"{setting}s"):
            validated(CountSettings, {setting: value}, "parameter")
    for name in parameters.compositions:
        composition(name)
    for name in parameters.parallel_files:
        if not files_named(name):
            raise InputError(f"The parallel file {name} does not exist.")
    pipelines.version(parameters.pipeline)
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # they come again when a file is used
        for name in parameters.vectors if "vectors" in parameters.model_fields_set else ():
            with suppress(MissingDataError):  # the notebook leaves it out, and says so
                find_vectors(name)
        for name in parameters.benchmarks:
            with suppress(MissingDataError):
                _own_benchmark(parameters, name)
        if parameters.file:
            _table(parameters)
        if parameters.corpus not in NAMED:
            _corpus(parameters, parameters.words)


def _corpus(parameters: Parameters, words: int | None = None) -> Corpus:
    return load_corpus(parameters.corpus, words, **parameters.model_dump(include={*FILE_OPTIONS, "pipeline"}))


def _table(parameters: Parameters, **options: Any) -> pd.DataFrame:
    return load_table(parameters.file or "", **parameters.model_dump(include={*FILE_OPTIONS}) | options)


def _own_benchmark(parameters: Parameters, name: str) -> Benchmark:
    if parameters.columns and is_file(name):
        return load_benchmark(name, columns=parameters.columns)
    return load_benchmark(name)


class Run:
    """Parameters are attributes: `run.probes`. Nothing is written unless the parameter `out` names a folder.

    Whatever cannot be had is left out, and the run says so once.
    """

    def __init__(self, name: str, given: dict[str, Any], fields: type[Parameters], original: Notebook | None) -> None:
        self._parameters = parameters = resolve(given, fields)
        check_inputs(parameters)
        vars(self).update(parameters.model_dump(exclude=None if parameters.recipe else {"recipe"}))
        self.name = name
        self.given = {key: getattr(parameters, key) if is_set(value) else None for key, value in given.items()}
        self.language = pipelines.language(parameters.pipeline)
        self.out = Path(parameters.out).expanduser() if parameters.out else None
        self._said: set[str] = set()
        self._record = outputs.begin_record(self.out, name, files_named(list(self.given.values())))
        self._remember(parameters.model_dump(include={*given, *(original.takes if original else ())} - {"recipe"}))
        self._save()
        show_messages_plainly(self._note)
        self._is_lesson = original is not None and "file" not in original.defaults  # a tool's prose fits any file
        if original and self._is_lesson:
            usual = resolve({key: original.defaults.get(key) for key in given}, fields)
            chosen = [key for key in given if is_set(given[key]) and key not in {*WHERE, "save_vectors"}]
            if changed := [key for key in chosen if self.given[key] != getattr(usual, key)]:
                self._say(f"You have changed {', '.join(changed)}, and the prose discusses the default run.")
        self.english = parameters.corpus in NAMED or self._corpus.is_english
        if not self.english:
            self._note(
                f"The text of {self._corpus.name} does not seem to be English, so it is not scored on English"
                " benchmarks or by WordNet. For a parser and benchmarks in its language, set pipeline to a trained"
                " one for it. The parameter benchmarks adds your own."
            )

    def __repr__(self) -> str:
        return f"{self.name}, with the {self._parameters.preset} preset"

    @functools.cached_property
    def _corpus(self) -> Corpus:
        return _corpus(self._parameters, self._parameters.words)

    @functools.cached_property
    def recipe(self) -> str:
        """Unless it is given, one for all the samples of the corpus, so that they differ in size alone."""
        is_classroom = (self._parameters.preset, self._parameters.corpus) == ("classroom", "nltk-prose")
        if is_classroom and self._corpus.words > 1_500_000:  # the chapters' prose describes this shorter training
            return "tuned"
        return suitable_recipe("skipgram", self._corpus.words, adapts=False)

    def load_corpus(self, words: int | None = None) -> Corpus:
        """The run's corpus, or a nested sample of about so many `words` if that is clearly smaller."""
        self._remember(self._parameters.model_dump(include={"corpus", "words", "pipeline"}))
        self._record["text"] = {"name": self._record["parameters"]["corpus"], "words": self._corpus.words}
        return self._corpus.sample(words) if words and 1.1 * words < self._corpus.words else self._corpus

    def samples(self) -> list[Corpus]:
        """The nested samples that the parameter `sizes` asks for, and then the whole."""
        samples = [self.load_corpus(words) for words in [*sorted(self._parameters.sizes), None]]
        return list({sample.words: sample for sample in samples}.values())

    def load_table(self, **options: Any) -> pd.DataFrame:
        """The texts with columns that the parameter `file` names. `options` go to `w2s.load_table`."""
        return _table(self._parameters, **options)

    def load_vectors(self) -> dict[str, KeyedVectors]:
        """The off-the-shelf vectors that the parameter `vectors` names."""
        load = functools.partial(load_vectors, limit=self._parameters.vector_limit)
        found = self._at_hand(self._suitable("vectors"), load)
        names = [Path(source).name for source in found]
        return found if len(set(names)) < len(names) else dict(zip(names, found.values(), strict=True))

    def comparable(self, models: dict[Any, Any]) -> dict[Any, Any]:
        """These English `models`, or none of them if the corpus is in another language."""
        return models if self.english else {}

    def available(self, *names: str, **options: Any) -> list[Benchmark]:
        """These benchmarks, or their translations into the corpus's language. `options` go to `load_benchmark`."""
        suitable = list(names)
        if not self.english:  # with the English pipeline, the text's language is not known
            files = list(filter(is_file, names))
            suitable = files if self.language == "en" else for_pipeline(names, self._parameters.pipeline)
        return load_benchmarks(self._at_hand(suitable, functools.partial(load_benchmark, **options)).values())

    def own_benchmarks(self, *levels: str) -> list[Benchmark]:
        """Those of the parameter `benchmarks` that are about these `levels`: "word", "phrase" or "sentence"."""
        found = self._at_hand(self._parameters.benchmarks, functools.partial(_own_benchmark, self._parameters))
        tasks = named_apart(list(found), list(found.values()))
        return [task for task in tasks if getattr(task, "level", "word") in levels]

    def probes_in(self, vectors: KeyedVectors) -> list[str]:
        """The `probes` that these `vectors` know, as they spell them. If they know none, some of their own words."""
        known = [vectors.index_to_key[row] for row in rows_of(vectors, self._suitable("probes")) if row >= 0]
        if not known:
            grammar = pipelines.tokenizer(provenance(vectors).pipeline).Defaults.stop_words
            common = vectors.index_to_key[:5000]
            telling = [word for word in common if len(word) > 1 and is_lettered(word) and word.lower() not in grammar]
            words = telling or common
            ranks = np.geomspace(min(50, len(words) / 2), min(500, len(words) - 0.5), 4)
            known = [words[int(rank)] for rank in ranks]
        return list(dict.fromkeys(known))

    def train(self, corpus: Corpus, models: Mapping[str, Any], **settings: Any) -> dict[str, KeyedVectors]:
        """`train_all`, less any of the `models` that this `corpus` cannot have. `settings` outrank the run's."""
        usable = self._at_hand(models, lambda name: _prepared(models[name], corpus))
        if not usable:
            return {}
        self._remember(self._parameters.model_dump(include={*_TRAINING}) | {"recipe": self.recipe})
        parameters = resolve(self.given | {"recipe": settings.get("recipe", self.recipe)}, type(self._parameters))
        takes = {name for model in usable.values() for name in model.takes}
        own = parameters.model_dump(include=takes & {*_TRAINING, "recipe"}, exclude_none=True)
        if "start" in settings:  # it decides the length of the vectors, and has a recipe of its own
            own = {name: value for name, value in own.items() if self.given.get(name) is not None}
        with warnings.catch_warnings():
            if corpus.words < self._corpus.words / 2:  # a small sample is there to show what little text does
                warnings.filterwarnings("ignore", ".*under-trained", InputWarning)
            trained = train_all(corpus, usable, **own | settings)
        if parameters.save_vectors:
            for name, vectors in trained.items():
                self.keep_vectors(f"{name} {corpus.words} {fingerprint(vectors)[:6]}", vectors)
        return trained

    def composers(
        self, models: Mapping[str, KeyedVectors], *methods: str, fitted: bool = False
    ) -> dict[tuple[str, str], Composer]:
        """A `Composer` for each of the `models` and `methods`, under both names. `fitted` fits them on the corpus."""
        pipeline: Any = self.given.get("pipeline")

        def composers_for(method: str) -> dict[str, Composer]:
            needs_another_parser = method == "structured" and not self.english
            if needs_another_parser and (self.language == "en" or not pipelines.parser(pipeline).has_pipe("parser")):
                raise MissingDataError(_NO_PARSER)
            made = {name: Composer(vectors, method, pipeline=pipeline) for name, vectors in models.items()}
            for composer in made.values():
                if not composition(method).uses_vectors:  # it needs more text than any benchmark brings
                    composer.fit(self.load_corpus(500_000))
                elif fitted:
                    composer.fit(self.load_corpus(100_000))
            return made

        found = self._at_hand(methods, composers_for)
        return {(name, method): found[method][name] for name in models for method in found}

    def record(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Add `scores`, which are rows from `compare`, to scores.csv, and return them."""
        if len(scores):
            rows = scores.assign(track=scores.get("track", TEXT))[outputs.COLUMNS]
            self._record["scores"] += json.loads(rows.to_json(orient="values"))
            self._save()
            if self.out:
                outputs.write_scores(self.out)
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
        """Record `scores` from `compare`, and show them as a `table` that is headed by their `rows` and `columns`."""
        if self.record(scores).empty:
            return self.table(name, scores, caption)
        if columns == "composition":  # a baseline composes nothing, and such a table is read along its rows
            is_baseline = scores["recipe"] == BASELINE
            for row in scores[is_baseline].itertuples():
                caption += f" The baseline '{row.model}' scores {row.score:.3f}."
            scores = scores[~is_baseline].drop(columns=PAIRED, errors="ignore")
        return self.table(name, wide(scores, rows, columns), caption, thesis)

    def table(self, name: str, table: pd.DataFrame, caption: str, thesis: str | bool = False) -> None:
        """Show a table, and save it as tables/`name`.csv and .tex. `thesis` numbers its counterpart, as in "5.3"."""
        if isinstance(thesis, str):
            name = f"table_{thesis.replace('.', '_')}_{name}"
            caption = f"{caption} Compare the thesis's Table {thesis}."
        self._show_table("tables", name, table, caption)

    def timing(self, name: str, table: pd.DataFrame, caption: str) -> None:
        """Show a table that rests on the clock. It is saved in timings/, so that tables/ repeats exactly."""
        self._show_table("timings", name, table, caption)

    def figure(self, name: str, figure: Any, caption: str = "") -> None:
        """Show a Figure or an Axes, and save it as figures/`name`.png and .pdf. The `caption` is for the report."""
        figure = figure.figure
        plt.close(figure)  # or pyplot would show it again when the cell ends
        if not any(ax.has_data() or ax.texts for ax in figure.axes):
            return self._say(report.NOTHING_TO_SHOW)
        outputs.keep_dollars_as_text(figure)
        title = " ".join((figure.get_suptitle() or figure.axes[0].get_title()).split())
        if self.out:
            files = outputs.write_figure(self.out, name, figure)
            self._add_part(name=name, caption=caption or title, files=files)
        image = (self.out / files[0]).read_bytes() if self.out else png(figure)
        alt = ". ".join(filter(None, [title, caption]))
        return display(Image(image, width=round(100 * figure.get_figwidth()), metadata={"alt": alt}))

    def answer(self, *paragraphs: str) -> None:
        """Show the notebook's conclusion, which also heads its part of the report."""
        self._record["answer"] = [paragraph for paragraph in paragraphs if paragraph]
        display(HTML(text_html(self._record["answer"])))
        self._save()

    def quote(self, scores: pd.DataFrame, *models: str) -> str:
        """A sentence that gives these `models`' `scores` from `compare`, by each benchmark's first measure."""
        return quote(scores, models)

    def stop(self, *paragraphs: str) -> NoReturn:
        """End the notebook here, with this answer. papermill counts that as success."""
        self.answer(*paragraphs)
        warnings.filterwarnings("ignore", "To exit: use")
        raise SystemExit

    def keep_table(self, name: str, table: pd.DataFrame) -> None:
        """Save a whole table as tables/`name`.csv, without showing it."""
        file = f"tables/{_file_name(name)}.csv"
        self.keep_file(file, lambda path: outputs.write_csv(path, outputs.flat(table), float_format=None))

    def keep_sheet(self, name: str, table: pd.DataFrame) -> None:
        """Save a whole table as tables/`name`.xlsx, with its cells as they are."""
        self.keep_file(f"tables/{_file_name(name)}.xlsx", lambda path: outputs.write_sheet(path, outputs.flat(table)))

    def keep_vectors(self, name: str, vectors: KeyedVectors) -> None:
        """Save vectors as vectors/`name`.w2s."""
        self.keep_file(f"vectors/{_file_name(name)}.w2s", functools.partial(save_vectors, vectors))

    def keep_file(self, name: str, write: Callable[[Path], Any]) -> None:
        """Have `write(path)` make a file in the run's folder, as in `run.keep_file("rows.xlsx", table.to_excel)`."""
        if self.out:
            outputs.write_whole(self.out / name, write)
            self._record["kept"] = sorted({*self._record["kept"], name})
            self._save()

    def keep(self, name: str, model: Any) -> None:
        """Save an index, or any `model` with a method `save`, in the folder `name`. It stays until it is replaced."""
        if self.out:
            model.save(self.out / name)

    def keep_encoder(self, encoder: Any) -> None:
        """Save an encoder or a Composer in the folder encoder/."""
        self.keep("encoder", encoder)

    @contextmanager
    def optional(self, name: str) -> Iterator[None]:
        """Pass over the rest of a `with` block if its data cannot be had, and say that `name` is left out."""
        try:
            yield
        except MissingDataError as error:
            self._mention({name: str(error)})

    def check(self, answer: Any, expected: str | Callable[[Any], Any], hint: str = "") -> None:
        """Tell a student whether an `answer` is right. `expected` names one of the book's exercises.

        Or it is a function that returns True for a right answer, and otherwise False or a sentence that says why not.
        """
        print(exercises.feedback(answer, expected, hint, self))

    def appendices_if_asked(self) -> None:
        """Earlier copies of chapters 5 and 7 end with this call."""
        if {"replicas", "seeds", "second_recipe", "second_models", "dimensions", "side_words"} & self.given.keys():
            warn("Some of these parameters belong to the appendices replication and lecture: run those.")

    def _suitable(self, name: str) -> list[str]:
        """A preset's vectors and probes are English."""
        return getattr(self._parameters, name) if self.english or self.given.get(name) else []

    def _at_hand(self, names: Iterable[str], load: Callable[[str], Any]) -> dict[str, Any]:
        found, missing = {}, {}
        for name in names:
            try:
                found[name] = load(name)
            except MissingDataError as error:
                missing[name] = str(error)
        self._mention(missing)
        return found

    def _mention(self, missing: dict[str, str]) -> None:
        if new := {name: why for name, why in missing.items() if name not in self._record["missing"]}:
            left_out, reason = report.missing_note(new)
            if self._is_lesson and not self._record["missing"]:
                left_out += " The prose discusses a run that has them."
            display(HTML(f"<details><summary>{html.escape(left_out)}</summary>{text_html([reason])}</details>"))
            self._record["missing"] |= new
            self._save()

    def _say(self, message: str) -> None:
        """Once, unless a person runs the cell again."""
        if message not in self._said or (is_interactive() and message in self._record["notes"]):
            self._said.add(message)
            display(HTML(note_html(message)))

    def _note(self, message: str) -> None:
        """Show a warning, which the report repeats at its top."""
        self._say(message)
        if message not in self._record["notes"]:
            self._record["notes"].append(message)
            self._save()

    def _show_table(self, folder: str, name: str, table: pd.DataFrame, caption: str) -> None:
        if table.empty:
            self._say(report.NOTHING_TO_SHOW)
            return
        page = as_html(table)
        display(HTML(text_html([caption]) + page))
        if self.out:
            files = outputs.write_table(self.out, f"{folder}/{name}", table, caption)
            self._add_part(name=name, caption=caption, files=files, html=page)

    def _add_part(self, **part: Any) -> None:
        self._record["parts"] = [*(other for other in self._record["parts"] if other["files"] != part["files"]), part]
        self._save()

    def _remember(self, parameters: dict[str, Any]) -> None:
        shown = parameters.keys() - {"out", "scheduler"}
        self._record["parameters"] |= {name: outputs.without_folders(parameters[name]) for name in sorted(shown)}

    def _save(self) -> None:
        if self.out:
            outputs.write_record(self.out, self._record)


def _prepared(model: Any, corpus: Corpus) -> Model:
    """Do the model's parsing and tagging now, so that one which cannot be had is left out before any is trained."""
    model = model if isinstance(model, Model) else Model(model)
    parses = isinstance(model.context, Dependency | Roles) or getattr(model.context, "wants_docs", False)
    if parses and corpus.has_wrong_parser:
        raise MissingDataError(_NO_PARSER)
    if is_ours(model.context):
        model.context.prepare(corpus)
    if model.settings.get("lemmas"):
        lemmas_of(corpus)
    return model


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)
