"""Time tta-edit and its peers on the same paragraphs and cores, and print a Markdown table."""

import argparse
import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import cycle, islice
from pathlib import Path

from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError

from . import environment
from .contenders import CONTENDERS, FULL_BATCH, LONG_BATCH, US
from .editor import Settings
from .entrant import ROOT, Entrant, Setup, Timing, pinnable_cores
from .table import report


def arguments(argv: list[str] | None) -> argparse.Namespace:
    cores = len(pinnable_cores()) or os.cpu_count()
    parser = argparse.ArgumentParser(
        "python -m recipes.benchmark",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("data", help="A SQuAD file.")
    add("--adversary", help="A folder or hub id, in place of the shipped one.")
    add("--only", nargs="+", choices=CONTENDERS, metavar="NAME", help=f"Some of: {', '.join(CONTENDERS)}.")
    add("--rounds", type=int, default=10, help="The most rounds.")
    add("--minutes", type=float, default=12, help="Start no round that would end later, loading included.")
    add(
        "--least", type=int, default=50, help="But go on until each has had this many paragraphs, PWWS aside."
    )
    add("--paragraphs", type=int, default=FULL_BATCH, help="Paragraphs a round; slow contenders get fewer.")
    add("--search-seconds", type=float, default=25, help="Stop a PWWS search after this long.")
    add("--threads", type=int, default=cores, help="Threads for each contender.")
    add("--peers", type=Path, default=ROOT / ".venv-peers", help="The peers' environment, built if absent.")
    add("--seed", type=int, default=0, help="Draws the paragraphs and the edits.")
    args = parser.parse_args(argv)
    if min(args.rounds, args.paragraphs, args.threads) < 1:
        parser.error("--rounds, --paragraphs and --threads must be 1 or more")
    return args


def batch_size(batch: int, most: int) -> int:
    return most if batch == FULL_BATCH else min(batch, most)


def time_in_turn(number: int, heat: list[Entrant], texts: list[str], share: float) -> dict[Entrant, Timing]:
    turn = number % len(heat)
    return {entrant: entrant.time(texts, share) for entrant in heat[turn:] + heat[:turn]}


def run_pinned(number: int, entrants: list[Entrant], texts: list[str]) -> None:
    if heat := [one for one in entrants if one.contender.cores and one.contender.runs_in(number)]:
        for entrant, timing in time_in_turn(number, heat, texts, 0).items():
            entrant.rounds.append((timing, timing))


def have_had(least: int, entrants: list[Entrant]) -> bool:
    unlimited = (entrant for entrant in entrants if entrant.contender.most_rounds is None)
    return all(sum(timing.paragraphs for timing, _ in one.rounds) >= least for one in unlimited)


def run_round(number: int, entrants: list[Entrant], fresh: Iterator[str], most: int, share: float) -> None:
    """Contenders of one batch size share a batch with us, and go in an order that turns each round."""
    us, *others = entrants
    heats: dict[int, list[Entrant]] = {most: []}
    for entrant in others:
        if entrant.contender.runs_in(number) and not entrant.contender.cores:
            heats.setdefault(batch_size(entrant.contender.batch, most), []).append(entrant)
    for size, rivals in heats.items():
        heat = [us, *rivals]
        timings = time_in_turn(number, heat, list(islice(fresh, size)), share)
        for entrant in heat if size == most else rivals:
            entrant.rounds.append((timings[entrant], timings[us]))


def benchmark(args: argparse.Namespace) -> str:
    chosen = {name: c for name, c in CONTENDERS.items() if name == US or name in (args.only or CONTENDERS)}
    chosen = {name: c for name, c in chosen.items() if (c.cores or 0) <= len(pinnable_cores())}
    texts = [paragraph.context for paragraph in load_paragraphs(args.data)]
    random.Random(args.seed).shuffle(texts)
    warm_up, fresh = texts[: args.paragraphs], iter(texts[args.paragraphs :])
    # The pinned contenders need many, so they take them from the same list again, round and round.
    again = cycle(texts[args.paragraphs :])
    a_round = sum({batch_size(c.batch, args.paragraphs) for c in chosen.values()})
    rounds = min(args.rounds, (len(texts) - len(warm_up)) // a_round)
    if not rounds:
        raise InputError(f"{args.data} has only {len(texts)} paragraphs: lower --paragraphs, or give more")

    # Workers run in the checkout's root.
    peers, adversary = args.peers.absolute(), args.adversary
    if adversary and Path(adversary).is_dir():
        adversary = str(Path(adversary).absolute())
    if any(c.is_peer for c in chosen.values()) and (fault := environment.build(peers)):
        raise InputError(
            f"the peers could not be installed ({fault}): mend that, or leave them out with --only"
        )
    setup = Setup(Settings(adversary, args.seed, args.search_seconds), args.threads, peers)
    deadline = time.monotonic() + 60 * args.minutes
    with ExitStack() as stack:
        print("Loading and warming up...", file=sys.stderr)
        opening = [" ".join(warm_up[0].split()[:12])]
        entrants = {
            name: stack.enter_context(
                closing(Entrant(c, setup, warm_up if c.batch == FULL_BATCH else opening))
            )
            for name, c in chosen.items()
        }
        us = entrants[US]
        warmed = {name: entrant.wait_until_warm() for name, entrant in entrants.items()}
        first = warmed[US]
        for number in range(rounds):
            started, seen = time.monotonic(), [first, *(timing for timing, _ in us.rounds)]
            share = sum(timing.changed for timing in seen) / sum(timing.words for timing in seen)
            run_round(number, list(entrants.values()), fresh, args.paragraphs, share)
            run_pinned(number, list(entrants.values()), list(islice(again, LONG_BATCH * args.paragraphs)))
            took = time.monotonic() - started
            print(f"Round {number + 1} took {took:.0f} s.", file=sys.stderr)
            if time.monotonic() + took > deadline and have_had(args.least, list(entrants.values())):
                break
    return report(entrants, f"{Path(args.data).name}, seed {args.seed}, CPU threads: {args.threads}.")


def main(argv: list[str] | None = None) -> None:
    try:
        print(benchmark(arguments(argv)))
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
