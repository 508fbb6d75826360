"""Every parameter of every notebook, with its type, and the presets that fill those left at None."""

import os
import re
from collections.abc import Iterator, Mapping, MappingView, Set
from itertools import islice
from typing import Annotated, Any, TypeVar, get_origin

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, create_model

from ..machine.errors import InputError, choose, validated

T = TypeVar("T")

MOST_ITEMS = 100_000  # in one parameter
FILE_OPTIONS = "encoding", "column", "format", "header", "sheet", "tidy"  # they say how the user's texts are read


def is_plain(value: Any) -> bool:
    """Whether it is a number, a text, a path or None, or a short list of those."""
    if isinstance(value, list | tuple | range):
        return len(value) <= MOST_ITEMS and all(map(is_plain, value))
    return value is None or isinstance(value, str | int | float | os.PathLike | np.generic)


def as_plain(name: str, value: Any) -> Any:
    """NumPy's numbers as Python's, and any kind of list as a new list. Other things are left for the check of types."""
    if isinstance(value, np.generic):
        return value.item()
    is_listed = isinstance(value, list | tuple | range | Set | MappingView | Iterator) or getattr(value, "ndim", 0) == 1
    if not is_listed:
        return value
    if name in ("corpus", "file"):
        raise InputError(
            f"The parameter {name} is a name or a path, not a {type(value).__name__}. Save the texts to a file and name"
            " that, or hand them to w2s.load_corpus in a cell of your own."
        )
    items = [as_plain(name, item) for item in islice(value, MOST_ITEMS + 1)]
    if len(items) > MOST_ITEMS:
        raise InputError(f"The parameter {name} has over {MOST_ITEMS:,} items.")
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def _as_list(value: Any) -> Any:
    """The command line gives text: "[2, 5]", "2,5" and "2" are all lists."""
    if not isinstance(value, str):
        return value if isinstance(value, list | tuple) else [value]
    if os.path.isfile(os.path.expanduser(value)):  # noqa: PTH111, PTH113 (its name may hold a comma, or be too long)
        return [value]
    inside = value.strip().removeprefix("[").removesuffix("]")
    items = re.findall(r"""\s*("[^"]*"\s*(?=,|$)|'[^']*'\s*(?=,|$)|[^,]+)""", inside)
    return [item.strip(" '\"") for item in items if item.strip()]


def _as_count(value: Any) -> Any:
    """10M, 500k, 1e7 and 10_000_000 are all counts."""
    if not isinstance(value, str):
        return value
    match = re.fullmatch(r"(\d[\d_]*(?:\.\d+)?(?:e\d\d?)?)([km]?)", value.strip().lower())
    if not match:
        return value
    unit = {"": 1, "k": 1e3, "m": 1e6}[match[2]]
    return round(float(match[1].replace("_", "")) * unit, 3)


Count = Annotated[PositiveInt, BeforeValidator(_as_count)]
Many = Annotated[list[T], BeforeValidator(_as_list)]
NameOrPath = Annotated[str, BeforeValidator(lambda value: str(value) if hasattr(value, "__fspath__") else value)]


