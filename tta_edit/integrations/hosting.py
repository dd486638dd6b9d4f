"""What the toolkits' modules share: the missing-extra message, the mutator and the seeds."""

import copy
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tta_edit.api.arguments import open_adversary
from tta_edit.errors import InputError
from tta_edit.kinds.registry import check_kinds, find_kind
from tta_edit.mutator import Mutator

#: A ready `Mutator`, a folder, a hub id or "uniform". None and "shipped" are the shipped adversary.
Adversary = Mutator | str | Path | None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Add the install command to the error of a toolkit that is missing, or beside the wrong versions."""
    cure = f"run `pip install '.[{extra}]'` in the tta-edit checkout"
    try:
        yield
    except ImportError as error:
        raise type(error)(f"cannot import {extra} ({error}): {cure}", name=error.name) from error


def load_mutator(adversary: Adversary, settings: dict[str, Any], device: str | None = None) -> Mutator:
    """Get a toolkit's `Mutator`. It is loaded on `device` unless the settings name another."""
    if isinstance(adversary, Mutator) and (fixed := [name for name in settings if name != "strength"]):
        raise InputError(f"a ready Mutator keeps its own settings: give {', '.join(fixed)} when making it")
    return open_adversary("shipped" if adversary is None else adversary, **{"device": device, **settings})


def label_keeping_mutator(
    adversary: Adversary, kinds: Iterable[str] | None = None, **settings: Any
) -> Mutator:
    """Load a mutator for texts with no question, where an invented statement could change a label."""
    mutator = copy.copy(load_mutator(adversary, settings))
    named = set(mutator.forms or ()) if "forms" in settings else set()
    own = map(find_kind, mutator.kinds)
    wanted = (kind.name for kind in own if not kind.invents or named.intersection(kind.forms))
    mutator.kinds, mutator.kinds_named = check_kinds(wanted if kinds is None else kinds), True
    mutator.strength = mutator.strength if mutator.strength_named else "mild"
    if not mutator.kinds:
        raise InputError("no kind of edit is left, since distractor is off unless asked for: pass kinds=")
    return mutator


class Seeds:
    """A new seed for each call. Without a `seed` they follow `random.seed`, which the toolkits set."""

    def __init__(self, seed: int | None) -> None:
        self._own = None if seed is None else random.Random(int(seed))

    def draw(self) -> int:
        return (self._own or random).getrandbits(32)


def checked_level(level: float) -> float:
    if not 0 <= level <= 1:
        raise InputError(f"level is {level}: give the share of examples to edit, from 0 to 1")
    return level
