"""Look at the files and names that parameters refer to."""

import functools
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from ..composition.composer import COMPOSITIONS
from ..corpora import pipelines
from ..corpora.builtin import NAMED
from ..corpora.load import load_corpus
from ..corpora.text_table import load_table
from ..evaluation.benchmark import Benchmark
from ..evaluation.catalogue import is_file, load_benchmark
from ..machine import cache
from ..machine.errors import InputError, MissingDataError, choose, validated
from ..reading.folders import files_under
from ..training.counting import CountSettings
from ..training.recipes import RECIPES
from ..training.settings import SkipGramSettings
from ..vectors.loading import find_vectors
from .parameters import FILE_OPTIONS, Parameters

_INHERITED = {name: os.environ.get(name, "") for name in ("W2S_WORKERS", "W2S_SCHEDULER")}


def use_workers(parameters: Parameters) -> None:
    """Set the variables that say where work is done, or put back those that the process began with."""
    for variable, value in (("W2S_WORKERS", parameters.workers), ("W2S_SCHEDULER", parameters.scheduler)):
        os.environ[variable] = str(value or _INHERITED[variable])


def reading_options(parameters: Parameters) -> dict[str, Any]:
    """The parameters that say how the corpus is read, as `load_corpus` takes them."""
    return {name: getattr(parameters, name) for name in (*FILE_OPTIONS, "pipeline")}


def own_table(parameters: Parameters) -> pd.DataFrame:
    """The texts with columns that the parameter `file` names."""
    return load_table(parameters.file or "", **{name: getattr(parameters, name) for name in FILE_OPTIONS})


def own_benchmark(name: str, parameters: Parameters) -> Benchmark:
    """A benchmark by name, or a user's file with the columns that the parameters choose."""
    if parameters.columns and is_file(name):
        return load_benchmark(name, columns=parameters.columns)
    return load_benchmark(name)


def check_inputs(parameters: Parameters) -> None:
    """So that a mistake which only the last cell would meet stops a run before the first. It also sets the workers."""
    for recipe in filter(None, [parameters.recipe, parameters.second_recipe]):
        choose("recipe", recipe, RECIPES)
    validated(
        SkipGramSettings,
        parameters.model_dump(include={"alpha", "sample", "negative"}, exclude_none=True),
        "parameter",
    )
    for name in parameters.compositions:
        choose("composition", name, COMPOSITIONS)
    for setting, values in (("weighting", parameters.weightings), ("reduction", parameters.reductions)):
        for value in values:
            validated(CountSettings, {setting: value}, "parameter")
    named = parameters.vectors if "vectors" in parameters.model_fields_set else []
    loads: list[functools.partial] = [functools.partial(find_vectors, name) for name in named]
    loads += [functools.partial(own_benchmark, name, parameters) for name in parameters.benchmarks]
    for load in loads:
        with suppress(MissingDataError):  # the notebook leaves it out, and says so
            load()
    for name in parameters.parallel_files:
        if not Path(name).expanduser().is_file():
            raise InputError(f"The parallel file {name} does not exist.")
    if parameters.file:
        own_table(parameters)
    use_workers(parameters)
    pipelines.version(parameters.pipeline)
    if parameters.corpus not in NAMED:
        load_corpus(parameters.corpus, **reading_options(parameters))


def input_digests(parameters: Parameters) -> list[str]:
    """Of the files that the parameters name, so that a sweep notices an edited one."""
    named = [
        parameters.corpus,
        *filter(None, [parameters.file]),
        *parameters.vectors,
        *parameters.benchmarks,
        *parameters.parallel_files,
    ]
    paths = [Path(name).expanduser() for name in named]
    return [cache.file_digest(file) for path in paths if path.exists() for file in files_under(path)]
