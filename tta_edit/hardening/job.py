"""The stages of `harden`. Each leaves its work in the unfinished run, and is not done twice."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tta_edit.atomic import write_whole
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.printing import FEWEST
from tta_edit.hardening.mixing import Mixed, Mixer
from tta_edit.hardening.result import CONTROL, HARDENED, Hardening
from tta_edit.hardening.settings import ATTACKS, CLEAN, RESTATED
from tta_edit.hardening.sides import Sides
from tta_edit.models.anchor import Anchor
from tta_edit.models.reader import Item, Reader
from tta_edit.training.checkpoints import Unfinished, data_digest
from tta_edit.training.finetune import Finetuning


def anchor_to(control: Path, mixed: Mixed, job: Finetuning, weight: float) -> Anchor | None:
    """Anchor to the control, since the starting reader may know nothing yet of the user's data."""
    items = (Item.of(copy.questions[0].text, copy.context) for copy in mixed.paragraphs)
    mutations = dict(zip(((item.question, item.context) for item in items), mixed.mutations, strict=True))
    return Anchor(Reader(control, job.reading, job.processes.device), mutations, weight) if weight else None


def harden(sides: Sides, job: Finetuning, mixer: Mixer, work: Unfinished) -> Hardening:
    """Run the stages that are not done yet, and move the hardened reader to its output folder."""
    if job.processes.count > 1:
        raise InputError("harden runs in one process: start it without `accelerate launch`")
    identity = job.identity("harden") | asdict(mixer.mix) | {"adversary": mixer.adversary}
    with work.opened(identity | {"data": data_digest(sides.train), "test data": data_digest(sides.test)}):
        # The steps were counted on all the data, of which `sides` may hold only the part that they meet.
        job = replace(job, settings=replace(job.settings, max_steps=sides.steps))
        result = work.state.get("result") or _run_stages(sides, job, mixer, work)
        work.finish(result)
    return Hardening.from_dict(result)


def _run_stages(sides: Sides, job: Finetuning, mixer: Mixer, work: Unfinished) -> dict[str, Any]:
    """Leave the hardened reader and its report in `work.model`, and return the report as JSON."""

    def too_few(cause: str) -> InputError:
        work.clear()  # Other data is needed, so there is nothing to resume.
        return InputError(f"{cause}: give more English prose, on topics that are not sensitive or avoided")

    tests = mixer.attacked(sides.test, "1/5 Editing the test side")
    if (reached := sum(bool(case.question.answers) for case in tests.get(ATTACKS, ()))) < FEWEST:
        raise too_few(f"our edits reach {counted(reached, 'test question')}, and a verdict needs {FEWEST}")
    mixed = mixer.mixed(sides.train, "2/5 Editing the training side")
    # Deferrals alone do a reader harm.
    if all(own.keys() <= {CLEAN, RESTATED, "defer"} for own in mixed.counts.values()):
        raise too_few("no question to train on could be given a distractor")
    control = work.folder / CONTROL
    if not control.exists():
        job.train(sides.train, control, label="3/5 Training the control", turn=(1, 2))
    if not work.model.exists():
        anchor = anchor_to(control, mixed, job, mixer.mix.anchor_weight)
        job.train(mixed.paragraphs, work.model, label="4/5 Training on the mix", turn=(2, 2), anchor=anchor)
        del anchor  # Scoring loads two more readers.
    readers = {CONTROL: str(control), HARDENED: str(work.model)}
    scores = job.compare(readers, tests, sides.train, "5/5 Scoring")
    schedule = {"batch_size": job.settings.batch_size, "seed": job.settings.seed}
    settings = asdict(mixer.mix) | asdict(job.learning) | schedule
    result = Hardening(**scores, steps=sides.steps, trained_on=mixed.counts, settings=settings)
    write_whole(work.model / "hardening.json", f"{json.dumps(result.to_dict(), indent=2)}\n".encode())
    write_whole(work.model / "hardening.txt", f"{result}\n".encode())
    return result.to_dict()
