"""The settings of each method, and the recipes that fill them in. docs/methods.md says how those were tuned."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from ..contexts.window import Window
from ..machine.errors import InputError, unknown
from ..machine.jobs import cores

WEIGHTINGS = "raw", "tfidf", "pmi", "ppmi", "lmi"
_SMALL_CORPUS = range(50_000, 8_000_001)  # words; below, no setting helps, and above, the epochs cost too much

Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=10)]
Negatives = Annotated[int, Field(ge=1, le=100)]
Exponent = Annotated[float, Field(ge=-1, le=2)]
Switch = Annotated[int, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Names are gensim's where it has them, and defaults are the thesis's. `train` says what each means."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    vector_size: PositiveInt = 300
    min_count: PositiveInt = 100
    lowercase: bool = False
    lemmas: bool = False
    center: bool = False
    seed: NonNegativeInt = 0
    workers: int = Field(default=-1, validate_default=True)

    @field_validator("workers")
    @classmethod
    def _count_cores(cls, workers: int) -> int:
        if workers < 1 and workers != -1:
            raise InputError(f"The setting workers is a number of threads, or -1 for every core, not {workers}.")
        return cores() if workers == -1 else workers


class CountSettings(Settings):
    weighting: Any = "ppmi"  # for a user's function, the `Table` that it gave by the time that training begins
    smoothing: float = Field(default=1.0, gt=0, le=1)
    shift: float = Field(default=1.0, ge=1)
    sample: Share = 0.0
    max_contexts: PositiveInt | None = None
    reduction: Literal["svd", "nmf", "lda"] | None = "svd"
    singular_exponent: float = Field(default=1.0, ge=0, le=2)

    @field_validator("weighting")
    @classmethod
    def _name_or_function(cls, weighting: Any) -> Any:
        if not callable(weighting) and str(weighting) not in WEIGHTINGS:
            raise unknown("weighting", weighting, WEIGHTINGS)
        return weighting


class GloveSettings(Settings):
    epochs: PositiveInt = 15
    alpha: Rate = 0.05
    x_max: PositiveFloat = 100


class SkipGramSettings(Settings):
    """Those of all the methods that learn by negative sampling."""

    epochs: PositiveInt = 5
    negative: Negatives = 5
    ns_exponent: Exponent = 0.75
    sample: Share = 1e-3
    alpha: Rate = 0.025
    min_alpha: Share = 1e-4


class KernelSettings(SkipGramSettings):
    """Those of our own skip-gram, which can do more than gensim's."""

    add_contexts: bool = False
    start: Any = None  # a row for each word by the time that training begins
    keep_words: bool | None = None


class SentenceSettings(SkipGramSettings):
    negative: Negatives = 11  # with the true word, two full groups of the kernel
    ns_exponent: Exponent = 0.5
    alpha: Rate = 0.2


class GensimSettings(SkipGramSettings):
    sg: Switch = 1
    hs: Switch = 0
    negative: int = Field(default=5, ge=0, le=100)


class CbowSettings(GensimSettings):
    sg: Switch = 0


SETTINGS: dict[str, type[Settings]] = {
    "skipgram": KernelSettings,
    "gensim": GensimSettings,
    "cbow": CbowSettings,
    "sent2vec": SentenceSettings,
    "blend": SkipGramSettings,
    "count": CountSettings,
    "glove": GloveSettings,
}


def _thesis(*_: object) -> dict[str, Any]:
    return {}


def _tuned(method: str, context: object, words: int) -> dict[str, Any]:
    """The best on the development sets for 10 million words and more."""
    settings: dict[str, Any] = {"min_count": 10, "lowercase": True}
    if method == "count":
        return settings | {"smoothing": 0.75, "singular_exponent": 0.5}
    if method == "glove":
        return settings | {"x_max": 10, "center": True}
    # A larger corpus can spare more of its common words, which costs nothing in quality and saves much time.
    settings |= {"center": True, "sample": _sample(1e-5, 1000 / words, 1e-4)}
    if method != "sent2vec":  # the fewer pairs a context gives each word, the larger each step should be
        settings["alpha"] = 0.1 if not isinstance(context, Window) else 0.075 if context.window <= 2 else 0.05
    return settings


def _small(method: str, context: object, words: int) -> dict[str, Any]:
    """Five passes over little text leave all vectors pointing one way. Many gentle ones do not."""
    settings = _tuned(method, context, words)
    if "sample" in settings:
        settings |= {"epochs": min(max(15, 20_000_000 // words), 30), "sample": _sample(1e-4, 60 / words, 1e-3)}
    if "alpha" in settings:
        settings["alpha"] /= 2
    if method == "skipgram" and type(context) is Window:
        settings["add_contexts"] = True
    return settings


def _adapted(method: str, context: object, words: int) -> dict[str, Any]:
    """Many small steps follow the text, where a few large ones would follow the seed."""
    epochs = min(max(5, 10_000_000 // words), 20)
    return _tuned(method, context, words) | {"alpha": 0.0125, "sample": 1e-4, "epochs": epochs}


def _sample(least: float, value: float, most: float) -> float:
    """Within limits, and to one digit."""
    return float(f"{min(max(least, value), most):.0e}")


RECIPES: dict[str, Any] = {"thesis": _thesis, "tuned": _tuned, "small": _small, "adapted": _adapted}


def suitable_recipe(method: str, words: int, adapts: bool) -> str:
    """The name of the default recipe for a corpus of so many words."""
    if adapts:
        return "adapted"
    return "small" if issubclass(SETTINGS[method], SkipGramSettings) and words in _SMALL_CORPUS else "tuned"
