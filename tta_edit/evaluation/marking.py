"""Asking a reader and marking its answers. Every score in the package and the studies comes from here."""

from collections.abc import Sequence
from typing import NamedTuple

from tta_edit.evaluation import metrics
from tta_edit.labels.examples import Question
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer, Reading
from tta_edit.progress import Track, untracked

ITEMS_A_STEP = 256


class Mark(NamedTuple):
    """An answer, which is "" for none, with its exact match and F1, each from 0 to 1."""

    text: str
    exact: float
    f1: float
    #: None unless it was asked for, and the reader has one.
    loss: float | None = None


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
    from tta_edit.models.reader import Item  # It brings in torch.

    # A reader with a cache key goes by the texts alone, so questions that differ only in id are read once.
    by_id = reader.cache_key is None
    items = [
        Item(q.text, context, tuple(answer.span for answer in q.answers if with_loss), q.id if by_id else "")
        for context, q in asked
    ]
    distinct = sorted(dict.fromkeys(items), key=lambda item: len(item.context))
    readings: dict[Item, Reading] = {}
    for done in track(range(0, len(distinct), ITEMS_A_STEP), reader.name):
        step = distinct[done : done + ITEMS_A_STEP]
        readings.update(zip(step, cache.read(reader, step) if cache else reader.read(step), strict=True))
    return [
        Mark(text, metrics.exact(text, q.golds), metrics.f1(text, q.golds), loss if with_loss else None)
        for (_, q), (text, _, loss) in zip(asked, map(readings.__getitem__, items), strict=True)
    ]
