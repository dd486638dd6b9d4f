"""Decoys: added statements that happen to offer a false answer to the question at hand.

A blind adversary gives few questions one, and those teach a reader the most.
"""

from pathlib import Path

from tta_edit.data.edit_log import log_path, open_log
from tta_edit.data.load import Data
from tta_edit.data.options import ReadOptions


def decoy_ids(data: Data, options: ReadOptions | None = None) -> set[str]:
    """The ids of the copies that have a decoy, according to their edit log. Data with no log has none."""
    if isinstance(data, str | Path):
        log = open_log(data, options)[0] if log_path(data).is_file() else ()
    else:
        log = data.log if isinstance(data, list) and hasattr(data, "log") else ()
    return {entry["id"] for entry in log if entry.get("decoy")}
