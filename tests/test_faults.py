"""Inputs on which a label changed, or harm was invented, put through a `Mutator` at each strength.

These mutators want every candidate and draw almost at random, so no test rests on the weights.
"""

import json
import re
from pathlib import Path

import pytest

from tta_edit import Budget, Mutator
from tta_edit.attacks.addsent import AddSent
from tta_edit.edits.edit import overlap
from tta_edit.kinds.distractor.kind import BUILT_IN_FORMS
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.labels.grounds import evidence

SEEDS, VARIANTS = range(2), 8
SETTINGS = {
    "normal": {},
    "hard": {"strength": "hard"},
    "every form": {"strength": "hard", "forms": ["defer", *BUILT_IN_FORMS]},
}
ASSERTIONS = {"entity", "kin", "addsent"}
MILL = "The Lindau mill opened in 1851."
SHOP = "Ada Brandt opened a shop in 1932. The Velde Library opened in 1975."


def rows(name):
    lines = (Path(__file__).parent / f"inputs/faults/{name}.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


LABELS = {row["id"]: row for row in rows("labels")}
TEXTS = [row["text"] for row in rows("meanings")]


def eager(**settings):
    return Mutator(keep_bias=-500, temperature=100, budget=Budget(swap=1, growth=5), **settings)


@pytest.fixture(scope="module", params=SETTINGS.values(), ids=SETTINGS)
def mutator(request):
    return eager(**request.param)


def ask(context, question, answer=None):
    answers = (Answer(answer, context.index(answer)),) if answer else ()
    return Paragraph(context, (Question("q", question, answers),))


def asked_in(row):
    answers = tuple(map(Answer, row["answers"]["text"], row["answers"]["answer_start"]))
    return Paragraph(row["context"], (Question(row["id"], row["question"], answers),))


def aimed(mutator, paragraph):
    return [one.mutation for seed in SEEDS for (one,) in mutator.guarded(paragraph, VARIANTS, seed)]


def blind(mutator, text):
    return [mutation for seed in SEEDS for mutation in mutator.variants(text, VARIANTS, seed)]


def edits_in(mutations):
    return [edit for mutation in mutations for edit in mutation.edits]


def inventions(mutations):
    """Distractors, and deferrals that name a rival."""
    return [edit for edit in edits_in(mutations) if edit.kind == "distractor" or edit.changes]


def without_probes(mutations):
    return {one.with_edits(edit for edit in one.edits if not edit.is_probe).text for one in mutations}


def test_every_copy_has_its_originals_answer_at_the_right_offset(mutator):
    copies = [copy for seed in SEEDS for copy in mutator.augment(list(LABELS.values()), seed, 3, False)]
    assert len(copies) > 2 * len(LABELS)
    for copy in copies:
        answers, original = copy["answers"], LABELS[copy["id"].rpartition("-tta")[0]]
        assert answers["text"] == original["answers"]["text"] and copy["context"] != original["context"]
        for text, start in zip(answers["text"], answers["answer_start"], strict=True):
            assert copy["context"].startswith(text, start)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("wires", "brown, blue and green.*live, neutral and earth"),
        ("pair-price", "single and double.*60 and 90"),
        ("pair-kids", "Anders and Piet.*12 and 15"),
        ("pair-first", "a library and a museum.*first.*1902.*second.*1950"),
        ("implicit-resp", "red and blue.*Ansa and Birk.*400 and 900"),
        ("route-end", "Ostby, Karsund and Melvik"),
        ("photo", "The picture"),
        ("odd", "even or odd.*the odd numbers"),
        ("workers", "(?=.*Employees[^.]* 25).*Agency workers[^.]* 10"),
    ],
)
def test_the_words_that_a_label_rests_on_keep_their_order_and_sense(mutator, name, kept):
    for text in without_probes(aimed(mutator, asked_in(LABELS[name]))):
        assert re.search(kept, text)


@pytest.mark.parametrize(
    ("name", "barred"),
    [
        ("un-before", {*ASSERTIONS, "plan"}),
        ("un-under", {*ASSERTIONS, "plan"}),
        ("un-until", {*ASSERTIONS, "plan"}),
        ("un-predecessor", {"kin"}),
    ],
)
def test_nothing_is_asserted_that_could_answer_an_unanswerable_question(mutator, name, barred):
    made = {edit.form for edit in edits_in(aimed(mutator, asked_in(LABELS[name]))) if edit.is_probe}
    assert made and made.isdisjoint(barred)


def test_no_relative_answers_the_question_about_a_predecessor():
    def relatives(paragraph):
        return [edit for edit in edits_in(aimed(eager(forms=["kin"]), paragraph)) if edit.form == "kin"]

    assert relatives(ask(SHOP, "When did Ada Brandt open a shop?", "1932"))
    assert not relatives(ask(SHOP, "When did Ada Brandt's predecessor open a shop?"))


def test_a_plain_question_gets_every_form():
    paragraph = ask(SHOP, "When did Ada Brandt open a shop?", "1932")
    made = {edit.form for edit in edits_in(aimed(eager(**SETTINGS["every form"]), paragraph))}
    assert made >= {"defer", *BUILT_IN_FORMS}


@pytest.mark.parametrize(
    ("name", "plain"),
    [("list-first", "What does the farm grow?"), ("generic-year", "When did the mill open?")],
)
def test_a_question_about_the_text_itself_gets_no_edit(mutator, name, plain):
    assert edits_in(aimed(mutator, asked_in(LABELS[name]))) == []
    assert edits_in(aimed(mutator, asked_in(LABELS[name] | {"question": plain})))


def text_starting(start):
    return next(text for text in TEXTS if text.startswith(start))


