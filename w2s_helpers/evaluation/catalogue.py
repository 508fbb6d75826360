"""The benchmarks that have names, and how each one's files are read. data/README.md credits their authors."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from gensim.test.utils import datapath

from ..corpora.load import CorpusLike, load_corpus
from ..corpora.pipelines import language
from ..machine.downloads import fetch, nltk_corpus
from ..machine.errors import InputError, MissingDataError, choose, unknown, whole_number
from ..vectors.lookup import WINDOW
from . import pair_tasks as generated
from . import wordnet
from .benchmark import Benchmark
from .own_benchmarks import read_benchmark, read_judgments
from .pair_tasks import Choices, LabelledPairs, RatedInContext, RatedPairs, SameSense, everyday_pairs, plain_pairs
from .text_tasks import FewExamples, LabelledTexts, Retrieval, Translations
from .word_tasks import FORMULAS, Analogies, Categories, Preferences, slot_fillers

BenchmarkLike = str | os.PathLike | Benchmark


def load_benchmark(benchmark: BenchmarkLike, **options: Any) -> Benchmark:
    """A benchmark, with its `name` and its `items`.

    Args:
        benchmark: a name from data/README.md, a part such as "simlex999/verbs", or a file of your own.
        options: for a file of pairs or analogies, `columns`, `level`, `encoding`, `format`, `header` and `sheet`.
            With `documents`, and perhaps `queries`, the file holds judgments for search: see docs/own-data.md.

    >>> load_benchmark("simlex999/verbs")
    Benchmark('simlex999/verbs', 222 items)
    """
    if isinstance(benchmark, Benchmark) and not options:
        return benchmark
    name, _, part = str(benchmark).partition("/")
    if name not in CATALOGUE or Path(str(benchmark)).is_file():
        if not Path(str(benchmark)).expanduser().is_file():
            if part or Path(str(benchmark)).suffix:
                raise InputError(f"The benchmark file {benchmark} does not exist.")
            raise unknown("benchmark", name, CATALOGUE)
        read = read_judgments if "documents" in options else read_benchmark
        own = _call(read, Path(str(benchmark)).expanduser(), options)
        return replace(own, name=Path(str(benchmark)).name) if own.name in CATALOGUE else own
    whole = _without_test_items(_call(CATALOGUE[name], name, options))
    whole = replace(whole, language=LANGUAGES.get(name, "en"), from_wordnet=name.startswith(_FROM_WORDNET))
    return choose(f"part of {name}", part, {one.name.split("/")[1]: one for one in whole.parts()}) if part else whole


def load_benchmarks(benchmarks: BenchmarkLike | Iterable[BenchmarkLike]) -> list[Benchmark]:
    """One benchmark or several, each under a name of its own."""
    given = [benchmarks] if isinstance(benchmarks, BenchmarkLike) else list(benchmarks)
    return named_apart(given, [load_benchmark(each) for each in given])


def for_pipeline(names: Iterable[str], pipeline: str) -> list[str]:
    """The benchmarks that apply to a spaCy pipeline's language: each of `names`, its translation, or nothing.

    A name that is not the catalogue's, such as a user's file, always applies.
    """
    code = language(pipeline)
    found = []
    for name in names:
        whole = str(name).partition("/")[0]
        translation = f"{_TRANSLATED_WITHIN.get(name, name)}-{code}"
        if whole not in CATALOGUE or is_file(name) or code in LANGUAGES.get(whole, "en").split("-"):
            found.append(name)
        elif translation in CATALOGUE:
            found.append(translation)
    return list(dict.fromkeys(found))


def named_apart(given: Sequence[BenchmarkLike], tasks: list[Benchmark]) -> list[Benchmark]:
    """Files that are called alike are told apart by their folders, or else by a number."""
    found: dict[str, Benchmark] = {}
    for source, task in zip(given, tasks, strict=True):
        alike = [other for other in tasks if other.name == task.name and not other.items.equals(task.items)]
        name = "/".join(Path(str(source)).resolve().parts[-2:]) if alike and is_file(source) else task.name
        names = chain([name], (f"{name} ({number})" for number in count(2)))
        name = next(name for name in names if name not in found or found[name].items.equals(task.items))
        found[name] = replace(task, name=name)
    return list(found.values())


def is_file(benchmark: Any) -> bool:
    return not isinstance(benchmark, Benchmark) and Path(benchmark).expanduser().is_file()


def _call(read: Callable[..., Benchmark], first: Any, options: dict[str, Any]) -> Benchmark:
    known = list(inspect.signature(read).parameters)[1:]
    wrong = [option for option in options if option not in known]
    if wrong and not known:
        raise InputError(f"The benchmark {first} takes no options.")
    if wrong:
        raise unknown("option", wrong[0], known)
    return read(first, **options)


def _without_test_items(task: Benchmark) -> Benchmark:
    """A test set that cannot be had cannot be scored either, so it takes nothing away."""

    def pairs(items: pd.DataFrame) -> pd.Series:
        sides = _letters(items["first"]), _letters(items["second"])
        return pd.Series(map(frozenset, zip(*sides, strict=True)), dtype=object)

    for test in _TESTS_AFTER.get(task.name, ()):
        with suppress(MissingDataError):
            is_tested = pairs(task.items).isin(set(pairs(CATALOGUE[test](test).items))).to_numpy()
            task = replace(task, items=task.items[~is_tested].reset_index(drop=True))
    return task


def _letters(texts: pd.Series) -> pd.Series:
    """What is left of texts without their case, spaces and punctuation."""
    return texts.str.lower().str.replace(r"\W+", "", regex=True)


def _fields(path: Path | str, separator: str | None = "\t", skip: int = 0, **columns: int) -> pd.DataFrame:
    """Split by hand: these files have bare quotes, ragged rows, and words such as "null"."""
    lines = Path(path).read_text(encoding="utf-8-sig").split("\n")[skip:]
    rows = [line.split(separator) for line in lines if line.strip() and not line.startswith("#")]
    table = pd.DataFrame({name: [row[column].strip() for row in rows] for name, column in columns.items()})
    return table.astype({"gold": float}) if "gold" in table else table


def _word_pairs(file: str, gold: int = 2, skip: int = 0) -> Callable[[str], Benchmark]:
    return lambda name: RatedPairs(name, _fields(fetch(file), skip=skip, first=0, second=1, gold=gold))


def _wordsim353(name: str) -> Benchmark:
    return RatedPairs(name, _fields(datapath("wordsim353.tsv"), first=0, second=1, gold=2))


def _simlex(name: str) -> Benchmark:
    """gensim's copy, which has no parts of speech but keeps the original order: adjectives, nouns, verbs."""
    items = _fields(datapath("simlex999.txt"), first=0, second=1, gold=2)
    return RatedPairs(name, items.assign(part=np.repeat(["adjectives", "nouns", "verbs"], [111, 666, 222])))


