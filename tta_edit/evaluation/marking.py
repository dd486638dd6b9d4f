"""Asking a reader and marking its answers. Every score in the package and the studies comes from here."""

from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation import metrics
from tta_edit.evaluation.containment import edits_taken, holds
from tta_edit.evaluation.given_answer import given_answer, gives_gold
from tta_edit.labels.examples import Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer, Item, Reading, Unanswered
from tta_edit.models.refusals import is_refusal
from tta_edit.models.thoughts import UNFINISHED, without_thoughts
from tta_edit.progress import Track, untracked

ITEMS_A_STEP = 256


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
    reader: Answerer,
    asked: Sequence[tuple[str, Question]],
    *,
    with_loss: bool = False,
    cache: ReaderCache | None = None,
    track: Track = untracked,
) -> list[Mark]:
    """A mark for each context and its question. `with_loss` needs the answers' offsets to fit the context.

    Each distinct pair is read once, so an unchanged context costs nothing and drops by exactly 0.
    """
    items = _items(reader, asked, with_loss)
    readings: dict[Item, Reading] = {}
    for step in track(_steps(items), reader.name):
        readings.update(zip(step, cache.read(reader, step) if cache else reader.read(step), strict=True))
    marks = []
    for item, (_, question) in zip(items, asked, strict=True):
        if isinstance(one := _marked(readings[item], item, question), str):
            raise Unanswered(reader.name, {item: one})
        marks.append(one)
    return marks


def mark_answerable(
    reader: Answerer, asked: Sequence[tuple[str, Question]], track: Track = untracked, with_loss: bool = False
) -> list[Mark | str]:
    """As `mark`, but where the reader fails, the reason stands in place of a mark."""
    items = _items(reader, asked, with_loss)
    readings: dict[Item, Reading] = {}
    reasons: dict[Item, str] = {}
    for step in track(_steps(items), reader.name):
        while rest := [item for item in step if item not in readings and item not in reasons]:
            try:
                readings.update(zip(rest, reader.read(rest), strict=True))
            except Unanswered as error:
                if error.reasons.keys().isdisjoint(rest):
                    raise
                reasons.update(error.reasons)
                readings.update(error.readings)
    return [
        reasons.get(item) or _marked(readings[item], item, question)
        for item, (_, question) in zip(items, asked, strict=True)
    ]


def with_false_answers(one: Mark, question: Question, mutation: Mutation) -> Mark:
    """A reply that names a distractor's false answer is not right for holding the gold one too."""
    given = given_answer(one.text, question, mutation.text)
    if (one.exact and one.contains) or not edits_taken(given, mutation.edits, question, mutation.source):
        return one
    return one._replace(contains=0.0, took_false=not one.contains)


def _items(reader: Answerer, asked: Sequence[tuple[str, Question]], with_loss: bool) -> list[Item]:
    # A reader with a cache key goes by the texts alone, so questions that differ only in id are read once.
    by_id = reader.cache_key is None
    return [
        Item.of(
            question.text,
            context,
            tuple(answer.span for answer in question.answers if with_loss),
            question.id if by_id else "",
            with_loss and not question.is_free_form,
        )
        for context, question in asked
    ]


def _steps(items: Sequence[Item]) -> list[list[Item]]:
    distinct = sorted(dict.fromkeys(items), key=lambda item: len(item.context))
    return [distinct[done : done + ITEMS_A_STEP] for done in range(0, len(distinct), ITEMS_A_STEP)]


def _marked(reading: Reading, item: Item, question: Question) -> Mark | str:
    """The reason stands in place of a mark where the reply is all thought."""
    reply, golds = reading.text, question.golds
    is_written = bool(reply) and reading.span is None
    text: str | None = reply
    # Words of the context are an answer, whatever they look like: "unknown", or a tag.
    if is_written and reply.strip() not in item.context and not (text := without_thoughts(reply)):
        return f"{UNFINISHED}, in a thought: let the reader write more"
    text = text or ""
    contains = gives_gold(given_answer(text, question, item.context), question, item.context)
    if is_written and not contains and is_refusal(text, question.text) and not holds(item.context, [text]):
        text, contains = "", not golds
    return Mark(
        text,
        metrics.exact(text, golds),
        metrics.f1(text, golds),
        reading.loss if item.with_loss else None,
        contains=float(contains),
        reply=reply,
        is_written=is_written,
        is_cut=reading.is_cut,
    )
