"""An augmented file joined with its edit log, and counts of its edits by kind, place and diversity."""

import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tta_edit.data.edit_log import LogEntry, mutation_of, open_log
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Question
from tta_edit.report.runs import added_words

#: An edit that the guard took out, and why.
Removal = tuple[Edit, str]


class EditType(NamedTuple):
    """A kind of edit, or one form of that kind."""

    kind: str
    form: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


ALL_EDITS = EditType("")


def types_of(edit: Edit) -> list[EditType]:
    return [EditType(edit.kind), EditType(edit.kind, edit.form)] if edit.form else [EditType(edit.kind)]


@dataclass(frozen=True, slots=True)
class Copy:
    """A mutated question, whose answers point into `text`. Copies of one `source` share a `paragraph`."""

    question: Question
    text: str
    source: str
    paragraph: int
    team: str | None
    edits: tuple[Edit, ...]
    removed: tuple[Removal, ...]
    #: The id of the question that it is a copy of.
    source_id: str

    def mutation(self) -> Mutation:
        """Build the mutation afresh, since the pieces of 100,000 of them would fill a gigabyte."""
        return Mutation(self.source, self.edits)

    @property
    def answer_at(self) -> int | None:
        """Where the first answer begins in `source`."""
        if not self.question.answers:
            return None
        start = self.question.answers[0].start
        piece = next(piece for piece in reversed(self.mutation().pieces) if piece.offset <= start)
        return min(piece.start + start - piece.offset, piece.end)


@dataclass
class Contents:
    path: Path
    header: LogEntry
    #: How many questions the file holds, originals included.
    questions: int
    #: Paragraph by paragraph.
    copies: list[Copy] = field(default_factory=list)
    #: Why questions got no copy.
    skipped: Counter[str] = field(default_factory=Counter)
    #: What the guard removed, for those questions too.
    removed: list[Removal] = field(default_factory=list)

    def sample(self, size: int, seed: int) -> list[int]:
        """Draw copies' numbers, in the file's order. With one seed, a larger sample holds the smaller."""
        numbers = list(range(len(self.copies)))
        random.Random(seed).shuffle(numbers)
        return sorted(numbers[:size])


def read_contents(path: Path, options: ReadOptions | None = None) -> Contents:
    """Find each log entry's question in the file. Texts and edits that entries repeat are kept once."""
    log, questions = open_log(path, options)
    contents = Contents(path, log.header, len(questions))
    paragraphs: dict[str, int] = {}
    known: dict[tuple[Edit, str | None], Edit] = {}

    def shared(edit: Edit) -> Edit:
        return known.setdefault((edit, edit.form), edit)

    for entry in log:
        removed = tuple((shared(Edit.from_dict(one)), sys.intern(one["reason"])) for one in entry["removed"])
        contents.removed += removed
        if entry["id"] is None:
            contents.skipped[entry["skipped"]] += 1
            continue
        (question, text), mutation = questions[entry["id"]], mutation_of(entry)
        source, edits = sys.intern(mutation.source), tuple(map(shared, mutation.edits))
        paragraph = paragraphs.setdefault(source, len(paragraphs))
        copy = Copy(question, text, source, paragraph, mutation.team, edits, removed, entry["source_id"])
        contents.copies.append(copy)
    contents.copies.sort(key=lambda copy: copy.paragraph)
    return contents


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
