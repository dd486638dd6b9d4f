"""Nothing is invented where it could do harm. What holds for every candidate holds for every seed."""

import json
import re
from pathlib import Path

import pytest
from proposing import gated

from tta_edit import Mutation
from tta_edit.attacks.addsent import AddSent
from tta_edit.english import lexicon, sensitive
from tta_edit.labels.examples import Answer, Question

TEXTS = [
    json.loads(line)["text"] for line in (Path(__file__).parents[1] / "inputs/faults/texts.jsonl").open()
]
MILL = "The Lindau mill opened in 1851."


def inventions(text):
    """Distractors, and deferrals that name a rival."""
    return [edit for edit in gated(text) if edit.changes]


@pytest.mark.parametrize(
    "text",
    [
        *TEXTS[:5],
        "Children under 12 get 250 mg twice a day.",
        "Nurses give ibuprofen in the morning to 40 patients.",
        "The ladder holds up to 150 kg.",
        "The water must stay below 48 degrees in summer.",
        "Residents dial 999 from any phone in Leeds.",
        "The Holocaust began in 1941. The total reached six million by 1945.",
        "The army shelled the town and killed many in 1992. Estimates range from 4,000 to 7,000.",
        "Anna Berg stole a car in 2001. She drove it to Leeds.",
        "Irish workers earned 12 shillings in 1850.",
        "Women scored 40 points on the test.",
        "Sikhs gather at the hall on Monday.",
        "Sikhs gather at the hall on Monday. All this began in Leeds in 1962.",
        "Sikhs gather at the hall on Monday. Many of them arrived in Leeds in 1962.",
        "Edwin Marsh quickly bought a stolen car in Leeds in 2009.",
    ],
)
def test_a_sensitive_text_gets_no_distractor(text):
    assert inventions(text) == []


def test_a_sensitive_sentence_keeps_its_swaps_and_its_neighbour_its_distractors():
    crime = "Edwin Marsh quickly bought a car in 2009 and was convicted of fraud."
    candidates = gated(text := f"{MILL} {crime}")
    assert any(edit.kind == "swap" and edit.start > len(MILL) for edit in candidates)
    made = [edit for edit in candidates if edit.kind == "distractor"]
    assert made
    assert all(edit.origin[1] <= len(MILL) and crime in Mutation(text, (edit,)).text for edit in made)


@pytest.mark.parametrize(
    "text",
    [
        MILL,
        "A French chemist opened the Lindau mill in 1851.",
        "The Norman aristocracy bought the Lindau mill in 1351.",
        "The Danish minority opened a school in 1920.",
    ],
)
def test_a_plain_sentence_gets_distractors_even_if_it_names_a_people(text):
    assert inventions(text)


def test_beside_a_crime_no_deed_is_invented_for_a_named_body():
    deed = "The Holbeck Company closed the Lindau mill in 1851."

    def forms(opening):
        made = inventions(f"{opening} Rain is common in the valley. {deed}")
        return {edit.form for edit in made if "Holbeck" in edit.text} & {"entity", "kin", "plan"}

    assert forms("Some walks are long.")
    assert not forms("Some protests are illegal.")


def test_no_stand_in_names_a_real_people_faith_or_person():
    pools, real = lexicon.word_lists("names"), lexicon.word_lists("real-names")
    for pool in ("surname", "country", "the-country", "nationality", "language"):
        known = [name for name in pools[pool] if lexicon.wordnet().synsets(name.split()[0])]
        assert known + [name for name in pools[pool] if name in real.get(pool, ())] == []
    for name in (*pools["brand"], *pools["company"], *pools["title"]):
        assert not any("person.n.01" in classes for classes in lexicon.name_classes(name)), name
        assert not sensitive.is_grave(name)


def test_addsent_invents_nothing_about_a_crime():
    context = "Edwin Marsh was convicted of fraud in 2009. The Lindau mill opened in 1851."

    def attack(question, answer):
        return AddSent()(context, Question("q", question, (Answer(answer, context.index(answer)),)), seed=0)

    assert attack("What happened to Edwin Marsh in 2009?", "convicted of fraud") is None
    assert attack("When was Edwin Marsh convicted?", "2009") is None
    assert attack("When did the Lindau mill open?", "1851")


@pytest.mark.parametrize(
    ("start", "never"),
    [
        ("The supplier", r"shall use (?!reasonable efforts)\w+ \w+ to deliver"),
        ("The patient", r"sharp infection|cleansing crews"),
        ("During episodes", r"installments"),
        ("The basic plan", r"backs"),
        ("Stuffed peppers", r"(?<!ly )state|are (?!OK)[A-Z]"),
        ("He introduced", r"(?<!Merry-Go-)Round|Merry-(?!Go-Round)"),
    ],
)
def test_no_candidate_takes_the_wrong_sense_or_half_a_name(start, never):
    text = next(text for text in TEXTS if text.startswith(start))
    outcomes = [Mutation(text, (edit,)).text for edit in gated(text)]
    assert [outcome for outcome in outcomes if re.search(never, outcome)] == []
