"""Augmenting SQuAD rows in a batched `map` of Hugging Face datasets, or in Ray Data's `map_batches`."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import multiprocess
import torch

from tta_edit.data.augment import augment_rows
from tta_edit.data.cells import as_columns, as_rows
from tta_edit.data.columns import find_columns, no_such_column
from tta_edit.data.options import ReadOptions
from tta_edit.errors import InputError
from tta_edit.integrations.hosting import Adversary, load_mutator


class AugmentBatch:
    """A batch in; each row and its mutated copies out. It pickles as its settings and its weights' digest."""

    def __init__(
        self,
        mutator: Adversary = None,
        *,
        seed: int = 0,
        variants: int = 1,
        originals: bool = True,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> None:
        # CUDA cannot be used in a forked worker.
        self.mutator = load_mutator(mutator, settings, device="cpu")
        self.seed, self.variants, self.originals = seed, variants, originals
        self.options = options or ReadOptions()
        # Hashed with the rest, so that a cache made by another release or at another precision is not reused.
        self.made_by = version("tta-edit"), self.mutator.fingerprint

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, list[Any]]:
        if multiprocess.parent_process() is not None:
            # OpenMP's threads do not survive the fork that `num_proc` makes: waiting for them never ends.
            torch.set_num_threads(1)
        names = self._output_names(batch)
        rows = augment_rows(
            self.mutator,
            as_rows({name: plain(batch[name]) for name in batch}),
            self.seed,
            self.variants,
            self.originals,
            options=self.options,
            # One bad row may be all that a batch holds.
            require_usable=False,
        )
        return as_columns(rows, dict.fromkeys([*names, *(name for row in rows for name in row)]))

    def _output_names(self, batch: Mapping[str, Any]) -> list[str]:
        if any(isinstance(batch[name], str) for name in batch):
            raise InputError("AugmentBatch was given one row, not a batch: pass batched=True to map")
        names = tuple(batch)
        if "qas" in names or "paragraphs" in names:
            return [*names]
        columns = find_columns(names, self.options)
        for role in ("context", "question", "answer"):
            if getattr(columns, role) is None:
                problem = no_such_column(role, names, self.options)
                raise InputError(
                    problem.replace(f"--{role}-column", f"options=ReadOptions({role}_column=...)")
                )
        return [*names, columns.id or "id"]


def plain(value: Any) -> Any:
    """Ray hands over NumPy arrays, also inside a cell."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value
