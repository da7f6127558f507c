//! A small store, and ways to look at its document.

use std::process::Command;

use oas_extract::document::tree;
use serde_json::Value;

use crate::support::{Run, Scratch, node_modules};

pub const DOCUMENT: &str = "openapi/openapi.json";
pub const RECORDS: &str = "openapi/search-records.json";
pub const WITHOUT_CORE: [&str; 2] = ["--base", "none"];

pub const PING: &str = "export const GET = (req, res) => res.json({ pong: true })\n";
pub const BROKEN: &str = "\nexport const GET = (req, res) => {{{ ]\n";
pub const UNRESOLVED: &str = r#"import type { MedusaRequest } from "@medusajs/framework/http"
import type { Place } from "not-installed"
export const POST = (req: MedusaRequest<{ place: Place }>, res) => res.json({})
"#;

pub const TYPES: &str = "export interface Brand { name: string }
export interface Margin { percent: number }
";

pub fn route_that_sends(name: &str) -> String {
    format!(
        r#"import type {{ MedusaResponse }} from "@medusajs/framework/http"
import type {{ {name} }} from "../../../types"
export const GET = (req, res: MedusaResponse<{{ it: {name} }}>) => res.json(req.it)
"#
    )
}

/// Serves `GET /store/brands` and `GET /admin/margins`.
pub fn shop() -> Scratch {
    Scratch::store(&[
        ("src/types.ts", TYPES),
        ("src/api/store/brands/route.ts", &route_that_sends("Brand")),
        ("src/api/admin/margins/route.ts", &route_that_sends("Margin")),
    ])
}

/// An Express app that starts in `src/server.ts`. It needs no package.
pub fn express(files: &[(&str, &str)]) -> Scratch {
    let app = Scratch::new();
    let dependencies = r#"{ "express": "^5", "@prisma/client": "^6" }"#;
    app.write(
        "package.json",
        format!(r#"{{ "main": "src/server.ts", "dependencies": {dependencies} }}"#),
    );
    files.iter().for_each(|(name, text)| app.write(name, text));
    app
}

/// Runs without core, and gives the document.
#[track_caller]
pub fn extract(store: &Scratch, flags: &[&str]) -> Value {
    store.run(WITHOUT_CORE.iter().chain(flags)).exits(0);
    store.json(DOCUMENT)
}

pub fn operations(document: &Value) -> Vec<String> {
    let all = tree::operations(document);
    all.map(|(path, method, _)| format!("{} {path}", method.to_uppercase())).collect()
}

pub fn keys(object: &Value) -> Vec<&str> {
    tree::entries(object).map(|(key, _)| key.as_str()).collect()
}

/// A program from `tests/tools`.
pub fn tool(name: &str) -> Command {
    let mut command = Command::new(node_modules("tests/tools").join(".bin").join(name));
    command.env("REDOCLY_TELEMETRY", "off").env("REDOCLY_SUPPRESS_UPDATE_NOTICE", "true");
    command
}

/// A script in `tests/tools`.
pub fn script(name: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(node_modules("tests/tools").with_file_name(name));
    command
}

pub fn commit_all(store: &Scratch) {
    store.write(".gitignore", "node_modules\n");
    let identity =
        ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    for arguments in [&["init", "-b", "main"][..], &["add", "-A"], &["commit", "-m", "Save"]] {
        Run::of(Command::new("git").args(identity).args(arguments).current_dir(store.path("")))
            .exits(0);
    }
}
