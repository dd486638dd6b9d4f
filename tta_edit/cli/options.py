"""Flags that several commands share.

@settings_as_flags
def command(source: Path, editing: MutatorOptions, seed: Seed = None) -> None:
    mutator = editing.build()
"""

import functools
import inspect
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tta_edit.edits.budget import Budget
from tta_edit.edits.protection import split_commas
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


def flag(text: str, metavar: str | None = None) -> Any:
    return field(default=None, metadata={"help": text, "metavar": metavar})


@dataclass(frozen=True)
class MutatorOptions:
    """`Mutator`'s settings as they were typed. None leaves a setting at its default."""

    adversary: str | None = flag(
        "A training run's folder, a hub id, 'shipped', or 'uniform' for random choice.",
        "FOLDER|HUB_ID|uniform",
    )
    strength: Literal["mild", "normal", "hard"] | None = flag(
        "mild makes no probes, normal a few, and hard more and stronger ones.  [default: as saved, or normal]"
    )
    team: Literal["A", "B"] | None = flag(
        "The team that edits. By default the adversary's own, or else the seed picks."
    )
    kinds: list[str] | None = flag(
        "The kinds of edit to use, such as swap,insert. By default all; `edit` leaves out distractor.",
        "KIND,...",
    )
    forms: list[str] | None = flag(
        "The only probes to allow, at any strength: of defer, correction, retraction, hearsay, negation and "
        "addsent, which are the default mix, and entity, kin and plan.",
        "NAME,...",
    )
    blind: bool = field(
        default=False,
        metadata={"help": "Aim no probes: all of a paragraph's questions share one mutation."},
    )
    swap: float | None = flag(
        f"The largest share of words to swap.  [default: as saved, or {Budget.swap}]", "SHARE"
    )
    growth: float | None = flag(
        f"The most words to add, as a share.  [default: as saved, or {Budget.growth}]", "SHARE"
    )
    reorders: int | None = flag(f"The most moves to make.  [default: as saved, or {Budget.reorders}]", "N")
    retractions: float | None = flag(
        "The largest share of added words for retracted false answers."
        f"  [default: as saved, or {Budget.retractions}]",
        "SHARE",
    )
    keep_words: list[str] | None = flag("Words that are never swapped.", "WORD,...")
    avoid_words: list[str] | None = flag("Topics of your own, about which nothing is invented.", "WORD,...")
    device: str | None = flag(DEVICE_HELP, "NAME")

    def build(self) -> "Mutator":
        from tta_edit.api.arguments import open_adversary

        limits = {limit.name: getattr(self, limit.name) for limit in fields(Budget)}
        given: dict[str, Any] = {name: limit for name, limit in limits.items() if limit is not None}
        mutator = open_adversary(
            "shipped" if self.adversary is None else self.adversary,
            strength=self.strength,
            team=self.team,
            kinds=None if self.kinds is None else split_commas(self.kinds),
            forms=None if self.forms is None else split_commas(self.forms),
            blind=self.blind,
            keep_words=split_commas(self.keep_words or []),
            avoid_words=split_commas(self.avoid_words or []),
            device=self.device,
        )
        mutator.budget = replace(mutator.budget, **given)
        return mutator


@dataclass(frozen=True)
class ComparedMutators(MutatorOptions):
    """`--adversary` may be repeated. The other flags hold for each."""

    adversary: list[str] | None = flag(  # type: ignore[assignment]
        "A training run's folder, a hub id, 'shipped', or 'uniform' for random choice. Repeat it to compare.",
        "FOLDER|HUB_ID|uniform",
    )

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
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{setting.name: values.pop(setting.name) for setting in fields(group)})
        command(**values)

    flags = [as_parameter(setting) for group in groups.values() for setting in fields(group)]
    return with_flags(flags, without=groups)(run)


def with_flags(flags: list[inspect.Parameter], without: Container[str] = ()) -> Callable[[Command], Command]:
    """Show typer these flags after the command's own parameters. The command takes them as keywords."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        flat = [
            p.replace(kind=p.KEYWORD_ONLY) for p in own if p.name not in without and p.kind != p.VAR_KEYWORD
        ]
        flat += flags
        command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
        return command

    return decorate


def as_parameter(setting: Field[Any]) -> inspect.Parameter:
    option = typer.Option(help=setting.metadata["help"], metavar=setting.metadata.get("metavar"))
    return inspect.Parameter(
        setting.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=setting.default,
        annotation=Annotated[setting.type, option],
    )
