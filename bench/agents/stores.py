#!/usr/bin/env python3
"""Scores the ranking of stores' own routes, with each wording alone and with all three in one call.

usage: stores.py BINARY FOLDER

Each query of stores.jsonl names a folder of a public repository. FOLDER holds the document of each, extracted with
`--base package`, at a path such as medusajs+examples_preorder/openapi.json.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

from client import Server

from search import place_of


def main() -> None:
    binary, folder = sys.argv[1:]
    rows = map(json.loads, Path(__file__).with_name("stores.jsonl").read_text().splitlines())
    ranks: dict[str, list[int]] = {}
    for store, queries in groupby(rows, lambda row: str(row["store"])):
        server = Server([binary, "mcp", "--spec", f"{folder}/{store.replace('/', '_')}/openapi.json"])
        for row in queries:
            for kind, query in zip(("task", "plain", "other words", "all three"), [*row["wordings"], row["wordings"]]):
                found = server.call("find_commerce_api", {"query": query})["operations"]
                ranks.setdefault(f"{row['half']}, {kind}", []).append(place_of(row["relevant"], found))
        server.close()
    for name, all_ranks in sorted(ranks.items()):
        first, ten = (100 * sum(rank <= top for rank in all_ranks) / len(all_ranks) for top in (1, 10))
        print(f"{name}, first / first ten: {first:.0f}/{ten:.0f}")


if __name__ == "__main__":
    main()
