import json
import random
import re
from pathlib import Path

import lxml.html
import pytest
from reviewing import (
    ADDED,
    INPUTS,
    LAYOUTS,
    MARKUP,
    MILL,
    ROWS,
    Scripted,
    augmented,
    cards_of,
    error_of,
    invoke,
    many,
    report,
    row,
    table_of,
    tagged,
)

from tta_edit import Edit, Mutation
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.data.edit_log import log_path, mutation_of, read_log
from tta_edit.data.options import ReadOptions
from tta_edit.edits.edit import Run
from tta_edit.labels.examples import Question
from tta_edit.report.contents import Copy
from tta_edit.report.runs import runs
from tta_edit.report.tallies import wording_of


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
    at = next(n for n, run in enumerate(what["runs"]) if "removed" in run)
    assert what["runs"][at - 1] == {"text": "big", "answer": True, "spared": True}
    assert [what["runs"][at]["removed"][x] for x in ("text", "reason")] == ["large", "changes the answer"]
    assert who["answers"] == []
    assert tagged(page, "kind:swap") == ["when-tta1", "who-tta1"]
    assert tagged(page, "guard:changes the answer") == ["what-tta1"]
    filters = page.xpath("//select[@name='kind']/option/@value")[1:]
    assert "distractor: sentence" in filters and all(tagged(page, f"kind:{tag}") for tag in filters)


def shown(edits, removed=()):
    """A copy of MILL on its card: [new], {moved}, ^origin^, <struck out>, ~spared~ and (removed)."""
    text = Mutation(MILL, edits).text
    copy = Copy(Question("q", "Why?"), text, MILL, 0, None, edits, tuple((x, "") for x in removed), "q0")
    parts = []
    for run in runs(copy):
        gone = run.get("old", "").strip() or run.get("dropped")
        part = f"<{gone}>" * bool(gone) + (f"[{run['text']}]" if "kind" in run else run["text"])
        part = f"({run['removed']['text']})" if "removed" in run else part
        part = f"^{run['origin']['words']}^" if "origin" in run else part
        part = f"~{part}~" if "spared" in run else part
        parts.append(f"{{{part}}}" if "moved" in run else part)
    assert "".join(run["text"] for run in runs(copy)) == text
    return "".join(parts).replace("}{", "")


def test_a_fold_shows_what_it_rewrote_and_left_out_and_no_move():
    year, farmers, there, bridge = (MILL.index(x) for x in (". Farmers", "Farmers", " there", " The big"))
    layout = (Run(year, year + 1, ", where"), Run(year + 1, farmers), Run(farmers, farmers + 7, "farmers"))
    layout += (Run(farmers + 7, there), Run(bridge - 1, bridge))
    fold = Edit("insert", farmers, bridge, MILL[farmers:bridge], to=year, form="fold", layout=layout)
    swap = Edit("swap", MILL.index("bought"), MILL.index(" flour"), "got")
    assert "1851<.>[, where] farmers <bought>[got] flour<there>. The" in shown((fold, swap))
    assert "farmers ~bought~(got) flour" in shown((fold,), [swap])


def test_a_move_that_mends_a_capital_is_marked_as_moved_and_not_as_new():
    bridge, year, end = MILL.index("The big"), MILL.index("in 1902"), len(MILL) - 1
    layout = (Run(year, year + 2, "In"), Run(year + 2, end), Run(year - 1, year, ", "))
    layout += (Run(bridge, bridge + 3, "the"), Run(bridge + 3, year - 1))
    move = Edit("reorder", year, end, "in 1902", to=bridge, layout=layout)
    assert shown((move,)).endswith("there. {In 1902}[, ]the big bridge fell^in 1902^.")


def test_a_sentence_leaves_a_mark_where_it_stood_whichever_way_it_went():
    farmers, bridge = MILL.index("Farmers"), MILL.index(" The big")
    words = MILL[farmers:bridge]
    back, forth = (Edit("reorder", farmers, bridge, words, to=to) for to in (0, len(MILL)))
    assert shown((back,)).startswith(f"{{{words}}} The 😀𝒳 mill opened in 1851.^{words}^ The big")
    assert shown((forth,)).endswith(f"1851. ^{words}^The big bridge fell in 1902. {{{words}}}")


