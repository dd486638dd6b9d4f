"""Augmenting a file: check all of it, edit each distinct context once, then write everything at once."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from tta_edit.augmenting.copies import AugmentSummary, Copier
from tta_edit.augmenting.copy_maker import CopyMaker, draw_seed
from tta_edit.augmenting.journal import agree, journal_path, open_journal
from tta_edit.augmenting.launch import Launch
from tta_edit.augmenting.plan import Outcomes, Plan, within_limit
from tta_edit.augmenting.sample import draw_sample
from tta_edit.data.convert import convert
from tta_edit.data.edit_log import reading_note
from tta_edit.data.formats import kind_of, write_records
from tta_edit.data.ids import Ids
from tta_edit.data.load import read_records
from tta_edit.data.log_file import log_path, writing_log
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs, set_aside_path, write_set_aside
from tta_edit.data.scratch import scratch_database, spooled
from tta_edit.data.survey import Survey
from tta_edit.errors import InputError
from tta_edit.progress import Track, untracked
from tta_edit.runtime.forks import WorkerDied, check_workers, worker_count

#: How many paragraphs each process edits between two saves of the journal.
PARAGRAPHS_A_SAVE = 16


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
    #: What a copy's id has between its source's id and its number.
    suffix: str = "tta"
    #: Keep a random sample of this many answerable questions, and write no others.
    sample: int | None = None
    #: Save the journal after every paragraph, for a maker that is slow.
    save_often: bool = False
    #: How many processes edit. None leaves that to the cores and the size of the file.
    workers: int | None = 1
    #: That of the maker's models, through which the processes of a launch talk.
    device: str | None = None

    @property
    def paths(self) -> list[Path]:
        return [self.output, log_path(self.output), set_aside_path(self.output)]

    @property
    def outputs(self) -> Outputs:
        return Outputs([Path(self.source)], self.paths, self.overwrite, [set_aside_path(self.output)])

    def run(self) -> AugmentSummary | None:
        """The summary, in the first process alone."""
        if self.workers is not None:
            check_workers(self.workers)
        with Launch(self.device) as launch:
            if launch.index == 0:
                return self.lead(launch)
            launch.serve(self.load_maker())
            return None

    def check_outputs(self) -> None:
        kind_of(self.output)
        journal = journal_path(self.output)
        if journal.exists() and not (self.resume or self.overwrite):
            raise InputError(f"{journal}: a run was cut short: pass --resume, or --overwrite to start again")
        Outputs([Path(self.source)], [journal], overwrite=True).check()
        self.outputs.check()

    def lead(self, launch: Launch) -> AugmentSummary:
        self.check_outputs()
        layout, unread = read_records(self.source, self.options)
        with spooled(within_limit(unread)) as records, scratch_database() as database:
            survey = Survey.of(str(self.source), records).require_usable()
            survey.warn()
            ids = Ids(database, records)
            maker, path = self.load_maker(), journal_path(self.output)
            self.check_outputs()  # Reading and loading take long enough for another run to have written.
            with open_journal(path, self.resume) as journal:
                given = {} if self.seed is None else {"seed": self.seed}
                summary = AugmentSummary(agree(journal, path, maker.settings | given, draw_seed()), survey)
                kept = records if self.sample is None else draw_sample(records, self.sample, summary.seed)
                plan = Plan(database, kept)
                outcomes = self.edit(plan, journal, launch, maker, summary)
                launch.dismiss()
                settings = {"seed": summary.seed, **maker.settings}
                # In another layout, DROP's answers need the flag.
                reading = replace(self.options, free_form=self.options.free_form or survey.has_loose)
                settings |= reading_note(reading, convert(layout, (), self.output)[0])
                with (
                    self.outputs.open("pass --resume") as (output, log_stream, set_aside),
                    writing_log(log_stream, settings) as log,
                ):
                    copier = Copier(plan, outcomes, ids, summary, self.originals, log.add, self.suffix)
                    converted = convert(layout, copier(kept), self.output)
                    summary.escaped = write_records(output, self.output, *converted)
                    write_set_aside(set_aside, records)
        return summary

    def edit(
        self,
        plan: Plan,
        journal: sqlite3.Connection,
        launch: Launch,
        maker: CopyMaker,
        summary: AugmentSummary,
    ) -> Outcomes:
        # A launcher has already shared out the cores.
        workers = worker_count(self.workers if launch.count == 1 else self.workers or 1, len(plan))
        summary.processes, outcomes = workers * launch.count, Outcomes(journal)
        waiting = (paragraph for paragraph in self.track(plan, "Editing") if not outcomes.has(paragraph))
        each = 1 if self.save_often else PARAGRAPHS_A_SAVE
        try:
            with closing(waiting), closing(launch.edit(maker, waiting, summary.seed, workers, each)) as made:
                for number, (paragraph, own) in enumerate(made, 1):
                    outcomes.add(paragraph, own)
                    if number % (each * summary.processes) == 0:
                        journal.commit()
        except WorkerDied as death:
            journal.commit()
            raise WorkerDied(f"{death}, and pass --resume") from None
        journal.commit()
        return outcomes
