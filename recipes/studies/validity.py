"""Draw blind samples for labelling, and tally the verdicts. The rubric is docs/validity/rubric.md.

`draw` writes sheets, and a key that the labeller must not see. The labeller answers in `verdicts-*.txt`,
a line an item: its number, then "ok" or a fault. `collect` joins the two, and `tally` counts.
"""

import argparse
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from recipes.studies.study import Asked, add_sample_flags, mutate, print_row, sample, scores, unedited
from tta_edit import Edit, Mutation, Mutator
from tta_edit.models.reader import Reader

#: Each sample's size at --scale 1.
SIZES = {
    "answerable": 200,
    "unanswerable": 200,
    "newly wrong": 100,
    "addition": 200,
    "swap": 100,
    "reorder": 100,
}
CONTROL_SHARE = 0.2
SHEET_SIZE = 130

Item = tuple[dict[str, Any], str]


def kind_of(edit: Edit) -> str:
    return f"{edit.kind}/{edit.form}" if edit.form else edit.kind


def question_item(asked: Asked, name: str) -> Item:
    question, mutation = asked
    label = " OR ".join(dict.fromkeys(answer.text for answer in question.answers)) or "(no answer)"
    facts = {"sample": name, "id": question.id, "kinds": sorted(set(map(kind_of, mutation.edits)))}
    return facts, f"LABEL\n{mutation.text}\nQuestion: {question.text}\nLabel: {label}"


def edit_item(asked: Asked, edit: Edit, name: str, control: bool) -> Item:
    """A control shows the real text as if it were the edited one."""
    question, mutation = asked
    facts = {
        "sample": name + " control" * control,
        "id": question.id,
        "kinds": [kind_of(edit)],
        "at": edit.start,
    }
    if name == "reorder":
        before, after = mutation.source, mutation.with_edits([edit]).text
        return facts, "ORDER\nBefore: {}\nAfter: {}".format(
            *((after, before) if control else (before, after))
        )
    text, (start, end) = mutation.text, mutation.locate(edit)
    old = mutation.source[edit.start : edit.end]
    if control:
        text, old = mutation.source, edit.text
        start, end = (edit.start, edit.end) if name == "swap" else edit.origin or (0, text.find(". ") + 1)
    if name == "swap":
        before, after = text[max(0, start - 200) : start], text[end : end + 150]
        return facts, f"WORD\n...{before}⟦{old} → {text[start:end]}⟧{after}..."
    return facts, f"ADDITION\n{text[:start]}⟦{text[start:end]}⟧{text[end:]}"


def draw_items(asked: Sequence[Asked], args: argparse.Namespace, rng: random.Random) -> Iterator[Item]:
    changed = [one for one in asked if one.mutation.edits]
    pools = {
        "answerable": [one for one in changed if one.question.answers],
        "unanswerable": [one for one in changed if not one.question.answers],
    }
    if "newly wrong" in args.samples:
        reader, read = Reader(args.reader), pools["answerable"][: args.read]
        before, after = scores(reader, unedited(read)), scores(reader, read)
        pools["newly wrong"] = [
            one for one, was, now in zip(read, before, after, strict=True) if was >= 50 > now
        ]
    for name in args.samples:
        size = round(SIZES[name] * args.scale)
        controls = round(size * CONTROL_SHARE)
        if name in pools:
            drawn = rng.sample(pools[name], min(len(pools[name]), size + controls))
            yield from (question_item(one, name) for one in drawn[:size])
            yield from (question_item(one, f"{name} control") for one in unedited(drawn[size:]))
            continue
        # Each edit once, as one of the questions that kept it got it.
        edits = {
            (one.mutation.source, edit): (one, edit)
            for one in rng.sample(changed, len(changed))
            for edit in one.mutation.edits
            if (edit.is_addition if name == "addition" else edit.kind == name)
        }
        for number, (one, edit) in enumerate(
            rng.sample(list(edits.values()), min(len(edits), size + controls))
        ):
            yield edit_item(one, edit, name, control=number >= size)


