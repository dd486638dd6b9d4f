"""Setting a run up: its folder, data, readers and adversary."""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from importlib.resources import files
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from tta_edit.adversary.judge import shipped_judge
from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import CONFIG_FILE, find_folder, load_adversary
from tta_edit.atomic import write_whole
from tta_edit.data.load import Data, load_paragraphs, name_of, paragraphs_of, records_in, surveyed, with_ids
from tta_edit.data.survey import counted
from tta_edit.errors import InputError
from tta_edit.evaluation.predictions import Predictions
from tta_edit.kinds.registry import check_kinds
from tta_edit.labels.examples import Paragraph
from tta_edit.models.address import is_url, names_function
from tta_edit.models.cache import ReaderCache
from tta_edit.models.endpoint import NO_CACHE
from tta_edit.models.learner import Learner
from tta_edit.models.opening import ReaderSource, open_reader
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader import Reader
from tta_edit.models.reader_settings import AnyReaderSettings
from tta_edit.progress import progress_bar, untracked
from tta_edit.runtime.processes import Processes
from tta_edit.training.checkpoints import Checkpoint, check_unused, data_digest, numbered
from tta_edit.training.config import SCRATCH, TrainConfig
from tta_edit.training.credit import MeteredReader
from tta_edit.training.held_out import DevSet, check_dev, hold_out, with_questions
from tta_edit.training.log import RunLog
from tta_edit.training.team import TagTeam
from tta_edit.training.trials import find_candidates
from tta_edit.training.watch import Watch

logger = logging.getLogger(__name__)
SAMPLE = Path(str(files("tta_edit") / "assets" / "sample.json"))
#: Beyond this many, paragraphs are parsed again in each epoch, to bound memory.
_MOST_REMEMBERED = 5_000
Sources = Sequence[ReaderSource]


