"""The answer that a reply gives, apart from the evidence that it quotes and the answers that it rejects."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tta_edit.edits.edit import Span, overlap
from tta_edit.english.terms import SENTENCE_END, terms_of
from tta_edit.evaluation.containment import NUMBER, holds, is_one_of, places_of, spellings, tokens_of
from tta_edit.labels.examples import Question
from tta_edit.models.refusals import SOURCE, is_refusal

#: Fewer words than this are a bare answer, and no quotation.
SHORTEST_QUOTE = 4
#: A quotation in marks may be inexact, as long as the context has this share of its words.
FAITHFUL_FROM = 0.8

_SAYS = r"(?:says?|said|stat(?:es?|ed|ing)|reads?|notes?|writes?|mentions?|see)"
#: In marks and set apart from the sentence around it, or on a line that is marked.
_MARKED = re.compile(
    rf"(?:^|[^\w\s]|\n|\b(?:{_SAYS}|{SOURCE}|because|since|from)(?: that)?)[ *_]*"
    r"(\"[^\"]+\"|“[^”]+”|«[^»]+»|`[^`]+`|(?<!\w)['‘].+?['’](?!\w))|^ *(>.+)"
    r"|\b(?:source|evidence|quote|citation|reference|context|support)s?[\"*]*:(.+)",
    re.I | re.M,
)
_SENTENCE = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”)*]))\s(?![a-z])|\n|: | [—–-] |\s\(")
_CLAUSE = re.compile(
    rf"{_SENTENCE.pattern}|[,;]\s|[()—]|\s(?=(?:but|although|though|while|whereas|rather than|instead of)\b)"
    r"|(?<!\bis)(?<!\bwas)(?<!\bare)(?<!\bwere)\s(?=not\b)"
)
_CITATION = re.compile(rf"(?i)\[\^?\d+\]|\b(?:{SOURCE}|page|p\.|line|section|chunk) ?#?\d+\b|^ *\d\. ")
_DECLARES = re.compile(
    r"(?i)\b(?:the (?:\w+ )?answer is|answer[\"*]*:)(?! (?:in|based|found|from|not|\w+ed (?:in|by|from))\b)"
)
_CONCLUDES = re.compile(r"(?i)\W*(?:so|therefore|thus|hence)\b")
#: Words with which a reply speaks of its evidence.
_FRAME = re.compile(
    rf"{SOURCE}|{_SAYS}|answers?|evidence|quot\w+|cit\w+|according|based|relevant|provided|given|here|sure"
    r"|certainly|course|i|found|following|above|per|so|therefore|thus|hence|support\w*|reference"
)
_DENIES = re.compile(r"(?i)(?:\bnot|n['’]t|\brather than|\binstead of)(?: (?:in|on|at|by|the|an?))*\W*$")
_DISMISSES = re.compile(
    r"(?i)\b(?:not|never|rather than|instead of|unlike|wrong\w*|incorrect\w*|false\w*|mistak\w+|erro\w+"
    r"|correct(?:s|ed)|retract\w+|rumou?r\w*|claim\w*|some (?:\w+ )?(?:say|believe|think)|initially"
    r"|first (?:says|gives)|(?:often|sometimes|once) \w+|planned|expected)\b|n['’]t\b"
)


class Quote(NamedTuple):
    span: Span
    is_marked: bool


def given_answer(reply: str, question: Question, context: str) -> str:
    """The part of a reply that is scored. A reply without the gold answer's words is left as it is."""
    if not question.golds or is_one_of(reply, question.golds):
        return reply
    golds = spellings(question, context)
    if not holds(reply, golds):
        return reply
    finder = _Finder(question.text, golds, context)
    return finder.asserted(finder.unquoted(finder.declared(reply)))


def gives_gold(given: str, question: Question, context: str) -> bool:
    """Whether what `given_answer` left is right. Where there is no gold answer, only nothing is."""
    return is_one_of(given, question.golds or [""]) or holds(given, spellings(question, context))


def _is_bare(text: str) -> bool:
    """Whether the text is a few content words, and no sentence."""
    return len(tokens_of(text)) <= SHORTEST_QUOTE and all(map(terms_of, tokens_of(text)))


