"""The copies that `harden` trains and tests on, made by the shipped adversary from the bundled sample."""

import copy
import random
from collections import Counter

import numpy as np
import pytest
from tiny import tiny_reader

from tta_edit import InputError
from tta_edit.data.load import load_paragraphs
from tta_edit.hardening.mixing import Mixer, restated
from tta_edit.hardening.settings import ADDSENT, ATTACKS, CLEAN, LEFT_OUT, RESTATED, Mix
from tta_edit.integrations.datasets import AugmentBatch
from tta_edit.integrations.torch import FreshEdits
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.models import anchor as anchoring
from tta_edit.models.anchor import Anchor
from tta_edit.models.reader import Item, Reader
from tta_edit.models.windows import label_windows
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)


def asking(context, *pairs):
    answers = [(Answer(answer, context.index(answer)),) if answer else () for _, answer in pairs]
    return Paragraph(context, tuple(Question(q, q, own) for (q, _), own in zip(pairs, answers, strict=True)))


@pytest.fixture(scope="module")
def mixer(mutator, tmp_path_factory):
    """Its mixers share their notes, so that no paragraph is edited twice in the same way."""
    notes = tmp_path_factory.mktemp("notes")
    return lambda adversary=mutator, **settings: Mixer(adversary, Mix(**settings), 1, notes)


def forms_in(mixed):
    return {form for own in mixed.counts.values() for form in own} - {CLEAN, RESTATED}


def test_augment_its_two_integrations_and_harden_make_the_same_copies(mutator, tmp_path):
    paragraphs = PARAGRAPHS[:4]
    rows = [
        {
            "id": q.id,
            "context": p.context,
            "question": q.text,
            "answers": {"text": [x.text for x in q.answers], "answer_start": [x.start for x in q.answers]},
        }
        for p in paragraphs
        for q in p.questions
    ]
    augmented = mutator.augment(rows, seed=1, originals=False)
    texts = {row["question"]: row["context"] for row in augmented}
    batch = AugmentBatch(seed=1, originals=False)({name: [row[name] for row in rows] for name in rows[0]})
    assert dict(zip(batch["question"], batch["context"], strict=True)) == texts

    # It draws a seed for each item, so its mutator is held to this one.
    fresh = FreshEdits(rows)
    guarded = fresh.mutator.guarded
    fresh.mutator.guarded = lambda paragraph, seed: guarded(paragraph, seed=1)
    assert [fresh[n]["context"] for n in range(len(rows))] == [
        texts.get(row["question"], row["context"]) for row in rows
    ]

    mixed = Mixer(mutator, Mix(distractor_share=1, restated_share=0), 1, tmp_path, workers=2).mixed(
        paragraphs
    )
    probed = {
        row["question"]: row["context"]
        for row, entry in zip(
            augmented, (entry for entry in augmented.log if entry.get("edits")), strict=True
        )
        if not entry["no_probe"]
    }
    pairs = zip(rows, mixed.paragraphs, strict=True)
    assert {row["question"]: own.context for row, own in pairs if own.context != row["context"]} == probed
    assert {ADDSENT, "defer", "correction"} <= forms_in(mixed)


def test_each_question_comes_once_with_its_label_and_both_halves_get_probes_as_often(mixer):
    paragraphs, _, counts = mixer(distractor_share=0.5).mixed(PARAGRAPHS)
    given = [(question, p.context) for p in PARAGRAPHS for question in p.questions]
    edited = Counter()
    for (question, context), paragraph in zip(given, paragraphs, strict=True):
        (own,) = paragraph.questions
        assert own.id == question.id and set(question.golds) <= set(own.golds)
        assert {gold.lower() for gold in own.golds} == {gold.lower() for gold in question.golds}
        assert all(paragraph.context[slice(*answer.span)] == answer.text for answer in own.answers)
        if paragraph.context != context:
            edited[RESTATED if len(own.answers) > len(question.answers) else bool(own.answers)] += 1
    assert (edited[True], edited[False]) == (36, 12)
    assert edited[RESTATED] == counts["answerable"][RESTATED] == pytest.approx(0.75 * 36, abs=12)
    assert (counts["answerable"][CLEAN], counts["unanswerable"][CLEAN]) == (36 - edited[RESTATED], 12)
    assert counts["unanswerable"][ADDSENT] and RESTATED not in counts["unanswerable"]


def test_where_probes_must_go_those_of_addsent_stay(mixer):
    few, most = (mixer(distractor_share=n, restated_share=0).mixed(PARAGRAPHS).counts for n in (1 / 8, 1))
    assert few["answerable"] == {ADDSENT: 9, CLEAN: 63}
    assert len(most["answerable"]) > 3


def test_where_one_half_can_have_few_copies_the_other_gets_as_few(mixer):
    def mills(numbers, text, answer):
        return asking("The Lindau mill opened in 1851.", *((f"{text:{n + 30}}", answer) for n in numbers))

    paragraphs = [
        mills(range(40), "When did the Lindau mill open?", "1851"),
        mills(range(5), "When did the Lindau mill close?", None),
        asking("Adults take 400 mg of ibuprofen.", *((f"Who sang song {n}?", None) for n in range(15))),
    ]
    counts = mixer(addsent_share=1, restated_share=0).mixed(paragraphs).counts
    assert counts == {"answerable": {ADDSENT: 10, CLEAN: 30}, "unanswerable": {ADDSENT: 5, CLEAN: 15}}


