import json
import re
import tarfile

import lxml.html
import pytest
from reviewing import (
    INPUTS,
    augmented,
    error_of,
    invoke,
    report,
)
from tiny import tiny_reader
from typer.testing import CliRunner

from tta_edit import train
from tta_edit.cli import app
from tta_edit.data.load import load_paragraphs
from tta_edit.report.training import MOST_POINTS, read_charts
from tta_edit.training.starting import SAMPLE


def test_curves_group_whatever_keys_the_log_has(tmp_path):
    keys = "A/loss B/loss A/edits/swap A/edits/insert judge/loss reader1/loss reader2/loss rate".split()
    lines = [
        {"format_version": 1, "step": n, "A/entropy": float("nan")} | dict.fromkeys(keys, n)
        for n in range(500)
    ]
    lines[7]["A/entropy"] = 0.5
    (log := tmp_path / "log.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines) + '{"step": 5')
    charts = {(part, chart.title): chart for part, group in read_charts(log).items() for chart in group}
    assert {name: list(chart.lines) for name, chart in charts.items()} == {
        ("Adversaries", "loss"): ["team A", "team B"],
        ("Adversaries", "edits, team A"): ["insert", "swap"],
        ("Adversaries", "entropy"): ["team A"],
        ("Judge", "loss"): ["judge"],
        ("Readers", "loss"): ["reader1", "reader2"],
        ("Other", "rate"): ["rate"],
    }
    line = charts["Judge", "loss"].lines["judge"]
    assert len(line) == MOST_POINTS and line[0] == (2, 2)
    assert all(
        0 <= at <= 1 for x in charts.values() for y in x.lines.values() for p in y for at in x.place(p)
    )
    assert len(report(augmented(tmp_path), "--run", tmp_path).xpath("//polyline")) == len(keys) + 1


@pytest.mark.parametrize(("content", "message"), [(None, "log.jsonl"), ("", "no step"), ("[]\n", "line 1")])
def test_a_run_without_a_log_is_refused(content, message, tmp_path):
    if content is not None:
        (tmp_path / "log.jsonl").write_text(content)
    assert message in error_of(invoke(augmented(tmp_path), "--run", tmp_path))


def run_report(folder, *arguments):
    command = ["report", "--run", str(folder), "-o", str(folder / "run.html"), *arguments]
    return CliRunner().invoke(app, command)


def dev(step, drop, lead, low=None, high=None):
    scores = {
        "drop": drop,
        "over_shipped": lead,
        "over_uniform": 3,
        "over_shipped_low": low,
        "over_shipped_high": high,
    }
    return {"step": step} | {f"dev/{name}": x for name, x in scores.items() if x is not None}


def held_out(step, drop, low, high):
    line = dev(step, drop, (low + high) / 2, low, high)
    return {key.replace("dev/", "held_out/").replace("shipped", "start"): x for key, x in line.items()}


@pytest.mark.parametrize(
    ("lines", "verdict", "grounds"),
    [
        ([dev(1, 9, 2, 1, 3), dev(2, 5, -2, -3, -1)], "^Training helped", "step 1.* 9.0 "),
        ([dev(1, 5, -2, -3, -1)], "harm", "−2.0 .*shipped.*−3.0"),
        ([dev(1, 8, 1, -1, 3)], "no difference", r"\+3.0 [a-z ]*random"),
        ([held_out(1, 9, -3, -1), held_out(2, 5, 1, 3)], "^Training helped", "step 2.* 5.0 "),
        ([dev(1, 9, 2)], "cannot tell", "no interval"),
        ([{"step": 1, "A/loss": 5}, {"step": 2, "A/loss": -5}], "cannot tell", "--dev"),
    ],
)
def test_a_run_alone_says_whether_training_helped(lines, verdict, grounds, tmp_path):
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert run_report(tmp_path).exit_code == 0
    page = lxml.html.parse(tmp_path / "run.html").getroot()
    first, second = (" ".join(node.text_content().split()) for node in page.find_class("finding")[0])
    assert re.search(verdict, first) and re.search(grounds, second)
    assert page.findtext(".//h1") == tmp_path.name and not page.xpath("//script | //nav")
    assert all(node.text for node in page.find_class("meaning"))


def test_a_real_run_with_dev_data_gets_the_verdict_that_it_printed(tmp_path, capsys):
    rows = [
        {"context": p.context, "question": q.text, "answer": a.text, "answer_start": a.start}
        for p in load_paragraphs(SAMPLE)[:5]
        for q in p.questions[:1]
        for a in q.answers[:1]
    ]
    readers = [tiny_reader(tmp_path / str(seed), seed=seed) for seed in (0, 1)]
    run, steps = tmp_path / "run", {"max_steps": 2, "save_steps": 1, "batch_size": 1}
    for name, part in {"train.json": rows[:2], "dev.json": rows[2:]}.items():
        (tmp_path / name).write_text(json.dumps(part))
    train(tmp_path / "train.json", dev=tmp_path / "dev.json", readers=readers, output_dir=run, **steps)
    printed = capsys.readouterr().out.partition("F1 taken on")[2]
    assert run_report(run).exit_code == 0
    page = lxml.html.parse(run / "run.html").getroot()
    verdict, grounds = (node.text_content() for node in page.find_class("finding")[0])
    assert verdict.startswith("Training") and re.split("[.,]", verdict)[0] in printed
    step = re.search(r"checkpoint-(\d+)", printed)[1]
    assert f"at step {step}," in grounds and "95% interval" in grounds
    figures = [re.findall(r"\d+\.\d", text) for text in (printed, grounds)]
    assert len(figures[1]) == 5 and set(figures[1]) <= set(figures[0])
    assert all(node.text for node in page.find_class("meaning"))


def test_every_chart_of_a_stored_run_is_explained(tmp_path):
    with tarfile.open(INPUTS.parent / "stored/v1/training.tar.xz") as archive:
        (tmp_path / "log.jsonl").write_bytes(archive.extractfile("run/log.jsonl").read())
    assert run_report(tmp_path).exit_code == 0
    figures = lxml.html.parse(tmp_path / "run.html").findall(".//figure")
    assert len(figures) == 14 and all(figure.find_class("meaning")[0].text for figure in figures)


def test_readers_need_data_and_a_report_needs_a_subject(tmp_path):
    assert "readers" in error_of(run_report(tmp_path, "--reader", "any"))
    assert "--run" in error_of(CliRunner().invoke(app, ["report", "-o", str(tmp_path / "run.html")]))
