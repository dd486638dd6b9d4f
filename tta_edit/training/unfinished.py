"""The work of a run that is to fill a model's folder, kept apart from that folder for `--resume`."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from tta_edit.adversary.storage import read_versioned, write_versioned
from tta_edit.atomic import UNFINISHED, in_use, narrow
from tta_edit.errors import InputError
from tta_edit.models.model_folder import check_unused, check_writable

logger = logging.getLogger(__name__)

#: Of the whole folder. Its files are JSON, safetensors and SQLite, so that loading them runs no code.
FORMAT_VERSION = 1
STATE_FILE, _LOCK_FILE = "run.json", "run.lock"


class Unfinished:
    """Refuses an `output` that is in use. With `may_restart`, other settings start the work again."""

    def __init__(self, output: Path, command: str, resume: bool, may_restart: bool = False) -> None:
        self.output, self.command, self.resume, self.may_restart = output, command, resume, may_restart
        beside = Path(f"{output.resolve()}{UNFINISHED}")
        # A folder that exists may be a mount point, with no room or right to write beside it.
        self.folder = output.resolve() / UNFINISHED if output.is_dir() and not beside.exists() else beside
        #: Where the run puts what `output` is to hold.
        self.model = self.folder / "model"
        if not (resume and self.result):
            check_unused(output)
        if not (resume or may_restart) and self._state:
            raise InputError(
                f"{self.folder}: a run was cut short: pass --resume, or remove it to start again"
            )

    @property
    def result(self) -> dict[str, Any] | None:
        """What `finish` was given, if the run got so far."""
        return self._state.get("result")

    @contextmanager
    def opened(self, settings: dict[str, Any]) -> Iterator[None]:
        """The folder, locked against a second run. Afterwards it stays only if there is work in it."""
        check_writable(self.output.resolve())
        strangers = [path for path in self.folder.glob("*") if not path.name.lstrip(".").startswith("run.")]
        if self.folder.is_file() or (strangers and not self._state):
            raise InputError(
                f"{self.folder} is in the way, and holds no run: move it, or give another folder"
            )
        self.folder.mkdir(mode=0o700, exist_ok=True)  # It may quote the data.
        try:
            lock = FileLock(self.folder / _LOCK_FILE).acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"another run is writing {self.output}: wait for it to end") from error
        try:
            with lock:
                self._agree(json.loads(json.dumps({"command": self.command, **settings})))
                yield
        finally:
            if not self._work:
                shutil.rmtree(self.folder, ignore_errors=True)

    def finish(self, result: dict[str, Any], sources: Sequence[Path]) -> None:
        """Move the model to `output`. After a kill at any point, a second call completes the first.

        Weights can memorise their data, so nobody can read them who cannot read all `sources`.
        """
        output = self.output.resolve()
        files = sorted(self.model.glob("*"), key=lambda path: path.name == "config.json")
        narrow(files, self.folder.parent, sources)
        if any((output / path.name).exists() for path in files) or (not self.result and in_use(output)):
            raise InputError(
                f"{self.output} came into use during the run, so the trained model is in {self.model}"
            )
        self._write(self._state | {"result": result})
        self.clear(keep=self.model)
        if files and not output.exists():
            self.model.rename(output)
            return
        for path in files:
            shutil.move(path, output / path.name)
        self.clear()

    def clear(self, keep: Path | None = None) -> None:
        for path in set(self.folder.iterdir()) - {keep, self.folder / STATE_FILE, self.folder / _LOCK_FILE}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _agree(self, settings: dict[str, Any]) -> None:
        earlier = self._state.get("settings", {})
        changed = [name for name, value in settings.items() if earlier.get(name) != value]
        if not changed:
            logger.warning("Going on with the run in %s.", self.folder)
            return
        if self._work or self.result:
            if self.resume or not self.may_restart or "command" in changed:
                raise InputError(
                    f"{self.folder}: that run differs in its {' and '.join(changed[:3])}: "
                    "repeat its command, or remove that folder to start again"
                )
            logger.warning("Starting again: the run in %s differs in its %s.", self.folder, changed[0])
        self.clear()
        self._write({"settings": settings})

    @property
    def _work(self) -> list[Path]:
        """Drafts, whose names begin with a dot, are none."""
        return [path for path in self.folder.glob("[!.]*") if path.name not in (STATE_FILE, _LOCK_FILE)]

    @property
    def _state(self) -> dict[str, Any]:
        path = self.folder / STATE_FILE
        return read_versioned(path, FORMAT_VERSION) if path.exists() else {}

    def _write(self, state: dict[str, Any]) -> None:
        write_versioned(self.folder / STATE_FILE, state, FORMAT_VERSION)
