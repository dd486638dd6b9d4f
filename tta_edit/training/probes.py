"""Which edits could sway a question, and the short excerpts on which to try them."""

from tta_edit.data.examples import Question
from tta_edit.data.guard_terms import terms_of
from tta_edit.edits.edit import RETRACTION, Edit, Span, overlap
from tta_edit.edits.mutation import Mutation
from tta_edit.models.reader import Item


def could_sway(edit: Edit, question: Question, context: str, sentence: Span) -> bool:
    """Edits that fail this are credited with no effect, and cost no reader a pass."""
    if not edit.is_addition:
        asked = edit.kind != "swap" or terms_of(question.text).shares_word(
            terms_of(context[edit.start : edit.end])
        )
        return asked and overlap((edit.start, edit.end), sentence)
    if edit.origin and edit.changes and question.answers:
        slots = [edit.origin] if edit.form == RETRACTION else [change.span for change in edit.changes]
        return any(overlap(slot, question.answers[0].span) for slot in slots)
    return edit.origin is None or overlap(edit.origin, sentence) or sentence[0] <= edit.start < sentence[1]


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
        to = None if edit.to is None else edit.to - start
        local = Edit(edit.kind, edit.start - start, edit.end - start, edit.text, to)
    mutation = Mutation(context[start:end], (local,))
    spans = [
        (a - start, b - start)
        for a, b in (answer.span for answer in question.answers)
        if start <= a < b <= end
    ]
    mapped = tuple(span for pair in spans if (span := mutation.map_span(*pair)))
    return Item(question.text, mutation.source, tuple(spans)), Item(question.text, mutation.text, mapped)
