"""Drawing mutations from scored candidates: blind, or with probes aimed at each question."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, product

import numpy as np

from tta_edit.adversary.aim import NONE_ALLOWED, NOT_AIMED, Aim, aimed_at
from tta_edit.adversary.choice import Selection, choose, choose_uniformly
from tta_edit.adversary.probe_choice import Chooser
from tta_edit.adversary.scored import AIMED, BLIND, Scored, ScoredOffers
from tta_edit.edits.budget import Budget
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.guard import Guarded, guard
from tta_edit.kinds.registry import is_aimed, kind_of
from tta_edit.kinds.strength import Repertoire
from tta_edit.labels.examples import Question

#: How many draws may repeat an earlier variant before we stop looking for more.
_REPEATS = 12
#: The share of answerable questions that get `addsent` in place of a scored probe, if it can be made of them.
#: It suits fewer unanswerable ones, so those always do. It is not scored, since it is made from the question.
ADDSENT_TURNS = 0.9


def seeded_rng(seed: int, *texts: str) -> np.random.Generator:
    return np.random.default_rng(list(text_digest(seed, *texts)))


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
    #: As many edits of each kind as the scores ask for, but chosen at random.
    at_random: bool = False
    addsent_share: float = ADDSENT_TURNS

    def blind(self, scored: Scored, count: int) -> list[Mutation]:
        """Up to `count` distinct mutations; the text itself if there is nothing to edit."""
        context, edits = scored.context, scored.edits
        rng, baseline_rng = seeded_rng(self.seed, context).spawn(2)
        forms, is_move = Forms(edits), np.array([edit.kind == "reorder" for edit in edits], bool)
        found: dict[str, Mutation] = {}
        repeats = 0
        while len(found) < count and repeats <= _REPEATS + count and (edits or scored.probes):
            # After a first variant, each repeat widens the search, so that few candidates still vary.
            temperature = self.temperature * (1 + repeats * bool(found))
            scores = scored.scores[:, BLIND] + rng.logistic(size=len(edits)) * temperature
            scores = np.where(in_play := forms.in_play(scores > 0, rng, not scored.probes), scores, -np.inf)
            # A paragraph offers few moves and many probes, so the probes make way, unless none would be left.
            moves = choose(context, edits, np.where(is_move, scores, -np.inf), self.budget)
            chooser = Chooser(rng, temperature, BLIND)
            probes = self._unaimed(scored, chooser, moves)
            if moves and not probes:
                probes = self._unaimed(scored, chooser, ())
            chosen = choose(context, edits, scores, self.budget, probes)
            if self.at_random:
                redraw = partial(self._unaimed, scored, Chooser(baseline_rng, temperature, None), (), probes)
                on_offer = list(compress(edits, in_play))
                chosen = choose_uniformly(context, on_offer, chosen, self.budget, baseline_rng, redraw)
            mutation = Mutation(context, tuple(chosen), self.seed, self.team)
            if chosen and mutation.text not in found:
                found[mutation.text] = mutation
            else:
                repeats += 1
        return list(found.values()) or [Mutation(context, (), self.seed, self.team)]

    def guarded(
        self, scored: Scored, questions: Sequence[Question], count: int, blind: bool
    ) -> list[list[Guarded]]:
        """For each variant, each question's text. The edits that are no probes are always chosen blind."""
        shared = self.blind(scored if blind else replace(scored, probes=[]), count)
        aimed: list[list[tuple[list[Edit], str]]] = [
            [([], NOT_AIMED)] * count if blind else self._aimed(scored, question, count)
            for question in questions
        ]
        has_probes = any(probes for own in aimed for probes, _ in own)
        return [
            [
                self._joined(guard(shared[number % len(shared)], question), *own[number])
                for question, own in zip(questions, aimed, strict=True)
            ]
            for number in range(count if has_probes else len(shared))
        ]

    def _unaimed(
        self, scored: Scored, chooser: Chooser, beside: Sequence[Edit], like: Sequence[Edit] | None = None
    ) -> list[Edit]:
        """The strength's number of probes for each passage and kind, or as many as `like` has."""
        groups: defaultdict[tuple[int, str], list[ScoredOffers]] = defaultdict(list)
        for one in scored.probes:
            groups[one.passage, one.offers.site.kind].append(one)
        left = None if like is None else Counter(edit.kind for edit in like)
        selection, used = Selection(scored.context, self.budget, beside), set[tuple[int, str | None]]()

        def accepts(edit: Edit) -> bool:
            # The same wording twice in a paragraph gives both away.
            is_new = edit.wording is None or (passage, edit.wording) not in used
            return is_new and scored.spares(edit) and selection.fits(edit)

        # By turns, so that no kind or passage takes the whole budget.
        for _, (passage, kind) in product(range(self.repertoire.strength.blind), groups):
            if (left is None or left[kind]) and (winners := chooser.winners(groups[passage, kind], accepts)):
                selection.add(edit := chooser.draw_form(winners))
                used.add((passage, edit.wording))
                if left is not None:
                    left[kind] -= 1
        return selection.edits[len(beside) :]

    def _aimed(self, scored: Scored, question: Question, count: int) -> list[tuple[list[Edit], str]]:
        """The question's probes in each variant, with the reason in case there are none."""
        if not (self.repertoire.forms or scored.probes):
            return [([], NONE_ALLOWED)] * count
        rng, baseline_rng = seeded_rng(self.seed, scored.context, question.text).spawn(2)
        aim = Aim(scored, question, aimed_at(scored, question, rng), self.budget, self.repertoire.strength)
        chooser = Chooser(rng, self.temperature, AIMED)
        baseline = Chooser(baseline_rng, self.temperature, None) if self.at_random else None
        turns = rng.random(count) < self.addsent_share / (1 if question.answers else ADDSENT_TURNS)
        drawn = (aim.choose(chooser, baseline, turn) for turn in turns)
        return [(probes, "" if probes else aim.reason) for probes in drawn]

    def _joined(self, shared: Guarded, probes: list[Edit], reason: str) -> Guarded:
        """The probes come first to the budget, and take the place of any edit in their way."""
        mutation = shared.mutation
        if not probes:
            has_own = any(is_aimed(edit) for edit in mutation.edits)
            return shared._replace(no_probe=None if has_own else reason)
        selection = Selection(mutation.source, self.budget, (*probes, *mutation.edits))
        return shared._replace(mutation=mutation.with_edits(selection.edits))


class Forms:
    """Keeps any one form from crowding out the rest: in each draw, it is on offer only so often."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        numbers: dict[tuple[str, str | None], int] = {}
        self._form = np.array([numbers.setdefault((e.kind, e.form), len(numbers)) for e in edits], int)
        self._frequency = np.array([kind_of(edit).frequency(edit) for edit in edits])

    def in_play(self, wanted: np.ndarray, rng: np.random.Generator, needed: bool) -> np.ndarray:
        """Which edits are on offer this time. All are, where one is `needed` and none would be made."""
        drawn = rng.random(self._form.max(initial=0) + 1)[self._form] < self._frequency
        return drawn if (drawn & wanted).any() or not needed else np.ones_like(drawn)
