"""Rows that hold a gold answer beside a system's own output."""

import json
from pathlib import Path

import pytest
from reviewing import MILL, Scripted

from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.data.load import load_paragraphs, read_records
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError

FERRY = Path(__file__).parents[1] / "inputs/faults/answer-beside-ground-truth.csv"
ASKED = {"context": MILL, "question": "When did the mill open?"}
AT = MILL.index("1902")


def golds(source, **options):
    paragraphs = load_paragraphs(source, options=ReadOptions(**options))
    return [answer.text for p in paragraphs for question in p.questions for answer in question.answers]


def test_the_ground_truth_is_gold_and_the_user_is_told(caplog):
    assert golds(FERRY) == ["1874"]
    assert "Took 'ground_truth' as the gold answer, not 'answer'" in caplog.text
    assert golds(FERRY, answer_column="answer") == ["1902"]
    assert "Took 'answer' as the gold answer, not 'ground_truth'" in caplog.text


@pytest.mark.parametrize("gold", ["ground_truth", "Ground Truth", "reference", "expectedOutput"])
@pytest.mark.parametrize("output", [{"answer": "1902"}, {"Response": "1902"}, {"answer": None}, {}], ids=str)
def test_each_name_for_gold_wins_over_an_output(gold, output):
    assert golds([ASKED | output | {gold: "1851"}]) == ["1851"]


@pytest.mark.parametrize(
    "label",
    [
        {"answer": "1902", "answer_start": AT},
        {"answer": "1902", "span": [AT, AT + 4]},
        {"answer": {"text": ["1902"], "answer_start": [AT]}},
        {"answer": json.dumps([{"text": "1902", "start": AT}])},
        {"answers": ["1902"]},
        {"start": AT, "end": AT + 4},
        {"annotations": [{"result": [{"value": {"start": AT, "end": AT + 4}}]}]},
    ],
    ids=str,
)
def test_an_answer_with_offsets_or_in_a_field_for_labels_stays_gold(label):
    assert golds([ASKED | label | {"reference": "1851"}]) == ["1902"]


def test_questions_under_a_paragraph_and_in_lists_go_by_the_same_rule():
    own = {"question": "When?", "answer": "1902", "ground_truth": "1851"}
    assert golds([{"context": MILL, "qas": [own]}]) == ["1851"]
    assert golds([{"context": MILL} | {name: [x, x] for name, x in own.items()}]) == ["1851"] * 2


@pytest.mark.parametrize("gold", ["", "Smith (2004), p. 3"])
def test_the_output_never_stands_in_for_a_gold_answer_that_is_of_no_use(gold):
    with pytest.raises(
        InputError, match="Took 'reference' as the gold answer, not 'answer': --answer-column"
    ):
        golds([ASKED | {"answer": "1902", "reference": gold}])


@pytest.mark.parametrize("flag", [None, "ground_truth"])
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".json", ".parquet"])
def test_an_augmented_file_has_the_same_gold_and_keeps_the_output(suffix, flag, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text(
        f"question,context,answer,ground_truth\nWhen did the mill open?,{MILL},1902,1851", "utf-8"
    )
    options = ReadOptions(answer_column=flag)
    job = Job(source, tmp_path / f"out{suffix}", lambda: MutatedCopies(Scripted()), 0, options=options)
    assert "Took 'ground_truth' as the gold answer" in str(job.run())
    entries = [entry for record in read_records(job.output, ReadOptions())[1] for entry in record.entries]
    assert [(x.question.golds, x.fields["answer"], x.mended) for x in entries] == [(["1851"], "1902", 0)] * 2


def test_a_file_whose_gold_has_its_offset_in_answer_start_is_read_with_the_flag():
    row = ASKED | {"answer": "1851", "ground_truth": "e", "answer_start": MILL.rindex("e")}
    (paragraph,) = load_paragraphs([row], options=ReadOptions(answer_column="ground_truth"))
    assert paragraph.questions[0].answers[0].start == MILL.rindex("e")
