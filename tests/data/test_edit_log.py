import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.cli import app
from tta_edit.data.edit_log import MOST_SPELLED_OUT, decoy_ids, log_path, mutation_of, read_log
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.report.contents import read_contents

PARAGRAPHS = load_paragraphs(Path(tta_edit.__file__).parent / "assets/sample.json")
MILL = "The Lindau mill opened in 1851 and quickly became the biggest employer. Café owners bought flour."
ROWS = [
    {"id": f"q{n}", "context": context, "question": f"When did mill {n} open?", "answer": "1851"}
    for n, context in enumerate([MILL, MILL.replace("Lindau", "Bregenz"), MILL])
]


@pytest.fixture
def augment(mutator, tmp_path):
    def run(rows, name="out.jsonl", mutator=mutator, **settings):
        source = tmp_path / "in.jsonl"
        source.write_text("\n".join(map(json.dumps, rows)))
        Job(source, tmp_path / name, lambda: MutatedCopies(mutator, 2), seed=0, **settings).run()
        return tmp_path / name

    return run


def test_each_source_is_written_once_and_every_entry_gets_it_back(augment, mutator):
    output = augment(ROWS)
    lines = [json.loads(line) for line in log_path(output).read_text("utf-8").splitlines()[1:]]
    assert [line["source"] for line in lines if "source" in line] == [row["context"] for row in ROWS[:2]]
    assert all(isinstance(edit, dict) for line in lines for edit in line["edits"])
    assert list(read_log(output)[1]) == mutator.augment(ROWS, seed=0, variants=2).log


def test_many_questions_on_a_long_context_repeat_neither_it_nor_its_edits(augment, open_judge):
    mutator = tta_edit.Mutator(strength="hard", blind=True, keep_bias=-1000, budget=tta_edit.Budget(growth=2))
    context = "\n\n".join([MILL, *(paragraph.context for paragraph in PARAGRAPHS)])[:14_000]
    answers = [{"text": "1851", "answer_start": context.index("1851")}]
    rows = [
        {"context": context, "question": f"When did mill {n} open?", "answers": answers} for n in range(12)
    ]
    output = augment(rows, mutator=mutator)
    entries = list(read_log(output)[1])
    assert entries == mutator.augment(rows, seed=0, variants=2).log
    assert len(entries) == 24 and all(len(entry["edits"]) > MOST_SPELLED_OUT for entry in entries)
    assert log_path(output).stat().st_size < len(json.dumps(entries)) / 6


def test_edits_may_have_further_keys(augment):
    output = augment(ROWS)
    before, log = [mutation_of(entry) for entry in read_log(output)[1]], log_path(output)
    log.write_bytes(log.read_bytes().replace(b'"kind":', b'"novelty": [1], "kind":'))
    entries = list(read_log(output)[1])
    assert entries[0]["edits"][0]["novelty"] == [1]
    assert list(map(mutation_of, entries)) == before
    assert len(read_contents(output).copies) == len(before)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_log_says_how_to_read_its_data(augment, name):
    rows = [{"key": x["id"], "body": x["context"], "question": x["question"], "answer": "1851"} for x in ROWS]
    output = augment(rows, name, options=ReadOptions(id_column="key", context_column="body"))
    assert {entry["source_id"] for entry in read_log(output)[1]} == {"q0", "q1", "q2"}


@pytest.mark.parametrize("reader", [read_log, decoy_ids, read_contents])
def test_whatever_reads_a_log_checks_it(augment, reader):
    output = augment(ROWS)
    lines = output.read_text("utf-8").splitlines(keepends=True)
    changes = {
        "the file lacks the copy": lines[:-1],
        "do not give the context": [line.replace("Lindau", "Lindow") for line in lines],
        "the log lacks the copy": [*lines, lines[1]],
    }
    for sign, changed in changes.items():
        output.write_text("".join(changed), "utf-8")
        with pytest.raises(InputError, match=sign):
            reader(output)


def test_a_stale_log_stops_finetune_before_a_model_is_loaded(augment, tmp_path):
    output = augment(ROWS)
    augment(ROWS[1:], "other.jsonl").replace(output)
    command = ["finetune", str(output), "--reader", str(tmp_path), "-o", str(tmp_path / "model")]
    assert "this log does not belong to out.jsonl" in CliRunner().invoke(app, command).stderr
