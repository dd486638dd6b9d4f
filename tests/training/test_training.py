"""The training loop, on tiny random models."""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import datasets
import numpy as np
import pytest
import torch
from accelerate import tracking
from safetensors.torch import load_file
from tiny import ARCHITECTURES, as_transposed_bin, tiny_encoder, tiny_reader

import tta_edit
from tta_edit import Budget, Edit, InputError, Mutator
from tta_edit.adversary import storage
from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.network import Adversary
from tta_edit.edits.edit import Change
from tta_edit.kinds.registry import BUILT_IN_KINDS
from tta_edit.kinds.strength import repertoire
from tta_edit.labels.examples import Answer, Paragraph, Question
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Reader, ReaderSettings
from tta_edit.training import checkpoints, loop, objective
from tta_edit.training.command import main
from tta_edit.training.config import TrainConfig
from tta_edit.training.loop import reader_batch, train
from tta_edit.training.team import as_scored

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/inputs/squad2.json"
SHORT = {"max_steps": 4, "save_steps": 2, "warm_start_steps": 1, "batch_size": 2, "dev_questions": 0}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    readers = tuple(str(tiny_reader(folder / name, name)) for name in ("bert", "deberta"))
    encoder = str(tiny_encoder(folder / "encoder", num_hidden_layers=3))
    return TrainConfig(reader=readers, encoder=encoder, data=(str(DATA),), **SHORT)


@pytest.fixture
def config(base, tmp_path):
    return replace(base, output_dir=str(tmp_path / "run"))


@pytest.fixture(scope="module")
def unbroken(base, tmp_path_factory):
    return train(replace(base, output_dir=str(tmp_path_factory.mktemp("unbroken"))))


def weights(folder):
    return (folder / "adversary.safetensors").read_bytes()


def log_of(run):
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