class Parameters(BaseModel):
    """docs/reference.md describes each."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    preset: str = "classroom"
    corpus: NameOrPath = "nltk-prose"
    words: Count | None = None
    sizes: Many[Count] = [300_000, 1_000_000]
    encoding: str | None = None
    column: str | None = None
    format: str | None = None
    header: Annotated[PositiveInt | bool | None, Field(union_mode="left_to_right")] = None
    sheet: str | None = None
    tidy: bool = True
    pipeline: str = "en_core_web_sm"

    recipe: str | None = None  # the one that suits the whole corpus
    vector_size: PositiveInt | None = None
    min_count: PositiveInt | None = None
    epochs: PositiveInt | None = None
    negative: PositiveInt | None = None
    alpha: float | None = None
    sample: float | None = None
    seed: NonNegativeInt = 0
    windows: Annotated[Many[Annotated[int, Field(ge=1, le=100)]], Field(min_length=1)] = [2, 5, 10]

    vectors: Many[NameOrPath] = ["googlenews-sample"]
    vector_limit: Count | None = None
    benchmarks: Many[NameOrPath] = []
    columns: Many[Annotated[int | str, Field(union_mode="left_to_right")]] = []
    probes: Annotated[Many[str], Field(min_length=1)] = ["oil", "walked", "water", "president", "mother"]
    small_words: Count = 4_000_000
    side_words: Count | None = None
    weightings: Annotated[Many[str], Field(min_length=1)] = ["raw", "tfidf", "pmi", "ppmi", "lmi"]
    reductions: Many[str] = ["svd"]
    dimensions: Annotated[Many[PositiveInt], Field(min_length=1)] = [10, 30, 100]
    replicas: Many[str] = ["DEPS"]
    second_recipe: str | None = None
    second_models: Many[str] = []
    seeds: Many[NonNegativeInt] = []
    parallel_files: Annotated[Many[NameOrPath], Field(max_length=3)] = []
    compositions: Annotated[Many[str], Field(min_length=1)] = ["mean", "sif", "whitened", "structured"]
    transformer: bool = False
    teacher: NameOrPath | None = None

    file: NameOrPath | None = None
    by: str | None = None
    poles: Many[str] = []
    queries: str | None = None

    save_vectors: bool = False
    workers: PositiveInt | None = None
    scheduler: str | None = None
    out: NameOrPath | None = None


PRESETS: dict[str, dict[str, Any]] = {
    "demo": {
        "corpus": "brown",
        "recipe": "tuned",
        "words": 200_000,
        "small_words": 200_000,
        "sizes": [60_000],
        "side_words": 60_000,
        "vector_size": 32,
        "min_count": 5,
        "dimensions": [8, 32],
        "probes": ["city", "going", "not", "written"],
    },
    "classroom": {"vector_size": 100, "min_count": 10, "side_words": 400_000},
    "thesis": {
        "corpus": "wikicorpus",
        "words": 100_000_000,
        "small_words": 3_000_000,
        "reductions": ["svd", "nmf"],
        "sizes": [1_000_000, 3_000_000, 10_000_000, 30_000_000],
        "probes": ["oil", "Batman", "Hogwarts", "Turing", "Florida", "driving", "not"],
        "second_recipe": "thesis",
        "dimensions": [25, 100, 300],
        "replicas": ["BOW2", "DEPS", "FastText2"],
        "seeds": [1, 2],
        "compositions": ["mean", "sif", "whitened", "structured", "paragraph"],
    },
}


def with_own(types: Mapping[str, Any]) -> type[Parameters]:
    """The parameters of a notebook that has some of its own. Left unset, a list is empty and the others are None."""
    fields: dict[str, Any] = {}
    for name, kind in types.items():
        if kind is list or get_origin(kind) is list:
            fields[name] = (Annotated[kind, BeforeValidator(_as_list)], [])
        else:
            fields[name] = (NameOrPath if kind is str else kind, None)
    return create_model("Parameters", __base__=Parameters, **fields) if fields else Parameters


def resolve(given: Mapping[str, Any], fields: type[Parameters] = Parameters) -> Parameters:
    """Check the given values, and take the others from the preset."""
    chosen = {name: value for name, value in given.items() if not is_unset(value)}
    preset = choose("preset", str(chosen.get("preset", "classroom")), PRESETS)
    if chosen.get("recipe") == "thesis":  # a recipe that means "exactly its settings" outranks the preset
        preset = {name: value for name, value in preset.items() if name not in ("vector_size", "min_count")}
    return validated(fields, preset | chosen, "parameter")


def is_unset(value: Any) -> bool:
    """The command line gives None as text."""
    return value is None or (isinstance(value, str) and value == "None")
