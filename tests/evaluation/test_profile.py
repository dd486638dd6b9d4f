"""The profile, on readers whose one weakness is known, and answers that come from a file."""

import copy
import csv
import json
import re

import pandas
import pytest

import tta_edit
from tta_edit import InputError
from tta_edit.api.evaluating import export_questions
from tta_edit.data.load import load_paragraphs
from tta_edit.evaluation.printing import summary
from tta_edit.evaluation.profile import skill_of
from tta_edit.training.starting import SAMPLE

NAMES = "Savery Newcomen Watson Hornby Smeaton Boulton Murdock Perkins Evans Corliss Parsons Maudslay".split()
ROWS = [
    {
        "id": name,
        "context": f"{name} patented a pump in {1700 + 9 * n}. The council built a large harbor in the north "
        "of the town. Farmers bought wheat and barley at the market, which was near the old bridge.",
        "question": f"When did {name} patent a pump?",
        "answer": str(1700 + 9 * n),
    }
    for n, name in enumerate(NAMES)
]
GOLDS = {row["question"]: row["answer"] for row in ROWS}


def misses_negation(question, context):
    others = set(re.findall(r"\d{4}", context)) - {GOLDS[question]}
    return min(others) if others and re.search(r"\b(?:not|never)\b", context) else GOLDS[question]


def wordy_and_timid(question, context):
    years = re.findall(r"\d{4}", context)
    return f"He took out that patent in {years[0]}." if len(years) == 1 else "I don't know.\x1b[2J"


@pytest.fixture(scope="module")
def eager(mutator):
    """It makes each edit that it can, so that no test rests on the weights."""
    eager = copy.copy(mutator)
    eager.keep_bias, eager.forms = -50, ("negation", "plan")
    return eager


@pytest.fixture(scope="module")
def result(eager):
    return tta_edit.evaluate(ROWS, [misses_negation, wordy_and_timid], eager)


def printed(result):
    return summary(result, width=80)


def test_the_drop_falls_on_the_skill_that_the_reader_lacks(result):
    profile = dict(result.profiles[0])
    negation = profile.pop("negation")
    assert (negation.n, negation.gave_up) == (12, 0)
    assert negation.drop["f1"].mean == pytest.approx(negation.took_false) and negation.took_false > 50
    assert negation.example.after in negation.example.excerpt.split("[[")[1].split("]]")[0]
    assert "plan" in profile and all(x.drop["f1"].mean == 0 and not x.example for x in profile.values())
    assert f"negation ({negation.took_false:.1f})" in result.verdict.splitlines()[0]


def test_a_wordy_reader_is_judged_by_what_it_contains(result):
    assert result.metrics == ["f1", "contains"]
    plan = result.profiles[1]["plan"]
    assert (plan.drop["contains"].mean, plan.took_false, plan.gave_up) == pytest.approx((100, 0, 100))
    assert re.search("loses 100.0 .*contains", result.verdict.splitlines()[1])


def test_a_reader_that_quotes_its_evidence_loses_nothing(eager):
    def quotes(question, context):
        return f'The answer is {GOLDS[question]}. Source: "{context}"'

    result = tta_edit.evaluate(ROWS, quotes, eager)
    assert "no clear" in result.verdict and result.scores[0]["overall"]["mutated"]["contains"].mean == 100
    assert result.probed == 12


def test_there_is_no_all_clear_where_few_questions_met_a_probe(eager):
    reworded = copy.copy(eager)
    reworded.kinds, reworded.forms = ("swap",), None
    result = tta_edit.evaluate(ROWS, misses_negation, reworded, profile_questions=0)
    assert result.changed and result.to_dict()["probed"] == 0
    assert "too few" in result.verdict and "no clear" not in result.verdict


def test_a_skills_text_has_that_skill_alone_as_augment_would_make_it(result, eager):
    trials = [trial for case in result.cases for trial in case.trials if trial.label != "mutated"]
    assert trials and all({*map(skill_of, trial.mutation.edits)} == {trial.label} for trial in trials)
    alone = copy.copy(eager)
    alone.kinds, alone.forms = ("distractor",), ("plan",)
    rows = result.to_pandas().query("text == 'plan' and reader == 'misses_negation'")
    assert rows.context.iloc[0] == alone.augment(ROWS[:1], seed=0)[1]["context"]


def test_the_print_opens_with_the_verdict_and_fits_a_terminal(result):
    text = printed(result)
    assert text.startswith("misses_negation loses ") and max(map(len, text.splitlines())) <= 80
    assert text.index("took false") < text.index("negation: When did") < text.index("exact match")
    assert "overall" not in text and "\x1b" not in text


def test_the_json_keeps_its_keys_and_gains_the_profile(result):
    found = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (found["version"], found["seed"], found["questions"], found["changed"]) == (1, 0, 12, 12)
    reader, difference = found["readers"][0], found["differences"][0]
    assert reader["scores"]["overall"]["clean"]["exact"] == {"mean": 100, "low": 100, "high": 100, "n": 12}
    assert (difference["first"], difference["second"]) == ("misses_negation", "wordy_and_timid")
    assert reader["can_abstain"] and reader["profile"]["negation"]["example"]["id"] in NAMES


