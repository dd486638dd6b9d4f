"""A run's folder: its checkpoints, and picking up from the last."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save

from tta_edit.adversary.network import Adversary
from tta_edit.adversary.storage import (
    CONFIG_FILE,
    load_adversary,
    read_tensors,
    read_versioned,
    save_adversary,
    write_versioned,
)
from tta_edit.atomic import folder_written_whole, narrow, write_whole
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph, Question
from tta_edit.models.learner import Learner
from tta_edit.training.config import TrainConfig

Tensors = dict[str, torch.Tensor]

FORMAT_VERSION = 3
STATE_FILE = "trainer.json"
OPTIMIZER_FILE = "optimizer.safetensors"
#: What may differ when a run is resumed. The data and readers are compared by content instead.
_MAY_CHANGE = {
    "output_dir",
    "data",
    "reader",
    "max_steps",
    "save_steps",
    "cache",
    "device",
    "log_with",
    "init_from",
    "batch_tokens",
    "warm_start_steps",
}
#: The defaults of earlier releases. A run that was started under them keeps them when it resumes.
_EARLIER_DEFAULTS: dict[str, list[float]] = {
    "reorders": [1],
    "probes": [2],
    "temperature": [0.5],
    "credit_clip": [3.0],
    "learning_rate": [2e-3],
    "edit_reward": [0.2],
    "judge_weight": [0.01, 1.0],
    "judge_warmup_steps": [50],
}
#: What a run that is older than these settings did.
_BEFORE_THEY_EXISTED: dict[str, Any] = {"avoid_words": []}


def _numbered(folder: Path, prefix: str) -> dict[int, Path]:
    matches = (re.fullmatch(rf"{prefix}-(\d+)", path.name) for path in folder.glob(f"{prefix}-*"))
    return {int(match[1]): folder / match[0] for match in matches if match}


def checkpoints_in(run: Path) -> dict[int, Path]:
    return _numbered(run, "checkpoint")


def last_checkpoint(run: Path) -> Path | None:
    found = checkpoints_in(run)
    return found[max(found)] if found else None


def starting_point(run: Path, adversary: Adversary, done: int) -> tuple[int, Path]:
    """The step and the folder of the adversary from which gains are measured.

    That is the one before training, or for a run that kept none, the one that it was resumed with.
    """
    kept = [(step, path) for step, path in _numbered(run, "start").items() if (path / CONFIG_FILE).exists()]
    if done and kept:
        return min(kept)
    save_adversary(adversary, run / f"start-{done}")
    return done, run / f"start-{done}"


def holds_out(checkpoint: Path) -> bool:
    """Whether its run kept some of its own data out of training. Those of earlier releases kept none."""
    return bool(_state(checkpoint)["settings"].get("held_out_digest"))


def with_stored_defaults(config: TrainConfig, checkpoint: Path) -> TrainConfig:
    """The config, with the defaults that the checkpoint was trained under in place of today's."""
    stored, given, today = _state(checkpoint)["settings"], config.flat(), TrainConfig().flat()
    kept = {
        name: stored[name]
        for name, defaults in _EARLIER_DEFAULTS.items()
        if stored.get(name) in defaults and given[name] == today[name]
    }
    budget = replace(config.budget, reorders=kept.pop("reorders", config.budget.reorders))
    return replace(config, budget=budget, **kept)


def _state(checkpoint: Path) -> dict[str, Any]:
    saved = read_versioned(checkpoint / STATE_FILE, FORMAT_VERSION)
    if not isinstance(saved.get("step"), int) or not isinstance(saved.get("settings"), dict):
        raise InputError(f"{checkpoint / STATE_FILE} is damaged: remove {checkpoint} to use the one before")
    return saved


def run_folder(output_dir: str | None, resume: bool) -> Path:
    """Where the run goes. A folder that holds a run is only ever continued."""
    if output_dir is None:
        return Path("runs") / f"run-{max(1, max(_numbered(Path('runs'), 'run'), default=0) + (not resume))}"
    run = Path(output_dir)
    if last_checkpoint(run) and not resume:
        raise InputError(
            f"{run} already holds a run: continue it with --resume, or give another --output-dir"
        )
    if (run / CONFIG_FILE).exists() and not last_checkpoint(run):
        raise InputError(
            f"{run} holds an adversary but no checkpoint: give it to --init-from, with a new --output-dir"
        )
    return run


