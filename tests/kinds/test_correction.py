"""Corrections: a false answer takes a phrase's place, and a later sentence puts it right."""

import random

import pytest
from proposing import proposals, proposed

from tta_edit import Budget, Mutation, Mutator
from tta_edit.adversary.choice import Selection
from tta_edit.data.load import load_paragraphs
from tta_edit.training.starting import SAMPLE

PARAGRAPHS = load_paragraphs(SAMPLE)[:6]


@pytest.fixture(scope="module")
def corrections():
    """One of each phrase's offers, alone in its text."""
    rng = random.Random(0)
    found = [
        Mutation(proposal.text, (rng.choice(offers),))
        for paragraph in PARAGRAPHS
        for proposal in proposals(paragraph.context, ["distractor"])
        for offers in proposal.offers
        if offers.site.form == "correction"
    ]
    assert len(found) > 100
    return found


def test_it_reads_as_a_slip_that_is_put_right():
    text = "Savery patented a pump in 1698. Coal was cheap."
    made = [edit for edit in proposed(text, ["distractor"]) if edit.form == "correction"]
    (false, *_) = (edit.changes[0].new for edit in made if edit.text == "1698")
    assert {
        f"Savery patented a pump in {false}. (Correction: 1698, not {false}.) Coal was cheap.",
        f"Savery patented a pump in {false}. The correct figure is 1698, not {false}. Coal was cheap.",
        f"Savery patented a pump in {false}. Coal was cheap. (For “{false}”, read “1698”.)",
    } <= {Mutation(text, (edit,)).text for edit in made}


def test_it_ends_inside_no_name():
    made = proposed("The firm moved to the World Trade Center.", ["distractor"])
    moved = {edit.text for edit in made if edit.form == "correction" and "Trade" in edit.text}
    assert moved and all(phrase.endswith("World Trade Center") for phrase in moved)


def test_the_false_answer_stands_in_the_phrases_place(corrections):
    for mutation in corrections:
        (edit,), source = mutation.edits, mutation.source
        false = source[: edit.end]
        for change in sorted(edit.changes, key=lambda change: change.span, reverse=True):
            assert edit.start <= change.span[0] and change.span[1] <= edit.end
            false = false[: change.span[0]] + change.new + false[change.span[1] :]
        # An "a" before the false answer may become "an", and the phrase may lose a capital.
        expected, found = (
            text.lower().replace("an ", "a ") for text in (false + source[edit.end : edit.to], mutation.text)
        )
        assert found.startswith(expected)


def test_the_phrase_and_all_around_it_keep_their_words(corrections):
    for mutation in corrections:
        (edit,), source = mutation.edits, mutation.source
        for start, end in (
            (0, edit.start),
            (edit.start, edit.end),
            (edit.end, edit.to),
            (edit.to, len(source)),
        ):
            if start < end:
                assert not edit.breaks((start, end))
                assert mutation.text[slice(*mutation.map_span(start, end))] == source[start:end]
        assert mutation.map_span(edit.start, edit.end) > mutation.map_span(edit.to - 1, edit.to)


def test_it_is_charged_to_growth_and_not_to_reorders(corrections):
    for mutation in corrections:
        (edit,), source = mutation.edits, mutation.source
        assert Selection(source, Budget(swap=0, reorders=0, growth=2)).fits(edit)
        assert not Selection(source, Budget(reorders=9, growth=0)).fits(edit)


@pytest.mark.parametrize("seed", range(2))
def test_answers_and_protected_spans_follow_among_other_edits(seed):
    mutator, rng = Mutator(forms=["correction"], keep_bias=-500, temperature=100), random.Random(seed)
    moved_answers = moved_spans = 0
    for paragraph in PARAGRAPHS:
        text = paragraph.context
        for version in mutator.guarded(paragraph, 3, seed):
            for question, (mutation, *_) in zip(paragraph.questions, version, strict=True):
                for answer in question.answers:
                    assert mutation.text[slice(*mutation.map_span(*answer.span))] == answer.text
                    moved_answers += any(e.is_probe and e.carries(*answer.span) for e in mutation.edits)
        starts = [rng.randrange(len(text) - 9) for _ in range(12)]
        spans = [(start, start + rng.randint(1, 9)) for start in starts]
        for mutation in mutator.variants(text, 8, seed, spans):
            for span in spans:
                assert mutation.text[slice(*mutation.map_span(*span))] == text[slice(*span)]
                moved_spans += any(edit.is_probe and edit.carries(*span) for edit in mutation.edits)
    assert moved_answers > 10 and moved_spans
