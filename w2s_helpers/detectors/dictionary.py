"""How two words are related, by the part of WordNet and the short thesaurus that the detector's weights hold."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from ..compose.setup import unpacked

Entry = tuple[str, ...]  # what to look a word up as: itself, and perhaps a phrase such as "give_up"

# Each table links one of these to another: headwords, WordNet's senses and fields of nouns, the thesaurus's groups.
TABLES: tuple[str, ...] = "senses", "fields", "derived", "defined", "broader", "similar", "opposed"
TABLES += "groups", "rival groups", "opposed groups"
FROM_WORDNET: tuple[str, ...] = "synonym", "sibling", "same field", "broader", "similar", "opposite", "nearly opposite"
FROM_WORDNET += "derived", "defined"


class Dictionary:
    """`arrays` are those that tools/paraphrase_dictionary.py makes."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._rows = {word: row for row, word in enumerate(unpacked(arrays["headwords"]))}
        self._forms = {form: bases for form, *bases in map(str.split, unpacked(arrays["forms"]))}
        self.tables = {}
        for name in TABLES:
            starts = np.append(0, np.cumsum(arrays[f"{name} lengths"], dtype=np.int64))
            cells = arrays[f"{name} weights"] / np.float32(255), arrays[f"{name} columns"], starts
            self.tables[name] = sparse.csr_array(cells, tuple(arrays[f"{name} shape"]))

    def __contains__(self, word: str) -> bool:
        return word in self._rows or word in self._forms

    def base(self, word: str) -> str:
        """The commonest word that it can be a form of, which may be itself: "mice" is "mouse", and "pass" is "pass"."""
        return self._forms.get(word, [word])[0]

    def relations(self, first: Sequence[Entry], second: Sequence[Entry]) -> dict[str, np.ndarray]:
        """For each relation, how strongly it holds between each entry of `first` and each of `second`, from 0 to 1.

        A relation between rare senses is a weak one.
        """
        tables = self.tables
        words = [self._headwords(entries) for entries in (first, second)]
        senses = [side @ tables["senses"] for side in words]
        broader = [side @ tables["broader"] for side in senses]
        similar = [side @ tables["similar"] for side in senses]
        groups = [side @ tables["groups"] for side in words]
        fields = [side @ tables["fields"] for side in words]
        products = {
            "synonym": senses[0] @ senses[1].T,
            "sibling": broader[0] @ broader[1].T,
            "same field": fields[0] @ fields[1].T,
            "broader": broader[0] @ senses[1].T + senses[0] @ broader[1].T,
            "similar": similar[0] @ (senses[1] + similar[1] / 2).T,
            "opposite": senses[0] @ tables["opposed"] @ senses[1].T,
            "nearly opposite": (senses[0] + similar[0]) @ tables["opposed"] @ (senses[1] + similar[1]).T,
            "derived": words[0] @ tables["derived"] @ words[1].T,
            "defined": words[0] @ tables["defined"] @ words[1].T + words[0] @ (words[1] @ tables["defined"]).T,
            "listed synonym": groups[0] @ groups[1].T,
            "listed rival": groups[0] @ tables["rival groups"] @ groups[1].T,
            "listed opposite": groups[0] @ tables["opposed groups"] @ groups[1].T,
        }
        return {name: product.toarray().clip(max=1) for name, product in products.items()}

    def _headwords(self, entries: Sequence[Entry]) -> sparse.csr_array:
        """A row for each entry, with a 1 for every headword that it can be a form of."""
        columns: list[int] = []
        starts = [0]
        for entry in entries:
            bases = {base for word in entry for base in self._forms.get(word, [word])}
            columns += sorted(self._rows[base] for base in bases if base in self._rows)
            starts.append(len(columns))
        cells = np.ones(len(columns), np.float32), np.array(columns, int), starts
        return sparse.csr_array(cells, (len(entries), len(self._rows)))
