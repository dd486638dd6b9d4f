"""Forked workers, such as a `DataLoader`'s, share no lock or GPU with their parent."""

import multiprocessing
import os
import threading
import time

import pytest
import torch
from torch.utils.data import DataLoader

from tta_edit import Mutator
from tta_edit.data.load import load_paragraphs
from tta_edit.english import lexicon
from tta_edit.integrations.torch import FreshEdits
from tta_edit.training.starting import SAMPLE

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")

ROWS = [
    {
        "id": question.id,
        "context": paragraph.context,
        "question": question.text,
        "answer": question.answers[0].text,
    }
    for paragraph in load_paragraphs(SAMPLE)[:12]
    for question in paragraph.questions[:1]
]


def in_fork(function):
    def run():
        torch.set_num_threads(1)
        function()

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def from_workers(data, workers):
    return list(DataLoader(data, None, collate_fn=dict, num_workers=workers, multiprocessing_context="fork"))


def test_four_workers_follow_an_item_that_was_read_in_the_parent(mutator):
    data = FreshEdits(ROWS, mutator)
    data[0]
    assert from_workers(data, 4) == list(data)


def test_a_fork_while_another_thread_edits_leaves_no_lock_held(mutator):
    mutator.edit(ROWS[0]["context"])
    held = threading.Event()

    def hold():
        with lexicon.LOCK:
            held.set()
            time.sleep(0.3)

    threading.Thread(target=hold).start()
    held.wait()
    in_fork(lambda: mutator.edit(ROWS[1]["context"]))


def test_workers_that_cannot_use_the_parents_device_use_a_cpu_copy(monkeypatch):
    """The meta device stands for CUDA: a worker that scored on it would fail."""
    parent, elsewhere = os.getpid(), Mutator(device="meta")
    monkeypatch.setattr(torch.cuda, "_is_in_bad_fork", lambda: os.getpid() != parent)
    assert from_workers(FreshEdits(ROWS[:2], elsewhere), 1) == list(FreshEdits(ROWS[:2]))
    assert elsewhere._policy.device.type == "meta"