class _Finder(NamedTuple):
    question: str
    golds: Sequence[str]
    context: str

    def declared(self, reply: str) -> str:
        """Keep what follows the reply's last "the answer is", since the rest is its reasoning."""
        for found in reversed(list(_DECLARES.finditer(reply))):
            rest = reply[found.end() :].lstrip(":*\n ")
            if self._answers(rest[slice(*self._pieces(rest, _SENTENCE)[0])]):
                return rest
        return reply

    def unquoted(self, reply: str) -> str:
        """Keep the reply's own answer, before or after its quotations. With none, they are the answer."""
        if (gold := self._stated_by(reply)) or not (quotes := self._quotes(reply)):
            return gold or reply
        first, ends = quotes[0], [0, *(at for quote in quotes for at in quote.span), len(reply)]
        before, *later = (self._said(reply[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True))
        opening = before[slice(*self._pieces(before, _CLAUSE)[0])]
        # A sentence that merely comes before words of the context may be no answer, so it must be short.
        is_short = len(tokens_of(opening)) <= SHORTEST_QUOTE and (
            self._answers(opening) or (_is_bare(opening) and holds(self.context, self._own_words(opening)))
        )
        if holds(before, self.golds) or is_short or (first.is_marked and self._answers(before)):
            return before
        after = "\n".join(later).strip()
        if holds(after, self.golds) or (
            (_is_bare(after) or _CONCLUDES.match(after)) and self._answers(after)
        ):
            return after
        is_alone = len(quotes) == 1 and not after
        return (is_alone and self._stated_by(reply[slice(*first.span)])) or reply

    def _stated_by(self, text: str) -> str | None:
        """If the text is one whole sentence of the context, give the gold answer that it holds."""
        if not is_one_of(text, SENTENCE_END.split(self.context)):
            return None
        return next((text[start:end] for start, end in places_of(self.golds, text)), None)

    def asserted(self, reply: str) -> str:
        """Drop the clauses that deny a gold answer. If one remains, drop those that reject a rival."""
        clauses = [reply[start:end] for start, end in self._pieces(reply, _CLAUSE)]
        kept = [clause for clause in clauses if not self._disowns(clause)]
        if any(holds(clause, self.golds) for clause in kept):
            kept = [clause for clause in kept if holds(clause, self.golds) or not _DISMISSES.search(clause)]
        return reply if kept == clauses else "; ".join(kept)

    def _disowns(self, clause: str) -> bool:
        """Whether it has a gold answer only to deny it, or as a word of a refusal: "no mention of X or Y"."""
        if not (places := places_of(self.golds, clause)):
            return False
        if holds(f"{self.question} no", self.golds) and is_refusal(clause):
            return True
        denials = ((_DENIES.search(clause, 0, start), end) for start, end in places)
        return all(x and not holds(self.context, [clause[x.start() : end]]) for x, end in denials)

    def _pieces(self, text: str, boundary: re.Pattern[str]) -> list[Span]:
        """Split the text at each boundary that is not inside a gold answer."""
        whole = places_of(self.golds, text)
        cuts = [x.span() for x in boundary.finditer(text) if not any(overlap(x.span(), y) for y in whole)]
        return [(one[1], other[0]) for one, other in pairwise([(0, 0), *cuts, (len(text), len(text))])]

    def _quotes(self, reply: str) -> list[Quote]:
        def is_evidence(span: Span) -> bool:
            """Whether the span has more words than the answer alone."""
            text = reply[slice(*span)]
            longest = max((len(tokens_of(gold)) for gold in self.golds if holds(text, [gold])), default=0)
            return len(tokens_of(text)) >= max(SHORTEST_QUOTE, longest + 2)

        known, quotes = set(tokens_of(self.context)), []
        for found in _MARKED.finditer(reply):
            span = found.span(found.lastindex or 0)
            words = tokens_of(reply[slice(*span)])
            if is_evidence(span) and sum(word in known for word in words) >= FAITHFUL_FROM * len(words):
                quotes.append(Quote(span, True))
        for span in self._pieces(reply, _SENTENCE):
            is_new = not any(overlap(span, quote.span) for quote in quotes)
            if is_new and is_evidence(span) and holds(self.context, [reply[slice(*span)]]):
                quotes.append(Quote(span, False))
        return sorted(quotes)

    def _answers(self, text: str) -> bool:
        """Whether it has the gold answer, or words of its own that could stand in its place."""
        if holds(text, self.golds):
            return True
        own = self._own_words(text)
        if all(NUMBER.search(gold) for gold in self.golds):
            return any(map(NUMBER.fullmatch, own))
        return bool(own) and not is_refusal(text)

    def _own_words(self, text: str) -> list[str]:
        asked, words = terms_of(self.question), tokens_of(_CITATION.sub("", text))
        return [word for word in words if terms_of(word).without(asked) and not _FRAME.fullmatch(word)]

    def _said(self, text: str) -> str:
        """Drop the sentences that only lead to a quotation, or cite it."""
        sentences = (text[start:end] for start, end in self._pieces(text, _SENTENCE))
        return "\n".join(x for x in sentences if holds(x, self.golds) or self._own_words(x))
