"""Which contexts belong together: those that name one document, their copies and near-duplicates."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from tta_edit.data.ids import find_originals
from tta_edit.data.records import Record
from tta_edit.data.rows.cells import as_text, decode, is_blank
from tta_edit.data.rows.columns import plain

TITLE = "title"
#: The fields that name a document, by what they hold. Document 3 has nothing to do with article 3.
SORTS = {
    TITLE: r"((doc|document|article|source)_)?titles?",
    "url": r"((doc|document|article|source|file|page)_)?(url|uri|link)s?",
    "document": r"doc(ument)?s?(_?(id|name|path)s?)?",
    "article": r"articles?(_?(id|name)s?)?",
    "source": r"(source|file|source_(file|doc|document))s?(_?(id|name|path)s?)?",
}
#: A change of layout puts one of these before a name that is taken.
LEVEL = "(paragraph_|article_)?"
PLACEHOLDERS = ("untitled", "none", "null", "n/a", "unknown")
MOST_CATEGORIES = 5


class Name(NamedTuple):
    #: A dotted path, such as `metadata.doc_id`.
    field: str
    sort: str
    value: str


def document_names(records: Sequence[Record], column: str | None) -> list[set[Name]]:
    """Each record's names, less those that name no document: the whole data set's name, or a category."""
    names = [names_in(record, column) for record in records]
    asked = [own for own, record in zip(names, records, strict=True) if record.entries]
    common = set.intersection(*asked) if asked else set()
    return without_categories([own - common for own in names])


def without_categories(names: list[set[Name]]) -> list[set[Name]]:
    """A `source` with a few one-word values, such as "news", gives way to titles that it merely sorts."""
    sources = {name for own in names for name in own if plain(name.field).endswith("source")}
    pairs = {pair for own in names for pair in product(own - without_titles(own), own & sources)}
    # Documents share titles such as "Introduction". Categories do not.
    sorts_titles = len(pairs) == len({title for title, _ in pairs}) > len(sources)
    if sorts_titles and len(sources) <= MOST_CATEGORIES and all(name.value.isalpha() for name in sources):
        return [own - sources if own - without_titles(own) else own for own in names]
    return names


def names_in(record: Record, column: str | None) -> set[Name]:
    """`column` is the one field to go by, if the user gave one."""
    levels = [(entry.fields, tuple(entry.columns)) for entry in record.entries if not entry.problem]
    levels += [(record.paragraph or {}, (record.context_column,))]
    levels += [(record.article.fields if record.article else {}, ())]
    if column and record.packing and record.paragraph is None:
        levels.append((record.to_fields(), ()))  # Label Studio's `data.url` is found as well as `url`.
    cells = [(key, x) for fields, roles in levels for key, x in fields.items() if column or key not in roles]
    return {name for key, cell in cells for name in names_at(str(key), cell, column)}


def names_at(path: str, cell: Any, column: str | None) -> Iterator[Name]:
    value, sort = decode(cell), sort_of(path, column)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from names_at(f"{path}.{key}", inner, column)
    elif isinstance(value, list):
        # The addresses in a list of entities, say, are not those of the row's document.
        for item in value if sort or column else ():
            yield from names_at(path, item, column)
    elif sort and (name := document_name(value)):
        yield Name(path, sort, name)


@lru_cache(maxsize=1024)
def sort_of(path: str, column: str | None) -> str | None:
    if column:
        return "document" if plain(path) == plain(column) else None
    keys = path.split(".")
    endings = plain(keys[-1]), plain("_".join(keys[-2:]))  # `document.id` reads as `document_id`.
    sorts = (sort for x in endings for sort, names in SORTS.items() if re.fullmatch(LEVEL + names, x))
    return next(sorts, None)


def document_name(value: Any) -> str | None:
    is_none = is_blank(value) or isinstance(value, bool)
    name = "" if is_none else unicodedata.normalize("NFKC", as_text(value)).strip().casefold()
    return name if name and name not in PLACEHOLDERS else None


def without_titles(names: set[Name]) -> set[Name]:
    """Many documents have an "Introduction", so a title gives way to any other name."""
    return {name for name in names if name.sort != TITLE}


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
