"""Saving a run's progress, and resuming from it.

`train`, `finetune` and `harden` all resume in one way: a JSON file holds the run's settings, `_differences`
says whether it may go on, and `_restore` puts the weights and the optimizer's moments back. `train` keeps its
checkpoints in its output folder. The other two must leave a plain model there, so they work in an
`Unfinished` folder. Every file is JSON, safetensors or SQLite, so loading runs no code.
"""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from filelock import FileLock, Timeout
from safetensors.torch import save
from torch.nn import Module
from torch.optim import Optimizer

from tta_edit.adversary import storage
from tta_edit.atomic import UNFINISHED, folder_written_whole, in_use, move_folder, narrow, write_whole
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.learner import Learner
from tta_edit.training.config import TrainConfig

if TYPE_CHECKING:
    from tta_edit.training.team import TagTeam

logger = logging.getLogger(__name__)
Tensors = dict[str, torch.Tensor]

STATE_FILE, FORMAT_VERSION = "trainer.json", 3
UNFINISHED_STATE_FILE, UNFINISHED_VERSION = "run.json", 1
OPTIMIZER_FILE = "optimizer.safetensors"
#: An unfinished run's state, a draft of that, and its lock. Any other file in its folder is work.
_OWN_FILES = r"run\.(json|lock)|\.run\.json\..*"
#: What may differ when `train` resumes. The data and readers are compared by their digests instead.
_MAY_CHANGE = """output_dir data reader max_steps save_steps cache device log_with init_from batch_tokens
warm_start_steps""".split()
#: These had other defaults before format 3, as had the budget's `reorders`.
_NEW_DEFAULTS = """probes temperature credit_clip learning_rate edit_reward judge_weight
judge_warmup_steps""".split()


def data_digest(paragraphs: Sequence[Paragraph]) -> str:
    """Checkpoints hold this digest, so the hashed text is part of their format and must not change."""

    def as_tuple(parts: list[str]) -> str:
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"

    def spelled(one: Question) -> str:
        answers = as_tuple([f"Answer(text={answer.text!a}, start={answer.start})" for answer in one.answers])
        return f"Question(id={one.id!a}, text={one.text!a}, answers={answers}, keep={one.keep!a})"

    texts = []
    for paragraph in paragraphs:
        questions = as_tuple([spelled(question) for question in paragraph.questions])
        texts.append(f"Paragraph(context={paragraph.context!a}, questions={questions})")
    return hashlib.sha256(f"[{', '.join(texts)}]".encode()).hexdigest()[:16]


def _differences(stored: dict[str, Any], settings: dict[str, Any], may_change: Sequence[str]) -> list[str]:
    """The names of the settings that forbid resuming. One that is newer than the run does not."""
    given = json.loads(json.dumps(settings))
    return [name for name in given if name not in may_change and stored.get(name, given[name]) != given[name]]


def _weights(learner: Learner) -> Tensors:
    return {name: weight.detach().cpu() for name, weight in learner.weights.items()}


def _moments(optimizer: Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{index}.{name}": value.cpu() for index in state for name, value in state[index].items()}


def _restore(model: Module, optimizer: Optimizer, weights: Tensors, moments: Tensors, path: Path) -> None:
    trained = {name: weight.shape for name, weight in model.named_parameters() if weight.requires_grad}
    if any(name not in weights or weights[name].shape != shape for name, shape in trained.items()):
        raise InputError(f"{path} does not fit the model that is trained: remove it, and resume again")
    model.load_state_dict(weights, strict=False)
    state: dict[int, Tensors] = {}
    for key, value in moments.items():
        index, name = key.split(".")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})


def numbered(folder: Path, prefix: str = "checkpoint") -> dict[int, Path]:
    """The entries named PREFIX-N in a folder, by N."""
    matches = (re.fullmatch(rf"{prefix}-(\d+)", path.name) for path in folder.glob(f"{prefix}-*"))
    return {int(match[1]): folder / match[0] for match in matches if match}


