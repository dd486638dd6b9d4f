"""A context that is a list of passages: from its cell to one text, and from an edited text back to the cell.

Whatever the shape, a passage is an optional title with a text, or with a list of sentences.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from tta_edit.data.rows.cells import Address, BadRow, addressed, as_text, decode, is_blank, with_changes
from tta_edit.data.rows.columns import PASSAGE_NAMES, RETRIEVED_NAMES, find_name, shorten
from tta_edit.edits.edit import Span
from tta_edit.edits.joined import PASSAGE_END, TITLE_END
from tta_edit.edits.mutation import Mutation

TEXT_NAMES = ("text", "sentences", "content", "page_content", "passage", "passage_text", "paragraph_text")
#: DeepEval joins passages with a bar. A table's bars have spaces beside them, or stand between few words.
_BAR = re.compile(r"(?<=[^\s|])\|(?=[^\s|])")
_BAR_AFTER_SENTENCE = re.compile(r"""[.!?]["”'’)\]]*\|\S""")
_FEWEST_WORDS = 3
_OPENS_LIST = re.compile(r"""\s*\[[\s\[{]*['"]""")


class Passages(NamedTuple):
    cell: Any
    text: str
    #: Each text of the cell that is not blank, with where its words are in `text`.
    parts: dict[Address, tuple[str, Span]]

    @property
    def gaps(self) -> list[Span]:
        """What lies before, between and after the parts: titles, marks and spaces."""
        edges = [(0, 0), *(span for _, span in self.parts.values()), (len(self.text), 0)]
        return [(before[1], after[0]) for before, after in pairwise(edges)]

    @property
    def sentence_gaps(self) -> list[Span]:
        """No words may cross these, so that a sentence's number still names the same sentence."""
        return [gap for gap in self.gaps[1:-1] if PASSAGE_END not in self.text[slice(*gap)]]

    def edited(self, mutation: Mutation) -> Any:
        """The cell with the mutation's words. An added sentence joins the part that it touches."""
        gaps = [mutation.map_span(*gap) if gap[1] else gap for gap in self.gaps]
        changes = {}
        for (address, (old, _)), (before, after) in zip(self.parts.items(), pairwise(gaps), strict=True):
            if before is None or after is None:
                raise RuntimeError("an edit crossed from one passage or sentence to another")
            if (words := mutation.text[before[1] : after[0]]) != old.strip():
                changes[address] = old.replace(old.strip(), words)
        if is_barred(self.cell):
            return "|".join(with_changes(_BAR.split(self.cell), changes))
        return with_changes(self.cell, changes)


def is_barred(cell: Any) -> bool:
    return isinstance(cell, str) and isinstance(decode(cell), str)


def as_listed(cell: Any) -> Any:
    return _BAR.split(cell) if is_barred(cell) else decode(cell)


def is_list_of_passages(cell: Any, column: str, has_offsets: bool) -> bool:
    """Offsets count a text's bars, so a text that has offsets is never cut at them."""
    is_named = find_name([column], "contexts", *PASSAGE_NAMES) is not None
    if is_barred(cell):
        if has_offsets:
            return False
        if is_named and _OPENS_LIST.match(cell):
            raise BadRow(f"the context {shorten(cell)} is a list cut short or misquoted: export it again")
        is_prose = all(len(text.split()) >= _FEWEST_WORDS for text in _BAR.split(cell))
        return is_prose and bool(find_name([column], *RETRIEVED_NAMES) or _BAR_AFTER_SENTENCE.search(cell))
    if isinstance(cell, str) and not is_named:
        try:
            joined(cell)
        except BadRow:  # It is a document that happens to be JSON.
            return False
    return isinstance(decode(cell), list | dict)


def joined(cell: Any) -> Passages:
    text, parts = "", {}
    for title, address, body in _passages(as_listed(cell)):
        opening = own = "" if is_blank(title) else as_text(title) + TITLE_END
        for at, sentence in addressed(_unwrapped(body), *address):
            if not isinstance(sentence, str):
                raise _unknown(body)
            if sentence.strip():
                own += " " * bool(own[-1:].strip() and sentence[0].strip())
                start = len(text) + len(own) + len(sentence) - len(sentence.lstrip())
                parts[at] = sentence, (start, start + len(sentence.strip()))
            own += sentence
        if PASSAGE_END in own or own.count(TITLE_END) > bool(opening):
            raise BadRow("a passage has the control character U+001E or U+001F at a line's end: remove it")
        text += own + PASSAGE_END
    return Passages(cell, text, parts)


def _passages(value: Any) -> Iterator[tuple[Any, Address, Any]]:
    """Each one's title, and the address and the value of its text or its sentences."""
    if isinstance(value, dict):  # Parallel lists.
        name = find_name(value, *TEXT_NAMES)
        if not isinstance(texts := decode(value.get(name)), list):
            raise _unknown(value)
        titles = decode(value.get(find_name(value, "title", "titles"), [None] * len(texts)))
        if not isinstance(titles, list) or len(titles) != len(texts):
            raise BadRow(f"the context does not have one title for each of {len(texts)} passages: match them")
        yield from ((titles[n], (name, n), text) for n, text in enumerate(texts))
        return
    for n, item in enumerate(map(_unwrapped, value)):
        if isinstance(item, dict) and (name := find_name(item, *TEXT_NAMES)):
            yield item.get(find_name(item, "title")), (n, name), item[name]
        elif isinstance(item, list) and len(item) == 2 and isinstance(_unwrapped(item[1]), list):
            yield item[0], (n, 1), item[1]
        elif isinstance(item, list):
            raise _unknown(item)
        else:
            yield None, (n,), item


def _unwrapped(item: Any) -> Any:
    """A tuple or an array as a list, and a missing value as an empty text. A passage such as "[1]" stays."""
    return item if isinstance(item, str) else "" if is_blank(item) else decode(item)


def _unknown(found: Any) -> BadRow:
    what = shorten(found)
    if isinstance(found, dict):
        what = f"an object with the fields {', '.join(map(shorten, found)) or 'none'}"
    return BadRow(
        f"the context is not text, nor passages that we know, since it has {what}: "
        'write a list of texts, of {"title": ..., "text": ...} or of [title, [sentences]]'
    )
