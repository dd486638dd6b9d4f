"""An augmented file, joined with its edit log."""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tta_edit.data.edit_log import LogEntry, mutation_of, open_log
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Question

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
