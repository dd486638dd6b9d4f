"""The candidates of the insert kind, and the guard's view of them."""

import random

import pytest
from proposing import proposed

from tta_edit import Mutation
from tta_edit.data.load import load_paragraphs
from tta_edit.kinds.insert import Insert
from tta_edit.kinds.registry import GUARD
from tta_edit.labels import objections
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.starting import SAMPLE

SAVERY = (
    "Thomas Savery patented a steam pump in 1698. He showed it in London. "
    "The mines were often flooded. Savery died in 1715."
)


def inserts(text, *forms):
    return [edit for edit in proposed(text, ["insert"]) if not forms or edit.form in forms]


def results(text, *forms):
    return [Mutation(text, (edit,)).text for edit in inserts(text, *forms)]


def assert_only_the_control_is_edited(text, form):
    """The control is a paragraph of its own, in front of the text."""
    control = {"fold": "The dam was built in 1851. It broke in 1930.", "alias": SAVERY}
    found = inserts(f"{control[form]}\n\n{text}", form)
    assert found and all(edit.start < len(control[form]) for edit in found)


def ask(text, answer=None):
    return Question("q", text, (Answer(answer, SAVERY.index(answer)),) if answer else ())


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        (
            "The mill was built in 1851. It closed in 1930.",
            "The mill, which was built in 1851, closed in 1930.",
        ),
        ("London is a large city. It has six airports.", "London, which is a large city, has six airports."),
        (
            "The steam pump was built in 1698. The pump lifted water.",
            "The steam pump, which was built in 1698, lifted water.",
        ),
        (
            "The bridge was built in 1851 and is still in use.",
            "The bridge, which was built in 1851, is still in use.",
        ),
        ("The handles are great and do not get hot.", "The handles, which are great, do not get hot."),
    ],
)
def test_a_neighbour_is_folded_in(text, folded):
    assert folded in results(text, "fold")


@pytest.mark.parametrize(
    "text",
    [
        "The museum bought a painting. It was stolen in 1930.",
        "The mill was built in 1851. It is hard to say why.",
        "Thomas Savery met John Smith in 1698. He died in 1715.",
        "I like my rod. The finish looks good. It came with screws.",
        "His first government showed a new spirit. He gave signs of reform.",
        "Most mills were built in 1851. They closed in 1930.",
        "The mill was built in 1851 and opened in 1852.",
        "The mill was built in 1851.\nIt closed in 1930.",
        'She wrote: "The mill was built in 1851. It closed in 1930."',
    ],
)
def test_nothing_doubtful_is_folded(text):
    assert_only_the_control_is_edited(text, "fold")


def test_a_surname_gets_back_its_first_name():
    assert results(SAVERY, "alias") == [SAVERY.replace("Savery died", "Thomas Savery died")]


@pytest.mark.parametrize(
    "text",
    [
        "Thomas Savery had a son. John Savery built pumps. Savery died in 1715.",
        "She lives in Texas. He moved to Paris in 1851.",
    ],
)
def test_no_alias_is_guessed(text):
    assert_only_the_control_is_edited(text, "alias")


FAULTS = {
    "fold: title": "The Queen hated the long winters and spent them in the south.",
    "fold: machine": "The DVD players were capable of playing discs and are still in use.",
    "fold: list": "The stamps serve as a license, an entrance pass for parks, and are sold to collectors.",
    "fold: step of a story": "The king sent gifts and offered a large tribute.",
    "fold: thing reviewed": "My children noticed the change. They are very soft.",
    "fold: more than one sentence": "They also cut the songs. This prompted protests.",
    "fold: summing up": "Probes are popular compared to older methods. These methods allow fast detection.",
    "alias: role": "The hall was decorated by the painter John Smith. Smith died in 1715.",
    "alias: abbreviation": "The Great Western Railway (GWR) opened in 1838. The GWR grew fast.",
    "alias: just said": "He hired a lawyer, John Smith. Smith has won many cases.",
    "alias: town": "Amos Lawrence gave money, as did the citizens of Lawrence. Lawrence had won.",
    "alias: part of a place": "He lives in the Southern Philippines. The Philippines has many ports.",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_known_kind_of_fault_is_not_offered(fault):
    assert_only_the_control_is_edited(FAULTS[fault], fault.split(":")[0])


def test_an_aside_follows_a_noun_subject_or_ends_the_sentence():
    text = "I bought a pan in May. This is a fine pan. The handle is made of steel. I love the color."
    asides = inserts(text, "aside")
    assert asides and all(text[edit.start] == "." or text[: edit.start].endswith("handle") for edit in asides)


def test_an_aside_neither_opens_a_text_nor_interrupts_a_story():
    text = "The mill is old. The miller sold it in 1930. The roof is made of slate."
    assert {text[: edit.start].split()[-1] for edit in inserts(text, "aside")} == {"roof"}


@pytest.mark.parametrize("opening", [" ", "\n", "\n\n", "\t"])
def test_a_subject_may_reach_back_to_the_first_token(opening):
    text = f"{opening}The mill was built in 1851."
    assert all(result.startswith(f"{opening}The mill") for result in results(text, "aside"))


def test_an_aside_suits_the_register():
    formal, informal = inserts("The mill was built in 1851.", "aside"), inserts("I love my new pan!", "aside")
    assert formal and not any("you" in edit.text or " I " in edit.text for edit in formal)
    assert informal and not any(" it " in edit.text for edit in informal)
    assert all("aside" in edit.groups for edit in formal + informal)
    assert inserts("Is the mill open today?") == inserts("Press the red button twice.") == []


def test_the_guard_keeps_a_repetition_from_the_questions_that_it_could_answer():
    (edit,) = inserts(SAVERY, "alias")
    assert (
        GUARD.objection(edit, ask("Who made the pump?", "Thomas Savery"), SAVERY) == objections.REPEATS_ANSWER
    )
    assert GUARD.objection(edit, ask("When did Thomas die?", "1715"), SAVERY) == objections.SECOND_ANSWER
    assert GUARD.objection(edit, ask("Where was Thomas born?"), SAVERY) == objections.GIVES_ANSWER
    assert GUARD.objection(edit, ask("What was often flooded?", "The mines"), SAVERY) is None


def test_an_aside_is_safe_for_an_unanswerable_question():
    text = f"{SAVERY} The pump is on show."
    asides = inserts(text, "aside")
    assert asides and not any(GUARD.objection(edit, ask("Who sold a pump?"), text) for edit in asides)


def test_a_fold_costs_growth():
    text = "The mill was built in 1851. It closed in 1930."
    assert [Insert().cost(edit, text) for edit in inserts(text, "fold")] == [{"reorders": 1, "growth": 1}]


def test_inserts_keep_the_words_and_repeat_only_their_origin():
    forms = set()
    paragraphs = list(load_paragraphs(SAMPLE))
    for paragraph in random.Random(0).sample(paragraphs, min(30, len(paragraphs))):
        text = paragraph.context
        for edit in inserts(text):
            forms.add(edit.form)
            mutation = Mutation(text, (edit,))
            assert mutation.text.count("\n") == text.count("\n")
            assert all(mutation.text.count(slip) == text.count(slip) for slip in (",,", " ,", ",.", "  "))
            assert edit.origin is None or text[slice(*edit.origin)].lower() in edit.text.lower()
            if edit.form == "fold":
                kept = sum(len(piece.text) for piece in mutation.pieces if piece.edit is None)
                assert len(text) - kept < 40
                assert any(group.startswith("order ") for group in edit.groups)
    assert forms >= {"fold", "aside"}
