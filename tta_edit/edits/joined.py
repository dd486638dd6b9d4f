"""A list of passages as one text, so that offsets, edits and logs work on it as on any other context.

Each passage ends in a mark, and so does a title. A mark is as long as what a reader sees in its place.
"""

from functools import lru_cache

from tta_edit.edits.edit import Span

PASSAGE_END, TITLE_END = "\x1e\n", "\x1f\n"


def is_joined(context: str) -> bool:
    return context.endswith(PASSAGE_END)


@lru_cache(maxsize=64)
def passage_spans(context: str) -> tuple[Span, ...]:
    """Where each passage is, with its title. A plain context is one passage."""
    spans, start = [], 0
    for text in context.split(PASSAGE_END)[:-1] if is_joined(context) else [context]:
        spans.append((start, start + len(text)))
        start += len(text) + len(PASSAGE_END)
    return tuple(spans)


def passage_at(context: str, offset: int) -> Span:
    return next((span for span in passage_spans(context) if offset <= span[1]), (offset, offset))


def bodies(context: str) -> list[Span]:
    """What may be edited: each passage, less its title."""
    if not is_joined(context):
        return [(0, len(context))]
    return [(b - len(context[a:b].rpartition(TITLE_END)[2]), b) for a, b in passage_spans(context)]


def without_marks(text: str) -> str:
    """With a colon after a title, and a blank line after a passage."""
    return text.replace(TITLE_END, ": ").replace(PASSAGE_END, "\n\n")


def readable(context: str) -> str:
    """What a reader sees. No offset moves."""
    return "\n\n".join(readable_passages(context))


def readable_passages(context: str) -> list[str]:
    if not is_joined(context):
        return [context]
    return [without_marks(context[start:end]) for start, end in passage_spans(context)]
