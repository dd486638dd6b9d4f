"""What the training of earlier releases stored must open whole. See the READMEs in stored/."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

import tta_edit
from tta_edit import Budget, Edit, InputError, Mutator
from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.storage import load_adversary, load_frozen
from tta_edit.cli import app
from tta_edit.edits.edit import Change, Run
from tta_edit.report.training import read_charts
from tta_edit.training import checkpoints
from tta_edit.training.command import main

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True, params=["v1", "v3"])
def release(request, tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / request.param / "training.tar.xz", tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return request.param


def stored_edit(fields):
    changes = tuple(
        Change(tuple(change["span"]), change["old"], change["new"]) for change in fields["changes"]
    )
    lists = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    layout = tuple(Run(*run) for run in fields.get("layout", ()))
    return Edit(**fields | lists | {"changes": changes, "layout": layout})


@pytest.mark.parametrize("folder", ["adversary", "run", "run/checkpoint-2"])
@torch.no_grad()
def test_an_adversary_gives_the_stored_scores(release, folder):
    stored, adversary = (
        json.loads((STORED / release / "scores.json").read_text()),
        load_adversary(Path(folder)),
    )
    text, edits = stored["text"], list(map(stored_edit, stored["edits"]))
    for team, scores in stored["scores"].items():
        encoded = adversary.encode(team, [text])[0]
        found = adversary.policy(team, encoded, edits, shipped_judge(torch.device("cpu")).embed)
        # The heads give what they gave. Choice now weighs their harm otherwise, so these are the old sums.
        blind, aimed = found.base + 50 * found.harm * found.bearing.sigmoid(), found.base + 5 * found.harm
        assert blind.tolist() == pytest.approx(scores, abs=1e-4)
        # The first release had one score for both.
        assert aimed.tolist() == pytest.approx(stored.get("aimed", stored["scores"])[team], abs=1e-4)
    verdict = adversary.judge(adversary.encode("judge", [text])[0])[1]
    assert verdict.item() == pytest.approx(stored["judge"], abs=1e-4)


@pytest.mark.parametrize("load", [load_adversary, load_frozen])
def test_an_adversary_keeps_its_weights_and_gets_zeros_for_the_new_words(load):
    stored, loaded = load_file("adversary/adversary.safetensors"), load(Path("adversary")).weights()
    torch.testing.assert_close({name: loaded[name].data for name in stored}, stored, rtol=0, atol=0)
    words = [weight for name, weight in loaded.items() if name.startswith("words.")]
    assert len(words) == 2 and not any(weight.any() for weight in words)


def test_an_adversary_keeps_its_settings_and_edits(release):
    mutator = Mutator.from_pretrained("adversary")
    assert (mutator.kinds, mutator.temperature, mutator.keep_bias) == (("distractor", "swap"), 0.25, -1.5)
    assert (mutator.budget, mutator.at_random) == {"v1": (Budget(), False), "v3": (Budget(growth=0.3), True)}[
        release
    ]
    assert mutator.strength == "normal"
    eager = Mutator.from_pretrained("adversary", keep_bias=-50)
    assert eager.edit("The Lindau mill opened in 1851. Farmers bought large amounts of flour there.").edits


def test_a_checkpoint_is_restored_to_the_last_number(monkeypatch):
    restore, again = checkpoints.Checkpoint.restore, Path("again")

    def restore_and_save(checkpoint, *state):
        restore(checkpoint, *state)
        checkpoints.save_checkpoint(again, checkpoint.step, *state)

    monkeypatch.setattr(checkpoints.Checkpoint, "restore", restore_and_save)
    main(["--config", "run.yaml", "--resume"])
    stored = list(Path("run/checkpoint-2").glob("*.safetensors"))
    assert len(stored) == 6
    for path in stored:
        restored, tensors = load_file(again / "checkpoint-2" / path.name), load_file(path)
        assert all(name.startswith(("aims.", "words.")) for name in restored.keys() - tensors.keys())
        torch.testing.assert_close({name: restored[name] for name in tensors}, tensors, rtol=0, atol=0)


def test_a_checkpoint_trains_on():
    log = Path("run/log.jsonl").read_text().splitlines()
    main(["--config", "run.yaml", "--resume", "--max-steps", "3"])
    *kept, added = Path("run/log.jsonl").read_text().splitlines()
    assert (kept, json.loads(added)["step"]) == (log, 3)
    before, after = (Path(f"run/checkpoint-{step}") for step in (2, 3))
    then, now = (json.loads((path / "trainer.json").read_text())["settings"] for path in (before, after))
    assert {name for name in then if then[name] != now[name]} <= {
        "data",
        "max_steps",
        "init_from",
        "warm_start_steps",
    }
    assert load_file(after / "adversary.safetensors")["words.team_a.weight"].any()
    assert Mutator(before).fingerprint != Mutator(after).fingerprint == Mutator("run").fingerprint
    for path in after.glob("*optimizer.safetensors"):
        assert load_file(path)["0.step"] == load_file(before / path.name)["0.step"] + 1


def test_a_checkpoint_still_refuses_other_data():
    data = Path("data.json")
    data.write_text(data.read_text().replace("Who closed", "Who sold"))
    with pytest.raises(InputError, match="data_digest"):
        tta_edit.train(config="run.yaml", resume=True)


def test_the_report_draws_every_series_of_a_run_log():
    log = Path("run/log.jsonl")
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    keys = {key for line in lines for key in line} - {"format_version", "step"}
    series = [[(line["step"], line[key]) for line in lines if key in line] for key in keys]
    charts = [chart for part in read_charts(log).values() for chart in part]
    assert sorted(points for chart in charts for points in chart.lines.values()) == sorted(series)
    CliRunner().invoke(app, ["augment", "data.json", "-o", "out.json", "--seed", "0"])
    result = CliRunner().invoke(app, ["report", "out.json", "--run", "run", "-o", "page.html"])
    assert result.exit_code == 0, result.output
    assert Path("page.html").read_text("utf-8").count("<polyline") == len(series)
