"""Training inside a program that uses Accelerate itself, or that trains twice."""

import json
import multiprocessing
import os
import socket

import pytest
import torch
from accelerate import Accelerator, PartialState
from accelerate.state import AcceleratorState, GradientState
from tiny import tiny_encoder, tiny_reader

import tta_edit
from tta_edit.api.files import augment_file

ROWS = [{"context": "The firm bought a large ship in 1990.", "question": "When?", "answer": "1990"}]


@pytest.fixture(autouse=True)
def fresh_state():
    def reset():
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()

    reset()
    yield
    reset()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    readers = [tiny_reader(folder / str(seed), seed=seed) for seed in (0, 1)]
    steps = {"max_steps": 1, "warm_start_steps": 0, "batch_size": 1}
    return {"readers": readers, "encoder": tiny_encoder(folder / "encoder"), **steps}


def train_both(tiny, folder, device=None):
    tta_edit.train(ROWS, **tiny, output_dir=folder / "run", device=device)
    tta_edit.finetune(ROWS, tiny["readers"][0], folder / "reader", max_steps=1, device=device)


def test_a_program_may_make_any_accelerator_afterwards(tiny, tmp_path):
    train_both(tiny, tmp_path, torch.device("cpu"))
    assert Accelerator(mixed_precision="bf16").mixed_precision == "bf16"


def test_the_programs_own_accelerator_is_neither_followed_nor_changed(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_TORCH_DEVICE", "meta")  # Nothing could be trained there.
    own = Accelerator(gradient_accumulation_steps=4)
    train_both(tiny, tmp_path, "cpu")
    assert (own.device.type, own.gradient_accumulation_steps) == ("meta", 4)


def test_co_trained_readers_are_as_private_as_their_data(tiny, tmp_path):
    data = tmp_path / "rows.jsonl"
    data.write_text("".join(f"{json.dumps(row)}\n" for row in ROWS))
    data.chmod(0o600)
    run = tta_edit.train(data, **tiny, output_dir=tmp_path / "run", co_train=True)
    weights = [*run.glob("reader-1/*"), *run.glob("checkpoint-1/reader-*")]
    assert len(weights) > 4 and {path.stat().st_mode & 0o077 for path in weights} == {0}


def test_a_run_resumes_on_another_device(tiny, tmp_path):
    run = tta_edit.train(ROWS, **tiny, output_dir=tmp_path, device="cpu")
    path = run / "checkpoint-1/trainer.json"
    path.write_text(path.read_text().replace('"cpu"', '"cuda"'))
    assert json.loads(path.read_text())["settings"]["device"] == "cuda"
    tta_edit.train(ROWS, **tiny | {"max_steps": 2}, output_dir=tmp_path, resume=True)
    assert (run / "checkpoint-2").exists()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_two_processes_augment_and_train_twice_and_can_still_talk(tiny, tmp_path):
    (tmp_path / "rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in ROWS))
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def launched(rank):
        torch.set_num_threads(1)
        os.environ.update(RANK=rank, LOCAL_RANK=rank, WORLD_SIZE="2", MASTER_PORT=str(port))
        os.environ.update(MASTER_ADDR="127.0.0.1", GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
        augment_file(tmp_path / "rows.jsonl", tmp_path / "out.jsonl", device="cpu")
        train_both(tiny, tmp_path, "cpu")
        PartialState().wait_for_everyone()

    children = [multiprocessing.get_context("fork").Process(target=launched, args=(rank,)) for rank in "01"]
    for child in children:
        child.start()
    for child in children:
        child.join(180)
        child.kill()
    assert [child.exitcode for child in children] == [0, 0]
    assert json.loads((tmp_path / "run/checkpoint-1/trainer.json").read_text())["settings"]["processes"] == 2
    assert (tmp_path / "reader/config.json").exists() and (tmp_path / "out.jsonl").exists()
