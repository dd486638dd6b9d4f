"""`batch_tokens` bounds what is kept for the backward pass, and leaves the gradient as it is."""

import weakref
from contextlib import contextmanager

import pytest
import torch
from tiny import tiny_encoder, tiny_reader

from tta_edit.adversary.network import Adversary
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Item, ReaderSettings
from tta_edit.runtime.processes import Processes
from tta_edit.training.config import TrainConfig
from tta_edit.training.team import TagTeam

SENTENCE = "the mill opened by the red bridge in the first year . "


@contextmanager
def graph_sizes():
    """The number of values that autograd holds, after each tensor that it saves."""

    class Saved:
        def __init__(self, tensor):
            self.tensor = tensor.detach()
            alive.add(self)
            sizes.append(sum(saved.tensor.numel() for saved in alive))

    alive, sizes = weakref.WeakSet(), []
    with torch.autograd.graph.saved_tensors_hooks(Saved, lambda saved: saved.tensor):
        yield sizes


def gradients(weights):
    return {name: weight.grad for name, weight in weights.items() if weight.grad is not None}


def test_a_reader_holds_one_batch_at_a_time(tmp_path):
    folder = str(tiny_reader(tmp_path))

    def learn(sentences, batch_tokens):
        reading = ReaderSettings(window=64, stride=8, batch_tokens=batch_tokens, precision="fp32")
        learner = Learner(folder, reading, LearnerSettings(reader_dropout=0), torch.device("cpu"), 0)
        with graph_sizes() as sizes:
            loss = learner.learn([Item("what opened", SENTENCE * sentences, ((4, 8),))], 0)
        return max(sizes), loss, gradients(learner.weights)

    short, long, at_once = learn(5, 64), learn(30, 64), learn(30, 512)
    assert long[0] == short[0] < at_once[0] / 4
    assert long[1] == pytest.approx(at_once[1])
    torch.testing.assert_close(long[2], at_once[2])


def test_an_adversary_holds_no_more_for_a_long_context(tmp_path):
    encoder = str(tiny_encoder(tmp_path))

    def learn(sentences, batch_tokens):
        config = TrainConfig(encoder=encoder, reading=ReaderSettings(batch_tokens=batch_tokens))
        adversary = TagTeam(Adversary(config.adversary), config, Processes("cpu"), None).adversary
        with graph_sizes() as sizes:
            (encoded,) = adversary.encode("A", [SENTENCE * sentences])
            adversary.encode("judge", [SENTENCE])  # As in a turn, another adapter is on by now.
            encoded.states[:, 0].sum().backward()
        return max(sizes), gradients(adversary.weights())

    short, long, at_once = learn(32, 384), learn(200, 384), learn(200, 10**6)
    assert long[0] < 1.1 * short[0] < at_once[0] / 4
    assert long[1] and all("team_a" in name for name in long[1])
    torch.testing.assert_close(long[1], at_once[1])
