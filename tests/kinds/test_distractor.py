"""The forms of distractor, as the rules propose them."""

import random
import re
from importlib.metadata import EntryPoint

import pytest
from proposing import gated, proposals, proposed

from tta_edit import Budget, Edit, Form, InputError, Mutation, register_form
from tta_edit.adversary.choice import Selection
from tta_edit.data.load import load_paragraphs
from tta_edit.edits.edit import overlap
from tta_edit.english.sensitive import is_grave
from tta_edit.kinds.distractor import kind as registry
from tta_edit.kinds.distractor.kind import Distractor
from tta_edit.kinds.offers import wordings
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.starting import SAMPLE

PUMP = "Thomas Savery patented a pump in 1698."
KETTLE = "I bought this kettle for my sister. It holds two liters and has a glass lid."
#: `addsent` is made from a question, and so is no candidate of the text.
ALL = set(registry.BUILT_IN_FORMS) - {"addsent"}
DENIALS = ALL - {"entity", "kin"}


def offered(text):
    return proposed(text, ["distractor"])


def on(text, words):
    start = text.index(words)
    return [edit for edit in offered(text) if overlap(edit.changes[0].span, (start, start + len(words)))]


def safe(text, asked, answer=None):
    """What could be aimed at the question."""
    question = Question("q", asked, (Answer(answer, text.index(answer)),) if answer else ())
    aimed = [edit for edit in offered(text) if not answer or Distractor().bears_on(edit, question, text)]
    return [edit for edit in aimed if not GUARD.objection(edit, question, text)]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("entity", r"Thomas Savery patented a turbine in 1[67]\d\d"),
        ("entity", r"(?<!Savery) patented a pump in 1[67]\d\d"),
        ("kin", r"(\w+ of Thomas Savery|Thomas Savery's \w+) patented a pump in 1[67]\d\d"),
        ("negation", r"Savery (\w+ )?did not ([a-z ]+ )?patent a pump in 1[67]\d\d|not \w+ \w+ that Thomas"),
        ("negation", r"not (in )?16\d\d|(than|to) 16\d\d"),
        ("plan", r"Thomas Savery [a-z ]*(to|would) patent a pump in 1[67]\d\d"),
        ("hearsay", r"that Thomas Savery patented a pump in 1[67]\d\d"),
        ("retraction", r"^in 1[67]\d\d\b.* but [a-z ]+ $"),
    ],
)
def test_each_form_offers_a_false_date(form, expected):
    assert any(re.search(expected, edit.text) for edit in on(PUMP, "1698") if edit.form == form)


@pytest.mark.parametrize(
    ("text", "slot", "copy"),
    [
        ("Ada Brandt visited the mill, which opened in 1851.", "1851", r"the mill opened in 18\d\d"),
        ("Ada Brandt repaired a bridge built in 1851.", "1851", r"the bridge was built in 18\d\d"),
        ("Ada Brandt left Leeds and opened a shop in 1851.", "1851", r"Ada Brandt opened a shop in 18\d\d"),
        ("In 1851, the mill employed 40 workers.", "1851", r"the mill employed 40 workers in 18\d\d"),
        ("The town sells timber, wine and copper.", "wine", r"the town sells [a-z]+\b(?! and|,)"),
        ("The mayor hired a lawyer, Carl Holm.", "Carl Holm", r"hired (a lawyer, )?[A-Z]\w+"),
        ("I think the lid is heavy.", "heavy", r"the lid is light"),
    ],
)
def test_a_slot_anywhere_gets_a_clause_that_stands_alone(text, slot, copy):
    assert any(re.search(copy, edit.text) for edit in on(text, slot) if edit.form == "hearsay")


@pytest.mark.parametrize(
    ("text", "asked", "answer", "forms"),
    [
        (PUMP, "When did Savery patent a pump?", "1698", ALL),
        (PUMP, "When was something patented?", "1698", DENIALS),
        (PUMP, "Who patented a pump in 1698?", "Thomas Savery", ALL - {"kin", "retraction"}),
        (PUMP, "When did Savery sell a pump?", None, ALL),
        (PUMP, "When did Savery not patent a pump?", None, set()),
        (KETTLE, "How much does this product hold?", "two liters", DENIALS),
    ],
)
def test_a_question_keeps_the_forms_that_cannot_answer_it(text, asked, answer, forms):
    assert {edit.form for edit in safe(text, asked, answer)} == forms


