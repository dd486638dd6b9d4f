import base64
import gzip
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import lxml.html
import pytest
from tiny import tiny_reader
from typer.testing import CliRunner

from tta_edit import Edit, Mutation
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.data.edit_log import mutation_of, read_log
from tta_edit.data.log_file import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.evaluation.metrics import f1
from tta_edit.guard import guard
from tta_edit.report.comparison import disagreements, loss_tables, question_word
from tta_edit.report.contents import read_contents
from tta_edit.report.curves import MOST_POINTS, read_charts
from tta_edit.report.readings import Readings, Replies, Reply, ask

INPUTS = Path(__file__).parents[1] / "inputs"
LAYOUTS = sorted(path.name for path in INPUTS.iterdir() if path.is_file() and path.name != "texts.jsonl")
MARKUP = "</script><img src=x onerror=\"document.title='ran'\"><!-- \u2028 &amp; {{ 7 * 7 }}"
MILL = "The 😀𝒳 mill opened in 1851. Farmers bought flour there. The big bridge fell in 1902."
ADDED = " The Bregenz kiln closed in 1874."


@dataclass
class Scripted:
    """Makes known edits, which then meet the real guard."""

    added: str = ADDED
    fingerprint: str = "scripted"

    def guarded(self, paragraph, variants=1, seed=None):
        text = paragraph.context
        big, farmers, bridge = (text.index(words) for words in ("big", "Farmers", " The big"))
        edits = (
            Edit("swap", big, big + 3, "large"),
            Edit("reorder", farmers, bridge, text[farmers:bridge], to=0),
            Edit("distractor", len(text), len(text), self.added, form="sentence"),
        )
        return [[guard(Mutation(text, edits, seed, "A"), question) for question in paragraph.questions]]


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


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_shows_each_copy_and_the_counts_that_augment_gave(name, mutator, tmp_path):
    for output, originals in ((name, True), ("out.xlsx", False), ("out.parquet", False), ("o.csv.gz", True)):
        job = Job(INPUTS / name, tmp_path / output, lambda: MutatedCopies(mutator, 2), 0, originals)
        summary, page = job.run(), report(job.output)
        texts = {entry["id"]: mutation_of(entry).text for entry in read_log(job.output)[1] if entry["id"]}
        assert {x["id"]: "".join(run["text"] for run in x["runs"]) for x in cards_of(page)} == texts != {}
        kinds = table_of(page, "by-kind")
        assert {kind: int(kinds[kind][0]) for kind in summary.edits} == summary.edits
        assert all(int(table_of(page, "by-reason")[why][-2]) == n for why, n in summary.removed.items())
        assert all(int(table_of(page, "skipped")[why][0]) == n for why, n in summary.skipped.items())


def test_edits_and_answers_are_marked_and_tagged(tmp_path):
    page = report(augmented(tmp_path))
    when, what, who = cards_of(page)
    assert [run["text"] for run in when["runs"] if run.get("answer")] == ["1851"]
    assert [run["text"] for run in when["runs"] if run.get("moved")] == ["Farmers bought flour there."]
    assert [(run["old"], run["text"]) for run in when["runs"] if "kind" in run] == [
        ("big", "large"),
        ("", ADDED),
    ]
    assert [(edit["old"], edit["reason"]) for edit in what["removed"]] == [("big", "changes the answer")]
    assert who["answers"] == []
    assert tagged(page, "kind:swap:") == ["when-tta1", "who-tta1"]
    assert tagged(page, "guard:changes the answer") == ["what-tta1"]
    filters = page.xpath("//select[@name='kind']/option/@value")[1:]
    assert "kind:distractor:sentence" in filters and all(tagged(page, tag) for tag in filters)


def test_tallies_of_place_and_diversity(tmp_path):
    page = report(augmented(tmp_path, ROWS + many(2)))
    places, diversity = table_of(page, "by-place"), table_of(page, "diversity")
    assert places["sentence"] == ["0%", "0%", "0%", "0%", "100%", "100%", "0%"]
    assert places["reorder"][-2:] == ["0%", "25%"]  # It stood before "big bridge", and after "1851".
    assert diversity["swap"] == ["3", "1", "100%", "big → large 3"]
    assert "kiln closed in 3" in diversity["distractor"][-1]


def test_the_seed_fixes_the_page_and_its_sample(tmp_path):
    path = augmented(tmp_path, many(230))
    first, again, other = (report(path, "--sample", 7, "--seed", seed) for seed in (1, 1, 2))
    assert lxml.html.tostring(first) == lxml.html.tostring(again)
    assert len(tagged(first, "sample")) == 7 and tagged(first, "sample") != tagged(other, "sample")
    assert [card["id"] for card in cards_of(first)] == [f"q{n}-tta1" for n in range(230)]


