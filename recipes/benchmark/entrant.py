"""A contender's worker process, and what has been measured of it."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tta_edit.errors import InputError

from .contenders import Contender
from .editor import Settings
from .environment import python_of

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Timing:
    seconds: float
    paragraphs: int
    words: int
    changed: int
    cut_short: int
    peak_bytes: int


@dataclass(frozen=True)
class Setup:
    settings: Settings
    threads: int
    peers: Path


def pinnable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Worker:
    def __init__(self, contender: Contender, setup: Setup) -> None:
        self.label = contender.label
        python = python_of(setup.peers) if contender.is_peer else sys.executable
        count = str(contender.cores or setup.threads)
        threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), count)
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            [python, "-m", f"{__package__}.worker", contender.editor, json.dumps(asdict(setup.settings))],
            cwd=ROOT,
            env={**os.environ, **threads, "CUDA_VISIBLE_DEVICES": "", "PYTHONHASHSEED": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
        )
        if contender.cores:
            os.sched_setaffinity(self.process.pid, pinnable_cores()[: contender.cores])

    def send(self, texts: list[str], share: float) -> None:
        # If it has died, `receive` says why.
        with suppress(BrokenPipeError):
            print(json.dumps({"texts": texts, "share": share}), file=self.process.stdin, flush=True)

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout is not None
        if line := self.process.stdout.readline():
            return json.loads(line)
        status = self.process.wait()
        self.log.seek(0)
        said = [line.strip() for line in self.log if any(map(str.isalpha, line))]
        cause = said[-1][:160] if said and status > 0 else f"exit status {status}"
        raise InputError(f"{self.label} did not run ({cause}): mend that, or leave it out with --only")

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()


class Entrant:
    def __init__(self, contender: Contender, setup: Setup, warm_up: list[str]) -> None:
        self.contender = contender
        self.facts: dict[str, Any] = {}
        #: For each round, its timing and ours on the same paragraphs. A pinned one has its own twice.
        self.rounds: list[tuple[Timing, Timing]] = []
        self.worker = Worker(contender, setup)
        self.worker.send(warm_up, 0.1)

    def wait_until_warm(self) -> Timing:
        self.facts = self.worker.receive()
        return Timing(**self.worker.receive())

    def time(self, texts: list[str], share: float) -> Timing:
        self.worker.send(texts, share)
        return Timing(**self.worker.receive())

    def close(self) -> None:
        self.worker.close()
