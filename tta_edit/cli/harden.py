"""`tta-edit harden`."""

import json
from typing import Annotated, Any

import typer

from tta_edit.cli.augment import Workers
from tta_edit.cli.options import BaseReader, Device, Json, ModelFolder, Resume, resumable
from tta_edit.cli.train import given, with_settings
from tta_edit.hardening.settings import HARDEN_GROUPS


@with_settings(*HARDEN_GROUPS)
def harden(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, a data set folder or a hub data set.")],
    reader: BaseReader,
    output: ModelFolder,
    dev: Annotated[str | None, typer.Option(metavar="DATA", help="Test on this, and split nothing.")] = None,
    adversary: Annotated[str, typer.Option(metavar="FOLDER|HUB_ID|uniform", help="What edits.")] = "shipped",
    avoid_words: Annotated[
        list[str] | None, typer.Option(metavar="WORD,...", help="Topics about which nothing is invented.")
    ] = None,
    device: Device = None,
    workers: Workers = None,
    resume: Resume = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Train a reader against distractors, and say whether it beats one trained on clean data."""
    from tta_edit.api import hardening

    settings = given(flags | {"adversary": adversary, "avoid_words": avoid_words, "device": device})
    with resumable():
        result = hardening.harden(data, reader, output, dev=dev, resume=resume, workers=workers, **settings)
    report = f"{result}\n\nThe hardened reader is in {output}, with this report."
    print(json.dumps(result.to_dict(), indent=2) if as_json else report)
