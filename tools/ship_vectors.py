"""Remake the vectors that come with the workbook, and score them beside those in data/vectors.

The new ones go to runs/vectors. They replace the shipped ones only with --replace, or if a paired test on the
development sets finds them better. After `make figures`, the cache has the parse, wiki-bow5 and wiki-deps.
"""

import argparse
import shutil
from pathlib import Path

import numpy as np

import w2s_helpers as w2s
from w2s_helpers.corpora.parsing import lemmas_of
from w2s_helpers.machine.paths import PROJECT, SHIPPED
from w2s_helpers.training.inflections import is_false_base
from w2s_helpers.vectors import saving
from w2s_helpers.vectors.lookup import subset
from w2s_helpers.workbook.parameters import PRESETS

# Each model, how many of its commonest words to keep, and the step of its rounding: .2 is 4.4 bits a number.
MODELS = {
    "wiki": (w2s.Model(method="blend"), 135_000, 0.205),
    "wiki-bow5": (w2s.Model(w2s.Window(5)), 55_000, 0.33),
    "wiki-deps": (w2s.Model(w2s.Dependency()), 55_000, 0.33),
}
DEVELOPMENT = ["men-dev", "simverb-dev"]
TESTS = ["wordsim353-sim", "wordsim353-rel", "simlex999", "men-test", "simverb-test"]  # shown, but they decide nothing


def false_bases(corpus):
    counts = corpus.counts(lowercase=True).to_dict()
    return {base for word, base in lemmas_of(corpus).items() if is_false_base(counts.get(base, 0), counts[word])}


def write(name, vectors, corpus, path):
    _, words, step = MODELS[name]
    left_out = false_bases(corpus) if vectors.about["lemmas"] else set()
    kept = subset(vectors, np.flatnonzero([word not in left_out for word in vectors.index_to_key])[:words])
    kept.about = {field: value for field, value in kept.about.items() if field != "seconds"} | {"corpus": name}
    saving.write(kept, path, step)
    print(f"{path}: {len(kept):,} words, {path.stat().st_size / 1e6:.1f} MB")


def is_better(new: Path, shipped: Path, development=DEVELOPMENT, tests=TESTS) -> bool:
    """Print the scores of both files."""
    both = {"new": w2s.load_vectors(new), "shipped": w2s.load_vectors(shipped)}
    scores = w2s.compare(both, development + tests, against="shipped", baselines=False)
    print(w2s.tables.wide(scores[["model", "benchmark", "score", "low", "high", "scored", "total"]]).T.to_string())
    lead = w2s.tables.gap(*both.values(), development).loc["mean"]
    print("On the development sets, new less shipped is {gap:.3f} [{gap_low:.3f}, {gap_high:.3f}].".format(**lead))
    return lead["verdict"] == "better"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(MODELS)}; by default all")
    parser.add_argument("--corpus", default=PRESETS["thesis"]["corpus"], help="a name, a file or a folder")
    parser.add_argument("--replace", action="store_true", help="replace the shipped vectors, whatever they score")
    options = parser.parse_args()
    if unknown := set(options.names) - set(MODELS):
        parser.error(f"no vectors are called {unknown.pop()}")
    corpus = w2s.load_corpus(options.corpus, PRESETS["thesis"]["words"])  # the study's own sample
    (folder := PROJECT / "runs" / "vectors").mkdir(parents=True, exist_ok=True)
    for name, vectors in w2s.train_all(corpus, {name: MODELS[name][0] for name in options.names or MODELS}).items():
        new, shipped = folder / f"{name}.w2s", SHIPPED / f"{name}.w2s"
        write(name, vectors, corpus, new)
        if is_better(new, shipped) or options.replace:
            shutil.copyfile(new, shipped)
            print(f"Replaced {name}. `make tracks figures notebooks` renews the scores that rest on it.\n")
        else:
            print(f"Kept the shipped {name}.\n")


if __name__ == "__main__":
    main()
