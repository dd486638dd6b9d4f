import re
from collections import Counter

import lxml.html
from reviewing import ADDED, MILL, ROWS, augmented, cards_of, many, report, table_of, tagged, text_of
from tiny import tiny_reader

from tta_edit.api.files import write_report
from tta_edit.evaluation.grading import Grade
from tta_edit.evaluation.metrics import f1
from tta_edit.models.opening import FunctionReader
from tta_edit.progress import untracked
from tta_edit.report.contents import ALL_EDITS, EditType, read_contents
from tta_edit.report.readings import Readings, Replies, Reply, ask, disagreements, loss_tables, question_word

SWAP, DISTRACTOR = EditType("swap"), EditType("distractor")


def test_readers_answer_before_after_and_under_each_kind_alone(tmp_path):
    from tta_edit.models.reader import Item, Reader, ReaderSettings

    reader = Reader(tiny_reader(tmp_path / "reader"), ReaderSettings(abstain="never", precision="fp32"))
    copies = read_contents(augmented(tmp_path)).copies
    replies = ask(reader, copies, range(3), untracked).replies
    assert {n: list(x.edited) for n, x in replies.items()} == {
        0: [ALL_EDITS, DISTRACTOR, ("distractor", "sentence"), EditType("reorder"), SWAP],
        1: [ALL_EDITS, DISTRACTOR, ("distractor", "sentence"), EditType("reorder")],
    }
    contexts = [MILL, copies[0].text, MILL + ADDED, MILL.replace("big", "large")]
    texts = [reading.text for reading in reader.read([Item(ROWS[0]["question"], x) for x in contexts])]
    given = [replies[0].before, replies[0].after, replies[0].edited[DISTRACTOR], replies[0].edited[SWAP]]
    assert [x[:2] for x in given] == [(text, 100 * f1(text, ["1851"])) for text in texts] and len(
        set(texts)
    ) > 1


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
    right, wrong = Reply("", 100, Grade.RIGHT), Reply("", 0, Grade.WRONG)
    steady, fooled = (Replies(right, {ALL_EDITS: reply, SWAP: reply}) for reply in (right, wrong))
    unswapped, helped = (Replies(reply, {ALL_EDITS: right}) for reply in (right, wrong))
    first = Readings("first", True, True, {0: fooled, 1: unswapped, 2: fooled, 3: steady}, {})
    second = Readings("second", False, True, {0: steady, 1: helped, 3: steady}, {})
    losses = {
        (table.reader, table.minus, table.answerable, edits): (round(loss.estimate.mean), loss.estimate.n)
        for table in loss_tables(copies, [first, second], 0)
        for edits, loss in table.rows.items()
    }
    assert losses == {
        (0, None, True, ALL_EDITS): (33, 3),
        (0, None, True, SWAP): (50, 2),
        (1, None, True, ALL_EDITS): (-33, 3),
        (1, None, True, SWAP): (0, 2),
        (0, 1, True, ALL_EDITS): (67, 3),
        (0, 1, True, SWAP): (50, 2),
        (0, None, False, ALL_EDITS): (100, 1),
        (0, None, False, SWAP): (100, 1),
    }
    rows = disagreements(copies, [first, second], 0)
    assert [(x.questions, x.after.n, round(x.before.mean), round(x.after.mean), x.wins) for x in rows] == [
        ("all", 3, 33, 33, [0, 1]),
        ("when", 2, 0, 50, [0, 1]),
        ("what", 1, 100, 0, [0, 0]),
    ]
    assert list(disagreements(copies, [first], 0)) == []


def test_a_question_goes_by_its_first_question_word():
    questions = ["In what year, and why?", "To whom?", "How many fell?", "How so?", "The whole show?"]
    assert list(map(question_word, questions)) == ["what", "who", "how many", "how", "other"]


def gullible(question, context):
    return re.findall(r"18\d\d", context)[-1]


def wordy(question, context):
    return "I think the mill opened in 1851, going by the text."


def page_of(path, *readers):
    write_report(path, path.with_name("report.html"), readers, overwrite=True)
    return lxml.html.parse(path.with_name("report.html")).getroot()


def test_the_tab_says_who_lost_more_and_to_what_and_links_to_the_questions(tmp_path):
    page = page_of(augmented(tmp_path, many(6) + ROWS[1:]), wordy, gullible)
    assert re.match("Reader 2.*gullible.* 85.7", text_of(page, "standing"))
    worse, better = page.find_class("weakness")
    assert [mark.text for mark in worse.findall("mark")] == ["distractor", "sentence"]
    assert " 6 " in worse.find("a").text
    assert re.search(" 6 .*distractor alone", worse.text_content())
    assert worse.find("a").get("href") == "#paragraphs?show=fooled-2"
    assert tagged(page, "fooled-2") == tagged(page, "fooled-2:distractor") == [f"q{n}-tta1" for n in range(6)]
    assert tagged(page, "fooled-1") == tagged(page, "fooled-2:swap") == []
    assert better.find("a") is None and better.find("mark") is None
    steady, fooled = cards_of(page)[0]["replies"]
    assert [answer[1:] for answer in steady["answers"]] == [[20, "right"]] * 2
    assert fooled == {
        "answers": [["1851", 100, "right"], ["1874", 0, "wrong"]],
        "culprits": ["distractor: sentence"],
    }


def test_a_lead_within_the_noise_names_no_loser(tmp_path):
    def slips_once(question, context):
        return gullible(question, context) if "Item 0" in context else "1851"

    page = page_of(augmented(tmp_path, many(6)), wordy, slips_once)
    assert re.match("No reader.* 16.7 .*noise", text_of(page, "standing"))


def test_a_reader_that_was_asked_nothing_still_gives_a_page(tmp_path):
    reader = FunctionReader(wordy)
    reader.can_abstain = False
    assert " 0 of " in text_of(page_of(augmented(tmp_path, ROWS[2:]), reader), "readers")
