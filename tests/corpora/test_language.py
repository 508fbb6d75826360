"""Which texts are in another language. The examples are model-labelled."""

import pandas as pd
import pytest

import w2s_helpers as w2s
from w2s_helpers.corpora.language import foreign_rows, warn_if_foreign
from w2s_helpers.machine.downloads import fetch, nltk_corpus
from w2s_helpers.machine.errors import InputWarning

FOREIGN = [
    "Meine Karte wurde gestern wieder abgelehnt.",
    "Je ne trouve plus mon mot de passe.",
    "¿Por qué todavía no ha llegado mi reembolso?",
    "No me llega el color de la foto.",
    "Non riesco ad aprire il conto dalla mia app.",
    "IK HEB MIJN PAKKET NOG NIET ONTVANGEN",
    ["não", "consigo", "entrar", "na", "minha", "conta"],
    "Карта не работает.",
    "我的订单还没有到。",
]
ENGLISH = [
    "card declined",
    "Payment I didn’t make",
    "Maria de los Santos van der Berg",
    "Flight to Rio de Janeiro via Los Angeles",
    "ERR_DE_4471 la-22/es.log www.de.la",
    "omg lol brb",
    "naproxen sertraline lisinopril",
    "OIL PRICES FALL AS DEMAND SLOWS",
    "Is the café serving crème brûlée?",
    "¯\\_(ツ)_/¯ 😀",
    "",
]


@pytest.fixture(params=[0, 3000], ids=["alone", "with a model's words"])
def common(request, wiki):
    return frozenset(wiki.index_to_key[: request.param])


def test_each_foreign_text_is_found_and_no_name_code_or_jargon(common):
    assert foreign_rows(FOREIGN + ENGLISH, "en", common) == list(range(len(FOREIGN)))


def test_the_message_counts_them_however_few_they_are(common):
    texts = ["Where has my parcel gone?"] * 4997 + FOREIGN[:3]
    with pytest.warns(InputWarning, match="3 of 5,000 texts, such as 'Meine Karte.*another language than that of it"):
        assert warn_if_foreign(texts, "it", "en", common)
    assert not warn_if_foreign(ENGLISH, "it", "en", common)


def test_another_language_may_be_the_models_own():
    assert foreign_rows([FOREIGN[0], "I have not been able to find my card", FOREIGN[-2]], "de") == [1, 2]
    assert foreign_rows([FOREIGN[-2], "iPhone 12"], "ru") == []
    assert foreign_rows(FOREIGN[:1], "en", frozenset("meine wurde gestern wieder".split())) == []
    assert foreign_rows(FOREIGN, "xx") == []


def test_real_messages_raise_no_alarm(real_data, common):
    assert foreign_rows(pd.read_csv(fetch("banking77/train.csv"))["text"].tolist(), "en", common) == []


@pytest.mark.parametrize("name", ["English", "Finnish_Suomi", "Welsh_Cymraeg", "Zulu", "Spanish_Espanol"])
def test_a_corpus_knows_whether_it_is_english(name):
    corpus = w2s.load_corpus([nltk_corpus("udhr").raw(f"{name}-Latin1")])
    assert corpus.is_english == (name == "English") != corpus.has_wrong_parser


def test_english_without_its_stop_words_is_english(brown):
    stop_words = set(nltk_corpus("stopwords").words("english"))
    texts = [[word for word in words if word not in stop_words] for words in brown.sample(3000).sentences(True)]
    assert w2s.load_corpus(texts).is_english
