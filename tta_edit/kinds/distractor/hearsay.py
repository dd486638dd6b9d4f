"""Hearsay that is marked as false: "Early reports mistakenly stated that Savery patented a pump in 1674"."""

from collections.abc import Iterator

from tta_edit.edits.edit import Edit
from tta_edit.english.clauses import Clause
from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.people import could_slur
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source, Target

_ANYWHERE = (
    "it is sometimes wrongly said that {}",
    "some people mistakenly believe that {}",
    "it has been wrongly claimed that {}",
    "it is a mistake to think that {}",
)
_REFERENCE = (
    "some sources incorrectly state that {}",
    "one account wrongly claims that {}",
    "a common misconception is that {}",
    "it is often assumed, wrongly, that {}",
    "one writer mistakenly asserted that {}",
)
_OF_THE_PAST = (
    "early reports mistakenly stated that {}",
    "it was wrongly reported that {}",
    "it was once wrongly believed that {}",
)
_OF_A_FIGURE = ("a misprint in one source says that {}", "one faulty record shows that {}")
_OF_A_THING = (
    "a friend wrongly told me that {}",
    "someone online mistakenly wrote that {}",
    "I had heard, wrongly, that {}",
    "I was wrongly told that {}",
    "one post incorrectly says that {}",
)
_OF_THE_WRITER = (
    "a friend mistakenly thinks that {}",
    "my neighbor wrongly assumes that {}",
    "someone got the wrong idea that {}",
    "a coworker wrongly believes that {}",
)
ASKS_ABOUT_CLAIMS = frozenset(
    "wrong wrongly false falsely myth legend rumor rumour mistake mistaken mistakenly misprint faulty "
    "incorrect incorrectly erroneously untrue supposedly allegedly error dispute misconception".split()
)
HINTS_AT_CLAIMS = frozenset(
    "believe think claim say source account report record according alternative alternatively belief "
    "assume assert tell hear".split()
)


class Hearsay(Denial):
    name = "hearsay"
    version = "3"
    handicap = 13.5
    asked_by = ASKS_ABOUT_CLAIMS
    hinted_by = HINTS_AT_CLAIMS

    def candidates(self, source: Source) -> Iterator[Edit]:
        rng = source.rng(self.name)
        for target, clause in source.deniable:
            if could_slur(target, source):
                continue
            foil, wording = rng.choice(target.slot.foils), rng.choice(_wordings(source, target, clause))
            subject, rest = target.written(foil.changes)
            words = wording.format(" ".join((subject, *clause.verbs, rest)))
            edit = statement(
                self.name, source, target, foil, words, rng, wording=wording, links=(", although", ", though")
            )
            yield from (edit,) if edit else ()


def _wordings(source: Source, target: Target, clause: Clause) -> tuple[str, ...]:
    if source.personal:
        own = any(token.lower_ in ("i", "we", "my", "our", "me", "us") for token in clause.tokens)
        return _OF_THE_WRITER if own else _OF_A_THING + _ANYWHERE[:2]
    figure = target.slot.sort in ("date", "number")
    return _ANYWHERE + _REFERENCE + _OF_THE_PAST * 2 * clause.past + _OF_A_FIGURE * figure
