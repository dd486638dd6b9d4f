"""Writing files and folders atomically, and no more readable than the files that they came from."""

import errno
import glob
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

OWNER, GROUP, OTHERS = 0o600, 0o060, 0o006
_INNER_DRAFT = ".draft.part"
#: Where a run keeps its work, if the folder that it is to fill exists.
UNFINISHED = ".unfinished"


@contextmanager
def written_whole(
    paths: Sequence[Path], *, overwrite: bool, sources: Sequence[Path] = (), optional: Container[Path] = ()
) -> Iterator[list[IO[bytes]]]:
    """Streams that become these files once all are complete, the first one last.

    Without `overwrite`, a path that is taken by then raises `FileExistsError`, and none is written.
    Nobody can read a file, or its draft, who cannot read all `sources` and the file that it replaces.
    An `optional` path whose stream stays empty is left with no file, nor the one of an earlier run.
    """
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp") for path in paths}
    try:
        with ExitStack() as stack:
            streams = [stack.enter_context(open_draft(drafts[path], path, sources)) for path in drafts]
            yield streams
            for stream in streams:
                stream.flush()
                os.fsync(stream.fileno())
        if not overwrite:
            require_free(paths)
        with ExitStack() as undo:
            for path, draft in reversed(drafts.items()):
                is_wanted = path not in optional or draft.stat().st_size > 0
                if is_wanted and overwrite:
                    draft.replace(path)
                elif is_wanted:
                    move_to_free(draft, path)
                    undo.callback(path.unlink)
                elif overwrite:
                    path.unlink(missing_ok=True)
            undo.pop_all()
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically: whenever the process dies, it is either as it was or complete."""
    with written_whole([path], overwrite=True) as (stream,):
        stream.write(content)


@contextmanager
def folder_written_whole(folder: Path, last: str = "") -> Iterator[Path]:
    """A draft to fill, which then becomes `folder`. One that is in use by then raises `FileExistsError`."""
    # A folder that exists may be a mount point, with no room or right to write beside it.
    draft = folder / _INNER_DRAFT if folder.is_dir() else folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if in_use(folder):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(folder))
        move_folder(draft, folder, last)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def move_folder(draft: Path, folder: Path, last: str) -> None:
    """Rename a draft to `folder`. If that exists, move the draft's files into it, the one named `last` last.

    A folder that exists may be a mount point, which cannot be replaced.
    """
    if folder.exists():
        for path in sorted(draft.glob("*"), key=lambda path: path.name == last):
            shutil.move(path, folder / path.name)
    else:
        draft.rename(folder)


def in_use(folder: Path) -> bool:
    """Whether the path holds anything but our own drafts, and the lost+found of a fresh volume."""
    if not folder.is_dir():
        return folder.exists()
    return any(path.name not in (_INNER_DRAFT, UNFINISHED, "lost+found") for path in folder.iterdir())


def open_draft(draft: Path, path: Path, sources: Sequence[Path]) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        left_by_a_kill.unlink(missing_ok=True)
    mode = widest_mode(path.parent, [*sources, path])
    return open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode))


def require_free(paths: Iterable[Path]) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))


def move_to_free(draft: Path, path: Path) -> None:
    """Give the draft its name, unless that is taken. A link then fails, where a rename would overwrite."""
    try:
        path.hardlink_to(draft)
    except OSError:
        # Some file systems have no links. Creating the file claims its name as surely.
        path.touch(OWNER, exist_ok=False)
        draft.replace(path)


def widest_mode(folder: Path, sources: Iterable[Path]) -> int:
    """The mode for a new file in `folder` that lets in nobody whom one of the `sources` keeps out."""
    with tempfile.TemporaryFile(dir=folder) as trial:  # Systems differ in which group a new file gets.
        group = os.fstat(trial.fileno()).st_gid
    mode = OWNER | GROUP | OTHERS
    for path in (path for source in sources if source.exists() for path in guarding(source, folder)):
        status = path.stat()
        needed = stat.S_IXOTH if path.is_dir() else stat.S_IROTH
        members, others = bool(status.st_mode >> 3 & needed), bool(status.st_mode & needed)
        if status.st_gid != group:
            members = others = members and others
        mode &= OWNER | GROUP * members | OTHERS * others
    return mode


def narrow(files: Iterable[Path], folder: Path, sources: Iterable[Path]) -> None:
    """Give files that a library wrote, and that are bound for `folder`, no more than `widest_mode`."""
    mode = widest_mode(folder, sources)
    for path in files:
        path.chmod(stat.S_IMODE(path.stat().st_mode) & mode)


def guarding(source: Path, folder: Path) -> list[Path]:
    """The files and folders whose permissions guard `source`, less those that guard `folder` too."""
    source, folder = source.resolve(), folder.resolve()
    inside = [path for path in source.rglob("[!.]*") if path.exists()] if source.is_dir() else []
    return [path for path in (*inside, source, *source.parents) if not folder.is_relative_to(path)]
