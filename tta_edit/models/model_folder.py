"""The folder that a trained reader goes to. Kept apart from the model so that `--help` loads no torch."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tta_edit.errors import InputError

_DRAFT = ".model.part"


def _in_use(folder: Path) -> bool:
    """A fresh volume comes with a lost+found."""
    if not folder.is_dir():
        return folder.exists()
    return any(path.name not in (_DRAFT, "lost+found") for path in folder.iterdir())


def check_unused(folder: Path) -> None:
    """A model is never replaced: it may be the only copy of the one that is being trained."""
    if _in_use(folder):
        raise InputError(f"{folder} is already in use: give a new folder")


def check_writable(folder: Path) -> None:
    """So that a bad place fails before the training, not after it."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_draft_of(folder).parent).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder} ({error.strerror}): give another folder") from error


def _draft_of(folder: Path) -> Path:
    """A folder that exists may be a mount point, which cannot be replaced or renamed into."""
    return folder / _DRAFT if folder.is_dir() else folder.with_name(f".{folder.name}.part")


@contextmanager
def drafted(folder: Path) -> Iterator[Path]:
    """A place to write a model, which then moves to `folder`. It cannot be loaded there until it is whole."""
    draft = _draft_of(folder)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    yield draft
    if _in_use(folder):
        raise InputError(f"{folder} came into use during the run, so the trained model is in {draft}")
    if draft.parent != folder:
        draft.replace(folder)
        return
    for path in sorted(draft.iterdir(), key=lambda path: path.name == "config.json"):
        path.rename(folder / path.name)
    draft.rmdir()
