"""Load a benchmark by its name, as data/benchmarks.toml describes it, or from a user's file."""

import csv
import inspect
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.test.utils import datapath

from ..composition.texts import digests, pair_digests
from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import language
from ..machine.downloads import fetch, nltk_corpus
from ..machine.errors import InputError, MissingDataError, choose, whole_number
from ..vectors.lookup import WINDOW
from .benchmark import Benchmark, Choices, LabelledPairs, RatedInContext, RatedPairs, SameSense
from .models import DATA
from .own_benchmarks import read_benchmark, read_judgments
from .text_tasks import FewExamples, LabelledTexts, Retrieval, Translations
from .word_tasks import FORMULAS, Analogies, Categories, Preferences, slot_fillers

BenchmarkLike = str | os.PathLike | Benchmark

CATALOGUE = tomllib.loads((DATA / "benchmarks.toml").read_text(encoding="utf-8"))
_KINDS = {kind.__name__: kind for kind in (RatedPairs, LabelledPairs, Choices, Categories)}
_NUMBERS = {"gold": float, "question": int, "query": int, "document": int}
_PAIR = ["first", "second", "gold"]


def load_benchmark(benchmark: BenchmarkLike, **options: Any) -> Benchmark:
    """A benchmark, with its `name` and its `items`.

    Args:
        benchmark: a name from data/README.md, a part such as "simlex999/verbs", or a file of your own.
        options: for a file of pairs or analogies, `columns`, `level`, `encoding`, `format`, `header` and `sheet`.
            With `documents`, and perhaps `queries`, the file holds judgments for search: see docs/own-data.md.
    """
    if isinstance(benchmark, Benchmark) and not options:
        return benchmark
    path = Path(str(benchmark)).expanduser()
    if path.is_file():
        own = _call(read_judgments if "documents" in options else read_benchmark, path, options)
        return replace(own, name=path.name) if own.name in CATALOGUE else own
    name, _, part = str(benchmark).partition("/")
    if name not in CATALOGUE and (part or path.suffix):
        raise InputError(f"The benchmark file {benchmark} does not exist.")
    entry = choose("benchmark", name, CATALOGUE)
    task = _call(_READERS.get(entry.get("reader"), _plain), name, options)
    items = task.items
    for test in entry.get("without", ()):
        with suppress(MissingDataError):  # a test that cannot be had cannot be scored either
            items = items[~np.isin(pair_digests(items), pair_digests(load_benchmark(test).items))]
    facts = {"language": entry.get("language", "en"), "from_wordnet": "from_wordnet" in entry}
    task = replace(task, items=items.reset_index(drop=True), **facts)
    return choose(f"part of {name}", part, {one.name.split("/")[1]: one for one in task.parts()}) if part else task


