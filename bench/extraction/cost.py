"""The time and the memory that a command takes."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms, {self.megabytes:.0f} MB"


def run_once(command: Command, folder: Path | None = None) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(command: Command, runs: int, folder: Path | None = None) -> Cost:
    """The medians, after one run that warms the caches."""
    return median([run_once(command, folder) for _ in range(runs + 1)][1:])


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