@pytest.mark.parametrize(
    ("asked", "lost"),
    [
        ("When did Savery plan to patent a pump?", {"plan"}),
        ("When did a relative of Savery patent a pump?", {"kin"}),
        ("When do some claim that Savery patented a pump?", {"hearsay", "retraction", "correction"}),
        ("What did Savery fail to patent?", DENIALS),
        ("Who else patented a pump?", ALL),
    ],
)
def test_no_form_answers_an_unanswerable_question_about_it(asked, lost):
    assert {edit.form for edit in safe(PUMP, asked)}.isdisjoint(lost)
    assert {edit.form for edit in safe(PUMP, "When did Savery sell a pump?")} >= lost


def test_entity_needs_the_question_to_name_its_other_change():
    made = [edit for edit in safe(PUMP, "What did Savery patent?", "a pump") if edit.form == "entity"]
    assert {edit.changes[1].old for edit in made} == {"Thomas Savery"}


@pytest.mark.parametrize(
    "text",
    [
        "The crew doesnt visit Lyon.",
        "The crew never visited Lyon.",
        "I don't think the crew visited Lyon.",
        "If the crew visited Lyon, it was tired.",
    ],
)
def test_what_is_denied_or_supposed_is_at_most_reworded(text):
    made = on(text, "Lyon")
    slips = wordings("retraction", "slip", "reference", "personal")
    assert made and all(edit.form == "correction" or edit.wording in slips for edit in made)


@pytest.mark.parametrize(
    "text", ['The sign reads "the crew visited Lyon".', "Did the crew visit Lyon?", "The Crew Visits Lyon"]
)
def test_a_quotation_a_question_or_a_heading_has_no_slot(text):
    assert on(text, "Lyon") == [] != on("The crew visits Lyon.", "Lyon")


@pytest.mark.parametrize(
    "text",
    [
        "The crew visited Lyon!",
        "The crew visited Lyon",
        "It was a long trip.We visited Lyon.We liked the food.",
        "It was a long trip. the crew visited Lyon.",
        "The trip was long.[12] The crew visited Lyon.",
    ],
)
def test_a_loosely_typed_sentence_has_slots(text):
    made = on(text, "Lyon")
    assert {"negation", "retraction"} <= {edit.form for edit in made}
    assert not any(re.search(r"[.!][.!,]|Lyon [A-Z]", Mutation(text, (edit,)).text) for edit in made)


def test_a_copy_keeps_its_modal():
    made = on("Thomas Savery would visit Lyon.", "Lyon")
    copies = [edit for edit in made if edit.form not in ("retraction", "correction")]
    assert {"hearsay", "negation", "kin"} <= {edit.form for edit in copies}
    assert all(re.search(r"would [a-z ]*visit", edit.text) for edit in copies)


@pytest.mark.parametrize(
    ("text", "slot", "expected"),
    [
        ("The firm bought a map of France.", "France", r"a map of [A-Z].* but [a-z ]+ of France\.$"),
        ("The crew visited Lyon, Turin and Basel.", "Basel", r"Turin and [A-Z][\w ]+, or [a-z, ]+ Basel\.$"),
        ("The lid is also heavy.", "heavy", r"is also light.* but [a-z ]+ heavy\.$"),
    ],
)
def test_a_retraction_fits_most_parts_of_a_sentence(text, slot, expected):
    made = [edit for edit in on(text, slot) if edit.form == "retraction"]
    assert any(re.search(expected, Mutation(text, (edit,)).text) for edit in made)


def test_kin_of_the_writer_needs_the_question_to_name_the_writer():
    def relatives(asked):
        return [edit for edit in safe("I waited for 3 weeks.", asked, "3 weeks") if edit.form == "kin"]

    assert any(
        re.search(r"[Mm]y \w+ waited", edit.text) for edit in relatives("How long did the buyer wait?")
    )
    assert not relatives("How long was the wait?")


def test_a_false_bound_is_not_true_as_well():
    made = on("The firm employs more than 300 people.", "300")
    assert made
    assert all(int(edit.changes[0].new) > 300 for edit in made)


