"""Remake the table of further languages in docs/models.md, in figures/languages/.

    python tools/languages.py

The text is Orwell's 1984 as MULTEXT-East aligned it, which comes with NLTK.
"""

import re

import pandas as pd
from gensim.models import KeyedVectors
from german import TEACHER
from nltk.tokenize import TreebankWordDetokenizer
from publish import LANGUAGES, rewrite_pages, save_scores

import w2s_helpers as w2s
from w2s_helpers.composition.base import SentenceEncoder
from w2s_helpers.evaluation.text_tasks import Translations
from w2s_helpers.machine.downloads import nltk_path

NAMES = {"bg": "Bulgarian", "cs": "Czech", "et": "Estonian", "hu": "Hungarian", "ro": "Romanian"}
TESTED, LENGTHS = 500, range(5, 16)  # sentences, and the words of an English one


def xml(name: str) -> str:
    with nltk_path("corpora/mte_teip5").join(f"{name}.xml").open("utf-8") as file:
        return file.read()


def sentences(code: str) -> pd.Series:
    join = TreebankWordDetokenizer().detokenize
    found = re.findall(r'<s xml:id="([^"]+)">(.*?)</s>', xml(f"oana-{code}"), re.DOTALL)
    return pd.Series({key: join(re.findall(r"<[wc]\b[^>]*>([^<]+)<", body)).replace("_", " ") for key, body in found})


def links(code: str) -> pd.DataFrame:
    """The keys of the sentences that were translated one for one, with a column for each language."""
    codes = sorted([code, "en"])
    return pd.DataFrame(
        re.findall(r'n="1:1" targets="\S+#(\S+) \S+#(\S+)"', xml(f"oalg-{''.join(codes)}")), None, codes
    )


def scores(code: str, originals: pd.Series, english: KeyedVectors, teacher: SentenceEncoder) -> pd.DataFrame:
    """The corpus is the novel less the tested sentences, so the teacher reads none of those."""
    texts, linked = sentences(code), links(code)
    pairs = pd.DataFrame({"query": linked[code].map(texts), "english": linked["en"].map(originals)}).dropna()
    pairs = pairs[pairs["english"].str.split().str.len().isin(LENGTHS)].drop_duplicates("english")
    pairs = pairs.drop_duplicates("query").sample(TESTED, random_state=0)
    items = pairs[["query"]].assign(document=pairs.index, gold=1.0).reset_index(drop=True)
    test = Translations(NAMES[code], items, pairs["english"], language=f"{code}-en")
    corpus = w2s.load_corpus(texts[~texts.isin(pairs["query"])].tolist(), pipeline=f"blank:{code}")
    distilled = {"en": english, code: w2s.distil(None, TEACHER, corpus)}
    return w2s.compare({"distilled": distilled, "the teacher": teacher}, test)


if __name__ == "__main__":
    english = w2s.distil(None, TEACHER, "nltk-prose")
    originals, teacher = sentences("en"), w2s.load_encoder(TEACHER)
    save_scores(LANGUAGES / "translations.csv", (scores(code, originals, english, teacher) for code in NAMES))
    rewrite_pages()
