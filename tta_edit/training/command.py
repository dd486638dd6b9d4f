"""Training's command line."""

import argparse
import sys
from dataclasses import Field, fields
from pathlib import Path
from typing import Any, get_origin

from tta_edit.errors import InputError
from tta_edit.training.config import ALIASES, GROUPS, TrainConfig, build_config, read_yaml


def _add_flag(parser: Any, setting: Field[Any]) -> None:
    names = [setting.name, *(alias for alias, name in ALIASES.items() if name == setting.name)]
    default = "" if setting.default in (None, ()) else f" [{setting.default}]"
    options = {
        "action": "append" if get_origin(setting.type) is tuple else "store",
        "metavar": setting.metadata.get("metavar") or "X",
    }
    parser.add_argument(
        *(f"--{name.replace('_', '-')}" for name in names),
        **({"action": argparse.BooleanOptionalAction} if setting.type is bool else options),
        help=(setting.metadata["help"] + default).replace("%", "%%"),
    )


def parse_arguments(arguments: list[str] | None = None) -> tuple[TrainConfig, bool]:
    """The settings, with flags over the file over the defaults, and whether to resume."""
    # Absent flags must stay absent, or their defaults would override the file.
    parser = argparse.ArgumentParser(
        description="Train a tag team of adversaries.", argument_default=argparse.SUPPRESS
    )
    parser.add_argument("--config", type=Path, metavar="FILE", help="YAML settings, named as the flags are.")
    parser.add_argument("--resume", action="store_true", help="Continue from the run's last checkpoint.")
    for setting in fields(TrainConfig):
        if setting.name not in GROUPS:
            _add_flag(parser, setting)
    for title, kind in GROUPS.items():
        group = parser.add_argument_group(title)
        for setting in fields(kind):
            _add_flag(group, setting)
    flags = vars(parser.parse_args(arguments))
    resume = flags.pop("resume", False)
    from_file = read_yaml(flags.pop("config")) if "config" in flags else {}
    return build_config(from_file | flags), resume


def main(arguments: list[str] | None = None) -> None:
    try:
        config, resume = parse_arguments(arguments)
        from tta_edit.training.loop import train

        train(config, resume)
    except (InputError, OSError) as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
