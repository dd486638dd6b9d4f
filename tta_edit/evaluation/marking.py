"""Asking a reader and marking its answers. Every score in the package and the studies comes from here."""

from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.edits.mutation import Mutation
from tta_edit.evaluation import metrics
from tta_edit.evaluation.containment import edits_taken, holds
from tta_edit.labels.examples import Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.prompts import is_refusal
from tta_edit.models.protocol import Answerer, Item, Reading, Unanswered
from tta_edit.progress import Track, untracked

ITEMS_A_STEP = 256


class Mark(NamedTuple):
    """An answer, which is "" for none, with its exact match and F1, each from 0 to 1."""

    text: str
    exact: float
    f1: float
    #: None unless it was asked for, and the reader has one.
    loss: float | None = None
    #: 1 if it holds a gold answer, whatever its other words. `with_false_answers` is stricter.
    contains: float = 0.0
    #: Whether it holds a distractor's false answer and no gold one. `with_false_answers` sets it.
    took_false: bool = False
    #: What the reader said, which differs from `text` for a refusal.
    reply: str = ""
    #: Whether the reader wrote the answer, rather than pointing at it.
    is_written: bool = False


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
    return [_marked(readings[item], item, question) for item, (_, question) in zip(items, asked, strict=True)]


def mark_answerable(
    reader: Answerer, asked: Sequence[tuple[str, Question]], track: Track = untracked, with_loss: bool = False
) -> list[Mark | str]:
    """As `mark`, but where the reader can never answer, the reason stands in place of a mark."""
    items = _items(reader, asked, with_loss)
    readings: dict[Item, Reading] = {}
    reasons: dict[Item, str] = {}
    for step in track(_steps(items), reader.name):
        try:
            readings.update(zip(step, reader.read(step), strict=True))
        except Unanswered as error:
            reasons.update(error.reasons)
            rest = [item for item in step if item not in reasons]
            readings.update(zip(rest, reader.read(rest), strict=True))
    return [
        reasons.get(item) or _marked(readings[item], item, question)
        for item, (_, question) in zip(items, asked, strict=True)
    ]


def with_false_answers(one: Mark, question: Question, mutation: Mutation) -> Mark:
    """A reply that names a distractor's false answer is not right for holding the gold one too."""
    if one.exact or not edits_taken(one.text, mutation.edits, question, mutation.source):
        return one
    return one._replace(contains=0.0, took_false=not one.contains)


def _items(reader: Answerer, asked: Sequence[tuple[str, Question]], with_loss: bool) -> list[Item]:
    # A reader with a cache key goes by the texts alone, so questions that differ only in id are read once.
    by_id = reader.cache_key is None
    return [
        Item(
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


def _marked(reading: Reading, item: Item, question: Question) -> Mark:
    reply, golds = reading.text, question.golds
    is_written = bool(reply) and reading.span is None
    # "Unknown" is an answer where it quotes the context, or is the gold one.
    refuses = is_written and is_refusal(reply) and not holds(item.context, [reply])
    text = "" if refuses and not (golds and metrics.exact(reply, golds)) else reply
    exact = metrics.exact(text, golds)
    return Mark(
        text,
        exact,
        metrics.f1(text, golds),
        reading.loss if item.with_loss else None,
        contains=float(exact or holds(text, golds)),
        reply=reply,
        is_written=is_written,
    )
