"""Negations: "Savery did not patent a pump in 1674", or in place, "[not in 1674 but] in 1698"."""

from collections.abc import Iterator

from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.places import governed_phrase, is_whole, statement
from tta_edit.kinds.distractor.source import Source, Target, in_line
from tta_edit.kinds.offers import Offers, wordings

#: Under a "not", these say something else than that the false answer is false.
_SHIFTS_SCOPE = frozenset("until till without despite no not never unlike except only zero".split())


class Negation(Denial):
    name = "negation"
    version = "4"
    asked_by = frozenset("deny reject untrue false".split())
    hinted_by = frozenset("stop cease lose ignore ban prohibit prevent unnecessary".split())

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target in source.targets:
            if target.slot.is_guess:
                continue
            if target.clause and _can_deny(target, target.clause):
                yield self._copy(source, target, target.clause)
            # "Not X but Y" vouches for Y.
            if target.stance == "asserted" and not target.slot.head.conjuncts:
                yield from self._in_place(source, target)

    def _copy(self, source: Source, target: Target, clause: Clause) -> Offers:
        verbs = {
            "verbs": " ".join(clause.verbs),
            "denied": clause.negated(),
            "never": clause.negated("never"),
            "actually": clause.negated("not actually").replace("cannot actually", "cannot"),
            "in_fact": clause.negated("not in fact"),
        }
        fillings = []
        for foil in target.slot.foils:
            subject, rest = target.written(foil.changes)
            fillings.append(target.filling(foil, (), (), subject=subject, rest=rest, **verbs))
        sure = clause.verbs[0] not in ("may", "might")
        lasting = clause.past and not target.in_subject and "figure" not in target.facts
        suited = wordings(self.name, "copy", *["sure"] * sure, *["lasting"] * lasting)
        return statement(self.name, source, target, fillings, suited, links=(", but", ";"))

    def _in_place(self, source: Source, target: Target) -> Iterator[Offers]:
        slot, spots = target.slot, []
        if (whole := governed_phrase(slot, source)) is not None and whole[0].lower_ not in _SHIFTS_SCOPE:
            spots.append(("before", whole, whole.start_char))
        if is_whole(slot, source) and slot.phrase[-1].nbor().text == ".":
            spots.append(("pause", slot.phrase, slot.phrase.end_char))
        for spot, copied, at in spots:
            suited = wordings(self.name, spot)
            yield in_line(self.name, source, target, target.in_place(copied), suited, spot, at)


def _can_deny(target: Target, clause: Clause) -> bool:
    return _SHIFTS_SCOPE.isdisjoint(target.lemmas) and clause.verb.lemma_ not in ("fail", "refuse", "lack")
