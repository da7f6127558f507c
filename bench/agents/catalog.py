#!/usr/bin/env python3
"""Times the catalog's tools on generated records, beside another server with the same tools and flags.

usage: catalog.py BINARY [--peer COMMAND] [--records N]
"""

import argparse
import json
import random
import shlex
import statistics
import tempfile
from pathlib import Path
from typing import Any

from client import Server

REPEATS = 15
WORDS = ["alpine", "Basin", "cedar", "Dune", "école", "fjord", "Glacier", "heath", "isle", "Juniper", "knoll", "lake"]
CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "filter": ("catalog_query", {"filter": {"eq": {"kind": "cedar"}, "max": {"price": 300}, "has": {"tags": ["isle"]}}}),
    "filter, sort": ("catalog_query", {"filter": {"eq": {"in_stock": True}}, "sort_by": "price", "offset": 50}),
    "sort by name": ("catalog_query", {"sort_by": "name"}),
    "contains *": ("catalog_query", {"filter": {"contains": {"*": "dune fjord lake"}}}),
    "top": ("catalog_top", {"sort_by": "weight", "filter": {"min": {"price": 100}}}),
    "get": ("catalog_get", {"key": "none"}),
    "count_by": ("catalog_count_by", {"field": "tags"}),
    "values": ("catalog_values", {"field": "kind"}),
    "schema": ("catalog_schema", {}),
    "stats": ("catalog_stats", {"numeric_fields": ["price", "weight"]}),
}


def generate(file: Path, count: int) -> None:
    rng = random.Random(1)
    records = [
        {
            "id": f"item_{number}",
            "name": f"{' '.join(rng.choices(WORDS, k=2))} {rng.randrange(count)}",
            "kind": rng.choice(WORDS),
            "price": rng.randrange(100, 100_000) / 100 if rng.random() < 0.95 else None,
            "weight": rng.randrange(1, 50_000),
            "in_stock": rng.random() < 0.7,
            "tags": rng.sample(WORDS, rng.randrange(5)),
            "description": " ".join(rng.choices(WORDS, k=14)),
        }
        for number in range(count)
    ]
    file.write_text(json.dumps({"items": records}))


def measure(command: list[str], file: Path) -> dict[str, float]:
    """Milliseconds, and megabytes at the peak."""
    server = Server([*command, "--file", str(file)])
    starting = server.seconds
    server.call("catalog_stats", {})
    figures = {"start and load": (starting + server.seconds) * 1e3}
    first_calls = 0.0
    for label, (tool, arguments) in CALLS.items():
        times = []
        for _ in range(REPEATS):
            server.call(tool, arguments)
            times.append(server.seconds * 1e3)
        first_calls += times[0]
        figures[label] = statistics.median(times)
    figures |= {"each call's first": first_calls, "peak MB": server.peak_megabytes()}
    server.close()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--records", type=int, default=100_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "catalog.json"
        generate(file, args.records)
        ours = measure([args.binary, "catalog"], file)
        peer = measure(args.peer, file) if args.peer else {}
        generate(file, 10 * args.records)
        tenfold = measure([args.binary, "catalog"], file)
    print(f"{'':18}{'ours':>9}{'peer':>9}{'peer/ours':>11}{'10x records':>13}")
    for label, figure in ours.items():
        beside = f"{peer[label]:9.1f}{peer[label] / figure:10.1f}x" if peer else " " * 20
        print(f"{label:18}{figure:9.2f}{beside}{tenfold[label] / figure:12.1f}x")


if __name__ == "__main__":
    main()
