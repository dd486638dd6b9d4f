"""The training loop."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from tta_edit.adversary.gate import shipped_gate
from tta_edit.adversary.storage import load_adversary, save_adversary
from tta_edit.data.load import load_paragraphs, paragraphs_of
from tta_edit.errors import InputError
from tta_edit.kinds.registry import check_kinds
from tta_edit.labels.examples import Paragraph
from tta_edit.models.cache import ReaderCache
from tta_edit.models.model_folder import check_unused
from tta_edit.models.opening import ReaderSource
from tta_edit.models.reader import Reader
from tta_edit.runtime.processes import Processes
from tta_edit.training import checkpoints, starting
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.cotraining import ReaderTraining, lessons, reader_folders
from tta_edit.training.credit import CreditAssigner
from tta_edit.training.dev import DevSet, check_dev
from tta_edit.training.held_out import hold_out
from tta_edit.training.log import RunLog
from tta_edit.training.metered import metered
from tta_edit.training.request_count import announce_requests
from tta_edit.training.team import TagTeam
from tta_edit.training.trackers import find_trackers, start_tracker
from tta_edit.training.watch import Watch

#: A trained adversary's learning rate rises over this many steps, since Adam's first steps are blind.
GENTLE_STEPS = 10


def train(
    config: TrainConfig,
    resume: bool = False,
    readers: Sequence[ReaderSource] | None = None,
    paragraphs: list[Paragraph] | None = None,
) -> Path:
    """Train a tag team, and return the run's folder. `readers` and `paragraphs` replace the config's."""
    check_kinds(config.kinds)
    run = checkpoints.run_folder(config.output_dir, resume)
    if last := checkpoints.last_checkpoint(run):
        config = checkpoints.with_stored_defaults(config, last)
    elif config.co_train:
        for folder in reader_folders(run):
            check_unused(folder)
    processes = Processes(config.device)
    run = processes.gather(run)[0]
    tracking = find_trackers(config.log_with, run, processes.device) if processes.is_first else []
    sources = [] if paragraphs else starting.load_data(config)
    data = paragraphs or [paragraph for records in sources for paragraph in paragraphs_of(records)]
    held_out = load_paragraphs(config.dev, options=config.files.require_spans()) if config.dev else []
    if config.dev:
        check_dev(held_out, data, config.dev)
    starting.logger.disabled = not processes.is_first
    reader_training = ReaderTraining(config, processes) if config.co_train else None
    learners = reader_training.learners if reader_training else []
    opened = learners or starting.frozen_readers(config, processes.device, readers)
    adversary, config = starting.starting_adversary(config)
    team = TagTeam(adversary, config, processes)
    run.mkdir(parents=True, exist_ok=True)
    readers, config = metered(opened, config, run, resume, processes)
    if len(config.reader) == 1 and not config.co_train:
        # Team A learns to fool the second reader and team B to spare it, so only one of them is of use.
        adversary.config = replace(adversary.config, team="B" if readers[0].name in config.reader else "A")

    with closing(ReaderCache(Path(config.cache or run / "losses.sqlite"))) as cache:
        assigner = CreditAssigner(
            readers, None if reader_training else cache, config, shipped_gate(processes.device)
        )
        paragraphs, last = starting.usable_paragraphs(data, assigner), checkpoints.last_checkpoint(run)
        if config.dev_questions and not config.dev and (not last or checkpoints.holds_out(last)):
            paragraphs, held_out = hold_out(data, paragraphs, list(chain(*sources)), config)
            if not held_out:
                starting.logger.warning("Too few paragraphs to hold some out: give --dev to see scores.")
        del data, sources  # They may be far more than the sample that is trained on.
        watch = None
        if held_out and processes.is_first:
            scored = {"A": readers[1:], "B": readers[:1], None: readers}[adversary.config.team]
            if learners:  # Co-trained readers change, and checkpoints must be compared on the same ones.
                scored = [Reader(name, config.reading, processes.device) for name in config.reader]
            watch = Watch(DevSet(held_out, scored, cache, config), run)
        settings = config.flat() | {
            "data_digest": checkpoints.data_digest(paragraphs),
            "held_out_digest": checkpoints.data_digest(held_out) if held_out and not config.dev else "",
            "reader_digests": [reader.fingerprint[:16] for reader in readers],
            "processes": processes.count,
        }
        done = checkpoints.load_checkpoint(last, adversary, team.optimizer, settings, learners) if last else 0
        if len(set(processes.gather(done))) > 1:
            raise InputError(f"the machines see different checkpoints in {run}: put it on a shared disk")
        trackers = [start_tracker(kind, run, settings) for kind in tracking]
        log = RunLog(processes, run, done, config.max_steps, trackers)
        ahead = (batch_at(step, paragraphs, config, processes) for step in range(done, config.max_steps))
        announce_requests(assigner, ahead, processes, log, watch.most_readings if watch else 0)
        if watch:
            watch.begin(adversary, done, log)

        if not last:
            _warm_start(team, assigner, paragraphs, log)
        for step in range(done + 1, config.max_steps + 1):
            _take_step(step, team, assigner, reader_training, paragraphs, log)
            if watch:
                watch.look(step, adversary, log)
            log.end_step(step)
            if processes.is_first and (step % config.save_steps == 0 or step == config.max_steps):
                checkpoints.save_checkpoint(run, step, adversary, team.optimizer, settings, learners)
        log.close()
        if processes.is_first:
            best = watch.best_checkpoint(log) if watch else None
            save_adversary(load_adversary(best) if best else adversary, run, adversary.config)
            log.say(f"The adversary is in {run}. Use it with --adversary {run}")
            if reader_training:
                reader_training.save(run)
                log.say(f"The readers are in {' and '.join(map(str, reader_folders(run)))}.")
            for line in watch.summary(best) if watch else ():
                log.say(line)
    processes.finish()
    return run


def _warm_start(team: TagTeam, assigner: CreditAssigner, paragraphs: list[Paragraph], log: RunLog) -> None:
    for step in range(-team.config.warm_start_steps, 0):
        batch = batch_at(step, paragraphs, team.config, team.processes)
        team.warm_start(list(filter(None, (assigner.proposals(one.context) for one in batch))), log)
        team.update(1.0, 0)


def _take_step(
    step: int,
    team: TagTeam,
    assigner: CreditAssigner,
    reader_training: ReaderTraining | None,
    paragraphs: list[Paragraph],
    log: RunLog,
) -> None:
    """The readers try the edits, the teams and the judge learn, and so do the readers if they co-train."""
    config, processes, began = team.config, team.processes, time.perf_counter()
    rng = np.random.default_rng([config.seed, step, processes.index])
    batch = batch_at(step - 1, paragraphs, config, processes)
    mu = config.judge_weight * min(1, step / max(1, config.judge_warmup_steps))
    turns = team.take_turns(list(zip(batch, assigner.credit(batch), strict=True)), mu, rng, log)
    gentle = 1 if config.init_from == SCRATCH else min(1, step / GENTLE_STEPS)
    team.update(gentle * (1 - 0.9 * (step - 1) / config.max_steps), step)
    if reader_training:
        reader_training.teach(lessons(batch, turns, config, rng), step, rng, log)
    log.note("throughput", paragraphs_per_second=len(batch) * processes.count / (time.perf_counter() - began))


def batch_at(
    step: int, paragraphs: list[Paragraph], config: TrainConfig, processes: Processes
) -> list[Paragraph]:
    """This process's paragraphs for a step. It is a function of the step, so resuming replays nothing."""
    first = (abs(step) * processes.count + processes.index) * config.batch_size
    places = [divmod(place, len(paragraphs)) for place in range(first, first + config.batch_size)]
    orders = {
        epoch: np.random.default_rng([config.seed, epoch]).permutation(len(paragraphs))
        for epoch in dict(places)
    }
    return [paragraphs[orders[epoch][index]] for epoch, index in places]
