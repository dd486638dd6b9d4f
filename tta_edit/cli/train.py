"""`tta-edit train`, `finetune` and `harden`, whose flags are made from their settings."""

import json
from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, get_origin

import typer

from tta_edit.cli.augment import Workers
from tta_edit.cli.options import BaseReader, Device, Json, ModelFolder, Resume, resumable, with_flags
from tta_edit.edits.protection import split_commas
from tta_edit.errors import InputError
from tta_edit.hardening.settings import HARDEN_GROUPS
from tta_edit.training.config import COMMA_LISTS, GROUPS, TrainConfig
from tta_edit.training.finetune_settings import FINETUNE_GROUPS

_ALIASES = {"enemy-weight": ["--lambda"], "judge-weight": ["--mu"], "output-dir": ["--output", "-o"]}


def with_settings(*groups: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each field of these dataclasses. It gets them as keywords."""
    return with_flags([_flag(one) for group in groups for one in fields(group) if one.name not in GROUPS])


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that the user typed, with lists such as `--kinds swap,insert` split."""
    typed = {name: value for name, value in flags.items() if value is not None}
    return typed | {name: split_commas(typed[name]) for name in COMMA_LISTS if name in typed}


def _flag(setting: Field[Any]) -> Parameter:
    """It is None when absent, since its default must not override a config file."""
    name, default = setting.name.replace("_", "-"), setting.default
    names = [f"--{name}/--no-{name}" if setting.type is bool else f"--{name}", *_ALIASES.get(name, [])]
    shown = ", ".join(default) if isinstance(default, tuple) else default
    text = setting.metadata.get("help", "") + ("" if shown in (None, "") else f"  [default: {shown}]")
    option = typer.Option(*names, help=text, metavar=setting.metadata.get("metavar") or None)
    kind: Any = list[str] if get_origin(setting.type) is tuple else setting.type
    annotation = Annotated[kind | None, option]
    return Parameter(setting.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@with_settings(TrainConfig, *GROUPS.values())
def train(
    source: Annotated[str | None, typer.Argument(metavar="DATA", help="The same as --data.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="YAML that names flags.")] = None,
    resume: Resume = False,
    **flags: Any,
) -> None:
    """Train a tag team of adversaries."""
    from tta_edit.api import training

    settings = given(flags)
    if source is not None and settings.setdefault("data", [source]) != [source]:
        raise InputError(f"both {source} and --data {settings['data'][0]} name the data: give one")
    with resumable():
        training.train(config=config, resume=resume, **settings)


@with_settings(*FINETUNE_GROUPS)
def finetune(
    data: Annotated[list[str], typer.Argument(metavar="DATA", help="Files or hub data sets, used as one.")],
    reader: BaseReader,
    output: ModelFolder,
    dev: Annotated[str | None, typer.Option(metavar="DATA", help="Data to score before and after.")] = None,
    device: Device = None,
    resume: Resume = False,
    **flags: Any,
) -> None:
    """Train a reader, and save it as an ordinary Hugging Face model."""
    from tta_edit.api import training as api

    with resumable():
        losses = api.finetune(data, reader, output, dev=dev, device=device, resume=resume, **given(flags))
    tenth = max(1, len(losses) // 10)
    first, last = fmean(losses[:tenth]), fmean(losses[-tenth:])
    print(f"The loss went from {first:.2f} to {last:.2f} in {len(losses):,} steps.")
    if losses.dev:
        print(f"\n{losses.dev}\n")
    print(f"The reader is in {output}. Score it with: tta-edit evaluate DATA --reader {output}")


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
    from tta_edit.api import training

    settings = given(flags | {"adversary": adversary, "avoid_words": avoid_words, "device": device})
    with resumable():
        result = training.harden(data, reader, output, dev=dev, resume=resume, workers=workers, **settings)
    report = f"{result}\n\nThe hardened reader is in {output}, with this report."
    print(json.dumps(result.to_dict(), indent=2) if as_json else report)
