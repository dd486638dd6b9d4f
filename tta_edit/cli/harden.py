"""`tta-edit harden`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from tta_edit.cli.augment import Workers
from tta_edit.cli.options import (
    BaseReader,
    Device,
    Json,
    ModelFolder,
    Resume,
    resumable,
    settings_as_flags,
)
from tta_edit.data.options import ReadOptions
from tta_edit.edits.protection import split_commas
from tta_edit.hardening.settings import HardenSettings, Mix
from tta_edit.models.learner_settings import LearnerSettings
from tta_edit.models.reader_settings import ReaderSettings


@settings_as_flags
def harden(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, a data set folder or a hub data set.")],
    reader: BaseReader,
    output: ModelFolder,
    settings: HardenSettings,
    mix: Mix,
    learning: LearnerSettings,
    reading: ReaderSettings,
    read_options: ReadOptions,
    dev: Annotated[
        str | None, typer.Option(metavar="DATA", help="The data to test on. By default DATA is split.")
    ] = None,
    adversary: Annotated[
        str, typer.Option(metavar="FOLDER|HUB_ID|uniform", help="What chooses the edits.")
    ] = "shipped",
    avoid_words: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD,...", help="Topics of your own, about which nothing is invented."),
    ] = None,
    device: Device = None,
    workers: Workers = None,
    resume: Resume = False,
    as_json: Json = False,
) -> None:
    """Train a reader against distractors, and say whether it beats one trained on clean data."""
    from tta_edit.api import hardening

    given = asdict(settings) | asdict(mix) | asdict(learning) | asdict(reading) | asdict(read_options)
    given |= {"adversary": adversary, "avoid_words": split_commas(avoid_words or []), "device": device}
    with resumable():
        result = hardening.harden(data, reader, output, dev=dev, resume=resume, workers=workers, **given)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        print(f"{result}\n\nThe hardened reader is in {output}, with this report.")
