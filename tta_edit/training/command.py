"""Training as a script of its own, for `accelerate launch`."""

import sys

from tta_edit.cli import app


def main(arguments: list[str] | None = None) -> None:
    """Run `tta-edit train`. It returns if all went well, so that a script can go on."""
    try:
        app(["train", *(sys.argv[1:] if arguments is None else arguments)], prog_name="tta-edit")
    except SystemExit as stop:
        if stop.code:
            raise
