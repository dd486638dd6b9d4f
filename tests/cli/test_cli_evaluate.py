import json
import sys
from importlib.resources import files

import pytest
from tiny import tiny_reader
from typer.testing import CliRunner

from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.cases import choose_cases, mutate_cases
from tta_edit.models.reader import DEFAULT_READERS

SAMPLE = str(files("tta_edit") / "assets" / "sample.json")


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    folders = [tiny_reader(tmp_path_factory.mktemp("[b]reader"), seed=seed) for seed in (0, 1)]
    return [word for folder in folders for word in ("--reader", str(folder))]


def evaluate(*arguments, data=SAMPLE):
    return CliRunner().invoke(app, ["evaluate", str(data), *arguments])


def report(*arguments):
    result = evaluate("--json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_real_reader_scores_well_on_both_halves():
    result = report("--reader", DEFAULT_READERS[0], "--max-questions", "24")
    scores = {subset: texts["clean"]["f1"] for subset, texts in result["readers"][0]["scores"].items()}
    assert scores["answerable"]["n"] + scores["unanswerable"]["n"] == scores["overall"]["n"] == 24
    assert scores["answerable"]["mean"] > 70 and scores["unanswerable"]["mean"] > 0
    assert result["changed"] is None


def test_an_adversary_adds_the_drop_and_two_readers_their_difference(readers):
    arguments = [*readers, "--adversary", "uniform", "--only", "answerable", "--max-questions", "8"]
    result = report(*arguments)
    first, second, difference = (
        {text: row["f1"]["mean"] for text, row in entry["scores"]["overall"].items()}
        for entry in result["readers"] + result["differences"]
    )
    assert first["drop"] == pytest.approx(first["clean"] - first["mutated"], abs=1e-3)
    assert difference == pytest.approx({text: first[text] - second[text] for text in first}, abs=1e-3)
    assert result["changed"] > 0
    assert "unanswerable" not in result["readers"][0]["scores"]
    assert report(*arguments) == result


def test_a_function_in_the_current_folder_meets_several_adversaries(tmp_path, monkeypatch):
    (tmp_path / "my_pipeline.py").write_text("def answer(q, context):\n print('hi')\n return context[:40]")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    flags = ["--reader", "my_pipeline:answer", "--adversary", "shipped", "--adversary", "uniform"]
    flags += ["--max-questions", "2", "--rows", "rows.jsonl"]
    result = report(*flags)
    assert result["adversaries"] == ["shipped", "uniform"]
    assert [(x["adversary"], x["reader"]) for x in result["rivals"]] == [("uniform", "my_pipeline:answer")]
    written = (tmp_path / "rows.jsonl").read_text("utf-8")
    assert {json.loads(row)["adversary"] for row in written.splitlines()} == {None, "shipped", "uniform"}
    assert "--overwrite" in evaluate(*flags).stderr


def test_a_subset_meets_the_same_edits_as_the_whole(mutator):
    paragraphs = load_paragraphs(SAMPLE)[:3]
    whole, subset = (
        mutate_cases(choose_cases(paragraphs, max_questions=count), paragraphs, mutator)
        for count in (None, 4)
    )
    assert set(subset) < set(whole)
    assert all(answer.text in case.mutated[0] for case in whole for answer in case.question.answers)


def test_the_table_shows_names_as_they_are(readers):
    result = evaluate(*readers, "--abstain", "never", "--worst-case", "--max-questions", "1")
    assert f"{readers[1]} (never abstains)" in " ".join(result.stdout.split())
    assert f"{readers[1]} minus {readers[3]}" in " ".join(result.stdout.split())
    assert "worst case" in " ".join(result.stdout.split()) and "nan" not in result.stdout.split()


def test_faults_are_one_line(readers, tmp_path):
    answerable = tmp_path / "answerable.json"
    question = {"id": "1", "question": "What?", "answers": [{"text": "mill", "answer_start": 2}]}
    answerable.write_text(json.dumps({"data": [{"paragraphs": [{"context": "A mill.", "qas": [question]}]}]}))
    faults = {
        "absent.json": evaluate(*readers, data=tmp_path / "absent.json"),
        "no-model": evaluate("--reader", str(tmp_path / "no-model")),
        "--export": evaluate(*readers, "--export", str(tmp_path / "asked.json")),
        "input": evaluate(*readers, "--rows", str(answerable), "--overwrite", data=answerable),
        "variants": evaluate(*readers, "--variants", "0"),
        "stride": evaluate(*readers, "--stride", "999"),
        "unanswerable": evaluate(*readers, "--only", "unanswerable", data=answerable),
    }
    for cause, result in faults.items():
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert cause in result.stderr
