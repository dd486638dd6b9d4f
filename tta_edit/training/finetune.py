"""Training a user's reader.

The loop is ours because transformers' `Trainer` starts an `Accelerator`, which changes the caller's own,
and stores pickles in its checkpoints. Co-training needs the same steps inside another loop, too.
"""

import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, count, islice
from pathlib import Path
from random import Random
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
from tta_edit.training.checkpoints import Unfinished, data_digest, load_learner, save_learner
from tta_edit.training.finetune_settings import FinetuneSettings


class Losses(list[float]):
    """The loss at each step."""

    #: The reader before and after, if there was dev data.
    dev: Comparison | None = None


@dataclass(frozen=True)
class Finetuning:
    """A reader, and the settings with which it is trained."""

    reader: str
    settings: FinetuneSettings
    learning: LearnerSettings
    reading: ReaderSettings
    processes: Processes = field(default_factory=Processes)

    def identity(self, command: str) -> dict[str, Any]:
        """All that the weights depend on, besides the data. It loads the reader, so a bad one fails here."""
        flags = {"command": command} | asdict(self.settings) | asdict(self.learning) | asdict(self.reading)
        return flags | {"reader": self._learner().fingerprint, "processes": self.processes.count}

    def run(
        self,
        work: Unfinished,
        paragraphs: Sequence[Paragraph],
        dev: Sequence[Paragraph],
        decoy_ids: Container[str],
    ) -> Losses:
        """The `finetune` command: train, score on `dev`, and move the model to its output folder."""
        processes = self.processes
        decoys = [q.id for p in paragraphs for q in p.questions if self.settings.decoys and q.id in decoy_ids]
        digests = {"data": data_digest(paragraphs), "dev": data_digest(dev), "edit_log": digest(decoys).hex()}
        identity = self.identity("finetune") | digests
        with work.opened(identity) if processes.is_first else nullcontext():
            processes.wait()
            result = work.state.get("result") or {"losses": self.train(paragraphs, work.model, set(decoys))}
            processes.wait()
            if processes.is_first:
                if dev and "dev" not in result:
                    readers = {"before": self.reader, "after": str(work.model)}
                    result["dev"] = self.compare(readers, {"dev": choose_cases(dev)}, paragraphs).to_dict()
                work.finish(result)
        processes.finish()
        losses = Losses(result["losses"])
        losses.dev = Comparison.from_dict(result["dev"]) if "dev" in result else None
        return losses

    def train(
        self,
        paragraphs: Sequence[Paragraph],
        folder: Path,
        decoy_ids: Container[str] = (),
        label: str = "Training",
        turn: tuple[int, int] = (1, 1),
        anchor: Anchor | None = None,
    ) -> list[float]:
        """Train on from the checkpoint beside `folder`, if any. Save the model, and return the losses.

        With `turn=(1, 2)` this is the first of two equal runs, and the bar expects the time of both.
        """
        settings, processes = self.settings, self.processes
        rows = [(question, paragraph.context) for paragraph in paragraphs for question in paragraph.questions]
        items = [Item.of(q.text, context, tuple(answer.span for answer in q.answers)) for q, context in rows]
        decoys = [item for item, (q, _) in zip(items, rows, strict=True) if q.id in decoy_ids]
        steps, together = settings.steps(len(items), processes.count), settings.batch_size * processes.count
        # No more than one further pass over the decoys, or a long run would learn a few of them by heart.
        share = min(settings.decoys, len(decoys) / (steps * together))
        stream = balanced(items, settings.unanswerable, Random(settings.seed), decoys, share)

        learner, checkpoint = self._learner(), folder.with_suffix(".safetensors")
        losses = load_learner(checkpoint, learner) if checkpoint.exists() else []
        stream, saved = islice(stream, len(losses) * together, None), time.monotonic()
        left, done = range(len(losses) + 1, steps + 1), (turn[0] - 1) * steps + len(losses)
        bar = tqdm(left, label, turn[1] * steps, initial=done, disable=not (left and processes.is_first))
        for step in bar:
            batch = list(islice(stream, together))[processes.index :: processes.count]
            dropout = Random(f"{settings.seed} {step} {processes.index}")
            losses.append(learner.learn(batch, dropout.getrandbits(32), anchor))
            learner.update(step, steps, processes)
            is_due = step == steps or time.monotonic() - saved >= 60 * settings.save_minutes
            if is_due and processes.is_first:
                save_learner(checkpoint, learner, losses)
                saved = time.monotonic()
            bar.set_postfix(loss=f"{losses[-1]:.2f}", refresh=False)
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
        """Score two readers. Both may abstain, or neither: left to itself, each could decide otherwise."""
        reading, seed, device = self.reading, self.settings.seed, self.processes.device
        if reading.abstain == "auto":
            cases = chain(choose_cases(trained_on), *tests.values())
            all_answerable = all(case.question.golds for case in cases)
            reading = replace(reading, abstain="never" if all_answerable else "always-allowed")
        # A learner can be a bare encoder, which a frozen reader cannot.
        opened = {name: Learner(readers[name], reading, LearnerSettings(), device, seed) for name in readers}
        return compare(opened, tests, seed, lambda steps, _: timed_bar(steps, label))

    def _learner(self) -> Learner:
        return Learner(self.reader, self.reading, self.learning, self.processes.device, self.settings.seed)


def balanced(
    items: list[Item], unanswerable: float | None, rng: Random, decoys: Sequence[Item], share: float
) -> Iterator[Item]:
    """Endless shuffled passes over the items, with `decoys` in place of a `share` of the answerable ones.

    With an `unanswerable` share, the rarer sort of question is repeated to reach it.
    """

    def passes(own: Sequence[Item], is_needed: bool = True) -> Iterator[Item]:
        if is_needed and not own:
            raise InputError("the data lacks answerable or unanswerable questions: leave --unanswerable out")
        return (item for _ in count() for item in rng.sample(own, len(own)))

    stream, repeats = passes(items), passes(decoys, is_needed=False)
    if unanswerable is not None:
        answerable = passes([item for item in items if item.answers], unanswerable < 1)
        others = passes([item for item in items if not item.answers], unanswerable > 0)
        stream = (next(others if rng.random() < unanswerable else answerable) for _ in count())
    return (next(repeats) if decoys and item.answers and rng.random() < share else item for item in stream)
