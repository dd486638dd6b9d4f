"""What a question asks for, and which sentences it rests on."""

import re
from functools import lru_cache

from tta_edit.edits.edit import Span, overlap
from tta_edit.english import lexicon
from tta_edit.english.terms import SENTENCE_END, Terms, terms_of
from tta_edit.labels.examples import Question

_NEGATION = re.compile(r"(?i)\b(?:not|never|no|none|neither|nor|cannot|without|except|unlike)\b|n['’]t\b")
#: Any new member of a set answers "which other", "older than X" or "the same as X".
_RELATION = re.compile(
    r"(?i)\b(?:than|other|another|else|besides|same|different|differs?|(?:apart|aside) from|"
    r"(?:as|so) \w+ as|outlived?|outscored?|predated?|preceded?)\b"
)
_RANKS = frozenset(
    "first second third last next latest final only best worst better worse most least more less fewer top "
    "bottom original originally initial initially previous earlier later before after leading main biggest "
    "maximum minimum record win winner lose loser".split()
)
_OPENS_WITH_PRONOUN = re.compile(r"(?i)(?:\S+ ){0,3}(?:he|she|it|they|his|her|its|their|this|these)\b")


def is_negated(question: Question) -> bool:
    return bool(_NEGATION.search(question.text))


def ranking_words(question: Question) -> Terms:
    """Such as "first", "oldest" and "taller"."""
    words = terms_of(question.text).words
    return Terms(tuple(word for word in words if word in _RANKS or lexicon.is_graded(word)))


def compares_all(question: Question, context: str) -> bool:
    """Whether the answer comes from going through everything in the text, which any new fact can upset.

    "Which was first?" does, unless the answer's own sentence says "first".
    """
    if is_negated(question) or _RELATION.search(question.text):
        return True
    ranks = ranking_words(question)
    if not ranks:
        return False
    stated = terms_of(context[slice(*evidence(question, context))]).words
    return not question.answers or not set(ranks.words) <= set(stated)


@lru_cache(maxsize=64)
def sentence_spans(context: str) -> tuple[Span, ...]:
    gaps = [(0, 0), *(gap.span() for gap in SENTENCE_END.finditer(context)), (len(context), 0)]
    return tuple((before[1], after[0]) for before, after in zip(gaps, gaps[1:], strict=False))


@lru_cache(maxsize=256)
def evidence(question: Question, context: str) -> Span:
    """The answer's sentence; for an unanswerable question, the one that comes nearest to answering."""
    return _with_antecedent(
        question.answers[0].span if question.answers else _best_match(question, context), context
    )


@lru_cache(maxsize=256)
def grounds(question: Question, context: str) -> tuple[Span, ...]:
    """Every stretch that the label depends on."""
    if compares_all(question, context):
        return ((0, len(context)),)
    spans = [_best_match(question, context), *(answer.span for answer in question.answers)]
    if not question.answers:
        asked = terms_of(" ".join([question.text, *question.golds]))
        spans += [s for s in sentence_spans(context) if asked.shares_word(terms_of(context[slice(*s)]))]
    return tuple(_with_antecedent(span, context) for span in spans)


def _best_match(question: Question, context: str) -> Span:
    asked = terms_of(question.text)
    return max(sentence_spans(context), key=lambda span: asked.share_in(terms_of(context[slice(*span)])))


def _with_antecedent(span: Span, context: str) -> Span:
    """The span's sentences, and the one before if they open with a pronoun."""
    sentences = sentence_spans(context)
    spans = [span, *(sentence for sentence in sentences if overlap(sentence, span))]
    start, end = min(start for start, _ in spans), max(end for _, end in spans)
    if _OPENS_WITH_PRONOUN.match(context, start):
        start = max((earlier for earlier, _ in sentences if earlier < start), default=start)
    return start, end
