"""Probes are aimed at each question, by a policy that never sees one."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from tta_edit import Budget, InputError, Mutator
from tta_edit.adversary.aim import GUARDED, NO_PHRASE, NO_ROOM, NONE_ALLOWED, NOT_AIMED, SENSITIVE, TOO_WEAK
from tta_edit.adversary.network import Network
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import overlap
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.labels.grounds import evidence
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)[:12]
ROOMY = Budget(growth=3)
PUMP = (
    "Thomas Savery patented a steam pump in 1698. Denis Papin built a boiler in Marburg. "
    "Farmers in Cornwall bought forty engines for their mines and used them for many years."
)
WHEN = Question("when", "When did Savery patent a steam pump?", (Answer("1698", PUMP.index("1698")),))
WHERE = Question("where", "Where did Papin build a boiler?", (Answer("Marburg", PUMP.index("Marburg")),))


def eager(**settings):
    return Mutator(**{"keep_bias": -500} | settings)


def probes(guarded):
    return [edit for edit in guarded.mutation.edits if edit.is_probe]


def by_question(mutator, seed=0):
    for paragraph in PARAGRAPHS:
        (version,) = mutator.guarded(paragraph, seed=seed)
        yield from ((paragraph.context, *pair) for pair in zip(paragraph.questions, version, strict=True))


@pytest.mark.parametrize("at_random", [False, True])
def test_a_question_gets_one_probe_on_its_own_answer_and_as_often_if_it_has_none(at_random):
    counts = {True: [], False: []}
    for context, question, guarded in by_question(eager(at_random=at_random)):
        made = probes(guarded)
        counts[bool(question.answers)].append(bool(made))
        assert len(made) == (guarded.no_probe is None)
        assert not any(GUARD.objection(edit, question, context) for edit in guarded.mutation.edits)
        target = question.answers[0].span if question.answers else evidence(question, context)
        assert all(overlap(edit.slot, target) for edit in made)
        words = len(context.split())
        assert len(guarded.mutation.text.split()) - words <= max(12, Budget.growth * words)
    assert min(np.mean(counts[True]), np.mean(counts[False])) > 0.5
    assert abs(np.mean(counts[True]) - np.mean(counts[False])) < 0.25


@pytest.mark.parametrize("strength", ["normal", "hard"])
def test_uniform_choice_gives_each_question_as_many_probes(strength):
    ours, uniform = (
        [probes(guarded) for *_, guarded in by_question(eager(strength=strength, at_random=at_random))]
        for at_random in (False, True)
    )
    counts = ([sum(edit.form != "addsent" for edit in own) for own in arm] for arm in (ours, uniform))
    assert next(counts) == next(counts) and ours != uniform


def test_the_policy_never_sees_the_question(monkeypatch):
    """The answer's place only shortens the list of candidates, which moves no score: see test_heads.py."""
    mutator, seen, policy = eager(strength="hard", budget=ROOMY), [], Network.policy

    def watched(adversary, team, encoded, candidates, embed):
        seen.append(((team, encoded.states.tolist()), list(map(astuple, candidates))))
        return policy(adversary, team, encoded, candidates, embed)

    monkeypatch.setattr(Network, "policy", watched)
    reworded = replace(WHEN, text="In which year did the xyzzy pump get its patent?")
    made = [mutator.guarded(Paragraph(PUMP, (one,)), seed=1)[0][0] for one in (WHEN, reworded, WHERE)]
    assert len(seen) == 3 and seen[0] == seen[1] and seen[0][0] == seen[2][0]
    assert "addsent" in {edit.form for edit in probes(made[0])} and "addsent" not in repr(seen[0][1])
    for guarded, question in ((made[0], WHEN), (made[2], WHERE)):
        assert {overlap(edit.slot, question.answers[0].span) for edit in probes(guarded)} == {True}


@pytest.mark.parametrize(
    ("settings", "question", "reason"),
    [
        ({}, WHEN, None),
        ({"strength": "mild"}, WHEN, NONE_ALLOWED),
        ({"blind": True, "forms": []}, WHEN, NOT_AIMED),
        ({"forms": ["negation"], "avoid_words": ["pump"]}, WHEN, SENSITIVE),
        (
            {"forms": ["negation"]},
            Question("q", "What did Papin do?", (Answer("built", PUMP.index("built")),)),
            NO_PHRASE,
        ),
        ({"forms": ["negation"]}, replace(WHEN, text="When was it not patented?"), GUARDED),
        ({"forms": ["negation"], "budget": Budget(growth=0)}, WHEN, NO_ROOM),
        ({"forms": ["negation"], "keep_bias": 500}, WHEN, TOO_WEAK),
    ],
)
def test_a_question_with_no_probe_is_told_why(settings, question, reason):
    ((guarded,),) = eager(**settings).guarded(Paragraph(PUMP, (question,)), seed=0)
    assert (guarded.no_probe, bool(probes(guarded))) == (reason, reason is None)


def test_a_questions_text_does_not_depend_on_the_other_questions(mutator):
    for paragraph in PARAGRAPHS[:4]:
        (together,) = mutator.guarded(paragraph, seed=5)
        (alone,) = mutator.guarded(replace(paragraph, questions=paragraph.questions[-1:]), seed=5)
        assert together[-1] == alone[0]


def test_variants_of_a_question_differ_in_form():
    mutator = eager(forms=["defer", "correction", "negation"])
    for seed in range(5):
        first, second = (version[0] for version in mutator.guarded(Paragraph(PUMP, (WHEN,)), 2, seed))
        assert {edit.form for edit in probes(first)} != {edit.form for edit in probes(second)}


def test_forms_chooses_among_the_probes_alone():
    versions = [guarded for *_, guarded in by_question(eager(forms=["plan", "entity"]))]
    assert {edit.form for guarded in versions for edit in probes(guarded)} == {"plan", "entity"}
    assert any(edit.kind == "swap" for guarded in versions for edit in guarded.mutation.edits)
    with pytest.raises(InputError, match="unknown form 'legend': use entity, kin, .* defer"):
        Mutator.from_pretrained(forms=["legend"])


def test_without_a_question_nothing_is_invented_unless_it_is_asked_for():
    assert not any(edit.changes for m in eager().variants(PUMP, 10, seed=0) for edit in m.edits)
    assert eager(kinds=["distractor"]).edit(PUMP, seed=0).edits


def test_blind_augmenting_gives_every_question_a_part_of_one_mutation():
    rows = [
        {"id": q.id, "context": PUMP, "question": q.text, "answer": q.answers[0].text} for q in (WHEN, WHERE)
    ]

    def proposed(blind):
        log = eager().augment(rows, seed=0, blind=blind).log
        return {frozenset(edit["text"] for edit in (*entry["edits"], *entry["removed"])) for entry in log}

    assert (len(proposed(blind=True)), len(proposed(blind=False))) == (1, 2)
