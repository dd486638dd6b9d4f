"""Gold answers that are no span of their context."""

import copy
import json
import re

import pytest
from typer.testing import CliRunner

import tta_edit
from tta_edit import Edit, InputError
from tta_edit.api.files import augment_file
from tta_edit.cli import app
from tta_edit.data.edit_log import open_log
from tta_edit.data.load import load_paragraphs
from tta_edit.data.options import ReadOptions
from tta_edit.kinds.registry import GUARD
from tta_edit.labels.examples import Question

CONTEXT = (
    "Savery patented a pump in 1698. The council built a large harbor in the north of the town. "
    "The old mill closed in 1930, because the river froze. Farmers bought wheat and barley at the market."
)
ROWS = [
    {"id": "why", "question": "Why did the mill close?", "answers": ["Its river had frozen over."]},
    {"id": "yes", "question": "Did Savery patent a pump in 1698?", "answers": ["yes"]},
    {"id": "both", "question": "When did Savery patent a pump?", "answers": ["1698", "in the 1690s"]},
    {"id": "none", "question": "Who owned the pump?", "answers": []},
]
ROWS = [{"context": CONTEXT} | row for row in ROWS]
GOLDS = {row["question"]: row["answers"] for row in ROWS}
FREE = ReadOptions(free_form=True)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    return tmp_path / "data.jsonl"


@pytest.fixture(scope="module")
def eager(mutator):
    eager = copy.copy(mutator)
    eager.keep_bias = -50
    return eager


def test_evaluate_scores_them_as_answerable(caplog):
    def reader(question, context):
        return "".join(GOLDS[question][-1:])

    (scores,) = tta_edit.evaluate(ROWS, reader, free_form=True).scores
    assert [scores[x]["clean"]["exact"][::3] for x in ("answerable", "unanswerable")] == [(100, 3), (100, 1)]
    assert len(tta_edit.evaluate(ROWS, reader).cases) == 1 and "--free-form" in caplog.text


def test_they_meet_deferrals_and_without_those_give_no_all_clear(eager):
    rows = [ROWS[0] | {"id": str(n), "context": f"{CONTEXT} It had {n + 2} wheels."} for n in range(12)]
    for form, probed in {"defer": 12, "correction": 0}.items():
        result = tta_edit.evaluate(
            rows, lambda *_: ROWS[0]["answers"][0], eager, free_form=True, forms=[form]
        )
        assert result.probed == probed and ("too few" in result.verdict) == (not probed)


@pytest.mark.parametrize("blind", [False, True])
def test_they_get_only_the_edits_that_keep_the_meaning(blind, eager):
    log = eager.augment(ROWS, seed=0, variants=2, blind=blind, options=FREE).log
    kinds = {
        row["id"]: {e["kind"] for x in log if x["source_id"] == row["id"] for e in x["edits"]} for row in ROWS
    }
    assert kinds["why"] and kinds["yes"] and "distractor" not in kinds["why"] | kinds["yes"]
    assert "distractor" in kinds["both"]


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".xlsx", ".parquet"])
def test_every_layout_keeps_their_answers(suffix, data, eager, tmp_path):
    output = tmp_path / f"out{suffix}"
    summary = augment_file(data, output, eager, seed=0, free_form=True)
    questions = [question for question, _ in open_log(output)[1].values()]
    assert len(questions) == 4 + summary.copies > 6 and re.search(" 2 .*free-form", str(summary))
    assert all(question.golds == GOLDS[question.text] for question in questions)


def test_the_command_takes_the_flag(data, tmp_path):
    result = CliRunner().invoke(app, ["augment", str(data), "-o", str(tmp_path / "out.jsonl"), "--free-form"])
    assert result.exit_code == 0 and "Set aside" not in result.stdout
    assert load_paragraphs(tmp_path / "out.jsonl", options=FREE)[0].questions[0].is_free_form


@pytest.mark.parametrize(
    ("kind", "old", "new", "reason"),
    [
        ("swap", "bought", "purchased", None),
        ("swap", "froze", "iced", "changes the answer"),
        ("swap", "harbor", "river", "repeats the answer"),
        ("unknown", "bought", "sold", "may change an answer that is no span"),
    ],
)
def test_the_guard_spares_the_words_of_the_gold_answer(kind, old, new, reason):
    question = Question("why", ROWS[0]["question"], accepted=tuple(ROWS[0]["answers"]))
    edit = Edit(kind, CONTEXT.index(old), CONTEXT.index(old) + len(old), new)
    assert GUARD.objection(edit, question, CONTEXT) == reason


def test_no_trainer_takes_them_for_unanswerable(data, tmp_path):
    with pytest.raises(InputError, match="--free-form"):
        tta_edit.finetune(data, "any", tmp_path / "out", free_form=True)
    with pytest.raises(InputError, match="--free-form"):
        tta_edit.train(data, output_dir=tmp_path / "run", free_form=True)
