"""Draw candidates from training text for a labeller, and keep the verdicts.

The rubric is docs/validity/rubric.md. A kept label holds a digest of its text and edit, and no text.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from recipes.labelling import edit_sheet_item, read_verdicts, write_sheets
from recipes.teacher.candidates import Candidate, candidates
from recipes.teacher.corpus import add_corpus_flags, read_corpus

LABELS = Path(__file__).with_name("labels.txt")


def read_labels() -> dict[str, bool]:
    lines = LABELS.read_text().splitlines()[1:] if LABELS.exists() else []
    return {key: verdict == "ok" for key, verdict in map(str.split, lines)}


def draw(args: argparse.Namespace) -> None:
    rng, known = random.Random(0), read_labels()
    found: list[tuple[str, Candidate]] = []
    for passage in read_corpus(args):
        own = [one for one in candidates(passage, args.kind) if one.key not in known]
        rng.shuffle(own)
        # One of a slot's many false answers says most of what there is to say of it.
        found += {(one.edit.form, one.edit.slot or one.key): (passage.text, one) for one in own}.values()
    rng.shuffle(found)
    # Rare forms and rare pairs of words need labels too, so each sort's tenth comes after every sort's first.
    seen: Counter[object] = Counter()
    turns = {}
    for text, (key, edit, _) in found:
        sort = edit.form or (text[edit.start : edit.end], edit.text)
        seen[sort] += 1
        turns[key] = seen[sort] ** 0.5 * rng.random() if edit.form is None else seen[sort]
    chosen = (found if args.as_they_come else sorted(found, key=lambda pair: turns[pair[1].key]))[
        : args.count
    ]
    items = [
        ({"key": key}, edit_sheet_item(text, rng.choice(list(offers)) if offers else edit))
        for text, (key, edit, offers) in chosen
    ]
    write_sheets(items, args.folder, rng, args.sheets)
    print(json.dumps(Counter(str(one.edit.form) for _, one in chosen)), "of", len(found))


def keep(args: argparse.Namespace) -> None:
    lines = LABELS.read_text().splitlines()[1:] if LABELS.exists() else []
    lines += [f"{row['key']} {row['verdict']}" for row in read_verdicts(args.folder)]
    LABELS.write_text("\n".join(["# Model-labelled candidates from training text.", *sorted(set(lines)), ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    drawing, keeping = commands.add_parser("draw"), commands.add_parser("keep")
    add_corpus_flags(drawing, 800)
    drawing.add_argument("--kind", required=True)
    drawing.add_argument("--count", type=int, default=1500)
    drawing.add_argument("--as-they-come", action="store_true", help="Favour no rare form or pair.")
    drawing.add_argument("--sheets", type=int, default=2)
    for command, run in ((drawing, draw), (keeping, keep)):
        command.add_argument("--folder", type=Path, required=True)
        command.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
