"""The functions behind the commands, on data as a notebook holds it."""

import json
from pathlib import Path

import pandas
import pytest
from tiny import tiny_reader
from typer.testing import CliRunner

import tta_edit
from tta_edit import InputError
from tta_edit.api.files import augment_file, write_report
from tta_edit.cli import app
from tta_edit.data.edit_log import decoy_ids

PATH = Path(__file__).parents[1] / "inputs/hugging-face.jsonl"
ROWS = [json.loads(line) for line in PATH.read_text("utf-8").splitlines()]


def knows_the_originals(question, context):
    rows = (row for row in ROWS if (row["question"], row["context"]) == (question, context))
    return next((text for row in rows for text in row["answers"]["text"]), "")


def test_evaluate_gives_what_the_command_prints_for_a_path_rows_and_a_frame(tmp_path):
    reader = tiny_reader(tmp_path)
    command = ["evaluate", str(PATH), "--reader", str(reader), "--adversary", "shipped", "--window", "200"]
    printed = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    for data in (PATH, [str(PATH)], ROWS, pandas.DataFrame(ROWS)):
        assert tta_edit.evaluate(data, readers=[reader], adversary="shipped", window=200).to_dict() == printed


def test_a_function_is_a_reader(mutator):
    result = tta_edit.evaluate(ROWS, knows_the_originals, mutator, only="answerable")
    scores, rows = result.scores[0]["overall"], result.to_pandas()
    assert scores["clean"]["f1"].mean == 100
    assert scores["drop"]["f1"].mean == pytest.approx(100 * result.changed / len(result.cases)) != 0
    means = rows.groupby("text").f1.mean()
    assert all(means[text] == scores[text]["f1"].mean for text in ("clean", "mutated"))
    assert "knows_the_originals" in repr(result) and "drop" in repr(result)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"readers": []}, "no reader"),
        ({"readers": [3]}, "int is no reader"),
        ({"readers": lambda question, context: None}, "returned NoneType"),
        ({"only": "easy"}, "give answerable or unanswerable"),
        ({"max_questions": 0}, "1 or more"),
        ({"profile_questions": -1}, "0 or more"),
        ({"readers": knows_the_originals, "model": "llama"}, "--model is for an endpoint"),
        ({"readers": knows_the_originals, "prompt": "{context} {question}"}, "no reader takes a prompt"),
        ({"windw": 9}, "unknown setting 'windw'"),
    ],
)
def test_a_bad_argument_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        tta_edit.evaluate(ROWS, **settings)


def test_augment_takes_a_path_and_a_frame(mutator):
    expected, frame = mutator.augment(ROWS, seed=0), pandas.DataFrame(ROWS)
    assert len(expected) > len(ROWS)
    for data in (PATH, str(PATH), frame, frame.set_index("id")):
        assert mutator.augment(data, seed=0) == expected
    assert list(expected.to_pandas().columns) == list(frame.columns)
    with pytest.raises(InputError, match="two columns named 'id'"):
        mutator.augment(pandas.concat([frame, frame.id], axis=1))


def test_a_frame_with_gaps_keeps_its_labels(mutator):
    flat = [
        {"context": row["context"], "question": row["question"], "answer": text, "answer_start": start}
        for row in ROWS
        for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    ]
    frame = pandas.DataFrame([*flat, {"context": "It rained.", "question": "Why?"}])
    for data in (frame, frame.convert_dtypes()):
        *labelled, blank = result = mutator.augment(data, seed=0)
        assert (result.summary.read.unlabelled, blank["question"]) == (1, "Why?") and result.summary.copies
        assert all(row["context"].startswith(row["answer"], int(row["answer_start"])) for row in labelled)


def test_files_go_from_augment_to_the_report(mutator, tmp_path):
    output = str(tmp_path / "out.jsonl")
    summary = augment_file(str(PATH), output, mutator, seed=0)
    assert list(map(json.loads, Path(output).read_text("utf-8").splitlines())) == mutator.augment(
        ROWS, seed=0
    )
    assert write_report(output, tmp_path / "page.html", knows_the_originals) == (summary.copies,) * 2
    assert "knows_the_originals" in (tmp_path / "page.html").read_text("utf-8")


def test_finetune_takes_augments_rows_with_their_decoys(mutator, tmp_path):
    rows = mutator.augment(ROWS, seed=0)
    copy = next(entry for entry in rows.log if entry["id"])
    copy["decoy"] = True
    assert copy["id"] in decoy_ids(rows)
    losses = tta_edit.finetune(rows, tiny_reader(tmp_path / "base"), str(tmp_path / "out"), max_steps=2)
    assert len(losses) == 2 and (tmp_path / "out/config.json").exists()
