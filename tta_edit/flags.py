"""Settings classes whose docstrings are also the help of their command-line flags."""

import inspect
import re
from typing import Any, TypeVar

T = TypeVar("T", bound=type[Any])

#: An entry under `Args:`, as "name: help" or "name (METAVAR): help", with its indented further lines.
_ARGUMENT = re.compile(r"^    (\w+)(?: \((\S+)\))?: (.*(?:\n {8}.*)*)", re.MULTILINE)


def help_from_docstring(settings: T) -> T:
    """Put each argument's description in the metadata of the dataclass's field, where the CLI reads it."""
    for name, metavar, text in _ARGUMENT.findall(inspect.getdoc(settings) or ""):
        described = {"help": " ".join(text.split()), "metavar": metavar or None}
        settings.__dataclass_fields__[name].metadata = described
    return settings
