"""Hearsay that is marked as false: "Early reports mistakenly stated that Savery patented a pump in 1674"."""

from collections.abc import Iterator

from tta_edit.kinds.distractor.form import Denial
from tta_edit.kinds.distractor.people import could_slur
from tta_edit.kinds.distractor.places import statement
from tta_edit.kinds.distractor.source import Source
from tta_edit.kinds.offers import Offers, wordings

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
    version = "4"
    asked_by = ASKS_ABOUT_CLAIMS
    hinted_by = HINTS_AT_CLAIMS

    def candidates(self, source: Source) -> Iterator[Offers]:
        for target, clause in source.deniable:
            if could_slur(target):
                continue
            fillings = []
            for foil in target.slot.foils:
                subject, rest = target.written(foil.changes)
                fillings.append(target.filling(foil, clause=" ".join((subject, *clause.verbs, rest))))
            own = any(token.lower_ in ("i", "we", "my", "our", "me", "us") for token in clause.tokens)
            facts = (source.register, "own" if own else "others", *["past"] * clause.past, *target.facts)
            links = (", although", ", though")
            yield statement(self.name, source, target, fillings, wordings(self.name, *facts), links=links)