def save_checkpoint(
    run: Path, step: int, team: "TagTeam", learners: list[Learner], settings: dict[str, Any]
) -> None:
    with folder_written_whole(run / f"checkpoint-{step}", last=STATE_FILE) as draft:
        storage.save_adversary(team.adversary, draft)
        write_whole(draft / OPTIMIZER_FILE, save(_moments(team.optimizer)))
        for number, learner in enumerate(learners, 1):
            write_whole(draft / f"reader-{number}.safetensors", save(_weights(learner)))
            write_whole(draft / f"reader-{number}-{OPTIMIZER_FILE}", save(_moments(learner.optimizer)))
        narrow(draft.glob("reader-*"), run, map(Path, settings["data"]))
        storage.write_versioned(draft / STATE_FILE, {"step": step, "settings": settings}, FORMAT_VERSION)


class Checkpoint:
    """One that `save_checkpoint` wrote, in this release or an earlier one."""

    def __init__(self, folder: Path) -> None:
        state = storage.read_versioned(folder / STATE_FILE, FORMAT_VERSION)
        if not isinstance(state.get("step"), int) or not isinstance(state.get("settings"), dict):
            raise InputError(f"{folder / STATE_FILE} is damaged: remove {folder} to use the one before")
        self.folder, self.step = folder, state["step"]
        #: A run from before `avoid_words` avoided none.
        self.settings = {"avoid_words": []} | state["settings"]

    def with_its_defaults(self, config: TrainConfig) -> TrainConfig:
        """An old run keeps its own value of each setting whose default has changed, unless one is given."""
        if storage.stored_version(self.folder / STATE_FILE) >= 3:
            return config
        unset = [name for name in _NEW_DEFAULTS if getattr(config, name) == getattr(TrainConfig, name)]
        kept = {name: self.settings[name] for name in unset if name in self.settings}
        if config.budget.reorders == TrainConfig.budget.reorders:
            kept["budget"] = replace(config.budget, reorders=self.settings["reorders"])
        return replace(config, **kept)

    def restore(self, team: "TagTeam", learners: list[Learner], settings: dict[str, Any]) -> None:
        for name in _differences(self.settings, settings, _MAY_CHANGE):
            raise InputError(
                f"{self.folder} was trained with {name} = {self.settings[name]}, not {settings[name]}: "
                "resume with the same settings, or start a new run with --init-from"
            )
        weights: Tensors = dict(storage.load_adversary(self.folder).weights())
        moments = storage.read_tensors(self.folder / OPTIMIZER_FILE)
        _restore(team.adversary, team.optimizer, weights, moments, self.folder)
        for number, learner in enumerate(learners, 1):
            weights = storage.read_tensors(self.folder / f"reader-{number}.safetensors")
            moments = storage.read_tensors(self.folder / f"reader-{number}-{OPTIMIZER_FILE}")
            _restore(learner.model, learner.optimizer, weights, moments, self.folder)


def save_learner(path: Path, learner: Learner, losses: list[float]) -> None:
    """A reader that trains alone has one file, so that each checkpoint replaces the last atomically."""
    parts = {"weights": _weights(learner), "moments": _moments(learner.optimizer)}
    tensors = {f"{part}/{name}": tensor for part, own in parts.items() for name, tensor in own.items()}
    write_whole(path, save(tensors | {"losses": torch.tensor(losses, dtype=torch.float64)}))


def load_learner(path: Path, learner: Learner) -> list[float]:
    """Restore what `save_learner` wrote, and return the loss at each step so far."""
    try:
        tensors = storage.read_tensors(path)
        losses = tensors["losses"].tolist()
    except (InputError, KeyError) as error:
        raise InputError(f"{path} is damaged: remove it to train this reader from the start") from error
    weights, moments = (
        {name.removeprefix(part): tensor for name, tensor in tensors.items() if name.startswith(part)}
        for part in ("weights/", "moments/")
    )
    _restore(learner.model, learner.optimizer, weights, moments, path)
    return losses


