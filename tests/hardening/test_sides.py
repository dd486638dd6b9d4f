"""What `harden` trains on and what it tests on."""

import json

import pytest

from tta_edit import InputError
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.hardening.settings import HardenSettings
from tta_edit.hardening.sides import choose_sides
from tta_edit.splitting.split import split_file
from tta_edit.training.starting import SAMPLE

ROWS = [
    {
        "id": q.id,
        "title": f"book {number // 2}",
        "context": p.context,
        "question": q.text,
        "answer": q.golds[0],
    }
    for number, p in enumerate(load_paragraphs(SAMPLE))
    for q in p.questions
    if q.answers
]
COPIES = [row | {"id": f"{row['id']}-tta1", "context": f"{row['context']} It rained."} for row in ROWS]


def sides(data, dev=None, **settings):
    return choose_sides(data, dev, HardenSettings(**settings), ReadOptions())


def ids(paragraphs):
    return {question.id for paragraph in paragraphs for question in paragraph.questions}


def test_documents_stay_whole_as_in_split_and_copies_reach_neither_side(tmp_path):
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, ROWS + COPIES)))
    settings = HardenSettings(test_size=0.4, seed=3)
    chosen = choose_sides(tmp_path / "all.jsonl", None, settings, ReadOptions())
    train, test = ({row["title"] for row in ROWS if row["id"] in ids(x)} for x in (chosen.train, chosen.test))
    assert train.isdisjoint(test)
    assert ids(chosen.train) | ids(chosen.test) == {row["id"] for row in ROWS}
    split_file(tmp_path / "all.jsonl", tmp_path / "train.jsonl", tmp_path / "test.jsonl", settings)
    assert ids(chosen.test) == ids(load_paragraphs(tmp_path / "test.jsonl"))


def test_dev_loses_its_copies_and_what_is_like_the_data():
    alike = COPIES[0] | {"id": "renamed"}
    assert ids(sides(ROWS[:36], [*ROWS[36:], *COPIES[36:], alike]).test) == {row["id"] for row in ROWS[36:]}


def test_a_short_run_takes_only_the_questions_that_it_meets():
    short, full = sides(ROWS[:36], ROWS[36:], max_steps=2), sides(ROWS[:36], ROWS[36:])
    assert [(len(ids(one.train)), one.steps) for one in (short, full)] == [(16, 2), (36, 5)]


@pytest.mark.parametrize(
    ("data", "dev", "cause"),
    [
        (ROWS[:39], ROWS[36:], "shares 1 paragraph"),
        (ROWS, [row | {"context": f"{row['context']} "} for row in ROWS], "all but the same"),
        (COPIES, None, "only mutated copies"),
        (ROWS[:24], None, "too little data for a verdict"),
        (ROWS[:6], ROWS[6:], "too little data to train on"),
    ],
)
def test_a_leak_or_too_little_data_is_refused(data, dev, cause):
    with pytest.raises(InputError, match=cause):
        sides(data, dev)
