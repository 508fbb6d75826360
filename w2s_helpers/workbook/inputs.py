"""Look at the files and names that parameters refer to."""

import functools
from contextlib import suppress
from pathlib import Path

from .. import cache
from ..compose.compositions import COMPOSITIONS
from ..corpora.load import load_corpus
from ..corpora.members import files_under
from ..errors import InputError, MissingDataError, choose, validated
from ..methods.counting import CountSettings
from ..methods.recipes import RECIPES
from ..methods.settings import SkipGramSettings
from ..vectors.files import find_vectors
from .chapter import own_benchmark, use_workers
from .parameters import Parameters


def check_inputs(parameters: Parameters) -> None:
    """So that a mistake which only the last notebook would meet stops the run before the first."""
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
    loads = [functools.partial(find_vectors, name) for name in parameters.vectors]
    loads += [functools.partial(own_benchmark, name, parameters) for name in parameters.benchmarks]
    for load in loads:
        with suppress(MissingDataError):  # the notebook leaves it out, and says so
            load()
    for name in parameters.parallel_files:
        if not Path(name).expanduser().is_file():
            raise InputError(f"The parallel file {name} does not exist.")
    use_workers(parameters)
    load_corpus(
        parameters.corpus,
        encoding=parameters.encoding,
        column=parameters.column,
        pipeline=parameters.pipeline,
    )


def input_digests(parameters: Parameters) -> list[str]:
    """Of the files that the parameters name, so that a sweep notices an edited one."""
    named = [parameters.corpus, *parameters.vectors, *parameters.benchmarks, *parameters.parallel_files]
    paths = [Path(name).expanduser() for name in named]
    return [cache.file_digest(file) for path in paths if path.exists() for file in files_under(path)]
