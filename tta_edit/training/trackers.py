"""Accelerate's trackers, with no `Accelerator`: `Processes` says why."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, GeneralTracker, filter_trackers

from tta_edit.errors import InputError

PROJECT = "tta-edit"


def find_trackers(names: Sequence[str], run: Path, device: torch.device) -> list[Any]:
    """Their classes. Nothing starts yet, so a bad name costs no loading and leaves no empty record."""
    if not names:
        return []
    PartialState(cpu=device.type == "cpu")  # Trackers need it, and would start it on a device of its choice.
    try:
        found = filter_trackers(list(names), run)
    except ValueError as error:
        raise InputError(f"--log-with: {error}") from error
    installed = list(map(str, found))
    if missing := [name for name in names if name not in (*installed, "all")]:
        raise InputError(f"a tracker is not installed: pip install {' '.join(missing)}")
    return [LOGGER_TYPE_TO_CLASS[name] for name in installed]


def start_tracker(kind: Any, run: Path, settings: dict[str, Any]) -> GeneralTracker:
    tracker = kind(PROJECT, str(run)) if kind.requires_logging_directory else kind(PROJECT)
    tracker.start()
    tracker.store_init_configuration({name: str(value) for name, value in settings.items()})
    return tracker
