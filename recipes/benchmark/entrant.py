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

from .contenders import Contender
from .editor import Settings
from .environment import python_of

ROOT = Path(__file__).parents[2]


class WorkerError(Exception):
    """A worker died. The message is the last thing that it said."""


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
    #: Why the peers' environment could not be built.
    peers_fault: str | None = None


class Worker:
    def __init__(self, contender: Contender, setup: Setup) -> None:
        python = python_of(setup.peers) if contender.is_peer else sys.executable
        threads = dict.fromkeys(
            ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), str(setup.threads)
        )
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
        raise WorkerError(said[-1][:160] if said and status > 0 else f"exit status {status}")

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()


class Entrant:
    """If its contender fails, at the start or later, it goes on as that contender's baseline."""

    def __init__(self, contender: Contender, setup: Setup, warm_up: list[str]) -> None:
        self.contender, self.setup, self.warm_up = contender, setup, warm_up
        self.worker: Worker | None = None
        self.faults: list[str] = []
        self.facts: dict[str, Any] = {}
        #: For each round, its timing and ours on the same paragraphs.
        self.rounds: list[tuple[Timing, Timing]] = []
        if contender.is_peer and setup.peers_fault:
            self.fall_back(f"could not be installed ({setup.peers_fault})")
        else:
            self.start()

    def start(self) -> None:
        self.worker = Worker(self.contender, self.setup)
        self.worker.send(self.warm_up, 0.1)

    def wait_until_warm(self) -> Timing | None:
        while self.worker:
            try:
                self.facts = self.worker.receive()
                return Timing(**self.worker.receive())
            except WorkerError as error:
                self.fall_back(f"could not be run ({error})")
        return None

    def time(self, texts: list[str], share: float) -> Timing | None:
        while self.worker:
            try:
                self.worker.send(texts, share)
                return Timing(**self.worker.receive())
            except WorkerError as error:
                self.fall_back(f"failed part of the way ({error})")
                self.wait_until_warm()
        return None

    def fall_back(self, reason: str) -> None:
        self.faults.append(f"{self.contender.label} {reason}")
        print(self.faults[-1], file=sys.stderr)
        self.close()
        self.facts, self.rounds = {}, []
        if self.contender.baseline:
            self.contender = self.contender.baseline
            self.start()

    def close(self) -> None:
        if self.worker:
            self.worker.close()
            self.worker = None
