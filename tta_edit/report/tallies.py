"""Counts of edits by kind, place and diversity, and of what the guard removed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tta_edit.edits.edit import Edit
from tta_edit.report.contents import Contents, EditType, types_of
from tta_edit.report.runs import added_words

PHRASE_WORDS = 3
ARROW = " → "


@dataclass
class Tally:
    """The edits of one type. An edit counts once for each copy that has it, as in `augment`'s summary."""

    edits: int = 0
    copies: int = 0
    #: Those that the guard removed, by reason.
    removed: Counter[str] = field(default_factory=Counter)
    #: By the fifth of the paragraph in which they begin.
    fifths: Counter[int] = field(default_factory=Counter)
    at_end: int = 0
    #: Edits in copies that have an answer, and those of them that begin before it.
    with_answer: int = 0
    before_answer: int = 0
    #: Here an edit counts once for its paragraph, or its many questions would make a wording look common.
    wordings: Counter[str] = field(default_factory=Counter)

    def count(self, edit: Edit, source: str, answer_at: int | None) -> None:
        self.edits += 1
        self.fifths[min(4, 5 * edit.start // len(source))] += 1
        self.at_end += (edit.reach[1] if edit.is_probe else edit.end) >= len(source.rstrip())
        if answer_at is not None:
            self.with_answer += 1
            self.before_answer += edit.start <= answer_at

    def commonest(self, most: int) -> tuple[list[tuple[str, int]], int]:
        """Find the commonest patterns with their counts, and how many edits hold any of them."""
        patterns = {wording: patterns_in(wording) for wording in self.wordings}
        counts = Counter(pattern for wording in self.wordings.elements() for pattern in patterns[wording])
        top = dict(counts.most_common(most))
        holders = sum(count for wording, count in self.wordings.items() if top.keys() & patterns[wording])
        return list(top.items()), holders


def wording_of(edit: Edit, source: str) -> str:
    old, new = source[edit.start : edit.end].lower(), edit.text.lower().strip()
    if edit.is_addition:
        return new
    return old + ARROW + new if edit.to is None else " … ".join(added_words(edit, source)).lower() or old


def patterns_in(wording: str) -> list[str]:
    """A swap is one pattern. In other edits, any few words in a row may be a formula that gives them away."""
    if ARROW in wording:
        return [wording]
    words = re.findall(r"\w+", wording)
    starts = range(max(1, len(words) - PHRASE_WORDS + 1))
    return list(dict.fromkeys(" ".join(words[start : start + PHRASE_WORDS]) for start in starts))


class Tallies(NamedTuple):
    types: dict[EditType, Tally]
    #: The guard's reasons for removing edits.
    reasons: Counter[str]

    @property
    def kinds(self) -> dict[str, Tally]:
        return {kind: tally for (kind, form), tally in self.types.items() if not form}


def tally(contents: Contents) -> Tallies:
    tallies: defaultdict[EditType, Tally] = defaultdict(Tally)
    seen: set[tuple[int, Edit]] = set()
    for copy in contents.copies:
        answer_at = copy.answer_at
        for edit in copy.edits:
            for edit_type in types_of(edit):
                tallies[edit_type].count(edit, copy.source, answer_at)
                if (copy.paragraph, edit) not in seen:
                    tallies[edit_type].wordings[wording_of(edit, copy.source)] += 1
            seen.add((copy.paragraph, edit))
        for edit_type in {edit_type for edit in copy.edits for edit_type in types_of(edit)}:
            tallies[edit_type].copies += 1
    for edit, reason in contents.removed:
        for edit_type in types_of(edit):
            tallies[edit_type].removed[reason] += 1
    return Tallies(dict(sorted(tallies.items())), Counter(reason for _, reason in contents.removed))