def test_blank_answers_that_augment_took_as_unanswerable_need_no_flag(tmp_path):
    (tmp_path / "in.csv").write_text(f"id,context,question,answer\nq,{MILL},Who owned the ship?,\n", "utf-8")
    options = ReadOptions(empty_answers="unanswerable")
    Job(
        tmp_path / "in.csv", tmp_path / "out.csv", lambda: MutatedCopies(Scripted()), 0, options=options
    ).run()
    assert [card["answers"] for card in cards_of(report(tmp_path / "out.csv"))] == [[]]


def test_a_file_with_no_copy_says_why(tmp_path):
    page = report(augmented(tmp_path, [row("all", "What?", MILL)], mutator=Scripted(f" {MILL}")))
    assert cards_of(page) == [] and table_of(page, "skipped")["the guard removed every edit"] == ["1"]


@pytest.fixture
def marked_up(tmp_path):
    rows = [row(f"{MARKUP}\ud83d", f"When did the mill open? {MARKUP}", "1851", f"{MILL} {MARKUP}")]
    path = augmented(tmp_path, rows, "<img src=x>.jsonl", Scripted(" <b>Ships</b> sail 😀.", "<img>\ud83d"))
    (tmp_path / "log.jsonl").write_text(json.dumps({"step": 1, f"{MARKUP}/\ud83d/{MARKUP}": 1}) + "\n")
    return report(path, "--run", tmp_path), rows[0]


