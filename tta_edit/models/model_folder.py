"""The folder that a trained reader goes to. Kept apart from the model so that `--help` loads no torch."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tta_edit.atomic import draft_folder, folder_written_whole, in_use
from tta_edit.errors import InputError


def check_unused(folder: Path) -> None:
    """A model is never replaced: it may be the only copy of the one that is being trained."""
    if in_use(folder):
        raise InputError(f"{folder} is already in use: give a new folder")


def check_writable(folder: Path) -> None:
    """So that a bad place fails before the training, not after it."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=draft_folder(folder).parent).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}): give another folder") from error


@contextmanager
def drafted(folder: Path) -> Iterator[Path]:
    """A place to write a model, which then moves to `folder`. It cannot be loaded there until it is whole."""
    try:
        with folder_written_whole(folder, last="config.json") as draft:
            yield draft
    except FileExistsError as error:
        raise InputError(
            f"{folder} came into use during the run, so the trained model is in {error.filename2}"
        ) from error
