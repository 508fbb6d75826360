"""Remake the vectors that come with the workbook, in data/vectors.

python tools/ship_vectors.py FOLDER_OF_WIKIPEDIA_TEXT [NAME...]
"""

import sys

import numpy as np

import w2s_helpers as w2s
from w2s_helpers.corpora.parsing import lemmas_of
from w2s_helpers.machine.paths import SHIPPED
from w2s_helpers.training.inflections import is_false_base
from w2s_helpers.vectors import saving
from w2s_helpers.vectors.lookup import subset

# Each model, how many of its commonest words to keep, and the step of its rounding: .2 is 4.4 bits a number.
MODELS = {
    "wiki": (w2s.Model(method="blend"), 135_000, 0.205),
    "wiki-bow5": (w2s.Model(w2s.Window(5)), 55_000, 0.33),
    "wiki-deps": (w2s.Model(w2s.Dependency()), 55_000, 0.33),
}


def false_bases(corpus):
    counts = corpus.counts(lowercase=True).to_dict()
    return {base for word, base in lemmas_of(corpus).items() if is_false_base(counts.get(base, 0), counts[word])}


def ship(name, vectors, corpus):
    _, words, step = MODELS[name]
    left_out = false_bases(corpus) if vectors.about["lemmas"] else set()
    kept = subset(vectors, np.flatnonzero([word not in left_out for word in vectors.index_to_key])[:words])
    kept.about = {field: value for field, value in kept.about.items() if field != "seconds"} | {"corpus": name}
    saving.write(kept, path := SHIPPED / f"{name}.w2s", step)
    print(f"{path.name}: {len(kept):,} words, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    SHIPPED.mkdir(exist_ok=True)
    corpus = w2s.load_corpus(sys.argv[1])
    for name, vectors in w2s.train_all(corpus, {name: MODELS[name][0] for name in sys.argv[2:] or MODELS}).items():
        ship(name, vectors, corpus)
