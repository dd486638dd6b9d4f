"""Time and peak memory of `tta-edit augment` on a SQuAD file, once and many times over."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from recipes.studies.rows import write_rows
from tta_edit.data.load import load_paragraphs
from tta_edit.errors import InputError
from tta_edit.labels.examples import Paragraph

SQUAD_PARAGRAPHS, SQUAD_QUESTIONS = 19_035, 130_319


class Cost(NamedTuple):
    paragraphs: int
    questions: int
    rows_written: int
    seconds: float
    peak_bytes: int


def copied(paragraphs: list[Paragraph], copies: int, distinct: bool) -> Iterator[Paragraph]:
    for copy in range(1, copies + 1):
        for paragraph in paragraphs:
            # Equal contexts are analysed only once. Words added at the end move no answer.
            context = f"{paragraph.context} (Copy {copy}.)" if distinct else paragraph.context
            # Equal questions on one context would get a single copy between them.
            questions = (
                replace(q, id=f"{q.id}-{copy}", text=f"{q.text} ({copy})") for q in paragraph.questions
            )
            yield Paragraph(context, tuple(questions))


def measure(paragraphs: list[Paragraph], copies: int, args: argparse.Namespace, flags: list[str]) -> Cost:
    launcher = ["-m", "accelerate.commands.launch", "--config_file", args.launch] if args.launch else []
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        write_rows(copied(paragraphs, copies, not args.same_contexts), source)
        command = [
            sys.executable,
            *launcher,
            "-m",
            "tta_edit.cli",
            "augment",
            str(source),
            "-o",
            str(output),
            *flags,
        ]
        start = time.perf_counter()
        # Its summary goes to standard error. wait4 gives the peak memory of its largest process.
        child = os.posix_spawn(command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"tta-edit augment failed, with exit status {os.waitstatus_to_exitcode(status)}")
        with output.open("rb") as file:
            rows = sum(1 for _ in file)
    questions = sum(len(paragraph.questions) for paragraph in paragraphs)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(
        (1 if args.same_contexts else copies) * len(paragraphs), copies * questions, rows, seconds, peak
    )


def report(once: Cost, many: Cost) -> str:
    lines = [
        "| paragraphs | questions | rows written | seconds | paragraphs a second | peak memory |",
        "| --- | --- | --- | --- | --- | --- |",
        *(
            f"| {cost.paragraphs:,} | {cost.questions:,} | {cost.rows_written:,} | {cost.seconds:,.0f} "
            f"| {cost.paragraphs / cost.seconds:.1f} | {cost.peak_bytes / 1e9:.2f} GB |"
            for cost in (once, many)
        ),
        "",
        "All of SQuAD 2.0 train, at the smaller run's pace, loading included: "
        f"{once.seconds / once.paragraphs * SQUAD_PARAGRAPHS / 60:,.0f} minutes "
        f"by its {SQUAD_PARAGRAPHS:,} paragraphs, "
        f"or {once.seconds / once.questions * SQUAD_QUESTIONS / 60:,.0f} "
        f"by its {SQUAD_QUESTIONS:,} questions.",
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `tta-edit augment`.")
    parser.add_argument("data", help="A SQuAD file.")
    parser.add_argument("--times", type=int, default=10, help="Copies in the larger run (default: 10).")
    parser.add_argument("--paragraphs", type=int, help="Use only the file's first paragraphs.")
    parser.add_argument("--same-contexts", action="store_true", help="Copy only the questions.")
    parser.add_argument("--launch", metavar="FILE", help="An Accelerate config, for several processes.")
    args, flags = parser.parse_known_args()
    if args.times < 2 or (args.paragraphs is not None and args.paragraphs < 1):
        parser.error("--times must be 2 or more, and --paragraphs 1 or more")
    try:
        paragraphs = load_paragraphs(args.data)[: args.paragraphs]
    except InputError as error:
        sys.exit(str(error))
    print(report(*(measure(paragraphs, copies, args, ["--seed", "0", *flags]) for copies in (1, args.times))))


if __name__ == "__main__":
    main()
