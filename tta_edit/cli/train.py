"""`tta-edit train`, and how the training commands make flags of their settings."""

from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from tta_edit.cli.options import Resume, resumable, with_flags
from tta_edit.edits.protection import split_commas
from tta_edit.errors import InputError
from tta_edit.training.config import COMMA_LISTS, GROUPS, TrainConfig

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
    text = setting.metadata["help"] + ("" if shown in (None, "") else f"  [default: {shown}]")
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
