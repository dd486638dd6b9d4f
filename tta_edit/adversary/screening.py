"""The judge at work on a passage: tagging its phrases, and dropping what is unsound or unsafe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress

from tta_edit.adversary.encoding import Encoded, inferring
from tta_edit.adversary.judge import Judge
from tta_edit.adversary.phrase_tags import tag_phrases
from tta_edit.adversary.statements import LEAST_ODDS, statement_odds
from tta_edit.adversary.topics import sensitive
from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.english.analysis import Passage, encodable
from tta_edit.english.sensitive import closed_sentences, is_grave
from tta_edit.kinds.insert.defer import deferrals
from tta_edit.kinds.offers import ABOUT_SOMEBODY, Offers
from tta_edit.kinds.proposals import Proposal
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.examples import Question
from tta_edit.runtime.loading import MODEL_LOCK


def accepted(judge: Judge, proposal: Proposal, encoded: Encoded | None = None) -> Proposal:
    """Add a proposal's deferrals, drop what is unsound or unsafe, and note the soundness of the rest."""
    with MODEL_LOCK, inferring(judge.device):
        encoded = judge.normalised(encoded or judge.encode(proposal.text))
        flagged = compress(proposal.sentences, sensitive(encoded, proposal.sentences))
        closed = tuple(sorted({*proposal.closed, *flagged}))
        lifts = [one for one in _deferrals(proposal, encoded) if _is_harmless(one, closed)]
        offers = [one for one in proposal.offers if _is_harmless(one, closed)]
        filled = [one.filled(filling) for one in offers for filling in one.fillings]
        odds = iter(judge.odds(encoded, proposal.text, [*proposal.edits, *filled]))
    edits = [replace(edit, soundness=next(odds)) for edit in proposal.edits]
    sound = tuple(edit for edit in edits if judge.passes(edit.kind, edit.soundness))
    offers = [*lifts, *filter(len, (_with_sound_fillings(judge, one, odds) for one in offers))]
    addsent = {
        question: harmless_statements(judge, sound_statements(statements), question, closed)
        for question, statements in proposal.addsent.items()
    }
    return replace(proposal, edits=sound, offers=tuple(offers), closed=closed, phrases=(), addsent=addsent)


def sound_statements(edits: Sequence[Edit]) -> list[Edit]:
    """The `addsent` sentences that are likely to be sound, the likeliest first."""
    odds = {edit: statement_odds(edit) for edit in edits}
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    return [replace(edit, soundness=odds[edit]) for edit in ranked if odds[edit] >= LEAST_ODDS]


def harmless_statements(
    judge: Judge, edits: Sequence[Edit], question: Question, closed: Sequence[Span]
) -> list[Edit]:
    """The first that rests on no closed sentence, unless it or its question is on a sensitive topic.

    These are new text and take a short pass, so no more than one is tried.
    """
    for edit in (edit for edit in edits if _is_open(edit, closed)):
        text, cut = encodable(f"{question.text} {edit.text.strip()}"), len(question.text)
        return [] if is_grave(text) or _flagged(judge, text, ((0, cut), (cut + 1, len(text)))) else [edit]
    return []


def closed_spans(judge: Judge, passage: Passage) -> tuple[Span, ...]:
    """The sentences about which nothing may be invented, for a caller that has not encoded the passage."""
    sentences = tuple((sentence.start, sentence.end) for sentence in passage.sentences)
    by_words = (sentences[index] for index in closed_sentences(passage))
    return tuple(sorted({*by_words, *_flagged(judge, passage.text, sentences)}))


# `evaluate` asks again for its profile, and an entry is only a few sentences.
@lru_cache(maxsize=2048)
def _flagged(judge: Judge, text: str, sentences: tuple[Span, ...]) -> list[Span]:
    with MODEL_LOCK, inferring(judge.device):
        return list(compress(sentences, sensitive(judge.normalised(judge.encode(text)), sentences)))


def _deferrals(proposal: Proposal, encoded: Encoded) -> Iterator[Offers]:
    for phrase, tag in zip(proposal.phrases, tag_phrases(encoded, proposal.phrases), strict=True):
        yield from filter(len, deferrals(phrase, *tag, stilted=proposal.stilted)) if tag else ()


def _with_sound_fillings(judge: Judge, offers: Offers, odds: Iterator[float | None]) -> Offers:
    fillings = [filling._replace(soundness=next(odds)) for filling in offers.fillings]
    sound = tuple(one for one in fillings if judge.passes(offers.site.kind, one.soundness))
    return replace(offers, fillings=sound)


def _is_open(edit: Edit, closed: Sequence[Span]) -> bool:
    """Whether it is not made from a closed sentence, nor, if it names no source, put into or beside one."""
    spans = [span for span in (edit.slot, edit.origin) if span]
    spans = spans or [(edit.start - 1, edit.end + 1), *(change.span for change in edit.changes)]
    return not any(overlap(span, sentence) for span in spans for sentence in closed)


def _is_harmless(offers: Offers, closed: Sequence[Span]) -> bool:
    invents = kind_of(offers.site).invents or offers.fillings[0].changes
    if not (closed and invents):
        return True
    return _is_open(offers.site, closed) and ABOUT_SOMEBODY not in offers.site.features
