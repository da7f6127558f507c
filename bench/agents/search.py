#!/usr/bin/env python3
"""Scores and times the ranking on labelled queries.

usage: search.py BINARY DOCUMENT QUERIES.jsonl... [--list]

--list shows each query whose right operation is not first.
"""

import argparse
import json
import re
import statistics
from pathlib import Path

from client import Server

MISSING = 99


def pattern(operation: str) -> str:
    """The same for the published documents and the package, which name some paths differently."""
    operation = re.sub(r"/auth/(user|customer)/", "/auth/{}/", operation).replace("/store/returns", "/store/return")
    return re.sub(r"\{\w+\}", "{}", operation)


def place_of(relevant: list[str], operations: list[dict[str, str]]) -> int:
    """That of the first operation which is relevant, from 1."""
    wanted = set(map(pattern, relevant))
    found = (pattern(f"{operation['method']} {operation['path']}") for operation in operations)
    return next((place for place, name in enumerate(found, 1) if name in wanted), MISSING)


def score(server: Server, queries: Path, show_misses: bool) -> list[float]:
    ranks: dict[str, list[int]] = {"all": []}
    times = []
    for row in map(json.loads, queries.read_text().splitlines()):
        operations = server.call("find_commerce_api", {"query": row["query"]})["operations"]
        times.append(server.seconds)
        found = [f"{operation['method']} {operation['path']}" for operation in operations]
        rank = place_of(row["relevant"], operations)
        for kind in ("all", row["kind"]):
            ranks.setdefault(kind, []).append(rank)
        if show_misses and rank > 1:
            print(f"{rank:3} {row['query']}: {found[:2]}")
    shares = {kind: [100 * sum(r <= top for r in rs) / len(rs) for top in (1, 10)] for kind, rs in ranks.items()}
    print(f"{queries.name}, first / first ten: " + ", ".join(f"{k} {a:.0f}/{b:.0f}" for k, (a, b) in shares.items()))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("document")
    parser.add_argument("queries", type=Path, nargs="+")
    parser.add_argument("--list", action="store_true")
    args = parser.parse_args()

    server = Server([args.binary, "mcp", "--spec", args.document])
    startup = server.seconds
    server.call("find_commerce_api", {"query": "list orders"})
    startup += server.seconds
    times = sorted(time for queries in args.queries for time in score(server, queries, args.list))
    server.close()
    median, slow = statistics.median(times), times[len(times) * 99 // 100]
    print(f"first search {startup * 1e3:.0f} ms after start; later {median * 1e3:.2f} ms median, {slow * 1e3:.2f} ms p99")


if __name__ == "__main__":
    main()
