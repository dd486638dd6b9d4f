"""The functions that read one file and write another."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tta_edit.api.arguments import (
    AdversarySource,
    grouped,
    listed,
    open_adversary,
    open_readers,
)
from tta_edit.augmenting.best_of import TagTeamRanking
from tta_edit.augmenting.copy_maker import MutatedCopies
from tta_edit.augmenting.job import Job
from tta_edit.augmenting.summary import AugmentSummary
from tta_edit.data.edit_log import log_path
from tta_edit.data.options import ReadOptions
from tta_edit.data.outputs import Outputs
from tta_edit.errors import InputError
from tta_edit.evaluation.predictions import Predictions
from tta_edit.models.opening import ReaderSource
from tta_edit.models.reader_settings import AnyReaderSettings
from tta_edit.progress import Track, progress_bar

if TYPE_CHECKING:
    from tta_edit.attacks.attack import Attack


def augment_file(
    source: str | Path,
    output: str | Path,
    adversary: AdversarySource = "shipped",
    *,
    strength: str | None = None,
    variants: int = 1,
    originals: bool = True,
    best_of: int | None = None,
    ally: ReaderSource | None = None,
    enemy: ReaderSource | None = None,
    seed: int | None = None,
    device: str | None = None,
    overwrite: bool = False,
    resume: bool = False,
    workers: int | None = 1,
    track: Track = progress_bar,
    **settings: Any,
) -> AugmentSummary | None:
    """Augment a file, as `tta-edit augment` does.

    Args:
        source: A file, a data set folder or a hub id.
        output: The file to write. Its edit log goes beside it.
        adversary: "shipped", "uniform", a run's folder, a hub id or a `Mutator`. Give other editing flags,
            such as `team` and `kinds`, to a `Mutator`.
        strength: "mild", "normal" or "hard", in place of the adversary's.
        variants: The most copies of each question.
        originals: Whether the input's own questions are in the output too.
        best_of: How many mutations to draw for `ally` and `enemy` to choose among. Give all three or none.
        ally: The reader that should still answer a chosen copy.
        enemy: The reader that should fail on it.
        seed: Fixes the result. By default one is drawn, and recorded in the summary.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        overwrite: Whether existing files may be replaced.
        resume: Whether to continue a run that was cut short.
        workers: How many processes edit. None takes one for each core on Linux, if the data is big enough.
        track: A function `(steps, title) -> steps` that shows progress. By default, a bar on a terminal.
        **settings: The fields of `AnyReaderSettings` and `ReadOptions`.

    Returns:
        The summary that the command prints. Under `accelerate launch`, all processes but the first get None.
    """
    reading, options = grouped(settings, AnyReaderSettings, ReadOptions)
    given = [value is not None for value in (best_of, ally, enemy)]
    if any(given) and not all(given):
        raise InputError("--best-of, --ally and --enemy go together: give all three")
    if best_of is not None and best_of < variants:
        raise InputError(f"--best-of is {best_of}: give at least --variants, which is {variants}")

    def load_maker() -> MutatedCopies:
        mutator = open_adversary(adversary, strength, device=device)
        if best_of is None or ally is None or enemy is None:
            return MutatedCopies(mutator, variants)
        first, second = open_readers([ally, enemy], reading, device)
        if first.fingerprint == second.fingerprint:
            raise InputError("--ally and --enemy are the same model: give two different readers")
        return MutatedCopies(mutator, variants, TagTeamRanking(first, second, best_of))

    job = Job(source, Path(output), load_maker, seed, originals, overwrite, resume, options, track)
    return replace(job, workers=workers, device=device).run()


def attack_file(
    source: str | Path,
    output: str | Path,
    attack: "Attack",
    *,
    variants: int = 1,
    max_questions: int | None = None,
    originals: bool = True,
    seed: int | None = None,
    overwrite: bool = False,
    resume: bool = False,
    track: Track = progress_bar,
    **settings: Any,
) -> AugmentSummary | None:
    """Attack a file, as `tta-edit attack` does.

    Args:
        source: A file, a data set folder or a hub id.
        output: The file to write. Its edit log goes beside it.
        attack: An `AddSent` or an `AddAny`.
        variants: The most copies of each question.
        max_questions: Attack only a random sample of this many questions.
        originals: Whether the input's own questions are in the output too.
        seed: Fixes the result. By default one is drawn, and recorded in the summary.
        overwrite: Whether existing files may be replaced.
        resume: Whether to continue a run that was cut short.
        track: A function `(steps, title) -> steps` that shows progress. By default, a bar on a terminal.
        **settings: The fields of `ReadOptions`.

    Returns:
        The summary that the command prints. Under `accelerate launch`, all processes but the first get None.
    """
    from tta_edit.attacks.attack import AttackedCopies

    (options,) = grouped(settings, ReadOptions)
    maker = AttackedCopies(attack, variants)
    job = Job(source, Path(output), lambda: maker, seed, originals, overwrite, resume, options, track)
    save_every = 1 if attack.is_slow else job.save_every
    return replace(job, suffix=attack.settings["attack"], sample=max_questions, save_every=save_every).run()


class ReportSummary(NamedTuple):
    copies: int
    #: How many of them the readers got, if there were readers.
    read: int | None


def write_report(
    augmented: str | Path | None,
    output: str | Path,
    readers: ReaderSource | Sequence[ReaderSource] = (),
    *,
    predictions: str | Path | Sequence[str | Path] = (),
    max_questions: int = 200,
    run: str | Path | None = None,
    sample: int = 50,
    seed: int = 0,
    device: str | None = None,
    overwrite: bool = False,
    track: Track = progress_bar,
    **settings: Any,
) -> ReportSummary:
    """Write the HTML page of `tta-edit report`.

    The page is self-contained. It reviews an augmented file, a training run, or both.

    Args:
        augmented: A file from `augment`, with its edit log beside it. With `run` it may be None.
        output: The page to write.
        readers: One reader or a list, whose answers are shown. A reader is a model's folder or hub id, an
            endpoint's URL, an `Answerer`, or a function `(question, context) -> answer` or its
            "MODULE:FUNCTION".
        predictions: A file of answers by id, in SQuAD's format, or a list of such files. Each counts as a
            reader.
        max_questions: How many of the copies, drawn at random, the readers answer.
        run: A training run's folder, to show how it went.
        sample: How many questions are in the sample to review.
        seed: Fixes the samples and the intervals.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.
        overwrite: Whether existing files may be replaced.
        track: A function `(steps, title) -> steps` that shows progress. By default, a bar on a terminal.
        **settings: The fields of `AnyReaderSettings` and `ReadOptions`.

    Returns:
        The number of `copies`, and how many of them were `read`, which is None without readers.
    """
    from tta_edit.report.contents import read_contents
    from tta_edit.report.page import data_fields, render
    from tta_edit.report.readings import NO_PREDICTION, ask, paired
    from tta_edit.report.training import read_training, run_log_path

    reading, options = grouped(settings, AnyReaderSettings, ReadOptions)
    readers, files = listed(readers), listed(predictions)
    if augmented is None and (readers or files or run is None):
        cure = "for the readers to answer" if readers or files else "or a training run with --run"
        raise InputError(f"there is no data to report on: give a file that `tta-edit augment` wrote, {cure}")
    data = [] if augmented is None else [Path(augmented), log_path(augmented)]
    run_log = None if run is None else run_log_path(Path(run))
    outputs = Outputs([*data, *map(Path, files), *filter(None, [run_log])], [Path(output)], overwrite)
    outputs.check()
    training = read_training(run_log) if run_log else None
    fields, summary = {}, ReportSummary(0, None)
    if augmented is not None:
        contents = read_contents(Path(augmented), options)
        # All load first, so that a mistyped name costs no reading.
        stored = [Predictions(file, NO_PREDICTION) for file in files]
        opened = [*open_readers(readers, reading, device), *stored]
        chosen = contents.sample(max_questions, seed)
        readings = paired([ask(reader, contents.copies, chosen, track) for reader in opened])
        fields = data_fields(contents, readings, sample, seed)
        summary = ReportSummary(len(contents.copies), len(chosen) if opened else None)
    with outputs.open() as (page,):
        page.writelines(render(fields, training))
    return summary
