"""What every method is given, and the settings that all of them take."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator

from ..machine.errors import InputError
from ..machine.jobs import cores

Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=10)]


class Settings(BaseModel):
    """Names and defaults are gensim's where it has them. A recipe overrides the defaults."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    vector_size: PositiveInt = 300
    min_count: PositiveInt = 100
    lowercase: bool = False
    lemmas: bool = False  # learn from base forms, and then give each written form a vector near its lemma's
    center: bool = False  # subtract the mean vector from every vector
    seed: NonNegativeInt = 0
    workers: int = Field(default=-1, validate_default=True)

    @field_validator("workers")
    @classmethod
    def _count_cores(cls, workers: int) -> int:
        if workers < 1 and workers != -1:
            raise InputError(f"The setting workers is a number of threads, or -1 for every core, not {workers}.")
        return cores() if workers == -1 else workers


class SkipGramSettings(Settings):
    """Those of all the methods that learn by negative sampling."""

    epochs: PositiveInt = 5
    negative: Annotated[int, Field(ge=1, le=100)] = 5
    ns_exponent: Annotated[float, Field(ge=-1, le=2)] = 0.75
    sample: Share = 1e-3
    alpha: Rate = 0.025
    min_alpha: Share = 1e-4


class BlendSettings(SkipGramSettings):
    """Only those that a user sets go to the parts, which otherwise keep their own."""