def draw(args: argparse.Namespace) -> None:
    rng = random.Random(args.seed)
    mutator, paragraphs = Mutator(args.adversary), sample(args)
    if args.samples == ["reorder"]:
        # Reorders are rare, so they are drawn from ten variants of each paragraph.
        asked = [
            Asked(p.questions[0], m) for p in paragraphs for m in mutator.variants(p.context, 10, args.seed)
        ]
    else:
        asked = mutate(mutator, paragraphs, args.seed)
    write_sheets(list(draw_items(asked, args, rng)), args.folder, rng)


def recheck(args: argparse.Namespace) -> None:
    """The questions whose labels failed, and as many that passed, on their clean paragraphs."""
    rng = random.Random(args.seed)
    clean = {q.id: Asked(q, Mutation(p.context)) for p in sample(args) for q in p.questions}
    rows = [json.loads(line) for line in args.labels.read_text().splitlines()]
    rows = [row for row in rows if row["sample"] in ("answerable", "unanswerable")]
    failed = [row for row in rows if row["verdict"] != "ok"]
    passed = rng.sample([row for row in rows if row["verdict"] == "ok"], len(failed))
    groups = {"failed, on clean text": failed, "passed, on clean text": passed}
    items = [question_item(clean[row["id"]], name) for name, group in groups.items() for row in group]
    write_sheets(items, args.folder, rng)


def write_sheets(items: list[Item], folder: Path, rng: random.Random) -> None:
    rng.shuffle(items)
    folder.mkdir(parents=True)
    (folder / "key.json").write_text(json.dumps([facts for facts, _ in items]))
    for sheet, first in enumerate(range(0, len(items), SHEET_SIZE)):
        page = (f"### {first + n} {text}\n" for n, (_, text) in enumerate(items[first : first + SHEET_SIZE]))
        (folder / f"sheet-{sheet}.txt").write_text("\n".join(page), "utf-8")


def collect(args: argparse.Namespace) -> None:
    lines = [
        line.split() for path in args.folder.glob("verdicts-*.txt") for line in path.read_text().splitlines()
    ]
    verdicts = {int(words[0]): words[1] for words in lines if words}
    for number, facts in enumerate(json.loads((args.folder / "key.json").read_text())):
        print(json.dumps({**facts, "verdict": verdicts[number]}))


def wilson(good: int, n: int) -> str:
    share, z = good / n, 1.96
    spread = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = ((share + z**2 / (2 * n) + sign * spread) / (1 + z**2 / n) for sign in (-1, 1))
    return f"{100 * share:.1f} ({100 * low:.1f}, {100 * high:.1f})"


def tally(args: argparse.Namespace) -> None:
    verdicts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in map(json.loads, args.labels.read_text().splitlines()):
        for kind in ("", *(() if "control" in row["sample"] else row["kinds"])):
            verdicts[row["sample"], kind][row["verdict"]] += 1
    print_row("sample", "with an edit of kind", "ok, %", "n", "faults")
    print_row(*["---"] * 5)
    for (name, kind), counts in sorted(verdicts.items()):
        faults = ", ".join(f"{fault} {n}" for fault, n in counts.most_common() if fault != "ok")
        print_row(name, kind, wilson(counts["ok"], counts.total()), counts.total(), faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    runs = draw, recheck, collect, tally
    drawing, rechecking, collecting, tallying = parsers = [commands.add_parser(run.__name__) for run in runs]
    add_sample_flags(rechecking)
    rechecking.add_argument("labels", type=Path)
    rechecking.add_argument("--folder", type=Path, required=True)
    add_sample_flags(drawing)
    drawing.add_argument("--reader", help="The reader whose new errors are sampled.")
    drawing.add_argument("--read", type=int, default=1500, help="How many questions it reads.")
    drawing.add_argument("--samples", nargs="+", choices=SIZES, default=list(SIZES)[:-1])
    drawing.add_argument("--scale", type=float, default=1.0)
    drawing.add_argument("--folder", type=Path, required=True)
    collecting.add_argument("folder", type=Path)
    tallying.add_argument("labels", type=Path)
    for command, run in zip(parsers, runs, strict=True):
        command.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
