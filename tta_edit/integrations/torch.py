"""A PyTorch data set that edits its questions' contexts afresh each epoch."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch.utils.data import Dataset
from transformers import TrainerCallback

from tta_edit.data.augment import within_limit
from tta_edit.data.load import records_in
from tta_edit.data.options import ReadOptions
from tta_edit.data.survey import Survey
from tta_edit.edits.joined import readable
from tta_edit.errors import InputError
from tta_edit.integrations.hosting import Adversary, checked_level, load_mutator
from tta_edit.labels.examples import Paragraph
from tta_edit.models.windows import Windower, label_windows


class FreshEdits(Dataset[dict[str, Any]]):
    """A PyTorch data set with new edits each epoch.

    It has one item for each question. Tell it the epoch with `set_epoch`, or give `Trainer` its `callback`.

    Args:
        rows: A list or a data set of QA rows. Those without a usable label are left out, and `survey` counts
            them.
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: An item depends on this, the epoch and its index alone, so any number of workers gives the same.
        level: The share of each epoch's items to edit.
        tokenizer: With one, an item holds the reader's inputs, `start_positions` and `end_positions`. Without
            one, it is the edited row.
        max_length: The most tokens in an item. Of a longer context, it holds a window with the answer in it.
        options: How to read the data, as a `ReadOptions`, for unusual columns and the like.
        **settings: Arguments of `Mutator`. A ready one takes only `strength`. `device` is the CPU by default.
    """

    def __init__(
        self,
        rows: Iterable[Mapping[str, Any]],
        mutator: Adversary = None,
        *,
        seed: int = 0,
        level: float = 1.0,
        tokenizer: Any = None,
        max_length: int = 384,
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> None:
        if isinstance(rows, str | Mapping):
            raise InputError("FreshEdits takes rows: give a list of dicts, or one split of a data set")
        if tokenizer is not None and tokenizer.padding_side == "left":
            raise InputError("left padding would shift the labels: set tokenizer.padding_side = 'right'")
        options = (options or ReadOptions()).require_spans()
        self.seed, self.level = seed, checked_level(level)
        records = list(within_limit(records_in(rows, options)))
        #: How many rows were mended, set aside or without a label.
        self.survey = Survey.of("rows", records).require_usable()
        self.survey.warn()
        self._records = [replace(r, entries=(entry,)) for r in records for entry in r.entries if entry.usable]
        # CUDA cannot be used in a forked worker.
        self.mutator = load_mutator(mutator, settings, device="cpu")
        self._windower = None
        if tokenizer is not None:
            length = min(max_length, tokenizer.model_max_length)
            self._windower = Windower(tokenizer, length, stride=length // 2)
        # Shared, so that persistent workers see it change.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()

    def set_epoch(self, epoch: int) -> None:
        self._epoch.fill_(epoch)

    @property
    def callback(self) -> TrainerCallback:
        """For `Trainer`, whose own call to `set_epoch` is lost with several processes or on resuming."""
        return _EpochSetter(self)

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, index: int) -> dict[str, Any]:
        record = self._records[index]
        rng = random.Random(f"{self.seed} {int(self._epoch)} {index % len(self)}")
        if rng.random() < self.level:
            (entry,) = record.entries
            paragraph = Paragraph(record.context, (entry.question,))
            for (guarded,) in self.mutator.guarded(paragraph, seed=rng.getrandbits(32)):
                record = record.edited([(entry, guarded.mutation)])
        if self._windower is None:
            return dict(record.to_fields())
        # Any window that holds the first answer will do, or any at all if there is no answer.
        question = record.entries[0].question
        answer = question.answers[0].span if question.answers else None
        labelled = label_windows(self._windower, question.text, readable(record.context), answer)
        fitting = [(one, first, last) for one, first, last in labelled if not answer or first != one.null]
        if not fitting:
            raise InputError(f"the answer to {question.text[:60]!r} fits in no window: raise max_length")
        window, first, last = rng.choice(fitting)
        inputs = {name: values[0].tolist() for name, values in self._windower.collate([window]).items()}
        return {**inputs, "start_positions": first, "end_positions": last}


@dataclass
class _EpochSetter(TrainerCallback):
    dataset: FreshEdits

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.dataset.set_epoch(int(state.epoch or 0))