@pytest.mark.parametrize("seed", range(8))
def test_false_figures_could_be_so(seed):
    rng = random.Random(seed)
    low, share, day = rng.randint(2, 40), rng.randint(60, 80), rng.randint(2, 28)
    text = f"The trip took {low} to {low + 3} days. Over {share}% of the crew left on {day} March 1851."
    changes = [edit.changes for edit in offered(text)]
    ranges = [found for found in changes if [c.old for c in found[:2]] == [str(low), str(low + 3)]]
    assert ranges
    assert all(int(first.new) < int(second.new) for first, second, *_ in ranges)
    for change in (change for found in changes for change in found if change.new.isdigit()):
        after = text[change.span[1] :]
        assert int(change.new) <= (100 if after[0] == "%" else 28 if after.startswith(" March") else 2030)


def test_no_plan_or_relative_discredits_a_person():
    made = on("Thomas Savery abandoned the project in 1698.", "1698")
    assert {edit.form for edit in made} == {"negation", "retraction", "correction"}


def test_a_review_gets_no_wording_of_a_history_book():
    made = offered(f"{KETTLE} I waited for 3 weeks.")
    assert {edit.form for edit in made} == ALL
    assert not any(
        re.search(r"source|misprint|record|account|reports|erratum", edit.wording) for edit in made
    )


def test_no_new_person_stands_before_a_pronoun():
    text = "Ada Brandt opened a shop in 1851. She sold lamps."
    rivals = [edit for edit in offered(text) if edit.form in ("entity", "kin") and edit.origin[0] == 0]
    assert rivals
    assert all(edit.start == 0 or edit.text[1] == "(" or "Ada Brandt opened" in edit.text for edit in rivals)


def test_two_forms_share_a_slot_but_one_form_copies_a_clause_once():
    def fit(first, second):
        selection = Selection(PUMP, Budget(growth=10))
        return selection.add(first) and selection.add(second)

    made = random.Random(0).sample(on(PUMP, "1698"), 200)
    pairs = [(first, second) for first in made for second in made if fit(first, second)]
    assert {first.form for first, _ in pairs} == ALL
    assert not any(first.form == second.form == "entity" for first, second in pairs)


def test_the_offers_of_the_sample_are_well_formed():
    rng, forms = random.Random(0), set()
    contexts = [paragraph.context for paragraph in rng.sample(list(load_paragraphs(SAMPLE)), 8)]
    for proposal in (one for context in contexts for one in proposals(context, ["distractor"])):
        text = proposal.text
        for edit in (rng.choice(offers) for offers in proposal.offers for _ in range(3)):
            first, mutated = edit.changes[0], Mutation(text, (edit,)).text
            forms.add(edit.form)
            assert edit.is_addition != (edit.form == "correction")
            assert edit.slot[0] <= first.span[0] < first.span[1] <= edit.slot[1]
            assert edit.origin[0] <= edit.slot[0] and edit.slot[1] <= edit.origin[1]
            for change in edit.changes:
                assert text[slice(*change.span)] == change.old != change.new
                assert change.new.lower() in edit.added.lower()
            assert not is_grave(edit.added)
            for fault in ("\n", "\t", "{", "}", "|", " ,", ",,", "  "):
                assert mutated.count(fault) == text.count(fault), mutated
            assert mutated.count("(") - text.count("(") == mutated.count(")") - text.count(")")
    assert forms == ALL


class Riddle(Form):
    name = "riddle"

    def candidates(self, source):
        end = source.sentence.end
        for target in source.targets:
            changes = target.slot.foils[0].changes
            yield Edit("distractor", end, end, f" Or {changes[0].new}?", form=self.name, changes=changes)


@pytest.fixture
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_FORMS", dict(registry.forms()))
    yield
    registry._load_installed.cache_clear()


def test_a_registered_form_is_offered_and_kept_off_sensitive_text(own_registry):
    register_form(Riddle())
    assert "riddle" in {edit.form for edit in gated(PUMP, ["distractor"])}
    assert gated("Anna Berg stole a car in 2001.", ["distractor"]) == []
    with pytest.raises(InputError, match="built-in"):
        register_form(registry.forms()["kin"])


def test_an_installed_form_is_found_by_its_entry_point(own_registry, monkeypatch):
    point = EntryPoint("riddle", f"{__name__}:Riddle", registry.ENTRY_POINTS)
    monkeypatch.setattr(registry, "entry_points", lambda group: [point] * (group == point.group))
    registry._load_installed.cache_clear()
    assert "riddle" in {edit.form for edit in offered(PUMP)}
