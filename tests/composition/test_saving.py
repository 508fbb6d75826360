import json
import shutil
import sys

import numpy as np
import pytest
import spacy

import w2s_helpers as w2s


def test_a_model_replaces_one_of_another_kind_and_outlives_its_folder(vectors_of, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    w2s.load_encoder().save(tmp_path)
    encoder = w2s.load_encoder(tmp_path)
    w2s.Composer(vectors_of(a=[1, 0])).save(tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "composer.json",
        "vectors.w2s",
        "learned.npz",
        "notes.txt",
    }
    assert w2s.load_composer(tmp_path).transform(["a"]).tolist() == [[1, 0]]
    encoder.save(tmp_path)
    np.testing.assert_array_equal(w2s.load_encoder(tmp_path).transform(["a"]), w2s.load_encoder().transform(["a"]))


@pytest.mark.parametrize("name", ["tqdm", "my_module", "blank:..my_module"])
def test_only_a_spacy_pipeline_is_loaded(vectors_of, tmp_path, monkeypatch, name):
    w2s.Composer(vectors_of(a=[1, 0])).save(tmp_path)
    about = json.loads((tmp_path / "composer.json").read_text())
    about["parameters"]["pipeline"] = name
    (tmp_path / "composer.json").write_text(json.dumps(about))
    (tmp_path / "my_module.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(w2s.InputError, match="not an installed spaCy pipeline"):
        w2s.load_composer(tmp_path)
    assert "my_module" not in sys.modules


def test_a_pipeline_that_is_a_folder_is_saved_too(vectors_of, tmp_path):
    nlp = spacy.blank("en")
    nlp.tokenizer.add_special_case("ab", [{"ORTH": "a"}, {"ORTH": "b"}])
    nlp.to_disk(tmp_path / "mine")
    w2s.Composer(vectors_of(a=[1, 0], b=[0, 2]), "sum", pipeline=tmp_path / "mine").save(tmp_path / "saved")
    shutil.rmtree(tmp_path / "mine")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    w2s.load_composer(moved).save(moved)
    assert w2s.load_composer(moved).transform(["ab"]).tolist() == [[1, 2]]
    shutil.rmtree(next(moved.glob("pipeline-*")))
    with pytest.raises(w2s.InputError, match="damaged or incomplete"):
        w2s.load_composer(moved)


def test_a_numpy_weight_is_saved(vectors_of, tmp_path):
    w2s.Composer(vectors_of(a=[1, 0], b=[0, 1]), "weighted", weight=np.float32(0.25)).save(tmp_path)
    assert w2s.load_composer(tmp_path).transform(["a b"]).tolist() == [[0.75, 0.25]]
