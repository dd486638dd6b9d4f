"""The candidates that the forms make and the screen refuses."""

import re

import pytest
from proposing import proposed

from tta_edit.edits.edit import overlap
from tta_edit.kinds.distractor.flaws.screen import Screen


def on(text, words):
    start = text.index(words)
    made = proposed(text, ["distractor"])
    return [edit for edit in made if overlap(edit.slot, (start, start + len(words)))]


@pytest.mark.parametrize(
    ("text", "slot", "fault"),
    [
        (
            "Leeds became the first side to win both the league and the cup in 1951.",
            "Leeds",
            "side$",
        ),
        ("The museum sells maps, considering the demand in Lyon.", "Lyon", "consider"),
        ("The crew used to visit Lyon.", "Lyon", "use to"),
        ("This kettle works great.", "great", "works? mediocre"),
        ("The blade is razor sharp.", "sharp", "is razor blunt"),
        ("Three quarters of the crew live in Lyon.", "Three", "quarters of the crew"),
        ("The town is a source of timber.", "source", "town"),
        ("The firm sells a solar heating system.", "system", "sell"),
        ("I bought a wonderful kettle.", "wonderful", "(buy|bought) a disappointing"),
        ("The mill ran from 1851 until the flood of 1870.", "1870", "from 1851 until the flood"),
        (
            "Avignon was the seat of the court in 1309.",
            "1309",
            r"^(?!.*Avignon (certainly )?(was|would|had)).*the seat",
        ),
        ("The Dutch captain Anton Colve reached Lyon.", "Lyon", r"(?<!Dutch) captain Anton Colve"),
        ("Steam engines reached Lyon.", "Lyon", "of steam engines"),
        ("I lost almost all of the lids in Lyon.", "Lyon", "(not|never) [a-z ]*los[et] almost"),
    ],
)
def test_a_faulty_candidate_is_made_but_not_offered(text, slot, fault, monkeypatch):
    def faulty():
        copies = (edit.text for edit in on(text, slot) if edit.is_addition)
        return [copy for copy in copies if re.search(fault, copy.strip(" .,()"))]

    assert faulty() == []
    monkeypatch.setattr(Screen, "sound", lambda self, offers: offers)
    assert faulty()


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("The fleet was divided into frigates, sloops and barges.", "sloops"),
        ("The crew used to visit Lyon.", "Lyon"),
    ],
)
def test_a_slot_whose_clause_cannot_be_copied_keeps_the_forms_that_copy_none(text, slot):
    forms = {edit.form for edit in on(text, slot)}
    assert "correction" in forms and "hearsay" not in forms


def test_no_relative_clause_leaves_an_owner_in_doubt():
    def relatives(shares):
        made = on(f"The family sold {shares} to the Halvex Group in 1987.", "1987")
        return [edit for edit in made if edit.text.startswith(", whose")]

    assert relatives("shares")
    assert not relatives("its shares")
