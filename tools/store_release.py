"""Write a sample of all that a release promises to keep: its signatures, and small files of each kind that users store.

Run it with the release on the path, and commit the folder. tests/test_releases.py holds every later release to it.

    PYTHONPATH=path/to/release python tools/store_release.py tests/stored/release-3
"""

import inspect
import json
import os
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any

import pandas as pd

import w2s_helpers as w2s
from w2s_helpers.workbook.parameters import Parameters

TEXTS = ["The dog chased the cat.", "The cat chased the dog.", "A bird saw the dog.", "The cat saw a bird."]
SETTINGS = {"recipe": "thesis", "min_count": 1, "sample": 0, "vector_size": 3, "workers": 1}
FIRST = ["the dog chased the cat", "a bird saw the dog", "the cat saw a bird", "the dog saw the cat"]
SECOND = ["the dog chased a cat", "the cat chased", "a cat saw the bird", "a bird"]


def arguments_of(function: Any) -> list[list[Any]]:
    """The name, kind and default of each. A default is kept only if it is a plain value."""
    found = []
    for each in inspect.signature(function).parameters.values():
        is_plain = each.default is None or isinstance(each.default, str | int | float)
        default = "required" if each.default is each.empty else repr(each.default) if is_plain else "optional"
        found.append([each.name, each.kind.name, default])
    return found


def signatures(returned: dict[str, type]) -> dict[str, Any]:
    """Of every public name, and of our own public methods of the classes. A property has None."""
    public = {name: getattr(w2s, name) for name in w2s.__all__}
    for module in ("detectors", "explore", "plots", "tables"):
        names = public.pop(module).__all__
        public |= {f"{module}.{name}": getattr(getattr(w2s, module), name) for name in names}
    found: dict[str, Any] = {}
    for name, thing in (public | returned).items():
        if name in public and not (inspect.isclass(thing) and issubclass(thing, Exception)):
            found[name] = arguments_of(thing)
        found.setdefault(name, None)
        ours = [kind for kind in getattr(thing, "__mro__", ()) if kind.__module__.startswith("w2s_helpers")]
        for member in sorted({member for kind in ours for member in vars(kind) if not member.startswith("_")}):
            value = getattr(thing, member)
            if not member.startswith("set_"):  # scikit-learn makes those
                found[f"{name}.{member}"] = arguments_of(value) if inspect.isfunction(value) else None
    return found


def store(folder: Path) -> None:
    """`expected.json` holds what each file gave when it was written."""
    folder.mkdir(parents=True)
    os.environ["W2S_CACHE"] = str(folder / "cache")
    expected: dict[str, Any] = {}
    corpus = w2s.load_corpus(TEXTS)
    models = {
        "plain": w2s.train(corpus, w2s.Window(2), **SETTINGS),
        "subword": w2s.train(corpus, w2s.Subword(1, 3, 3), **SETTINGS),
        "sparse": w2s.train(corpus, w2s.Dependency(), "count", reduction=None, **SETTINGS),
    }
    os.environ["W2S_CACHE"] = str(folder / "scratch")
    for name, vectors in models.items():
        vectors.save(str(folder / f"{name}.kv"))
        expected[name] = {word: vectors[word].tolist() for word in vectors.index_to_key}
    expected["subword"]["dogs"] = models["subword"]["dogs"].tolist()
    w2s.save_vectors(models["plain"], folder / "plain.txt")
    w2s.save_vectors(models["plain"], folder / "plain.bin")

    pair_models = {way: w2s.Composer(models["plain"], way).fit(TEXTS) for way in ("mean", "sif", "whitened", "concat")}
    pair_models["overlap"] = w2s.detectors.WordOverlap()
    pair_models["alignment"] = w2s.detectors.Alignment(models["plain"])
    if hasattr(w2s, "load_composer"):
        for name, vectors in models.items():
            w2s.save_vectors(vectors, folder / f"{name}.w2s")
        pair_models["hybrid"] = w2s.Composer(models["plain"], "hybrid").fit(TEXTS)
        pair_models["hybrid"].save(folder / "hybrid")
    for name, model in pair_models.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        expected[name] = model.similarity(FIRST, SECOND).tolist()
    contexts = [w2s.Window(2), w2s.Subword(1, 3, 3), w2s.Dependency(), w2s.Roles()]
    (folder / "contexts.pkl").write_bytes(pickle.dumps(contexts))

    run = w2s.start("stored", {"preset": "demo", "out": folder / "run"})
    scores = run.record(w2s.compare({"google": w2s.load_vectors("googlenews-sample")}, "wordsim353"))
    run.table("counts", pd.DataFrame({"count": [2]}, ["dog"]), "A stored table.")
    run.answer("A stored answer.")
    expected["scores"] = scores["score"].tolist()

    benchmark = w2s.load_benchmark("wordsim353")
    returned = {"corpus": type(corpus), "run": type(run), "benchmark": type(benchmark)}
    expected["columns"] = {
        "compare": list(scores),
        "evaluate": list(w2s.evaluate(models["plain"], benchmark)),
        "neighbours": list(w2s.neighbours({"plain": models["plain"]}, ["dog"])),
        "pairs": list(w2s.pairs(corpus, w2s.Window(1))),
    }
    expected |= {"parameters": list(Parameters.model_fields), "about": list(models["plain"].about)}
    expected |= {"texts": TEXTS, "settings": SETTINGS, "first": FIRST, "second": SECOND}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
    lines = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in signatures(returned).items()]
    (folder / "signatures.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    shutil.rmtree(folder / "scratch", ignore_errors=True)
    for left in [*folder.glob("cache/*/*.lock"), *folder.glob("cache/*/.*")]:
        left.unlink()


if __name__ == "__main__":
    store(Path(sys.argv[1]))
