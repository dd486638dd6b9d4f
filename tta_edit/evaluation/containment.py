"""Whether a reply holds the gold answer, or a distractor's false one, among any other words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tta_edit.edits.edit import Edit, Span, overlap
from tta_edit.labels.examples import Question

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
