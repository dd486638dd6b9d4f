"""Augmenting SQuAD rows in a batched `map` of Hugging Face datasets, or in Ray Data's `map_batches`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import multiprocess
import pyarrow as pa
import torch
from datasets import Features, LargeList, List, Value
from datasets.arrow_writer import TypedSequence
from datasets.formatting.formatting import LazyBatch

from tta_edit import __version__
from tta_edit.data.augment import augment_rows
from tta_edit.data.options import ReadOptions
from tta_edit.data.parse import missing_column
from tta_edit.data.rows.cells import as_columns, as_rows
from tta_edit.data.rows.columns import find_columns, no_such_column
from tta_edit.errors import InputError
from tta_edit.integrations.hosting import Adversary, load_mutator


class AugmentBatch:
    """A batched function for `datasets` and Ray Data.

    Give it to `map(..., batched=True)` or `map_batches`. Each row is followed by its copies, as from
    `Mutator.augment`. A row whose offset cannot be mended is left out, with a warning. Ids become text, and
    repeated ones are told apart only within a batch.

    The cache of `datasets` follows the weights, the settings, tta-edit's version and the code of a kind of
    your own. It does not see a file that such a kind reads.

    Args:
        mutator: A `Mutator`, a run's folder, a hub id or "uniform". By default the shipped adversary.
        seed: Fixes the result, for any batch size and number of processes.
        variants: The most copies of each question.
        originals: Whether the input's own questions are in the output too.
        options: How to read the data, as a `ReadOptions`, for unusual columns and the like.
        **settings: Arguments of `Mutator`. A ready one takes only `strength`. `device` is the CPU by default.
    """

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
        self._copying: dict[str, Any] = {"seed": seed, "variants": variants, "originals": originals}
        self.options = options or ReadOptions()
        # Hashed with the rest, so that a cache made by another release or at another precision is not reused.
        self.made_by = __version__, self.mutator.fingerprint

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, list[Any]] | pa.Table:
        if multiprocess.parent_process() is not None:
            # OpenMP's threads do not survive the fork that `num_proc` makes: waiting for them never ends.
            torch.set_num_threads(1)
        if any(isinstance(batch[name], str) for name in batch):
            raise InputError("AugmentBatch was given one row, not a batch: pass batched=True to map")
        given = as_rows({name: plain(batch[name]) for name in batch})
        names = self._output_names(tuple(batch), given)
        # One bad row may be all that a batch holds, so none has to be usable.
        rows = augment_rows(self.mutator, given, options=self.options, require_usable=False, **self._copying)
        columns = as_columns(rows, dict.fromkeys([*names, *(name for row in rows for name in row)]))
        if rows and isinstance(batch, LazyBatch):
            return typed_table(columns, Features.from_arrow_schema(batch.pa_table.schema))
        return columns

    def _output_names(self, names: tuple[str, ...], rows: list[dict[str, Any]]) -> list[str]:
        if "qas" in names or "paragraphs" in names:
            return [*names]
        missing = [found for row in rows if (found := missing_column(row, self.options))]
        if missing and len(missing) == len(rows):
            role, fields = missing[0]
            problem = no_such_column(role, fields, self.options)
            raise InputError(problem.replace(f"--{role}-column", f"options=ReadOptions({role}_column=...)"))
        return [*names, find_columns(names, self.options).id or "id"]


def typed_table(columns: dict[str, list[Any]], source: Features) -> pa.Table:
    """Make a table with the source's column types, except where numbers have become text.

    Given plain lists, `map` would cast a first batch's ids "0" and "1" to numbers, then fail on "2-tta1".
    """
    typed = {name: TypedSequence(x, try_type=with_text(source.get(name), x)) for name, x in columns.items()}
    return pa.table({name: pa.array(values) for name, values in typed.items()})


def with_text(feature: Any, values: list[Any]) -> Any:
    """The feature, with text in place of numbers wherever `values` have become text."""
    if isinstance(feature, List | LargeList):
        members = [member for value in values for member in value or ()]
        return replace(feature, feature=with_text(feature.feature, members))
    if isinstance(feature, dict):
        return {name: with_text(part, [v.get(name) for v in values if v]) for name, part in feature.items()}
    was_number = isinstance(feature, Value) and "string" not in feature.dtype
    return Value("string") if was_number and any(isinstance(v, str) for v in values) else feature


def plain(value: Any) -> Any:
    """Turn the NumPy arrays that Ray hands over into lists, also inside a cell."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value
