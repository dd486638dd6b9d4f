"""Distractors are aimed at each question, by a policy that never sees one."""

from dataclasses import replace

import numpy as np
import pytest

from tta_edit import Budget, InputError, Mutator
from tta_edit.adversary.network import Network
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import overlap
from tta_edit.guard import objection
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.labels.grounds import evidence
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)[:12]
PUMP = (
    "Thomas Savery patented a steam pump in 1698. Denis Papin built a boiler in Marburg. "
    "Farmers in Cornwall bought forty engines for their mines and used them for many years."
)
WHEN = Question("when", "When did Savery patent a steam pump?", (Answer("1698", PUMP.index("1698")),))
WHERE = Question("where", "Where did Papin build a boiler?", (Answer("Marburg", PUMP.index("Marburg")),))


def distractors(guarded):
    return [edit for edit in guarded.mutation.edits if edit.kind == "distractor"]


def by_question(mutator, seed=0):
    for paragraph in PARAGRAPHS:
        (version,) = mutator.guarded(paragraph, seed=seed)
        yield from ((paragraph.context, *pair) for pair in zip(paragraph.questions, version, strict=True))


@pytest.mark.parametrize("load", [Mutator.from_pretrained, Mutator.uniform])
def test_a_question_gets_at_most_two_distractors_on_its_own_answer(load):
    counts = {True: [], False: []}
    for context, question, guarded in by_question(load()):
        made = distractors(guarded)
        counts[bool(question.answers)].append(bool(made))
        assert len({edit.form for edit in made}) == len(made) <= 2
        assert not any(objection(edit, question, context) for edit in guarded.mutation.edits)
        target = question.answers[0].span if question.answers else evidence(question, context)
        assert all(overlap(edit.slot, target) for edit in made)
        words = len(context.split())
        assert len(guarded.mutation.text.split()) - words <= max(12, Budget.growth * words)
    assert min(np.mean(counts[True]), np.mean(counts[False])) > 0.5
    assert abs(np.mean(counts[True]) - np.mean(counts[False])) < 0.25


def test_the_policy_gets_the_same_input_whatever_the_questions(mutator, monkeypatch):
    seen, policy = [], Network.policy

    def watched(adversary, team, encoded, proposal):
        seen.append((team, encoded.states.tolist(), proposal, [edit.features for edit in proposal.edits]))
        return policy(adversary, team, encoded, proposal)

    monkeypatch.setattr(Network, "policy", watched)
    first, second = (
        mutator.guarded(Paragraph(PUMP, (question,)), seed=0)[0][0] for question in (WHEN, WHERE)
    )
    assert len(seen) == 2
    assert seen[0] == seen[1]
    assert {PUMP[slice(*edit.slot)] for edit in distractors(first)} == {"1698"}
    assert {PUMP[slice(*edit.slot)] for edit in distractors(second)} == {"Marburg"}


def test_a_questions_text_does_not_depend_on_the_other_questions(mutator):
    for paragraph in PARAGRAPHS[:4]:
        (together,) = mutator.guarded(paragraph, seed=5)
        (alone,) = mutator.guarded(replace(paragraph, questions=paragraph.questions[-1:]), seed=5)
        assert together[-1] == alone[0]


def test_variants_of_a_question_differ_in_form(mutator):
    for seed in range(5):
        first, second = (version[0] for version in mutator.guarded(Paragraph(PUMP, (WHEN,)), 2, seed))
        assert {edit.form for edit in distractors(first)} != {edit.form for edit in distractors(second)}


def test_forms_chooses_among_the_distractors_alone():
    versions = [guarded for *_, guarded in by_question(Mutator.from_pretrained(forms=["plan", "kin"]))]
    assert {edit.form for guarded in versions for edit in distractors(guarded)} == {"plan", "kin"}
    assert any(edit.kind == "swap" for guarded in versions for edit in guarded.mutation.edits)
    with pytest.raises(InputError, match="unknown form 'legend': use entity, kin"):
        Mutator.from_pretrained(forms=["legend"])


def test_without_a_question_nothing_is_invented_unless_it_is_asked_for(mutator):
    assert all(edit.kind != "distractor" for m in mutator.variants(PUMP, 10, seed=0) for edit in m.edits)
    assert Mutator.from_pretrained(kinds=["distractor"]).edit(PUMP, seed=0).edits


def test_blind_augmenting_gives_every_question_a_part_of_one_mutation(mutator):
    rows = [
        {"id": q.id, "context": PUMP, "question": q.text, "answer": q.answers[0].text} for q in (WHEN, WHERE)
    ]

    def proposed(blind):
        log = mutator.augment(rows, seed=0, blind=blind).log
        return {frozenset(edit["text"] for edit in (*entry["edits"], *entry["removed"])) for entry in log}

    assert (len(proposed(blind=True)), len(proposed(blind=False))) == (1, 2)