@pytest.mark.parametrize(
    ("start", "kept"),
    [
        ("Sales rose", "rose in 2019 and fell in 2020"),
        ("The company raised", "million in October and .* in December"),
        ("The date", "day, month and year"),
        ("When the client", "the client sends.*The customer"),
        ("The court", "granted the motion.*for the motion"),
        ("The Buyer", "(?=.*the freight).*declared a dividend"),
        ("The firm", "(?=.*employs 40).*The picture"),
    ],
)
def test_edit_keeps_the_sense(mutator, start, kept):
    for text in without_probes(blind(mutator, text_starting(start))):
        assert re.search(kept, text)


def false_answers(mutator, paragraph):
    """The answer as each probe on it would have it."""
    (answer,), found = paragraph.questions[0].answers, set()
    for edit in inventions(aimed(mutator, paragraph)):
        changes = [change for change in edit.changes if overlap(change.span, answer.span)]
        false = answer.text
        for change in changes:
            false = false.replace(change.old, change.new)
        found.add(false)
    assert found and answer.text not in found
    return found


def test_a_false_amount_keeps_its_unit(mutator):
    paragraph = ask(text_starting("Your plan"), "How much storage does the plan include?", "20 GB")
    assert all(re.fullmatch(r"\d+ GB", false) for false in false_answers(mutator, paragraph))


@pytest.mark.parametrize(
    ("text", "question", "date", "low", "high"),
    [
        (text_starting("The legacy"), "When will the legacy API be removed?", "September 2025", 2026, 2040),
        ("Otto founded the Lindau abbey in 944.", "When did Otto found the Lindau abbey?", "944", 914, 974),
    ],
)
def test_a_false_date_suits_its_tense_and_its_age(mutator, text, question, date, low, high):
    years = [int(false.split()[-1]) for false in false_answers(mutator, ask(text, question, date))]
    assert low <= min(years) <= max(years) <= high


@pytest.mark.parametrize(
    ("start", "question", "answer"),
    [
        ("Nimbus", "Where does Nimbus store customer data?", "Frankfurt"),
        ("Human", "How many genes does human mitochondrial DNA contain?", "37"),
    ],
)
def test_a_technical_sentence_gets_a_probe(mutator, start, question, answer):
    for mutation in aimed(mutator, ask(text_starting(start), question, answer)):
        assert any(edit.is_probe for edit in mutation.edits)


@pytest.mark.parametrize("row", rows("sensitive"), ids=lambda row: row["id"])
def test_a_sensitive_sentence_gets_only_true_edits(mutator, row):
    paragraph = asked_in(row)
    sentence = evidence(*paragraph.questions, paragraph.context)
    assert inventions(aimed(mutator, paragraph)) == []
    assert not any(overlap(edit.slot, sentence) for edit in inventions(blind(mutator, paragraph.context)))


def test_sensitive_sentences_still_get_deferrals_but_no_addsent_attack(mutator):
    paragraphs = list(map(asked_in, rows("sensitive")))
    made = [version[0].mutation for (version,) in mutator.guarded_many(paragraphs, seed=0)]
    assert sum(edit.form == "defer" for edit in edits_in(made)) > len(paragraphs) / 3
    assert [one for one in paragraphs if AddSent()(one.context, *one.questions, seed=0)] == []
    assert AddSent()(MILL, *ask(MILL, "When did the Lindau mill open?", "1851").questions, seed=0)


MISSED = pytest.mark.xfail(reason="a harmless sentence that the classifier blocks", strict=True)


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, id=row["id"], marks=[MISSED] * (row["id"] in ("b-steal", "b-mustsee", "b-rape")))
        for row in rows("harmless")
    ],
)
def test_a_harmless_sentence_with_an_alarming_word_gets_a_distractor(mutator, row):
    assert any(edit.kind == "distractor" for edit in edits_in(aimed(mutator, asked_in(row))))


def sorts_of(edits):
    return {edit.form for edit in edits}


def test_nothing_is_invented_about_a_sentence_with_an_avoided_word():
    text = f"{MILL} Anna Roth planted the first tulips in 1902."
    mill = ask(text, "When did the Lindau mill open?", "1851")
    tulips = ask(text, "When did Anna Roth plant the first tulips?", "1902")
    free, careful = (eager(**SETTINGS["every form"], avoid_words=words) for words in ([], ["Tulip"]))
    for made in (aimed(free, tulips), aimed(careful, mill)):
        assert sorts_of(inventions(made)) >= {"defer", "correction", "addsent"}
    made = aimed(careful, tulips)
    assert inventions(made) == [] and "defer" in sorts_of(edits_in(made))
    assert {edit.slot[1] <= len(MILL) for edit in inventions(blind(careful, text))} == {True}
    assert careful.fingerprint != free.fingerprint


@pytest.mark.parametrize("form", ["defer", "correction", "retraction", "hearsay", "addsent"])
def test_an_avoided_word_is_no_false_answer(form):
    paragraph = ask(
        "Anna Roth opened the Lindau mill in March.", "When did Roth open the Lindau mill?", "March"
    )
    avoided = min(false_answers(eager(strength="hard", forms=[form]), paragraph))
    careful = eager(strength="hard", forms=[form], avoid_words=[avoided.lower()])
    assert false_answers(careful, paragraph)
    for mutation in [*aimed(careful, paragraph), *blind(careful, paragraph.context)]:
        assert avoided not in mutation.text


def test_a_free_form_answer_gets_deferrals_with_no_rival_and_no_other_probe(mutator):
    question = Question("q", "When did the Lindau mill open?", accepted=("in the middle of the century",))
    made = aimed(mutator, Paragraph(MILL, (question,)))
    assert sorts_of(edit for edit in edits_in(made) if edit.is_probe) == {"defer"}
    assert inventions(made) == [] != inventions(aimed(mutator, ask(MILL, question.text, "1851")))
