"""Flags that several commands share, and turning a dataclass of settings into flags."""

import functools
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import Field, dataclass, fields, is_dataclass, replace
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tta_edit.edits.budget import Budget
from tta_edit.edits.protection import split_commas
from tta_edit.flags import help_from_docstring, setting
from tta_edit.runtime import DEVICE_HELP

if TYPE_CHECKING:
    from tta_edit.mutator import Mutator

Command = Callable[..., None]

Seed = Annotated[int | None, typer.Option(metavar="N", help="Makes the result repeatable.")]
Device = Annotated[str | None, typer.Option(metavar="NAME", help=DEVICE_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Source = Annotated[str, typer.Argument(metavar="IN", help="A file, a data set folder or a hub data set.")]
Output = Annotated[
    Path, typer.Option("-o", "--output", metavar="OUT", help="Another extension asks for another layout.")
]
Variants = Annotated[int, typer.Option(min=1, metavar="N", help="The most copies of each question.")]
Originals = Annotated[bool, typer.Option(help="Write the input's own questions too.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier output.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue a run that was cut short.")]
BaseReader = Annotated[
    str, typer.Option(metavar="NAME", help="The folder or hub id of a QA model, or of a bare encoder.")
]
ModelFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder for the model.")
]
#: These go with the flags of `AnyReaderSettings`.
Readers = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME|MODULE:FUNCTION|URL",
        help="A model's folder or hub id, a function, or an OpenAI-compatible endpoint; may be repeated.",
    ),
]
Predictions = Annotated[
    list[str] | None, typer.Option(metavar="FILE", help="Answers by id, in SQuAD's format, as a reader.")
]


@help_from_docstring
@dataclass(frozen=True)
class MutatorOptions:
    """`Mutator`'s settings as they were typed. None leaves a setting at its default.

    Args:
        adversary (FOLDER|HUB_ID|uniform): A training run's folder, a hub id, 'shipped', or 'uniform' for
            random choice.
        strength: mild makes no probes, normal a few, and hard more and stronger ones. [default: as saved, or
            normal]
        team: The team that edits. By default the adversary's own, or else the seed picks.
        kinds (KIND,...): The kinds of edit to use, such as swap,insert. By default all; `edit` leaves out
            distractor.
        forms (NAME,...): The only probes to allow, at any strength: of defer, correction, retraction,
            hearsay, negation and addsent, which are the default mix, and entity, kin and plan.
        blind: Aim no probes: all of a paragraph's questions share one mutation.
        swap (SHARE): The largest share of words to swap. [default: as saved, or 0.15]
        growth (SHARE): The most words to add, as a share. [default: as saved, or 0.4]
        reorders (N): The most moves to make. [default: as saved, or 2]
        retractions (SHARE): The largest share of added words for retracted false answers. [default: as saved,
            or 0.75]
        keep_words (WORD,...): Words that are never swapped.
        avoid_words (WORD,...): Topics of your own, about which nothing is invented.
    """

    adversary: str | None = None
    strength: Literal["mild", "normal", "hard"] | None = None
    team: Literal["A", "B"] | None = None
    kinds: list[str] | None = None
    forms: list[str] | None = None
    blind: bool = False
    swap: float | None = None
    growth: float | None = None
    reorders: int | None = None
    retractions: float | None = None
    keep_words: list[str] | None = None
    avoid_words: list[str] | None = None
    device: str | None = setting(None, DEVICE_HELP, name="NAME")

    def build(self) -> "Mutator":
        from tta_edit.api.arguments import open_adversary

        given: dict[str, Any] = {name: value for name, value in vars(self).items() if value is not None}
        given |= {name: split_commas(value) for name, value in given.items() if isinstance(value, list)}
        limits = {limit.name: given.pop(limit.name) for limit in fields(Budget) if limit.name in given}
        mutator = open_adversary(given.pop("adversary", "shipped"), **given)
        mutator.budget = replace(mutator.budget, **limits)
        return mutator


@help_from_docstring
@dataclass(frozen=True)
class ComparedMutators(MutatorOptions):
    """`--adversary` may be repeated. The other flags hold for each.

    Args:
        adversary (FOLDER|HUB_ID|uniform): A training run's folder, a hub id, 'shipped', or 'uniform' for
            random choice. Repeat it to compare.
    """

    adversary: list[str] | None = None  # type: ignore[assignment]

    def builders(self) -> dict[str, Callable[[], "Mutator"]]:
        shared = MutatorOptions(**vars(self))
        return {name: replace(shared, adversary=name).build for name in self.adversary or ["shipped"]}


@contextmanager
def interruptible(outcome: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"Interrupted: {outcome}.", file=sys.stderr)
        raise typer.Exit(130) from None


def resumable() -> AbstractContextManager[None]:
    return interruptible("add --resume to the same command to continue")


def settings_as_flags(command: Command) -> Command:
    """Give each field of the command's dataclass parameters a flag, with the help in its metadata."""
    parameters = signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in parameters.items() if is_dataclass(p.annotation)}

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{one.name: values.pop(one.name) for one in fields(group)})
        command(**values)

    flags = [as_parameter(one) for group in groups.values() for one in fields(group)]
    return with_flags(flags, without=groups)(run)


def with_flags(flags: list[Parameter], without: Container[str] = ()) -> Callable[[Command], Command]:
    """Show typer these flags after the command's own parameters. The command takes them as keywords."""

    def decorate(command: Command) -> Command:
        own = signature(command).parameters.values()
        kept = [p for p in own if p.name not in without and p.kind != p.VAR_KEYWORD]
        flat = [p.replace(kind=p.KEYWORD_ONLY) for p in kept] + flags
        command.__signature__ = Signature(flat)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        return command

    return decorate


def as_parameter(one: Field[Any]) -> Parameter:
    option = typer.Option(help=one.metadata.get("help"), metavar=one.metadata.get("metavar") or None)
    annotation = Annotated[one.type, option]  # type: ignore[name-defined]
    return Parameter(one.name, Parameter.KEYWORD_ONLY, default=one.default, annotation=annotation)
