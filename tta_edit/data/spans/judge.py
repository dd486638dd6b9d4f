"""Which numbers are spans of the context, which only look like it, and which are something else."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from tta_edit.data.rows.columns import plain
from tta_edit.data.rows.offsets import cuts_word
from tta_edit.data.spans.candidates import Address, Candidate, candidates_in
from tta_edit.data.spans.names import HINTS, SPAN, Hint, hint_of
from tta_edit.edits.edit import Span

YEARS = range(1000, 2101)
#: Small numbers fall on the first words of any text.
MOST_BY_CHANCE = 10
#: Readers' training code gives these names to an answer's tokens.
TOKEN_POSITIONS = ("start_position", "start_positions")


class Verdict(Enum):
    UNRELATED = auto()
    #: An offset, but of nothing that can be found again after an edit.
    LOST = auto()


@dataclass(frozen=True)
class Site:
    """Numbers that an edit makes stale. Without a `span`, they cannot be followed."""

    found: Candidate
    span: Span | None = None
    inclusive: bool = False
    #: The fields that repeat the span's words.
    texts: tuple[Address, ...] = ()


def find_sites(
    fields: dict[str, Any], context: str, answers: Collection[Span], skip: Collection[str | None]
) -> list[Site]:
    others = [cell for cell in fields.values() if isinstance(cell, str) and cell != context]
    sites: list[Site] = []
    unproven: dict[tuple[Any, ...], list[Candidate]] = {}
    for whole in candidates_in({name: cell for name, cell in fields.items() if name not in skip}):
        for found in parts_of(whole, context, answers):
            verdict = prove(found, context, answers, others)
            if verdict is None:
                unproven.setdefault((found.names, found.shape), []).append(found)
            elif verdict is not Verdict.UNRELATED:
                sites.append(verdict if isinstance(verdict, Site) else Site(found))
    return sites + [site for group in unproven.values() for site in guess(group, context)]


def parts_of(found: Candidate, context: str, answers: Collection[Span]) -> list[Candidate]:
    """Two numbers that turn out to be no start and end of one span are judged one by one."""
    if found.shape == "starts":
        if of_answer(found, answers):
            return [replace(found, shape="pair")]
        both = ((found.start, found.start_at), (found.end, found.end_at))
        return [Candidate("named", start, None, at, None) for start, at in both]
    if found.shape == "named" and found.end is not None and any(found.start == a for a, _ in answers):
        is_own = hint_of(found.names[-1:]) is not Hint.UNITS and is_at(found.words, context, found.start)
        if not quoted(found, context) and (is_own or found.end > len(context)):
            start, end = replace(found, end=None, end_at=None), replace(found, start=None, start_at=None)
            return [start] if found.is_length else [start, end]
    return [found]


def is_at(words: str | None, text: str, start: int | None) -> bool:
    return bool(words and words.strip()) and start is not None and text.startswith(words or "", start)


def quoted(found: Candidate, context: str) -> Site | None:
    """The span, if a text beside the numbers is what the context has there."""
    if found.start is None:
        return None
    if found.end is not None:
        lengths: Collection[int] = (found.end - found.start, found.end - found.start + 1)
    elif found.words is not None:
        lengths = [len(found.words)]
    else:  # As in ["Hamburg", 81].
        lengths = [len(text) for at, text in found.texts.items() if isinstance(at[-1], int)]
    for length in lengths:
        there = context[found.start : found.start + length]
        texts = tuple(at for at, text in found.texts.items() if text == there)
        if texts and there.strip() and len(there) == length:
            end = found.start + length
            return Site(found, (found.start, end), found.end == end - 1, texts)
    return None


def of_answer(found: Candidate, answers: Collection[Span]) -> Site | None:
    for inclusive in (False, True):
        for start, end in answers:
            if found.start in (None, start) and found.end in (None, end - inclusive):
                return Site(found, (start, end), inclusive)
    return None


def prove(
    found: Candidate, context: str, answers: Collection[Span], others: list[str]
) -> Site | Verdict | None:
    """What names, texts and answers settle. None leaves it to the edges of the context's words."""
    hint, name = hint_of(found.names), plain(found.names[-1])
    if hint is Hint.OTHER_TEXT:
        return Verdict.UNRELATED
    if site := quoted(found, context):
        return site
    is_elsewhere = any(x != found.words and is_at(found.words, x, found.start) for x in others)
    if hint is Hint.MEASURE or is_elsewhere:
        return Verdict.UNRELATED
    if hint is Hint.UNITS:
        is_span = (
            found.shape in ("named", "labelled") or found.shape == "pair" and HINTS[Hint.STRETCH].search(name)
        )
        return Verdict.LOST if is_span or HINTS[Hint.OFFSET].search(name) else Verdict.UNRELATED
    is_pair, largest = found.start is not None and found.end is not None, found.end or found.start or 0
    is_said = hint in (Hint.STRETCH, Hint.CHARACTERS) and found.shape != "loose"
    if (site := of_answer(found, answers)) and (
        is_said or largest > MOST_BY_CHANCE or found.shape == "named" and largest or is_pair_cell(found)
    ):
        return site
    if hint is Hint.CONTAINER or not largest:
        return None if is_said and found.end is None else Verdict.UNRELATED
    if found.shape == "loose":
        is_range = is_pair_cell(found) and (hint is Hint.CHARACTERS or SPAN.search(name))
        return None if is_range else Verdict.UNRELATED
    if largest > len(context) or is_pair and (found.start or 0) > largest:
        return Verdict.LOST if is_said and found.shape != "pair" else Verdict.UNRELATED
    if name in TOKEN_POSITIONS or found.words and found.start is not None and found.words in context:
        return Verdict.LOST
    if not is_said and any(x in YEARS and str(x) in context for x in (found.start, found.end)):
        return Verdict.UNRELATED
    return None


