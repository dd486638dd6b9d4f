"""From whatever names a reader to the reader. Every command that only reads opens its readers here."""

from pathlib import Path

from tta_edit.errors import InputError
from tta_edit.models.function import AnswerFunction, FunctionReader
from tta_edit.models.protocol import Answerer
from tta_edit.models.reader_settings import ReaderSettings

#: A model's folder or hub id, a function, or a ready reader.
ReaderSource = str | Path | AnswerFunction | Answerer


def open_reader(
    source: ReaderSource, settings: ReaderSettings | None = None, device: str | None = None
) -> Answerer:
    """A ready reader keeps its own settings and device."""
    if isinstance(source, str | Path):
        from tta_edit.models.reader import Reader

        return Reader(source, settings or ReaderSettings(), device)
    if isinstance(source, Answerer):
        return source
    if callable(source):
        return FunctionReader(source)
    raise InputError(
        f"{type(source).__name__} is no reader: give a model's name, or a function of question and context"
    )
