"""Other people's results, as Hashempour (2018) prints them. None of these was measured here."""

import pandas as pd

from ..machine.errors import choose

_WORDS = [
    ("BOW2", "BNC, 100M words", 0.69, 0.50, 0.38, "Table 5.3"),
    ("FastText2", "BNC, 100M words", 0.69, 0.42, 0.32, "Table 5.3"),
    ("DEPS", "BNC, 100M words", 0.54, 0.18, 0.27, "Table 5.3"),
    ("BOW2", "Wikicorpus, 600M words", 0.79, 0.60, 0.40, "Table 5.5"),
    ("DEPS", "Wikicorpus, 600M words", 0.59, 0.18, 0.31, "Table 5.5"),
]
_PHRASES = [
    ("BOW2", "Levy and Goldberg's vectors", 0.47, 0.34, 0.45, "Table 5.6"),
    ("BOW5", "Levy and Goldberg's vectors", 0.48, 0.35, 0.46, "Table 5.6"),
    ("DEPS", "Levy and Goldberg's vectors", 0.45, 0.35, 0.40, "Table 5.6"),
    *((model, "Wikicorpus, 600M words", 0.48, None, None, "Table 5.7") for model in ("BOW2", "BOW5")),
    ("DEPS", "Wikicorpus, 600M words", 0.32, None, None, "Table 5.7"),
    *((model, "Wikicorpus, 600M words", 0.48, None, None, "Table 5.7") for model in ("FastText2", "FastText5")),
]
_MSRP = [
    ("Mihalcea et al. (2006), tf-idf", "unsupervised", 0.654, 0.753),
    ("Hassan (2011), ESA", "unsupervised", 0.670, 0.793),
    ("Kozareva and Montoyo (2006)", "supervised", 0.766, 0.796),
    ("Hassan (2011), LSA", "unsupervised", 0.688, 0.799),
    ("Rus et al. (2008)", "unsupervised", 0.706, 0.805),
    ("Mihalcea et al. (2006), MCS", "unsupervised", 0.703, 0.813),
    ("Islam and Inkpen (2007)", "unsupervised", 0.726, 0.813),
    ("Hassan (2011), SSA", "unsupervised", 0.725, 0.814),
    ("Qiu et al. (2006)", "supervised", 0.720, 0.816),
    ("Zia and Wasif (2012)", "supervised", 0.747, 0.818),
    ("Milajevs et al. (2014), added vectors", "unsupervised", 0.730, 0.820),
    ("Blacoe and Lapata (2012)", "supervised", 0.730, 0.823),
    ("Fernando and Stevenson (2008)", "unsupervised", 0.741, 0.824),
    ("Finch et al. (2005)", "supervised", 0.750, 0.827),
    ("Das and Smith (2009)", "supervised", 0.761, 0.827),
    ("Wan et al. (2006)", "supervised", 0.756, 0.830),
    ("Socher et al. (2011)", "supervised", 0.768, 0.836),
    ("Madnani et al. (2012), translation metrics", "supervised", 0.774, 0.841),
    ("Wang et al. (2016)", "supervised", 0.784, 0.847),
    ("He et al. (2015)", "supervised", 0.786, 0.847),
    ("Filice et al. (2015)", "supervised", 0.791, 0.852),
    ("Cheng and Kartsaklis (2015)", "supervised", 0.786, 0.853),
    ("Ji and Eisenstein (2013), TF-KLD", "supervised, transductive", 0.804, 0.859),
]
_TABLES = {
    "words": (_WORDS, ["model", "corpus", "wordsim353-sim", "wordsim353-rel", "simlex999", "source"]),
    "phrases": (_PHRASES, ["model", "corpus", "sum", "product", "concat", "source"]),
    "msrp": (
        [(*row, "Table 4.4") for row in _MSRP]
        + [("Hashempour (2018), FastText mean, 600M words", "threshold only", None, 0.81, "Table 5.9")],
        ["system", "supervision", "accuracy", "f1", "source"],
    ),
}


def published(topic: str) -> pd.DataFrame:
    """The published scores for "words", "phrases" (Mitchell and Lapata's task) or "msrp".

    `topic` is one of those three.

    Example:
        w2s.tables.published("words")
    """
    rows, columns = choose("published table", topic, _TABLES)
    table = pd.DataFrame(rows, columns=columns).set_index(columns[:2])
    return table.assign(source="Hashempour (2018), " + table["source"])
