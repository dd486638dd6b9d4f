import importlib
from collections import OrderedDict
from types import SimpleNamespace

import numpy as np
import pytest

from tta_edit import Budget, Mutator

pytestmark = pytest.mark.usefixtures("open_judge")


@pytest.fixture(scope="module")
def ours(eager, our_textattack):
    return our_textattack


@pytest.fixture(scope="module")
def host(ours):
    return importlib.import_module("textattack")


def attack(host, transformation, search, text, suspect):
    """Attacks a model that grows surer of class 1 with each of the suspect words that is gone."""

    class Model(host.models.wrappers.ModelWrapper):
        model = SimpleNamespace()

        def __call__(self, texts):
            gone = np.array([sum(word not in text for word in suspect) / len(suspect) for text in texts])
            return np.stack([1 - 0.6 * gone, 0.6 * gone], axis=1)

    constraints = host.constraints.pre_transformation
    goal = host.goal_functions.UntargetedClassification(Model())
    limits = [constraints.RepeatModification(), constraints.StopwordModification()]
    return host.Attack(goal, limits, transformation, search).attack(text, 0)


def test_the_example(ours, run_example):
    texts = run_example("TextAttack")["texts"]
    assert 1 <= len(texts) <= 3
    assert "The film is truly wonderful, and the actors quickly begin to shine." not in texts


def test_the_budget_holds_however_much_the_augmenter_asks_for(ours, host, eager, review):
    assert "distractor" not in ours.TagTeamTransformation(eager).mutator.kinds
    transformation = ours.TagTeamTransformation(eager, kinds=["swap"], seed=0)
    augmenter = host.augmentation.Augmenter(
        transformation, pct_words_to_swap=1, transformations_per_example=2
    )
    for text in augmenter.augment(review):
        pairs = zip(review.split(), text.split(), strict=True)
        assert 0 < sum(old != new for old, new in pairs if old != "an") <= int(0.3 * len(review.split()))


def check_indices(first, step):
    """A word that is not marked as modified is the first text's, and the map says which."""
    attributes = step.attack_attrs
    places, modified = attributes["original_index_map"].tolist(), attributes["modified_indices"]
    assert set() < attributes["newly_modified_indices"] <= modified
    present = [place for place in places if place != -1]
    assert len(set(present)) == len(present)
    assert set(present) | modified == set(range(step.num_words))
    for word, place in zip(first.words, places, strict=True):
        assert place == -1 or place in modified or step.words[place] == word
    return places


def test_word_indices_stay_true_along_a_chain(ours, host, eager, paragraph):
    transformation = ours.TagTeamTransformation(eager, seed=0)
    first = current = host.shared.AttackedText(paragraph)
    kinds = set()
    while steps := transformation(current):
        for step in steps:
            check_indices(first, step)
            edits = step.attack_attrs["tta_edit"].mutation.edits
            assert sum(edit.to is not None for edit in edits) <= eager.budget.reorders
            kinds |= {edit.kind for edit in edits}
        current = steps[len(steps) // 2]
    assert kinds == {"swap", "insert", "reorder"}


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("phrase", "The council built a harbor in 1851."),
        ("clause", "If it rains, we cancel."),
        ("adverb", "However, the mill closed in winter."),
        ("fold", "The mill closed in 1930. It was built in 1851."),
    ],
)
def test_word_indices_follow_a_move_that_mends_its_sentence(ours, host, form, text):
    mutator = Mutator(keep_bias=-1000, temperature=100, budget=Budget(swap=0))
    first = host.shared.AttackedText(text)
    steps = ours.TagTeamTransformation(mutator, seed=0, variants=40)(first)
    steps = [step for step in steps if step.attack_attrs["tta_edit"].mutation.edits[0].form == form]
    assert steps
    for step in steps:
        places = check_indices(first, step)
        if form != "fold":  # A fold rewords a pronoun.
            assert [step.words[place].lower() for place in places] == [word.lower() for word in first.words]


def test_word_indices_follow_a_deferred_phrase(ours, host, eager, paragraph):
    first = host.shared.AttackedText(paragraph)
    steps = ours.TagTeamTransformation(eager, seed=0, strength="hard")(first)
    steps = [step for step in steps if step.attack_attrs["tta_edit"].mutation.edits[0].is_probe]
    assert steps
    for step in steps:
        places = check_indices(first, step)
        assert [step.words[place].lower() for place in places] == [word.lower() for word in first.words]


def test_columns_and_constraints_are_respected(ours, host, eager, review, paragraph):
    text = host.shared.AttackedText(OrderedDict(premise=paragraph, hypothesis=review))
    transformation = ours.TagTeamTransformation(eager, seed=0)
    for kept, column in enumerate(text.column_labels):
        keep = host.constraints.pre_transformation.InputColumnModification(text.column_labels, {column})
        steps = transformation(text, [keep])
        assert steps
        for step in steps:
            assert step.tokenizer_input[kept] == text.tokenizer_input[kept]
            assert step.tokenizer_input[1 - kept] != text.tokenizer_input[1 - kept]


def test_another_transformation_s_words_are_left_alone(ours, host, eager, review):
    text = host.shared.AttackedText(review).replace_word_at_index(5, "fantastic")
    steps = ours.TagTeamTransformation(eager, seed=0)(text)
    assert steps
    for step in steps:
        place = step.attack_attrs["original_index_map"][5]
        assert step.words[place] == "fantastic" and place in step.attack_attrs["modified_indices"]


@pytest.mark.parametrize(
    ("transformation", "search"),
    [("TagTeamTransformation", "GreedySearch"), ("TagTeamWordSwap", "GreedyWordSwapWIR")],
)
def test_an_attack_finds_the_edits_that_fool_a_model(ours, host, eager, paragraph, transformation, search):
    edits = getattr(ours, transformation)(eager, seed=0)
    result = attack(host, edits, getattr(host.search_methods, search)(), paragraph, ["buy", "need"])
    assert isinstance(result, host.attack_results.SuccessfulAttackResult)
    assert result.perturbed_result.attacked_text.words_diff_num(result.original_result.attacked_text) == 2
    assert result.__str__(color_method="file").count("]] ") >= 4


def test_an_attack_that_cannot_win_ends(ours, host, eager, paragraph):
    edits = ours.TagTeamTransformation(eager, seed=0)
    result = attack(host, edits, host.search_methods.GreedySearch(), paragraph, ["Varnholm"])
    assert isinstance(result, host.attack_results.FailedAttackResult)
