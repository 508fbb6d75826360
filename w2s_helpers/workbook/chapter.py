"""`w2s.start`, and the one face that it gives a notebook for its parameters, inputs, training, results and checks."""

import functools
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd

from ..corpora.pipelines import language
from ..machine.display import show_errors_briefly, show_warnings_with
from ..machine.errors import InputError, InputWarning, warn
from ..plots.style import LOOK
from ..released.chapter_methods import ReleasedMethods
from .choices import Choices
from .declared import Declared, declared_parameters, refuse_misspellings
from .exercises import answer_digest as answer_digest
from .inputs import check_inputs
from .loader import Loader
from .marker import Marker
from .measures import quote
from .parameters import Parameters, with_own
from .recorder import Recorder
from .trainer import Trainer


def start(name: str, namespace: Mapping[str, Any], **own: Any) -> "Chapter":
    """Check a notebook's parameters, fill in the preset's, and return the run. Call it after the parameters cell.

    Args:
        name: the notebook's, under which its record is kept.
        namespace: `globals()`. If this cell runs again, only the parameters cell can change a parameter.
        own: the types of any parameters that this notebook alone has. Left at None, a list is empty.

    >>> run = start("mine", {"preset": "demo", "topics": "2,5"}, topics=list[int])
    >>> run.corpus, run.topics
    ('brown', [2, 5])
    """
    pd.options.display.html.use_mathjax = False
    pd.options.display.max_colwidth = 200
    pd.options.display.precision = 3
    mpl.rcParams.update(LOOK)
    show_errors_briefly()
    if hidden := sorted(own.keys() & {*dir(Chapter), "given", "english"}):
        raise InputError(f"A parameter cannot be called {hidden[0]}, since run.{hidden[0]} means something else.")
    runs = {variable: value for variable, value in namespace.items() if isinstance(value, Chapter)}
    earlier = max((run._declared for run in runs.values()), key=lambda found: found.history_length, default=None)
    fields = with_own(own)
    refuse_misspellings(namespace.get("In", []), fields.model_fields)
    declared = declared_parameters(namespace, fields, earlier, runs)
    run = Chapter(name, declared.values, fields)
    run._declared = declared
    if declared.ignored:
        kept = ", ".join(f"{field} = {declared.values.get(field)!r}" for field in declared.ignored)
        warn(f"The run keeps {kept}. To change a parameter, set it with the others in the parameters cell.")
    return run


def _done_by(part: str, method: Callable[..., Any]) -> Any:
    """A method of `Chapter` that one of its parts carries out, with that part's signature and help."""

    @functools.wraps(method)
    def forward(self: "Chapter", *arguments: Any, **options: Any) -> Any:
        return method(getattr(self, part), *arguments, **options)

    return forward


class Chapter(ReleasedMethods):
    """Parameters are attributes: `run.probes`. Nothing is written unless the parameter `out` names a folder."""

    def __init__(self, name: str, given: dict[str, Any], fields: type[Parameters] = Parameters) -> None:
        self.name = name
        self.given = given
        self._declared = Declared(given)
        self._choices = Choices(given, fields)
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # they come again when a file is used
            check_inputs(self._choices.parameters)
        self._choices.use(*given)
        out = self._choices["out"]
        self._recorder = Recorder(name, Path(out).expanduser() if out else None, self._choices.used)
        show_warnings_with(self._recorder.note)
        self._loader = Loader(self._choices, self._recorder)
        self._trainer = Trainer(self._choices, self._loader, self._recorder)
        self._marker = Marker(self._trainer)
        self.english = self._loader.english
        self.language = language(self._choices.parameters.pipeline)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._choices.fields.model_fields:
            raise AttributeError(f"No parameter {name!r}")
        return self._choices[name]

    def __repr__(self) -> str:
        return f"{self.name}, with the {self.preset} preset"

    load_corpus = _done_by("_loader", Loader.load_corpus)
    load_table = _done_by("_loader", Loader.load_table)
    samples = _done_by("_loader", Loader.samples)
    load_vectors = _done_by("_loader", Loader.load_vectors)
    available = _done_by("_loader", Loader.available)
    own_benchmarks = _done_by("_loader", Loader.own_benchmarks)
    probes_in = _done_by("_loader", Loader.probes_in)

    train = _done_by("_trainer", Trainer.train)
    composers = _done_by("_trainer", Trainer.composers)

    record = _done_by("_recorder", Recorder.record)
    scores = _done_by("_recorder", Recorder.scores)
    table = _done_by("_recorder", Recorder.table)
    timing = _done_by("_recorder", Recorder.timing)
    figure = _done_by("_recorder", Recorder.figure)
    keep_table = _done_by("_recorder", Recorder.keep_table)
    keep_vectors = _done_by("_recorder", Recorder.keep_vectors)
    keep_encoder = _done_by("_recorder", Recorder.keep_encoder)
    keep = _done_by("_recorder", Recorder.keep)
    keep_file = _done_by("_recorder", Recorder.keep_file)
    optional = _done_by("_recorder", Recorder.optional)
    answer = _done_by("_recorder", Recorder.answer)
    stop = _done_by("_recorder", Recorder.stop)
    quote = staticmethod(quote)

    check = _done_by("_marker", Marker.check)
