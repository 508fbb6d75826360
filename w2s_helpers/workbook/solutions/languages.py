"""The exercises of the appendix other_languages."""

import math

from ..exercises import Exercise, Number

EXERCISES: dict[str, Exercise] = {
    "turned cosine": Number(
        0.945 / math.sqrt(1.01 * 1.0125),
        "a rotation changes no angle, and Katze lands on cat.",
        {-0.356: "That is before the rotation.", 1: "Hund lands on dog, not on cat."},
    ),
    "pairs for a rotation": Number(
        100,
        "the toy needed two: with one alone, the plane could still be mirrored.",
        {99: "The last direction could still be mirrored.", 10_000: "R has so many numbers, but a pair gives 100."},
        decimals=0,
    ),
}
