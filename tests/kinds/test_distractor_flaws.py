"""Copies of a clause that would read badly, and so are not offered."""

import re

import pytest
from proposing import proposed

from tta_edit.edits.edit import overlap
from tta_edit.kinds.distractor import source


def on(text, words):
    start = text.index(words)
    made = proposed(text, ["distractor"])
    return [edit for edit in made if overlap(edit.slot, (start, start + len(words)))]


def copies(text, slot, pattern):
    made = (edit.text for edit in on(text, slot) if edit.is_addition)
    return [copy for copy in made if re.search(pattern, copy.strip(" .,()"))]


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
    ],
)
def test_a_faulty_candidate_is_made_but_not_offered(text, slot, fault, monkeypatch):
    assert copies(text, slot, fault) == []
    monkeypatch.setattr(source, "is_badly_cut", lambda clause: False)
    monkeypatch.setattr(source, "spoils_copy", lambda foil, slot, clause: False)
    assert copies(text, slot, fault)


@pytest.mark.parametrize(
    ("text", "control", "claim"),
    [
        (
            "Ada Brandt was the head of a court in Lyon.",
            "Ada Brandt was a clerk in Lyon.",
            "of Ada Brandt was",
        ),
        (
            "The Dutch captain Colve reached Lyon.",
            "The Dutch captain reached Lyon.",
            r"he (?!Dutch)\w+ captain",
        ),
        ("They reached Lyon.", "She reached Lyon.", "(?i)(her|their) [a-z]+ reached"),
        ("Ada Brandt founded the firm in Lyon.", "Ada Brandt founded a firm in Lyon.", "of Ada Brandt"),
        ("I lost almost all of the lids in Lyon.", "I lost the lids in Lyon.", "(not|never) [a-z ]*los[et]"),
    ],
)
def test_no_copy_makes_a_claim_that_is_senseless_or_at_odds_with_the_text(text, control, claim):
    assert copies(control, "Lyon", claim) and not copies(text, "Lyon", claim)


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("The fleet was divided into ships, boats and barges.", "boats"),
        ("The crew used to visit Lyon.", "Lyon"),
    ],
)
def test_a_slot_whose_clause_cannot_be_copied_keeps_the_forms_that_copy_none(text, slot):
    forms = {edit.form for edit in on(text, slot)}
    assert "correction" in forms and "hearsay" not in forms
