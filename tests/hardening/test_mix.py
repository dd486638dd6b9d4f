"""The copies that `harden` trains and tests on, made by the shipped adversary from the bundled sample."""

import copy
import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from tta_edit import InputError
from tta_edit.data.load import load_paragraphs
from tta_edit.guard import objection
from tta_edit.hardening.echoes import answered_by, restatement
from tta_edit.hardening.editors import ADDSENT, ATTACKS, CLEAN, LEFT_OUT, MARKED, RESTATED, UNMARKED, Editors
from tta_edit.hardening.mixing import mixed
from tta_edit.hardening.settings import Mix
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)


def asking(context, *pairs):
    answers = [(Answer(answer, context.index(answer)),) if answer else () for _, answer in pairs]
    return Paragraph(context, tuple(Question(q, q, own) for (q, _), own in zip(pairs, answers, strict=True)))


def test_each_question_comes_once_with_its_label_and_both_halves_get_distractors_as_often(mutator, tmp_path):
    editors = Editors(mutator, Mix(distractor_share=0.5), seed=1)
    paragraphs, counts = mixed(PARAGRAPHS, editors, tmp_path / "notes")
    given = [(question, p.context) for p in PARAGRAPHS for question in p.questions]
    edited = Counter()
    for (question, context), paragraph in zip(given, paragraphs, strict=True):
        (own,) = paragraph.questions
        assert own.id == question.id and set(question.golds) <= set(own.golds)
        assert {gold.lower() for gold in own.golds} == {gold.lower() for gold in question.golds}
        assert all(paragraph.context[slice(*answer.span)] == answer.text for answer in own.answers)
        if len(paragraph.context) > len(context):
            edited[RESTATED if len(own.answers) > len(question.answers) else bool(own.answers)] += 1
    assert (edited[True], edited[False]) == (36, 12)
    assert edited[RESTATED] == counts["answerable"][RESTATED] == pytest.approx(0.75 * 36, abs=8)
    assert (counts["answerable"][CLEAN], counts["unanswerable"][CLEAN]) == (36 - edited[RESTATED], 12)
    # It comes first for two thirds of the 36, and suits about a third of this sample.
    assert counts["answerable"][ADDSENT] == pytest.approx(36 * 2 / 3 / 3, abs=5)
    assert counts["answerable"].keys() == {ADDSENT, MARKED, UNMARKED, RESTATED, CLEAN}
    assert counts["unanswerable"][ADDSENT] and RESTATED not in counts["unanswerable"]


def test_where_one_half_can_have_few_copies_the_other_gets_as_few(mutator, tmp_path):
    class Sparing(Editors):
        def for_training(self, paragraph):
            found = self._addsent(paragraph.context, paragraph.questions[0])
            return [{ADDSENT: found} if q.answers or int(q.id) < 10 else {} for q in paragraph.questions]

    mill = asking("The Lindau mill opened in 1851.", ("When did the Lindau mill open?", "1851"))
    questions = [
        replace(mill.questions[0], id=str(n), text=f"{mill.questions[0].text:{n + 30}}") for n in range(80)
    ]
    questions += [Question(str(n), f"Who ran mill {n}?") for n in range(40)]
    paragraphs = [replace(mill, questions=tuple(questions))]
    _, counts = mixed(paragraphs, Sparing(mutator, Mix(), 0), tmp_path / "notes")
    assert counts == {"answerable": {ADDSENT: 20, CLEAN: 60}, "unanswerable": {ADDSENT: 10, CLEAN: 30}}


