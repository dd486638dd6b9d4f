import numpy as np
import pytest
import spacy
from checklist.perturb import Perturb
from checklist.pred_wrapper import PredictorWrapper
from checklist.test_types import INV

from tta_edit import InputError
from tta_edit.integrations.checklist import TagTeamPerturbation


def failures(test, verdict):
    predict = PredictorWrapper.wrap_softmax(lambda texts: np.eye(2)[[int(verdict(text)) for text in texts]])
    test.run(predict, overwrite=True, verbose=False)
    return len(test.fail_idxs())


def test_the_example(run_example):
    assert failures(run_example("CheckList")["test"], lambda text: "film" in text or "movie" in text) == 0


def test_an_invariance_test_catches_a_model_that_learnt_by_heart(eager, review, paragraph):
    cases = Perturb.perturb([review, "Ok.", paragraph], TagTeamPerturbation(eager, seed=0), n=4)
    assert [(case[0], len(set(case))) for case in cases.data] == [(review, 5), (paragraph, 5)]
    assert failures(INV(**cases), lambda text: text == review) == 1
    assert failures(INV(**cases), lambda text: "Varnholm" in text) == 0


def test_docs_and_meta(eager, paragraph):
    cases = Perturb.perturb([spacy.blank("en")(paragraph)], TagTeamPerturbation(eager, seed=0), meta=True)
    ((_, *texts),), ((_, *edit_lists),) = cases.data, cases.meta
    assert len(texts) == 3
    for text, edits in zip(texts, edit_lists, strict=True):
        assert edits
        assert all(edit["kind"] != "distractor" for edit in edits)
        assert all(edit["text"] in text for edit in edits if "to" not in edit)


def test_pairs_are_refused(eager, review):
    with pytest.raises(InputError, match="tuple"):
        Perturb.perturb([(review, "Why?")], TagTeamPerturbation(eager))
