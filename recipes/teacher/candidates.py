"""The candidates that the judge's labels are about, each under a digest that holds no text."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tta_edit import Edit
from tta_edit.english.analysis import Passage
from tta_edit.kinds.offers import Offers
from tta_edit.kinds.registry import find_kind


class Candidate(NamedTuple):
    key: str
    #: What the judge sees of it.
    edit: Edit
    #: For a probe, its filling in every wording and place. A labeller is shown one of them.
    offers: Offers | None = None


def candidates(passage: Passage, kind: str) -> Iterator[Candidate]:
    for found in find_kind(kind).candidates(passage):
        if isinstance(found, Edit):
            yield Candidate(_digest(passage.text, found.reach, found.rewritten(passage.text)), found)
            continue
        for filling in found.fillings if len(found) else ():
            key = _digest(passage.text, found.site.form, found.site.reach, found.places[0].at, filling.fields)
            yield Candidate(key, found.filled(filling), replace(found, fillings=(filling,)))


def _digest(*facts: object) -> str:
    return hashlib.blake2b(ascii(facts).encode(), digest_size=5).hexdigest()