def _men(name: str) -> Benchmark:
    items = _fields(fetch(f"men/MEN_dataset_lemma_form.{name.removeprefix('men-')}"), None, first=0, second=1, gold=2)
    return RatedPairs(name, items.replace(r"-[njv]$", "", regex=True))


def _antsynnet(name: str) -> Benchmark:
    parts = [
        _fields(fetch(f"antsynnet/{part}-pairs.test"), first=0, second=1, gold=2).assign(part=f"{part}s")
        for part in ("adjective", "noun", "verb")
    ]
    items = pd.concat(parts, ignore_index=True)
    return LabelledPairs(name, items.assign(gold=1 - items["gold"]))  # yes means synonyms


def _categories(file: str) -> Callable[[str], Benchmark]:
    return lambda name: Categories(
        name,
        _fields(fetch(f"categories/{file}.csv"), ",", 1, category=1, word=2).query("word != ''").reset_index(drop=True),
    )


def _sp10k(name: str, corpus: CorpusLike = "brown") -> Benchmark:
    relation = name.removeprefix("sp10k-")
    items = _fields(fetch(f"sp10k/{relation}_annotation.txt"), predicate=0, argument=1, gold=2)
    return Preferences(name, items, slot_fillers(load_corpus(corpus), relation, sorted(set(items["predicate"]))))


