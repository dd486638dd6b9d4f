"""Building the peers' environment. Their versions are pinned apart from ours."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

from tta_edit.errors import InputError

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
NLTK_DATA = ["corpora/stopwords", "corpora/wordnet", "taggers/averaged_perceptron_tagger"]


def python_of(folder: Path) -> Path:
    return folder / "bin" / "python"


def build(folder: Path) -> str | None:
    """Make the environment, unless it was made from these pins. Returns what went wrong, if anything."""
    stamp, pins = folder / "benchmark-requirements.txt", REQUIREMENTS.read_text("utf-8")
    if stamp.is_file() and stamp.read_text("utf-8") == pins:
        return None
    from tta_edit.download import install, run, wordnet

    print(f"Building {folder}. This takes a few minutes, once.", file=sys.stderr)
    python, home = str(python_of(folder)), folder / "nltk_data"
    # The pins are complete, so pip has nothing to resolve.
    pip = [python, "-m", "pip", "install", "--no-deps", "--requirement", str(REQUIREMENTS)]
    if fault := run([sys.executable, "-m", "venv", str(folder)]) or run(pip):
        return fault
    for path in NLTK_DATA:
        kind, name = path.split("/")
        resource = replace(
            wordnet(),
            name=f"NLTK's {name}",
            is_present=lambda path=path: (home / path).is_dir() or (home / f"{path}.zip").is_file(),  # type: ignore[misc]
            folders=[path],
            destination=home / kind,
        )
        try:
            with redirect_stdout(sys.stderr):
                install(resource)
        except InputError as error:
            return str(error)
    stamp.write_text(pins, "utf-8")
    return None
