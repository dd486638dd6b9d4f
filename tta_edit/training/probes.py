"""The short excerpts on which an edit is tried."""

from typing import NamedTuple

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Question
from tta_edit.models.reader import Item


class Trial(NamedTuple):
    """An edit of a context, tried on one of its questions."""

    edit: Edit
    question: Question
    context: str
    #: What a reader gets: the excerpt without the edit, and with it.
    items: tuple[Item, Item]


def excerpts(edit: Edit, question: Question, context: str, sentence: Span) -> tuple[Item, Item]:
    """The question on its evidence without the edit, and with it."""
    start, end = sentence
    if edit.is_addition:
        # Text added elsewhere is read right beside the evidence, on the side where it falls.
        at = min(max(edit.start, start), end)
        words = edit.text.strip(" ,")
        moved = edit.text if at == edit.start else f"{words} " if at == start else f" {words}"
        local = Edit(edit.kind, at - start, at - start, moved)
    else:
        start, end = min(start, edit.reach[0]), max(end, edit.reach[1])
        local = edit.shifted(-start)
    mutation = Mutation(context[start:end], (local,))
    spans = [
        (a - start, b - start)
        for a, b in (answer.span for answer in question.answers)
        if start <= a < b <= end
    ]
    mapped = tuple(span for pair in spans if (span := mutation.map_span(*pair)))
    return Item.of(question.text, mutation.source, tuple(spans)), Item.of(
        question.text, mutation.text, mapped
    )