@pytest.mark.parametrize("named", ["flour", "flour there."])
def test_an_insert_with_a_layout_shows_its_new_words_and_the_origin_of_what_it_put_off(named):
    flour, there, end = (MILL.index(x) for x in ("flour", " there", " The big"))
    layout = (Run(flour, flour, "something"), Run(there, end), Run(end, end, " That was "))
    layout += (Run(flour, there), Run(end, end, "."))
    defer = Edit("insert", flour, flour + len(named), named, to=end, form="defer", layout=layout)
    assert "bought ^flour^[something] there.[ That was ]{flour}[.] The big" in shown((defer,))
    assert "(something there. That was flour.)" in shown((), [defer])
    assert wording_of(defer, MILL) == "something … that was"


@pytest.mark.parametrize("keeps_stop", [True, False])
def test_last_words_that_go_to_a_new_sentence_have_moved_though_they_pass_no_others(keeps_stop):
    start, end = MILL.index("1851"), MILL.index(". Farmers")
    stops = [Run(end, end + 1), Run(end + 1, end + 1, ".")][:: 1 if keeps_stop else -1]
    layout = (Run(start, start, "some year"), stops[0], Run(end, end, " It was "), Run(start, end), stops[1])
    edit = Edit("distractor", start, end, "1851", to=end + 1, layout=layout)
    assert "in ^1851^some year. It was {1851}. Farmers" in re.sub(r"[][]", "", shown((edit,)))


def test_any_layout_shows_each_word_once_where_it_stood():
    """Without the moved words, and with their origins, a card reads in the order of the source."""
    words = [Run(*match.span()) for match in re.finditer(r"\w+", MILL)]
    for seed in range(100):
        rng = random.Random(seed)
        chosen = words[(first := rng.randrange(len(words) - 6)) : first + rng.randint(2, 6)]
        layout = (x for run in rng.sample(chosen, len(chosen)) for x in (run, Run(run.end, run.end, " ")))
        start, end, _ = chosen[0]
        edit = Edit("distractor", start, end, MILL[start:end], to=chosen[-1].end, layout=tuple(layout))
        assert re.findall(r"\w+", re.sub("{.*?}", " ", shown((edit,)))) == re.findall(r"\w+", MILL)


def test_removed_edits_stand_where_they_would_have():
    farmers, bridge, big = (MILL.index(x) for x in ("Farmers", " The big", "big"))
    move = Edit("reorder", farmers, bridge, MILL[farmers:bridge], to=0)
    first, last = Edit("distractor", 0, 0, "No. "), Edit("distractor", len(MILL), len(MILL), " Yes.")
    text = shown((Edit("swap", big, big + 3, "large"),), [first, move, last])
    assert text.startswith("(No. )The 😀𝒳 mill") and text.endswith("<big>[large] bridge fell in 1902.( Yes.)")
    assert "1851. ~Farmers bought flour there.~(Farmers bought flour there.) The" in text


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


def test_a_missing_foreign_or_damaged_log_is_refused(tmp_path):
    path = augmented(tmp_path)
    log = log_path(path)
    header, *entries = log.read_text("utf-8").splitlines(keepends=True)
    others = {
        "file lacks.*q0-tta1": log_path(augmented(tmp_path, many(1), "a.jsonl")).read_bytes(),
        "context.*when-tta1": log.read_bytes().replace(b"large", b"huge"),
        "log lacks.*what-tta1": (header + entries[0]).encode(),
        "line above": (header + "".join(entries[1:])).encode(),
        "line 2.*entry": f"{header}[1]\n".encode(),
    }
    for message, content in others.items():
        log.write_bytes(content)
        assert re.search(message, error_of(invoke(path)))
    log.unlink()
    assert "no edit log" in error_of(invoke(path))
    assert "no such file" in error_of(invoke(tmp_path / "typo.json"))
    assert not list(tmp_path.glob("*report.html*"))


def test_inputs_are_never_replaced_and_a_report_only_on_request(tmp_path):
    path = augmented(tmp_path)
    (run_log := tmp_path / "log.jsonl").write_text('{"step": 1, "A/loss": 1}\n')
    for source in (path, log_path(path), run_log):
        assert "input" in error_of(invoke(path, "--overwrite", "--run", tmp_path, output=source))
    report(path)
    assert "--overwrite" in error_of(invoke(path))


def test_the_page_is_as_private_as_the_data_and_its_log(tmp_path):
    for name, private in {"a.jsonl": Path, "b.jsonl": log_path}.items():
        path, page = augmented(tmp_path, name=name), tmp_path / f"{name}.html"
        private(path).chmod(0o600)
        assert invoke(path, output=page).exit_code == 0
        assert page.stat().st_mode & 0o777 == 0o600
