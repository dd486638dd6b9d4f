"""Gathering the kinds' candidates for a passage."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tta_edit.edits.edit import Edit, Span
from tta_edit.edits.joined import is_joined
from tta_edit.edits.mutation import check_edit
from tta_edit.english.analysis import Passage
from tta_edit.english.lexicon import LOCK
from tta_edit.english.sensitive import closed_sentences
from tta_edit.errors import InputError
from tta_edit.kinds.distractor.addsent import AddSent, addsent_edits
from tta_edit.kinds.distractor.addsent.questions import parse_questions
from tta_edit.kinds.insert.defer_phrases import Phrase, phrases
from tta_edit.kinds.offers import Offers, Ready
from tta_edit.kinds.registry import find_kind
from tta_edit.kinds.strength import Repertoire
from tta_edit.labels.examples import Answer, Question
from tta_edit.labels.grounds import evidence
from tta_edit.labels.targets import is_retrieved, targets


@dataclass(frozen=True)
class Proposal:
    """One passage's candidates, in its own offsets. It is plain data, so that a worker can send it."""

    text: str
    #: Where `text` starts in the whole context.
    offset: int
    #: The edits that are no probes.
    edits: tuple[Edit, ...] = ()
    offers: tuple[Offers, ...] = ()
    #: The sentences that the judge must screen for sensitive topics. None, if nothing may be invented.
    sentences: tuple[Span, ...] = ()
    #: The sentences about which nothing may be invented.
    closed: tuple[Span, ...] = ()
    #: What might be deferred. The judge turns those that can be into offers.
    phrases: tuple[Phrase, ...] = ()
    #: Whether deferrals may have the wordings that read less naturally.
    stilted: bool = False
    #: Each question's `addsent` sentences, best first. They never reach the policy.
    addsent: dict[Question, list[Edit]] = field(default_factory=dict)
    #: The stretches that questions rest on, and that lie in a table, a step or the like.
    fixed: tuple[Span, ...] = ()
    #: Whether other rows may have the same passage, so that its encoding is worth keeping.
    is_shared: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.edits or self.offers or self.phrases or self.addsent or self.closed or self.fixed)


def proposal_for(
    passage: Passage, repertoire: Repertoire, context: str = "", asked: Sequence[Question] = (), seed: int = 0
) -> Proposal:
    """Gather a passage's candidates. `asked` has the questions about `context` at which probes are aimed."""
    passage.forms, is_hard = repertoire.forms, repertoire.strength.is_hard
    edits, offers = dict[Edit, None](), list[Offers]()
    with LOCK:  # A user's kind or pipeline need not be safe on threads.
        for kind in map(find_kind, repertoire.kinds):
            for found in kind.candidates(passage):
                if isinstance(found, Offers):
                    offers.append(found)
                elif _is_candidate(found, kind.name, passage) and repertoire.allows(found):
                    if kind.invents:
                        offers.append(Ready.of(found))
                    else:
                        edits[found] = None
        liftable = phrases(passage, rivals=is_hard) if passage.wants("defer") else []
        may_invent = is_hard or any(find_kind(kind).invents for kind in repertoire.kinds)
        sentences = tuple((one.start, one.end) for one in passage.sentences if may_invent)
        focus = passage.focus if any(is_retrieved(question, context) for question in asked) else None
        inside = ((max(0, start), min(end, len(passage.text))) for start, end in focus or ())
        return Proposal(
            passage.text,
            passage.offset,
            tuple(edits),
            tuple(filter(len, offers)),
            sentences,
            closed=tuple(sentences[index] for index in closed_sentences(passage)) if may_invent else (),
            phrases=tuple(phrase for phrase in liftable if passage.is_in_focus(phrase.span)),
            stilted=is_hard,
            addsent=dict(_addsent(passage, context, asked, seed)) if passage.wants(AddSent.name) else {},
            fixed=tuple(span for span in inside if span[0] < span[1] and passage.is_fixed(*span)),
            is_shared=passage.is_shared,
        )


def _is_candidate(edit: Edit, kind: str, passage: Passage) -> bool:
    if edit.kind != kind:
        raise InputError(f"the proposer of {kind!r} gave an edit of kind {edit.kind!r}: use one name")
    check_edit(edit, passage.text)
    return edit.to is not None or edit.text != passage.text[edit.start : edit.end]


def _addsent(
    passage: Passage, context: str, asked: Sequence[Question], seed: int
) -> Iterator[tuple[Question, list[Edit]]]:
    start, end = passage.offset, passage.offset + len(passage.text)
    here = {}
    for question in asked:
        # Of several passages with the answer, the likeliest gets the sentence.
        answers = targets(question, context)[0].answers if is_joined(context) else question.answers
        inside = [Answer(a.text, a.start - start) for a in answers if start <= a.start < a.span[1] <= end]
        is_here = bool(inside) if question.answers else start < evidence(question, context)[1] <= end
        if is_here and not question.is_free_form:
            here[question] = replace(question, answers=tuple(inside), keep=())
    parses = parse_questions(question.text for question in here)
    for question, local in here.items():
        if edits := addsent_edits(passage, local, random.Random(f"{seed} {question.text}"), parses):
            yield question, edits
