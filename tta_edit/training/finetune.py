"""Training a user's reader."""

import math
import random
from collections.abc import Container, Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from accelerate import Accelerator
from tqdm.auto import tqdm

from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.model_folder import check_unused, check_writable
from tta_edit.models.reader import Item, ReaderSettings
from tta_edit.training.finetune_settings import FinetuneSettings
from tta_edit.training.gradients import average_gradients


def finetune(
    paragraphs: Sequence[Paragraph],
    reader: str,
    output: Path,
    settings: FinetuneSettings = FinetuneSettings(),  # noqa: B008 (frozen)
    learning: LearnerSettings = LearnerSettings(),  # noqa: B008 (frozen)
    reading: ReaderSettings = ReaderSettings(),  # noqa: B008 (frozen)
    decoy_ids: Container[str] = (),
) -> list[float]:
    """Train `reader`, save it in `output`, and return the loss at each step."""
    check_unused(output)
    rows = [(question, paragraph.context) for paragraph in paragraphs for question in paragraph.questions]
    items = [Item(q.text, context, tuple(answer.span for answer in q.answers)) for q, context in rows]
    decoys = [item for item, (q, _) in zip(items, rows, strict=True) if q.id in decoy_ids]
    accelerator = Accelerator()
    together = settings.batch_size * accelerator.num_processes
    steps = settings.max_steps or math.ceil(settings.epochs * len(items) / together)
    # No more than one further pass over the decoys, or a long run would learn a few of them by heart.
    share = min(settings.decoys, len(decoys) / (steps * together))
    stream = balanced(items, settings.unanswerable, random.Random(settings.seed), decoys, share)
    check_writable(output.resolve())
    learner = Learner(reader, reading, learning, accelerator.device, settings.seed)
    losses = []
    with tqdm(range(1, steps + 1), unit="step", disable=not accelerator.is_main_process) as bar:
        for step in bar:
            batch = list(islice(stream, together))[accelerator.process_index :: accelerator.num_processes]
            dropout = random.Random(f"{settings.seed} {step} {accelerator.process_index}")
            losses.append(learner.learn(batch, dropout.getrandbits(32)))
            average_gradients(learner.weights.values(), accelerator, step)
            learner.update(step, steps)
            bar.set_postfix(loss=f"{losses[-1]:.2f}", refresh=False)
    if accelerator.is_main_process:
        learner.save(output.resolve())
    accelerator.wait_for_everyone()
    return losses


def balanced(
    items: Sequence[Item],
    unanswerable: float | None,
    rng: random.Random,
    decoys: Sequence[Item] = (),
    decoy_share: float = 0,
) -> Iterator[Item]:
    """Endless shuffled passes. With a share, the rarer sort of question is repeated to reach it."""
    if unanswerable is None:
        stream = _passes(items, rng)
    else:
        answerable = _passes([item for item in items if item.answers], rng, needed=unanswerable < 1)
        others = _passes([item for item in items if not item.answers], rng, needed=unanswerable > 0)
        stream = (next(others if rng.random() < unanswerable else answerable) for _ in count())
    if not decoys:
        return stream
    repeats = _passes(decoys, rng)
    return (next(repeats) if item.answers and rng.random() < decoy_share else item for item in stream)


def _passes(items: Sequence[Item], rng: random.Random, needed: bool = True) -> Iterator[Item]:
    if needed and not items:
        raise InputError("the data lacks answerable or unanswerable questions: leave --unanswerable out")
    return (item for _ in count() for item in rng.sample(items, len(items)))
