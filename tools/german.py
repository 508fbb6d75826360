"""Remake the German tables of docs/models.md, in figures/german/.

    python tools/german.py CORPUS [contexts] [teacher]

CORPUS is a file or a folder of German text. Without a part's name, both are made. The variable TEACHER may name a
folder with the teacher.
"""

import os
import sys

import pandas as pd
from publish import GERMAN, rewrite_pages, save_scores

import w2s_helpers as w2s
from w2s_helpers.composition.transformer import Transformer
from w2s_helpers.tables import gap, wide_gaps
from w2s_helpers.training.distil import TEXTS_ALONE, _from_corpus
from w2s_helpers.workbook import outputs

TEACHER = os.environ.get("TEACHER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
WORD_TESTS = ["wordsim353-de", "simlex999-de"]
SENTENCE_TEST = "stsb-test-de"
CONTEXTS = {
    "BOW2": w2s.Window(2),
    "BOW5": w2s.Window(5),
    "DEPS": w2s.Dependency(),
    "FastText2": w2s.Subword(2),
    "FastText5": w2s.Subword(5),
}
RIVALS = [("FastText2", "BOW2"), ("FastText5", "BOW5"), ("DEPS", "BOW2"), ("DEPS", "BOW5")]


def contexts(source: str) -> None:
    """The chapters' models, with the classroom's settings. A sentence is the SIF mean of its words."""
    corpus = w2s.load_corpus(source, pipeline="de_core_news_sm")
    models = w2s.train_all(corpus, CONTEXTS, recipe="tuned", vector_size=100, min_count=10)
    composers = {name: w2s.Composer(model, "sif") for name, model in models.items()}
    save_scores(GERMAN / "contexts.csv", [w2s.compare(models, WORD_TESTS), w2s.compare(composers, SENTENCE_TEST)])
    gaps = {}
    for model, window in RIVALS:
        on_words = gap(models[model], models[window], WORD_TESTS)
        on_sentences = gap(composers[model], composers[window], SENTENCE_TEST)
        gaps[f"{model} less {window}"] = pd.concat([on_words, on_sentences]).drop("mean")
    outputs.write_csv(GERMAN / "gaps.csv", outputs.flat(wide_gaps(gaps)))


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def teacher(source: str) -> None:
    """As `distil(None, ...)`, but the teacher reads no benchmark's sentence. The English side is from NLTK's text."""
    transformer = Transformer(TEACHER)
    tatoeba = w2s.load_benchmark("tatoeba-de-en")
    pairs = pd.concat(w2s.load_benchmark(name).items for name in (SENTENCE_TEST, "stsb-test-en-de"))
    tested = set(map(letters, [*pairs["first"], *pairs["second"], *tatoeba.queries(), *tatoeba.documents]))
    german, english = (
        _from_corpus(transformer, corpus, TEXTS_ALONE, lambda text: letters(text) in tested)
        for corpus in (w2s.load_corpus(source, pipeline="blank:de"), w2s.load_corpus("nltk-prose"))
    )
    alone = w2s.compare({"distilled": german}, [*WORD_TESTS, SENTENCE_TEST])
    across = w2s.compare({"distilled": {"en": english, "de": german}}, ["stsb-test-en-de", "tatoeba-de-en"])
    save_scores(GERMAN / "teacher.csv", [alone, across])


if __name__ == "__main__":
    for part in (contexts, teacher):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(sys.argv[1])
    rewrite_pages()
