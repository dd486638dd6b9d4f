"""The gate at work on a passage: tagging its phrases, and dropping what is unsound or unsafe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress

import torch

from tta_edit.adversary.encoding import Encoded
from tta_edit.adversary.gate import Gate
from tta_edit.adversary.phrase_tags import tag_phrases
from tta_edit.adversary.statements import LEAST_ODDS, statement_odds
from tta_edit.adversary.topics import sensitive
from tta_edit.edits.edit import Edit, Span
from tta_edit.english.analysis import Passage, encodable
from tta_edit.english.sensitive import closed_sentences, is_grave
from tta_edit.kinds.insert.defer import deferrals
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Offers
from tta_edit.kinds.proposals import Proposal
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question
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
            addsent={
                asked: harmless_statements(gate, sound_statements(own), asked, closed)
                for asked, own in proposal.addsent.items()
            },
        )


def sound_statements(edits: Sequence[Edit]) -> list[Edit]:
    """The `addsent` sentences that are likely to be sound, the likeliest first."""
    odds = {edit: statement_odds(edit) for edit in edits}
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    return [replace(edit, soundness=odds[edit]) for edit in ranked if odds[edit] >= LEAST_ODDS]


def harmless_statements(
    gate: Gate, edits: Sequence[Edit], question: Question, closed: Sequence[Span]
) -> list[Edit]:
    """The first that rests on no closed sentence, unless it or its question is on a sensitive topic.

    These are new text and take a short pass, so no more than one is tried.
    """
    for edit in (edit for edit in edits if _is_open(edit, closed)):
        text, cut = encodable(f"{question.text} {edit.text.strip()}"), len(question.text)
        return [] if is_grave(text) or _flagged(gate, text, ((0, cut), (cut + 1, len(text)))) else [edit]
    return []


def closed_spans(gate: Gate, passage: Passage) -> tuple[Span, ...]:
    """The sentences about which nothing may be invented, for a caller that has not encoded the passage."""
    sentences = tuple((sentence.start, sentence.end) for sentence in passage.sentences)
    by_words = (sentences[index] for index in closed_sentences(passage))
    return tuple(sorted({*by_words, *_flagged(gate, passage.text, sentences)})) if sentences else ()


@lru_cache(maxsize=16)
def _flagged(gate: Gate, text: str, sentences: tuple[Span, ...]) -> tuple[Span, ...]:
    with MODEL_LOCK, torch.inference_mode(), torch.autocast(gate.device.type, enabled=False):
        return tuple(compress(sentences, sensitive(gate.normalised(gate.encode(text)), sentences)))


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
    """Whether it is not made from a closed sentence, nor, if it names no source, put into or beside one."""
    spans = [span for span in (edit.slot, edit.origin) if span]
    spans = spans or [(edit.start - 1, edit.end + 1), *(change.span for change in edit.changes)]
    return not any(low < end and start < high for low, high in spans for start, end in closed)


def _is_harmless(offers: Offers, closed: Sequence[Span]) -> bool:
    invents = kind_of(offers.site).invents or offers.fillings[0].changes
    if not (closed and invents):
        return True
    return _is_open(offers.site, closed) and ABOUT_SOMEBODY not in offers.site.features
