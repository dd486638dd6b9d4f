"""Every command runs all of its models on the device that it is given."""

import json
import shlex

import pytest
import torch
from tiny import tiny_reader
from typer.testing import CliRunner

from tta_edit.cli import app
from tta_edit.runtime import devices

NAMES = "Lindau Harwick Osmund Talbot Verrin Dunmore Kessel Ashby Corvin Melrose".split()
THINGS = "mill bridge school library theatre market harbor museum factory station".split()
TRAIN = "train train.jsonl --dev dev.jsonl --dev-questions 2 --max-steps 1 --batch-size 1"
COMMANDS = [
    "edit 'The mill opened in 1851.'",
    "augment dev.jsonl -o OUT.jsonl --best-of 2 --ally first --enemy second",
    "evaluate dev.jsonl --reader first --adversary shipped --max-questions 2",
    "attack addany dev.jsonl -o OUT.jsonl --reader first --queries 2 --max-questions 1",
    "report augmented.jsonl -o OUT.html --reader first",
    f"{TRAIN} --reader first --reader second -o OUT",
    f"{TRAIN} --reader first --reader second -o OUT --co-train",
    "finetune train.jsonl --dev dev.jsonl --reader first -o OUT --max-steps 1",
    "harden train.jsonl --dev dev.jsonl --reader first -o OUT --max-steps 1 --similarity 0.9",
]


def rows(names):
    for name in names:
        thing, number = THINGS[NAMES.index(name)], NAMES.index(name)
        context = f"Peter {name} built the {thing} in 18{number}1. Anna {name} bought it in 19{number}4."
        for who, verb, answer in (("Peter", "build", f"18{number}1"), ("Anna", "buy", f"19{number}4")):
            question = f"When did {who} {name} {verb} the {thing}?"
            yield json.dumps({"context": context, "question": question, "answer": answer})


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    for name, names in (("train", NAMES[:5]), ("dev", NAMES[5:])):
        (folder / f"{name}.jsonl").write_text("\n".join(rows(names)))
    for seed, name in enumerate(("first", "second")):
        tiny_reader(folder / name, seed=seed)
    CliRunner().invoke(app, ["augment", f"{folder}/dev.jsonl", "-o", f"{folder}/augmented.jsonl", "--seed=0"])
    return folder


@pytest.fixture
def run(world, tmp_path, monkeypatch):
    monkeypatch.chdir(world)
    return lambda line: CliRunner().invoke(app, shlex.split(line.replace("OUT", f"{tmp_path}/out")))


@pytest.mark.parametrize("command", COMMANDS)
def test_no_model_falls_back_on_the_default_device(run, monkeypatch, command):
    monkeypatch.setattr(devices, "_default_type", lambda: "cuda:99")
    assert "error: device 'cuda:99' is not available" in run(command).stderr
    assert (done := run(f"{command} --device cpu")).exit_code == 0, (done.output, done.exception)


@pytest.mark.parametrize("command", [one for one in COMMANDS if not one.startswith(("e", "report"))])
def test_a_launch_refuses_one_gpu_for_all(run, monkeypatch, command):
    for name, value in {"WORLD_SIZE": "2", "RANK": "0", "LOCAL_RANK": "0"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(devices, "pick_device", lambda name: devices._numbered(torch.device(name)))
    assert "each process of this launch takes its own" in run(f"{command} --device cuda:1").stderr
