"""An augmented file, joined with its edit log."""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tta_edit.data.edit_log import Questions, edit_of, mutation_of, open_log
from tta_edit.data.log_file import LogEntry
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Question

#: An edit that the guard took out, and why.
Removal = tuple[Edit, str]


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
    #: Where the first answer begins in `source`.
    answer_at: int | None
    #: The id of the question that it is a copy of.
    source_id: str

    def mutation(self) -> Mutation:
        """Built afresh, since the pieces of 100,000 of them would fill a gigabyte."""
        return Mutation(self.source, self.edits)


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
        """Numbers of copies, in the file's order. With one seed, a larger sample holds the smaller."""
        numbers = list(range(len(self.copies)))
        random.Random(seed).shuffle(numbers)
        return sorted(numbers[:size])


def read_contents(path: Path, options: ReadOptions | None = None) -> Contents:
    log, questions = open_log(path, options)
    join, contents = Join(questions), Contents(path, log.header, len(questions))
    for entry in log:
        join.add(entry, contents)
    contents.copies.sort(key=lambda copy: copy.paragraph)
    return contents


@dataclass
class Join:
    """Finds each log entry's question. What entries repeat is kept once."""

    questions: Questions
    paragraphs: dict[str, int] = field(default_factory=dict)
    edits: dict[tuple[Edit, str | None], Edit] = field(default_factory=dict)

    def add(self, entry: LogEntry, contents: Contents) -> None:
        removed = tuple(map(self.removal, entry["removed"]))
        contents.removed += removed
        if entry["id"] is None:
            contents.skipped[entry["skipped"]] += 1
            return
        (question, text), mutation = self.questions[entry["id"]], mutation_of(entry)
        source = sys.intern(mutation.source)
        paragraph = self.paragraphs.setdefault(source, len(self.paragraphs))
        edits = tuple(map(self.shared, mutation.edits))
        answer_at = in_source(mutation, question.answers[0].start) if question.answers else None
        contents.copies.append(
            Copy(
                question,
                text,
                source,
                paragraph,
                mutation.team,
                edits,
                removed,
                answer_at,
                entry["source_id"],
            )
        )

    def removal(self, fields: LogEntry) -> Removal:
        return self.shared(edit_of(fields)), sys.intern(fields["reason"])

    def shared(self, edit: Edit) -> Edit:
        return self.edits.setdefault((edit, edit.form), edit)


def in_source(mutation: Mutation, offset: int) -> int:
    piece = next(piece for piece in reversed(mutation.pieces) if piece.offset <= offset)
    return min(piece.start + offset - piece.offset, piece.end)
