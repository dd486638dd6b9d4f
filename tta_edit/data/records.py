"""A file's rows with all their fields, and how an edit carries over to those fields."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tta_edit.data.rows import drop, label_studio, mrqa, passages
from tta_edit.data.rows.answers import Fields, answer_value, is_structured, move_answers, text_name
from tta_edit.data.rows.columns import Columns
from tta_edit.data.rows.question_lists import Lists
from tta_edit.data.spans.follow import changes_for, emptied_names, with_changes
from tta_edit.data.spans.judge import Site, find_sites
from tta_edit.edits.edit import Span
from tta_edit.edits.joined import is_joined
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Answer, Question

#: Their numbers are no offsets: HotpotQA's count sentences, and DROP's are answers.
NO_SPANS = ("supporting_facts", drop.OTHER_ANSWERS)


@dataclass(frozen=True)
class Article:
    """A SQuAD article. Its fields hold None in place of its paragraphs."""

    number: int
    fields: Fields = field(compare=False)
    #: Whether it is an object that holds its paragraphs by their ids, as in DROP.
    is_keyed: bool = False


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
    #: The answers that have no offset: free-form ones, and those beside a list of passages.
    loose: tuple[str, ...] = ()
    #: In a copy, the fields that looked like offsets but could not follow the edits.
    emptied: frozenset[str] = frozenset()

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
    #: How the fields were stored, if neither as a flat row nor with `qas`.
    packing: label_studio.Task | Lists | None = None

    @property
    def cell(self) -> Any:
        """The context as the row holds it. `context` is one text even where this is a list of passages."""
        if not is_joined(self.context):
            return self.context
        return (self.paragraph or self.entries[0].fields)[self.context_column]

    def to_fields(self) -> Fields:
        if isinstance(self.packing, label_studio.Task):
            return self.packing.pack(self.entries[0].fields)
        if self.paragraph is None:
            return self.entries[0].fields
        if self.packing:
            return self.packing.pack(self.paragraph, [entry.fields for entry in self.entries])
        if name := next((name for name in ("qas", drop.QUESTIONS) if name in self.paragraph), None):
            return {**self.paragraph, name: [entry.fields for entry in self.entries]}
        return self.paragraph

    def edited(self, changes: list[tuple[Entry, Mutation]]) -> "Record":
        """A copy that holds these entries alone. Their mutations all give the same text."""
        return self.carried(changes[0][1], changes, may_empty=True)

    def shifted(self, mutation: Mutation) -> "Record":
        """The same row, with a mark put before its context or taken off. No field is emptied."""
        return self.carried(mutation, [(entry, mutation) for entry in self.entries], may_empty=False)

    def carried(self, mutation: Mutation, changes: list[tuple[Entry, Mutation]], may_empty: bool) -> "Record":
        if self.paragraph is None:
            ((entry, _),) = changes
            tokens = self.with_context(entry.fields, mutation).get(mrqa.TOKENS)
            entry = edit_entry(entry, mutation, tokens, may_empty)
            entry = replace(entry, fields=self.with_context(entry.fields, mutation))
            return replace(self, context=mutation.text, entries=(entry,))
        sites = sites_in(self.paragraph, self.context, [], [self.context_column])
        shared = changes_for((site for site in sites if site.span or may_empty), mutation)
        paragraph = self.with_context(with_changes(self.paragraph, shared), mutation)
        entries = (edit_entry(*change, paragraph.get(mrqa.TOKENS), may_empty) for change in changes)
        named = tuple(replace(entry, emptied=entry.emptied | emptied_names(shared)) for entry in entries)
        return replace(self, context=mutation.text, entries=named, paragraph=paragraph)

    def with_context(self, fields: Fields, mutation: Mutation) -> Fields:
        cell = passages.joined(self.cell).edited(mutation) if is_joined(self.context) else mutation.text
        fields = {**fields, self.context_column: cell}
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


def sites_in(
    fields: Fields, context: str, answers: Iterable[Answer], skip: Iterable[str | None]
) -> list[Site]:
    return find_sites(
        fields, context, [x.span for x in answers], [*skip, *NO_SPANS, mrqa.ANSWERS, mrqa.TOKENS]
    )


def entry_sites(entry: Entry, context: str) -> list[Site]:
    columns = entry.columns
    # In a question under `qas`, a field named like a context is none.
    own = columns.context if is_joined(context) or entry.fields.get(columns.context) == context else None
    skip = [own, columns.question, columns.id]
    answers = answer_value(entry.fields, columns, context)
    holders = answers if isinstance(answers, list) else [answers]
    if drop.is_answer(answers) or not any(isinstance(x, dict) and len(x) > 2 for x in holders):
        skip.append(columns.answer)  # It holds nothing but texts and their starts.
    sites = sites_in(entry.fields, context, entry.question.answers, skip)
    # The answer "(3, 4)" is no pair of offsets.
    return [
        site for site in sites if not text_name({site.found.names[-1]: None}) or len(site.found.names) == 1
    ]


def edit_entry(entry: Entry, mutation: Mutation, tokens: Any, may_empty: bool) -> Entry:
    if entry.problem:
        return entry
    follow, fields, columns = Follow(mutation), entry.fields, entry.columns
    sites = entry_sites(entry, mutation.source)
    changes = changes_for((site for site in sites if site.span or may_empty), mutation)
    emptied = set()
    if mrqa.ANSWERS in fields:
        fields = mrqa.move_answers(fields, mutation.source, follow, tokens, recount=may_empty)
        if not tokens and may_empty and "token_spans" in repr(fields[mrqa.ANSWERS]):
            emptied.add(f"{mrqa.ANSWERS}.token_spans")
    elif columns.answer and entry.question.answers:
        fields = move_answers(fields, columns, mutation.source, follow)
        if not is_structured(answer_value(entry.fields, columns, mutation.source)):  # Its start has moved.
            changes = {address: value for address, value in changes.items() if address[0] != columns.start}
    return replace(
        entry,
        fields=with_changes(fields, changes),
        question=moved(entry.question, mutation),
        emptied=entry.emptied | emptied | emptied_names(changes),
    )


def moved(question: Question, mutation: Mutation) -> Question:
    """Move a question's offsets into an edited text.

    Args:
        question: A question on the mutation's source.
        mutation: A mutation that spares the question's answers and its `keep` spans.

    Returns:
        The question, with offsets into `mutation.text`.
    """
    answers = tuple(Answer(x.text, map_kept(mutation, x.span)[0]) for x in question.answers)
    return replace(question, answers=answers, keep=tuple(map_kept(mutation, span) for span in question.keep))


def map_kept(mutation: Mutation, span: Span) -> Span:
    mapped = mutation.map_span(*span)
    if mapped is None:
        raise RuntimeError(f"an edit changed the protected span {span}")
    return mapped
