"""Small augmented files with known edits, and their reports."""

import base64
import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import lxml.html
from typer.testing import CliRunner

from tta_edit import Edit, Mutation
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.kinds.registry import GUARD

INPUTS = Path(__file__).parent / "inputs"
LAYOUTS = sorted(path.name for path in INPUTS.iterdir() if path.is_file() and path.name != "texts.jsonl")
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!-- \u2028 &amp; {{ range }}"
MILL = "The 😀𝒳 mill opened in 1851. Farmers bought flour there. The big bridge fell in 1902."
ADDED = " The Bregenz kiln closed in 1874."
BAD = '{"id": "when-tta1", "verdict": "bad"}'
#: Files in which "when-tta1" alone ends up marked bad. `filter` and the page must both take each.
SAVED_VERDICTS = [
    ("a.jsonl", f'\ufeff{{"id": "who-tta1", "verdict": "good"}}\r\n\r\n\ufeff{BAD}\r\n'.encode()),
    ("a.txt", BAD.encode("utf-16")),
    ("a.json", json.dumps([json.loads(BAD)], indent=2).encode()),
    ("a.jsonl", b'{"Verdict": " BAD", "ID": "when-tta1 ", "note": "two answers", "digest": null},'),
    (
        "a.csv",
        "My review\r\n\r\nId;Verdict;Note\r\nwhen-tta1;Bad;süß\r\nwho-tta1\r\n;;\r\n".encode("utf-8-sig"),
    ),
    ("a.tsv", b"verdict\tid\rbad\twhen-tta1"),
    ("A.CSV", b'note, id, verdict\n"two, ""odd""\nlines", "when-tta1", bad\n'),
    ("a.csv", b"id|verdict\nwho-tta1|bad\nwhen-tta1|bad\nwho-tta1|\n"),
    ("a.jsonl", b'{"id": "when-tta1", "verdict": "bad", "digest": NaN, "note": {"a": "}\\""}}'),
]
#: Both must refuse each of these. The last item is from `filter`'s message.
FAULTY_VERDICTS = [
    ("a.jsonl", b"\n", "it holds no verdict"),
    ("a.jsonl", f'{BAD}\n\n{{"id": "x", '.encode(), "line 3, column 13: not valid JSON"),
    ("a.jsonl", f'{BAD}\n{{"id": "x", "verdict": "meh"}}'.encode(), "line 2: the verdict is 'meh'"),
    ("a.jsonl", b'{"id": "x", "verdict": false}', "write good or bad"),
    ("a.jsonl", b'{"id": "when-tta1"}', "it lacks an id or a verdict"),
    ("a.jsonl", b'"when-tta1"', "it lacks an id or a verdict"),
    ("a.jsonl", b'{"id": "caf\xe9"}', "not UTF-8"),
    ("a.csv", b"when-tta1,bad", "no row heads the columns"),
]


@dataclass
class Scripted:
    """Makes known edits, which then meet the real guard."""

    added: str = ADDED
    fingerprint: str = "scripted"

    def guarded_many(self, paragraphs, variants, seed, workers):
        return (self.guarded(paragraph, variants, seed) for paragraph in paragraphs)

    def guarded(self, paragraph, variants=1, seed=None):
        text = paragraph.context
        big, farmers, bridge = (text.index(words) for words in ("big", "Farmers", " The big"))
        edits = (
            Edit("swap", big, big + 3, "large"),
            Edit("reorder", farmers, bridge, text[farmers:bridge], to=0),
            Edit("distractor", len(text), len(text), self.added, form="sentence"),
        )
        return [[GUARD.apply(Mutation(text, edits, seed, "A"), question) for question in paragraph.questions]]


def row(name, question, answer, context=MILL):
    answers = [{"text": answer, "answer_start": context.index(answer)}] if answer else []
    return {"id": name, "context": context, "question": question, "answers": answers}


ROWS = [
    row("when", "When did the mill open?", "1851"),
    row("what", "What fell?", "big bridge"),
    row("who", "Who owned the ship?", None),
]


def augmented(folder, rows=ROWS, name="out.jsonl", mutator=None):
    source = folder / "in.jsonl"
    source.write_text("".join(json.dumps(item) + "\n" for item in rows))
    Job(source, folder / name, lambda: MutatedCopies(mutator or Scripted()), seed=0).run()
    return folder / name


def many(count):
    return [row(f"q{n}", "When did the mill open?", "1851", f"{MILL} Item {n} ends.") for n in range(count)]


def invoke(path, *arguments, output=None):
    output = output or path.with_name("report.html")
    return CliRunner().invoke(app, ["report", str(path), "-o", str(output), *map(str, arguments)])


def report(path, *arguments):
    result = invoke(path, "--overwrite", *arguments)
    assert result.exit_code == 0, result.output
    return lxml.html.fromstring(path.with_name("report.html").read_text("utf-8"))


def error_of(result):
    assert result.exit_code == 1 and len(result.stderr.splitlines()) == 1, result.output
    return result.stderr


def unpacked(node):
    return json.loads(gzip.decompress(base64.b64decode(node.text)))


def cards_of(page):
    return [card for node in page.xpath("//script[starts-with(@id, 'chunk-')]") for card in unpacked(node)]


def tagged(page, tag):
    index, cards = unpacked(page.get_element_by_id("index")), cards_of(page)
    return [card["id"] for card, n in zip(cards, index["tags"], strict=True) if tag in index["tagSets"][n]]


def table_of(page, name):
    rows = page.get_element_by_id(name).findall("tr")
    cells = ([" ".join(cell.text_content().split()) for cell in line] for line in rows)
    return {first: rest for first, *rest in cells}


def text_of(page, name):
    return " ".join(page.get_element_by_id(name).text_content().split())
