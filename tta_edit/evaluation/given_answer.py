"""The answer that a wordy reply gives, apart from what it quotes or rejects, and whether it is right."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.english.terms import SENTENCE_END, terms_of
from tta_edit.labels.examples import Question
from tta_edit.models.refusals import SOURCE, is_refusal

_ONES = r"(?:one|two|three|four|five|six|seven|eight|nine)"
_TENS = r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_NTH = r"(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)"
_SMALL = (
    rf"(?:{_TENS}(?:[-‐‑ ](?:{_ONES}|{_NTH}))?|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve"
    rf"|{_ONES}(?:-(?:half|quarter|{_NTH})s?)?)\b"
)
_SCALE = r"(?:hundred|thousand|[mb]illion|trillion)\b"
_SIGN = r"(?:(?<![\w)%°'\"+-])(?<!\d )[-−–](?=[$€£]?\.?\d)[$€£]?|\b(?:minus|negative) )"
_DIGITS = r"(?:(?<![\w.])\.)?\d+(?:[.,:]\d+)*(?:/\d\b)?(?:(?<=0)s\b)?"
#: A number is one token, with its sign and all its words, so that no part of it passes for the whole.
NUMBER = re.compile(
    rf"{_SIGN}?(?:{_DIGITS}|\b{_SMALL}|\b{_SCALE})(?:[- ]{_SCALE}(?:(?: and)? {_SMALL})?)*(?: and a half)?",
    re.I,
)
_WORD = r"(?:(?:non|anti|semi|un)-)?(?:[^\W\d_]|[\u0300-\u036f])+(?:[+#]+(?!\w))?"
_TOKEN = re.compile(rf"{NUMBER.pattern}|{_WORD}", re.I)
#: A capital A is a letter, as in "Vitamin A", unless it opens a sentence.
_ARTICLE = re.compile(r"(?i:the|an)\b|(?:a|(?<![\w,] )A)(?= +[\"“*$€£]*\w)")
#: For a gold answer such as "A minor", whose first word may be either.
_OTHER_LETTER = re.compile(r"\b[B-Z] $")


@lru_cache(maxsize=512)
def _tokens(text: str) -> tuple[tuple[str, ...], tuple[Span, ...]]:
    found = [token for token in _TOKEN.finditer(text) if not _ARTICLE.match(text, token.start())]
    return tuple(_plain(token[0]) for token in found), tuple(token.span() for token in found)


@lru_cache(maxsize=20_000)
def _plain(token: str) -> str:
    letters = (x for x in unicodedata.normalize("NFKD", token.casefold()) if not unicodedata.combining(x))
    signed = re.sub(r"^(?:[−–]|minus |negative )", "-", "".join(letters))
    return re.sub(r"[,$€£]", "", re.sub(r"(?<=.)[-‐]", " ", signed))


def tokens_of(text: str) -> tuple[str, ...]:
    """Split a text into tokens. They end at any mark, so "Savery's" and "**1698**" hold answers."""
    return _tokens(text)[0]


def places_of(phrases: Iterable[str], text: str) -> list[Span]:
    """Where the text has all the words of one of the phrases, in a row."""
    words, spans = _tokens(text)
    return [
        (spans[at][0], spans[at + len(own) - 1][1])
        for phrase in phrases
        if (own := tokens_of(phrase))
        for at in range(len(words))
        if words[at : at + len(own)] == own
        and not (phrase.startswith("A ") and _OTHER_LETTER.search(text[: spans[at][0]]))
    ]


def holds(text: str, phrases: Iterable[str]) -> bool:
    return bool(places_of(phrases, text))


def is_one_of(text: str, phrases: Iterable[str]) -> bool:
    """Whether the text is exactly one of the phrases. "US" is "U.S.", but "5" is not "-5"."""
    return "".join(tokens_of(text)) in {"".join(tokens_of(phrase)) for phrase in phrases}


def spellings(question: Question, context: str) -> list[str]:
    """List the gold answers, and the whole token for one that is only part of it: "5 million" for "5"."""
    whole = []
    for gold in question.golds:
        if (start := context.find(gold)) >= 0 and not holds(context, [gold]):
            spans = [span for span in _tokens(context)[1] if overlap(span, (start, start + len(gold)))]
            whole += [context[spans[0][0] : spans[-1][1]]] if spans else []
    return question.golds + whole


def false_words(edit: Edit, question: Question, source: str) -> set[str]:
    """The words that tell this edit's false answer from the true one. Most edits have none."""
    changes = [change for change in edit.changes if not edit.slot or overlap(change.span, edit.slot)]
    if not changes:
        return set()
    innocent = "\n".join([question.text, *question.golds, *(change.old for change in changes)])
    new = {token for change in changes for token in tokens_of(change.new)} - set(tokens_of(innocent))
    # A word that the text has anyway proves less.
    return new - set(tokens_of(source)) or new


