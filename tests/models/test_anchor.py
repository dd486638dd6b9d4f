"""Holding a learner to another reader's view of the unedited text, on tiny random models."""

import random

import numpy as np
import pytest
import torch
from tiny import ARCHITECTURES, tiny_reader

from tta_edit import Edit, Mutation
from tta_edit.models.anchor import Anchor
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Item, Reader, ReaderSettings
from tta_edit.models.windows import label_windows
from tta_edit.runtime.processes import Processes

QUESTION, CLEAN = "what opened", "the town mill opened in the year"
MUTATION = Mutation(CLEAN, (Edit("insert", 14, 14, "by a river "),))
EDITED = MUTATION.text
FP32 = ReaderSettings(precision="fp32")


def windows_of(reader, context):
    return [window for window, _, _ in label_windows(reader.windower, QUESTION, context, None)]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_old_words_and_no_answer_keep_their_logits_and_other_tokens_have_none(tmp_path, architecture):
    reader = Reader(tiny_reader(tmp_path, architecture), FP32)
    (target,) = Anchor(reader, {(QUESTION, EDITED): MUTATION}, 1).targets([Item(QUESTION, EDITED)])
    (old,), (new,) = windows_of(reader, CLEAN), windows_of(reader, EDITED)
    kept = [old.null, *range(old.offset, old.offset + old.last)]
    known = target[:, 0].isfinite()
    assert torch.tensor(new.ids)[known].tolist() == [old.ids[place] for place in kept]
    np.testing.assert_allclose(target[known], reader.logits([old])[0].T[kept], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_across_windows_just_the_added_words_have_no_target(tmp_path, seed):
    rng = random.Random(seed)
    reader = Reader(tiny_reader(tmp_path), ReaderSettings(window=24, stride=4, precision="fp32"))
    words = rng.choices(["town", "river", "bridge", "year"], k=rng.randrange(15, 50))
    place = rng.randrange(len(words))
    edited = [*words[:place], *["mill"] * rng.randrange(10, 40), *words[place:]]
    context = " ".join(edited)
    at = sum(len(word) + 1 for word in words[:place])
    mutation = Mutation(" ".join(words), (Edit("insert", at, at, "mill " * edited.count("mill")),))
    anchor = Anchor(reader, {(QUESTION, context): mutation}, 1)
    targets = anchor.targets([Item(QUESTION, context)] * 2)
    for window, target in zip(windows_of(reader, context) * 2, targets, strict=True):
        old = [
            n for n, word in enumerate(edited[window.first : window.last], window.offset) if word != "mill"
        ]
        assert target[:, 0].isfinite().nonzero().flatten().tolist() == old
        assert anchor.loss(torch.zeros(len(window.ids) + 3, 2), target).isfinite()


def test_an_anchored_learner_drifts_less_on_clean_text(tmp_path):
    base = tiny_reader(tmp_path)
    teacher, learning = Reader(base, FP32), LearnerSettings(reader_learning_rate=1e-3, reader_dropout=0)
    anchor = Anchor(teacher, {(QUESTION, EDITED): MUTATION, (QUESTION, CLEAN): Mutation(CLEAN)}, 10)
    items = [Item(QUESTION, context, ((9, 13),)) for context in (CLEAN, EDITED)]

    def drift(given):
        learner = Learner(str(base), FP32, learning, torch.device("cpu"), 0)
        for step in range(1, 31):
            learner.learn(items, step, given)
            learner.update(step, 30, Processes("cpu"))
        (logits,) = learner.logits(windows_of(learner, CLEAN))
        return anchor.loss(torch.from_numpy(logits.T), anchor.targets(items[:1])[0])

    assert 0 < drift(anchor) < drift(None) / 4
