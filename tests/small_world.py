"""A tiny task for training tests, on which each team's best edits are known.

Its one kind of edit replaces "town" or "river" with "red", "blue" or "loud". Reader 1 is hurt only by "blue",
and reader 2 only by "red" and "loud". The judge is off unless a test turns it on.
"""

import json
import random
import re

from tta_edit import Budget, Edit, register_kind
from tta_edit.models.reader import Reading
from tta_edit.training.config import TrainConfig

WORDS = ("red", "blue", "loud")


def paint(passage):
    for slot in re.finditer(r"\b(?:town|river)\b", passage.text):
        yield from (Edit("paint", *slot.span(), word) for word in WORDS)


register_kind("paint", paint, keeps_meaning=True)


class CountingReader:
    """Its loss is how often its weak words occur."""

    can_abstain = True

    def __init__(self, *weak):
        self.weak = weak
        self.name = self.fingerprint = self.cache_key = " ".join(weak)

    def read(self, items):
        return [Reading("", None, float(sum(map(item.context.count, self.weak)))) for item in items]


READERS = (CountingReader("blue"), CountingReader("red", "loud"))


def contexts(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        words = [*rng.choices(["red", "blue", "red", "blue", "bridge"], k=8), "town", "river"]
        rng.shuffle(words)
        yield f"The mill was by the {' '.join(words)}"


def config(folder, encoder, question="What was by it?", answer="mill", **settings):
    answers = {"text": [answer], "answer_start": [4]}
    rows = [
        {"id": str(number), "context": context, "question": question, "answers": answers}
        for number, context in enumerate(contexts(48, 0))
    ]
    folder.mkdir(exist_ok=True)
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    defaults = {
        "kinds": ("paint",),
        "budget": Budget(swap=1),
        "enemy_weight": 1.0,
        "judge_weight": 0.0,
        "edit_reward": 0.0,
        "entropy_weight": 0.1,
        "probes": 6,
        "dev_questions": 0,
        "batch_size": 4,
        "judge_batch_size": 4,
        "judge_warmup_steps": 5,
        "warm_start_steps": 25,
        "max_steps": 60,
        "learning_rate": 0.01,
    }
    places = {
        "data": (str(folder / "data.jsonl"),),
        "output_dir": str(folder / "run"),
        "encoder": str(encoder),
    }
    return TrainConfig(**(defaults | places | settings))