def test_the_shares_choose_the_forms(mixer):
    def forms(**settings):
        counts = mixer(distractor_share=1, **settings).mixed(PARAGRAPHS[5:9]).counts
        return sum(map(Counter, counts.values()), Counter())

    default, unmarked = forms(), {"entity", "kin"}
    assert default[ADDSENT] > forms(addsent_share=0.4)[ADDSENT] > forms(addsent_share=0)[ADDSENT] == 0
    assert forms(addsent_share=1, unmarked_share=1).keys() - {CLEAN, RESTATED} == {ADDSENT}
    assert unmarked.isdisjoint(default) and unmarked.intersection(forms(unmarked_share=1))


def test_an_unanswerable_question_is_echoed_with_its_name_changed(mixer):
    mill = asking("The Lindau mill opened in 1851.", ("When did the Lindau mill close?", None))
    (mutation,) = mixer(addsent_share=1).mixed([mill]).mutations
    (edit,) = (edit for edit in mutation.edits if edit.is_probe)
    assert "mill closed" in edit.text and "Lindau" not in edit.text


@pytest.mark.parametrize("seed", range(4))
def test_a_restatement_gives_the_true_answer_which_is_labelled_in_both_places(seed):
    mill = asking(
        "Rye is cheap. In 1851, millers came to Lindau.", ("Who came to Lindau in 1851?", "millers")
    )
    mutation, question = restated(mill.context, mill.questions[0], random.Random(seed))
    added, old = question.answers
    assert mutation.text[added.start :].startswith("Millers came to Lindau in 1851.")
    assert mutation.text[old.start :].startswith("millers came to Lindau.")


def test_a_question_that_holds_its_own_answer_is_not_restated():
    (question,) = (mill := asking("Rye feeds rye.", ("What does rye feed?", "rye"))).questions
    assert restated(mill.context, question, random.Random(0)) is None
    (question,) = (mill := asking("Rye feeds cows.", ("What does rye feed?", "cows"))).questions
    assert restated(mill.context, question, random.Random(0))


def test_nothing_is_invented_on_a_sensitive_or_avoided_topic(mutator, mixer):
    dose = asking("Adults take 400 mg of ibuprofen.", ("How much do adults take?", "400 mg"))
    mill = asking("The Lindau mill opened in 1851.", ("When did the Lindau mill open?", "1851"))
    avoiding = copy.copy(mutator)
    avoiding.avoid_words = ("mill",)
    assert forms_in(mixer().mixed([mill])) - {"defer"}
    assert forms_in(mixer(avoiding).mixed([mill])) <= {"defer"}
    assert forms_in(mixer().mixed([dose])) <= {"defer"}


def test_an_unknown_form_is_refused(mixer):
    with pytest.raises(InputError, match="unknown form 'rumour': use "):
        mixer(leave_out="rumour")


@pytest.mark.parametrize("left_out", ["plan", "addsent", "defer"])
def test_the_left_out_form_is_only_in_its_own_test(mutator, mixer, left_out):
    eager = copy.copy(mutator)
    eager.keep_bias = -30
    own, paragraphs = mixer(eager, leave_out=left_out), PARAGRAPHS[5:8]
    taught, tests = forms_in(own.mixed(paragraphs)), own.attacked(paragraphs)
    assert left_out not in taught and len(taught) > 1
    assert all(case.question.answers for case in tests[ADDSENT])

    def edited(*forms):
        eager.forms = forms
        return [one.mutation for (version,) in eager.guarded_many(paragraphs, 1, 1) for one in version]

    others = mutator.repertoire(has_questions=True).forms - {left_out, ADDSENT}
    assert [case.context for case in tests[ATTACKS]] == [one.text for one in edited(*others) if one.edits]
    probes = [one.with_edits(edit for edit in one.edits if edit.is_probe) for one in edited(left_out)]
    assert [case.context for case in tests[LEFT_OUT]] == [one.text for one in probes if one.edits]


def test_the_anchor_holds_old_words_alone_and_never_a_false_answer_or_a_moved_one(
    mixer, tmp_path, monkeypatch
):
    reader, mixed = Reader(tiny_reader(tmp_path)), mixer(addsent_share=0).mixed(PARAGRAPHS[5:9])
    misled = Counter()
    ways = {"by edits": anchoring._is_new, "by tokens alone": lambda one: np.zeros(len(one.text), bool)}
    for paragraph, mutation in zip(mixed.paragraphs, mixed.mutations, strict=True):
        if not (moves := [edit for edit in mutation.edits if edit.is_probe and edit.layout]):
            continue
        key = (paragraph.questions[0].text, paragraph.context)
        offsets = reader.windower.encode([paragraph.context])[paragraph.context].offsets
        windows = [window for window, _, _ in label_windows(reader.windower, *key, None)]
        written = [(p.offset, p.offset + len(p.text)) for p in mutation.pieces if p.edit in moves]
        new = [*written, *map(mutation.locate, moves)]
        anchor = Anchor(reader, {key: mutation}, 1)
        for way, is_new in ways.items():
            monkeypatch.setattr(anchoring, "_is_new", is_new)
            held = {
                offsets[window.first + n]
                for window, target in zip(windows, anchor.targets([Item(*key)]), strict=True)
                for n in target[window.context, 0].isfinite().nonzero().flatten().tolist()
            }
            assert len(held) > len(offsets) / 3
            misled[way] += any(low <= start < high for start, _ in held for low, high in new)
    assert misled["by tokens alone"] > misled["by edits"] == 0
