"""An augmented file, joined with its edit log."""

import random
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from tta_edit.data.columns import shorten
from tta_edit.data.edit_log import LogEntry, log_path, mutation_of, read_log
from tta_edit.data.examples import Question
from tta_edit.data.ids import COPY_SUFFIX
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError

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
    if not path.is_file():
        raise InputError(f"{path}: there is no such file: give one that `tta-edit augment` wrote")
    header, entries = read_log(path)
    # Only labelled questions have copies, so a copy's blank answer can only mean that there is none.
    options = replace(options or ReadOptions(), empty_answers="unanswerable")
    paragraphs = load_paragraphs(path, options=options)
    join = Join(path, {q.id: (q, paragraph.context) for paragraph in paragraphs for q in paragraph.questions})
    contents = Contents(path, header, len(join.unlogged))
    for number, entry in enumerate(entries, 2):
        try:
            join.add(entry, contents)
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{log_path(path)}, line {number}: this is no entry of an edit log: "
                "run `tta-edit augment` again"
            ) from error
    for name, (question, _) in join.unlogged.items():
        if question.answers and COPY_SUFFIX.search(name):
            raise join.mismatch(f"the log lacks the copy {shorten(name)}")
    contents.copies.sort(key=lambda copy: copy.paragraph)
    return contents


@dataclass
class Join:
    """Finds each log entry's question. What entries repeat is kept once."""

    path: Path
    #: By id, each question that the log has not named yet, and its context.
    unlogged: dict[str, tuple[Question, str]]
    paragraphs: dict[str, int] = field(default_factory=dict)
    edits: dict[tuple[Edit, str | None], Edit] = field(default_factory=dict)

    def add(self, entry: LogEntry, contents: Contents) -> None:
        removed = tuple(map(self.removal, entry["removed"]))
        contents.removed += removed
        self.unlogged.pop(entry["source_id"], None)
        if entry["id"] is None:
            contents.skipped[entry["skipped"]] += 1
            return
        if entry["id"] not in self.unlogged:
            raise self.mismatch(f"the file lacks the copy {shorten(entry['id'])}")
        (question, text), mutation = self.unlogged.pop(entry["id"]), mutation_of(entry)
        if mutation.text != text:
            raise self.mismatch(f"its edits do not give the context of {shorten(entry['id'])}")
        source = sys.intern(mutation.source)
        paragraph = self.paragraphs.setdefault(source, len(self.paragraphs))
        edits = tuple(map(self.shared, mutation.edits))
        answer_at = in_source(mutation, question.answers[0].start) if question.answers else None
        contents.copies.append(
            Copy(question, text, source, paragraph, mutation.team, edits, removed, answer_at)
        )

    def removal(self, fields: LogEntry) -> Removal:
        edit = Edit(**{name: value for name, value in fields.items() if name not in ("old", "reason")})
        return self.shared(edit), sys.intern(fields["reason"])

    def shared(self, edit: Edit) -> Edit:
        return self.edits.setdefault((edit, edit.form), edit)

    def mismatch(self, sign: str) -> InputError:
        return InputError(
            f"{log_path(self.path)}: this log does not belong to {self.path.name} as it is now ({sign}): "
            "keep the two as `tta-edit augment` wrote them, or run it again"
        )


def in_source(mutation: Mutation, offset: int) -> int:
    piece = next(piece for piece in reversed(mutation.pieces) if piece.offset <= offset)
    return min(piece.start + offset - piece.offset, piece.end)
