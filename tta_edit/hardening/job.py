"""The stages of `harden`. Each leaves its work in the unfinished run, and is not done twice."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tta_edit.atomic import write_whole
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.verdict import FEWEST
from tta_edit.hardening.anchoring import anchor_to
from tta_edit.hardening.mixing import Mixer
from tta_edit.hardening.result import CONTROL, HARDENED, Hardening
from tta_edit.hardening.settings import ATTACKS, CLEAN, RESTATED, Mix
from tta_edit.hardening.sides import Sides
from tta_edit.mutator import Mutator
from tta_edit.training.checkpoints import data_digest
from tta_edit.training.finetune import Finetuning
from tta_edit.training.unfinished import Unfinished

REPORT_FILE, FIGURES_FILE = "hardening.txt", "hardening.json"


def harden(
    sides: Sides,
    job: Finetuning,
    mutator: Mutator,
    mix: Mix,
    run: Unfinished,
    sources: Sequence[Path],
    workers: int | None = 1,
) -> Hardening:
    """Nobody can read the model who cannot read all `sources`."""
    if job.processes.count > 1:
        raise InputError("harden runs in one process: start it without `accelerate launch`")
    mixer = Mixer(mutator, mix, job.settings.seed, run.folder, workers)
    identity = job.identity() | asdict(mixer.mix) | {"adversary": mutator.fingerprint}
    with run.opened(identity | {"data": data_digest(sides.train), "test data": data_digest(sides.test)}):
        if not (result := run.result):
            result = _staged(sides, job, mixer, run)
            _write_report(result, run.model)
        run.finish(result, sources)
    return Hardening.from_dict(result)


def _staged(sides: Sides, job: Finetuning, mixer: Mixer, run: Unfinished) -> dict[str, Any]:
    tests = mixer.attacked(sides.test, "1/5 Editing the test side")
    reached = sum(bool(case.question.answers) for case in tests.get(ATTACKS, ()))
    if reached < FEWEST:
        raise _too_few(
            run, f"our edits reach {counted(reached, 'test question')}, and a verdict needs {FEWEST}"
        )
    mixed = mixer.mixed(sides.train, "2/5 Editing the training side")
    # Deferrals alone do a reader harm.
    if all(own.keys() <= {CLEAN, RESTATED, "defer"} for own in mixed.counts.values()):
        raise _too_few(run, "no question to train on could be given a distractor")
    control = run.folder / CONTROL
    if not control.exists():
        job.train(sides.train, control, label="3/5 Training the control", turn=(1, 2))
    if not run.model.exists():
        anchor = anchor_to(control, mixed, job, mixer.mix.anchor_weight)
        job.train(mixed.paragraphs, run.model, label="4/5 Training on the mix", turn=(2, 2), anchor=anchor)
        del anchor  # Scoring loads two more readers.
    readers = {CONTROL: str(control), HARDENED: str(run.model)}
    comparison = job.compare(readers, tests, sides.train, "5/5 Scoring")
    settings = asdict(mixer.mix) | asdict(job.learning)
    settings |= {name: getattr(job.settings, name) for name in ("batch_size", "seed")}
    return Hardening(comparison, sides.steps, mixed.counts, settings).to_dict()


def _too_few(run: Unfinished, cause: str) -> InputError:
    run.clear()  # Other data is needed, so there is nothing to resume.
    return InputError(f"{cause}: give more English prose, on topics that are not sensitive or avoided")


def _write_report(result: dict[str, Any], folder: Path) -> None:
    write_whole(folder / FIGURES_FILE, f"{json.dumps(result, indent=2)}\n".encode())
    write_whole(folder / REPORT_FILE, f"{Hardening.from_dict(result)}\n".encode())
