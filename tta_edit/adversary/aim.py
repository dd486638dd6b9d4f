"""Aiming: of the distractors that the policy scored blind, those that bear on one question."""

from collections.abc import Iterable

import numpy as np

from tta_edit.adversary.choice import Selection
from tta_edit.adversary.scored import Scored
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit, Span
from tta_edit.english.terms import terms_of
from tta_edit.guard import objection
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question

MOST_AIMED = 2
#: Some real answers are no slot, and get no distractor. So as many unanswerable questions get none.
_ANSWERS_IN_A_SLOT = 0.83


def aimed_at(inventions: Scored, question: Question, rng: np.random.Generator) -> Scored:
    """The candidates that offer this question a false answer, and that the guard passes."""
    context = inventions.context
    offers = inventions.only([kind_of(edit).bears_on(edit, question, context) for edit in inventions.edits])
    if offers.edits and not question.answers:
        slot, has_slot = _seeming_answer(offers, question, rng), rng.random() < _ANSWERS_IN_A_SLOT
        offers = offers.only([has_slot and edit.slot == slot for edit in offers.edits])
    return offers.only([not objection(edit, question, context) for edit in offers.edits])


def _seeming_answer(offers: Scored, question: Question, rng: np.random.Generator) -> Span | None:
    """What a careless reader would give an unanswerable question: a phrase beside its words, not among them.

    It is chosen whatever the scores, as an answer is, or these distractors would differ from the others.
    """
    asked = terms_of(question.text)
    merits: dict[Span | None, float] = {}
    for edit in offers.edits:
        named = edit.slot is not None and asked.shares_word(terms_of(offers.context[slice(*edit.slot)]))
        merits[edit.slot] = max(merits.get(edit.slot, -1), asked.share_in(terms_of(edit.text)) - named)
    return max(merits, key=lambda slot: merits[slot] + 0.1 * rng.random())


def choose_aimed(offers: Scored, order: Iterable[int], budget: Budget, most: int) -> list[Edit]:
    """The first that fit, each of another form."""
    selection = Selection(offers.context, budget)
    for edit in (offers.edits[index] for index in order):
        if len(selection.edits) < most and all(edit.form != other.form for other in selection.edits):
            selection.add(edit)
    return selection.edits
