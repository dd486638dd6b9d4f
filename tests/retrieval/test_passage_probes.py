"""Aiming in several passages and at sentence references, and analysing a shared passage once."""

import copy
import re
from collections import Counter

import pytest

from tta_edit import Edit
from tta_edit.adversary import encoding
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Change
from tta_edit.english import analysis
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Question
from tta_edit.labels.targets import shared_facts

ASKED = "When did the Tarnby ferry begin service?"
PASSAGES = [
    "A storm destroyed the pier in 1902. The council quickly built a bigger one for the town.",
    "The Tarnby ferry began service in 1874. Many farmers used it to reach the big market across the sound.",
    "Hans Keller launched the ferry in 1874. It carried cattle and grain to the islands for many years.",
]
REFERENCE = "The ferry's service started in 1874."


def row(answer, passages=PASSAGES):
    return {"user_input": ASKED, "retrieved_contexts": passages, "reference": answer}


@pytest.mark.parametrize(
    ("gold", "text", "facts"),
    [
        ("The Tarnby ferry started in 1874.", "The Tarnby ferry began in 1874, not 1902.", ["1874"]),
        ("It began on 4 May 1874.", "It began on May 4, 1874 at noon.", ["May 4, 1874"]),
        ("Thomas Savery began it.", "It was by Savery, and not by Thomas Edison.", ["Savery"]),
        ("After three years.", "After the flood it took three years.", ["three"]),
        ("Farmers asked for it.", "Farmers used it in 1874.", []),
        ("yes", "Yes, in 1874.", []),
    ],
)
def test_the_facts_that_a_reference_shares_and_the_question_lacks(gold, text, facts):
    assert [one.text for one in shared_facts(Question("q", ASKED, accepted=(gold,)), text)] == facts


@pytest.mark.parametrize("answer", ["1874", REFERENCE])
@pytest.mark.parametrize("form", ["defer", "correction"])
def test_each_passage_with_the_answer_gets_a_probe_on_it(form, answer, eager):
    mutator = copy.copy(eager)
    mutator.forms = (form,)
    (entry,) = mutator.augment([row(answer)], seed=0).log
    probes = [edit for edit in entry["edits"] if edit.get("form") == form]
    assert all("1874" in edit["old"] for edit in probes)
    assert [entry["source"][: edit["start"]].count("\x1e") for edit in probes] == [1, 2]


def test_a_reference_meets_no_invention_that_stands_as_true(eager):
    mutator = copy.copy(eager)
    mutator.forms = ("addsent", "entity", "kin")
    span, sentence = (mutator.augment([row(x)], seed=0).summary for x in ("1874", REFERENCE))
    assert span.probes and not sentence.probes


@pytest.mark.parametrize(
    ("answer", "false", "reason"),
    [
        ("1874", "1850", None),
        ("1874", "1902", "may contradict another passage"),
        (REFERENCE, "1850", None),
        ("It was planned in 1850, and started in 1874.", "1850", "repeats the answer"),
        ("Long ago.", "1850", "may change an answer that is no span"),
    ],
)
def test_a_denial_goes_against_neither_the_reference_nor_another_passage(answer, false, reason):
    (paragraph,) = load_paragraphs([row(answer)])
    at = paragraph.context.index("1874")
    changes = (Change((at, at + 4), "1874", false),)
    edit = Edit("distractor", at + 4, at + 4, f", not {false}", form="negation", changes=changes)
    assert GUARD.objection(edit, paragraph.questions[0], paragraph.context) == reason


@pytest.fixture
def work(monkeypatch):
    """How often each text is parsed and encoded."""
    parsed, encoded, nlp = Counter(), Counter(), analysis.parser()
    pipe, windows = nlp.pipe, encoding.windows_of
    monkeypatch.setattr(analysis.NOTES, "_by_text", type(analysis.NOTES._by_text)())
    monkeypatch.setattr(analysis.NOTES, "characters", 0)
    monkeypatch.setattr(nlp, "pipe", lambda texts: parsed.update(texts) or pipe(texts))

    def counted(encoder, tokenizer, text):
        encoded.update({text} & {*OTHERS, *PASSAGES})  # The judge also reads `addsent`'s sentences.
        return windows(encoder, tokenizer, text)

    monkeypatch.setattr(encoding, "windows_of", counted)
    return parsed, encoded


OTHERS = [f"The council built {n + 2} large halls in the town." for n in range(10)]
SHARING = [row("1874", [*OTHERS[n : n + 4], OTHERS[n], PASSAGES[1]]) for n in range(7)]


@pytest.mark.parametrize(("threads", "in_fixed_shapes"), [(1, False), (2, False), (1, True)])
def test_a_shared_passage_is_parsed_and_encoded_once(
    threads, in_fixed_shapes, eager, work, monkeypatch, torch_threads
):
    torch_threads(threads)
    mutator = copy.copy(eager)
    mutator.team = "A"
    monkeypatch.setattr(mutator._policy, "in_fixed_shapes", in_fixed_shapes)
    assert mutator.augment(SHARING, seed=0).summary.copies == len(SHARING)
    del work[0][ASKED]  # `addsent` parses each question.
    assert work == (Counter([*OTHERS, PASSAGES[1]]),) * 2


def test_what_is_kept_is_bounded_and_changes_no_result(eager, work, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_CHARACTERS", 150)
    forgetful = eager.augment(SHARING, seed=0)
    assert 0 < sum(map(len, analysis.NOTES._by_text)) <= 150 and work[0][PASSAGES[1]] > 1
    monkeypatch.setattr(analysis, "MOST_CHARACTERS", 10_000)
    assert eager.augment(SHARING, seed=0) == forgetful
    assert all(re.search("1874", one["retrieved_contexts"][-1]) for one in forgetful)
