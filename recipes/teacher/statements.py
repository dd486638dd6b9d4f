"""Draw AddSent's statements for a labeller, keep the verdicts, and fit the head that filters them.

The rubric is INVENTED in docs/validity/rubric.md. A kept label holds a digest of its statement, and no text.
"""

import argparse
import hashlib
import random
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file

from recipes.labelling import one_line, read_verdicts, write_sheets
from recipes.teacher.fit import ridge
from tta_edit import Edit
from tta_edit.adversary.statements import TRAIT_SLOTS, WEIGHTS, traits
from tta_edit.data.load import load_paragraphs
from tta_edit.english.analysis import passages
from tta_edit.kinds.distractor.addsent import addsent_edits

LABELS = Path(__file__).with_name("statement-labels.txt")
_FOLDS = 5
_TRAIT_DECAY = 7.0


def offers(files: list[str], questions: int) -> Iterator[tuple[str, list[Edit]]]:
    """The statements for the same questions each time: so many of each file's answerable and other ones."""
    for file in files:
        asked = [(p.context, question) for p in load_paragraphs(file) for question in p.questions]
        random.Random(0).shuffle(asked)
        for answerable in (True, False):
            for context, question in [one for one in asked if bool(one[1].answers) == answerable][:questions]:
                rng = random.Random(question.text)
                if edits := addsent_edits(next(passages(context)), question, rng):
                    yield question.text, edits


def key_of(edit: Edit) -> str:
    return hashlib.blake2b(ascii(edit.text.strip()).encode(), digest_size=5).hexdigest()


def read_labels() -> dict[str, str]:
    return dict(map(str.split, LABELS.read_text().splitlines()[1:])) if LABELS.exists() else {}


def draw(args: argparse.Namespace) -> None:
    """One statement of each question that has no label yet."""
    rng, known = random.Random(0), read_labels()
    items = [
        ({"key": key_of(edit)}, one_line(f"INVENTED {question} ⟦{edit.text.strip()}⟧"))
        for question, edits in offers(args.data, args.questions)
        if known.keys().isdisjoint(map(key_of, edits))
        for edit in [rng.choice(edits)]
    ]
    write_sheets(items, args.folder, rng, args.sheets)


def keep(args: argparse.Namespace) -> None:
    labels = read_labels() | {row["key"]: row["verdict"] for row in read_verdicts(args.folder)}
    lines = sorted(map(" ".join, labels.items()))
    LABELS.write_text("\n".join(["# Model-labelled statements from training questions.", *lines, ""]))


def fit(args: argparse.Namespace) -> None:
    labels = read_labels()
    made = (edit for _, edits in offers(args.data, args.questions) for edit in edits)
    rows = [edit for edit in made if key_of(edit) in labels]
    truth = torch.tensor([float(labels[key_of(edit)] == "ok") for edit in rows])

    def regress(chosen: list[int]) -> torch.Tensor:
        bags, no_signs = [traits(rows[n]) for n in chosen], torch.zeros(len(chosen), 0)
        by_trait, _ = ridge(bags, no_signs, truth[chosen], _TRAIT_DECAY, torch.zeros(0))
        table = torch.zeros(TRAIT_SLOTS)
        table[list(by_trait)] = torch.tensor(list(by_trait.values()))
        return table

    odds = torch.zeros(len(rows))
    for fold in range(_FOLDS):
        table = regress([n for n in range(len(rows)) if n % _FOLDS != fold])
        for n in range(fold, len(rows), _FOLDS):
            odds[n] = table[traits(rows[n])].sum()
    print(f"{len(rows):,} of {len(labels):,} labels. Held out, by least log-odds: kept, sound:")
    for least in (-9, 0, 0.4, 0.8, 1.2, 1.6):
        print(f"  {least}: {(odds >= least).float().mean():.0%}, {truth[odds >= least].mean():.1%}")
    save_file({"traits": regress(list(range(len(rows)))).half()}, WEIGHTS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    drawing, keeping, fitting = map(commands.add_parser, ("draw", "keep", "fit"))
    for command, run in ((drawing, draw), (keeping, keep), (fitting, fit)):
        command.set_defaults(run=run)
    for command in (drawing, fitting):
        command.add_argument("data", nargs="+", help="Training files.")
        command.add_argument("--questions", type=int, default=1000, help="The most of each half of a file.")
    for command in (drawing, keeping):
        command.add_argument("--folder", type=Path, required=True)
    drawing.add_argument("--sheets", type=int, default=2)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
