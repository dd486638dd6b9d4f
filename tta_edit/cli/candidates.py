"""The table that `tta-edit edit --explain` shows in a terminal."""

import math
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd

#: Each score's column in `Mutator.explain`, and its heading here.
_SCORES = {"soundness": "sound", "blind": "blind", "aimed": "aimed", "harm": "harm", "bearing": "bears"}
#: The most words shown at each end of a long text. A deferral's new words stand at its two ends.
_END_WORDS = 6


def candidate_table(candidates: "pd.DataFrame") -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption="* chosen")
    table.add_column("")
    table.add_column("edit", no_wrap=True)
    table.add_column("old -> new", overflow="fold")
    for heading in _SCORES.values():
        table.add_column(heading, justify="right", no_wrap=True)
    for row in candidates.fillna({"form": ""}).to_dict("records"):
        old, new = shortened(row["old"]), shortened(row["new"])
        table.add_row(
            "*" if row["chosen"] else "",
            Text(f"{row['kind']} {row['form']}".strip().replace(" ", "\n")),
            Text(f"{old} -> {new}" if old else f"+ {new}"),
            *("-" if math.isnan(row[name]) else f"{row[name]:.2f}" for name in _SCORES),
            style="bold" if row["chosen"] else None,
        )
    return table


def shortened(text: str) -> str:
    words = text.split()
    if len(words) > 2 * _END_WORDS + 1:
        words[_END_WORDS:-_END_WORDS] = ["..."]
    return " ".join(words)
