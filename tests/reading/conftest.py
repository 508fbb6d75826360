import warnings

import pytest

import w2s_helpers as w2s
from w2s_helpers.machine.errors import InputWarning


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def read():
    """A file's sentences and the warnings about it, which must be the same from both loaders."""

    def noting(load, path, options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = load(path, **options)
        return result, sorted(str(each.message) for each in caught if each.category is InputWarning)

    def by_both(path, **options):
        corpus, notes = noting(w2s.load_corpus, path, options)
        table, table_notes = noting(w2s.load_table, path, options)
        sentences = list(corpus.sentences())
        assert sentences == list(w2s.load_corpus(table["text"], tidy=False).sentences())
        assert notes == table_notes
        return [" ".join(words) for words in sentences], " ".join(notes)

    return by_both
