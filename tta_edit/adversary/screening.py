"""Putting a passage's candidates through the gate: tagging its phrases, and dropping the unsound and unsafe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import torch

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.gate import Gate
from tta_edit.adversary.phrase_tags import tag_phrases
from tta_edit.adversary.statements import LEAST_ODDS, statement_odds
from tta_edit.adversary.topics import sensitive
from tta_edit.edits.edit import Edit, Span
from tta_edit.english.sensitive import is_grave
from tta_edit.kinds.insert.defer import deferrals
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Offers
from tta_edit.kinds.proposals import Proposal
from tta_edit.kinds.registry import kind_of
from tta_edit.runtime.loading import MODEL_LOCK


def accepted(gate: Gate, proposal: Proposal, encoded: Encoded | None = None) -> Proposal:
    """The proposal with its deferrals, without what is unsound or unsafe, and with each one's soundness."""
    with MODEL_LOCK, torch.inference_mode(), torch.autocast(gate.device.type, enabled=False):
        encoded = gate.normalised(encoded or gate.encode(proposal.text))
        lifts, closed = list(_deferrals(proposal, encoded)), proposal.closed
        if proposal.may_invent and proposal.sentences:
            flagged = compress(proposal.sentences, sensitive(encoded, proposal.sentences))
            closed = tuple(sorted({*closed, *flagged}))
        offers = [one for one in proposal.offers if _is_harmless(one, closed)]
        filled = [one.filled(filling) for one in offers for filling in one.fillings]
        odds = iter(gate.odds(encoded, proposal.text, [*proposal.edits, *filled]))
        edits = [replace(edit, soundness=next(odds)) for edit in proposal.edits]
        offers = [_with_sound_fillings(gate, one, odds) for one in offers]
        return replace(
            proposal,
            edits=tuple(edit for edit in edits if gate.passes(edit.kind, edit.soundness)),
            offers=(*(one for one in lifts if _is_harmless(one, closed)), *filter(len, offers)),
            closed=closed,
            phrases=(),
            addsent={asked: sound_statements(gate, own, closed) for asked, own in proposal.addsent.items()},
        )


def sound_statements(gate: Gate, edits: Sequence[Edit], closed: Sequence[Span]) -> list[Edit]:
    """The `addsent` sentences that are sound and harmless. Each is new text, and takes a short pass."""
    is_sensitive = cache(lambda text: sensitive(gate.normalised(gate.encode(text)), [(0, len(text))])[0])
    judged = (replace(edit, soundness=statement_odds(edit)) for edit in edits if _is_open(edit, closed))
    sound = (edit for edit in judged if (edit.soundness or 0) >= LEAST_ODDS)
    return [edit for edit in sound if not (is_grave(edit.text) or is_sensitive(edit.text))]


def _deferrals(proposal: Proposal, encoded: Encoded) -> Iterator[Offers]:
    tags = tag_phrases(encoded, proposal.phrases) if proposal.phrases else []
    for phrase, tag in zip(proposal.phrases, tags, strict=True):
        yield from filter(len, deferrals(phrase, *tag, stilted=proposal.stilted)) if tag else ()


def _with_sound_fillings(gate: Gate, offers: Offers, odds: Iterator[float | None]) -> Offers:
    fillings = [filling._replace(soundness=next(odds)) for filling in offers.fillings]
    return replace(
        offers, fillings=tuple(one for one in fillings if gate.passes(offers.site.kind, one.soundness))
    )


def _is_open(edit: Edit, closed: Sequence[Span]) -> bool:
    """Whether it is neither made from a closed sentence nor put into one."""
    spans = [span for span in (edit.slot, edit.origin) if span] or [(edit.start, edit.end)]
    return not any(low < end and start < high for low, high in spans for start, end in closed)


def _is_harmless(offers: Offers, closed: Sequence[Span]) -> bool:
    invents = kind_of(offers.site).invents or offers.fillings[0].changes
    if not (closed and invents):
        return True
    return _is_open(offers.site, closed) and ABOUT_SOMEBODY not in offers.site.features
