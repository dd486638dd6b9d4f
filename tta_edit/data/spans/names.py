"""What a field's name says about the numbers in it."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

from tta_edit.data.rows.columns import find_name, plain


class Hint(Enum):
    OTHER_TEXT = auto()
    MEASURE = auto()
    #: Offsets that count something other than characters.
    UNITS = auto()
    #: Mostly where the context stands in its document, which no edit changes.
    CONTAINER = auto()
    CHARACTERS = auto()
    STRETCH = auto()
    OFFSET = auto()
    NONE = auto()


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words.replace(' ', '|')})s?(?![a-z])")


#: The first that a name matches counts.
HINTS = {
    Hint.OTHER_TEXT: any_of("question query title caption subtitle summary prompt"),
    Hint.CHARACTERS: any_of("char character"),
    Hint.MEASURE: any_of(
        "year yr date day week month quarter season century era age time timestamp ts hour minute min "
        "second sec ms millisecond duration utc tz timezone frame audio video clip page line row col column "
        "chapter verse x y lat lon bbox box pixel size shape count score rating vote price cost salary "
        "km mile life version epoch step id choice option"
    ),
    Hint.UNITS: any_of("token tok word wordpiece subword byte utf"),
    Hint.CONTAINER: any_of("context paragraph passage chunk doc document article file"),
    Hint.STRETCH: any_of(
        "answer ans evidence entity entities ent ner mention rationale highlight annotation quote "
        "support supporting citation sentence sent"
    ),
    Hint.OFFSET: any_of("span offset position pos index indices idx"),
}
START, END = any_of("start starting begin beginning"), any_of("end ending stop")
OFFSET, PLACE = any_of("offset"), any_of("position pos loc location index indices idx")
LENGTH, SPAN = any_of("length len"), any_of("span offset")
#: Words that say which number of a span a field holds, and not which span.
FILLER = any_of("start begin end stop from to first last offset char character span position pos index idx")
#: How the name of a start becomes that of its end, or of its length.
PARTNERS = (
    ("start|begin", ("end", "stop", "finish", "length", "len")),
    ("beginning", ("end", "ending")),
    (r"_?(?:start|begin)(?:_(?:char|offset|index|idx|pos))?$", ("_end", "_length", "_len")),
    (r"(?<![a-z])from(?![a-z])", ("to",)),
    (r"(?<![a-z])first(?![a-z])", ("last",)),
    ("offset", ("end", "end_offset", "offset_end", "length", "len")),
    ("^[sb]$", ("e",)),
)


@lru_cache(maxsize=1024)
def hint_of(names: tuple[str, ...]) -> Hint:
    """`names` are a field's own and those of the fields around it."""
    words = " ".join(map(plain, names))
    return next((hint for hint, pattern in HINTS.items() if pattern.search(words)), Hint.NONE)


@lru_cache(maxsize=1024)
def partner_names(start: str) -> tuple[str, ...]:
    name = plain(start)
    return tuple(
        re.sub(old, new, name, count=1) for old, news in PARTNERS if re.search(old, name) for new in news
    )


def partner_of(start: str, names: Iterable[str]) -> str | None:
    """The field that holds the end, or the length, of the span that begins at the field `start`."""
    return find_name((name for name in names if name != start), *partner_names(start))


@lru_cache(maxsize=1024)
def stem_of(name: str) -> str:
    """`evidence_start_char` is about `evidence`."""
    return plain(FILLER.sub("", plain(name)))


def text_names(start: str) -> tuple[str, ...]:
    """Where the words of a span would be."""
    if stem := stem_of(start):
        return (stem, f"{stem}s", f"{stem}_text", f"{stem}_texts", *(["text"] if stem == "answer" else []))
    return ("text", "texts", "span_text", "quote", "mention", "surface", "word", "token", "tokens", "value")
