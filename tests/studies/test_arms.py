"""The settings that the studies compare."""

from recipes.studies.arms import arm
from tta_edit.data.load import load_paragraphs
from tta_edit.training.starting import SAMPLE


def test_the_arm_without_a_judge_has_more_candidates_and_leaves_the_judge_as_it_was(mutator):
    text = load_paragraphs(SAMPLE)[0].context
    before = mutator.candidates(text)
    with arm("no-judge") as unjudged:
        assert len(unjudged.candidates(text)) > len(before)
    assert mutator.candidates(text) == before


def test_the_arm_of_probes_has_no_other_edit(mutator):
    def sorts(one):
        (version,) = one.guarded(load_paragraphs(SAMPLE)[0], seed=0)
        return {edit.is_probe for mutation, *_ in version for edit in mutation.edits}

    with arm("probes") as probes:
        assert sorts(probes) == {True}
    assert sorts(mutator) == {True, False}
