"""Draw blind samples for labelling, and tally the verdicts. The rubric is docs/validity/rubric.md.

`draw` adds to a pile of items, `deal` shuffles the pile onto sheets, `collect` joins the labeller's verdicts
to the key, and `tally` counts. So no sheet tells which arm made an item.
"""

import argparse
import json
import math
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from recipes.labelling import read_verdicts, write_sheets
from recipes.studies import arms
from recipes.studies.samples import SAMPLES, Drawn, pools
from recipes.studies.study import add_sample_flags, print_row, sample

CONTROL_SHARE = 0.2
#: Every question is also labelled on its clean paragraph, so that a fault can be traced to an edit.
PAIRED = ("answerable", "unanswerable")


def draw(args: argparse.Namespace) -> None:
    rng, sizes = random.Random(args.seed), dict(pair.split("=") for pair in args.samples)
    found: defaultdict[str, list[Drawn]] = defaultdict(list)
    with arms.arm(args.arm, args.adversary) as mutator:
        for name, drawn in pools(mutator, sample(args), list(sizes), args.seed):
            found[name].append(drawn)
    for name, size in ((name, int(size)) for name, size in sizes.items()):
        pool = rng.sample(found[name], len(found[name]))
        chosen, rest = pool[:size], pool[size:]
        groups = {name: [(one, one.item) for one in chosen]}
        controls = (
            chosen if name in PAIRED else [one for one in rest if one.control][: round(size * args.controls)]
        )
        groups[f"{name} control"] = [(one, one.control) for one in controls]
        # Rare forms are topped up, in a group of their own, so that each can be told apart.
        counts = Counter(one.form for one in chosen)
        for one in rest:
            counts[one.form] += 1
            if one.form and counts[one.form] <= args.each_form:
                groups.setdefault(f"{name} extra", []).append((one, one.item))
        for group, items in groups.items():
            for one, text in items:
                facts = {"data": Path(args.data).stem, "arm": args.arm, "sample": group, "id": one.id}
                print(json.dumps([facts | ({"form": one.form} if one.form else {}), text]))


def deal(args: argparse.Namespace) -> None:
    write_sheets([tuple(json.loads(line)) for line in sys.stdin], args.folder, random.Random(0), args.sheets)


def collect(args: argparse.Namespace) -> None:
    print(*sorted(map(json.dumps, read_verdicts(args.folder))), sep="\n")


def wilson(good: int, n: int) -> tuple[float, float, float]:
    """The percentage, and its 95% interval."""
    share, z = good / n, 1.96
    spread = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = ((share + z**2 / (2 * n) + sign * spread) / (1 + z**2 / n) for sign in (-1, 1))
    return 100 * share, 100 * abs(low), 100 * high


def tallied(labels: Path) -> dict[tuple[str, ...], Counter[str]]:
    """The verdicts by data, arm, sample and form. The form "" is the random sample as a whole."""
    rows = [json.loads(line) for line in labels.read_text().splitlines()]
    clean = {
        (row["arm"], row["id"]): row["verdict"] for row in rows if row["sample"].endswith("able control")
    }
    verdicts: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row in rows:
        name, verdict = row["sample"].removesuffix(" extra"), row["verdict"]
        if name == row["sample"]:
            verdicts[row["data"], row["arm"], name, ""][verdict] += 1
        if "form" in row and "control" not in name:
            verdicts[row["data"], row["arm"], name, row["form"]][verdict] += 1
        if name in PAIRED:
            traced = verdict if clean[row["arm"], row["id"]] == "ok" else "ok"
            verdicts[row["data"], row["arm"], f"{name}, no worse than on clean text", ""][traced] += 1
    return verdicts


def tally(args: argparse.Namespace) -> None:
    print_row("data", "arm", "sample", "form", "n", "ok, %", "ok or odd, %", "faults")
    print_row(*["---"] * 8)
    for key, counts in sorted(tallied(args.labels).items()):
        faults = ", ".join(f"{fault} {n}" for fault, n in counts.most_common() if fault != "ok")
        n = counts.total()
        shares = (wilson(good, n) for good in (counts["ok"], counts["ok"] + counts["odd"]))
        print_row(*key, n, *("{:.1f} ({:.1f}, {:.1f})".format(*share) for share in shares), faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    runs = draw, deal, collect, tally
    drawing, dealing, collecting, tallying = parsers = [commands.add_parser(run.__name__) for run in runs]
    add_sample_flags(drawing)
    drawing.add_argument("--arm", default="default", help=arms.HELP)
    drawing.add_argument("--samples", nargs="+", required=True, help=f"NAME=SIZE, of {', '.join(SAMPLES)}.")
    drawing.add_argument("--controls", type=float, default=CONTROL_SHARE)
    drawing.add_argument("--each-form", type=int, default=0, help="The least items of each form.")
    dealing.add_argument("folder", type=Path)
    dealing.add_argument("--sheets", type=int, default=8)
    collecting.add_argument("folder", type=Path)
    tallying.add_argument("labels", type=Path)
    for command, run in zip(parsers, runs, strict=True):
        command.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
