"""The exercises of the appendix on bias."""

from ..exercises import Exercise, Number

EXERCISES: dict[str, Exercise] = {
    "smallest p": Number(
        1 / 20,
        "count the ways to choose three words out of six.",
        {1 / 720: "The order within a list does not matter.", 1 / 6: "That is for the toy, with two words in each."},
    ),
    "shrunk leans": Number(
        1.2 / (2.08 / 3) ** 0.5,
        "what happens to the standard deviation?",
        {0.0144: "The gap shrinks, but so does what it is divided by."},
    ),
}
