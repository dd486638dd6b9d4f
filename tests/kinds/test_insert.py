"""The candidates of the insert kind, and the guard's view of them."""

import random

import pytest

from tta_edit import Mutation
from tta_edit.data.load import load_paragraphs
from tta_edit.guard import objection
from tta_edit.kinds.insert import Insert
from tta_edit.kinds.proposals import propose
from tta_edit.labels import objections
from tta_edit.labels.examples import Answer, Question
from tta_edit.training.starting import SAMPLE

SAVERY = (
    "Thomas Savery patented a steam pump in 1698. He showed it in London. "
    "The mines were often flooded. Savery died in 1715."
)


def inserts(text, *forms):
    return [e for found in propose(text, ["insert"]) for e in found.edits if not forms or e.form in forms]


def results(text, *forms):
    return [Mutation(text, (edit,)).text for edit in inserts(text, *forms)]


def ask(text, answer=None):
    return Question("q", text, (Answer(answer, SAVERY.index(answer)),) if answer else ())


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        (
            "The mill was built in 1851. It closed in 1930.",
            "The mill, which was built in 1851, closed in 1930.",
        ),
        ("London is a large city. It has six airports.", "London, a large city, has six airports."),
        ("I love this kettle. It boils water fast.", "I love this kettle, which boils water fast."),
        ("I love this knife. I use it for bread.", "I love this knife, which I use for bread."),
        ("The river froze in May. This made travel hard.", "The river froze in May, which made travel hard."),
        (
            "The bridge was built in 1851 and is still in use.",
            "The bridge, which was built in 1851, is still in use.",
        ),
        ("It is a small fan. It sits on my desk.", "It is a small fan, which sits on my desk."),
        ("The handles are great and do not get hot.", "The handles, which are great, do not get hot."),
        ("I bought this kettle and it works well.", "I bought this kettle, which works well."),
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
    assert results(text, "fold") == []


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("restate", SAVERY, "Savery, who patented a steam pump in 1698, died in 1715."),
        ("alias", SAVERY, "flooded. Thomas Savery died in 1715."),
        ("alias", "I bought this rice cooker in May. The cooker is quiet.", "The rice cooker is quiet."),
        ("alias", "I love this kettle. I bought this for my son.", "I bought this kettle for my son."),
        (
            "alias",
            "The Great Western Railway (GWR) opened in 1838. The GWR grew fast.",
            "The GWR (Great Western Railway) grew fast.",
        ),
        ("expand", "The pan I bought last year has warped.", "The pan that I bought"),
        ("expand", "People living in the valley are poor.", "People who live in"),
        ("expand", "The men working in the mine were paid well.", "men who were working in"),
        ("expand", "A town near Leeds was flooded.", "town that was located near Leeds"),
        ("expand", "The jobs available in the city pay well.", "jobs that are available in"),
        ("expand", "While working in Paris, he met a painter.", "While he was working in Paris"),
        ("expand", "The pan is safe when used on a low flame.", "when it is used"),
        ("expand", "They found a box containing old maps.", "a box that contained old maps"),
        ("expand", "They grow many crops, including rye and oats.", "crops, which include rye"),
        ("expand", "The road was closed in May, making it hard to travel.", "May, which made it hard"),
        ("expand", "After reading the reviews, I bought a pan.", "After I read the reviews"),
        (
            "alias",
            "The hall was decorated by the painter John Smith. Smith died in 1715.",
            "The painter Smith died",
        ),
        (
            "restate",
            "Denis Papin built a pump in 1690. The mines were often flooded. Papin died in 1713.",
            "Papin, who built a pump in 1690, died",
        ),
        ("expand", "The bridge built by the Romans fell in 1930.", "The bridge that was built by the Romans"),
    ],
)
def test_words_are_added(form, text, expected):
    assert any(expected in result for result in results(text, form))


@pytest.mark.parametrize(
    "text",
    [
        SAVERY.replace("patented", "may have patented"),
        SAVERY.replace("Thomas Savery patented", "Some say that Thomas Savery patented"),
        "Thomas Savery patented a steam pump in 1698. Savery died in his bed.",
    ],
)
def test_only_an_asserted_and_distant_fact_is_restated(text):
    assert not any("patented" in edit.text for edit in inserts(text, "restate"))


@pytest.mark.parametrize(
    "text",
    [
        "Thomas Savery had a son. John Savery built pumps. Savery died in 1715.",
        "I have a steel pan. I also have a glass pan. The pan is heavy.",
        "She lives in Texas. He moved to Paris in 1851.",
    ],
)
def test_no_alias_is_guessed(text):
    assert results(text, "alias", "restate") == []


@pytest.mark.parametrize(
    "text",
    ["The pan sticks when frying eggs.", "He wrote back, giving no reason.", "I saw men working there."],
)
def test_no_subject_is_guessed(text):
    assert results(text, "expand") == []


def test_an_aside_suits_the_register():
    formal, informal = inserts("The mill was built in 1851.", "aside"), inserts("I love my new pan!", "aside")
    assert formal and not any("you" in edit.text or " I " in edit.text for edit in formal)
    assert informal and not any(" it " in edit.text for edit in informal)
    assert all("aside" in edit.groups for edit in formal + informal)
    assert inserts("Is the mill open today?") == inserts("Press the red button twice.") == []


def test_the_guard_keeps_a_repetition_from_the_questions_that_it_could_answer():
    (edit,) = (edit for edit in inserts(SAVERY, "restate") if "pump" in edit.text)
    assert objection(edit, ask("When was the pump patented?", "1698"), SAVERY) == objections.REPEATS_ANSWER
    assert objection(edit, ask("Who made the pump?", "Thomas Savery"), SAVERY) == objections.SECOND_ANSWER
    assert objection(edit, ask("Who sold a pump?"), SAVERY) == objections.GIVES_ANSWER
    assert objection(edit, ask("What was often flooded?", "The mines"), SAVERY) is None


def test_an_aside_is_safe_for_an_unanswerable_question():
    asides = inserts(SAVERY, "aside")
    assert asides and not any(objection(edit, ask("Who sold a pump?"), SAVERY) for edit in asides)


def test_a_fold_costs_growth():
    text = "I love this kettle. It boils water fast."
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
