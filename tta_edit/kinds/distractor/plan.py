"""Plans and expectations that came to nothing: "Savery was expected to patent a pump in 1674"."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.people import could_slur, is_agent
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target

_INTENDED = (
    "{subject} had planned to {act}",
    "{subject} had hoped to {act}",
    "{subject} had meant to {act}",
    "{subject} originally intended to {act}",
    "{subject} at first wanted to {act}",
    "{subject} {was} originally going to {act}",
    "{subject} had expected to {act}",
)
_EXPECTED = (
    "{subject} {was} expected to {act}",
    "{subject} had been expected to {act}",
    "{subject} {was} at first expected to {act}",
    "it was expected that {subject} would {act}",
)
_SCHEDULED = ("{subject} {was} originally due to {act}", "{subject} {was} first scheduled to {act}")
_DESIGNED = ("{subject} {was} originally meant to {act}", "{subject} {was} originally supposed to {act}")
_PREDICTED = (
    "{subject} {was} once expected to {act}",
    "{subject} {was} originally expected to {act}",
    "one might have expected that {subject} would {act}",
)
_HOPED = (
    "I had expected that {subject} would {act}",
    "I thought at first that {subject} would {act}",
    "I had assumed that {subject} would {act}",
)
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
    version = "3"
    handicap = 12.0
    asked_by = frozenset(
        "plan intend intention expect expectation hope suppose schedule anticipate predict prediction "
        "originally initially assume assumption forecast meant wish".split()
    )
    hinted_by = frozenset("want aim goal propose proposal try attempt going due think design seek".split())

    def candidates(self, source: Source) -> Iterator[Edit]:
        rng = source.rng(self.name)
        for target, clause in source.copyable:
            # What was only expected to go one way is understood to have gone the other.
            if target.stance != "asserted":
                continue
            if (
                clause.verb.lemma_ in _UNPLANNED
                or clause.verbs[0] in ("can", "must")
                or could_slur(target, source)
            ):
                continue
            if not target.lemmas.isdisjoint(("ago", "since", "no", "not")) or clause.noun.lower_ in (
                "you",
                "that",
            ):
                continue
            foil, wording = rng.choice(target.slot.foils), rng.choice(_wordings(source, target, clause))
            subject, rest = target.written(foil.changes)
            was = "were" if clause.plural else "was"
            words = wording.format(subject=subject, was=was, act=f"{clause.infinitive()} {rest}")
            edit = statement(
                self.name, source, target, foil, words, rng, wording=wording, links=(", although", ", though")
            )
            yield from (edit,) if edit else ()


def _wordings(source: Source, target: Target, clause: Clause) -> tuple[str, ...]:
    willed = is_agent(clause.noun) and not clause.is_passive and clause.verb.lemma_ not in _UNWILLED
    if clause.noun.lower_ in ("i", "we"):
        return _INTENDED if willed else _INTENDED[-1:]
    if source.personal:
        return (
            _INTENDED
            if willed and clause.past and clause.noun.pos_ != "PROPN"
            else _HOPED + _DESIGNED * (not is_agent(clause.noun))
        )
    if not clause.past:
        return _PREDICTED
    if willed:
        return _INTENDED + _EXPECTED
    arranged = clause.is_passive and clause.verb.lemma_ not in _UNWILLED
    dated = target.slot.sort == "date" and clause.verb.lemma_ not in _UNWILLED
    return _EXPECTED + _DESIGNED * arranged + _SCHEDULED * (dated and arranged)
