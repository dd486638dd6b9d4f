"""Asking a reader and marking its answers. Every score in the package and the studies comes from here."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from tta_edit.edits.mutation import Mutation
from tta_edit.errors import InputError
from tta_edit.evaluation import metrics
from tta_edit.evaluation.given_answer import edits_taken, given_answer, gives_gold, holds
from tta_edit.labels.examples import Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer, Item, Reading, Unanswered
from tta_edit.models.refusals import is_refusal
from tta_edit.models.replies import UNFINISHED, without_thoughts
from tta_edit.progress import Track, untracked

BATCH_SIZE = 256
#: Contexts, each with a question.
Asked = Sequence[tuple[str, Question]]
Key = TypeVar("Key")


class Mark(NamedTuple):
    """An answer, which is "" for none, with its exact match and F1, each from 0 to 1."""

    text: str
    exact: float
    f1: float
    #: None unless it was asked for, and the reader has one.
    loss: float | None = None
    #: 1 if the answer that it gives holds a gold one. `with_false_answers` is stricter.
    contains: float = 0.0
    #: Whether it holds a distractor's false answer and no gold one. `with_false_answers` sets it.
    took_false: bool = False
    #: What the reader said, which differs from `text` for a refusal, and by any thoughts.
    reply: str = ""
    #: Whether the reader wrote the answer, rather than pointing at it.
    is_written: bool = False
    #: Whether the reply ran into our limit on its length.
    is_cut: bool = False
    #: The score from the user's own metric, if there is one.
    custom: float | None = None


def mark(
    reader: Answerer, asked: Asked, *, with_loss: bool = False, cache: ReaderCache | None = None
) -> list[Mark]:
    """Mark the reader's answer to each question, and raise `Unanswered` if it fails on one."""
    marks = mark_answerable(reader, asked, with_loss=with_loss, cache=cache)
    for (context, question), one in zip(asked, marks, strict=True):
        if isinstance(one, str):
            raise Unanswered(reader.name, {_item(reader, context, question, with_loss): one})
    return [one for one in marks if isinstance(one, Mark)]


def mark_answerable(
    reader: Answerer,
    asked: Asked,
    track: Track = untracked,
    with_loss: bool = False,
    cache: ReaderCache | None = None,
) -> list[Mark | str]:
    """Mark the reader's answer to each question. Where it fails, the reason stands in place of a mark.

    Each distinct pair is read once, so an unchanged context costs nothing and drops by exactly 0.
    `with_loss` needs the answers' offsets to fit the context.
    """
    items = [_item(reader, context, question, with_loss) for context, question in asked]
    distinct = sorted(dict.fromkeys(items), key=lambda item: len(item.context))
    results: dict[Item, Reading | str] = {}
    for first in track(range(0, len(distinct), BATCH_SIZE), reader.name):
        while rest := [item for item in distinct[first : first + BATCH_SIZE] if item not in results]:
            try:
                read = cache.read(reader, rest) if cache else reader.read(rest)
                results.update(zip(rest, read, strict=True))
            except Unanswered as error:
                if error.reasons.keys().isdisjoint(rest):
                    raise
                results |= {**error.readings, **error.reasons}
    return [_marked(results[item], item, question) for item, (_, question) in zip(items, asked, strict=True)]


def mark_groups(
    reader: Answerer, groups: Mapping[Key, Asked], track: Track
) -> tuple[dict[Key, list[Mark]], dict[Key, str]]:
    """Mark groups of texts that are to be compared. If one text fails, its whole group is left out.

    Returns:
        The marks of each group that was answered, and the reason for each that was not.
    """
    results = iter(mark_answerable(reader, [pair for group in groups.values() for pair in group], track))
    marks, reasons = {}, {}
    for key, group in groups.items():
        own = list(islice(results, len(group)))
        if failures := [one for one in own if isinstance(one, str)]:
            reasons[key] = failures[0]
        else:
            marks[key] = [one for one in own if isinstance(one, Mark)]
    if reasons and not marks:
        key, reason = next(iter(reasons.items()))
        raise InputError(f"{reader.name} can answer no question, such as {groups[key][0][1].id!r}: {reason}")
    return marks, reasons


def with_false_answers(one: Mark, question: Question, mutation: Mutation) -> Mark:
    """Mark a reply that names a distractor's false answer as wrong, even if it holds the gold one too."""
    given = given_answer(one.text, question, mutation.text)
    if (one.exact and one.contains) or not edits_taken(given, mutation.edits, question, mutation.source):
        return one
    return one._replace(contains=0.0, took_false=not one.contains)


def _item(reader: Answerer, context: str, question: Question, with_loss: bool) -> Item:
    spans = tuple(answer.span for answer in question.answers if with_loss)
    # A reader with a cache key goes by the texts alone, so questions that differ only in id are read once.
    name = question.id if reader.cache_key is None else ""
    return Item.of(question.text, context, spans, name, with_loss and not question.is_free_form)


def _marked(reading: Reading | str, item: Item, question: Question) -> Mark | str:
    """Mark one reply. For a failure, or a reply that is all reasoning, return the reason instead."""
    if isinstance(reading, str):
        return reading
    reply, golds = reading.text, question.golds
    is_written = bool(reply) and reading.span is None
    text = reply
    # Words of the context are an answer, whatever they look like: "unknown", or a tag.
    if is_written and reply.strip() not in item.context and not (text := without_thoughts(reply) or ""):
        return f"{UNFINISHED}, in a thought: let the reader write more"
    contains = gives_gold(given_answer(text, question, item.context), question, item.context)
    if is_written and not contains and is_refusal(text, question.text) and not holds(item.context, [text]):
        text, contains = "", not golds
    loss = reading.loss if item.with_loss else None
    scored = Mark(text, metrics.exact(text, golds), metrics.f1(text, golds), loss, float(contains))
    return scored._replace(reply=reply, is_written=is_written, is_cut=reading.is_cut)
