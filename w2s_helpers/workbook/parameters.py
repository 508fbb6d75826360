"""Every parameter with its type, the presets that fill those left at None, and the cell that sets them."""

import ast
import difflib
import functools
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np
import pydantic.types
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, create_model

from ..machine.errors import InputError, choose, validated

T = TypeVar("T")

MOST_ITEMS = 100_000  # in one parameter
FILE_OPTIONS = "encoding", "column", "format", "header", "sheet", "tidy"  # they say how the user's texts are read
WHERE = {"out", "workers", "scheduler"}  # they change no result


def _as_list(value: Any, is_free_text: bool = False) -> Any:
    """The command line gives text: "[2, 5]", "2,5" and "2" are all lists. Only brackets make a list of free text."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    bracketed = re.fullmatch(r"\s*\[((?:\"[^\"]*\"|[^][])*+)\]\s*", value)
    if (is_free_text and not bracketed) or files_named(value):
        return [value] if value else []
    items = re.findall(r"""\s*(?:"(.*?)"|'(.*?)'|([^,]*[^,\s]))\s*(?:,|$)""", bracketed[1] if bracketed else value)
    return ["".join(item) for item in items]


def _as_bool(value: Any) -> Any:
    return {"true": True, "false": False}.get(str(value).lower(), value)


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
FreeTexts = Annotated[list[str], BeforeValidator(functools.partial(_as_list, is_free_text=True))]


class Parameters(BaseModel):
    """docs/reference.md describes each."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    preset: str = "classroom"
    corpus: str = "nltk-prose"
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

    vectors: Many[str] = ["googlenews-sample"]
    vector_limit: Count | None = None
    benchmarks: Many[str] = []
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
    parallel_files: Annotated[Many[str], Field(max_length=3)] = []
    compositions: Annotated[Many[str], Field(min_length=1)] = ["mean", "sif", "whitened", "structured"]
    transformer: bool = False
    teacher: str | None = None

    file: str | None = None
    by: str | None = None
    poles: Many[str] = []
    queries: str | None = None

    save_vectors: bool = False
    workers: PositiveInt | None = None
    scheduler: str | None = None
    out: str | None = None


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
        "corpus": "wikipedia-100m",
        "words": 100_000_000,
        "small_words": 3_000_000,
        "sizes": [1_000_000, 3_000_000, 10_000_000],
        "probes": ["oil", "Batman", "Hogwarts", "Turing", "Florida", "driving", "not"],
        "second_recipe": "thesis",
        "second_models": ["DEPS", "FastText2"],  # and the narrowest window
        "dimensions": [25, 100, 300],
        "replicas": ["BOW2", "DEPS"],
        "seeds": [1, 2],
        "compositions": ["mean", "sif", "whitened", "structured", "paragraph"],
    },
}


def with_own(types: Mapping[str, Any]) -> type[Parameters]:
    """The parameters of a notebook that has some of its own. Left unset, a list is empty and the others are None."""
    fields: dict[str, Any] = {}
    for name, kind in types.items():
        if kind is list or get_origin(kind) is list:
            lists = {list: Many[str], list[str]: FreeTexts}
            fields[name] = lists.get(kind, Annotated[kind, BeforeValidator(_as_list)]), []
        elif bool in get_args(kind):  # such as `str | bool`, where "False" would pass for text
            fields[name] = Annotated[kind, BeforeValidator(_as_bool)], None
        else:
            fields[name] = kind, None
    return create_model("Parameters", __base__=Parameters, **fields)


def resolve(given: Mapping[str, Any], fields: type[Parameters] = Parameters) -> Parameters:
    """Check the given values, and take the others from the preset."""
    chosen = {name: plain(name, value) for name, value in given.items() if is_set(value)}
    preset = choose("preset", str(chosen.get("preset", "classroom")), PRESETS)
    if chosen.get("recipe") == "thesis":  # a recipe that means "exactly its settings" outranks the preset
        preset = {name: value for name, value in preset.items() if name not in ("vector_size", "min_count")}
    return validated(fields, preset | chosen, "parameter")


def is_set(value: Any) -> bool:
    """The command line gives None as text."""
    return value is not None and not (isinstance(value, str) and value == "None")


