"""Which candidates are offsets into the context, what edits must spare for them, and where they go."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from tta_edit.data.rows.cells import Address, Changes, Fields
from tta_edit.data.rows.columns import plain
from tta_edit.data.rows.offsets import cuts_word
from tta_edit.data.spans.candidates import HINTS, Candidate, any_of, candidates_in, hint_of
from tta_edit.edits.edit import Span
from tta_edit.edits.mutation import Mutation

YEARS = range(1000, 2101)
#: Small numbers fall on the first words of any text.
MOST_BY_CHANCE = 10
#: Readers' training code gives these names to an answer's tokens.
TOKEN_POSITIONS = ("start_position", "start_positions")
#: The hints that say plainly that a field is about the context's text.
ABOUT_TEXT = ("stretch", "characters")
SPAN = any_of("span offset")
#: Up to this many words, a span names a thing and is spared. A longer one is edited.
MOST_SPARED_WORDS = 6


class Site(NamedTuple):
    """Numbers that an edit makes stale. Without a `span`, they cannot be followed."""

    found: Candidate
    span: Span | None = None
    inclusive: bool = False
    #: The fields that repeat the span's words.
    texts: tuple[Address, ...] = ()


def find_sites(fields: Fields, context: str, answers: list[Span], skip: list[str | None]) -> list[Site]:
    """The offsets in all fields but `skip`. Quoted words or an answer prove one, and the rest are guessed."""
    others = [cell for cell in fields.values() if isinstance(cell, str) and cell != context]
    candidates = candidates_in({name: cell for name, cell in fields.items() if name not in skip})
    sites, unproven = [], defaultdict(list)
    for found in (part for whole in candidates for part in parts_of(whole, context, answers)):
        hint, site, words = hint_of(found.names), quoted(found, context), found.words or ""
        has_words = bool(words.strip()) and found.start is not None
        is_elsewhere = has_words and any(x != words and x.startswith(words, found.start) for x in others)
        if hint == "other text" or not site and (hint == "measure" or is_elsewhere):
            continue
        if site := site or of_answer(found, answers):
            sites.append(site)
        elif may_be_offsets(found, context):
            counts_tokens = hint == "tokens" or plain(found.names[-1]) in TOKEN_POSITIONS
            is_misplaced = has_words and words in context or not is_inside(found, context)
            if counts_tokens or is_misplaced:
                sites.append(Site(found))
            else:
                unproven[found.names, found.shape].append(found)
    return sites + [site for group in unproven.values() for site in guess(group, context)]


def parts_of(found: Candidate, context: str, answers: list[Span]) -> list[Candidate]:
    """Two numbers that turn out to be no start and end of one span are taken one by one."""
    start = found._replace(shape="named", end=None, end_at=None)
    if found.shape == "starts" and not of_answer(found, answers):
        return [start, start._replace(start=found.end, start_at=found.end_at)]
    # The answer's start stands beside an `end` that is about something else, such as a year.
    ends_outside = found.shape == "named" and not found.in_one_cell and (found.end or 0) > len(context)
    if ends_outside and any(found.start == first for first, _ in answers):
        return [start] if found.is_length else [start, found._replace(start=None, start_at=None)]
    return [found]


def quoted(found: Candidate, context: str) -> Site | None:
    """The span, if a text beside the numbers is what the context has there."""
    if found.start is None:
        return None
    if found.end is not None:
        lengths = [found.end - found.start, found.end - found.start + 1]
    elif found.words is not None:
        lengths = [len(found.words)]
    else:  # As in ["Hamburg", 81].
        lengths = [len(text) for at, text in found.texts.items() if isinstance(at[-1], int)]
    for end in (found.start + length for length in lengths):
        there = context[found.start : end]
        texts = tuple(at for at, text in found.texts.items() if text == there)
        if texts and there.strip() and end <= len(context):
            return Site(found, (found.start, end), found.end == end - 1, texts)
    return None


def of_answer(found: Candidate, answers: list[Span]) -> Site | None:
    """The answer's span, if the numbers are its offsets and are unlikely to be so by chance."""
    hint, largest = hint_of(found.names), found.end or found.start or 0
    is_named = hint in ABOUT_TEXT and found.shape != "weak" or found.shape == "named" and largest
    if hint != "tokens" and (is_named or found.in_one_cell or largest > MOST_BY_CHANCE):
        for inclusive, (start, end) in product((False, True), answers):
            if found.start in (None, start) and found.end in (None, end - inclusive):
                return Site(found, (start, end), inclusive)
    return None


def is_inside(found: Candidate, context: str) -> bool:
    return (found.start or 0) <= (found.end or found.start or 0) <= len(context)