def _analogies(name: str, formula: str = "3cosadd") -> Benchmark:
    choose("formula", formula, FORMULAS)
    if name == "msr-analogies":
        items = _fields(fetch("analogies/msr.csv"), ",", 1, a=2, b=3, c=4, d=5, part=1)
    else:
        sections = Path(datapath("questions-words.txt")).read_text(encoding="utf-8").split(": ")[1:]
        rows = [[*line.split(), part] for part, *lines in map(str.splitlines, sections) for line in lines]
        items = pd.DataFrame(rows, columns=[*"abcd", "part"])
    return Analogies(name if formula == "3cosadd" else f"{name}:{formula}", items, formula)


def _mitchell_lapata(name: str) -> Benchmark:
    """One item per rating, as in the thesis. The file puts an object before its verb; we put it after."""
    rows = _fields(fetch("mitchell-lapata-2010/ratings.txt"), None, 1, kind=1, a=3, b=4, c=5, d=6, gold=7)
    swapped = rows["kind"] == "verbobjects"
    first = (rows["a"] + " " + rows["b"]).mask(swapped, rows["b"] + " " + rows["a"])
    second = (rows["c"] + " " + rows["d"]).mask(swapped, rows["d"] + " " + rows["c"])
    parts = {"adjectivenouns": "adjective-noun", "compoundnouns": "noun-noun", "verbobjects": "verb-object"}
    items = pd.DataFrame({"first": first, "second": second, "gold": rows["gold"], "part": rows["kind"].map(parts)})
    return RatedPairs(name, items, "phrase")


def _gs2011(name: str) -> Benchmark:
    rows = _fields(fetch("gs2011/GS2011data.txt"), None, 1, verb=1, subject=2, object=3, landmark=4, gold=5)
    first, second = (rows["subject"] + " " + rows[verb] + " " + rows["object"] for verb in ("verb", "landmark"))
    return RatedPairs(name, pd.DataFrame({"first": first, "second": second, "gold": rows["gold"]}), "phrase")


def _msrp(name: str) -> Benchmark:
    train, test = (
        _fields(fetch(f"msrp/msr_paraphrase_{split}.txt"), skip=1, first=3, second=4, gold=0)
        for split in ("train", "test")
    )
    return (
        LabelledPairs(name, train, "sentence") if name == "msrp-train" else LabelledPairs(name, test, "sentence", train)
    )


def _stsb(name: str) -> Benchmark:
    train, items = (
        _fields(fetch(f"stsb/sts-{split}.csv"), first=5, second=6, gold=4) for split in ("train", name.split("-")[1])
    )
    return RatedPairs(name, items, "sentence", train)


def _translated_sts(code: str, split: str) -> pd.DataFrame:
    file = fetch(f"stsb-multi/stsb-{code}-{split}.csv")
    return pd.read_csv(file, names=["first", "second", "gold"], keep_default_na=False)


def _stsb_translated(name: str) -> Benchmark:
    _, split, code = name.split("-")
    return RatedPairs(name, _translated_sts(code, split), "sentence", _translated_sts(code, "train"))


def _stsb_across(name: str) -> Benchmark:
    """Each pair's first sentence in one language, and its second in the other."""
    _, split, first, second = name.split("-")
    items = _translated_sts(first, split).assign(second=_translated_sts(second, split)["second"])
    return RatedPairs(name, items, "sentence")


def _tatoeba(name: str) -> Benchmark:
    german, english = (_fields(fetch(f"german/tatoeba.deu-eng.{code}"), text=0)["text"] for code in ("deu", "eng"))
    return Translations(name, pd.DataFrame({"query": german, "document": english.index, "gold": 1.0}), english)


