"""Masking the candidates that would change what the user wants kept."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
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
            raise InputError(
                f"protected span ({start}, {end}) is not within the text's {len(context)} characters: "
                "give (start, end) as Python string indices"
            )
    return spans


def in_fixed_order(names: Iterable[str]) -> tuple[str, ...]:
    """So that the order given never changes a result. One name may come as a plain string."""
    return tuple(sorted({names} if isinstance(names, str) else set(names)))


def split_commas(values: list[str]) -> list[str]:
    """The names in a flag that may be repeated, hold a comma-separated list, or both."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def spares(edits: Sequence[Edit], spans: Iterable[Span]) -> list[bool]:
    """For each edit, whether it leaves all of the spans whole."""
    ordered = sorted(spans)
    furthest = list(accumulate((end for _, end in ordered), max))

    def near(edit: Edit) -> list[Span]:
        return ordered[bisect_left(furthest, edit.reach[0]) : bisect_left(ordered, (edit.reach[1] + 1,))]

    return [not any(edit.breaks(span) for span in near(edit)) for edit in edits]
