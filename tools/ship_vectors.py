"""Remake the vectors that come with the workbook, in data/vectors.

python tools/ship_vectors.py FOLDER_OF_WIKIPEDIA_TEXT
"""

import sys

import numpy as np

import w2s_helpers as w2s
from w2s_helpers.paths import SHIPPED
from w2s_helpers.vectors import archive
from w2s_helpers.vectors.lookup import subset

# Each model, how many of its commonest words to keep, and the step of its rounding: .2 is 4.4 bits a number.
MODELS = {
    "wiki": (w2s.Model(method="blend"), 150_000, 0.2),
    "wiki-bow5": (w2s.Model(w2s.Window(5)), 60_000, 0.33),
    "wiki-deps": (w2s.Model(w2s.Dependency()), 60_000, 0.33),
}


def ship(name, vectors):
    _, words, step = MODELS[name]
    kept = subset(vectors, np.arange(min(words, len(vectors))))
    kept.about = {field: value for field, value in kept.about.items() if field != "seconds"} | {"corpus": name}
    archive.write(kept, path := SHIPPED / f"{name}.w2s", step)
    print(f"{path.name}: {len(kept):,} words, {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    SHIPPED.mkdir(exist_ok=True)
    for name, vectors in w2s.train_all(sys.argv[1], {name: model for name, (model, *_) in MODELS.items()}).items():
        ship(name, vectors)
