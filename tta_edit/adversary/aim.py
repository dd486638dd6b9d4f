"""Aiming: choosing, among probes that were scored without a question, those on one question's answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tta_edit.adversary.choice import UNIFORM_TRIES, Chooser, Selection
from tta_edit.adversary.scored import AIMED, ScoredOffers, ScoredText
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.edits.joined import passage_at
from tta_edit.english.terms import terms_of
from tta_edit.kinds.registry import GUARD, kind_of
from tta_edit.kinds.strength import Strength
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import evidence
from tta_edit.labels.targets import UNTOUCHED, is_retrieved, targets

#: Why a question got no probe.
NONE_ALLOWED = "the settings allow none"
NOT_AIMED = "blind editing aims none"
SENSITIVE = "its sentence is sensitive or avoided, and nothing could be deferred"
NO_PHRASE = "no phrase on its answer takes one"
GUARDED = "each could change the label or a protected span"
NO_ROOM = "none fits the budget"
TOO_WEAK = "the adversary scored none above zero"

#: The share of real answers that lie in a phrase that takes a probe. No more unanswerable questions get one.
_ANSWERS_IN_A_PHRASE = 0.8
#: The characters on each side of a phrase in which a careless reader looks for the question's words.
_NEAR = 60


def focus_of(questions: Sequence[Question], context: str) -> list[Span]:
    """Where a probe must lie to bear on one of the questions."""
    aims = (one for question in questions for one in targets(question, context))
    return [one.answers[0].span if one.answers else evidence(one, context) for one in aims]


def aimed_at(scored: ScoredText, question: Question, rng: np.random.Generator) -> list[ScoredOffers]:
    """The offers on this question's answer, or on what seems to be one."""
    context = scored.context
    probes = [one for one in scored.probes if GUARD.bears_on(one.example, question, context)]
    if question.is_free_form:
        is_safe = partial(GUARD.denies_rival, question=question, context=context)
        probes = [one for one in probes if not kind_of(one.example).invents or is_safe(one.example)]
    if targets(question, context)[0].answers or not probes:
        return probes
    seeming = _seeming_answer([one.example.slot for one in probes], question, context, rng)
    if rng.random() >= _ANSWERS_IN_A_PHRASE and not question.is_free_form:
        return []
    return [one for one in probes if not (one.example.slot and seeming) or overlap(one.example.slot, seeming)]


def _seeming_answer(
    slots: Sequence[Span | None], question: Question, context: str, rng: np.random.Generator
) -> Span | None:
    """The phrase that looks most like an answer: near the question's words, and not one of them.

    One that a free-form answer has too is best. The scores play no part, since they play none in where a
    real answer is, and these probes must not differ from those on real answers.
    """
    asked, golds = terms_of(question.text), terms_of(" ".join(question.golds))

    def merit(slot: Span) -> float:
        own, near = terms_of(context[slice(*slot)]), context[max(0, slot[0] - _NEAR) : slot[1] + _NEAR]
        relevance = asked.share_in(terms_of(near)) - asked.shares_word(own) + golds.shares_word(own)
        # Real answers are mostly names and figures.
        is_specific = not context[slice(*slot)].islower()
        return relevance + 0.2 * is_specific + 0.1 * rng.random()

    return max(dict.fromkeys(filter(None, slots)), key=merit, default=None)


@dataclass
class Aim:
    """Chooses one question's probes, a variant at a time."""

    scored: ScoredText
    question: Question
    probes: list[ScoredOffers]
    budget: Budget
    strength: Strength
    _used: Counter[str | None] = field(default_factory=Counter)
    _refusal: str | None = None

    def choose(self, chooser: Chooser, baseline: Chooser | None, addsent_first: bool) -> list[Edit]:
        """Choose the next variant's probes. A `baseline` chooses as many as `chooser` would have."""
        addsent, most = self.scored.addsent.get(self.question, []), self.strength.per_question
        selection = Selection(self.scored.context, self.budget)
        # A question has one such sentence, so further variants go to the other forms.
        is_turn = addsent_first and not (self.strength.is_hard or self._used["addsent"])
        if is_turn and self._add_first(addsent, selection):
            self._used["addsent"] += 1
            return selection.edits
        for probes in self._by_passage():
            before = selection.edits
            selection = self._scored_probes(probes, before, chooser, most)
            if baseline:
                # Its first probe may leave no room for a second, so it has several tries.
                count = len(selection.edits) - len(before)
                tries = (self._scored_probes(probes, before, baseline, count) for _ in range(UNIFORM_TRIES))
                selection = next((own for own in tries if len(own.edits) == len(before) + count), selection)
        self._used.update(edit.form for edit in selection.edits)
        if self.strength.is_hard or not selection.edits:
            self._add_first(addsent, selection)
        return selection.edits

    @property
    def reason(self) -> str:
        """Why `choose` found none."""
        focus, context = focus_of([self.question], self.scored.context), self.scored.context
        is_fixed = all(any(overlap(own, span) for span in self.scored.fixed) for own in focus)
        if is_fixed and is_retrieved(self.question, context):
            return UNTOUCHED
        if self._refusal:
            return self._refusal
        if self.probes and all(one.scores[:, AIMED].max() <= 0 for one in self.probes):
            return TOO_WEAK
        return SENSITIVE if any(overlap(focus[0], span) for span in self.scored.closed) else NO_PHRASE

    def _by_passage(self) -> list[list[ScoredOffers]]:
        """The offers in each passage with the answer. The likeliest is first, and so is served first."""
        context = self.scored.context
        starts = (start for start, _ in focus_of([self.question], context))
        groups: dict[Span, list[ScoredOffers]] = {passage_at(context, start): [] for start in starts}
        for one in self.probes:
            groups.setdefault(passage_at(context, one.passage), []).append(one)
        return list(groups.values())

    def _scored_probes(
        self, probes: list[ScoredOffers], before: list[Edit], chooser: Chooser, most: int
    ) -> Selection:
        """Select up to `most` probes after `before`, each of another form."""
        selection = Selection(self.scored.context, self.budget, before)
        for _ in range(most):
            taken = {edit.form for edit in selection.edits[len(before) :]}
            others = [one for one in probes if one.example.form not in taken]
            if not (winners := chooser.winners(others, lambda edit: self._accepts(edit, selection))):
                break
            # Further variants take the forms that the question has had least.
            least = min(self._used[edit.form] for edit, _ in winners)
            winners = [winner for winner in winners if self._used[winner.edit.form] == least]
            selection.add(chooser.strongest(winners) if self.strength.is_hard else chooser.draw_form(winners))
        return selection

    def _add_first(self, edits: Sequence[Edit], selection: Selection) -> bool:
        """Add the first of the edits that is safe and fits, and say whether there was one."""
        return any(self._accepts(edit, selection) and selection.add(edit) for edit in edits)

    def _accepts(self, edit: Edit, selection: Selection) -> bool:
        scored = self.scored
        if not scored.protected.allows(edit) or GUARD.objection(edit, self.question, scored.context):
            self._refusal = self._refusal or GUARDED
            return False
        if not selection.fits(edit):
            self._refusal = NO_ROOM
            return False
        return True
