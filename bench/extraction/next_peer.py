"""next-openapi-gen, set up for a Next.js project."""

import json
import shutil
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent / "node_modules/next-openapi-gen/bin/cli.mjs"
# It keeps its results there. We keep none, so each of its runs starts without them too.
RESULTS = ".openapi-gen"


def is_next(project: Path) -> bool:
    manifest = json.loads((project / "package.json").read_text())
    return "next" in manifest.get("dependencies", {})


def copy(project: Path, target: Path) -> Path:
    """It writes into the folder that it reads."""
    shutil.copytree(project, target, symlinks=True, ignore=shutil.ignore_patterns("node_modules", ".git", ".next"))
    if (project / "node_modules").is_dir():
        (target / "node_modules").symlink_to(project / "node_modules")
    return target


def command(project: Path) -> list[str | Path]:
    """It reads one router. Where a project has both, it fails on the Pages Router, so it gets the other."""
    folders = ["src/app/api", "app/api", "src/pages/api", "pages/api"]
    routes = next(folder for folder in folders if (project / folder).is_dir())
    settings = {
        "openapi": "3.1.0",
        "info": {"title": project.name, "version": "1"},
        "apiDir": routes,
        "routerType": Path(routes).parent.name,
        "schemaDir": "src" if (project / "src").is_dir() else "lib",
        "schemaType": ["zod", "typescript"],
        "outputDir": RESULTS,
        "outputFile": "openapi.json",
    }
    file = project / "next.openapi.json"
    file.write_text(json.dumps(settings))
    return ["node", PROGRAM, "generate", "--template", file]
