"""The `tta-edit` command. Each command imports its models itself, so that `--help` is quick."""

import sys
from typing import Any

import typer
from typer.core import TyperGroup

from tta_edit.cli import attack, augment, download, edit, evaluate, finetune, report, split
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
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(download.download)
app.command()(edit.edit)
app.command()(augment.augment)
app.command()(evaluate.evaluate)
app.command()(split.split)
app.command()(finetune.finetune)
app.command()(report.report)
app.add_typer(attack.app, name="attack")


@app.callback()
def overview() -> None:
    """Make reading-comprehension data harder while its answers stay right."""


def main() -> None:
    app(prog_name="tta-edit")
