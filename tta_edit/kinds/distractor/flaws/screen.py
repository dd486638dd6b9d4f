"""Which of a sentence's candidates to offer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from tta_edit.edits.edit import Edit, Span
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.flaws import claims, cuts, words
from tta_edit.kinds.distractor.flaws.draft import Draft
from tta_edit.kinds.distractor.registry import forms
from tta_edit.kinds.distractor.retraction import only_mentions
from tta_edit.kinds.distractor.source import Source, Target


@dataclass(frozen=True)
class Screen:
    """For the built-in forms, whose features it reads."""

    source: Source
    _badly_cut: dict[int, bool] = field(default_factory=dict)

    def sound(self, edits: Iterable[Edit]) -> list[Edit]:
        """Those with no flaw. A slot that loses some gets the fallback of each form that it lacks."""
        kept, lost = [], {}
        for edit in edits:
            target = self._targets[edit.slot, edit.origin]
            if self._is_flawed(Draft(edit, target, self.source)):
                lost[edit.slot] = target
            else:
                kept.append(edit)
        covered = {(edit.slot, edit.form) for edit in kept}
        fallbacks = (
            form.fallback(self.source, target)
            for slot, target in lost.items()
            for form in forms().values()
            if (slot, form.name) not in covered
        )
        return kept + [edit for edit in fallbacks if edit]

    @cached_property
    def _targets(self) -> dict[tuple[Span | None, Span | None], Target]:
        return {(target.slot.span, target.origin): target for target in self.source.mentioned}

    def _is_flawed(self, draft: Draft) -> bool:
        clause, form = draft.clause, draft.edit.form or ""
        if clause is None:
            return not only_mentions(draft.edit) and any(
                sign(swap) for swap in draft.swaps for sign in words.MISFITS
            )
        if self._is_badly_cut(clause):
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