def plain(name: str, value: Any) -> Any:
    """Paths as text, NumPy's numbers as Python's, and any kind of list as a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) != 1:
        return value
    if name in ("corpus", "file"):
        raise InputError(f"The parameter {name} is a name or a path: save the texts to a file, and name that.")
    items = [plain(name, item) for item in islice(value, MOST_ITEMS + 1)]
    if len(items) > MOST_ITEMS:
        raise InputError(f"The parameter {name} has over {MOST_ITEMS:,} items.")
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def files_named(value: Any) -> list[Path]:
    """The files and folders that a value, or a list of values, names."""
    if isinstance(value, list):
        return [path for item in value for path in files_named(item)]
    path = os.path.expanduser(value) if isinstance(value, str) else ""  # noqa: PTH111 (pathlib may raise on free text)
    return [Path(path).resolve()] if os.path.exists(path) else []  # noqa: PTH110


def _parsed(cell: str) -> ast.Module:
    with suppress(SyntaxError):
        return ast.parse(re.sub(r"(?m)^[%!].*", "", cell))  # without IPython's magics
    return ast.parse("")


def _assignments(cell: str) -> dict[str, Any]:
    """The names that a cell sets, with their values where those are spelled out."""
    found: dict[str, Any] = {}
    for line in _parsed(cell).body:
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            name = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
            found[name] = None
            with suppress(ValueError):
                found[name] = ast.literal_eval(line.value)
    return found


class Notebook:
    """What a notebook's file says of its parameters."""

    def __init__(self, path: Path) -> None:
        content = json.loads(path.read_bytes())
        cells = [cell for cell in content["cells"] if cell["cell_type"] == "code"]
        self.code = ["".join(cell["source"]) for cell in cells]
        tagged = ["".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", ())]
        self.defaults = _assignments("\n".join(tagged))
        self.own_types: dict[str, Any] = {}
        for node in (node for cell in self.code if "start(" in cell for node in ast.walk(_parsed(cell))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("w2s.start", "start"):
                self.own_types |= {word.arg: _type(word.value) for word in node.keywords if word.arg}
        self.takes = {*self.defaults, *self.own_types, *content["metadata"].get("more_parameters", ())}
        if "encoding" in self.takes:  # it reads the user's texts
            self.takes.update(FILE_OPTIONS)


def _type(expression: ast.expr) -> Any:
    try:
        return eval(ast.unparse(expression), dict(vars(pydantic.types)))
    except NameError:  # it is neither built in nor pydantic's, so only the notebook can check its values
        return Any


class _ParametersCell:
    """The variables that the parameters cell set. Later cells may reuse their names, as in `for seed in range(6)`.

    At first they are all that the namespace holds. A cell that sets most of them is the parameters cell, run again.
    """

    def __init__(self, namespace: dict[str, Any], fields: type[Parameters]) -> None:
        self.namespace = namespace
        self.fields = fields.model_fields
        self.values = _variables(namespace, namespace)
        self.being_set: Iterable[str] = ()
        namespace["get_ipython"]().events.register("pre_run_cell", self._before_cell)

    def _before_cell(self, cell: Any) -> None:
        parameters = self.read().keys() & self.fields
        names = _assignments(re.split(r"(?m)^.*start\(", cell.raw_cell)[0]).keys()
        if cell.raw_cell.startswith("# Parameters\n"):  # papermill puts this cell after it
            self.being_set = names
        elif len(names & parameters) > len(parameters) / 2:
            self.values, self.being_set = {}, names

    def read(self) -> dict[str, Any]:
        self.values |= _variables(self.namespace, self.being_set)
        self.being_set = ()
        return self.values


def _variables(namespace: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Without modules, functions and IPython's own."""
    found = {name: namespace[name] for name in names if name in namespace and name[0].islower()}
    return {name: value for name, value in found.items() if not callable(value) and not isinstance(value, ModuleType)}


def parameters_in(
    namespace: dict[str, Any], fields: type[Parameters], earlier: dict[str, Any] | None, is_ours: bool
) -> dict[str, Any]:
    """Those that a notebook or a script sets. `earlier` are those of its last run, if it has had one."""
    if "get_ipython" in namespace:
        if "_parameters_cell" not in namespace:
            namespace["_parameters_cell"] = _ParametersCell(namespace, fields)
        variables = namespace["_parameters_cell"].read()
    elif earlier is None:
        variables = _variables(namespace, namespace)
    else:  # a script has no cells, but may change the parameters that it began with
        variables = dict(earlier)
        for name in earlier.keys() & namespace:
            with suppress(InputError):  # the name is in other use now, as after `corpus = run.load_corpus()`
                resolve({name: namespace[name]}, fields)
                variables[name] = namespace[name]
    given = {name: value for name, value in variables.items() if name in fields.model_fields}
    for name in sorted(variables.keys() - given):  # papermill only warns of a misspelling, and runs the default
        near = difflib.get_close_matches(name, fields.model_fields if is_ours else given, n=1, cutoff=0.75)
        if near and not re.match(rf"{near[0]}[_\d]", name):  # corpus_b is meant as another variable
            raise InputError(f"Unknown parameter {name!r}: did you mean {near[0]!r}? If not, give start its type.")
    return given
