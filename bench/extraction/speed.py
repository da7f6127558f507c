#!/usr/bin/env python3
"""Measures warm runs beside the TypeScript Compiler API, native TypeScript, next-openapi-gen and tsgonest, and how cost grows.

usage: speed.py BINARY [PROJECT...]        (a Medusa store and a NestJS app need their node_modules)
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import commands
import nest_peer
import next_peer
import stores
from cost import Cost, measure, median, run_once

HERE = Path(__file__).resolve().parent
DEMO = HERE.parents[1] / "fixtures/demo-store"
NEXT_APP = HERE.parents[1] / "fixtures/next-app"
NEST_APP = HERE.parents[1] / "fixtures/nest-app"
SIZES = (500, 5000)


def extract(binary: str, project: Path, base: str, scratch: Path) -> Cost:
    return measure([binary, project, "--base", base, "--out", tempfile.mkdtemp(dir=scratch)], 7)


def native_load(api: Path, scratch: Path) -> Cost:
    files = [str(file) for file in api.rglob("route*.ts")]
    config = scratch / "tsconfig.json"
    config.write_text(json.dumps({"compilerOptions": {"module": "node16", "types": []}, "files": files}))
    native = next(HERE.glob("node_modules/@typescript/*/lib/tsc"))
    return measure([native, "-p", config, "--listFilesOnly"], 3)


def ratios(ours: Cost, peer: Cost) -> str:
    return f"{peer.seconds / ours.seconds:.1f}x | {peer.megabytes / ours.megabytes:.1f}x"


def next_openapi_gen(project: Path) -> Cost:
    shutil.rmtree(project / next_peer.RESULTS, ignore_errors=True)
    return run_once(next_peer.command(project), project)


def compare_next(binary: str, project: Path, scratch: Path) -> None:
    ours = measure([binary, project, "--out", tempfile.mkdtemp(dir=scratch)], 7)
    copy = next_peer.copy(project, Path(tempfile.mkdtemp(dir=scratch)) / project.name)
    peer = median([next_openapi_gen(copy) for _ in range(3)])
    print(f"| {project.name} | {ours} | {peer} | {ratios(ours, peer)} |", flush=True)


def compare_nest(binary: str, project: Path, scratch: Path) -> None:
    ours = measure([binary, project, "--out", tempfile.mkdtemp(dir=scratch)], 7)
    peer = measure(nest_peer.command(project, scratch), 7, project)
    print(f"| {project.name} | {ours} | {peer} | {ratios(ours, peer)} |", flush=True)


def compare(binary: str, name: str, project: Path, api: Path, base: str, scratch: Path) -> None:
    ours = extract(binary, project, base, scratch)
    peer = measure(["node", HERE / "compiler.cjs", project, api, scratch / "peer.json"], 3)
    with_core = extract(binary, project, "package", scratch).seconds
    over_native = with_core / native_load(api, scratch).seconds
    print(f"| {name} | {ours} | {peer} | {ratios(ours, peer)} | {over_native:.2f} |", flush=True)


def main(binary: str, *projects: str) -> None:
    modules = (DEMO / "node_modules").resolve()
    apps = [given for given in projects if next_peer.is_next(Path(given))]
    servers = [given for given in projects if nest_peer.is_nest(Path(given))]
    others = [given for given in projects if given not in apps + servers]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print("| Next.js app | Ours | next-openapi-gen | As fast | As lean |")
        for app in [NEXT_APP, *map(Path, apps)]:
            compare_next(binary, app.resolve(), scratch)

        print("\n| NestJS app | Ours | tsgonest | As fast | As lean |")
        for app in [NEST_APP, *map(Path, servers)]:
            compare_nest(binary, app.resolve(), scratch)

        large = stores.write(scratch / "large", stores.routes(SIZES[0]), modules)
        named = [("Demo store", DEMO), (f"Generated, {SIZES[0]} routes", large)]
        print("\n| Store | Ours | Compiler API | As fast | As lean | With core, over native load |")
        for name, project in named + [(given, Path(given).resolve()) for given in others]:
            compare(binary, name, project, project / "src/api", "none", scratch)
        empty = stores.write(scratch / "empty", {"src/api/README.md": ""}, modules)
        compare(binary, "Core", empty, modules / "@medusajs/medusa/dist/api", "package", scratch)

        hundred = stores.write(scratch / "hundred", stores.usual(), modules)
        own = [Path(given).resolve() for given in others]
        commands.compare(binary, [hundred, *own], DEMO, scratch)

        print(f"\n| From {SIZES[0]} to {SIZES[1]} | Time | Memory | At {SIZES[1]} |")
        for grow in stores.GROWING:
            roots = [stores.write(scratch / f"{grow.__name__}{size}", grow(size), modules) for size in SIZES]
            few, many = (extract(binary, root, "none", scratch) for root in roots)
            growth = f"{many.seconds / few.seconds:.1f}x | {many.megabytes / few.megabytes:.1f}x"
            print(f"| {grow.__name__} | {growth} | {many} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
