"""The copies that `harden` trains and tests on, made by the shipped adversary from the bundled sample."""

import copy
from collections import Counter
from dataclasses import replace

import pytest

from tta_edit import InputError
from tta_edit.data.load import load_paragraphs
from tta_edit.guard import objection
from tta_edit.hardening.editors import ADDSENT, ATTACKS, CLEAN, LEFT_OUT, MARKED, UNMARKED, Editors
from tta_edit.hardening.mixing import mixed
from tta_edit.hardening.settings import Mix
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)


def asking(context, *pairs):
    answers = [(Answer(answer, context.index(answer)),) if answer else () for _, answer in pairs]
    return Paragraph(context, tuple(Question(q, q, own) for (q, _), own in zip(pairs, answers, strict=True)))


def test_each_question_comes_once_with_its_label_and_both_halves_get_words_as_often(mutator, tmp_path):
    editors = Editors(mutator, Mix(), seed=0)
    paragraphs, counts = mixed(PARAGRAPHS, editors, tmp_path / "notes")
    given = [(question, p.context) for p in PARAGRAPHS for question in p.questions]
    edited = Counter()
    for (question, context), paragraph in zip(given, paragraphs, strict=True):
        (own,) = paragraph.questions
        assert (own.id, own.golds) == (question.id, question.golds)
        assert all(paragraph.context[slice(*answer.span)] == answer.text for answer in own.answers)
        edited[bool(own.answers)] += len(paragraph.context) > len(context)
    assert (edited[True], edited[False]) == (54, 18)
    assert (counts["answerable"][CLEAN], counts["unanswerable"][CLEAN]) == (18, 6)
    assert counts["answerable"][ADDSENT] == pytest.approx(54 / 3, abs=8)
    assert counts["answerable"][UNMARKED] and counts["answerable"][MARKED]
    assert counts["unanswerable"][ADDSENT]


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
    editors = Editors(mutator, Mix(leave_out="negation", addsent_share=0, unmarked_share=0), seed=0)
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


def test_an_unanswerable_question_borrows_no_sentence_that_might_answer_it(mutator):
    context, asked = "The old mill opened in 1851. Farmers bought flour there.", "When did the old mill open?"
    editors = Editors(mutator, Mix(addsent_share=1), seed=0)
    own, far = editors.for_training(asking(context, (asked, "1851"), ("Who painted the chapel?", None)))
    sentence = own[ADDSENT].edits[0].text
    assert far[ADDSENT].edits[0].text == sentence
    answered = f"When did {sentence.partition(' opened')[0].strip().lower()} open?"
    assert ADDSENT not in editors.for_training(asking(context, (asked, "1851"), (answered, None)))[1]


def test_nothing_is_invented_on_a_sensitive_or_avoided_topic(mutator):
    dose = asking(
        "Adults take 400 mg of ibuprofen.", ("How much do adults take?", "400 mg"), ("Who sang?", None)
    )
    mill = asking(
        "The Lindau mill opened in 1851.", ("When did it open in Lindau?", "1851"), ("Who sang?", None)
    )
    avoiding = copy.copy(mutator)
    avoiding.avoid_words = ("mill",)
    mix = Mix(addsent_share=0.99, unmarked_share=0)
    assert ADDSENT in Editors(mutator, mix, 0).for_training(mill)[0]
    assert Editors(avoiding, mix, 0).for_training(mill) == [{}, {}]
    assert Editors(mutator, mix, 0).for_training(dose) == [{}, {}]


def test_an_unknown_form_is_refused(mutator):
    with pytest.raises(InputError, match="unknown form 'rumour': use entity"):
        Editors(mutator, Mix(leave_out="rumour"), 0)
