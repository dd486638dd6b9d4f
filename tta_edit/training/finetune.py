"""Training a user's reader."""

import random
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from tta_edit.data.ids import digest
from tta_edit.errors import InputError
from tta_edit.evaluation.cases import Case, choose_cases
from tta_edit.evaluation.paired import Comparison, compare
from tta_edit.labels.examples import Paragraph
from tta_edit.models.anchor import Anchor
from tta_edit.models.learner import Learner
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader import Item, ReaderSettings
from tta_edit.progress import timed_bar
from tta_edit.runtime.processes import Processes
from tta_edit.training.checkpoints import data_digest, load_learner, save_learner
from tta_edit.training.finetune_settings import FinetuneSettings
from tta_edit.training.gradients import average_gradients
from tta_edit.training.unfinished import Unfinished


class Losses(list[float]):
    """The loss at each step."""

    #: The reader before and after, if there was dev data.
    dev: Comparison | None = None


def finetune(
    paragraphs: Sequence[Paragraph],
    reader: str,
    output: Path,
    settings: FinetuneSettings = FinetuneSettings(),  # noqa: B008 (frozen)
    learning: LearnerSettings = LearnerSettings(),  # noqa: B008 (frozen)
    reading: ReaderSettings = ReaderSettings(),  # noqa: B008 (frozen)
    decoy_ids: Container[str] = (),
    dev: Sequence[Paragraph] = (),
    resume: bool = False,
    device: str | None = None,
    sources: Sequence[Path] = (),
) -> Losses:
    """Train `reader`, and save it in `output`, for those who can read the files in `sources`."""
    run = Unfinished(output, "finetune", resume, may_restart=True)
    processes = Processes(device)
    job = Finetuning(reader, settings, learning, reading, processes)
    identity = job.identity() | {"data": data_digest(paragraphs), "dev": data_digest(dev)}
    repeated = [q.id for p in paragraphs for q in p.questions if settings.decoys and q.id in decoy_ids]
    with run.opened(identity | {"edit_log": digest(repeated).hex()}) if processes.is_first else nullcontext():
        processes.wait()
        result = run.result or {"losses": job.train(paragraphs, run.model, set(repeated))}
        processes.wait()
        if processes.is_first:
            if dev and not run.result:
                readers = {"before": reader, "after": str(run.model)}
                result["dev"] = job.compare(readers, {"dev": choose_cases(dev)}, paragraphs).to_dict()
            run.finish(result, sources)
    processes.finish()
    losses = Losses(result["losses"])
    losses.dev = Comparison.from_dict(result["dev"]) if "dev" in result else None
    return losses


@dataclass(frozen=True)
class Finetuning:
    """One way to train one reader, on whatever data."""

    reader: str
    settings: FinetuneSettings
    learning: LearnerSettings
    reading: ReaderSettings
    processes: Processes = field(default_factory=Processes)

    def identity(self) -> dict[str, Any]:
        """All that the weights depend on, besides the data. It loads the reader, so a bad one fails here."""
        flags = asdict(self.settings) | asdict(self.learning) | asdict(self.reading)
        del flags["save_minutes"]
        return flags | {"reader": self._learner().fingerprint, "processes": self.processes.count}

    def train(
        self,
        paragraphs: Sequence[Paragraph],
        folder: Path,
        decoy_ids: Container[str] = (),
        label: str = "Training",
        turn: tuple[int, int] = (1, 1),
        anchor: Anchor | None = None,
    ) -> list[float]:
        """Go on from the checkpoint beside `folder`, if there is one, save the model, and return the losses.

        With `turn=(1, 2)` this is the first of two equal runs, and the bar expects the time of both.
        """
        settings, processes = self.settings, self.processes
        together = settings.batch_size * processes.count
        steps = settings.steps(sum(len(p.questions) for p in paragraphs), processes.count)
        stream = self._stream(paragraphs, decoy_ids, steps * together)
        learner, checkpoint = self._learner(), folder.with_suffix(".safetensors")
        losses = load_learner(checkpoint, learner) if checkpoint.exists() else []
        stream = islice(stream, len(losses) * together, None)
        saved, done = time.monotonic(), (turn[0] - 1) * steps + len(losses)
        hidden = not processes.is_first or len(losses) == steps
        with tqdm(desc=label, total=turn[1] * steps, initial=done, unit="step", disable=hidden) as bar:
            for step in range(len(losses) + 1, steps + 1):
                batch = list(islice(stream, together))[processes.index :: processes.count]
                dropout = random.Random(f"{settings.seed} {step} {processes.index}")
                losses.append(learner.learn(batch, dropout.getrandbits(32), anchor))
                average_gradients(learner.weights.values(), processes, step)
                learner.update(step, steps)
                is_due = step == steps or time.monotonic() - saved >= 60 * settings.save_minutes
                if is_due and processes.is_first:
                    save_learner(checkpoint, learner, losses)
                    saved = time.monotonic()
                bar.set_postfix(loss=f"{losses[-1]:.2f}", refresh=False)
                bar.update()
        if processes.is_first and not folder.exists():
            learner.save(folder)
        return losses

    def compare(
        self,
        readers: Mapping[str, str],
        tests: Mapping[str, Sequence[Case]],
        trained_on: Sequence[Paragraph],
        label: str = "Scoring",
    ) -> Comparison:
        """Both readers may abstain, or neither: left to itself, each could decide otherwise."""
        reading, seed = self.reading, self.settings.seed
        if reading.abstain == "auto":
            questions = [q for paragraph in trained_on for q in paragraph.questions]
            questions += [case.question for cases in tests.values() for case in cases]
            reading = replace(
                reading, abstain="never" if all(q.golds for q in questions) else "always-allowed"
            )
        # A learner can be a bare encoder, which a frozen reader cannot.
        opened = {
            name: Learner(source, reading, LearnerSettings(), self.processes.device, seed)
            for name, source in readers.items()
        }
        return compare(opened, tests, seed, lambda steps, _: timed_bar(steps, label))

    def _learner(self) -> Learner:
        return Learner(self.reader, self.reading, self.learning, self.processes.device, self.settings.seed)

    def _stream(
        self, paragraphs: Sequence[Paragraph], decoy_ids: Container[str], draws: int
    ) -> Iterator[Item]:
        rows = [(question, paragraph.context) for paragraph in paragraphs for question in paragraph.questions]
        items = [Item.of(q.text, context, tuple(answer.span for answer in q.answers)) for q, context in rows]
        decoys = [item for item, (q, _) in zip(items, rows, strict=True) if q.id in decoy_ids]
        # No more than one further pass over the decoys, or a long run would learn a few of them by heart.
        share = min(self.settings.decoys, len(decoys) / draws)
        return balanced(items, self.settings.unanswerable, random.Random(self.settings.seed), decoys, share)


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
