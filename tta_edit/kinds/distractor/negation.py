"""Negations: "Savery did not patent a pump in 1674", or in place, "[not in 1674 but] in 1698"."""

from collections.abc import Iterator

from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.places import copies, governed_phrase, in_line, is_whole, statement
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers, wordings

#: Under a "not", these say something else than that the false answer is false.
_SHIFTS_SCOPE = frozenset("until till without despite no not never unlike except only zero".split())
#: A "not" before one of these denies that word, and not the false answer.
_QUANTIFIERS = frozenset("some all almost every many several most definitely barely few just".split())


class Negation(Denial):
    name = "negation"
    version = "5"
    asked_by = frozenset("deny reject untrue false".split())
    hinted_by = frozenset("stop cease lose ignore ban prohibit prevent unnecessary".split())

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target in source.targets:
            if target.clause and target.copy_foils and _can_deny(target, target.clause):
                yield self._copy(source, target, target.clause)
            # "Not X but Y" vouches for Y.
            if target.is_asserted and not (target.slot.is_guess or target.slot.head.conjuncts):
                yield from self._in_place(source, target)

    def _copy(self, source: Source, target: Target, clause: Clause) -> Offers:
        verbs = {
            "denied": clause.negated(),
            "never": clause.negated("never"),
            "actually": clause.negated("not actually").replace("cannot actually", "cannot"),
            "in_fact": clause.negated("not in fact"),
        }
        sure = clause.verbs[0] not in ("may", "might")
        lasting = clause.past and not target.in_subject and "figure" not in target.facts
        suited = wordings(self.name, "copy", *["sure"] * sure, *["lasting"] * lasting)
        return statement(self.name, source, target, copies(target, **verbs), suited, (", but", ";"))

    def _in_place(self, source: Source, target: Target) -> Iterator[Offers]:
        slot = target.slot
        if (whole := governed_phrase(slot, source)) is not None and whole[0].lower_ not in _SHIFTS_SCOPE:
            yield in_line(self.name, source, target, whole, wordings(self.name, "before"), "before")
        if is_whole(slot, source) and slot.phrase[-1].nbor().text == ".":
            yield in_line(self.name, source, target, slot.phrase, wordings(self.name, "pause"), "pause")


def _can_deny(target: Target, clause: Clause) -> bool:
    """Whether a "not" on the verb would deny the false answer, and nothing else."""
    above = [token for token in target.slot.head.ancestors if token in clause.tokens]
    # With the false answer far down in the clause, the "not" seems to deny what is true.
    if target.verb != clause.verb or sum(token.dep_ == "prep" for token in above) > 1:
        return False
    shifts = target.lemmas & _SHIFTS_SCOPE or any(token.lower_ in _QUANTIFIERS for token in clause.tokens)
    return not shifts and clause.verb.lemma_ not in ("fail", "refuse", "lack")
