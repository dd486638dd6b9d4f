"""Augmenting a file: check all of it, edit with a journal, then write the outputs at once."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from tta_edit.augmenting.copy_maker import CopyMaker, SharedCopies
from tta_edit.augmenting.journal import SAVE_EVERY, open_journal
from tta_edit.augmenting.pipeline import Augmentation, ContextIndex
from tta_edit.augmenting.summary import AugmentSummary
from tta_edit.data.augment import within_limit
from tta_edit.data.convert import convert
from tta_edit.data.edit_log import log_path, reading_note, writing_log
from tta_edit.data.formats import format_of, write_records
from tta_edit.data.ids import Ids
from tta_edit.data.load import read_records
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs, set_aside_path, write_set_aside
from tta_edit.data.records import Entry, Record
from tta_edit.data.scratch import scratch_database, spooled
from tta_edit.data.survey import Survey
from tta_edit.errors import InputError
from tta_edit.progress import Track, untracked
from tta_edit.runtime.forks import WorkerDied, worker_count
from tta_edit.runtime.launchers import current_launch


@dataclass(frozen=True)
class Job:
    source: str | Path
    output: Path
    #: Called once the input is known to be sound, since models are slow to load.
    load_maker: Callable[[], CopyMaker]
    seed: int | None = None
    originals: bool = True
    overwrite: bool = False
    resume: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)
    track: Track = untracked
    #: How many processes edit. None leaves that to the cores and the size of the file.
    workers: int | None = 1
    #: That of the maker's models, through which the processes of a launch talk.
    device: str | None = None
    #: What a copy's id has between its source's id and its number.
    suffix: str = "tta"
    #: Keep a random sample of this many answerable questions, and write no others.
    sample: int | None = None
    #: How many paragraphs each process edits between two saves of the journal.
    save_every: int = SAVE_EVERY

    @property
    def paths(self) -> list[Path]:
        return [self.output, log_path(self.output), set_aside_path(self.output)]

    @property
    def journal(self) -> Path:
        return Path(f"{self.output}.unfinished")

    def run(self) -> AugmentSummary | None:
        """Write the outputs, and return the summary. In a launch, only the first process does either."""
        return self._run_in_launch() if current_launch() else self._read_edit_write()

    def _run_in_launch(self) -> AugmentSummary | None:
        """The first process runs the job. The others edit the rounds that it sends, until it sends None."""
        from tta_edit.runtime.processes import Processes

        processes, summary = Processes(self.device), None

        def load_shared() -> SharedCopies:
            return SharedCopies(self.load_maker(), processes, self.save_every)

        if processes.is_first:
            workers = 1 if self.workers is None else self.workers  # The launcher has shared out the cores.
            try:
                summary = replace(self, load_maker=load_shared, workers=workers)._read_edit_write()
            except InputError:  # Other errors may leave the processes out of step: the launcher ends them.
                processes.gather(None)
                processes.finish()
                raise
            summary.processes *= processes.count
            processes.gather(None)
        else:
            shared = load_shared()
            while task := processes.gather(None)[0]:
                shared.edit_round(*task)
        processes.finish()
        return summary

    def _read_edit_write(self) -> AugmentSummary:
        self._checked_outputs()
        layout, unread = read_records(self.source, self.options)
        with spooled(within_limit(unread)) as records, scratch_database() as database:
            survey = Survey.of(str(self.source), records).require_usable()
            survey.warn()
            maker, ids = self.load_maker(), Ids(database, records)
            outputs = self._checked_outputs()  # Reading and loading are slow: another run may have written.
            given = {} if self.seed is None else {"seed": self.seed}
            with open_journal(self.journal, self.resume, maker.settings | given) as (outcomes, seed):
                kept = records if self.sample is None else _draw_sample(records, self.sample, seed)
                contexts, summary = ContextIndex(database, kept), AugmentSummary(seed, survey)
                summary.processes = workers = worker_count(self.workers, len(contexts))
                try:
                    outcomes.fill(maker, self.track(contexts, "Editing"), seed, workers, self.save_every)
                except WorkerDied as error:
                    raise WorkerDied(f"{error}, and pass --resume") from error
                augmentation = Augmentation(contexts, ids, outcomes, summary, self.originals, self.suffix)
                # In another layout, DROP's answers need the flag.
                reading = replace(self.options, free_form=self.options.free_form or survey.has_loose)
                note = reading_note(reading, convert(layout, (), self.output)[0])
                with (
                    outputs.open("pass --resume") as (output, log_stream, set_aside),
                    writing_log(log_stream, {"seed": seed, **maker.settings, **note}) as log,
                ):
                    converted = convert(layout, augmentation.output(log.add), self.output)
                    summary.escaped = write_records(output, self.output, *converted)
                    write_set_aside(set_aside, records)
        return summary

    def _checked_outputs(self) -> Outputs:
        format_of(self.output)
        if self.journal.exists() and not (self.resume or self.overwrite):
            raise InputError(
                f"{self.journal}: a run was cut short: pass --resume, or --overwrite to start again"
            )
        Outputs([Path(self.source)], [self.journal], overwrite=True).check()
        outputs = Outputs([Path(self.source)], self.paths, self.overwrite, [set_aside_path(self.output)])
        outputs.check()
        return outputs


def _draw_sample(records: Iterable[Record], size: int, seed: int) -> list[Record]:
    """The records cut down to `size` answerable questions, in their order. It reads `records` twice."""
    total = sum(_is_answerable(entry) for record in records for entry in record.entries)
    if not total:
        raise InputError("there are no answerable questions to draw from: give data with some")
    chosen, numbers = set(random.Random(seed).sample(range(total), min(size, total))), count()
    return [
        replace(record, entries=entries)
        for record in records
        if (entries := tuple(e for e in record.entries if _is_answerable(e) and next(numbers) in chosen))
    ]


def _is_answerable(entry: Entry) -> bool:
    return entry.usable and bool(entry.question.answers)
