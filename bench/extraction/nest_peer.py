"""tsgonest, set up for a NestJS project whose packages are installed."""

import json
from pathlib import Path

from cost import Command

MODULES = Path(__file__).resolve().parent / "node_modules"


def is_nest(project: Path) -> bool:
    manifest = json.loads((project / "package.json").read_text())
    return "@nestjs/core" in manifest.get("dependencies", {})


def command(project: Path, scratch: Path) -> Command:
    """It checks no types, which is its fastest way. Its compiler refuses `baseUrl`, and needs `rootDir`."""
    options: dict[str, object] = {"baseUrl": None, "incremental": False, "rootDir": "/", "typeRoots": []}
    compiler = scratch / "tsconfig.json"
    compiler.write_text(
        json.dumps({"extends": str(project / "tsconfig.json"), "compilerOptions": options, "include": [str(project / "src")]})
    )
    settings = scratch / "tsgonest.config.json"
    settings.write_text(json.dumps({"controllers": {"include": ["**/*.ts"]}, "openapi": {"output": str(scratch / "peer.json")}}))
    program = next(MODULES.glob("@tsgonest/cli-*/bin/tsgonest"))
    return [program, "openapi", "--no-check", "--project", compiler, "--config", settings]
