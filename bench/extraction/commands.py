"""Times each command on a store with core, beside the time that Node needs to load TypeScript."""

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from cost import Command, measure, run_once

RUNS = 7
CORE = ["--base", "package"]
PROBE = "src/api/store/probe/route.ts"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def write_probe(store: Path, number: int) -> None:
    (store / PROBE).parent.mkdir(parents=True, exist_ok=True)
    (store / PROBE).write_text(f"export const GET = (req, res) => res.json({{ field{number}: 1 }})\n")


def commit(store: Path) -> None:
    for words in (["init"], ["add", "."], ["-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-m", "b"]):
        subprocess.run(["git", *words], cwd=store, check=True, capture_output=True)


def after_edit(command: Command, store: Path) -> float:
    """A route changes before each run, so no earlier text can be taken."""
    times = []
    for _ in range(RUNS + 1):
        write_probe(store, time.time_ns())
        times.append(run_once(command, store).seconds)
    return statistics.median(times[1:])


def unchanged(command: Command, store: Path, scratch: Path) -> float:
    """Both files are written, as the folder is empty."""
    runs = [run_once([*command, "--out", tempfile.mkdtemp(dir=scratch)], store) for _ in range(RUNS + 1)]
    return statistics.median(run.seconds for run in runs[1:])


def cold(command: Command, store: Path, scratch: Path) -> float:
    runs = [run_once([*command, "--cache-dir", tempfile.mkdtemp(dir=scratch)], store) for _ in range(3)]
    return statistics.median(run.seconds for run in runs)


def watched(command: Command, store: Path) -> float:
    times = []
    with subprocess.Popen(command, cwd=store, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        start = time.perf_counter()
        for line in child.stdout or []:
            if line.startswith("Watching"):
                times.append(time.perf_counter() - start)
                if len(times) > RUNS:
                    break
                start = time.perf_counter()
                write_probe(store, len(times))
        child.kill()
    return statistics.median(times[1:])


def first_answer(command: Command, store: Path) -> float:
    """From the start of the server to the answer of its first search."""
    search = {"name": "find_commerce_api", "arguments": {"query": "refund an order"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": search},
    ]
    start, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen(command, cwd=store, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as child:
        lines = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
        print(*lines, sep="\n", file=child.stdin, flush=True)
        answer = next(line for line in child.stdout or [] if json.loads(line).get("id") == 2)
        if "refund" not in answer:
            raise SystemExit(f"failed: {answer}")
        return time.perf_counter() - start


def of_store(binary: str, store: Path, scratch: Path) -> dict[str, float]:
    def timed(*words: str) -> float:
        return measure([binary, *words, *CORE], RUNS, store).seconds

    write_probe(store, 0)
    commit(store)
    times = {"`diff --since`, with no document": timed("diff", "--since", "HEAD")}
    times["A run with nothing in the cache"] = cold([binary, *CORE], store, scratch)
    times["A run after an edit"] = after_edit([binary, *CORE], store)
    times["A run with no edit"] = unchanged([binary, *CORE], store, scratch)
    times["An edit under `--watch`"] = watched([binary, "--watch", *CORE], store)
    times["`explain`, after an edit"] = after_edit([binary, "explain", "GET /store/probe", *CORE], store)
    times["`search`, after an edit"] = after_edit([binary, "search", "refund an order", *CORE], store)
    run_once([binary, *CORE], store)
    commit(store)
    return times | {
        "`--check`": timed("--check"),
        "`diff --since`": timed("diff", "--since", "HEAD"),
        "`explain`": timed("explain", "GET /store/probe"),
        "`search`": timed("search", "refund an order"),
        "`docs`": timed("docs"),
        "`mcp`, to its first answer": statistics.median(
            first_answer([binary, "mcp", *CORE], store) for _ in range(RUNS)
        ),
    }


def compare(binary: str, stores: list[Path], with_typescript: Path, scratch: Path) -> None:
    """Each store is copied, as the commands write to it."""
    for original in stores:
        store = Path(tempfile.mkdtemp(dir=scratch)) / original.name
        shutil.copytree(original, store, ignore=shutil.ignore_patterns("node_modules", ".git", "openapi"))
        (store / "node_modules").symlink_to((original / "node_modules").resolve())
        (store / ".gitignore").write_text("node_modules\n")
        times = of_store(binary, store, scratch)
        peer = measure(["node", "-e", 'require("typescript")'], RUNS, with_typescript).seconds
        print(f'\n| {original.name}, with core | Time | Over `require("typescript")`, {peer * 1000:.0f} ms |')
        for name, seconds in times.items():
            print(f"| {name} | {seconds * 1000:.0f} ms | {seconds / peer:.2f} |", flush=True)