class Run:
    """All that a run needs, loaded and checked. `readers` and `data` take the place of the config's."""

    def __init__(self, config: TrainConfig, resume: bool, readers: Sources, data: Data | None) -> None:
        check_kinds(config.kinds)
        self.processes = processes = Processes(config.device)
        logger.disabled = not processes.is_first
        self.folder = processes.gather(run_folder(config, resume))[0]
        checkpoints = numbered(self.folder)
        self.last = Checkpoint(checkpoints[max(checkpoints)]) if checkpoints else None
        config = self.last.with_its_defaults(config) if self.last else config
        self.log = RunLog(processes, self.folder, config.log_with)

        options, sources = config.files.require_spans(), (config.data or [SAMPLE]) if data is None else [data]
        records = [with_ids(surveyed(name_of(source), records_in(source, options))) for source in sources]
        paragraphs = [paragraph for own in records for paragraph in paragraphs_of(own)]
        dev = load_paragraphs(config.dev, options=options) if config.dev else []
        if config.dev:
            check_dev(dev, paragraphs, config.dev)

        self.learners = learning_readers(config, processes.device, readers) if config.co_train else []
        opened = self.learners or frozen_readers(config, processes.device, readers)
        adversary, self.config = starting_adversary(config)
        self.team = TagTeam(adversary, self.config, processes, self.log)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.cache = ReaderCache(Path(config.cache or self.folder / "losses.sqlite"))
        self.readers = self._metered(opened, resume)
        if len(config.reader) == 1 and not config.co_train:
            # Team A learns to fool the second reader and team B to spare it, so only one of them is of use.
            is_reader_1 = self.readers[0].name in self.config.reader
            adversary.config = replace(adversary.config, team="B" if is_reader_1 else "A")

        both_abstain = all(reader.can_abstain for reader in self.readers)
        self.paragraphs = usable(paragraphs, both_abstain, config)
        # A run that began with none of its data held out, as those of earlier releases did, goes on so.
        if config.dev_questions and not dev and (not self.last or self.last.settings.get("held_out_digest")):
            self.paragraphs, dev = hold_out(paragraphs, self.paragraphs, [*chain(*records)], config)
            if not dev:
                logger.warning("Too few paragraphs to hold some out: give --dev to see scores.")
        self.watch = self._watch(dev) if dev and processes.is_first else None
        # Counting requests finds every paragraph's candidates, so those are all kept.
        has_requests = any(isinstance(reader, MeteredReader) for reader in self.readers)
        judge = shipped_judge(processes.device)
        find = partial(find_candidates, both_abstain=both_abstain, config=config, judge=judge)
        self.candidates = lru_cache(None if has_requests else _MOST_REMEMBERED)(find)
        #: What a checkpoint must agree with.
        self.settings = self.config.flat() | {
            "data_digest": data_digest(self.paragraphs),
            "held_out_digest": data_digest(dev) if dev and not config.dev else "",
            "reader_digests": [reader.fingerprint[:16] for reader in self.readers],
            "processes": processes.count,
        }

    def begin(self) -> int:
        """Restore the last checkpoint, start the log and the scoring, and return the steps that are done."""
        done = self.last.step if self.last else 0
        if len(set(self.processes.gather(done))) > 1:
            raise InputError(f"the machines see different checkpoints in {self.folder}: use a shared disk")
        if self.last:
            self.last.restore(self.team, self.learners, self.settings)
        self.log.start(done, self.settings)
        for reader in self.readers:
            if isinstance(reader, MeteredReader):
                self._announce_requests(reader, done)
        if self.watch:
            self.watch.begin(self.team.adversary, done)
        return done

    def batch_at(self, step: int) -> list[Paragraph]:
        """This process's paragraphs for a step. They follow from the step, so resuming replays nothing."""
        size, seed = self.config.batch_size, self.config.seed
        first, count = (step * self.processes.count + self.processes.index) * size, len(self.paragraphs)
        places = [divmod(place, count) for place in range(first, first + size)]
        orders = {epoch: np.random.default_rng([seed, epoch]).permutation(count) for epoch in dict(places)}
        return [self.paragraphs[orders[epoch][index]] for epoch, index in places]

    def _metered(self, readers: Sequence[Answerer], resume: bool) -> list[Answerer]:
        """Wrap each reader that has no loss. The config gets their names, since a URL may hold a token."""
        without_loss = [n for n, reader in enumerate(readers) if not getattr(reader, "has_loss", True)]
        if not without_loss:
            return list(readers)
        # Nobody can tell all that a function's answers depend on, so they serve this run alone.
        path, processes = self.folder / "run-id.txt", self.processes
        if processes.is_first and not (resume and path.exists()):
            write_whole(path, secrets.token_hex(16).encode())
        run_id = processes.gather(path.read_text("ascii") if processes.is_first else "")[0]
        names = tuple(reader.name for reader in readers[-len(self.config.reader) :])
        self.config = replace(self.config, reader=names)
        metered = {n: MeteredReader(readers[n], f"{run_id} {n}", processes, self.cache) for n in without_loss}
        return [metered.get(n, reader) for n, reader in enumerate(readers)]

    def _watch(self, dev: list[Paragraph]) -> Watch:
        config, team = self.config, self.team.adversary.config.team
        readers = {"A": self.readers[1:], "B": self.readers[:1], None: self.readers}[team]
        if self.learners:  # Co-trained readers change, and checkpoints must be compared on the same ones.
            readers = [Reader(name, config.reading, self.processes.device) for name in config.reader]
        return Watch(DevSet(dev, readers, self.cache, config), self.folder, self.log)

    def _announce_requests(self, reader: MeteredReader, done: int) -> None:
        """Say the most that the rest of the run will ask of the reader. Every process must call it."""
        ahead = {one for step in range(done, self.config.max_steps) for one in self.batch_at(step)}
        track = progress_bar if self.processes.is_first else untracked
        trials = [trial for one in track(ahead, "counting requests") for trial in self.candidates(one).trials]
        training = len(set().union(*self.processes.gather(reader.unpaid(trials))))
        scoring = self.watch.most_readings if self.watch else 0
        total = counted(training + scoring, "request")
        parts = f": {training:,} to train, and {scoring:,} to score held-out questions" if scoring else ""
        self.log.say(f"This run will make at most {total} of {reader.name}{parts}.")


