"""Which of a built-in form's false answers to offer, and what the judge should know of the rest."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from tta_edit.edits.edit import Change, Span
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.flaws import claims, cuts, words
from tta_edit.kinds.distractor.flaws.draft import Draft
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Filling, Offers


@dataclass(frozen=True)
class Screen:
    source: Source
    #: The slots that have lost a false answer.
    lost: dict[Span, Target] = field(default_factory=dict)
    _badly_cut: dict[int, bool] = field(default_factory=dict)
    _misfits: dict[tuple[Change, ...], tuple[str, ...]] = field(default_factory=dict)

    def sound(self, offers: Offers) -> Offers:
        """A copied clause must have no flaw. Beside the true words, a misfit is left to the judge."""
        target, kept = self._targets[offers.site.slot, offers.site.origin], []
        is_copy = set(offers.site.features) >= set(target.clause_features) if target.clause else False
        for filling in offers.fillings:
            if not is_copy:
                kept.append(
                    filling._replace(features=filling.features + self._signs(offers, filling, target))
                )
            elif self._is_flawed(self._draft(offers, filling, target)):
                self.lost[target.slot.span] = target
            else:
                kept.append(filling)
        return replace(offers, fillings=tuple(kept))

    @cached_property
    def _targets(self) -> dict[tuple[Span | None, Span | None], Target]:
        return {(target.slot.span, target.origin): target for target in self.source.targets}

    def _draft(self, offers: Offers, filling: Filling, target: Target) -> Draft:
        edit = replace(offers.filled(filling), text=" ".join(filling.fields.values()))
        return Draft(edit, target, self.source)

    def _signs(self, offers: Offers, filling: Filling, target: Target) -> tuple[str, ...]:
        if filling.changes not in self._misfits:
            swaps = self._draft(offers, filling, target).swaps
            signs = (sign for sign in (*words.MISFITS, *words.MISFITS_IN_A_COPY) if any(map(sign, swaps)))
            self._misfits[filling.changes] = tuple(f"misfit={sign.__name__}" for sign in signs)
        return self._misfits[filling.changes]

    def _is_flawed(self, draft: Draft) -> bool:
        clause, form = draft.target.clause, draft.edit.form or ""
        if clause is None or self._is_badly_cut(clause):
            return True
        if any(sign(draft, clause) for sign in (*claims.IN_ANY_COPY, *claims.BY_FORM.get(form, ()))):
            return True
        unmarked = words.MISFITS_IN_A_CLAIM if form in ("entity", "kin") else ()
        signs = (*words.MISFITS, *words.MISFITS_IN_A_COPY, *unmarked)
        return any(sign(swap) for swap in draft.swaps for sign in signs)

    def _is_badly_cut(self, clause: Clause) -> bool:
        # Every form copies the same clause, and hashing one costs more than its identity.
        if id(clause) not in self._badly_cut:
            self._badly_cut[id(clause)] = any(sign(clause) for sign in cuts.SIGNS)
        return self._badly_cut[id(clause)]
