"""Evaluating on lists of passages: the three skills, a user's metric, and a check for CI."""

import json
import re
from itertools import islice

import pytest
from typer.testing import CliRunner

import tta_edit
from recipes.studies.retrieval import rows_of
from tta_edit import InputError
from tta_edit.api.evaluating import export_questions
from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.training.starting import SAMPLE

TOWNS = "Tarnby Lindau Orrowin Wexmoor Calvessa Marn Griel Hollin Dorrance Kelby".split()
STORM = "A storm destroyed the pier. The council quickly built a bigger one."
ROWS = [
    {
        "id": town,
        "user_input": f"When did the {town} ferry begin service?",
        "retrieved_contexts": [f"The {town} ferry began service in {1870 + n // 2}.", STORM],
        "reference": f"Its service started in {1870 + n // 2}.",
    }
    for n, town in enumerate(TOWNS)
]


def first_year(question, passages):
    return "".join(re.findall(r"\d{4}", passages[0])[:1]) or "Long ago"


def careful(question, passages):
    own = [text for text in passages if question.split()[3] in text]
    return "".join(re.findall(r"187[0-4]", " ".join(own))[:1])


def same_year(question, reply, golds):
    return bool(reply) and reply in golds[0]


@pytest.fixture(scope="module")
def result(eager):
    return tta_edit.evaluate(ROWS, [first_year, careful], eager, forms=["correction"], metric=same_year)


def texts(result, skill):
    rows = [row for row in result.rows() if row["text"] == skill and row["reader"] == "careful"]
    assert len(rows) == len(ROWS)
    return [
        (given, row["context"].split("\n\n"), row["golds"]) for given, row in zip(ROWS, rows, strict=True)
    ]


def test_the_three_skills_move_add_and_take_out_whole_passages(result):
    for given, passages, golds in texts(result, "passage order"):
        assert passages == given["retrieved_contexts"][::-1] and golds == [given["reference"]]
    for given, passages, _ in texts(result, "noise"):
        own = given["retrieved_contexts"]
        added = {text for text in passages if text not in own}
        assert [text for text in passages if text in own] == own and len(added) == 3
        assert all("ferry" in text and given["reference"][-5:] not in text for text in added)
    assert all((passages, golds) == ([STORM], []) for _, passages, golds in texts(result, "no evidence"))


def test_the_verdict_and_the_profile_go_by_the_users_metric(result):
    weak, strong = ({skill: x.drop["custom"].mean for skill, x in own.items()} for own in result.profiles)
    assert weak["passage order"] == weak["no evidence"] == weak["correction"] == 100
    assert [strong[skill] for skill in ("passage order", "noise", "no evidence")] == [0, 0, 0]
    assert re.match("first_year loses 100.0 .*metric", result.verdict)
    assert result.probed == 10 and re.search(" 10 [a-z ]*probe", result.verdict) and result.drops[0] == 100
    assert result.to_dict()["readers"][0]["metric"] == "custom" and next(result.rows())["custom"] == 100
    assert re.search('"Long ago".*no answer', repr(result)) and re.search("skill .*metric", repr(result))
    assert "\x1e" not in "".join(x.example.excerpt for x in result.profiles[0].values() if x.example)


def test_a_yes_is_only_reordered_and_one_passage_has_no_such_skill(eager):
    rows = [
        ROWS[0] | {"reference": "yes"},
        ROWS[1] | {"retrieved_contexts": ROWS[1]["retrieved_contexts"][:1]},
    ]
    (profile,) = tta_edit.evaluate(rows, careful, eager).profiles
    assert profile["passage order"].n == 1 and not {"noise", "no evidence"} & set(profile)


def test_a_function_gets_the_list_by_its_parameters_name():
    seen = []
    readers = [
        lambda question, context: seen.append(context) or "",
        lambda passages, query: seen.append((query, passages)) or "",
    ]
    tta_edit.evaluate(
        [{"question": "When?", "answer": "1874", "contexts": ["In\n\n1874. ", "", "No."]}], readers
    )
    tta_edit.evaluate([{"question": "When?", "answer": "1874", "context": "In\n\n1874."}], readers[1])
    assert seen == [
        "In\n\n1874. \n\n\n\nNo.",
        ("When?", ["In\n\n1874. ", "", "No."]),
        ("When?", ["In\n\n1874."]),
    ]


def test_a_judge_is_asked_once_about_a_reply_and_must_give_a_score(eager):
    calls = []
    tta_edit.evaluate(ROWS[:2], lambda *_: "Never", eager, metric=lambda *args: calls.append(args) or 0.5)
    assert calls == [(row["user_input"], "Never", [row["reference"]]) for row in ROWS[:2]]
    for score in (5, "1", None, float("nan")):
        with pytest.raises(InputError, match="0 to 1"):
            tta_edit.evaluate(ROWS[:1], careful, metric=lambda *_, score=score: score)
    with pytest.raises(InputError, match="function"):
        tta_edit.evaluate(ROWS[:1], careful, metric="f1")


def test_the_verdict_counts_answers_in_tables_and_steps(eager):
    fixed = [
        "| ferry | opened |\n| Tarnby | 1870 |",
        "1. Open the list.\n2. Pick the year 1870.",
        "Set it to 1870.",
    ]
    rows = [ROWS[0], *(ROWS[0] | {"retrieved_contexts": [text, STORM]} for text in fixed)]
    result = tta_edit.evaluate(rows, careful, eager, forms=["defer", "correction"], profile_questions=0)
    assert (result.probed, result.untested) == (1, 3)
    assert re.search(" 3 .*table", result.verdict.splitlines()[-1])
    assert all(case.mutated[0].startswith(text) for case, text in zip(result.cases[1:], fixed, strict=True))


def test_exported_questions_keep_their_lists_and_take_predictions(eager, tmp_path):
    export_questions(ROWS[:3], tmp_path / "asked.jsonl", eager)
    asked = list(map(json.loads, (tmp_path / "asked.jsonl").read_text().splitlines()))
    assert [STORM] in [row["context"] for row in asked]
    (tmp_path / "p.json").write_text(json.dumps({x["id"]: "".join(x["answers"]["text"]) for x in asked}))
    result = tta_edit.evaluate(ROWS[:3], adversary=eager, predictions=tmp_path / "p.json")
    assert not result.left_out and {row["exact"] for row in result.rows()} == {100}


@pytest.mark.parametrize(("points", "status"), [("99.5", 3), ("100", 0), ("nan", 1)])
def test_fail_above_sets_the_exit_status(points, status, eager, tmp_path):
    eager.save_pretrained(tmp_path / "eager")
    (tmp_path / "rows.json").write_text(json.dumps(ROWS[:2]))
    flags = [
        "--reader",
        f"{__file__}:first_year",
        "--metric",
        f"{__file__}:same_year",
        "--fail-above",
        points,
    ]
    flags += ["--forms", "correction", "--adversary", str(tmp_path / "eager"), "--profile-questions", "0"]
    outcome = CliRunner().invoke(app, ["evaluate", str(tmp_path / "rows.json"), *flags])
    assert outcome.exit_code == status, outcome.output
    assert ({"100.0", "0.0"} <= set(outcome.stdout.split())) == (status != 1)


def test_the_studys_rows_have_the_answer_in_one_of_ten_passages():
    rows = list(islice(rows_of(load_paragraphs(SAMPLE), 300, 0), 5))
    assert len(rows) == 5
    for row in rows:
        assert len(row["contexts"]) == 10 and max(map(len, row["contexts"])) <= 300
        assert sum(row["answers"][0] in text for text in row["contexts"]) == 1
