"""The book's exercises. They are checked here, so that a student's copy of a chapter gives no answer away."""

from . import bias, composition, languages, paraphrase, senses, words

EXERCISES = words.EXERCISES | composition.EXERCISES | paraphrase.EXERCISES
EXERCISES |= bias.EXERCISES | languages.EXERCISES | senses.EXERCISES
