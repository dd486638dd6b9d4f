"""Carrying a row's spans through a mutation."""

from collections.abc import Iterable, Iterator
from typing import Any

from tta_edit.data.rows.cells import as_pair, decode, encode, spell_offset, spell_pair
from tta_edit.data.spans.candidates import Address, names_in
from tta_edit.data.spans.judge import Site, is_pair_cell
from tta_edit.edits.edit import Span
from tta_edit.edits.mutation import Mutation

#: Up to this many words, a span names a thing and is spared. A longer one is a stretch, and is edited.
MOST_SPARED_WORDS = 6


def spared_spans(sites: Iterable[Site], context: str) -> list[Span]:
    """What edits must leave alone, so that these spans still mean what they meant."""
    short: dict[tuple[str, ...], list[Span]] = {}
    edges = []
    for site in sites:
        if site.span is None or (len(site.found.addresses) < 2 and not site.texts):
            continue
        start, end = site.span
        words = context[start:end]
        if len(words.split()) <= MOST_SPARED_WORDS and not words.rstrip().endswith((".", "!", "?")):
            short.setdefault(site.found.names, []).append(site.span)
        else:
            # The guard lets no move cross the space or the mark at each edge: best, the one outside it.
            for outside, inside in ((start - 1, start), (end, end - 1)):
                if 0 <= outside < len(context):
                    edges += [(at, at + 1) for at in (outside, inside) if not context[at].isalnum()][:1]
    # A list of all the tokens would leave nothing to edit.
    few = [spans for spans in short.values() if 2 * sum(b - a for a, b in set(spans)) <= len(context)]
    return [*(span for spans in few for span in spans), *edges]


def changes_for(sites: Iterable[Site], mutation: Mutation) -> dict[Address, Any]:
    """The new value at each address. None empties it."""
    return dict(change for site in sites for change in site_changes(site, mutation))


def site_changes(site: Site, mutation: Mutation) -> Iterator[tuple[Address, Any]]:
    found = site.found
    span = site.span and mutation.map_stretch(*site.span)
    if span is None:
        is_bare = is_pair_cell(found) and found.shape != "labelled"
        yield from ((at, None) for at in ([found.addresses[0][:-1]] if is_bare else found.addresses))
        return
    start, end = span
    if found.start_at:
        yield found.start_at, start
    if found.end_at:
        yield found.end_at, end - site.inclusive - (start if found.is_length else 0)
    yield from ((at, mutation.text[start:end]) for at in site.texts)


def emptied_names(changes: dict[Address, Any]) -> set[str]:
    return {".".join(names_in(address)) for address, value in changes.items() if value is None}


def with_changes(cell: Any, changes: dict[Address, Any]) -> Any:
    """A copy of `cell` that holds the new values, spelled as the old ones were."""
    if not changes:
        return cell
    if () in changes:
        return spell_offset(new, cell) if isinstance(new := changes[()], int) else new
    if isinstance(cell, str) and as_pair(cell) and len(changes) == 2 and None not in changes.values():
        return spell_pair(changes[0,], changes[1,], cell)
    inner: dict[Any, dict[Address, Any]] = {}
    for (key, *rest), new in changes.items():
        inner.setdefault(key, {})[tuple(rest)] = new
    value = decode(cell).copy()
    for key, own in inner.items():
        value[key] = with_changes(value[key], own)
    return encode(value, cell)
