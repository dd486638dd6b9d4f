"""Plans and expectations that came to nothing: "Savery was expected to patent a pump in 1674"."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.people import could_slur, is_agent
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target
from tta_edit.kinds.offers import Offers, wordings
from tta_edit.labels.examples import Question
from tta_edit.labels.grounds import has_range
from tta_edit.labels.objections import GIVES_ANSWER

#: Nobody plans to do these.
_UNWILLED = frozenset(
    "be have become lose fail suffer die fall need want like love hate think know notice find discover see "
    "hear feel realize seem remain receive get consider regard believe end happen experience face lack "
    "prefer enjoy understand forget learn come encounter inherit appreciate recommend observe".split()
)
#: Nobody expects these, or they are plans already.
_UNPLANNED = frozenset(
    "bear plan intend hope expect want wish decide try attempt mean suppose aim seek predict think believe "
    "guess know refer date originate seem appear go need like love".split()
)


class Plan(Denial):
    name = "plan"
    version = "4"
    is_default = False
    asked_by = frozenset(
        "plan intend intention expect expectation hope suppose schedule anticipate predict prediction "
        "originally initially assume assumption forecast meant wish".split()
    )
    hinted_by = frozenset("want aim goal propose proposal try attempt going due think design seek".split())

    def objection(self, edit: Edit, question: Question, context: str) -> str | None:
        """That there was a plan is stated as fact, and a range may take in its figure."""
        reason = super().objection(edit, question, context)
        return reason or (GIVES_ANSWER if not question.answers and has_range(question) else None)

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause in source.copyable:
            # What was only expected to go one way is understood to have gone the other.
            if target.stance != "asserted":
                continue
            if clause.verb.lemma_ in _UNPLANNED or clause.verbs[0] in ("can", "must") or could_slur(target):
                continue
            if not target.lemmas.isdisjoint(("ago", "since", "no", "not")) or clause.noun.lower_ in (
                "you",
                "that",
            ):
                continue
            fillings, was = [], "were" if clause.plural else "was"
            for foil in target.slot.foils:
                subject, rest = target.written(foil.changes)
                fillings.append(
                    target.filling(foil, subject=subject, was=was, act=f"{clause.infinitive()} {rest}")
                )
            suited = wordings(self.name, *_sorts_of_plan(source, target, clause))
            yield statement(self.name, source, target, fillings, suited, links=(", although", ", though"))


def _sorts_of_plan(source: Source, target: Target, clause: Clause) -> tuple[str, ...]:
    willed = is_agent(clause.noun) and not clause.is_passive and clause.verb.lemma_ not in _UNWILLED
    # Nothing is designed to be mediocre.
    designed = ("designed",) * (target.slot.sort != "adjective")
    if clause.noun.lower_ in ("i", "we"):
        return ("intended", "foreseen") if willed else ("foreseen",)
    if source.personal:
        if willed and clause.past and clause.noun.pos_ != "PROPN":
            return "intended", "foreseen"
        return "hoped", *designed * (not is_agent(clause.noun))
    if not clause.past:
        return ("predicted",)
    if willed:
        return "intended", "foreseen", "expected"
    arranged = clause.is_passive and clause.verb.lemma_ not in _UNWILLED
    return "expected", *designed * arranged, *["scheduled"] * (arranged and target.slot.sort == "date")
