"""A file's rows with all their fields, and how an edit carries over to those fields."""

from dataclasses import dataclass, field, replace
from typing import Any

from tta_edit.data import mrqa
from tta_edit.data.answers import Fields, move_answers, move_extras
from tta_edit.data.columns import Columns
from tta_edit.edits.edit import Span
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Answer, Question


@dataclass(frozen=True)
class Article:
    """A SQuAD article. Its fields hold None in place of its paragraphs."""

    number: int
    fields: Fields = field(compare=False)


@dataclass(frozen=True)
class Entry:
    """One question with its own fields, whose offsets are already mended."""

    place: str
    fields: Any
    columns: Columns = Columns()
    question: Question = Question("", "")
    #: Why the row is set aside. Its fields are then as they came.
    problem: str | None = None
    #: The answer is blank, and nobody has said that this means unanswerable.
    unlabelled: bool = False
    mended: int = 0

    @property
    def usable(self) -> bool:
        return self.problem is None and not self.unlabelled

    def with_id(self, name: str) -> "Entry":
        fields = {**self.fields, self.columns.id or "id": name}
        return replace(self, fields=fields, question=replace(self.question, id=name))


@dataclass(frozen=True)
class Record:
    """A paragraph with its questions in `qas`, or a flat row, which has one entry and no `paragraph`."""

    context: str
    entries: tuple[Entry, ...]
    paragraph: Fields | None = None
    article: Article | None = None
    context_column: str = "context"

    def to_fields(self) -> Fields:
        if self.paragraph is None:
            return self.entries[0].fields
        if "qas" not in self.paragraph:
            return self.paragraph
        return {**self.paragraph, "qas": [entry.fields for entry in self.entries]}

    def edited(self, changes: list[tuple[Entry, Mutation]]) -> "Record":
        """A copy that holds these entries alone. Their mutations all give the same text."""
        first, mutation = changes[0]
        if self.paragraph is None:
            first = replace(first, fields=self.with_context(first.fields, mutation))
            entry = edit_entry(first, mutation, first.fields.get(mrqa.TOKENS))
            return replace(self, context=mutation.text, entries=(entry,))
        paragraph, follow = self.with_context(self.paragraph, mutation), Follow(mutation)
        paragraph = move_extras(paragraph, [self.context_column], follow, follow)
        entries = tuple(edit_entry(*change, paragraph.get(mrqa.TOKENS)) for change in changes)
        return replace(self, context=mutation.text, entries=entries, paragraph=paragraph)

    def with_context(self, fields: Fields, mutation: Mutation) -> Fields:
        fields = {**fields, self.context_column: mutation.text}
        if fields.get(mrqa.TOKENS):
            fields[mrqa.TOKENS] = mrqa.move_tokens(fields[mrqa.TOKENS], mutation)
        return fields


@dataclass(frozen=True)
class Follow:
    """Moves answers through a mutation, which must have spared them."""

    mutation: Mutation

    def __call__(self, text: str, start: int | None) -> Answer | None:
        if start is None or not self.mutation.source.startswith(text, start):
            return None
        return Answer(text, map_kept(self.mutation, (start, start + len(text)))[0])


def edit_entry(entry: Entry, mutation: Mutation, tokens: Any) -> Entry:
    follow, fields = Follow(mutation), entry.fields
    if mrqa.ANSWERS in fields:
        fields = mrqa.move_answers(fields, mutation.source, follow, tokens)
    elif entry.question.answers:
        fields = move_answers(fields, entry.columns, mutation.source, follow)
    fields = move_extras(fields, [*entry.columns, mrqa.ANSWERS], follow, follow)
    return replace(entry, fields=fields, question=moved(entry.question, mutation))


def moved(question: Question, mutation: Mutation) -> Question:
    answers = tuple(Answer(x.text, map_kept(mutation, x.span)[0]) for x in question.answers)
    return replace(question, answers=answers, keep=tuple(map_kept(mutation, span) for span in question.keep))


def map_kept(mutation: Mutation, span: Span) -> Span:
    mapped = mutation.map_span(*span)
    if mapped is None:
        raise RuntimeError(f"an edit changed the protected span {span}")
    return mapped
