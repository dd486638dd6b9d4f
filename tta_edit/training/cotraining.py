"""Training the readers on what the adversaries have just made."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tta_edit.adversary.drawing import Drawing
from tta_edit.adversary.scored import Scored
from tta_edit.atomic import narrow
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Paragraph
from tta_edit.models.learner import Learner
from tta_edit.models.reader import Item
from tta_edit.runtime.processes import Processes
from tta_edit.training.config import TrainConfig
from tta_edit.training.gradients import average_gradients
from tta_edit.training.log import RunLog


def lessons(
    batch: Sequence[Paragraph],
    turns: Sequence[tuple[Drawing, Scored]],
    config: TrainConfig,
    rng: np.random.Generator,
) -> list[Item]:
    """Each question once: on its clean context, or as one team's turn would augment it."""
    items = []
    for paragraph in batch:
        fresh = [
            version
            for drawing, scored in turns
            if scored.context == paragraph.context
            for version in drawing.guarded(
                scored.where(drawing.repertoire.allows), paragraph.questions, 1, config.blind
            )
        ]
        for number, question in enumerate(paragraph.questions):
            mutation = Mutation(paragraph.context)
            if fresh and rng.random() >= config.clean_share:
                mutation = fresh[rng.integers(len(fresh))][number].mutation
            spans = (mutation.map_span(*answer.span) for answer in question.answers)
            items.append(Item.of(question.text, mutation.text, tuple(span for span in spans if span)))
    return items


def reader_folders(run: Path) -> list[Path]:
    return [run / "reader-1", run / "reader-2"]


class ReaderTraining:
    """Both readers get the same lessons, so two copies of one model differ by their seeds alone."""

    def __init__(self, config: TrainConfig, processes: Processes) -> None:
        self.config, self.processes = config, processes
        self.learners = [
            Learner(name, config.reading, config.learning, processes.device, 2 * config.seed + number)
            for number, name in enumerate(config.pair)
        ]

    def teach(self, items: Sequence[Item], step: int, rng: np.random.Generator, log: RunLog) -> None:
        for number, learner in enumerate(self.learners, 1):
            log.note(f"reader{number}", loss=learner.learn(items, int(rng.integers(2**32))))
            average_gradients(learner.weights.values(), self.processes, step)
            learner.update(step, self.config.max_steps)

    def save(self, run: Path) -> None:
        """A run that is continued replaces its readers. The old ones are still in its checkpoints."""
        for folder, learner in zip(reader_folders(run), self.learners, strict=True):
            shutil.rmtree(folder, ignore_errors=True)
            learner.save(folder)
            narrow(folder.iterdir(), run, map(Path, self.config.data))
