import itertools
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy

import w2s_helpers as w2s


def test_a_save_that_is_killed_at_any_step_leaves_a_whole_composer(vectors_of, tmp_path, monkeypatch):
    old = w2s.Composer(vectors_of(a=[1, 0], b=[1, 1]), "whitened").fit(["a", "b"])
    new = w2s.Composer(vectors_of(a=[0, 5], b=[2, 1]), "whitened").fit(["b"])
    folder = tmp_path / "saved"
    old.save(folder)
    (folder / "notes.txt").write_text("mine")
    moments, replace = [], Path.replace

    def replace_and_copy(path, target):
        """A copy of the folder is what a kill would leave, with no chance to tidy up."""
        replace(path, target)
        moments.append(shutil.copytree(folder, tmp_path / str(len(moments))))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_and_copy)
        new.save(folder)
    found = [w2s.load_composer(moment).transform(["a"]).tolist() for moment in moments]
    assert [rows for rows, _ in itertools.groupby(found)] == [each.transform(["a"]).tolist() for each in (old, new)]
    for moment in moments:
        old.save(moment)
        assert {path.name for path in moment.iterdir()} == {"composer.json", "vectors.w2s", "learned.npz", "notes.txt"}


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
