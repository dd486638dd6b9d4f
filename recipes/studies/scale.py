"""Time and peak memory of `tta-edit augment` on a SQuAD file, once and many times over. For Linux."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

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


def held_bytes(command: psutil.Process) -> int:
    """By the command and its workers together. A page that they share counts once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in [command, *command.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
    return total


def peak_of(command: list[str]) -> int:
    """Runs it, and looks once a second. Its summary goes to standard error."""
    with subprocess.Popen(command, stdout=2) as child:
        watched, peak = psutil.Process(child.pid), 0
        while child.returncode is None:
            peak = max(peak, held_bytes(watched))
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
    if child.returncode:
        sys.exit(f"tta-edit augment failed, with exit status {child.returncode}")
    return peak


def measure(paragraphs: list[Paragraph], copies: int, args: argparse.Namespace, flags: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        write_rows(copied(paragraphs, copies, not args.same_contexts), source)
        start = time.perf_counter()
        peak = peak_of(
            [sys.executable, "-m", "tta_edit.cli", "augment", str(source), "-o", str(output), *flags]
        )
        seconds = time.perf_counter() - start
        with output.open("rb") as file:
            rows = sum(1 for _ in file)
    questions = sum(len(paragraph.questions) for paragraph in paragraphs)
    return Cost(
        (1 if args.same_contexts else copies) * len(paragraphs), copies * questions, rows, seconds, peak
    )


def report(once: Cost, many: Cost) -> str:
    lines = [
        "| paragraphs | questions | rows written | seconds | paragraphs a second | peak memory in all |",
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
    parser.add_argument("--workers", type=int, default=2, help="Processes that edit (default: 2).")
    args, flags = parser.parse_known_args()
    if args.times < 2 or (args.paragraphs is not None and args.paragraphs < 1):
        parser.error("--times must be 2 or more, and --paragraphs 1 or more")
    try:
        paragraphs = load_paragraphs(args.data)[: args.paragraphs]
    except InputError as error:
        sys.exit(str(error))
    flags = ["--seed", "0", "--workers", str(args.workers), *flags]
    print(report(*(measure(paragraphs, copies, args, flags) for copies in (1, args.times))))


if __name__ == "__main__":
    main()
