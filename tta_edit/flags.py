"""Declaring settings as dataclass fields, each with its range and the help of its command-line flag."""

import inspect
import re
import sys
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from tta_edit.errors import InputError

T = TypeVar("T", bound=type[Any])

#: The least value of a setting that must be above 0, and the largest of one that must only be finite.
TINY, HUGE = 1e-6, sys.float_info.max
#: An entry under `Args:`, as "name: help" or "name (METAVAR): help", with its indented further lines.
_ARGUMENT = re.compile(r"^    (\w+)(?: \((\S+)\))?: (.*(?:\n {8}.*)*)", re.MULTILINE)


def help_from_docstring(settings: T) -> T:
    """Put each argument's description in the metadata of the dataclass's field, where the CLI reads it."""
    for name, metavar, text in _ARGUMENT.findall(inspect.getdoc(settings) or ""):
        described = {"help": " ".join(text.split()), "metavar": metavar or None}
        settings.__dataclass_fields__[name].metadata = described
    return settings


def setting(default: Any, text: str, least: float | None = None, most: float = HUGE, name: str = "") -> Any:
    """A dataclass field that is also a flag. `text` is its help, in which `name` stands for its value."""
    return field(default=default, metadata={"help": text, "metavar": name, "least": least, "most": most})


@dataclass(frozen=True)
class RangeChecked:
    """Settings that refuse a number outside the range that `setting` gave it."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            least, most = entry.metadata.get("least"), entry.metadata.get("most", HUGE)
            if value is not None and least is not None and not least <= value <= most:
                allowed = f"from {least} to {most}" if most < HUGE else f"of {least} or more"
                raise InputError(f"{entry.name} is {value}: give a number {allowed}")
