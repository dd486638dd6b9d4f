"""Training as a script of its own, for `accelerate launch`."""

import sys

from tta_edit.cli import app


def main(arguments: list[str] | None = None) -> None:
    """Run `tta-edit train` from a script.

    Use it to register a kind of edit first. It returns if all went well, and exits otherwise.

    Args:
        arguments: The command's arguments. By default the script's own.
    """
    try:
        app(["train", *(sys.argv[1:] if arguments is None else arguments)], prog_name="tta-edit")
    except SystemExit as stop:
        if stop.code:
            raise
