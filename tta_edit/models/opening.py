"""From whatever names a reader to the reader. Every command that only reads opens its readers here."""

from dataclasses import asdict
from pathlib import Path

from tta_edit.errors import InputError
from tta_edit.models.address import is_url
from tta_edit.models.endpoint import EndpointReader
from tta_edit.models.function import AnswerFunction, FunctionReader, import_function, names_function
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader_settings import AnyReaderSettings, ReaderSettings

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