def _cranfield(name: str) -> Benchmark:
    """Grades run from 1, the best, to 4, and give gains from 4 down to 1. A grade of -1 is of no interest."""

    def texts(file: str) -> pd.Series:
        """The judgments number the records by their places, whatever their own numbers. Each text follows .W."""
        records = re.split(r"^\.I .*$", fetch(f"cranfield/{file}").read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
        found = [" ".join(record.partition("\n.W\n")[2].split()) for record in records]
        return pd.Series(found, range(1, len(found) + 1))

    judged = _fields(fetch("cranfield/cranqrel"), None, query=0, document=1, gold=2).query("gold > 0")
    items = pd.DataFrame(
        {
            "query": judged["query"].astype(int).map(texts("cran.qry")),
            "document": judged["document"].astype(int),
            "gold": 5 - judged["gold"],
        }
    )
    return Retrieval(name, items.reset_index(drop=True), texts("cran.all.1400"))


def _banking77(name: str) -> Benchmark:
    train, items = (
        pd.read_csv(fetch(f"banking77/{split}.csv"), header=0, names=["text", "gold"], keep_default_na=False)
        for split in ("train", "test")
    )
    is_tested = _letters(train["text"]).isin(set(_letters(items["text"])))
    return FewExamples(name, items, train[~is_tested].reset_index(drop=True))


def _paws(name: str) -> Benchmark:
    dev, items = (
        _fields(fetch(f"paws/{split}.tsv"), skip=1, first=1, second=2, gold=3) for split in ("dev", name.split("-")[1])
    )
    return LabelledPairs(name, items, "sentence", dev if name == "paws-test" else None)


def _wic(name: str) -> Benchmark:
    """The test's threshold comes from the development set, which is drawn as the test is."""

    def marked(text: str, place: str) -> str:
        words, at = text.split(), int(place)
        return " ".join([*words[:at], "<b>", words[at], "</b>", *words[at + 1 :]])

    def split(which: str) -> pd.DataFrame:
        items = _fields(fetch(f"wic/{which}.data.txt"), first=0, second=0, part=1, at=2, first_text=3, second_text=4)
        places = items.pop("at").str.split("-")
        return items.assign(
            part=items["part"].map({"N": "nouns", "V": "verbs"}),
            first_text=list(map(marked, items["first_text"], places.str[0])),
            second_text=list(map(marked, items["second_text"], places.str[1])),
            gold=_fields(fetch(f"wic/{which}.gold.txt"), same=0)["same"].eq("T").astype(float),
        )

    if name == "wic-dev":
        return SameSense(name, split("dev"), train=split("train"))
    return SameSense(name, split("test"), train=split("dev"))


def _scws(name: str, window: int = WINDOW) -> Benchmark:
    window = whole_number("window", window, least=0)
    items = _fields(fetch("scws/ratings.txt"), first=1, second=3, first_text=5, second_text=6, gold=7)
    return RatedInContext(name if window == WINDOW else f"{name}:window {window}", items, window=min(window, 1000))


def _rte(name: str) -> Benchmark:
    """Does the first text entail the second? The three challenges' development sets are for training."""
    rte = nltk_corpus("rte")

    def split(which: str) -> pd.DataFrame:
        pairs = rte.pairs([f"rte{year}_{which}.xml" for year in (1, 2, 3)])
        return pd.DataFrame(
            [(pair.text, pair.hyp, float(pair.value)) for pair in pairs], columns=["first", "second", "gold"]
        )

    return LabelledPairs(name, split("test"), "sentence", split("dev"))


def _everyday(name: str) -> Benchmark:
    test, train = everyday_pairs()
    return LabelledPairs(name, test, "sentence", train)


def _polarity(name: str) -> Benchmark:
    reviews = nltk_corpus("sentence_polarity")
    rows = [
        (text, gold)
        for gold, side in enumerate(["neg", "pos"])
        for text in reviews.raw(categories=side).strip().split("\n")
    ]
    return LabelledTexts(name, pd.DataFrame(rows, columns=["text", "gold"]))


def _lee(name: str) -> Benchmark:
    """All pairs of 50 news items. The training text is the 300 background items that come with them."""
    documents, background = (
        np.array(Path(datapath(file)).read_text(encoding="latin-1").splitlines())
        for file in ("lee.cor", "lee_background.cor")
    )
    ratings = np.loadtxt(datapath("similarities0-1.txt"))
    first, second = np.triu_indices(len(documents), 1)
    items = pd.DataFrame({"first": documents[first], "second": documents[second], "gold": ratings[first, second]})
    train = pd.DataFrame({"first": background[::2], "second": background[1::2], "gold": 0.0})
    return RatedPairs(name, items, "sentence", train)


# Development sets, and the test sets that may share pairs with them.
_WORD_TESTS = ["wordsim353", "simlex999", "men-test", "simverb-test", "rare-words"]
_TESTS_AFTER = {
    "men-dev": _WORD_TESTS,
    "simverb-dev": _WORD_TESTS,
    "stsb-dev": ["msrp", "stsb-test"],
    "msrp-train": ["msrp", "stsb-test"],
    "stsb-dev-de": ["stsb-test-de"],
    "stsb-dev-en-de": ["stsb-test-en-de"],
}
_FROM_WORDNET = "wordnet-", "antsynnet", "wic"  # how their names begin
_TRANSLATED_WITHIN = {"wordsim353-sim": "wordsim353", "wordsim353-rel": "wordsim353"}

# Any other is in English. A translation is named after its original, with its language at the end.
LANGUAGES = {
    "wordsim353-de": "de",
    "simlex999-de": "de",
    "stsb-dev-de": "de",
    "stsb-test-de": "de",
    "stsb-dev-en-de": "en-de",
    "stsb-test-en-de": "en-de",
    "tatoeba-de-en": "de-en",
}

CATALOGUE: dict[str, Callable[..., Benchmark]] = {
    "wordsim353": _wordsim353,
    "wordsim353-sim": _word_pairs("wordsim353/wordsim_similarity_goldstandard.txt"),
    "wordsim353-rel": _word_pairs("wordsim353/wordsim_relatedness_goldstandard.txt"),
    "simlex999": _simlex,
    "men-dev": _men,
    "men-test": _men,
    "simverb-dev": _word_pairs("simverb3500/SimVerb-500-dev.txt", gold=3),
    "simverb-test": _word_pairs("simverb3500/SimVerb-3000-test.txt", gold=3),
    "rare-words": _word_pairs("rare-words/EN-RW-STANFORD.txt"),
    "wic": _wic,
    "wic-dev": _wic,
    "scws": _scws,
    "antsynnet": _antsynnet,
    "wordnet-synonyms": lambda name: Choices(name, wordnet.synonym_questions()),
    "wordnet-antonyms": lambda name: LabelledPairs(name, wordnet.synonyms_against("antonym")),
    "wordnet-cohyponyms": lambda name: LabelledPairs(name, wordnet.synonyms_against("co-hyponym")),
    "wordnet-categories": lambda name: Categories(name, wordnet.category_members()),
    "wordnet-phrases": lambda name: Choices(name, wordnet.phrase_questions(), "phrase"),
    "ap": _categories("ap"),
    "esslli-verbs": _categories("essli-2008"),
    "bless": _categories("bless"),
    "sp10k-nsubj": _sp10k,
    "sp10k-dobj": _sp10k,
    "sp10k-amod": _sp10k,
    "google-analogies": _analogies,
    "msr-analogies": _analogies,
    "mitchell-lapata-2010": _mitchell_lapata,
    "gs2011": _gs2011,
    "msrp": _msrp,
    "msrp-train": _msrp,
    "stsb-dev": _stsb,
    "stsb-test": _stsb,
    "paws-dev": _paws,
    "paws-test": _paws,
    "everyday-pairs": _everyday,
    "plain-pairs-dev": plain_pairs,
    "plain-pairs-test": plain_pairs,
    "rte": _rte,
    "lee": _lee,
    "sentence-polarity": _polarity,
    "role-swaps": lambda name: generated.RoleSwaps(name, generated.role_swaps(), "sentence"),
    "cranfield": _cranfield,
    "banking77": _banking77,
    "wordsim353-de": _word_pairs("german/wordsim353-german.txt", skip=1),
    "simlex999-de": _word_pairs("german/simlex-german.txt", skip=1),
    "stsb-dev-de": _stsb_translated,
    "stsb-test-de": _stsb_translated,
    "stsb-dev-en-de": _stsb_across,
    "stsb-test-en-de": _stsb_across,
    "tatoeba-de-en": _tatoeba,
}
