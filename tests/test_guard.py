"""The label guard."""

import json
import re
from pathlib import Path

import pytest
from proposing import proposed

from tta_edit import Edit, Mutation, Mutator, register_kind
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import Change
from tta_edit.kinds.registry import BUILT_IN_KINDS, GUARD
from tta_edit.labels.examples import Answer, Question
from tta_edit.labels.objections import ABOUT_TEXT, GIVES_ANSWER, REPEATS_ANSWER
from tta_edit.training.starting import SAMPLE

ROWS = [json.loads(line) for line in (Path(__file__).parent / "inputs/labels.jsonl").read_text().splitlines()]
FAULTS = {
    row["id"]: row
    for row in map(json.loads, (Path(__file__).parent / "inputs/faults/questions.jsonl").open())
}
INVENTED = {
    row["id"]: row
    for row in map(json.loads, (Path(__file__).parent / "inputs/faults/inventions.jsonl").open())
}
#: These forms state nothing as true, so they add no member to a set.
DENIALS = {"negation", "plan", "hearsay", "retraction", "correction"}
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
    kept, removed, _ = GUARD.apply(mutation, ask(row["question"], row["answer"], row["context"]))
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
    assert (GUARD.objection(edit, ask(question, answer), MILL) is None) == safe


def test_an_aside_on_the_answer_is_removed():
    edit = Edit("insert", 30, 30, ", which was in the 19th century,")
    assert GUARD.objection(edit, ask("When did the mill open?", "1851"), MILL)
    assert GUARD.objection(edit, ask("In which century did the mill open?"), MILL)
    assert not GUARD.objection(edit, ask("Where did the Lindau mill open?", "Leeds"), MILL)


def test_a_swap_may_not_touch_an_answer_or_supply_the_word_that_was_missing():
    edit = Edit("swap", 11, 15, "factory")
    assert GUARD.objection(edit, ask("What opened in 1851?", "The Lindau mill"), MILL)
    assert GUARD.objection(edit, ask("When did the factory open?"), MILL)
    assert GUARD.objection(edit, Question("q", "Who closed it?", keep=((4, 15),)), MILL)
    assert not GUARD.objection(edit, ask("When did the mill open?", "1851"), MILL)


def test_each_questions_edits_are_a_subset_of_one_blind_mutation():
    mutator, removals = Mutator(kinds=BUILT_IN_KINDS, blind=True, keep_bias=-30), 0
    for seed, paragraph in enumerate(load_paragraphs(SAMPLE)[:12]):
        blind = mutator.edit(paragraph.context, seed)
        for question, (kept, removed, _) in zip(
            paragraph.questions, mutator.guarded(paragraph, seed=seed)[0], strict=True
        ):
            assert sorted([*kept.edits, *(edit for edit, _ in removed)], key=repr) == sorted(
                blind.edits, key=repr
            )
            removals += len(removed)
            for answer in question.answers:
                assert kept.text[slice(*kept.map_span(*answer.span))] == answer.text
    assert removals


def additions(context):
    return [edit for edit in proposed(context) if edit.is_addition or edit.is_probe]


def passed(context, question):
    """The additions that some adversary could give this question."""
    return [edit for edit in additions(context) if not GUARD.objection(edit, question, context)]


def fault(name):
    row = FAULTS[name]
    return row["context"], ask(row["question"], next(iter(row["answers"]["text"]), None), row["context"])


@pytest.mark.parametrize("name", ["worst", "older", "shorter", "negated", "first-site", "un-older"])
def test_a_question_that_compares_gets_no_new_rival(name):
    context, question = fault(name)
    offered = proposed(context, ["distractor"])
    assert {edit.form for edit in offered} - DENIALS
    assert {edit.form for edit in offered if not GUARD.objection(edit, question, context)} <= DENIALS


def test_an_unanswerable_question_gets_no_other_year_and_no_class_of_place():
    for name in ("un-source", "un-continent"):
        assert any(edit.kind == "distractor" for edit in additions(fault(name)[0]))
    assert [edit for edit in passed(*fault("un-source")) if edit.kind == "distractor"] == []
    assert [edit for edit in passed(*fault("un-continent")) if "Africa" in edit.text] == []


