"""Which contexts belong together: a document, its mutated copies and its near-duplicates."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from tta_edit.data.documents import TITLE, Name, without_titles
from tta_edit.data.ids import find_originals
from tta_edit.data.records import Record

#: Unless the user says, near-duplicates share this much of their three-word phrases.
SIMILARITY = 0.3
#: A context is compared with this many earlier ones for each of its phrases, which keeps the time linear.
MOST_HOLDERS = 30


class Families:
    """Sets that can be joined: `find` gives the same member for all items of one set."""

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
    records: Sequence[Record], documents: Sequence[set[Name]], by_article: bool, similarity: float
) -> Families:
    """The families of the records, each of which goes by its index. `documents` has each one's names."""
    families = Families()
    asked = [(index, entry.question) for index, record in enumerate(records) for entry in record.entries]
    originals = find_originals(question for _, question in asked)
    # Ids link only where there are copies: a file may well number each document's questions from 1.
    sources = set(originals.values())
    for index, question in asked:
        if (source := originals.get(question.id, question.id)) in sources:
            families.join(index, ("id", source))
    join_documents(families, documents)
    # An article that holds the whole file is like a field with one value.
    by_article = by_article and len({record.article for record in records if record.entries}) > 1
    for index, record in enumerate(records):
        if by_article and record.article:
            families.join(index, record.article)
        if record.context:
            families.join(index, record.context)
    contexts = list(dict.fromkeys(record.context for record in records if record.context))
    for first, second in near_duplicates(contexts, similarity):
        families.join(first, second)
    return families


def join_documents(families: Families, documents: Sequence[set[Name]]) -> None:
    for index, names in enumerate(documents):
        for name in without_titles(names) or names:
            families.join(index, (name.sort, name.value))
    # A row that has only a title belongs to the document with that title, if there is just one.
    titled = defaultdict(set)
    for index, names in enumerate(documents):
        if others := without_titles(names):
            for title in names - others:
                titled[TITLE, title.value].add(families.find(index))
    for link, holders in titled.items():
        if len(holders) == 1:
            families.join(link, holders.pop())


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
