"""What the user wants kept: checking the spans and names given, and testing edits against the spans."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from tta_edit.edits.edit import Edit, Span
from tta_edit.errors import InputError


def checked_spans(protect: Iterable[Span], context: str) -> list[Span]:
    try:
        spans = [(int(start), int(end)) for start, end in protect]
    except (TypeError, ValueError):
        raise InputError("protect must be a list of (start, end) pairs, such as [(12, 16)]") from None
    for start, end in spans:
        if not 0 <= start <= end <= len(context):
            fault = f"protected span ({start}, {end}) is not within the text's {len(context)} characters"
            raise InputError(f"{fault}: give (start, end) as Python string indices")
    return spans


def in_fixed_order(names: Iterable[str]) -> tuple[str, ...]:
    """Sort the names, so that their order changes no result. One name may come as a plain string."""
    return tuple(sorted({names} if isinstance(names, str) else set(names)))


def split_commas(values: list[str]) -> list[str]:
    """The names in a flag that may be repeated, hold a comma-separated list, or both."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


class Protected:
    """Spans that must keep their words, indexed so that an edit is tested only against those near it."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans = sorted(spans)
        self._furthest = list(accumulate((end for _, end in self._spans), max))

    def allows(self, edit: Edit) -> bool:
        low, high = edit.reach
        first, stop = bisect_left(self._furthest, low), bisect_left(self._spans, (high + 1,))
        return not any(map(edit.breaks, self._spans[first:stop]))