def test_users_text_stays_text_and_the_page_asks_for_nothing(marked_up):
    page, source = marked_up
    (card,) = cards_of(page)
    assert (card["id"], card["question"]) == (source["id"] + "-tta1", source["question"])
    assert page.findtext(".//h1") == "<img src=x>.jsonl"
    assert not page.xpath("//img | //link | //@src | //@onerror | //@href[not(starts-with(., '#'))]")
    assert not re.search(r"url\(|@import|https?:", page.text_content())


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_the_text_as_it_is(marked_up, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --virtual-time-budget=20000 --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    address, profile = (tmp_path / "report.html").as_uri(), f"--user-data-dir={tmp_path / 'profile'}"
    shown = subprocess.run(["chromium", *flags.split(), profile, address], capture_output=True, timeout=120)
    page = lxml.html.fromstring(shown.stdout.decode(errors="replace"))
    (text,) = page.find_class("edited")
    assert [node.text for node in text.find_class("answer")] == ["1851"]
    for replaced in text.findall(".//del"):
        replaced.drop_tree()
    assert text.text_content() == "".join(run["text"] for run in cards_of(page)[0]["runs"])
    assert MARKUP in text.text_content() and not page.xpath("//img") and page.findtext(".//title") != "ran"


def test_a_missing_foreign_or_damaged_log_is_refused(tmp_path):
    path = augmented(tmp_path)
    log = log_path(path)
    header, *entries = log.read_text("utf-8").splitlines(keepends=True)
    others = {
        "the file lacks the copy 'q0-tta1'": log_path(augmented(tmp_path, many(1), "a.jsonl")).read_bytes(),
        "do not give the context of 'when-tta1'": log.read_bytes().replace(b"large", b"huge"),
        "the log lacks the copy 'what-tta1'": (header + entries[0]).encode(),
        "a line above it is gone": (header + "".join(entries[1:])).encode(),
        "line 2: this is no entry": f"{header}[1]\n".encode(),
    }
    for message, content in others.items():
        log.write_bytes(content)
        assert message in error_of(invoke(path))
    log.unlink()
    assert "there is no edit log" in error_of(invoke(path))
    assert "there is no such file" in error_of(invoke(tmp_path / "typo.json"))
    assert not list(tmp_path.glob("*report.html*"))


def test_inputs_are_never_replaced_and_a_report_only_on_request(tmp_path):
    path = augmented(tmp_path)
    (run_log := tmp_path / "log.jsonl").write_text('{"step": 1, "A/loss": 1}\n')
    for source in (path, log_path(path), run_log):
        assert "is the input" in error_of(invoke(path, "--overwrite", "--run", tmp_path, output=source))
    report(path)
    assert "--overwrite" in error_of(invoke(path))


def test_the_page_is_as_private_as_the_data_and_its_log(tmp_path):
    for name, private in {"a.jsonl": Path, "b.jsonl": log_path}.items():
        path, page = augmented(tmp_path, name=name), tmp_path / f"{name}.html"
        private(path).chmod(0o600)
        assert invoke(path, output=page).exit_code == 0
        assert page.stat().st_mode & 0o777 == 0o600


def test_readers_answer_before_after_and_under_each_kind_alone(tmp_path):
    from tta_edit.models.reader import Item, Reader, ReaderSettings

    reader = Reader(tiny_reader(tmp_path / "reader"), ReaderSettings(abstain="never", precision="fp32"))
    copies = read_contents(augmented(tmp_path)).copies
    replies = ask(reader, copies, range(3)).replies
    assert {n: list(x.alone) for n, x in replies.items()} == {
        0: ["distractor", "reorder", "swap"],
        1: ["distractor", "reorder"],
    }
    contexts = [MILL, copies[0].text, MILL + ADDED, MILL.replace("big", "large")]
    texts = [reading.text for reading in reader.read([Item(ROWS[0]["question"], x) for x in contexts])]
    given = [replies[0].before, replies[0].after, replies[0].alone["distractor"], replies[0].alone["swap"]]
    assert given == [(text, 100 * f1(text, ["1851"])) for text in texts] and len(set(texts)) > 1


def test_readers_reach_the_page_within_the_cap(tmp_path):
    readers = [x for n in (0, 1) for x in ("--reader", tiny_reader(tmp_path / f"reader{n}", seed=n))]
    page = report(augmented(tmp_path, many(12)), *readers, "--max-questions", 5, "--sample", 3)
    assert set(tagged(page, "sample")) < set(tagged(page, "read"))
    assert Counter(all(card["replies"]) for card in cards_of(page)) == {True: 5, False: 7}
    losses = table_of(page, "loss-answerable")
    assert "Reader 1 minus reader 2" in losses and losses["swap alone"][0] == "5"
    assert table_of(page, "disagreement")["when"][0] == "5"


def test_losses_and_disagreements_are_paired(tmp_path):
    copies = read_contents(augmented(tmp_path, ROWS + many(2))).copies
    right, wrong = Reply("", 100), Reply("", 0)
    steady, fooled = Replies(right, right, {"swap": right}), Replies(right, wrong, {"swap": wrong})
    first = Readings("first", True, {0: fooled, 1: Replies(right, right, {}), 2: fooled, 3: steady})
    second = Readings("second", False, {0: steady, 1: Replies(wrong, right, {}), 3: steady})
    losses = {
        (table.reader, table.minus, table.answerable, line.edits): (round(line.loss.mean), line.loss.n)
        for table in loss_tables(copies, [first, second], 0)
        for line in table.rows
    }
    assert losses == {
        (0, None, True, None): (33, 3),
        (0, None, True, "swap"): (50, 2),
        (1, None, True, None): (-33, 3),
        (1, None, True, "swap"): (0, 2),
        (0, 1, True, None): (67, 3),
        (0, 1, True, "swap"): (50, 2),
        (0, None, False, None): (100, 1),
        (0, None, False, "swap"): (100, 1),
    }
    rows = disagreements(copies, [first, second], 0)
    assert [(x.questions, x.after.n, round(x.before.mean), round(x.after.mean), x.wins) for x in rows] == [
        ("all", 3, 33, 33, [0, 1]),
        ("when", 2, 0, 50, [0, 1]),
        ("what", 1, 100, 0, [0, 0]),
    ]
    assert disagreements(copies, [first], 0) == []


def test_a_question_goes_by_its_first_question_word():
    questions = ["In what year, and why?", "To whom?", "How many fell?", "How so?", "The whole show?"]
    assert list(map(question_word, questions)) == ["what", "who", "how many", "how", "other"]


def test_curves_group_whatever_keys_the_log_has(tmp_path):
    keys = "A/loss B/loss A/edits/swap A/edits/insert judge/loss reader1/loss reader2/loss rate".split()
    lines = [
        {"format_version": 1, "step": n, "A/entropy": float("nan")} | dict.fromkeys(keys, n)
        for n in range(500)
    ]
    lines[7]["A/entropy"] = 0.5
    (log := tmp_path / "log.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines) + '{"step": 5')
    charts = {(part, chart.title): chart for part, group in read_charts(log).items() for chart in group}
    assert {name: list(chart.lines) for name, chart in charts.items()} == {
        ("Adversaries", "loss"): ["team A", "team B"],
        ("Adversaries", "edits, team A"): ["insert", "swap"],
        ("Adversaries", "entropy"): ["team A"],
        ("Judge", "loss"): ["judge"],
        ("Readers", "loss"): ["reader1", "reader2"],
        ("Other", "rate"): ["rate"],
    }
    line = charts["Judge", "loss"].lines["judge"]
    assert len(line) == MOST_POINTS and line[0] == (2, 2)
    assert all(
        0 <= at <= 1 for x in charts.values() for y in x.lines.values() for p in y for at in x.place(p)
    )
    assert len(report(augmented(tmp_path), "--run", tmp_path).xpath("//polyline")) == len(keys) + 1


@pytest.mark.parametrize(
    ("content", "message"), [(None, "no log.jsonl"), ("", "no step is logged"), ("[]\n", "line 1: it has no")]
)
def test_a_run_without_a_log_is_refused(content, message, tmp_path):
    if content is not None:
        (tmp_path / "log.jsonl").write_text(content)
    assert message in error_of(invoke(augmented(tmp_path), "--run", tmp_path))
