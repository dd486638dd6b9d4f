import json
import math
import os
import subprocess
import sys

import pytest

ELSEWHERE = """
import json, random, sys, numpy, torch
state = lambda: (random.getstate(), numpy.random.get_state()[1].tolist(), torch.get_rng_state().tolist())
before = state()
from tta_edit import Mutator
sources, kinds = json.load(sys.stdin)
texts = {m.source: m.text for m in Mutator.from_pretrained(kinds=kinds).edit_many(sources, seed=3)}
found = {"texts": texts, "random_state_kept": before == state()}
from datasets.fingerprint import Hasher
from tta_edit.integrations.datasets import AugmentBatch
print(json.dumps(found | {"batch_hash": Hasher.hash(AugmentBatch(keep_words=["map", "port"]))}))
"""


@pytest.fixture(scope="session")
def mutator():
    """The shipped adversary, loaded once."""
    from tta_edit.mutator import Mutator

    return Mutator.from_pretrained()


@pytest.fixture(scope="module")
def open_judge():
    """All that the rules propose is a candidate, so that a module's tests do not rest on the judge's fit."""
    from tta_edit.adversary.judge import shipped_judge
    from tta_edit.runtime.devices import usable_device

    judge = shipped_judge(usable_device(None))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "thresholds", dict.fromkeys(judge.thresholds, -math.inf))
        yield


@pytest.fixture(scope="session")
def another_process():
    """What `ELSEWHERE` finds offline, with another order of sets. Starting it is dear, so tests share one."""
    from tta_edit.data.load import load_paragraphs
    from tta_edit.kinds.registry import BUILT_IN_KINDS
    from tta_edit.training.starting import SAMPLE

    given = json.dumps([[paragraph.context for paragraph in load_paragraphs(SAMPLE)[:16]], BUILT_IN_KINDS])
    settings = {**os.environ, "PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
    output = subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=given, env=settings, text=True)
    return json.loads(output)


@pytest.fixture
def torch_threads():
    """Sets torch's count of threads, for one test."""
    import torch

    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)
