"""Finding an answer in its context when its offset is wrong or missing, without guessing."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from tta_edit.data.rows.cells import BadRow
from tta_edit.data.rows.columns import shorten
from tta_edit.edits.joined import passage_spans
from tta_edit.labels.examples import Answer

#: These answer a question without quoting the context, even where it has the same word.
YES_OR_NO = ("yes", "no", "true", "false")
MOST_DRIFT = 30
MOST_OCCURRENCES = 200


def locate(context: str, text: str, start: int | None) -> Answer:
    """Find the answer `text`, whose row puts it at `start`. It raises `BadRow` if the place is unclear."""
    if start is not None:
        there = context[start : start + len(text)]
        if there == text or (start > 0 and there.casefold() == text.casefold()):
            return Answer(there, start)
    found = occurrences(context, text, spaced) or occurrences(context, text, tokenised)
    words = [answer for answer in found if is_whole(context, answer)]
    is_complete = len(found) < MOST_OCCURRENCES
    if start and is_complete:  # Some tools write 0 for "unknown".
        meant = recounted(context, found, start) or nearest(words, start) or nearest(found, start)
        if meant:
            return meant
    if is_yes_or_no(text):
        fault = "is no span: if it quotes the context, give its answer_start; if not, pass --free-form"
    elif not found:
        fault = "is not in its context: copy it from the context exactly, or pass --free-form"
    elif len(words) == 1 and is_complete:
        return words[0]
    else:
        where = "more than once in its context" if words else "only inside a longer word"
        fault = f"occurs {where}: give its right offset in answer_start"
    raise BadRow(f"the answer {shorten(text)} {fault}")


def is_yes_or_no(text: str) -> bool:
    return text.strip(" .!").casefold() in YES_OR_NO


def everywhere(context: str, text: str) -> list[Answer]:
    """Each place where a passage has the answer, also with the capital that opens a sentence."""
    spellings = () if is_yes_or_no(text) else dict.fromkeys([text, text[:1].upper() + text[1:]])
    found = (
        Answer(one.text, start + one.start)
        for start, end in passage_spans(context)
        for spelling in spellings
        for one in occurrences(context[start:end], spelling, spaced)
    )
    return [answer for answer in found if is_whole(context, answer)]


def spaced(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def tokenised(text: str) -> str:
    """A tokeniser puts spaces around punctuation, as in "great !" and "did n't"."""
    tokens = re.findall(r"\w+|\S", re.sub(r"\s(?=n['’]t\b)", "", text))
    gaps = (r"\s+" if (a[-1] + b[0]).isalnum() else r"\s*" for a, b in pairwise(tokens))
    return "".join(gap + re.escape(token) for gap, token in zip(["", *gaps], tokens, strict=True))


def occurrences(context: str, text: str, as_pattern: Callable[[str], str]) -> list[Answer]:
    """Where `text` stands, whatever the kind of white space and however its accents are stored."""
    forms = dict.fromkeys([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)])
    pattern = "|".join(map(as_pattern, forms))
    matches = islice(re.finditer(f"(?=({pattern}))", context), MOST_OCCURRENCES)
    return [Answer(match[1], match.start()) for match in matches]


def is_whole(context: str, answer: Answer) -> bool:
    """Whether the answer cuts no word in two, as "No" does in "Norway"."""
    return not any(cuts_word(context, edge) for edge in answer.span)


def cuts_word(context: str, edge: int) -> bool:
    return bool(edge and re.fullmatch(r"[^\W_]{2}", context[edge - 1 : edge + 1]))


def recounted(context: str, found: list[Answer], start: int) -> Answer | None:
    """The one occurrence that is at `start` when characters or line ends are counted another way."""
    matches = [answer for answer in found if start in lengths_of(context[: answer.start])]
    return matches[0] if len(matches) == 1 else None


def lengths_of(text: str) -> Iterator[int]:
    """The length in characters, UTF-16 units and bytes, and with accents and line ends stored either way."""
    short = text.replace("\r\n", "\n")
    for spelling in (text, short, short.replace("\n", "\r\n")):
        yield from (len(spelling), len(spelling.encode("utf-16-le")) // 2, len(spelling.encode()))
        yield from (len(unicodedata.normalize(form, spelling)) for form in ("NFC", "NFD"))


def nearest(found: list[Answer], start: int) -> Answer | None:
    """The occurrence close to `start`, if all others are much further. Drift grows along the text."""
    ranked = sorted(found, key=lambda answer: abs(answer.start - start))
    distances = [abs(answer.start - start) for answer in ranked]
    if not ranked or distances[0] > min(2 + start // 30, MOST_DRIFT):
        return None
    return ranked[0] if all(other >= 4 * distances[0] for other in distances[1:]) else None
