"""Which contexts belong together: a document, its mutated copies and its near-duplicates."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from tta_edit.data.ids import find_originals
from tta_edit.data.records import Record
from tta_edit.data.rows.cells import as_text, is_blank
from tta_edit.data.rows.columns import find_name, plain

#: The fields that name a document, by what they hold. Document 3 has nothing to do with article 3.
DOCUMENT_FIELDS = {
    "document": ("document_id", "doc_id"),
    "article": ("article_id",),
    "title": ("title", "document_title"),
    "url": ("url", "document_url"),
}
#: A change of layout puts one of these before a name that is taken.
LEVELS = ("", "paragraph_", "article_")
#: What a change of layout calls an untitled article that holds the whole file.
ONLY_ARTICLE = ("article", "article-1")
NO_TITLE = ("untitled", "none", "null", "n/a", "unknown")
#: Unless the user says, near-duplicates share this much of their three-word phrases.
SIMILARITY = 0.3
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
    """The families of the records, each of which goes by its index."""
    families = Families()
    asked = [(index, entry.question) for index, record in enumerate(records) for entry in record.entries]
    originals = find_originals(question for _, question in asked)
    # Ids link only where there are copies: a file may well number each document's questions from 1.
    sources = set(originals.values())
    for index, question in asked:
        if (source := originals.get(question.id, question.id)) in sources:
            families.join(index, ("id", source))
    by_article = by_document and not document_column and not is_one_heap(records)
    documents = [documents_of(record, document_column) if by_document else set() for record in records]
    heap = {ONLY_ARTICLE} if all(ONLY_ARTICLE in names for names in documents) else set()
    for index, record in enumerate(records):
        for link in documents[index] - heap:
            families.join(index, link)
        if by_article and record.article:
            families.join(index, record.article)
        if record.context:
            families.join(index, record.context)
    contexts = list(dict.fromkeys(record.context for record in records if record.context))
    for first, second in near_duplicates(contexts, similarity):
        families.join(first, second)
    return families


def is_one_heap(records: Sequence[Record]) -> bool:
    """Whether all is in one article with a placeholder for a title, as rows without titles are written."""
    articles = {record.article for record in records}
    if len(articles) != 1 or (article := articles.pop()) is None:
        return False
    title = find_name(article.fields, "title")
    return title is not None and not document_name(article.fields[title])


def documents_of(record: Record, column: str | None) -> set[tuple[str, str]]:
    """Every name that the record gives a document, each with its sort."""
    levels = [entry.fields for entry in record.entries if not entry.problem]
    levels += [record.paragraph or {}, record.article.fields if record.article else {}]
    return {
        (sort, name)
        for fields in levels
        for sort, key in document_fields(tuple(fields), column)
        if (name := document_name(fields[key]))
    }


@lru_cache(maxsize=256)
def document_fields(names: tuple[str, ...], column: str | None) -> list[tuple[str, str]]:
    if column:
        return [("document", name)] if (name := find_name(names, column)) else []
    sorts = {level + x: sort for sort, usual in DOCUMENT_FIELDS.items() for x in usual for level in LEVELS}
    return [(sorts[plain(name)], name) for name in names if plain(name) in sorts]


def document_name(value: Any) -> str | None:
    name = "" if is_blank(value) else unicodedata.normalize("NFKC", as_text(value)).strip().casefold()
    return name if name and name not in NO_TITLE else None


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
