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
#: The one way in which a figure surely means itself alone: "in 1851", "on 4 May 1851".
_EXACT_DATE = re.compile(
    r"\b(?:[Ii]n|[Oo]n) (?:the year )?(?:\d\d? )?(?:[A-Z][a-z]+ (?:\d\d?,? )?)?\d{4}\b"
    r"(?!['’]s|,? (?:or|and|to|through|onwards?)\b|\s?[-–+])"
)
NUMBER_WORD = re.compile(
    r"(?i:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|"
    r"(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ies)|"
    r"half|(?:dozen|hundred|thousand|[mb]illion|decade)s?|centur(?:y|ies))"
)
#: The "two" of "which two towns" counts the answers, and tests none.
_FIGURE = re.compile(rf"(?i)\b\d|(?<!which )(?<!what )\b{NUMBER_WORD.pattern}\b")
#: These make a limit of whatever they govern, as in "prior to the war" and "outside Leeds".
_LIMIT = re.compile(
    r"(?i)\b(?:since|until|till|beyond|outside|within|near|(?:prior|close|next|subsequent) to|"
    r"(?:ahead|upstream|downstream|(?:north|south)?(?:east|west)|north|south) of)\b"
)
_CREDITS_THE_TEXT = re.compile(r"(?i)\b(?:according to|based on|per) th(?:e|is) \w+|^in th(?:e|is) \w+,")
_TEXT = re.compile(
    r"(?i)\b(?:th(?:e|is)|which|what|many) (?:(?:above|first|second|third|last|final|opening|closing) )?"
    r"(passage|text|paragraph|sentence|excerpt|extract|context|article|review|document|post)s?\b(?! of)"
    r"|\b(?:many|first|last|final|longest|shortest) (word)|\b(mention|referenced)"
)
#: A verb of showing that names no place where it happens: "Which year appears?", "is named first".
_SHOWN = re.compile(
    r"(?i)\b(?:(?:is|are|was|were|gets?) (?:\w+ly )?(?:named|given|listed|stated|cited|quoted|shown|written|"
    r"noted|discussed|specified|brought up|(?:talked|spoken) (?:about|of)|referred to)|appears?|occurs|"
    r"(?:comes?|shows?|turns?|crops?) up|comes(?= first| last| second))"
    r"(?: (?:first|second|last|here|above|twice|once|most(?: often)?|at the (?:start|beginning|end)|"
    r"(?:before|after) .*|in th(?:e|is) (?:passage|text)))*\W*$"
)
_OPENS_WITH_PRONOUN = re.compile(r"(?i)(?:\S+ ){0,3}(?:he|she|it|they|his|her|its|their|this|these)\b")


def is_negated(question: Question) -> bool:
    return bool(_NEGATION.search(question.text))


def ranking_words(question: Question) -> Terms:
    """The question's words that rank things, such as "first", "oldest" and "taller"."""
    words = terms_of(question.text).words
    return Terms(tuple(word for word in words if word in _RANKS or lexicon.is_graded(word)))


def has_range(question: Question) -> bool:
    """Whether values that it does not name may satisfy it, as with a threshold or a decade.

    Limits have too many wordings to list, so every figure but a plain date is taken for one.
    """
    return bool(_FIGURE.search(_EXACT_DATE.sub("", question.text)) or _LIMIT.search(question.text))


@lru_cache(maxsize=256)
def is_about_text(question: Question, context: str) -> bool:
    """Whether it asks what the text mentions, or where. Even a word that is denied is mentioned.

    A context that itself speaks of an "article" or a "mention" makes that word part of its topic.
    """
    asked = _CREDITS_THE_TEXT.sub("", question.text)
    named = terms_of(" ".join(word for found in _TEXT.findall(asked) for word in found))
    return bool(named.without(terms_of(context)) or _SHOWN.search(asked))


@lru_cache(maxsize=256)
def compares_all(question: Question, context: str) -> bool:
    """Whether the answer comes from going through everything in the text, which any new fact can upset.

    "Which was first?" does, unless the answer's own sentence says "first".
    """
    if is_negated(question) or has_range(question) or _RELATION.search(question.text):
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
    span = question.answers[0].span if question.answers else _best_match(question, context)
    return _with_antecedent(span, context)


@lru_cache(maxsize=256)
def grounds(question: Question, context: str) -> tuple[Span, ...]:
    """Find every span of the context that the label depends on."""
    if compares_all(question, context):
        return ((0, len(context)),)
    spans = [_best_match(question, context), *(answer.span for answer in question.answers)]
    if not question.answers:
        asked = terms_of(" ".join([question.text, *question.golds]))
        spans += [s for s in sentence_spans(context) if asked.shares_word(terms_of(context[slice(*s)]))]
    return tuple(_with_antecedent(span, context) for span in spans)


@lru_cache(maxsize=256)
def _best_match(question: Question, context: str) -> Span:
    """The sentence that has most of the question's words."""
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
