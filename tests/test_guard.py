"""The label guard."""

import json
from pathlib import Path

import pytest

from tta_edit import Edit, Mutation
from tta_edit.data.examples import Answer, Question
from tta_edit.data.guard import guard, objection
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Change
from tta_edit.training.loop import SAMPLE

ROWS = [json.loads(line) for line in (Path(__file__).parent / "inputs/labels.jsonl").read_text().splitlines()]
MILL = "The Lindau mill opened in 1851 in Leeds."


def ask(text, answer=None, context=MILL):
    return Question("q", text, (Answer(answer, context.index(answer)),) if answer else ())


@pytest.mark.parametrize("row", ROWS, ids=[row["why"] for row in ROWS])
@pytest.mark.parametrize("place", ["first", "last"])
def test_an_inserted_sentence_gets_the_right_verdict(row, place):
    at, text = (
        (0, row["inserted"] + " ") if place == "first" else (len(row["context"]), " " + row["inserted"])
    )
    mutation = Mutation(row["context"], (Edit("distractor", at, at, text),))
    kept, removed = guard(mutation, ask(row["question"], row["answer"], row["context"]))
    assert (len(kept.edits), len(removed)) == ((1, 0) if row["verdict"] == "keep" else (0, 1))


@pytest.mark.parametrize(
    ("question", "answer", "safe"),
    [
        ("When did the mill open?", "1851", True),
        ("What happened to the mill?", "opened in 1851", False),
        ("What opened in 1836?", None, False),
        ("When didn't the mill open?", None, False),
        ("When is the mill wrongly said to have opened?", None, False),
        ("When did the mill close?", None, True),
    ],
)
def test_a_retraction_is_safe_unless_it_is_asked_about(question, answer, safe):
    text, changes = "in 1836, some wrongly say, but in fact ", (Change((26, 30), "1851", "1836"),)
    edit = Edit("distractor", 23, 23, text, form="retraction", changes=changes)
    assert (objection(edit, ask(question, answer), MILL) is None) == safe


def test_an_aside_on_the_answer_is_removed():
    edit = Edit("insert", 30, 30, ", which was in the 19th century,")
    assert objection(edit, ask("When did the mill open?", "1851"), MILL)
    assert objection(edit, ask("In which century did the mill open?"), MILL)
    assert not objection(edit, ask("Where did the Lindau mill open?", "Leeds"), MILL)


def test_a_swap_may_not_touch_an_answer_or_supply_the_word_that_was_missing():
    edit = Edit("swap", 11, 15, "factory")
    assert objection(edit, ask("What opened in 1851?", "The Lindau mill"), MILL)
    assert objection(edit, ask("When did the factory open?"), MILL)
    assert objection(edit, Question("q", "Who closed it?", keep=((4, 15),)), MILL)
    assert not objection(edit, ask("When did the mill open?", "1851"), MILL)


def test_each_questions_edits_are_a_subset_of_one_blind_mutation(mutator):
    removals = 0
    for seed, paragraph in enumerate(load_paragraphs(SAMPLE)):
        blind = mutator.edit(paragraph.context, seed)
        for question, (kept, removed) in zip(
            paragraph.questions, mutator.guarded(paragraph, seed=seed)[0], strict=True
        ):
            assert sorted([*kept.edits, *(edit for edit, _ in removed)], key=repr) == sorted(
                blind.edits, key=repr
            )
            removals += len(removed)
            for answer in question.answers:
                assert kept.text[slice(*kept.map_span(*answer.span))] == answer.text
    assert removals