def flags(config):
    readers = [part for name in config.reader for part in ("--reader", name)]
    values = {**SHORT, "encoder": config.encoder, "data": config.data[0], "output_dir": config.output_dir}
    return readers + [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def test_all_three_adapters_move_and_only_the_upper_layers_have_them(base, unbroken):
    start, end = Adversary(base.adversary, base.seed).weights(), load_file(unbroken / "adversary.safetensors")
    for role in ("team_a", "team_b", "judge"):
        for part in ("lora_B", "heads"):
            names = [name for name in end if role in name and part in name]
            assert any(not torch.equal(start[name], end[name]) for name in names)
    assert not [name for name in end if "layer.0." in name or "base_layer" in name]


def test_the_log_has_each_term_and_the_folders_load(unbroken):
    log = log_of(unbroken)
    assert [line["step"] for line in log] == [1, 2, 3, 4]
    terms = ("loss", "ally_loss", "enemy_loss", "judge_penalty", "entropy", "edits/swap", "edits/distractor")
    expected = {f"{team}/{term}" for team in "AB" for term in terms}
    assert expected | {"judge/accuracy", "throughput/paragraphs_per_second"} <= log[-1].keys()
    assert Mutator(unbroken).fingerprint == Mutator(unbroken / "checkpoint-4").fingerprint


def test_the_logged_loss_is_the_objective(base, unbroken, config, monkeypatch):
    for line in log_of(unbroken):
        for team in "AB":
            ally, enemy, judge = (line[f"{team}/{x}"] for x in ("ally_loss", "enemy_loss", "judge_penalty"))
            assert line[f"{team}/loss"] == pytest.approx(ally - base.enemy_weight * enemy + judge, abs=1e-3)

    # The discriminator's part of the logged penalty has the weight that the loss gives it.
    def penalty(weight, name):
        monkeypatch.setattr(objective, "AIMED_WEIGHT", weight)
        brief = replace(config, max_steps=1, warm_start_steps=0, output_dir=f"{config.output_dir}-{name}")
        return log_of(train(replace(brief, judge_warmup_steps=0)))[0]["A/judge_penalty"]

    none, some, double = penalty(0, "none"), penalty(0.15, "some"), penalty(0.3, "double")
    assert 0 < some - none == pytest.approx((double - none) / 2, abs=1e-3)


def test_trackers_get_what_the_log_gets(config, monkeypatch):
    class Tracker(tracking.GeneralTracker):
        name, requires_logging_directory, tracker, calls = "list", True, None, []

        def __init__(self, project, folder):
            self.calls.append(folder)

        def store_init_configuration(self, values):
            self.calls.append(values["max_steps"])

        def log(self, values, step):
            self.calls.append({"format_version": 1, "step": step, **values})

        def finish(self):
            self.calls.append("finished")

    monkeypatch.setitem(tracking.LOGGER_TYPE_TO_CLASS, "aim", Tracker)
    monkeypatch.setattr(tracking, "_available_trackers", [tracking.LoggerType.AIM])
    for name, cause in (("wandb", "pip install wandb$"), ("wand", "Choose between")):
        with pytest.raises(InputError, match=cause):
            train(replace(config, log_with=("aim", name)))
    run = train(replace(config, max_steps=1, log_with=("aim", "aim")))
    assert Tracker.calls == [str(run), "1", *log_of(run), "finished"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_any_architecture_is_an_encoder_and_a_reader(config, tmp_path, architecture):
    reader = str(tiny_reader(tmp_path / "reader", architecture, seed=5))
    encoder = str(tiny_encoder(tmp_path / "encoder", architecture))
    reading = replace(config.reading, window=48, stride=8, abstain="always-allowed")
    run = train(
        replace(config, reader=(reader, config.reader[0]), encoder=encoder, reading=reading, max_steps=1)
    )
    text = "The firm bought a large ship in 1990. " * 40
    scored = Mutator(run).explain(text, seed=0)
    assert scored["start"].max() > 0.9 * len(text) and np.isfinite(scored["blind"]).all()


@pytest.mark.parametrize("fatal_write", range(1, 7))
def test_a_run_killed_while_saving_resumes_to_the_same_weights(config, unbroken, monkeypatch, fatal_write):
    writes = iter(range(1, 99))

    def dying(write):
        def wrapper(*args):
            write(*args)
            if next(writes) == fatal_write:
                raise KeyboardInterrupt

        return wrapper

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for owner, name in (
            (storage, "save_adversary"),
            (checkpoints, "write_whole"),
            (storage, "write_versioned"),
        ):
            patch.setattr(owner, name, dying(getattr(owner, name)))
        train(config)
    run = train(config, resume=True)
    assert weights(run) == weights(unbroken)
    assert [line["step"] for line in log_of(run)] == [1, 2, 3, 4]


def test_a_used_folder_is_never_destroyed(config, unbroken):
    run = shutil.copytree(unbroken, config.output_dir)
    with pytest.raises(InputError, match="--resume"):
        train(config)
    with pytest.raises(InputError, match="enemy_weight"):
        train(replace(config, enemy_weight=9), resume=True)
    assert weights(Path(run)) == weights(unbroken)


def test_runs_without_a_folder_each_get_their_own(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    brief = replace(base, max_steps=1)
    assert [train(brief).name, train(brief).name, train(brief, resume=True).name] == [
        "run-1",
        "run-2",
        "run-2",
    ]


def test_init_from_starts_at_the_saved_weights(config, unbroken):
    assert weights(train(replace(config, init_from=str(unbroken), max_steps=0))) == weights(unbroken)


def test_a_loss_that_is_not_finite_spoils_no_checkpoint(config, unbroken, monkeypatch):
    run = Path(config.output_dir)
    shutil.copytree(unbroken / "checkpoint-2", run / "checkpoint-2")
    monkeypatch.setattr(objective, "team_loss", lambda scores, *_: scores.base.sum() * float("nan"))
    with pytest.raises(InputError, match="not finite at step 3"):
        train(config, resume=True)
    assert [path.name for path in run.glob("checkpoint-*")] == ["checkpoint-2"]


def test_identical_readers_are_refused_under_any_name(config, tmp_path):
    twin = shutil.copytree(config.reader[0], tmp_path / "twin")
    with pytest.raises(InputError, match="same weights"):
        train(replace(config, reader=(config.reader[0], str(twin))))


def test_it_trains_on_a_data_set_folder(config, tmp_path):
    rows = [json.loads(line) for line in (ROOT / "tests/inputs/hugging-face.jsonl").read_text().splitlines()]
    datasets.Dataset.from_list(rows).to_parquet(tmp_path / "set/data/validation-00000-of-00001.parquet")
    main([*flags(replace(config, data=(str(tmp_path / "set"),))), "--split", "validation"])
    assert len(log_of(Path(config.output_dir))) == 4


@pytest.fixture
def parsed(monkeypatch):
    """The config that the flags give, and whether to resume."""
    calls = []
    monkeypatch.setattr(loop, "train", lambda config, resume, *_: calls.append((config, resume)))
    return lambda *arguments: main(list(arguments)) or calls[-1]


def test_the_command_has_the_syntax_of_the_others(parsed):
    config, resume = parsed("in.json", "-o", "out", "--kinds", "swap,insert", "--kinds=reorder", "--resume")
    assert (config.data, config.output_dir, resume) == (("in.json",), "out", True)
    assert config.kinds == ("swap", "insert", "reorder")
    assert parsed()[0] == TrainConfig()
    assert parsed("--keep-bias", "-1", "--lambda", "4", "--abstain", "never")[0] == TrainConfig(
        keep_bias=-1, enemy_weight=4, reading=ReaderSettings(abstain="never")
    )
    assert parsed("--config", str(ROOT / "recipes/shipped.yaml"))[0].max_steps > TrainConfig.max_steps


def test_the_function_trains_on_rows_as_on_their_file(config, unbroken):
    articles = json.loads(DATA.read_text())["data"]
    run = tta_edit.train(
        articles, readers=config.reader, encoder=config.encoder, output_dir=Path(config.output_dir), **SHORT
    )
    assert weights(run) == weights(unbroken)


def test_flags_override_the_file(tmp_path, parsed):
    (tmp_path / "c.yaml").write_text(
        "lambda: 3\nmax-steps: 7\nlearning_rate: 1e-3\nwindow: 256\ngrowth: 0.2\nco_train: true"
    )
    assert parsed("--config", str(tmp_path / "c.yaml"))[0].co_train
    config, resume = parsed(
        "--config", str(tmp_path / "c.yaml"), "--max-steps", "9", "--mu", "0.5", "--no-co-train"
    )
    assert not config.co_train
    assert (config.enemy_weight, config.max_steps, config.judge_weight, config.learning_rate) == (
        3,
        9,
        0.5,
        0.001,
    )
    assert (config.reading.window, config.budget.growth, resume) == (256, 0.2, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("max_step: 1", "unknown setting 'max_step'"),
        ("batch_size: 0", "1 or more"),
        ("seed: x", "'seed'"),
        ("[", "YAML"),
    ],
)
def test_a_bad_setting_is_one_line(tmp_path, capsys, text, cause):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(SystemExit, match="1"):
        main(["--config", str(tmp_path / "c.yaml")])
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_launch_config_for_fp16_or_accumulation_leaves_the_gradients_alone(config, unbroken, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    monkeypatch.setenv("ACCELERATE_GRADIENT_ACCUMULATION_STEPS", "4")
    assert weights(train(config)) == weights(unbroken)


def test_a_run_keeps_the_budget_that_it_was_trained_with(config):
    budget = Budget(swap=0.05, growth=0.2, reorders=0, retractions=0.5)
    run = train(replace(config, budget=budget, max_steps=1))
    assert Mutator(run).budget == Mutator(run / "checkpoint-1").budget == budget


def test_a_run_that_ran_out_of_memory_resumes_with_smaller_batches(config, unbroken):
    shutil.copytree(unbroken / "checkpoint-2", Path(config.output_dir) / "checkpoint-2")
    run = train(replace(config, reading=replace(config.reading, batch_tokens=16), max_steps=3), resume=True)
    assert log_of(run)[-1]["step"] == 3


def test_transposed_readers_co_train_as_plain_ones_do(config, tmp_path):
    config = replace(config, co_train=True, max_steps=2)
    transposed = [
        as_transposed_bin(shutil.copytree(name, tmp_path / Path(name).name)) for name in config.reader
    ]
    plain = train(config)
    run = train(replace(config, reader=tuple(map(str, transposed)), output_dir=str(tmp_path / "other")))
    for name in ("checkpoint-2/reader-1.safetensors", "reader-2/model.safetensors"):
        torch.testing.assert_close(load_file(run / name), load_file(plain / name), rtol=0, atol=0)


def test_co_training_replaces_no_reader_that_it_did_not_write(config):
    mine = shutil.copytree(config.reader[0], Path(config.output_dir) / "reader-2")
    with pytest.raises(InputError, match="reader-2 is already in use"):
        train(replace(config, co_train=True, reader=(str(mine),) * 2))


def test_co_training_needs_the_judge(config):
    with pytest.raises(InputError, match="needs the judge"):
        replace(config, co_train=True, judge_weight=0)


@pytest.mark.parametrize("rank", [0, 2])
def test_twin_readers_co_train_apart_and_resume_to_the_same_weights(config, tmp_path, rank):
    twins = (config.reader[0],) * 2
    config = replace(config, co_train=True, reader=twins, learning=LearnerSettings(reader_lora_rank=rank))
    run = train(config)
    shutil.copytree(run / "checkpoint-2", tmp_path / "again/checkpoint-2")
    again = train(replace(config, output_dir=str(tmp_path / "again")), resume=True)
    start, first, second = (
        Reader(name).fingerprint for name in (twins[0], run / "reader-1", run / "reader-2")
    )
    assert len({start, first, second}) == 3
    assert [Reader(again / f"reader-{number}").fingerprint for number in (1, 2)] == [first, second]
    assert weights(again) == weights(run)
    assert {"reader1/loss", "reader2/loss", "judge/accuracy"} <= log_of(run)[-1].keys()


@pytest.mark.parametrize("blind", [False, True])
def test_readers_learn_from_clean_and_guarded_contexts_with_distractors_aimed_unless_blind(blind):
    context = "The mill opened in 1851 beside a big river."
    paragraph = Paragraph(context, (Question("q", "When did the mill open?", (Answer("1851", 19),)),))
    harmless, harmful = Edit("swap", 0, 3, "A"), Edit("swap", 19, 23, "1900")
    denial, changes = " The mill did not open in 1836.", (Change((19, 23), "1851", "1836"),)
    distractor = Edit("distractor", len(context), len(context), denial, form="negation", changes=changes)
    # Only its aimed score is above zero.
    scored = as_scored(
        context, [harmless, harmful, distractor], np.array([[1, 1, 0, 0]] * 2 + [[-1, 1, 0, 0]])
    )
    turns = [(Drawing(Budget(swap=1), 0, 0, "A", repertoire("normal", BUILT_IN_KINDS)), scored)]
    items = reader_batch([paragraph] * 200, turns, TrainConfig(blind=blind), np.random.default_rng(0))
    assert {item.context for item in items} == {context, "A" + context[3:] + ("" if blind else denial)}
    assert 30 < sum(item.context == context for item in items) < 70
    assert all(item.context[slice(*item.answers[0])] == "1851" for item in items)


def test_two_processes_keep_all_three_adapters_and_both_readers_in_step(config, tmp_path):
    (tmp_path / "spy.py").write_text(
        f"""
import os
from safetensors.torch import save_file
from tta_edit.models.learner import Learner
from tta_edit.training import command, team
def spy_on(kind):
    update = kind.update
    def spy(self, *args):
        update(self, *args)
        name = os.path.basename(getattr(self, "name", "adversary")) + "-rank" + os.environ["RANK"]
        save_file({{k: v.detach() for k, v in self.weights.items()}}, os.path.join({str(tmp_path)!r}, name))
    kind.update = spy
spy_on(team.TagTeam)
spy_on(Learner)
command.main()
"""
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    launch += ["--num_machines=1", f"--main_process_port={port}", tmp_path / "spy.py"]
    settings = {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
    readers = str(as_transposed_bin(shutil.copytree(config.reader[0], tmp_path / "bert"))), config.reader[1]
    arguments = flags(replace(config, reader=readers, data=(str(ROOT / "tta_edit/assets/sample.json"),)))
    subprocess.run([*launch, *arguments, "--co-train"], env={**os.environ, **settings}, check=True)
    for name in ("adversary", "bert", "deberta"):
        assert (tmp_path / f"{name}-rank0").read_bytes() == (tmp_path / f"{name}-rank1").read_bytes()
    saved = load_file(Path(config.output_dir) / "adversary.safetensors")
    for role in ("team_a", "team_b", "judge"):
        assert any(weight.any() for name, weight in saved.items() if role in name and "lora_B" in name)