def test_the_left_out_form_is_only_in_its_own_test_and_the_guard_passes_every_distractor(mutator):
    mix = Mix(leave_out="negation", addsent_share=0, unmarked_share=0, restated_share=0)
    editors = Editors(mutator, mix, seed=0)
    forms = {name: set() for name in ("training", ATTACKS, ADDSENT, LEFT_OUT)}
    for paragraph in PARAGRAPHS[:4]:
        both = zip(
            paragraph.questions, editors.for_training(paragraph), editors.for_testing(paragraph), strict=True
        )
        for question, taught, tested in both:
            edits = [edit for mutation in taught.values() for edit in mutation.edits]
            assert not any(objection(edit, question, paragraph.context) for edit in edits)
            assert ADDSENT not in taught
            forms["training"].update(edit.form for edit in edits)
            for test, mutation in tested.items():
                forms[test].update(edit.form for edit in mutation.edits)
    assert forms[LEFT_OUT] == {"negation"}
    assert all("negation" not in forms[name] and len(forms[name]) > 1 for name in ("training", ATTACKS))


@pytest.mark.parametrize("seed", range(4))
def test_an_unanswerable_question_is_echoed_with_its_name_changed(mutator, seed):
    mill = asking("The Lindau mill ground rye for the army.", ("When did the Lindau mill close?", None))
    (texts,) = Editors(mutator, Mix(addsent_share=1), seed).for_training(mill)
    (edit,) = texts[ADDSENT].edits
    assert "mill closed" in edit.text and "Lindau" not in edit.text


@pytest.mark.parametrize("seed", range(4))
def test_a_restatement_gives_the_true_answer_which_is_labelled_in_both_places(seed):
    mill = asking(
        "Rye is cheap. In 1851, millers came to Lindau.", ("Who came to Lindau in 1851?", "millers")
    )
    mutation = restatement(mill.context, mill.questions[0], random.Random(seed))
    added, old = answered_by(mill.questions[0], mutation).answers
    assert mutation.text[added.start :].startswith("Millers came to Lindau in 1851.")
    assert mutation.text[old.start :].startswith("millers came to Lindau.")


def test_a_question_that_holds_its_own_answer_is_not_restated():
    (question,) = (mill := asking("Rye feeds rye.", ("What does rye feed?", "rye"))).questions
    assert restatement(mill.context, question, random.Random(0)) is None


def test_nothing_is_invented_on_a_sensitive_or_avoided_topic(mutator):
    dose = asking(
        "Adults take 400 mg of ibuprofen.", ("How much do adults take?", "400 mg"), ("Who sang?", None)
    )
    mill = asking(
        "The Lindau mill opened in 1851.", ("When did it open in Lindau?", "1851"), ("Who sang?", None)
    )
    avoiding = copy.copy(mutator)
    avoiding.avoid_words = ("mill",)
    mix = Mix(addsent_share=0.99, unmarked_share=0, restated_share=0)
    assert ADDSENT in Editors(mutator, mix, 0).for_training(mill)[0]
    assert Editors(avoiding, mix, 0).for_training(mill) == [{}, {}]
    assert Editors(mutator, mix, 0).for_training(dose) == [{}, {}]


def test_an_unknown_form_is_refused(mutator):
    with pytest.raises(InputError, match="unknown form 'rumour': use entity"):
        Editors(mutator, Mix(leave_out="rumour"), 0)


@pytest.mark.parametrize("left_out", ["plan", "correction", "addsent", "defer"])
def test_any_form_can_be_left_out_and_addsent_comes_from_its_own_share_alone(mutator, left_out):
    eager = copy.copy(mutator)
    eager.keep_bias = -30
    editors, forms = Editors(eager, Mix(leave_out=left_out, restated_share=0), 0), defaultdict(set)
    for paragraph in PARAGRAPHS[5:11]:
        for side, edit in (("taught", editors.for_training), ("tested", editors.for_testing)):
            for source, mutation in (pair for texts in edit(paragraph) for pair in texts.items()):
                forms[side, source].update(edit.form for edit in mutation.edits)
    assert forms["tested", LEFT_OUT] == {left_out}
    assert set() < forms["taught", UNMARKED] <= {"entity", "kin"}
    assert (
        set()
        < forms["taught", MARKED]
        <= {"negation", "plan", "hearsay", "retraction", "correction"} - {left_out}
    )
    assert forms["tested", ATTACKS].isdisjoint({left_out, "addsent", "defer"})
    assert bool(forms["taught", ADDSENT]) == (left_out != "addsent")
