"""Vary the settings of models, and score each variant on development sets only.

python tests/speed/tuning.py CORPUS --words 30000000 BOW5 BOW5:alpha=0.025 DEPS:negative=11,sample=1e-5 BOW5+DEPS
"""

import argparse

import pandas as pd

import w2s_helpers as w2s

MODELS = {
    "BOW2": (w2s.Window(2), "skipgram"),
    "BOW5": (w2s.Window(5), "skipgram"),
    "BOW10": (w2s.Window(10), "skipgram"),
    "DEPS": (w2s.Dependency(), "skipgram"),
    "Roles": (w2s.Roles(), "skipgram"),
    "FastText2": (w2s.Subword(2), "skipgram"),
    "FastText5": (w2s.Subword(5), "skipgram"),
    "PPMI-SVD": (w2s.Window(2), "count"),
}


def design(variant):
    name, _, changes = variant.partition(":")
    return w2s.Model(*MODELS[name], **dict(change.split("=") for change in changes.split(",") if change))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("variants", nargs="+", metavar="MODEL[:SETTING=VALUE,...][+MODEL...]")
    parser.add_argument("--words", type=int, help="use a sample of this size")
    options = parser.parse_args()
    corpus = w2s.load_corpus(options.corpus, options.words)
    parts = {variant: variant.split("+") for variant in options.variants}
    trained = w2s.train_all(corpus, {part: design(part) for names in parts.values() for part in names})
    models = {name: trained.get(name) or w2s.join_vectors(*map(trained.get, parts[name])) for name in parts}
    composers = {name: w2s.Composer(model, "sif") for name, model in models.items()}
    scores = pd.concat([w2s.compare(models, ["men-dev", "simverb-dev"]), w2s.compare(composers, "stsb-dev")])
    ours = scores.query("metric == 'spearman' and recipe != 'baseline'")
    table = ours.pivot_table("score", "model", "benchmark", sort=False)
    seconds = [sum(trained[part].about["seconds"] for part in names) for names in parts.values()]
    print(table.assign(mean=table.mean(axis=1), seconds=seconds).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
