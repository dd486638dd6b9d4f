"""`tta-edit train`."""

import inspect
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from tta_edit.cli.options import resumable, with_flags
from tta_edit.edits.protection import split_commas
from tta_edit.errors import InputError
from tta_edit.training.config import COMMA_LISTS, GROUPS, TrainConfig

_SETTINGS = [
    setting
    for group in (TrainConfig, *GROUPS.values())
    for setting in fields(group)
    if setting.name not in GROUPS
]
_OTHER_NAMES = {"enemy_weight": ["--lambda"], "judge_weight": ["--mu"], "output_dir": ["--output", "-o"]}
_METAVARS = {
    "data": "DATA",
    "dev": "DATA",
    "output_dir": "DIR",
    "init_from": "DIR|shipped|scratch",
    "reader": "NAME|MODULE:FUNCTION|URL",
    "encoder": "NAME",
    "kinds": "KIND,...",
    "avoid_words": "WORD,...",
    "cache": "FILE",
    "device": "NAME",
    "log_with": "NAME,...",
}


def optional_flag(setting: Field[Any]) -> inspect.Parameter:
    """A flag that is None when absent, since its default must not override the config file."""
    name, default = setting.name.replace("_", "-"), setting.default
    names = [f"--{name}/--no-{name}"] if setting.type is bool else [f"--{name}"]
    shown = ", ".join(default) if isinstance(default, tuple) else default
    option = typer.Option(
        *names,
        *_OTHER_NAMES.get(setting.name, []),
        help=setting.metadata["help"] + ("" if shown in (None, "") else f"  [default: {shown}]"),
        metavar=setting.metadata.get("metavar") or _METAVARS.get(setting.name),
    )
    given: Any = list[str] if get_origin(setting.type) is tuple else setting.type
    return inspect.Parameter(
        setting.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[given | None, option]
    )


@with_flags([optional_flag(setting) for setting in _SETTINGS])
def train(
    source: Annotated[str | None, typer.Argument(metavar="DATA", help="The same as --data.")] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="YAML settings, named as the flags are.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue from the run's last checkpoint.")
    ] = False,
    **flags: Any,
) -> None:
    """Train a tag team of adversaries."""
    from tta_edit.api import training

    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: split_commas(given[name]) for name in COMMA_LISTS if name in given}
    if source is not None and given.setdefault("data", [source]) != [source]:
        raise InputError(f"both {source} and --data {given['data'][0]} name the data: give one")
    with resumable():
        training.train(config=config, resume=resume, **given)