def is_pair_cell(found: Candidate) -> bool:
    """Both numbers are in one cell."""
    start, end = found.start_at, found.end_at
    return bool(start and end and start[:-1] == end[:-1] and isinstance(start[-1], int))


def guess(group: list[Candidate], context: str) -> Iterator[Site]:
    """The spans of one field count in one way, so they are judged together."""
    first, hint = group[0], hint_of(group[0].names)
    numbers = [x for found in group for x in (found.start, found.end) if x is not None]
    is_said = hint in (Hint.CHARACTERS, Hint.STRETCH)
    has_shape = first.shape == "labelled" or first.shape == "named" and len(first.addresses) == 2
    is_offset = is_said or (has_shape or hint is Hint.OFFSET) and not all(x in YEARS for x in numbers)
    sites = [on_words(found, context) for found in group]
    if hint is Hint.CHARACTERS:
        sites = [site or Site(found, span_of(found)) for site, found in zip(sites, group, strict=True)]
    fits = 3 * sites.count(None) < len(sites) and (is_offset or max(numbers) > MOST_BY_CHANCE)
    for site, found in zip(sites, group, strict=True):
        if fits or is_offset:
            yield site if fits and site else Site(found)


def span_of(found: Candidate) -> Span:
    """A start or an end on its own is taken for the one character beside it."""
    if found.start is None:
        return (found.end or 1) - 1, found.end or 1
    return found.start, found.start + 1 if found.end is None else found.end


def on_words(found: Candidate, context: str) -> Site | None:
    """The span, if it begins and ends where words do, as numbers that count anything else seldom would."""
    start, end = span_of(found)
    if end > len(context):
        return None
    if found.start is not None and (
        cuts_word(context, start) or re.fullmatch(r"\w[\s.,;:!?]", context[max(start - 1, 0) : start + 1])
    ):
        return None
    if found.end is None:
        return Site(found, (start, end))
    # A stretch that opens a sentence, and ends at its full stop, holds that full stop.
    opens = found.start is not None and re.search(r"(?:^|[.!?]\s+)$", context[max(start - 4, 0) : start])
    inclusive = cuts_word(context, end) or start == end or bool(opens) and context.startswith(".", end)
    inclusive = inclusive and not found.is_length
    end += inclusive
    if not start < end <= len(context) or cuts_word(context, end):
        return None
    if re.fullmatch(r"\w\s", context[max(end - 2, 0) : end]):
        return None
    return Site(found, (start, end), inclusive)