def test_adversaries_are_compared_paired_and_the_profile_can_be_off(eager):
    named, asked = {form: copy.copy(eager) for form in ("plan", "negation")}, []
    for form, mutator in named.items():
        mutator.kinds, mutator.forms = ("distractor",), (form,)

    def reader(question, context):
        asked.append(context)
        return misses_negation(question, context)

    result = tta_edit.evaluate(ROWS, reader, named, profile_questions=0)
    (rival,) = result.rivals
    drop, gap = (scores[0]["overall"]["drop"]["f1"] for scores in (rival.scores, rival.differences))
    assert drop.mean > 50 and gap == pytest.approx((-drop.mean, -drop.high, -drop.low, 12))
    assert re.search("no clear.*plan", result.verdict.splitlines()[0])
    figures = f"{drop.mean:.1f}.*{drop.low:.1f}.*{drop.high:.1f}"
    assert re.search(f"negation.*{figures}.*more.*plan", result.verdict.splitlines()[-1])
    assert len(asked) <= 3 * len(ROWS) and result.profiles == [{}] and "took false" not in printed(result)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_rows_keep_a_reply_as_text_and_as_private_as_the_data(suffix, tmp_path):
    data, path = tmp_path / "data.jsonl", tmp_path / f"rows{suffix}"
    data.write_text("\n".join(map(json.dumps, ROWS[:2])))
    data.chmod(0o600)
    tta_edit.evaluate(data, lambda *_: "=SUM(A1)", rows=path)
    if suffix in (".csv", ".tsv"):
        rows = csv.DictReader(path.read_text().splitlines(), delimiter="," if suffix == ".csv" else "\t")
        assert [row["reply"] for row in rows] == ["'=SUM(A1)"] * 2
    else:
        read = {".xlsx": pandas.read_excel, ".parquet": pandas.read_parquet}.get(suffix)
        assert list((read(path) if read else pandas.read_json(path, lines=True)).reply) == ["=SUM(A1)"] * 2
    assert path.stat().st_mode & 0o077 == 0


def test_predictions_on_the_export_score_as_the_reader_itself_does(eager, tmp_path):
    asked, path = tmp_path / "asked.json", tmp_path / "predictions.json"
    count = export_questions(ROWS[:3], asked, eager)
    answers = {q.id: misses_negation(q.text, p.context) for p in load_paragraphs(asked) for q in p.questions}
    path.write_text(json.dumps(answers))
    result = tta_edit.evaluate(ROWS[:3], misses_negation, eager, predictions=path)
    assert len(answers) == count > 6 and not result.left_out
    assert result.marks[0] == result.marks[1]
    path.write_text(json.dumps({name: answers[name] for name in NAMES[:3]}))
    with pytest.raises(InputError, match="mutated.*--export"):
        tta_edit.evaluate(ROWS[:3], adversary=eager, predictions=path)


def test_missing_predictions_are_counted_and_named(tmp_path):
    answers = {row["id"]: row["answer"] for row in ROWS[2:]} | {"Savery": None, "stranger": "x"}
    path = tmp_path / "predictions.json"
    path.write_text(json.dumps(answers, indent=1), "utf-8-sig", newline="\r\n")
    result = tta_edit.evaluate(ROWS, predictions=path)
    assert result.scores[0]["overall"]["clean"]["f1"][::3] == (100, 10)
    assert result.to_dict()["left_out"][0]["ids"] == ["Savery", "Newcomen"]
    assert re.match(r"[^\n]* 2 .*Savery, Newcomen", printed(result), re.DOTALL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[]", "object"), ('{"Savery": 0.9}', "Savery.*text"), ("{}", "missing")],
)
def test_a_file_that_holds_no_predictions_is_refused(text, cause, tmp_path):
    (tmp_path / "predictions.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        tta_edit.evaluate(ROWS, predictions=tmp_path / "predictions.json")


def test_predictions_need_ids_that_no_two_files_share(tmp_path):
    (tmp_path / "data.jsonl").write_text(json.dumps(ROWS[0]))
    with pytest.raises(InputError, match="id.*Savery"):
        export_questions([tmp_path / "data.jsonl"] * 2, tmp_path / "asked.json")


def test_by_default_the_profile_has_the_new_skills_and_those_outside_the_default_mix():
    def first_year(question, context):
        return "".join(re.findall(r"\d{4}", context.split(".")[0])[:1])

    result = tta_edit.evaluate(SAMPLE, first_year, tta_edit.Mutator(keep_bias=-30), only="answerable")
    profile = result.profiles[0]
    assert list(profile) == (
        "rewording order reference entity negation plan hearsay retraction correction addsent".split()
    )
    assert profile["reference"].took_false is None and profile["correction"].took_false > 0
    example = profile["correction"].example
    assert all(words in example.excerpt.split("[[")[1] for words in (example.after, example.golds[0]))