@pytest.mark.parametrize(
    "context",
    [
        FAULTS["columbus"]["context"],
        "Columbus was thought to have landed in India.",
        "According to Columbus, Thomas Savery landed in India.",
        "Thomas Savery had landed in India, Columbus believed.",
        "Columbus held the belief that Thomas Savery landed in India.",
        "Thomas Savery may have landed in India.",
        "Columbus planned to land in India.",
    ],
)
def test_a_belief_is_never_made_a_fact(context):
    def stated(text):
        """The edits that vouch for India, or say flatly that somebody landed elsewhere."""
        edits = proposed(text, ["distractor"])
        for edit in (edit for edit in edits if any(change.old == "India" for change in edit.changes)):
            if edit.form == "retraction":
                flat = not re.search(r", or (rather|more correctly|to correct that,) $", edit.text)
            elif edit.form in ("entity", "kin"):
                flat = not re.search(r"\b(may|thought|believed|belief|planned)\b", edit.text)
            else:
                flat = edit.form == "plan" or "place=in" in edit.features
            if flat:
                yield edit

    assert list(stated(context)) == []
    assert {edit.form for edit in stated("Thomas Savery landed in India.")} == DENIALS - {
        "hearsay",
        "correction",
    } | {
        "kin",
        "entity",
    }


@pytest.mark.parametrize(
    ("question", "answer", "safe"),
    [
        ("When did the Lindau mill open?", "1851", True),
        ("When did the mill open?", "1851", False),
        ("Which mill opened in 1851?", "Lindau", True),
        ("Which mill opened in Leeds?", "Lindau", False),
        ("When did the Bregenz mill open?", None, False),
        ("Which mill opened first?", "Lindau", False),
        ("Which building is Victorian?", None, False),
        ("Which mill opened by 1851?", "Lindau", False),
        ("Which mill opened in 1851 or thereabouts?", "Lindau", False),
    ],
)
def test_a_real_distractor_is_safe_where_the_question_names_what_it_changed(question, answer, safe):
    changes = (Change((4, 10), "Lindau", "Bregenz"), Change((26, 30), "1851", "1874"))
    text = " The Bregenz mill opened in 1874 in Leeds."
    edit = Edit("distractor", 40, 40, text, form="sentence", origin=(0, 39), changes=changes)
    assert (GUARD.objection(edit, ask(question, answer), MILL) is None) == safe


def test_a_distractor_may_not_repeat_the_answer():
    context = "The Lindau mill opened in Leeds in 1851. The Weser dam supplied water to Leeds in 1902."
    question = ask("Where did the Lindau mill open?", "Leeds", context)
    repeats = [edit for edit in additions(context) if "Leeds" in edit.added]
    assert repeats
    assert {GUARD.objection(edit, question, context) for edit in repeats} == {REPEATS_ANSWER}


@pytest.mark.parametrize(
    ("old", "new", "safe"),
    [
        ("opened", "closed", False),
        ("mill opened ", "", False),
        ("The Lindau mill stands by a river. ", "", False),
        ("It", "Another", False),
        ("shut", "opened", False),
        ("flour", "bread", True),
    ],
)
def test_a_kind_that_may_change_the_meaning_is_kept_off_the_evidence(old, new, safe):
    context = "The Lindau mill stands by a river. It was there that the mill opened in 1851. "
    context += "Farmers bought flour. The school shut."
    start, question = context.index(old), ask("When did the Lindau mill open?", "1851", context)
    assert (GUARD.objection(Edit("mine", start, start + len(old), new), question, context) is None) == safe


def test_a_kind_that_declares_that_it_keeps_the_meaning_may_reword_the_evidence():
    question, edit = ask("When did the mill open?", "1851"), Edit("declared", 16, 22, "began work")
    assert GUARD.objection(edit, question, MILL)
    assert GUARD.objection(Edit("declared", 16, 16, "never "), question, MILL)
    register_kind("declared", lambda passage: [], keeps_meaning=True)
    assert GUARD.objection(edit, question, MILL) is None


TARN = "The Tarn Museum opened in 1932. Farmers sell rye on the main square."
YEAR = Change((26, 30), "1932", "1915")


def about_museum(form, subject, change):
    """A statement that something other than the Tarn Museum opened in 1915."""
    text = f" {subject} opened in 1915."
    return Edit("distractor", 31, 31, text, form=form, origin=(0, 30), slot=YEAR.span, changes=(YEAR, change))


