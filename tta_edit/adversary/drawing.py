"""Drawing mutations from scored candidates: with no question, or with probes aimed at each question."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product

import numpy as np

from tta_edit.adversary.aim import NONE_ALLOWED, NOT_AIMED, Aim, aimed_at
from tta_edit.adversary.choice import UNIFORM_TRIES, Chooser, Selection, choose
from tta_edit.adversary.scored import AIMED, BLIND, ScoredOffers, ScoredText
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.kinds.registry import GUARD, is_aimed, kind_of
from tta_edit.kinds.strength import Repertoire
from tta_edit.labels.examples import Question
from tta_edit.labels.guard import Guarded

#: How many draws may repeat an earlier variant before we stop looking for more.
_REPEATS = 12
#: The share of answerable questions that get `addsent` in place of a scored probe, if it can be made of them.
#: It is not scored, since it is made from the question.
ADDSENT_TURNS = 0.9


def text_digest(seed: int, *texts: str) -> bytes:
    return hashlib.sha256(" ".join([str(seed), *texts]).encode(errors="replace")).digest()


@dataclass(frozen=True)
class Drawing:
    """One call's settings. A result depends on these, the scores and the text alone."""

    budget: Budget
    temperature: float
    seed: int
    team: str
    repertoire: Repertoire
    #: Whether to make as many edits of each kind as the scores ask for, but choose them at random.
    at_random: bool = False
    addsent_share: float = ADDSENT_TURNS

    def mutations(self, scored: ScoredText, count: int) -> list[Mutation]:
        """Draw up to `count` distinct mutations with no question. With nothing to edit, one has no edits."""
        context, edits = scored.context, scored.edits
        chooser, baseline = self._choosers(BLIND, context)
        is_move = np.array([edit.kind == "reorder" for edit in edits], bool)
        found: dict[str, Mutation] = {}
        repeats = 0
        while len(found) < count and repeats <= _REPEATS + count and (edits or scored.probes):
            # After a first variant, each repeat widens the search, so that few candidates still vary.
            chooser = chooser._replace(temperature=self.temperature * (1 + repeats * bool(found)))
            scores = scored.scores[:, BLIND] + chooser.rng.logistic(size=len(edits)) * chooser.temperature
            on_offer = _on_offer(edits, chooser.rng)
            if not (scored.probes or (scores[on_offer] > 0).any()):
                on_offer[:] = True  # The text would otherwise stay as it is.
            scores[~on_offer] = -np.inf
            probes = []
            if scored.probes:
                # A paragraph offers few moves and many probes, so the probes make way, unless none is left.
                moves = choose(context, edits, np.where(is_move, scores, -np.inf), self.budget)
                probes = self._unaimed(scored, chooser, moves)
                if moves and not probes:
                    probes = self._unaimed(scored, chooser)
            chosen = choose(context, edits, scores, self.budget, probes)
            if baseline:
                baseline = baseline._replace(temperature=chooser.temperature)
                chosen = self._uniform(scored, list(compress(edits, on_offer)), baseline, chosen, probes)
            mutation = Mutation(context, tuple(chosen), self.seed, self.team)
            if chosen and mutation.text not in found:
                found[mutation.text] = mutation
            else:
                repeats += 1
        return list(found.values()) or [Mutation(context, (), self.seed, self.team)]

    def guarded(
        self, scored: ScoredText, questions: Sequence[Question], count: int, blind: bool
    ) -> list[list[Guarded]]:
        """Draw each question's text, for each variant.

        The questions share the edits that are no probes, and with `blind` the probes too.
        """
        shared = self.mutations(scored if blind else replace(scored, probes=[]), count)
        no_probes: list[tuple[list[Edit], str]] = [([], NOT_AIMED)] * count
        aimed = [no_probes if blind else self._aimed(scored, question, count) for question in questions]
        has_probes = any(probes for own in aimed for probes, _ in own)
        return [
            [
                self._joined(GUARD.apply(shared[number % len(shared)], question), *own[number])
                for question, own in zip(questions, aimed, strict=True)
            ]
            for number in range(count if has_probes else len(shared))
        ]

    def _choosers(self, column: int, *texts: str) -> tuple[Chooser, Chooser | None]:
        """One that goes by the scores and, with `at_random`, the baseline. The texts seed them."""
        rng, baseline_rng = np.random.default_rng(list(text_digest(self.seed, *texts))).spawn(2)
        baseline = Chooser(baseline_rng, self.temperature, None) if self.at_random else None
        return Chooser(rng, self.temperature, column), baseline

    def _unaimed(
        self,
        scored: ScoredText,
        chooser: Chooser,
        beside: Sequence[Edit] = (),
        like: list[Edit] | None = None,
    ) -> list[Edit]:
        """Draw the strength's number of probes for each passage and kind, or as many as `like` has."""
        groups: defaultdict[tuple[int, str], list[ScoredOffers]] = defaultdict(list)
        for one in scored.probes:
            groups[one.passage, one.offers.site.kind].append(one)
        left = Counter(edit.kind for edit in like or ())
        selection, used = Selection(scored.context, self.budget, beside), set[tuple[int, str | None]]()

        def accepts(edit: Edit) -> bool:
            # The same wording twice in a paragraph gives both away.
            is_new = edit.wording is None or (passage, edit.wording) not in used
            return is_new and scored.protected.allows(edit) and selection.fits(edit)

        # By turns, so that no kind or passage takes the whole budget.
        for _, (passage, kind) in product(range(self.repertoire.strength.per_passage), groups):
            if (like is None or left[kind]) and (winners := chooser.winners(groups[passage, kind], accepts)):
                selection.add(edit := chooser.draw_form(winners))
                used.add((passage, edit.wording))
                left[kind] -= 1
        return selection.edits[len(beside) :]

    def _uniform(
        self, scored: ScoredText, edits: list[Edit], baseline: Chooser, like: list[Edit], probes: list[Edit]
    ) -> list[Edit]:
        """Draw as many probes as `probes` at random, and then edits until each kind has as many as `like`.

        A draw can fill the budget with fewer, longer additions, so later tries lean towards short ones.
        If no try succeeds, `like` itself is the one set that is known to fit.
        """
        quota = Counter(edit.kind for edit in like)
        words = np.array([len(edit.text.split()) for edit in edits])
        for attempt in range(UNIFORM_TRIES):
            selection = Selection(scored.context, self.budget, self._unaimed(scored, baseline, like=probes))
            left = quota - Counter(edit.kind for edit in selection.edits)
            for index in np.argsort(baseline.rng.gumbel(size=len(edits)) - 0.005 * attempt**2 * words)[::-1]:
                if left[edits[index].kind] and selection.add(edits[index]):
                    left[edits[index].kind] -= 1
            if not left.total():
                return selection.edits
        return like

    def _aimed(self, scored: ScoredText, question: Question, count: int) -> list[tuple[list[Edit], str]]:
        """The question's probes in each variant, with the reason in case there are none."""
        if not (self.repertoire.forms or scored.probes):
            return [([], NONE_ALLOWED)] * count
        chooser, baseline = self._choosers(AIMED, scored.context, question.text)
        offers = aimed_at(scored, question, chooser.rng)
        aim = Aim(scored, question, offers, self.budget, self.repertoire.strength)
        # `addsent` can be made of fewer unanswerable questions, so more of them try it: by default all do,
        # and a lower share lowers both rates in proportion.
        share = self.addsent_share if question.answers else self.addsent_share / ADDSENT_TURNS
        drawn = (aim.choose(chooser, baseline, turn) for turn in chooser.rng.random(count) < share)
        return [(probes, "" if probes else aim.reason) for probes in drawn]

    def _joined(self, shared: Guarded, probes: list[Edit], reason: str) -> Guarded:
        """Add a question's probes to the shared edits, which make way for them in place and in the budget."""
        mutation = shared.mutation
        if not probes:
            return shared._replace(no_probe=None if any(map(is_aimed, mutation.edits)) else reason)
        selection = Selection(mutation.source, self.budget, (*probes, *mutation.edits))
        return shared._replace(mutation=mutation.with_edits(selection.edits))


def _on_offer(edits: Sequence[Edit], rng: np.random.Generator) -> np.ndarray:
    """Which edits are on offer in one draw. A form's are on or off together, by `Kind.frequency`."""
    forms = dict.fromkeys((edit.kind, edit.form) for edit in edits)
    drawn = dict(zip(forms, rng.random(max(1, len(forms))), strict=False))
    return np.array([drawn[edit.kind, edit.form] < kind_of(edit).frequency(edit) for edit in edits], bool)