def check_unused(folder: Path) -> None:
    """A model is never replaced: it may be the only copy of the one that is being trained."""
    if in_use(folder):
        raise InputError(f"{folder} is already in use: give a new folder")


class Unfinished:
    """The folder where a run works until its model is whole. An `output` that is in use is refused.

    Weights can memorise their data, so nobody can read the model who cannot read all `sources`.
    With `may_restart` and no `resume`, other settings drop the earlier work.
    """

    def __init__(self, output: Path, sources: list[Path], resume: bool, may_restart: bool = False) -> None:
        self.output, self._sources, self._restarts = output.resolve(), sources, may_restart and not resume
        beside = Path(f"{self.output}{UNFINISHED}")
        # A folder that exists may be a mount point, with no room or right to write beside it.
        self.folder = self.output / UNFINISHED if output.is_dir() and not beside.exists() else beside
        #: Where the run puts what `output` is to hold.
        self.model = self.folder / "model"
        if not (resume and "result" in self.state):
            check_unused(output)
        if not (resume or may_restart) and self.state:
            raise InputError(f"{self.folder} was cut short: pass --resume, or remove it to start again")

    @property
    def state(self) -> dict[str, Any]:
        """The run's "settings" once it has begun, and its "result" once `finish` has been called."""
        path = self.folder / UNFINISHED_STATE_FILE
        return storage.read_versioned(path, UNFINISHED_VERSION) if path.exists() else {}

    @contextmanager
    def opened(self, settings: dict[str, Any]) -> Iterator[None]:
        """Lock the folder against a second run. Afterwards it stays only if there is work in it."""
        if self.folder.is_file() or (self._work() and not self.state):
            raise InputError(f"{self.folder} is in the way and holds no run: move it, or give another folder")
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It may quote the data.
            lock = FileLock(self.folder / "run.lock").acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"another run is writing {self.output}: wait for it to end") from error
        except OSError as error:
            raise InputError(f"cannot write to {self.output} ({error.strerror}): choose another") from error
        try:
            with lock:
                self._begin(settings)
                yield
        finally:
            if not self._work():
                shutil.rmtree(self.folder, ignore_errors=True)

    def finish(self, result: dict[str, Any]) -> None:
        """Move the model to `output`. After a kill at any point, a second call completes the first."""
        files = list(self.model.glob("*"))
        narrow(files, self.folder.parent, self._sources)
        is_taken = "result" not in self.state and in_use(self.output)
        if is_taken or any((self.output / path.name).exists() for path in files):
            raise InputError(f"{self.output} is now in use, so the trained model is in {self.model}")
        self._write(self.state | {"result": result})
        self.clear(keep=self.model)
        move_folder(self.model, self.output, last="config.json")
        self.clear()

    def clear(self, keep: Path | None = None) -> None:
        for path in self._work() - {keep}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _begin(self, settings: dict[str, Any]) -> None:
        if self._work() or "result" in self.state:
            changed = _differences(self.state["settings"], settings, may_change=["save_minutes"])
            if not changed:
                logger.warning("Going on with the run in %s.", self.folder)
                return
            cause = f"the run in {self.folder} differs in its {' and '.join(changed[:3])}"
            if not self._restarts or "command" in changed:
                raise InputError(f"{cause}: repeat its command, or remove that folder to start again")
            logger.warning("Starting again: %s.", cause)
            self.clear()
        self._write({"settings": settings})

    def _work(self) -> set[Path]:
        return {path for path in self.folder.glob("*") if not re.fullmatch(_OWN_FILES, path.name)}

    def _write(self, state: dict[str, Any]) -> None:
        storage.write_versioned(self.folder / UNFINISHED_STATE_FILE, state, UNFINISHED_VERSION)
