import w2s_helpers as w2s


def treebank(path, *words):
    rows = (f"{n}\t{form}\t_\tX\t_\t_\t{head}\t{label}\t_\t_\n" for n, (form, head, label) in enumerate(words, 1))
    path.write_text("\n".join(["".join(rows)] * 2), "utf-8")
    return path


def arcs(corpus):
    pairs = w2s.pairs(corpus, w2s.Dependency()).to_numpy().tolist()
    return [f"{head} {context}" for head, context in pairs if not context.endswith("-1")]


def test_the_longest_phrase_wins_and_none_crosses_a_comma():
    corpus = w2s.load_corpus(["A hot dog stand is hot, dog is hot dog"], phrases=["hot dog", "Hot dog stand"])
    assert list(corpus.sentences()) == [["A", "hot_dog_stand", "is", "hot", "dog", "is", "hot_dog"]]


def test_a_treebank_keeps_its_trees(tmp_path):
    words = [("big", 3, "size"), ("ice", 3, "part"), ("cream", 4, "doer"), ("melts", 0, "root")]
    corpus = w2s.load_corpus(treebank(tmp_path / "a.conllu", *words), phrases=["ice cream"])
    assert arcs(corpus) == ["ice_cream big/size", "melts ice_cream/doer"] * 2


def test_a_phrase_whose_words_are_apart_in_the_tree_makes_no_cycle(tmp_path):
    words = [("a", 3, "low"), ("b", 4, "high"), ("c", 2, "middle"), ("d", 0, "root")]
    corpus = w2s.load_corpus(treebank(tmp_path / "a.conllu", *words), phrases=["a b"])
    assert arcs(corpus) == ["a_b c/middle", "d a_b/high"] * 2


def test_a_parallel_corpus_keeps_its_translations(tmp_path):
    files = {"en": "yes\nno\nice cream melts", "fr": "oui\nnon\nglace fond", "links": "0-0\n\n2-1 1-0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    corpus = w2s.load_parallel(*(tmp_path / name for name in files), language="fr")
    pairs = w2s.pairs(w2s.load_corpus(corpus, phrases=["ice cream"]), w2s.Translation())
    assert pairs.to_numpy().tolist() == [["yes", "oui/fr"], ["ice_cream", "glace/fr"], ["melts", "fond/fr"]]
