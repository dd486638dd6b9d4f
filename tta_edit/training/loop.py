"""The training loop."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from accelerate import Accelerator
from accelerate.utils import gather_object

from tta_edit.adversary.gate import shipped_gate
from tta_edit.adversary.network import TEAMS
from tta_edit.adversary.storage import load_adversary, save_adversary
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError
from tta_edit.kinds.registry import check_kinds
from tta_edit.labels.examples import Paragraph
from tta_edit.models.cache import ReaderCache
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader import Reader
from tta_edit.training import checkpoints, starting
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.cotraining import ReaderTraining, lessons
from tta_edit.training.credit import CreditAssigner
from tta_edit.training.dev import DevSet, check_dev
from tta_edit.training.log import RunLog
from tta_edit.training.team import TagTeam

#: A trained adversary's learning rate rises over this many steps, so that a short run cannot undo it.
GENTLE_STEPS = 100


def train(
    config: TrainConfig,
    resume: bool = False,
    readers: Sequence[Answerer] | None = None,
    paragraphs: list[Paragraph] | None = None,
) -> Path:
    """Train a tag team, and return the run's folder. `readers` and `paragraphs` replace the config's."""
    check_kinds(config.kinds)
    run = checkpoints.run_folder(config.output_dir, resume)
    accelerator = start_accelerator(config, run)
    run = gather_object([run])[0]
    paragraphs = paragraphs or starting.load_data(config)
    held_out = load_paragraphs(config.dev, options=config.files) if config.dev else []
    if config.dev:
        check_dev(held_out, paragraphs, config.dev)
    starting.logger.disabled = not accelerator.is_main_process
    reader_training = ReaderTraining(config, accelerator) if config.co_train else None
    learners = reader_training.learners if reader_training else []
    readers = learners or readers or starting.frozen_readers(config, accelerator.device)
    adversary, config = starting.starting_adversary(config)
    team = TagTeam(adversary, config, accelerator)
    run.mkdir(parents=True, exist_ok=True)

    with closing(ReaderCache(Path(config.cache or run / "losses.sqlite"))) as cache:
        assigner = CreditAssigner(
            readers, None if reader_training else cache, config, shipped_gate(accelerator.device)
        )
        paragraphs = starting.usable_paragraphs(paragraphs, assigner)
        dev = None
        if held_out and accelerator.is_main_process:
            # Co-trained readers change, and checkpoints must be compared on the same ones.
            frozen = (
                [Reader(n, config.reading, accelerator.device) for n in config.reader]
                if learners
                else readers
            )
            own = [reader for reader in frozen if len(config.reader) == 2 or reader.name in config.reader]
            dev = DevSet(held_out, own, cache, config)
        settings = config.flat() | {
            "data_digest": checkpoints.data_digest(paragraphs),
            "reader_digests": [reader.fingerprint[:16] for reader in readers],
            "processes": accelerator.num_processes,
        }
        last = checkpoints.last_checkpoint(run)
        done = checkpoints.load_checkpoint(last, adversary, team.optimizer, settings, learners) if last else 0
        if len(set(gather_object([done]))) > 1:
            raise InputError(f"the machines see different checkpoints in {run}: put it on a shared disk")
        log = RunLog(accelerator, run, done, config.max_steps, settings)

        for step in range(0 if last else -config.warm_start_steps, 0):
            batch = batch_at(step, paragraphs, config, accelerator)
            proposed = [[part for part, _ in assigner.accepted(paragraph.context)] for paragraph in batch]
            team.warm_start([parts for parts in proposed if any(part.edits for part in parts)], log)
            team.update(1.0, 0)
        for step in range(done + 1, config.max_steps + 1):
            began = time.perf_counter()
            rng = np.random.default_rng([config.seed, step, accelerator.process_index])
            batch = batch_at(step - 1, paragraphs, config, accelerator)
            credited = [paragraph for paragraph in assigner.credit(batch) if paragraph.edits]
            mu = config.judge_weight * min(1, step / max(1, config.judge_warmup_steps))
            turns = [turn for name in TEAMS for turn in team.take_turn(name, credited, mu, rng, log)]
            gentle = 1 if config.init_from == SCRATCH else min(1, step / GENTLE_STEPS)
            team.update(gentle * (1 - 0.9 * (step - 1) / config.max_steps), step)
            if reader_training:
                reader_training.teach(lessons(batch, turns, config, rng), step, rng, log)
            speed = len(batch) * accelerator.num_processes / (time.perf_counter() - began)
            log.note("throughput", paragraphs_per_second=speed)
            saves = accelerator.is_main_process and (
                step % config.save_steps == 0 or step == config.max_steps
            )
            if saves and dev:
                log.note("dev", **dev.scores(adversary))
            log.end_step(step)
            if saves:
                checkpoints.save_checkpoint(run, step, adversary, team.optimizer, settings, learners)
        best = checkpoints.best_checkpoint(run, log.series("dev/drop")) if dev else None
        verdict = dev.verdict(best) if dev and best else None
    if accelerator.is_main_process:
        save_adversary(load_adversary(best) if best else adversary, run)
        log.say(f"The adversary is in {run}. Use it with --adversary {run}")
        if reader_training:
            reader_training.save(run)
            log.say(f"The readers are in {run / 'reader-1'} and {run / 'reader-2'}.")
        if verdict:
            log.say(verdict)
    accelerator.wait_for_everyone()
    log.close()
    return run


def start_accelerator(config: TrainConfig, run: Path) -> Accelerator:
    try:
        accelerator = Accelerator(log_with=list(config.log_with) or None, project_dir=run)
    except ValueError as error:
        raise InputError(f"cannot start Accelerate: {error}") from error
    if len(accelerator.log_with) < len(config.log_with) and "all" not in config.log_with:
        raise InputError(f"a tracker is not installed: pip install {' '.join(config.log_with)}")
    return accelerator


def batch_at(
    step: int, paragraphs: list[Paragraph], config: TrainConfig, accelerator: Accelerator
) -> list[Paragraph]:
    """This process's paragraphs for a step. It is a function of the step, so resuming replays nothing."""
    first = (abs(step) * accelerator.num_processes + accelerator.process_index) * config.batch_size
    places = [divmod(place, len(paragraphs)) for place in range(first, first + config.batch_size)]
    orders = {
        epoch: np.random.default_rng([config.seed, epoch]).permutation(len(paragraphs))
        for epoch in dict(places)
    }
    return [paragraphs[orders[epoch][index]] for epoch, index in places]
