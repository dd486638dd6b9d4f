"""Slots and their false answers."""

import random
import re

import pytest

from tta_edit.data.load import load_paragraphs
from tta_edit.english import lexicon
from tta_edit.english.analysis import passages
from tta_edit.english.discourse import is_prose
from tta_edit.english.slots import slots_of
from tta_edit.english.standins import StandIns
from tta_edit.training.starting import SAMPLE

SEEDS = range(8)


def slots(text, seed=0):
    return [
        slot
        for passage in passages(text)
        for stand_ins in [StandIns(passage.vocabulary, random.Random(seed))]
        for sentence in passage.sentences
        if is_prose(sentence, passage)
        for head in sentence.tokens
        for slot in slots_of(head, stand_ins)
    ]


def false_answers(text, answer, seed=0):
    """The answer as it reads with each foil that changes it."""
    start, found = text.index(answer), []
    for foil in (foil for slot in slots(text, seed) for foil in slot.foils):
        new, inside = (
            answer,
            [c for c in foil.changes if start <= c.span[0] and c.span[1] <= start + len(answer)],
        )
        for change in reversed(inside):
            new = new[: change.span[0] - start] + change.new + new[change.span[1] - start :]
        found += [new] * bool(inside)
    return found


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("Your plan includes 20 GB of storage.", "20 GB"),
        ("Your plan includes 1 TB of storage.", "1 TB"),
        ("The chip has a 16 MB cache.", "16 MB"),
        ("The link carries 100 Mbps.", "100 Mbps"),
        ("The plant makes 2.5 MW.", "2.5 MW"),
        ("The oven reaches 200 degrees Celsius.", "200 degrees Celsius"),
    ],
)
def test_an_amount_keeps_its_unit(text, amount):
    others = [other for seed in SEEDS for other in false_answers(text, amount, seed)]
    assert others
    assert all(re.fullmatch(rf"[\d.]+ {amount.partition(' ')[2]}", other) for other in others)


@pytest.mark.parametrize(
    ("text", "date", "low", "high"),
    [
        ("The legacy API will be removed in September 2025.", "September 2025", 2026, 2040),
        ("The bridge will be finished by 2030.", "2030", 2031, 2045),
        ("The lease expires in 2029.", "2029", 2030, 2045),
        ("The shop opened in March 2024.", "March 2024", 2005, 2023),
        ("The shop has sold bread since 2023.", "2023", 2005, 2022),
        ("The shop opened in 2014.", "2014", 1995, 2020),
    ],
)
def test_a_false_date_suits_its_tense(text, date, low, high):
    years = [int(other[-4:]) for seed in SEEDS for other in false_answers(text, date, seed)]
    assert years
    assert low <= min(years) <= max(years) <= high


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Nimbus stores customer data in Frankfurt.", "Frankfurt"),
        ("Acme ships spare parts from Leeds.", "Leeds"),
        ("Human mitochondrial DNA contains 37 genes.", "37"),
        ("The Jin dynasty (1115–1234) ruled the north.", "1115–1234"),
        ("After a week the handle cracked.", "cracked"),
    ],
)
def test_an_answer_has_a_false_one(text, answer):
    assert false_answers(text, answer)


@pytest.mark.parametrize(
    "text", ["Customer Data in Frankfurt", "Die Firma speichert ihre Daten in Frankfurt."]
)
def test_a_heading_or_a_foreign_sentence_has_none(text):
    assert slots(text) == [] != slots("The firm stores its data in Frankfurt.")


@pytest.mark.parametrize("seed", SEEDS)
def test_figures_lie_near_and_far_on_both_sides(seed):
    gaps = sorted(int(year) - 1698 for year in false_answers("Savery patented a pump in 1698.", "1698", seed))
    assert gaps[0] < -10 < gaps[1] < 0 < gaps[2] < 10 < gaps[3]


@pytest.mark.parametrize(
    ("text", "figure", "low", "high"),
    [
        ("The hall seats more than 200 people.", "200", 201, 999),
        ("The beef is 96% lean.", "96", 2, 100),
        ("He ruled from 1685 to 1688.", "1685", 1600, 1684),
        ("He ruled from 1685 until 1688.", "1688", 1689, 1750),
    ],
)
def test_a_false_figure_is_beyond_a_bound_and_could_be_so(text, figure, low, high):
    others = [int(other) for seed in SEEDS for other in false_answers(text, figure, seed)]
    assert low <= min(others) <= max(others) <= high


def test_names_come_in_several_shapes():
    others = false_answers("In 1781 James Watt patented an engine.", "James Watt")
    assert {len(name.split()) for name in others} == {1, 2}


def test_nobody_is_given_the_opposite_of_a_quality():
    assert false_answers("The engine was reliable.", "reliable")
    assert false_answers("The engineer was reliable.", "reliable") == []


def test_the_tables_offer_no_crime_criminal_or_believer():
    rows = [row.split() for row in lexicon.contrast_table("NOUN").values()]
    nouns = {noun for row in (*rows, *lexicon.word_lists("rivals").values()) for noun in row}
    harms = {"crime.n.01", "wrongdoer.n.01", "killing.n.02", "religious_person.n.01"}
    assert harms & lexicon.main_classes("theft")
    assert [noun for noun in sorted(nouns) if harms & lexicon.main_classes(noun)] == []


def test_each_slot_lists_up_to_four_different_false_answers_and_always_the_same():
    for context in (paragraph.context for paragraph in load_paragraphs(SAMPLE)[:10]):
        found = [slot.foils for slot in slots(context)]
        assert found and found == [slot.foils for slot in slots(context)]
        for foils in found:
            assert 1 <= len(set(foils)) == len(foils) <= 4
            changes = [change for foil in foils for change in foil.changes]
            assert all(context[slice(*change.span)] == change.old != change.new for change in changes)
