"""Opening a reader from whatever names it: a model, an endpoint or a Python function."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from tta_edit.errors import InputError
from tta_edit.models.address import is_url, names_function
from tta_edit.models.endpoint import EndpointReader
from tta_edit.models.protocol import Answerer, Item, Reading
from tta_edit.models.reader_settings import AnyReaderSettings, ReaderSettings

#: From a question and its context, or its `passages`, to the answer, or to "" for none.
AnswerFunction = Callable[..., str]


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
    with suppress(AttributeError):
        if callable(function := attrgetter(attribute)(module)):
            return function
    raise InputError(f"{found} has no function {attribute}: check its name")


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
            raise InputError(f'{self.name} returned {type(answer).__name__}: return text, or "" for none')
        return answer


#: A model's folder or hub id, "MODULE:FUNCTION", an endpoint's URL, a function, or a ready reader.
ReaderSource = str | Path | AnswerFunction | Answerer


def open_reader(
    source: ReaderSource, settings: ReaderSettings | None = None, device: str | None = None
) -> Answerer:
    """Open any reader as an `Answerer`.

    A function that has a parameter named `passages` gets a row's list of them.

    Args:
        source: A model's folder or hub id, an endpoint's URL, an `Answerer`, or a function
            `(question, context) -> answer` or its "MODULE:FUNCTION". A ready one keeps its own
            settings and device.
        settings: A `ReaderSettings`, or for an endpoint an `AnyReaderSettings`.
        device: Where the models run, such as "cpu" or "cuda:1". By default as for `Mutator`.

    Returns:
        The `Answerer`.
    """
    settings = settings or ReaderSettings()
    if isinstance(source, str) and is_url(source):
        return EndpointReader(source, AnyReaderSettings(**asdict(settings)))
    if isinstance(source, str) and names_function(source):
        return FunctionReader(import_function(source), source)
    if isinstance(source, str | Path):
        # These load torch, which an endpoint or a function does not need.
        from tta_edit.models.generative import GenerativeReader
        from tta_edit.models.reader import Reader, is_generative

        return (GenerativeReader if is_generative(source) else Reader)(source, settings, device)
    if isinstance(source, Answerer):
        return source
    if callable(source):
        return FunctionReader(source)
    raise InputError(f"{type(source).__name__} is no reader: give a model's name, a URL or a function")
