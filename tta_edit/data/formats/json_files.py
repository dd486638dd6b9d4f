"""JSON and JSON Lines. Either may hold articles, paragraphs or flat rows."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby
from pathlib import Path
from typing import IO, Any

from tta_edit.data.formats.streams import MOST_LINE, check_fits_memory, numbered_lines, open_text, suffix_of
from tta_edit.data.options import ReadOptions
from tta_edit.data.records import Article, Layout, Record, Row
from tta_edit.data.rows.cells import MOST_DEPTH, Fields, without
from tta_edit.data.rows.columns import USUAL_NAMES, find_name
from tta_edit.errors import InputError

#: Holds the key of a DROP passage while it is a row, under the name that Hugging Face's copy gives it.
KEY = "section_id"


def read_json(path: Path, size: int, options: ReadOptions) -> tuple[Layout, Iterator[Row]]:
    if holds_lines(path, options):
        items = ((n, loads(line, path, n)) for n, line in numbered_lines(path, options.encoding))
        first = next(items)
        header = first[1] if list(first[1]) == ["header"] else None
        rest = items if header else chain([first], items)
        rows = (row for n, item in rest for row in rows_in(item, n, f"line {n}"))
        return Layout("lines", envelope=header), rows
    check_fits_memory(path, size)
    with open_text(path, options.encoding) as stream:
        document = loads(stream.read(), path)
    if is_keyed(document):  # One object, which is written back as one line.
        return Layout("lines"), rows_in(document, 1, "object 1")
    envelope = None
    if isinstance(document, dict) and "data" in document:
        envelope, document = {**document, "data": None}, document["data"]
    if noun_for(document) != "row":  # Tools that convert from XML leave out a list of one.
        document = [document]
    if not isinstance(document, list):
        raise InputError(f'{path}: there is no "data" list in it: give SQuAD JSON, or a list of rows')
    return Layout("json", envelope=envelope), rows_of(document)


def holds_lines(path: Path, options: ReadOptions) -> bool:
    """The name does not tell: `datasets` writes JSON Lines to files named .json."""
    with open_text(path, options.encoding) as stream:
        lines = iter(lambda: stream.readline(MOST_LINE), "")
        first = next((line.strip() for line in lines if not line.isspace()), "")
    if not first.startswith("{") or first == "{":
        return False
    try:
        data = json.loads(first).get("data")
        return not isinstance(data, list) and noun_for(data) == "row"
    except (ValueError, RecursionError):
        return suffix_of(path) != ".json"


def loads(text: str, path: Path, line: int | None = None) -> Any:
    place = f"{path}, line {line}" if line else str(path)
    try:
        value = json.loads(text)
        if text.count("[") + text.count("{") > MOST_DEPTH and is_too_deep(value):
            raise RecursionError
    except json.JSONDecodeError as error:
        place = f"{path}, line {line or error.lineno}, column {error.pos + 1 if line else error.colno}"
        near = text[max(error.pos - 12, 0) : error.pos + 12]
        raise InputError(f"{place}: not valid JSON near {near!r} ({error.msg}): correct it") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested over {MOST_DEPTH} levels deep: flatten it") from None
    except ValueError:
        raise InputError(f"{place}: a number has thousands of digits: write it as text") from None
    return value


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MOST_DEPTH):
        children = chain.from_iterable(x.values() if isinstance(x, dict) else x for x in level)
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def noun_for(item: Any) -> str:
    fields = item if isinstance(item, dict) else {}
    # Beside a question, `paragraphs` are its passages.
    is_article = "paragraphs" in fields and not find_name(fields, *USUAL_NAMES["question"])
    return "article" if is_article else "paragraph" if "qas" in fields else "row"


def is_keyed(item: Any) -> bool:
    """DROP holds its passages in one object, by their ids."""
    values = item.values() if isinstance(item, dict) else ()
    return bool(values) and all(isinstance(x, dict) and "qa_pairs" in x for x in values)


def keyed(passages: Iterable[Fields]) -> Fields:
    """Passages by their ids again. An edited one gets an id of its own."""
    found: Fields = {}
    for fields in passages:
        keys = chain([fields[KEY]], (f"{fields[KEY]}-tta{number}" for number in count(1)))
        found[next(key for key in keys if key not in found)] = without(fields, KEY)
    return found


def rows_of(items: Iterable[Any]) -> Iterator[Row]:
    return (row for n, item in enumerate(items, 1) for row in rows_in(item, n, f"{noun_for(item)} {n}"))


def rows_in(item: Any, number: int, place: str) -> Iterator[Row]:
    """The paragraphs of an article, or else the item itself."""
    if isinstance(item, dict) and noun_for(item.get("paragraphs")) == "paragraph":
        item = {**item, "paragraphs": [item["paragraphs"]]}
    if is_keyed(item):
        for key, paragraph in item.items():
            yield Row({**paragraph, KEY: key}, f"{place}, passage {key!r:.60}", Article(number, {}, True))
    elif noun_for(item) == "article" and isinstance(item["paragraphs"], list) and item["paragraphs"]:
        article = Article(number, {**item, "paragraphs": None})
        for n, paragraph in enumerate(item["paragraphs"], 1):
            yield Row(paragraph, f"{place}, paragraph {n}", article)
    else:
        yield Row(item, place)


def items_of(records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for article, group in groupby(records, key=lambda record: record.article):
        items = (record.to_fields() for record in group)
        if article is None:
            yield from items
        else:
            yield keyed(items) if article.is_keyed else {**article.fields, "paragraphs": list(items)}


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def json_line(value: Any) -> bytes:
    # Half of a UTF-16 pair in an extra field goes back as the escape that it came as.
    return to_json(value).encode(errors="backslashreplace") + b"\n"


def write_json(stream: IO[bytes], layout: Layout, records: Iterable[Record]) -> None:
    envelope, items = layout.envelope, items_of(records)
    if layout.kind == "lines":
        stream.writelines(map(json_line, chain([envelope] if envelope else [], items)))
    else:
        stream.write(json_line(list(items) if envelope is None else {**envelope, "data": list(items)}))