def run_folder(config: TrainConfig, resume: bool) -> Path:
    """Where the run goes. A folder that holds a run is only ever continued."""
    newest = max(numbered(Path("runs"), "run"), default=0)
    folder = Path(config.output_dir or f"runs/run-{max(1, newest if resume else newest + 1)}")
    if numbered(folder):
        if not resume:
            raise InputError(f"{folder} already holds a run: pass --resume, or give another --output-dir")
    elif (folder / CONFIG_FILE).exists():
        raise InputError(f"{folder} has no checkpoint, only an adversary: give it to --init-from instead")
    elif config.co_train:
        check_unused(folder / "reader-1")
        check_unused(folder / "reader-2")
    return folder


def learning_readers(config: TrainConfig, device: torch.device, given: Sources) -> list[Learner]:
    if given or any(is_url(name) or names_function(name) for name in config.reader):
        raise InputError("--co-train changes the readers' weights: give models by name, or leave it out")
    seeded = enumerate(config.pair, 2 * config.seed)
    return [Learner(name, config.reading, config.learning, device, seed) for seed, name in seeded]


def frozen_readers(config: TrainConfig, device: torch.device, given: Sources = ()) -> list[Answerer]:
    """Both teams' readers. Those that are `given` take the place of the config's."""

    def opened(source: ReaderSource) -> Answerer:
        if isinstance(source, str) and is_url(source):
            # An endpoint's own cache would store the replies. The run's cache holds their scores instead.
            settings = asdict(config.reading) | asdict(config.endpoint)
            return open_reader(source, AnyReaderSettings(**settings, cache=NO_CACHE))
        if isinstance(source, Predictions) or (isinstance(source, str) and Path(source).is_file()):
            raise InputError(
                "a file, such as one of predictions, cannot answer the edited texts that training makes: "
                "give a model's folder, MODULE:FUNCTION or an endpoint's URL as the reader"
            )
        return open_reader(source, config.reading, str(device))

    sources = [*config.pair[: 2 - len(given)], *given]
    if config.endpoint.model and not any(isinstance(one, str) and is_url(one) for one in sources):
        raise InputError("--model names an endpoint's model: give its URL as --reader, or leave --model out")
    first, second = map(opened, sources)
    if len(config.reader) == 1 and first.fingerprint == second.fingerprint:
        # The user's reader is a copy of its partner, under another name.
        first, second = second, opened(TrainConfig.reader[1])
    if first.fingerprint == second.fingerprint:
        raise InputError(
            "the two readers have the same weights, so no edit can hurt one and spare the other: "
            "give two different models, or --co-train"
        )
    return [first, second]


def usable(paragraphs: list[Paragraph], both_abstain: bool, config: TrainConfig) -> list[Paragraph]:
    """The paragraphs to train on, or a sample of `max_paragraphs` of them."""
    if not both_abstain:  # One team would be paid for making unanswerable questions answerable.
        logger.warning("A reader cannot abstain, so unanswerable questions stay out of the teams' loss.")
    # Co-trained readers learn from every question, whether or not it enters the teams' loss.
    if not (both_abstain or config.co_train):
        paragraphs = with_questions(paragraphs, lambda question: bool(question.answers))
    if not paragraphs:
        raise InputError("no question is left to train on: give data with answers, or readers that abstain")
    if 0 < config.max_paragraphs < len(paragraphs):
        order = np.random.default_rng(config.seed).permutation(len(paragraphs))
        return [paragraphs[index] for index in order[: config.max_paragraphs]]
    return paragraphs


def starting_adversary(config: TrainConfig) -> tuple[Adversary, TrainConfig]:
    """A new adversary, or a saved one, which brings its own encoder and needs no warm start."""
    shape = ("encoder", "lora_rank", "lora_layers")
    fits_shipped = all(getattr(config, name) == getattr(TrainConfig, name) for name in shape)
    config = replace(config, init_from=config.init_from or ("shipped" if fits_shipped else SCRATCH))
    if config.init_from == SCRATCH:
        return Adversary(config.adversary, config.seed), config
    adversary = load_adversary(find_folder(None if config.init_from == "shipped" else config.init_from))
    saved = adversary.config
    if config.encoder not in (saved.encoder, TrainConfig.encoder):
        raise InputError(f"{config.init_from} was trained on {saved.encoder}: leave --encoder out")
    config = replace(config, warm_start_steps=0, **{name: getattr(saved, name) for name in shape})
    adversary.config = config.adversary
    return adversary, config