HALDEN = about_museum("entity", "The Halden Museum", Change((4, 8), "Tarn", "Halden"))
FORERUNNER = about_museum(
    "kin", "A forerunner of the Tarn Museum", Change((0, 15), TARN[:15], "a forerunner of the Tarn Museum")
)
DENIED = Edit("distractor", 31, 31, " It was not in 1915.", form="negation", slot=YEAR.span, changes=(YEAR,))


@pytest.mark.parametrize("edit", [HALDEN, FORERUNNER], ids=["entity", "kin"])
@pytest.mark.parametrize(
    "question",
    [
        "Which building opened prior to 1930?",
        "What opened in the 1910s?",
        "What opened between 1900 and 1932?",
        "What opened from 1910 onwards?",
        "What opened ahead of 1932?",
        "Which pre-1932 building is on the main square?",
        "What on the main square dates from the twenties?",
        "Which gallery is Edwardian?",
        "What was inaugurated during the Great War?",
    ],
)
def test_no_invention_meets_a_threshold_but_a_denial_may(edit, question):
    assert GUARD.objection(edit, ask(question), TARN) == GIVES_ANSWER
    assert GUARD.objection(DENIED, ask(question), TARN) is None


@pytest.mark.parametrize(
    "question",
    [
        "When did the Tarn Museum's precursor open?",
        "When did the Tarn Museum's antecedent open?",
        "When did the gallery that the Tarn Museum replaced open?",
    ],
)
def test_a_relative_is_kept_from_a_question_that_may_name_it_in_other_words(question):
    assert GUARD.objection(FORERUNNER, ask(question), TARN) == GIVES_ANSWER


@pytest.mark.parametrize("edit", [HALDEN, FORERUNNER], ids=["entity", "kin"])
@pytest.mark.parametrize(
    ("question", "answer"),
    [("When did the Tarn Museum open?", "1932"), ("What do farmers sell?", "rye"), ("Who buys rye?", None)],
)
def test_an_invention_stays_where_it_cannot_be_what_is_asked_for(edit, question, answer):
    assert GUARD.objection(edit, ask(question, answer, TARN), TARN) is None


def test_a_plan_is_kept_from_a_range_that_has_no_answer():
    text = " The Tarn Museum was expected to open in 1915."
    plan = Edit("distractor", 31, 31, text, form="plan", slot=YEAR.span, changes=(YEAR,))
    assert GUARD.objection(plan, ask("What was slated for the 1910s?"), TARN) == GIVES_ANSWER
    assert GUARD.objection(plan, ask("When did the Tarn Museum close?"), TARN) is None


@pytest.mark.parametrize("edit", [DENIED, HALDEN, Edit("reorder", 32, 68, TARN[32:], to=0)])
@pytest.mark.parametrize(
    ("question", "about_text"),
    [
        ("Which year appears in the passage?", True),
        ("Which year is mentioned?", True),
        ("What date does the text give?", True),
        ("Which year is named first?", True),
        ("What number comes up?", True),
        ("What is the last word of the first sentence?", True),
        ("According to the passage, when did the Tarn Museum open?", False),
        ("When did the Tarn Museum first appear on the square?", False),
    ],
)
def test_a_question_about_the_text_itself_gets_no_edit(edit, question, about_text):
    assert (GUARD.objection(edit, ask(question, "1932", TARN), TARN) == ABOUT_TEXT) == about_text


def test_a_text_may_be_the_topic_of_the_passage():
    context = "The article was printed in 1932."
    edit = Edit("swap", 16, 23, "published")
    assert GUARD.objection(edit, ask("When was the article printed?", "1932", context), context) is None


def test_a_swap_may_not_supply_a_synonym_of_the_word_that_was_missing():
    context, edit = "The picture hangs in the hall.", Edit("swap", 4, 11, "photo")
    assert GUARD.objection(edit, ask("Where does the photograph hang?"), context) == GIVES_ANSWER
    assert GUARD.objection(edit, ask("Who built the hall?"), context) is None


@pytest.mark.parametrize("row", INVENTED.values(), ids=INVENTED)
def test_no_assertion_on_offer_passes_for_a_question_that_it_could_answer(row):
    context, answer = row["context"], next(iter(row["answers"]["text"]), None)
    offered = proposed(context, ["distractor"])
    kept = [
        edit for edit in offered if not GUARD.objection(edit, ask(row["question"], answer, context), context)
    ]
    assert offered and not (answer and kept)
    # A statement about somebody else than the mayor says nothing of the mayor's photograph.
    assert all(e.form in DENIALS or "mayor" in (change.old for change in e.changes) for e in kept)