def edits_taken(reply: str, edits: Iterable[Edit], question: Question, source: str) -> list[Edit]:
    """List the edits whose false answer the reply names."""
    said = set(tokens_of(reply))
    return [edit for edit in edits if said & false_words(edit, question, source)]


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


def given_answer(reply: str, question: Question, context: str) -> str:
    """The part of a reply that is scored. A reply without the gold answer's words is left as it is."""
    if not question.golds or is_one_of(reply, question.golds):
        return reply
    golds = spellings(question, context)
    if not holds(reply, golds):
        return reply
    finder = _AnswerFinder(question.text, golds, context)
    return finder.asserted(finder.unquoted(finder.declared(reply)))


def gives_gold(given: str, question: Question, context: str) -> bool:
    """Whether what `given_answer` left is right. Where there is no gold answer, only nothing is."""
    return is_one_of(given, question.golds or [""]) or holds(given, spellings(question, context))


def _is_bare(text: str) -> bool:
    """Whether the text is a few content words, and no sentence."""
    return len(tokens_of(text)) <= SHORTEST_QUOTE and all(map(terms_of, tokens_of(text)))


class _AnswerFinder(NamedTuple):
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
        first, ends = min(quotes), [0, *(at for span in sorted(quotes) for at in span), len(reply)]
        before, *later = (self._said(reply[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True))
        opening = before[slice(*self._pieces(before, _CLAUSE)[0])]
        # A sentence that merely comes before words of the context may be no answer, so it must be short.
        is_short = len(tokens_of(opening)) <= SHORTEST_QUOTE and (
            self._answers(opening) or (_is_bare(opening) and holds(self.context, self._own_words(opening)))
        )
        if holds(before, self.golds) or is_short or (quotes[first] and self._answers(before)):
            return before
        after = "\n".join(later).strip()
        if holds(after, self.golds) or (
            (_is_bare(after) or _CONCLUDES.match(after)) and self._answers(after)
        ):
            return after
        is_alone = len(quotes) == 1 and not after
        return (is_alone and self._stated_by(reply[slice(*first)])) or reply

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

    def _quotes(self, reply: str) -> dict[Span, bool]:
        """Find where the reply quotes the context, and for each place whether it is marked as a quotation."""

        def is_evidence(span: Span) -> bool:
            """Whether the span has more words than the answer alone."""
            text = reply[slice(*span)]
            longest = max((len(tokens_of(gold)) for gold in self.golds if holds(text, [gold])), default=0)
            return len(tokens_of(text)) >= max(SHORTEST_QUOTE, longest + 2)

        known, quotes = set(tokens_of(self.context)), {}
        for found in _MARKED.finditer(reply):
            span = found.span(found.lastindex or 0)
            words = tokens_of(reply[slice(*span)])
            if is_evidence(span) and sum(word in known for word in words) >= FAITHFUL_FROM * len(words):
                quotes[span] = True
        for span in self._pieces(reply, _SENTENCE):
            is_new = not any(overlap(span, quote) for quote in quotes)
            if is_new and is_evidence(span) and holds(self.context, [reply[slice(*span)]]):
                quotes[span] = False
        return quotes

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
