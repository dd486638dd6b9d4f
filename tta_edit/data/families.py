"""Which contexts belong together: a document, its mutated copies and its near-duplicates."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from tta_edit.data.cells import as_text, is_blank
from tta_edit.data.columns import find_name
from tta_edit.data.ids import COPY_SUFFIX
from tta_edit.data.records import Record

DOCUMENT_NAMES = ("document_id", "doc_id", "article_id", "title", "document_title", "article_title", "url")
NO_TITLE = ("untitled", "none", "null", "n/a", "unknown")
#: A context is compared with this many earlier ones for each of its phrases, which keeps the time linear.
MOST_HOLDERS = 30


class Families:
    """Union-find."""

    def __init__(self) -> None:
        self.parents: dict[Hashable, Hashable] = {}

    def find(self, item: Hashable) -> Hashable:
        parents = self.parents
        while parents.setdefault(item, item) != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def join(self, first: Hashable, second: Hashable) -> None:
        self.parents[self.find(first)] = self.find(second)


def find_families(
    records: Sequence[Record], document_column: str | None, by_document: bool, similarity: float
) -> Families:
    """The families of the records' contexts."""
    families = Families()
    ids = [(record.context, entry.question.id) for record in records for entry in record.entries]
    # Ids link only where there are copies: a file may well number each document's questions from 1.
    sources = {COPY_SUFFIX.sub("", name) for _, name in ids if COPY_SUFFIX.search(name)}
    for context, name in ids:
        if (source := COPY_SUFFIX.sub("", name)) in sources:
            families.join(context, ("id", source))
    for record in records if by_document else ():
        if document := document_of(record, document_column):
            families.join(record.context, ("document", document))
    for first, second in near_duplicates(
        list(dict.fromkeys(record.context for record in records)), similarity
    ):
        families.join(first, second)
    return families


def document_of(record: Record, column: str | None) -> Hashable:
    article = record.article.fields if record.article else {}
    own = next(entry.fields for entry in record.entries if not entry.problem)
    levels = (own, record.paragraph or {}, article)
    found = [
        fields[name]
        for wanted in ([column] if column else DOCUMENT_NAMES)
        for fields in levels
        if (name := find_name(fields, wanted))
    ]
    for value in found:
        name = unicodedata.normalize("NFKC", as_text(value)).strip().casefold()
        if not is_blank(value) and name not in NO_TITLE:
            return name
    return None if found or column else record.article


def phrases_of(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


def near_duplicates(texts: list[str], similarity: float) -> Iterator[tuple[str, str]]:
    """Pairs in which this share of the shorter text's three-word phrases is in the other."""
    holders: dict[int, list[int]] = defaultdict(list)
    sizes: list[int] = []
    for index, text in enumerate(texts):
        phrases = [holders[hash(phrase)] for phrase in phrases_of(text)]
        sizes.append(len(phrases))
        for other, shared in Counter(other for earlier in phrases for other in earlier).items():
            if shared >= similarity * min(sizes[index], sizes[other]):
                yield text, texts[other]
        for earlier in phrases:
            if len(earlier) < MOST_HOLDERS:
                earlier.append(index)