def may_be_offsets(found: Candidate, context: str) -> bool:
    """Whether the name and the size of unproven numbers allow them to be offsets, in any unit."""
    hint, name = hint_of(found.names), plain(found.names[-1])
    if hint == "tokens":
        is_span = found.shape == "named" or found.shape == "pair" and HINTS["stretch"].search(name)
        return bool(is_span or HINTS["offset"].search(name))
    if hint == "container" or not (found.end or found.start):
        return hint in ABOUT_TEXT and found.shape != "weak" and found.end is None
    if not is_inside(found, context):
        return hint in ABOUT_TEXT and found.shape == "named"
    if found.shape == "weak":
        return found.in_one_cell and bool(hint == "characters" or SPAN.search(name))
    return hint in ABOUT_TEXT or not any(x in YEARS and str(x) in context for x in (found.start, found.end))


def guess(group: list[Candidate], context: str) -> list[Site]:
    """The numbers of one field count in one way, so they are spans only if most fall on words' edges."""
    first, hint = group[0], hint_of(group[0].names)
    numbers = [x for found in group for x in (found.start, found.end) if x is not None]
    has_shape = hint == "offset" or first.shape == "named" and len(first.addresses) == 2
    is_offset = hint in ABOUT_TEXT or has_shape and not all(x in YEARS for x in numbers)
    sites = [on_words(x, context) or Site(x, span_of(x) if hint == "characters" else None) for x in group]
    mostly_fit = 3 * sum(site.span is None for site in sites) < len(sites)
    if mostly_fit and (is_offset or max(numbers) > MOST_BY_CHANCE):
        return sites
    return [Site(found) for found in group] if is_offset else []


def span_of(found: Candidate) -> Span:
    """A start or an end on its own is taken for the one character beside it."""
    if found.start is None:
        return (found.end or 1) - 1, found.end or 1
    return found.start, found.start + 1 if found.end is None else found.end


def on_words(found: Candidate, context: str) -> Site | None:
    """The span, if it begins and ends where words do, as numbers that count anything else seldom would."""
    start, end = span_of(found)
    after_word = re.fullmatch(r"\w[\s.,;:!?]", context[max(start - 1, 0) : start + 1])
    if end > len(context) or found.start is not None and (after_word or cuts_word(context, start)):
        return None
    if found.end is None:
        return Site(found, (start, end))
    # A span that opens a sentence, and ends at its full stop, holds that full stop.
    opens = found.start is not None and re.search(r"(?:^|[.!?]\s+)$", context[max(start - 4, 0) : start])
    inclusive = cuts_word(context, end) or start == end or bool(opens) and context.startswith(".", end)
    end += (inclusive := inclusive and not found.is_length)
    after_space = re.fullmatch(r"\w\s", context[max(end - 2, 0) : end])
    fits = start < end <= len(context) and not (after_space or cuts_word(context, end))
    return Site(found, (start, end), inclusive) if fits else None


def spared_spans(sites: Iterable[Site], context: str) -> list[Span]:
    """What edits must leave alone, so that these spans still mean what they meant."""
    short, edges = defaultdict(list), []
    for site in sites:
        if site.span is None or (len(site.found.addresses) < 2 and not site.texts):
            continue
        start, end = site.span
        words = context[start:end]
        if len(words.split()) <= MOST_SPARED_WORDS and not words.rstrip().endswith((".", "!", "?")):
            short[site.found.names].append(site.span)
            continue
        # The guard lets no move cross the space or the mark at each edge, best the one outside the span.
        for outside, inside in ((start - 1, start), (end, end - 1)):
            if 0 <= outside < len(context):
                edges += [(at, at + 1) for at in (outside, inside) if not context[at].isalnum()][:1]
    # A list of all the tokens would leave nothing to edit.
    few = [spans for spans in short.values() if 2 * sum(b - a for a, b in set(spans)) <= len(context)]
    return [*(span for spans in few for span in spans), *edges]


def changes_for(sites: Iterable[Site], mutation: Mutation, may_empty: bool) -> Changes:
    """The new value at each address. With `may_empty`, offsets that cannot be followed become None."""
    changes: Changes = {}
    for found, old, inclusive, texts in sites:
        if span := old and mutation.map_stretch(*old):
            start, end = span
            numbers = {found.start_at: start, found.end_at: end - inclusive - start * found.is_length}
            changes |= {address: numbers[address] for address in found.addresses}
            changes |= dict.fromkeys(texts, mutation.text[start:end])
        elif may_empty:
            is_bare = found.in_one_cell and found.shape != "named"
            changes |= dict.fromkeys([found.addresses[0][:-1]] if is_bare else found.addresses)
    return changes
