"""A file's rows with all their fields, and how an edit carries over to those fields."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tta_edit.data.rows import mrqa, passages
from tta_edit.data.rows.answers import VALIDATED, answer_value, is_drop_answer, is_structured, move_answers
from tta_edit.data.rows.cells import Changes, Fields, as_list, with_changes
from tta_edit.data.rows.columns import QUESTION_LISTS, TEXT_NAMES, Columns, plain
from tta_edit.data.rows.packed import Lists, Task
from tta_edit.data.spans.candidates import names_in
from tta_edit.data.spans.sites import Site, changes_for, find_sites
from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.joined import is_joined
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Answer, Question

Format = Literal["json", "lines", "csv", "excel", "arrow"]
#: Not searched for offsets. HotpotQA's numbers count sentences, DROP's are answers, and `mrqa` moves its own.
NOT_SEARCHED = ("supporting_facts", VALIDATED, mrqa.ANSWERS, mrqa.TOKENS)


@dataclass(frozen=True)
class Article:
    """A SQuAD article. Its fields hold None in place of its paragraphs."""

    number: int
    fields: Fields = field(compare=False)
    #: Whether it is an object that holds its paragraphs by their ids, as in DROP.
    is_keyed: bool = False


@dataclass(frozen=True)
class Row:
    """A flat row or a paragraph, unchecked."""

    fields: Any
    place: str
    article: Article | None = None
    #: The context opens with an apostrophe that keeps it from being a formula. The offsets count that.
    is_escaped: bool = False
    problem: str | None = None


@dataclass(frozen=True)
class Layout:
    """What it takes to write rows back as they came."""

    kind: Format
    #: The file's extension, which need not match its kind: a .json file may hold JSON Lines.
    suffix: str = ""
    #: What surrounds the rows: the object around `data` in JSON, or the header line of JSON Lines.
    envelope: dict[str, Any] | None = None
    #: A table's fields, each with its heading, which may be blank or repeated.
    headings: dict[str, str] = field(default_factory=dict)
    separator: str = ","
    encoding: str = "utf-8"
    sheet: str = "data"
    schema: Any = None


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
    packing: Task | Lists | None = None

    @property
    def cell(self) -> Any:
        """The context as the row holds it. `context` is one text even where this is a list of passages."""
        if not is_joined(self.context):
            return self.context
        return (self.paragraph or self.entries[0].fields)[self.context_column]

    def to_fields(self) -> Fields:
        questions = [entry.fields for entry in self.entries]
        if self.paragraph is None:
            return self.packing.pack(questions[0]) if isinstance(self.packing, Task) else questions[0]
        if isinstance(self.packing, Lists):
            return self.packing.pack(self.paragraph, questions)
        name = next((name for name in QUESTION_LISTS if name in self.paragraph), None)
        return {**self.paragraph, name: questions} if name else self.paragraph

    def edited(self, changes: list[tuple[Entry, Mutation]]) -> "Record":
        """A copy that holds these entries alone. Their mutations all give the same text."""
        return self.mutated(changes[0][1], changes, may_empty=True)

    def shifted(self, edit: Edit) -> "Record":
        """The same row, with an apostrophe put before its context or taken off. No field is emptied."""
        mutation = Mutation(self.context, (edit,))
        return self.mutated(mutation, [(entry, mutation) for entry in self.entries], may_empty=False)

    def mutated(self, mutation: Mutation, changes: list[tuple[Entry, Mutation]], may_empty: bool) -> "Record":
        text = passages.joined(self.cell).edited(mutation) if is_joined(self.context) else mutation.text
        new = {self.context_column: text}
        if tokens := (self.paragraph or changes[0][0].fields).get(mrqa.TOKENS):
            tokens = new[mrqa.TOKENS] = mrqa.move_tokens(tokens, mutation)
        entries = [edit_entry(*change, tokens, may_empty) for change in changes]
        if self.paragraph is None:
            (entry,) = entries
            return replace(self, context=mutation.text, entries=(replace(entry, fields=entry.fields | new),))
        sites = paragraph_sites(self.paragraph, self.context, self.context_column)
        shared = changes_for(sites, mutation, may_empty)
        named = tuple(replace(entry, emptied=entry.emptied | emptied_names(shared)) for entry in entries)
        paragraph = with_changes(self.paragraph, shared) | new
        return replace(self, context=mutation.text, entries=named, paragraph=paragraph)


def paragraph_sites(paragraph: Fields, context: str, context_column: str) -> list[Site]:
    return find_sites(paragraph, context, [], [context_column, *NOT_SEARCHED])


def entry_sites(entry: Entry, context: str) -> list[Site]:
    columns = entry.columns
    # In a question under `qas`, a field named like a context is none.
    own = columns.context if is_joined(context) or entry.fields.get(columns.context) == context else None
    skip = [own, columns.question, columns.id, *NOT_SEARCHED]
    answers = answer_value(entry.fields, columns, context)
    if is_drop_answer(answers) or not any(isinstance(x, dict) and len(x) > 2 for x in as_list(answers)):
        skip.append(columns.answer)  # It holds nothing but texts and their starts.
    sites = find_sites(entry.fields, context, [answer.span for answer in entry.question.answers], skip)
    # The answer "(3, 4)" is no pair of offsets.
    return [x for x in sites if len(x.found.names) == 1 or plain(x.found.names[-1]) not in TEXT_NAMES]


def edit_entry(entry: Entry, mutation: Mutation, tokens: Any, may_empty: bool) -> Entry:
    """Move an entry's offsets through a mutation that spares its answers."""

    def follow(text: str, start: int | None) -> Answer | None:
        if start is None or not context.startswith(text, start):
            return None
        return Answer(text, map_kept(mutation, (start, start + len(text)))[0])

    if entry.problem:
        return entry
    context, fields, columns = mutation.source, entry.fields, entry.columns
    changes = changes_for(entry_sites(entry, context), mutation, may_empty)
    emptied = entry.emptied
    if mrqa.ANSWERS in fields:
        fields = mrqa.move_answers(fields, context, follow, tokens, recount=may_empty)
        if not tokens and may_empty and "token_spans" in repr(fields[mrqa.ANSWERS]):
            emptied |= {f"{mrqa.ANSWERS}.token_spans"}
    elif columns.answer and entry.question.answers:
        fields = move_answers(fields, columns, context, follow)
        if not is_structured(answer_value(entry.fields, columns, context)):  # Its start has moved.
            changes = {address: value for address, value in changes.items() if address[0] != columns.start}
    fields, emptied = with_changes(fields, changes), emptied | emptied_names(changes)
    return replace(entry, fields=fields, question=moved(entry.question, mutation), emptied=emptied)


def emptied_names(changes: Changes) -> set[str]:
    return {".".join(names_in(address)) for address, value in changes.items() if value is None}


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
