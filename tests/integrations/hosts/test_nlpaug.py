import nlpaug.flow as naf
from nlpaug.augmenter.word import RandomWordAug

from tta_edit.integrations.nlpaug import TagTeamAug


def test_the_example(run_example):
    texts = run_example("nlpaug")["texts"]
    assert len(set(texts)) == 3
    assert all(isinstance(text, str) for text in texts)


def test_n_texts_are_distinct_and_repeatable(eager, review):
    augmenter = TagTeamAug(eager, seed=0)
    texts = augmenter.augment(review, n=4)
    assert len({review, *texts}) == 5
    assert augmenter.augment(review, n=4) != texts
    assert TagTeamAug(eager, seed=0).augment(review, n=4) == texts
    assert "distractor" not in augmenter.mutator.kinds


def test_texts_stay_in_step_with_their_labels(eager, review):
    augmenter = TagTeamAug(eager)
    edited, *others = augmenter.augment([f"  {review}\n", "", "Ok."], num_thread=2)
    assert edited == f"  {edited.strip()}\n" != f"  {review}\n"
    assert others == ["", "Ok."]
    assert augmenter.augment("Ok.", n=2) == ["Ok.", "Ok."]
    assert augmenter.augment("") == []


def test_first_or_last_in_a_flow(eager, review):
    delete = RandomWordAug(action="delete", aug_max=1)
    ours = TagTeamAug(eager, kinds=["swap"], seed=0)
    for flow in (naf.Sequential([ours, delete]), naf.Sequential([delete, naf.Sometimes([ours], aug_p=1)])):
        texts = flow.augment(review, n=2)
        assert len(texts) == 2
        for text in texts:
            assert len(text.split()) == len(review.split()) - 1
            assert set(text.split()) - set(review.split())
