"""`tta-edit edit`, and how it shows edits in a terminal."""

import gc
import io
import json
import math
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from tta_edit.cli.options import Json, MutatorOptions, Seed, settings_as_flags
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import MAX_CHARACTERS, parser
from tta_edit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Each differs by more than colour, for terminals that have none.
STYLES = {"removed": "red strike", "added": "green underline", "moved": "blue italic", "kept": ""}
#: Each score's column in `Mutator.explain`, and its heading here.
_SCORES = {"soundness": "sound", "blind": "blind", "aimed": "aimed", "harm": "harm", "bearing": "bears"}
#: The most words shown at each end of a long text. A deferral's new words stand at its two ends.
_END_WORDS = 6


TEXT = typer.Argument(metavar="TEXT|FILE", help="A text, or a UTF-8 file with a paragraph a line.")
EXPLAIN = typer.Option("--explain", help="Also list the candidates with their scores, the chosen first.")


@settings_as_flags
def edit(
    editing: MutatorOptions,
    text: Annotated[str | None, TEXT] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Standard input has a paragraph a line.")] = False,
    seed: Seed = None,
    explain: Annotated[bool, EXPLAIN] = False,
    as_json: Json = False,
) -> None:
    """Edit a text. Without one, read standard input.

    A terminal gets a coloured diff, and a pipe the edited text. --json gives an object a paragraph.
    """
    if text is None:
        paragraphs = read_paragraphs(sys.stdin.buffer.read(), "standard input", lines)
    # A mistyped file name counts too, or it would be echoed as a text with nothing to edit. Unlike
    # Path.exists, os.path.exists does not raise on a text that is too long to be a name.
    elif os.path.exists(text) or re.fullmatch(r"\S+\.(txt|text|md)", text):  # noqa: PTH110
        paragraphs = read_paragraphs(Path(text).read_bytes(), text, by_line=True)
    else:
        paragraphs = read_paragraphs(os.fsencode(text) + b"\n", "TEXT", lines)

    bodies = [without_line_end(paragraph) for paragraph in paragraphs]
    # Libraries and models live as long as the command, so Python need never search them for garbage.
    gc.disable()
    try:
        mutator = editing.build()
        parser()
    finally:
        gc.freeze()
        gc.enable()
    if explain:
        for body in bodies:
            show_explanation(body, mutator.explain(body, seed), as_json)
        return
    for paragraph, mutation in zip(paragraphs, mutator.edit_many(bodies, seed=seed), strict=True):
        if as_json:
            print(json.dumps(mutation.to_dict()))
        elif sys.stdout.isatty():
            Console().print(diff(mutation), soft_wrap=True)
        else:
            sys.stdout.buffer.write((mutation.text + paragraph[len(mutation.source) :]).encode())


def show_explanation(source: str, candidates: "pd.DataFrame", as_json: bool) -> None:
    result = candidates.attrs["mutation"]
    if as_json:
        print(json.dumps(result | {"candidates": json.loads(candidates.to_json(orient="records"))}))
    elif sys.stdout.isatty():
        console = Console()
        console.print(diff(Mutation(source, tuple(map(Edit.from_dict, result["edits"])))), soft_wrap=True)
        console.print(candidate_table(candidates) if len(candidates) else "\nThere is nothing to edit.\n")
    else:
        table = candidates.to_csv(sep="\t", index=False, float_format="%.3f", lineterminator="\n")
        sys.stdout.buffer.write(f"{result['text']}\n\n{table}\n".encode())


def read_paragraphs(content: bytes, name: str, by_line: bool) -> list[str]:
    """Split a text into paragraphs with their line ends, checking all before anything is printed."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text: save it as UTF-8") from error
    paragraphs = io.StringIO(text, newline="").readlines() if by_line or not text else [text]
    for number, paragraph in enumerate(paragraphs, 1):
        if len(without_line_end(paragraph)) > MAX_CHARACTERS:
            place = f"{name}, line {number}," if by_line else name
            raise InputError(f"{place} has over {MAX_CHARACTERS:,} characters: cut it into paragraphs")
    return paragraphs


def without_line_end(paragraph: str) -> str:
    return paragraph.removesuffix("\n").removesuffix("\r")


def diff(mutation: Mutation) -> Text:
    """Style the edited text for a terminal, with each replaced word struck out before its replacement."""
    return Text.assemble(*((text, STYLES[mark]) for text, mark, _ in mutation.diff()))


def candidate_table(candidates: "pd.DataFrame") -> Table:
    scores = [Column(heading, justify="right", no_wrap=True) for heading in _SCORES.values()]
    columns = [Column(), Column("edit", no_wrap=True), Column("old -> new", overflow="fold"), *scores]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption="* chosen")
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
