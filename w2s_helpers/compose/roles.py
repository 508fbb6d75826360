"""Who does what to whom, under the labels of spaCy's English, of its German (TIGER) and of Universal Dependencies."""

from collections.abc import Iterator

from ..corpora import pipelines
from ..corpora.source import Sentence
from ..errors import MissingDataError

DOER, UNDERGOER = range(2)

_ROLES = {
    "nsubj": DOER,
    "obl:agent": DOER,
    "nsubjpass": UNDERGOER,
    "nsubj:pass": UNDERGOER,
    "dobj": UNDERGOER,
    "obj": UNDERGOER,
    "attr": UNDERGOER,
    # The object of a preposition, where it hangs from the verb.
    "obl": UNDERGOER,
    "obl:arg": UNDERGOER,
    "obl:mod": UNDERGOER,
    # German: the accusative, the dative, and what the subject is said to be.
    "oa": UNDERGOER,
    "da": UNDERGOER,
    "pd": UNDERGOER,
}
_GERMAN_PASSIVE = set(
    "werde wirst wird werden werdet wurde wurdest wurden wurdet würde würden worden".split()
)  # the forms of the auxiliary


def require_roles(pipeline: str) -> None:
    """Refuse a pipeline whose parser would find no subjects or objects that we know by name."""
    if pipeline == pipelines.ENGLISH:
        return
    nlp = pipelines.parser(pipeline)
    labels = set(nlp.pipe_labels.get("parser", ()))
    if not labels:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} has no dependency parser, so it finds no roles: set pipeline to a trained"
            " one for its language, or use another composition."
        )
    if not labels & {"nsubj", "sb"} or not labels & {"dobj", "obj", "oa"}:
        raise MissingDataError(
            f"The spaCy pipeline {pipeline!r} labels subjects and objects in a way that is not known here, so it finds"
            " no roles: use one with the labels of Universal Dependencies, or another composition."
        )


def participants(sentence: Sentence) -> Iterator[tuple[int, int, int]]:
    """Places of (verb, participant), and the role. A passive gives those of its active.

    So "laughed at Mary" and "Mary was laughed at" agree.
    """
    heads, labels = sentence.heads, sentence.labels
    for word, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if label == "sb":
            verb, is_passive = _german_main_verb(sentence, head)
            yield verb, word, UNDERGOER if is_passive else DOER
        elif label in _ROLES:
            yield _german_main_verb(sentence, head)[0], word, _ROLES[label]
        elif label == "pobj":
            is_agent = sentence.tokens[head].lower() == "by"
            yield heads[head], word, DOER if is_agent else UNDERGOER
        elif label == "nk" and sentence.tags[head].startswith("APPR") and sentence.tags[word] in ("NN", "NE", "PPER"):
            yield _german_main_verb(sentence, heads[head])[0], word, DOER if labels[head] == "sbp" else UNDERGOER


def _german_main_verb(sentence: Sentence, verb: int) -> tuple[int, bool]:
    """And whether it is passive. In German trees the subject hangs from the auxiliary, above the main verb."""
    is_passive = False
    while sentence.tags[verb].startswith(("VA", "VM")):
        below = [word for word, head in enumerate(sentence.heads) if head == verb and sentence.labels[word] == "oc"]
        if not below or below[0] == verb:
            break
        is_passive = sentence.tokens[verb].lower() in _GERMAN_PASSIVE and sentence.tags[below[0]] == "VVPP"
        verb = below[0]
    return verb, is_passive