def load_benchmarks(benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> list[Benchmark]:
    """One benchmark or several, each under a name of its own."""
    given = [benchmarks] if isinstance(benchmarks, BenchmarkLike) else list(benchmarks)
    return named_apart(given, list(map(load_benchmark, given)))


def named_apart(given: Sequence[BenchmarkLike], tasks: list[Benchmark]) -> list[Benchmark]:
    """Files that are called alike are told apart by their folders, or else by a number."""
    found: dict[str, Benchmark] = {}
    for source, task in zip(given, tasks, strict=True):
        alike = any(other.name == task.name and not other.items.equals(task.items) for other in tasks)
        name = "/".join(Path(str(source)).resolve().parts[-2:]) if alike and is_file(source) else task.name
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        name = next(name for name in names if found.get(name, task).items.equals(task.items))
        found[name] = replace(task, name=name)
    return list(found.values())


def for_pipeline(names: Iterable[str], pipeline: str) -> list[str]:
    """The benchmarks that apply to a spaCy pipeline's language: each of `names`, its translation, or nothing.

    A name that is not the catalogue's, such as a user's file, always applies.
    """
    code = language(pipeline)
    found = []
    for name in names:
        entry = CATALOGUE.get(str(name).partition("/")[0])
        translation = re.sub("-(sim|rel)$", "", str(name)) + f"-{code}"  # WordSim353 is translated whole
        if not entry or is_file(name) or code in entry.get("language", "en").split("-"):
            found.append(name)
        elif translation in CATALOGUE:
            found.append(translation)
    return list(dict.fromkeys(found))


def is_file(benchmark: Any) -> bool:
    return not isinstance(benchmark, Benchmark) and Path(benchmark).expanduser().is_file()


def _call(read: Callable[..., Benchmark], source: Any, options: dict[str, Any]) -> Benchmark:
    known = list(inspect.signature(read).parameters)[1:]
    if options and not known:
        raise InputError(f"The benchmark {source} takes no options.")
    for option in options:
        choose("option", option, dict.fromkeys(known))
    return read(source, **options)


def _table(name: str, file: str = "") -> pd.DataFrame:
    """A file in the layout of the benchmark `name`. Split by hand, for these have bare quotes and words like "null"."""
    entry = CATALOGUE[name]
    place, _, file = (file or entry["file"]).rpartition(":")
    path = {"": fetch, "gensim": datapath, "here": DATA.joinpath}[place](file)
    lines = Path(path).read_text(encoding="utf-8-sig").split("\n")[entry.get("skip", 0) :]
    lines = [line for line in lines if line.strip() and not line.startswith("#")]
    separator = entry.get("separator", "\t")
    rows = csv.reader(lines) if separator == "," else (line.split(separator or None) for line in lines)
    cells = ([pattern.format(*row).strip() for pattern in entry["columns"].values()] for row in rows)
    table = pd.DataFrame(filter(all, cells), columns=list(entry["columns"]))
    if "remove" in entry:
        table = table.replace(entry["remove"], "", regex=True)
    return table.astype({column: _NUMBERS.get(column, str) for column in table})


def _plain(name: str) -> Benchmark:
    entry = CATALOGUE[name]
    fields = {"level": entry["level"]} if "level" in entry else {}
    if "train" in entry:
        fields["train"] = _table(name, entry["train"])
    return _KINDS[entry.get("kind", "RatedPairs")](name, _table(name), **fields)


def _simlex(name: str) -> Benchmark:
    """gensim's copy has no parts of speech, but keeps the original order."""
    return RatedPairs(name, _table(name).assign(part=np.repeat(["adjectives", "nouns", "verbs"], [111, 666, 222])))


def _antsynnet(name: str) -> Benchmark:
    parts = "adjective", "noun", "verb"
    items = pd.concat(_table(name, f"antsynnet/{part}-pairs.test").assign(part=f"{part}s") for part in parts)
    return LabelledPairs(name, items.assign(gold=1 - items["gold"]))  # yes means synonyms


def _sp10k(name: str, corpus: CorpusLike = "brown") -> Benchmark:
    items, relation = _table(name), name.removeprefix("sp10k-")
    return Preferences(name, items, slot_fillers(load_corpus(corpus), relation, sorted(set(items["predicate"]))))


def _analogies(name: str, formula: str = "3cosadd") -> Benchmark:
    choose("formula", formula, FORMULAS)
    if name == "google-analogies":
        sections = Path(datapath("questions-words.txt")).read_text(encoding="utf-8").split(": ")[1:]
        rows = [[*line.split(), part] for part, *lines in map(str.splitlines, sections) for line in lines]
        items = pd.DataFrame(rows, columns=[*"abcd", "part"])
    else:
        items = _table(name)
    return Analogies(name if formula == "3cosadd" else f"{name}:{formula}", items, formula)


def _mitchell_lapata(name: str) -> Benchmark:
    """The file puts an object before its verb. We put it after."""
    parts = {"adjectivenouns": "adjective-noun", "compoundnouns": "noun-noun", "verbobjects": "verb-object"}
    items = _table(name).replace({"part": parts})
    swapped = items["part"] == "verb-object"
    items[swapped] = items[swapped].replace("(.+) (.+)", r"\2 \1", regex=True)
    return RatedPairs(name, items, "phrase")


def _wic(name: str) -> Benchmark:
    def marked(text: str, place: str) -> str:
        words, at = text.split(), int(place)
        return " ".join([*words[:at], "<b>", words[at], "</b>", *words[at + 1 :]])

    def split(stem: str) -> pd.DataFrame:
        items = _table(name, f"{stem}.data.txt").replace({"part": {"N": "nouns", "V": "verbs"}})
        places = items.pop("places").str.split("-")
        for side, column in enumerate(["first_text", "second_text"]):
            items[column] = list(map(marked, items[column], places.str[side]))
        return items.assign(gold=[float(label == "T") for label in fetch(f"{stem}.gold.txt").read_text().split()])

    return SameSense(name, split(CATALOGUE[name]["file"]), train=split(CATALOGUE[name]["train"]))


def _scws(name: str, window: int = WINDOW) -> Benchmark:
    window = whole_number("window", window, least=0)
    label = name if window == WINDOW else f"{name}:window {window}"
    return RatedInContext(label, _table(name), window=min(window, 1000))


def _rte(name: str) -> Benchmark:
    """Does the first text entail the second? The three challenges' development sets are for training."""

    def split(which: str) -> pd.DataFrame:
        pairs = nltk_corpus("rte").pairs([f"rte{year}_{which}.xml" for year in "123"])
        return pd.DataFrame([(pair.text, pair.hyp, float(pair.value)) for pair in pairs], columns=_PAIR)

    return LabelledPairs(name, split("test"), "sentence", split("dev"))


def _lee(name: str) -> Benchmark:
    """All pairs of 50 news items. The training text is the 300 background items that come with them."""
    documents, background = (
        np.array(Path(datapath(file)).read_text(encoding="latin-1").splitlines())
        for file in ("lee.cor", "lee_background.cor")
    )
    ratings = np.loadtxt(datapath("similarities0-1.txt"))
    first, second = np.triu_indices(len(documents), 1)
    items = pd.DataFrame({"first": documents[first], "second": documents[second], "gold": ratings[first, second]})
    return RatedPairs(name, items, "sentence", pd.DataFrame({"first": background[::2], "second": background[1::2]}))


def _polarity(name: str) -> Benchmark:
    sides = (nltk_corpus("sentence_polarity").raw(categories=side).strip().split("\n") for side in ("neg", "pos"))
    rows = [(text, gold) for gold, texts in enumerate(sides) for text in texts]
    return LabelledTexts(name, pd.DataFrame(rows, columns=["text", "gold"]))


def _role_swaps(name: str) -> Benchmark:
    """Is a sentence nearer to its passive (gold 1) than to itself with the roles swapped (gold 0)?"""
    words = CATALOGUE[name]

    def generated(seed: int) -> pd.DataFrame:
        choice, rows = np.random.default_rng(seed).choice, []
        for question, part in enumerate(["names", "nouns", "described nouns"] * 200):
            people = choice(words["names" if part == "names" else "nouns"], 2, replace=False)
            if part == "described nouns":
                people = choice(words["adjectives"], 2, replace=False) + " " + people
            doer, undergoer = people if part == "names" else "the " + people
            (verb, participle), ending = choice(words["verbs"]), choice(words["endings"])
            passive = f"{undergoer} was {participle} by {doer}"
            texts = f"{doer} {verb} {undergoer}", passive, f"{undergoer} {verb} {doer}"
            active, passive, swapped = (f"{text[0].upper()}{text[1:]}{ending}." for text in texts)
            rows += [(question, active, passive, 1.0, part), (question, active, swapped, 0.0, part)]
        return pd.DataFrame(rows, columns=["question", *_PAIR, "part"])

    return Choices(name, generated(0), "sentence", generated(1))


def _varied_swaps(name: str) -> Benchmark:
    """Is a sentence nearer to its rewording (gold 1) than to itself with two things exchanged (gold 0)?"""
    rows = _table(name).reset_index(names="question")
    options = pd.concat([rows.assign(second=rows["rewording"], gold=1.0), rows.assign(second=rows["swap"], gold=0.0)])
    return Choices(name, options.sort_index(kind="stable")[["question", *_PAIR, "part"]], "sentence")


def _cranfield(name: str) -> Benchmark:
    """Grades run from 1, the best, to 4, and give gains from 4 down to 1. A grade of -1 is of no interest."""

    def texts(file: str) -> pd.Series:
        """The judgments number the records by their places, whatever their own numbers. Each text follows .W."""
        records = re.split(r"(?m)^\.I .*$", fetch(f"cranfield/{file}").read_text(encoding="utf-8"))
        return pd.Series([" ".join(record.partition("\n.W\n")[2].split()) for record in records])[1:]

    judged = _table(name).query("gold > 0")
    items = judged.assign(query=judged["query"].map(texts("cran.qry")), gold=5 - judged["gold"])
    return Retrieval(name, items, texts("cran.all.1400"))


def _banking77(name: str) -> Benchmark:
    train, items = (
        pd.read_csv(fetch(f"banking77/{split}.csv"), header=0, names=["text", "gold"]) for split in ("train", "test")
    )
    is_tested = np.isin(digests(train["text"]), digests(items["text"]))
    return FewExamples(name, items, train[~is_tested].reset_index(drop=True))


def _stsb_across(name: str) -> Benchmark:
    """Each pair's first sentence in English, and its second in German."""
    return RatedPairs(name, _table(name).assign(second=_table(name.replace("-en", ""))["second"]), "sentence")


def _tatoeba(name: str) -> Benchmark:
    german, english = (_table(name, f"german/tatoeba.deu-eng.{code}")["text"] for code in ("deu", "eng"))
    return Translations(name, pd.DataFrame({"query": german, "document": english.index, "gold": 1.0}), english)


_READERS: dict[str, Callable[..., Benchmark]] = {
    "analogies": _analogies,
    "antsynnet": _antsynnet,
    "banking77": _banking77,
    "cranfield": _cranfield,
    "lee": _lee,
    "mitchell_lapata": _mitchell_lapata,
    "polarity": _polarity,
    "role_swaps": _role_swaps,
    "rte": _rte,
    "scws": _scws,
    "simlex": _simlex,
    "sp10k": _sp10k,
    "stsb_across": _stsb_across,
    "tatoeba": _tatoeba,
    "varied_swaps": _varied_swaps,
    "wic": _wic,
}
