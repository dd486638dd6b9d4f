"""The names that rows give their documents: ids, files, addresses and titles, at any depth."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tta_edit.data.records import Record
from tta_edit.data.rows import label_studio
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


class Name(NamedTuple):
    #: A dotted path, such as `metadata.doc_id`.
    field: str
    sort: str
    value: str


def document_names(records: Sequence[Record], column: str | None) -> list[set[Name]]:
    """Each record's names, less those that the whole file has, such as the name of its data set."""
    names = [names_in(record, column) for record in records]
    asked = [own for own, record in zip(names, records, strict=True) if record.entries]
    common = set.intersection(*asked) if asked else set()
    return [own - common for own in names]


def names_in(record: Record, column: str | None) -> set[Name]:
    """`column` is the one field to go by, if the user gave one."""
    levels = [(entry.fields, tuple(entry.columns)) for entry in record.entries if not entry.problem]
    levels += [(record.paragraph or {}, (record.context_column,))]
    levels += [(record.article.fields if record.article else {}, ())]
    if column and isinstance(record.packing, label_studio.Task):
        levels.append((record.to_fields(), ()))  # So that `data.url` is found as well as `url`.
    return {
        name
        for fields, roles in levels
        for key, value in fields.items()
        if column or key not in roles
        for name in names_at(str(key), value, column)
    }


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
    return next(
        (sort for x in endings for sort, names in SORTS.items() if re.fullmatch(LEVEL + names, x)), None
    )


def document_name(value: Any) -> str | None:
    is_none = is_blank(value) or isinstance(value, bool)
    name = "" if is_none else unicodedata.normalize("NFKC", as_text(value)).strip().casefold()
    return name if name and name not in PLACEHOLDERS else None


def without_titles(names: set[Name]) -> set[Name]:
    """Many documents have an "Introduction", so a title gives way to any other name."""
    return {name for name in names if name.sort != TITLE}
