"""How many of our swaps do the human judges of SWORDS accept? Tune on even lines; report odd ones."""

import argparse
import json
from pathlib import Path

from tta_edit import Mutator
from tta_edit.english.lexicon import lemmas
from tta_edit.evaluation.intervals import bootstrap


def judged_swaps(mutator: Mutator, row: dict) -> list[bool]:
    """For each swap that we offer for the row's word and that was judged, whether it was accepted."""
    end, shares = row["offset"] + len(row["target"]), row["substitutes"]
    edits = mutator.candidates(row["context"])
    words = [edit.text.split()[-1].lower() for edit in edits if edit.end == end]
    judged = [[shares[lemma] for lemma in sorted(lemmas(word) | {word}) if lemma in shares] for word in words]
    return [found[0] >= 0.5 for found in judged if found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--lines", choices=("even", "odd"), required=True, help="Counting from 0.")
    args = parser.parse_args()
    lines = args.file.read_text("utf-8").splitlines()[args.lines == "odd" :: 2]
    mutator = Mutator(kinds=["swap"])
    verdicts = [judged_swaps(mutator, json.loads(line)) for line in lines]
    words = [number for number, found in enumerate(verdicts) for _ in found]
    figures = {
        "accepted": bootstrap([verdict for found in verdicts for verdict in found], words),
        "words with a judged swap": bootstrap(map(bool, verdicts), range(len(verdicts))),
    }
    for name, (mean, low, high, n) in figures.items():
        print(f"{name}: {mean:.1%} [{low:.1%}, {high:.1%}], n = {n}")


if __name__ == "__main__":
    main()
