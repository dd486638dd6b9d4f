"""Distractors that copy the slot's clause and mark it as false: as denied, a mistake, or a failed plan."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.clauses import Clause
from tta_edit.english.ties import FIRST_PERSON, is_person
from tta_edit.kinds.distractor.form import Denial, Mistake
from tta_edit.kinds.distractor.places import copies, governed_phrase, in_line, statement
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers, wordings
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import has_range
from tta_edit.labels.objections import GIVES_ANSWER

_LINKS = (", although", ", though")
#: Nobody plans to do these.
_UNWILLED = frozenset(
    "be have become lose fail suffer die fall hate notice find discover see hear feel realize remain receive "
    "get consider regard end happen experience face lack prefer enjoy understand forget learn come encounter "
    "inherit appreciate recommend observe".split()
)
#: Nobody expects these, or they are plans already.
_UNPLANNED = frozenset(
    "bear plan intend hope expect want wish decide try attempt mean suppose aim seek predict think believe "
    "guess know refer date originate seem appear go need like love".split()
)
#: Under a "not", these say something else than that the false answer is false.
_SHIFTS_SCOPE = frozenset("until till without despite no not never unlike except only zero".split())
#: A "not" before one of these denies that word, and not the false answer.
_QUANTIFIERS = frozenset("some all almost every many several most definitely barely few just".split())


class Negation(Denial):
    """Writes "Savery did not patent a pump in 1674", or in place, "[not in 1674 but] in 1698"."""

    name = "negation"
    version = "6"
    asked_by = frozenset("deny reject untrue false".split())
    hinted_by = frozenset("stop cease lose ignore ban prohibit prevent unnecessary".split())

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target in source.targets:
            if target.clause and target.copy_foils and _can_deny(target, target.clause):
                yield self._copy(source, target, target.clause)
            # "Not X but Y" vouches for Y.
            if target.is_asserted and not target.slot.head.conjuncts:
                whole = governed_phrase(target.slot, source)
                if whole is not None and whole[0].lower_ not in _SHIFTS_SCOPE:
                    yield in_line(self.name, source, target, whole, wordings(self.name, "before"), "before")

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


def _can_deny(target: Target, clause: Clause) -> bool:
    """Whether a "not" on the verb would deny the false answer, and nothing else."""
    above = [token for token in target.slot.head.ancestors if token in clause.tokens]
    # With the false answer far down in the clause, the "not" seems to deny what is true.
    if target.verb != clause.verb or sum(token.dep_ == "prep" for token in above) > 1:
        return False
    shifts = target.lemmas & _SHIFTS_SCOPE or any(token.lower_ in _QUANTIFIERS for token in clause.tokens)
    return not shifts and clause.verb.lemma_ not in ("fail", "refuse", "lack")


class Hearsay(Mistake):
    """Writes "Early reports mistakenly stated that Savery patented a pump in 1674"."""

    name = "hearsay"
    version = "6"

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause in source.copyable:
            own = any(token.lower_ in FIRST_PERSON | {"us"} for token in clause.tokens)
            facts = (source.register, "own" if own else "others", *["past"] * clause.past, *target.facts)
            yield statement(self.name, source, target, copies(target), wordings(self.name, *facts), _LINKS)


class Plan(Denial):
    """Writes "Savery was expected to patent a pump in 1674"."""

    name = "plan"
    version = "6"
    is_default = False
    asked_by = frozenset(
        "plan intend intention expect expectation hope suppose schedule anticipate predict prediction "
        "originally initially assume assumption forecast meant wish".split()
    )
    hinted_by = frozenset("want aim goal propose proposal try attempt going due think design seek".split())

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """That there was a plan is stated as fact, and a question's range may take in its figure."""
        reason = super().objection(edit, question, context)
        return reason or (GIVES_ANSWER if not question.answers and has_range(question) else None)

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause in source.copyable:
            odd = clause.verbs[0] in ("can", "must") or clause.noun.lower_ in ("you", "that")
            odd = odd or clause.verb.lemma_ in _UNPLANNED
            # What was only expected to go one way is understood to have gone the other.
            if target.is_asserted and not odd and target.lemmas.isdisjoint(("ago", "since", "no", "not")):
                fillings = copies(target, was="were" if clause.plural else "was", act=clause.infinitive())
                suited = wordings(self.name, *_sorts_of_plan(clause, source.personal))
                yield statement(self.name, source, target, fillings, suited, _LINKS)


def _sorts_of_plan(clause: Clause, personal: bool) -> tuple[str, ...]:
    can_plan = is_person(clause.noun) or clause.noun.ent_type_ == "ORG"
    willed = can_plan and not clause.is_passive and clause.verb.lemma_ not in _UNWILLED
    if clause.noun.lower_ in ("i", "we"):
        return ("intended", "foreseen") if willed else ("foreseen",)
    if personal:
        return ("hoped",)
    if not clause.past:
        return ("predicted",)
    return ("intended", "foreseen", "expected") if willed else ("expected",)
