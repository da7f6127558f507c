#!/usr/bin/env python3
"""Measures warm runs beside the TypeScript Compiler API and native TypeScript, and how cost grows.

usage: speed.py BINARY [PROJECT...]        (each project needs its node_modules)
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import stores

HERE = Path(__file__).resolve().parent
DEMO = HERE.parents[1] / "fixtures/demo-store"
SIZES = (500, 5000)


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.0f} ms, {self.megabytes:.0f} MB"


def run_once(command: list[str | Path]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def measure(command: list[str | Path], runs: int) -> Cost:
    """The medians, after one run that warms the caches."""
    costs = [run_once(command) for _ in range(runs + 1)][1:]
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def extract(binary: str, project: Path, base: str, scratch: Path) -> Cost:
    return measure([binary, project, "--base", base, "--out", tempfile.mkdtemp(dir=scratch)], 7)


def native_load(api: Path, scratch: Path) -> Cost:
    files = [str(file) for file in api.rglob("route*.ts")]
    config = scratch / "tsconfig.json"
    config.write_text(json.dumps({"compilerOptions": {"module": "node16", "types": []}, "files": files}))
    native = next(HERE.glob("node_modules/@typescript/*/lib/tsc"))
    return measure([native, "-p", config, "--listFilesOnly"], 3)


def compare(binary: str, name: str, project: Path, api: Path, base: str, scratch: Path) -> None:
    ours = extract(binary, project, base, scratch)
    peer = measure(["node", HERE / "compiler.cjs", project, api, scratch / "peer.json"], 3)
    with_core = extract(binary, project, "package", scratch).seconds
    ratios = f"{peer.seconds / ours.seconds:.0f}x | {peer.megabytes / ours.megabytes:.1f}x"
    print(f"| {name} | {ours} | {peer} | {ratios} | {with_core / native_load(api, scratch).seconds:.2f} |", flush=True)


def main(binary: str, *projects: str) -> None:
    modules = (DEMO / "node_modules").resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        large = stores.write(scratch / "large", stores.routes(SIZES[0]), modules)
        named = [("Demo store", DEMO), (f"Generated, {SIZES[0]} routes", large)]
        print("| Store | Ours | Compiler API | As fast | As lean | With core, over native load |")
        for name, project in named + [(given, Path(given).resolve()) for given in projects]:
            compare(binary, name, project, project / "src/api", "none", scratch)
        empty = stores.write(scratch / "empty", {"src/api/README.md": ""}, modules)
        compare(binary, "Core", empty, modules / "@medusajs/medusa/dist/api", "package", scratch)

        print(f"\n| From {SIZES[0]} to {SIZES[1]} | Time | Memory |")
        for grow in stores.GROWING:
            roots = [stores.write(scratch / f"{grow.__name__}{size}", grow(size), modules) for size in SIZES]
            few, many = (extract(binary, root, "none", scratch) for root in roots)
            print(f"| {grow.__name__} | {many.seconds / few.seconds:.1f}x | {many.megabytes / few.megabytes:.1f}x |")


if __name__ == "__main__":
    main(*sys.argv[1:])
