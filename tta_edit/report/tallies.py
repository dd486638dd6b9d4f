"""Counts of edits by kind, place and diversity, and of what the guard removed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tta_edit.edits.edit import Edit
from tta_edit.report.contents import Contents, Copy
from tta_edit.report.runs import added_words

#: A kind of edit, and one of its forms or None for all of them.
Sort = tuple[str, str | None]
FIFTHS = 5
PHRASE_WORDS = 3


def sorts_of(edit: Edit) -> list[Sort]:
    return [(edit.kind, None), (edit.kind, edit.form)] if edit.form else [(edit.kind, None)]


def name_of(sort: Sort) -> str:
    return ": ".join(filter(None, sort))


def in_order(sort: Sort) -> tuple[str, str]:
    return sort[0], sort[1] or ""


@dataclass
class Tally:
    """The edits of one sort. An edit counts once for each copy that has it, as in `augment`'s summary."""

    edits: int = 0
    copies: int = 0
    removed: int = 0
    fifths: Counter[int] = field(default_factory=Counter)
    at_end: int = 0
    #: Edits in copies that have an answer, and those of them that begin before it.
    with_answer: int = 0
    before_answer: int = 0
    #: Each edit once for its paragraph, or a paragraph's many questions would look like a habit.
    wordings: Counter[str] = field(default_factory=Counter)
    patterns: dict[str, list[str]] = field(default_factory=dict)

    def count(self, edit: Edit, copy: Copy) -> None:
        self.edits += 1
        self.fifths[min(FIFTHS - 1, FIFTHS * edit.start // len(copy.source))] += 1
        self.at_end += (edit.reach[1] if edit.is_probe else edit.end) >= len(copy.source.rstrip())
        if copy.answer_at is not None:
            self.with_answer += 1
            self.before_answer += edit.start <= copy.answer_at

    def count_words(self, edit: Edit, source: str) -> None:
        old, new = source[edit.start : edit.end].lower(), edit.text.lower().strip()
        if edit.is_addition or edit.to is not None:
            wording = new if edit.is_addition else " … ".join(added_words(edit, source)).lower() or old
            self.patterns[wording] = phrases_of(wording)
        else:
            wording = f"{old} → {new}"
            self.patterns[wording] = [wording]
        self.wordings[wording] += 1

    def commonest(self, most: int) -> tuple[list[tuple[str, int]], int]:
        """The commonest patterns with their counts, and how many edits hold any of them."""
        counts = Counter(x for wording in self.wordings.elements() for x in self.patterns[wording])
        top = dict(counts.most_common(most))
        holders = sum(n for wording, n in self.wordings.items() if top.keys() & self.patterns[wording])
        return list(top.items()), holders


def phrases_of(text: str) -> list[str]:
    """A formula that gives an edit away may stand anywhere in it."""
    words = re.findall(r"\w+", text)
    starts = range(max(1, len(words) - PHRASE_WORDS + 1))
    return list(dict.fromkeys(" ".join(words[start : start + PHRASE_WORDS]) for start in starts))


@dataclass(frozen=True)
class Tallies:
    sorts: dict[Sort, Tally]
    #: By reason, commonest first, and then by kind.
    removed: dict[str, Counter[str]]
    paragraphs: int
    texts: int

    @property
    def kinds(self) -> dict[str, Tally]:
        return {kind: tally for (kind, form), tally in self.sorts.items() if form is None}


def tally(contents: Contents) -> Tallies:
    sorts: defaultdict[Sort, Tally] = defaultdict(Tally)
    seen: set[tuple[int, Edit]] = set()
    for copy in contents.copies:
        present = set()
        for edit in copy.edits:
            is_new = (copy.paragraph, edit) not in seen
            for sort in sorts_of(edit):
                present.add(sort)
                sorts[sort].count(edit, copy)
                if is_new:
                    seen.add((copy.paragraph, edit))
                    sorts[sort].count_words(edit, copy.source)
        for sort in present:
            sorts[sort].copies += 1
    removed: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for edit, reason in contents.removed:
        removed[reason][edit.kind] += 1
        for sort in sorts_of(edit):
            sorts[sort].removed += 1
    return Tallies(
        {sort: sorts[sort] for sort in sorted(sorts, key=in_order)},
        dict(sorted(removed.items(), key=lambda item: -item[1].total())),
        len({copy.paragraph for copy in contents.copies}),
        len({copy.text for copy in contents.copies}),
    )
