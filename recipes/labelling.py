"""Sheets for a labeller who must not know what made each item, and reading the verdicts back.

The labeller answers `sheet-N.txt` in `verdicts-N.txt`, a line an item: its number, then "ok" or a fault.
"""

import json
import random
from pathlib import Path
from typing import Any

from tta_edit import Edit
from tta_edit.kinds.registry import kind_of
from tta_edit.labels.grounds import sentence_spans

Item = tuple[dict[str, Any], str]


def write_sheets(items: list[Item], folder: Path, rng: random.Random, sheets: int) -> None:
    rng.shuffle(items)
    folder.mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps([facts for facts, _ in items]))
    size = -(-len(items) // sheets)
    for sheet, first in enumerate(range(0, len(items), size)):
        page = (f"#{first + n} {text}\n" for n, (_, text) in enumerate(items[first : first + size]))
        (folder / f"sheet-{sheet}.txt").write_text("".join(page), "utf-8", "replace")


def read_verdicts(folder: Path) -> list[dict[str, Any]]:
    lines = [line.split() for path in folder.glob("verdicts-*.txt") for line in path.read_text().splitlines()]
    verdicts = {int(words[0].lstrip("#")): words[1] for words in lines if words}
    key = json.loads((folder / "key.json").read_text())
    return [{**facts, "verdict": verdicts[number]} for number, facts in enumerate(key)]


def edit_sheet_item(source: str, edit: Edit) -> str:
    """One edit in as much of its text as it takes to judge it."""
    low, high = edit.reach
    if edit.to is None and not edit.is_addition:
        return word_item(source, low, high, source[low:high], edit.text)
    spans = sentence_spans(source)
    first, last = min(low, *(edit.origin or [low])), max(high, *(edit.origin or [high]))
    near = [n for n, (start, end) in enumerate(spans) if start <= last and first <= end] or [len(spans) - 1]
    start, end = spans[max(0, near[0] - 1)][0], spans[min(len(spans) - 1, near[-1] + 1)][1]
    before, after = source[start:low], source[high:end]
    if edit.to is not None and edit.changes:
        return one_line(f"INVENTED {before}{marked(source, edit)}{after}")
    if edit.to is not None:
        return change_item(before, source[low:high], edit.rewritten(source), after)
    return one_line(f"{'INVENTED' if kind_of(edit).invents else 'ADDED'} {before}⟦{edit.text}⟧{after}")


def marked(source: str, edit: Edit) -> str:
    """How the edit's reach reads afterwards, with its new words in brackets."""
    runs = (source[start:end] if text is None else f"⟦{text}⟧" for start, end, text in edit.runs)
    return "".join(runs).replace("⟧⟦", "")


def word_item(text: str, start: int, end: int, old: str, new: str) -> str:
    before, after = text[max(0, start - 90) : start], text[end : end + 70]
    return one_line(f"WORD {before}⟦{old} → {new}⟧{after}")


def change_item(before: str, old: str, new: str, after: str) -> str:
    return one_line(f"CHANGE {before}⟦{old} ⟹ {new}⟧{after}")


def one_line(text: str) -> str:
    return " ".join(text.split())
