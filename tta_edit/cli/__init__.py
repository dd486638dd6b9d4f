"""The `tta-edit` command. Each command imports its models itself, so that `--help` is quick."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tta_edit import __version__
from tta_edit.cli import attack, augment, edit, evaluate, review, split, train
from tta_edit.errors import InputError


class OneLineErrors(TyperGroup):
    """Reports the faults that a user can mend without a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `| head` is no fault, and typer ends quietly on it.
        except (InputError, OSError) as error:
            print("error:", *str(error).splitlines(), file=sys.stderr)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=OneLineErrors,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def download() -> None:
    """Fetch spaCy's model, WordNet and the encoder.

    What is already here is left alone. Afterwards, editing works offline.
    """
    from tta_edit.download import download_all

    download_all()


_DATA_COMMANDS = (edit.edit, augment.augment, evaluate.evaluate, split.split)
for command in (*_DATA_COMMANDS, train.train, train.finetune, train.harden, review.report):
    app.command()(command)
app.command("filter")(review.filter_copies)
app.add_typer(attack.app, name="attack")


def show_version(asked: bool) -> None:
    if asked:
        print(f"tta-edit {__version__}")
        raise typer.Exit


VERSION = typer.Option("--version", callback=show_version, is_eager=True, help="Show the version and exit.")


@app.callback()
def overview(version: Annotated[bool, VERSION] = False) -> None:
    """Make reading-comprehension data harder while its answers stay right."""


def main() -> None:
    """Run the `tta-edit` command."""
    app(prog_name="tta-edit")
