"""The training loop."""

import shutil
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from tta_edit.adversary.storage import load_adversary, save_adversary
from tta_edit.atomic import narrow
from tta_edit.data.load import Data
from tta_edit.edits.mutation import Mutation
from tta_edit.labels.examples import Paragraph
from tta_edit.models.protocol import Item
from tta_edit.training.checkpoints import save_checkpoint
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.credit import loss_changes
from tta_edit.training.starting import Run, Sources
from tta_edit.training.team import Turn
from tta_edit.training.trials import edited_item

#: A trained adversary's learning rate rises over this many steps, while Adam's moments are still unreliable.
WARM_UP_STEPS = 10


def train(config: TrainConfig, resume: bool = False, readers: Sources = (), data: Data | None = None) -> Path:
    """Train a tag team, and return the run's folder. `readers` and `data` take the place of the config's."""
    run = Run(config, resume, readers, data)
    config, team, is_first = run.config, run.team, run.processes.is_first
    with closing(run.cache):
        done = run.begin()
        for step in () if done else range(config.warm_start_steps, 0, -1):
            team.warm_start([found for found in map(run.candidates, run.batch_at(step)) if found.edits])
            team.update(1.0, 0)
        for step in range(done + 1, config.max_steps + 1):
            take_step(run, step)
            if run.watch:
                run.watch.look(step, team.adversary)
            run.log.end_step(step)
            if is_first and (step % config.save_steps == 0 or step == config.max_steps):
                save_checkpoint(run.folder, step, team, run.learners, run.settings)
        run.log.close()
        if is_first:
            _save_results(run)
    run.processes.finish()
    return run.folder


def take_step(run: Run, step: int) -> None:
    config, processes, began = run.config, run.processes, time.perf_counter()
    rng = np.random.default_rng([config.seed, step, processes.index])
    paragraphs = run.batch_at(step - 1)
    batch = [found for found in map(run.candidates, paragraphs) if found.edits]

    # Both readers try a sample of the edits, on the whole batch at once.
    trials = [trial for found in batch for trial in found.trials]
    changes = [loss_changes(reader, trials, run.cache, config.credit_clip) for reader in run.readers]
    ends = np.cumsum([len(found.trials) for found in batch], dtype=int)
    by_paragraph = np.hsplit(np.stack(changes), ends)[:-1]

    # The teams and the judge learn. μ rises from 0, and the learning rate falls to a tenth.
    mu = config.judge_weight * min(1, step / max(1, config.judge_warmup_steps))
    turns = run.team.take_turns(batch, by_paragraph, mu, rng)
    warm_up = 1 if config.init_from == SCRATCH else min(1, step / WARM_UP_STEPS)
    run.team.update(warm_up * (1 - 0.9 * (step - 1) / config.max_steps), step)

    # Co-trained readers get the same batch, so two copies of one model differ by their seeds alone.
    items = reader_batch(paragraphs, turns, config, rng) if run.learners else []
    for number, learner in enumerate(run.learners, 1):
        run.log.note(f"reader{number}", loss=learner.learn(items, int(rng.integers(2**32))))
        learner.update(step, config.max_steps, processes)
    seconds = time.perf_counter() - began
    run.log.note("throughput", paragraphs_per_second=len(paragraphs) * processes.count / seconds)


def reader_batch(
    paragraphs: Sequence[Paragraph], turns: Sequence[Turn], config: TrainConfig, rng: np.random.Generator
) -> list[Item]:
    """Each question once: on its clean context, or as one team's turn would augment it."""
    items = []
    for paragraph in paragraphs:
        versions = []
        for drawing, scored in turns:
            if scored.context == paragraph.context:
                allowed = scored.where(drawing.repertoire.allows)
                versions += drawing.guarded(allowed, paragraph.questions, 1, config.blind)
        for number, question in enumerate(paragraph.questions):
            mutation = Mutation(paragraph.context)
            if versions and rng.random() >= config.clean_share:
                mutation = versions[rng.integers(len(versions))][number].mutation
            items.append(edited_item(question, mutation, tuple(answer.span for answer in question.answers)))
    return items


def _save_results(run: Run) -> None:
    adversary, best = run.team.adversary, run.watch.best_checkpoint() if run.watch else None
    save_adversary(load_adversary(best) if best else adversary, run.folder, adversary.config)
    run.log.say(f"The adversary is in {run.folder}. Use it with --adversary {run.folder}")
    for number, learner in enumerate(run.learners, 1):
        # A run that is continued replaces its readers. The old ones are still in its checkpoints.
        folder = run.folder / f"reader-{number}"
        shutil.rmtree(folder, ignore_errors=True)
        learner.save(folder)
        narrow(folder.iterdir(), run.folder, map(Path, run.config.data))
        run.log.say(f"Reader {number} is in {folder}.")
    if run.watch:
        run.watch.summarise(best)