def data_digest(paragraphs: Sequence[Paragraph]) -> str:
    """Checkpoints hold it, so its spelling is part of their format, whatever becomes of the classes."""

    def listed(parts: list[str]) -> str:
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"

    def asked(question: Question) -> str:
        answers = listed(
            [f"Answer(text={answer.text!a}, start={answer.start})" for answer in question.answers]
        )
        return (
            f"Question(id={question.id!a}, text={question.text!a}, answers={answers}, keep={question.keep!a})"
        )

    spelled = (
        f"Paragraph(context={paragraph.context!a}, questions={listed([*map(asked, paragraph.questions)])})"
        for paragraph in paragraphs
    )
    return hashlib.sha256(f"[{', '.join(spelled)}]".encode()).hexdigest()[:16]


def save_checkpoint(
    run: Path,
    step: int,
    adversary: Adversary,
    optimizer: torch.optim.Optimizer,
    settings: dict[str, Any],
    learners: Sequence[Learner] = (),
) -> None:
    with folder_written_whole(run / f"checkpoint-{step}", last=STATE_FILE) as draft:
        save_adversary(adversary, draft)
        write_whole(draft / OPTIMIZER_FILE, save(_moments(optimizer)))
        for number, learner in enumerate(learners, 1):
            write_whole(draft / f"reader-{number}.safetensors", save(_weights(learner)))
            write_whole(draft / f"reader-{number}-{OPTIMIZER_FILE}", save(_moments(learner.optimizer)))
        narrow(draft.glob("reader-*"), run, map(Path, settings["data"]))
        write_versioned(draft / STATE_FILE, {"step": step, "settings": settings}, FORMAT_VERSION)


def load_checkpoint(
    checkpoint: Path,
    adversary: Adversary,
    optimizer: torch.optim.Optimizer,
    settings: dict[str, Any],
    learners: Sequence[Learner] = (),
) -> int:
    """Restore the weights and the optimizer, and return the step."""
    saved = _state(checkpoint)
    for name, value in (_BEFORE_THEY_EXISTED | saved["settings"]).items():
        if name not in _MAY_CHANGE and settings.get(name, value) != value:
            raise InputError(
                f"{checkpoint} was trained with {name} = {value}, not {settings[name]}: "
                "resume with the same settings, or start a new run with --init-from"
            )
    adversary.load_state_dict(load_adversary(checkpoint).weights(), strict=False)
    _load_moments(optimizer, read_tensors(checkpoint / OPTIMIZER_FILE))
    for number, learner in enumerate(learners, 1):
        path = checkpoint / f"reader-{number}.safetensors"
        _load_weights(learner, read_tensors(path), path, f"remove {checkpoint} to use the one before")
        _load_moments(learner.optimizer, read_tensors(checkpoint / f"reader-{number}-{OPTIMIZER_FILE}"))
    return saved["step"]


def save_learner(path: Path, learner: Learner, losses: list[float]) -> None:
    """A reader that trains alone has one file, so that each checkpoint replaces the last at a stroke."""
    parts = {"weights": _weights(learner), "moments": _moments(learner.optimizer)}
    tensors = {f"{part}/{name}": tensor for part, own in parts.items() for name, tensor in own.items()}
    write_whole(path, save(tensors | {"losses": torch.tensor(losses, dtype=torch.float64)}))


def load_learner(path: Path, learner: Learner) -> list[float]:
    """Restore what `save_learner` wrote, and return the loss at each step so far."""
    cure = "remove it to train this reader from the start"
    try:
        tensors = read_tensors(path)
        losses = tensors["losses"].tolist()
    except (InputError, KeyError) as error:
        raise InputError(f"{path} is damaged: {cure}") from error
    weights, moments = (
        {name.removeprefix(part): tensor for name, tensor in tensors.items() if name.startswith(part)}
        for part in ("weights/", "moments/")
    )
    _load_weights(learner, weights, path, cure)
    _load_moments(learner.optimizer, moments)
    return losses


def _weights(learner: Learner) -> Tensors:
    return {name: weight.detach().cpu() for name, weight in learner.weights.items()}


def _load_weights(learner: Learner, weights: Tensors, path: Path, cure: str) -> None:
    if {k: w.shape for k, w in weights.items()} != {k: w.shape for k, w in learner.weights.items()}:
        raise InputError(f"{path} does not fit {learner.name}: {cure}")
    learner.model.load_state_dict(weights, strict=False)


def _moments(optimizer: torch.optim.Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{index}.{name}": value.cpu() for index in state for name, value in state[index].items()}


def _load_moments(optimizer: torch.optim.Optimizer, moments: Tensors) -> None:
    state: dict[int, Tensors] = {}
    for key, value in moments.items():
        index, name = key.split(".")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
