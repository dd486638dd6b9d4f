"""A Python function as a reader."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

from tta_edit.errors import InputError
from tta_edit.models.protocol import Item, Reading

#: From a question and its context, or its `passages`, to the answer, or to "" for none.
AnswerFunction = Callable[..., str]

_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"


def names_function(name: str) -> bool:
    """Whether it is MODULE:FUNCTION or FILE.py:FUNCTION. A folder of that name, such as "C:model", wins."""
    return bool(re.fullmatch(rf"(?:{_DOTTED}|.+\.py):{_DOTTED}", name)) and not Path(name).exists()


def import_function(name: str) -> Callable[..., Any]:
    """Import it, with the current directory or the file's first on the path, as for a script."""
    place, _, attribute = name.rpartition(":")
    file = Path(place) if place.endswith(".py") else None
    folder, wanted = (file.parent, file.stem) if file else (Path(), place)
    if (first := str(folder.resolve())) not in sys.path:
        sys.path.insert(0, first)
    try:
        module = importlib.import_module(wanted)
    except ModuleNotFoundError as error:
        cure = "check the name, and run from its folder" if f"{wanted}.".startswith(f"{error.name}.") else ""
        raise InputError(f"cannot import {name} ({error}): {cure or 'install that'}") from error
    found = getattr(module, "__file__", None) or wanted
    if file and Path(found).resolve() != file.resolve():
        raise InputError(f"cannot import {file}, since {found} has that name: rename the file")
    try:
        function = attrgetter(attribute)(module)
    except AttributeError:
        function = None
    if not callable(function):
        raise InputError(f"{found} has no function {attribute}: check its name")
    return function


class FunctionReader:
    can_abstain = True
    has_loss = False
    #: Nobody can tell what a function's answers depend on.
    cache_key = None

    def __init__(self, answer: AnswerFunction, name: str | None = None) -> None:
        self.answer = answer
        self.name = name or getattr(answer, "__name__", type(answer).__name__)
        #: Two closures of one function can answer differently, and so can one function in two runs.
        self.fingerprint = f"{self.name} {os.getpid()} {id(answer)}"
        self._parameters: Sequence[str] = ()
        with suppress(ValueError):  # A built-in function may have no signature.
            self._parameters = list(inspect.signature(answer).parameters)

    def read(self, items: Sequence[Item]) -> list[Reading]:
        return [Reading(self._ask(item)) for item in items]

    def _ask(self, item: Item) -> str:
        if "passages" in self._parameters:
            known = {"context": item.context, "passages": list(item.passages or [item.context])}
            named = {name: value for name, value in known.items() if name in self._parameters}
            question = next((name for name in self._parameters if name not in known), "question")
            answer = self.answer(**{question: item.question}, **named)
        else:
            answer = self.answer(item.question, item.context)
        if not isinstance(answer, str):
            raise InputError(
                f'{self.name} returned {type(answer).__name__}: return text, or "" for no answer'
            )
        return answer
