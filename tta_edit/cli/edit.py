"""`tta-edit edit`."""

import gc
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer
from rich.console import Console
from rich.text import Text

from tta_edit.cli.candidates import candidate_table
from tta_edit.cli.options import Json, MutatorOptions, Seed, settings_as_flags
from tta_edit.edits.edit import Edit
from tta_edit.edits.mutation import Mutation
from tta_edit.english.analysis import MAX_CHARACTERS, parser
from tta_edit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Each differs by more than colour, for terminals that have none.
REMOVED, ADDED, MOVED = "red strike", "green underline", "blue italic"


@settings_as_flags
def edit(
    editing: MutatorOptions,
    text: Annotated[
        str | None,
        typer.Argument(metavar="TEXT|FILE", help="A text, or a UTF-8 file with a paragraph a line."),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Standard input has a paragraph a line.")] = False,
    seed: Seed = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Also list the candidates with their scores, the chosen first.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Edit a text. Without one, read standard input.

    A terminal gets a coloured diff, and a pipe the edited text. --json gives an object a paragraph.
    """
    if text is None:
        paragraphs = read_paragraphs(sys.stdin.buffer, "standard input", lines)
    elif names_file(text):
        with Path(text).open("rb") as file:
            paragraphs = read_paragraphs(file, text, by_line=True)
    else:
        paragraphs = read_paragraphs(io.BytesIO(os.fsencode(text) + b"\n"), "TEXT", lines)

    bodies = [paragraph.removesuffix("\n").removesuffix("\r") for paragraph in paragraphs]
    with kept_for_good():
        mutator = editing.build()
        parser()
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


@contextmanager
def kept_for_good() -> Iterator[None]:
    """Libraries and models live as long as the command, so Python need never search them for garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def names_file(text: str) -> bool:
    """A mistyped file name counts too, or it would be echoed as a text with nothing to edit."""
    # Unlike Path.exists, this does not raise on a text too long to be a name.
    return os.path.exists(text) or bool(re.fullmatch(r"\S+\.(txt|text|md)", text))  # noqa: PTH110


def read_paragraphs(source: BinaryIO, name: str, by_line: bool) -> list[str]:
    """The paragraphs with their line ends, all checked before anything is printed."""
    stream = io.TextIOWrapper(source, encoding="utf-8-sig", newline="")
    read = stream.readline if by_line else stream.read
    paragraphs: list[str] = []
    try:
        while paragraph := read(MAX_CHARACTERS + len("\r\n")):
            paragraphs.append(paragraph)
            if len(paragraph.removesuffix("\n").removesuffix("\r")) > MAX_CHARACTERS:
                place = f"{name}, line {len(paragraphs)}," if by_line else name
                raise InputError(f"{place} has over {MAX_CHARACTERS:,} characters: cut it into paragraphs")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text: save it as UTF-8") from error
    finally:
        stream.detach()
    return paragraphs


def diff(mutation: Mutation) -> Text:
    """The mutated text, with each replaced word struck out before its replacement."""
    moves = [edit for edit in mutation.edits if edit.to is not None]
    shown = Text()
    for piece in mutation.pieces:
        if not piece.is_new(mutation.source):
            moved = any(move.carries(piece.start, piece.end) for move in moves)
            shown.append(piece.text, MOVED if moved else None)
        else:
            shown.append(mutation.source[piece.start : piece.end], REMOVED)
            shown.append(piece.text, ADDED)
    return shown
