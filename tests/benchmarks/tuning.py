"""Vary the settings of a model, and score each variant on development sets only.

python tests/benchmarks/tuning.py CORPUS BOW2 alpha=0.025 negative=11 alpha=0.1,sample=1e-5
"""

import sys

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


def main(corpus, name, *changes):
    variants = {change: dict(setting.split("=") for setting in change.split(",")) for change in changes}
    designs = {label: w2s.Model(*MODELS[name], **settings) for label, settings in ({"as tuned": {}} | variants).items()}
    models = w2s.train_all(corpus, designs)
    scores = w2s.compare(models, ["men-dev", "simverb-dev", "stsb-dev"], baselines=False).query("metric == 'spearman'")
    table = scores.pivot_table("score", "model", "benchmark", sort=False).rename_axis(name)
    seconds = [model.about["seconds"] for model in models.values()]
    print(table.assign(mean=table.mean(axis=1), seconds=seconds).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
