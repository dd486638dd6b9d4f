"""The anchor of `harden`."""

from pathlib import Path

from tta_edit.hardening.mixing import Mixed
from tta_edit.models.anchor import Anchor
from tta_edit.models.reader import Item, Reader
from tta_edit.training.finetune import Finetuning


def anchor_to(control: Path, mixed: Mixed, job: Finetuning, weight: float) -> Anchor | None:
    """It is the control, and not the starting reader, which may know nothing yet of the user's data."""
    items = (Item.of(copy.questions[0].text, copy.context) for copy in mixed.paragraphs)
    mutations = dict(zip(((item.question, item.context) for item in items), mixed.mutations, strict=True))
    return Anchor(Reader(control, job.reading, job.processes.device), mutations, weight) if weight else None
