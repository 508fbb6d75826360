from ..corpora import language as _language  # FORWARD
from .texts import common_words as common_words  # FORWARD


def warn_if_foreign(texts, common, reader, language="en"):  # type: ignore[no-untyped-def]  # FORWARD
    return _language.warn_if_foreign(texts, reader, language, common)  # FORWARD
