//! Which framework a folder is written in, and which file starts its server.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Manifest;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    #[default]
    Medusa,
    Express,
    Hono,
    Next,
}

/// They have generators of their own.
const UNREAD: [(&str, &str); 2] = [("@nestjs/core", "NestJS"), ("fastify", "Fastify")];
const SCRIPTS: [&str; 6] = ["dev", "start", "serve", "start:dev", "server", "watch"];
const BUILD_FOLDERS: [&str; 4] = ["dist/", "build/", "out/", "lib/"];
const ENDINGS: [&str; 6] = ["ts", "mts", "tsx", "js", "mjs", "cjs"];

impl Framework {
    /// The framework of a backend that is not Medusa's.
    pub fn of(folder: &Path, manifest: &Manifest) -> Option<Framework> {
        let uses = |package| manifest.range(package).is_some();
        let server = [("hono", Framework::Hono), ("express", Framework::Express)].into_iter();
        let server = server.filter(|(package, _)| uses(package)).map(|(_, it)| it).next();
        let is_next = uses("next") && has_next_routes(folder);
        // A server of its own may render pages with Next.js.
        let starts_itself = || !scripted(folder, manifest).is_empty() || !uses("next");
        match server {
            _ if unread(manifest).is_some() => None,
            Some(server) if starts_itself() => Some(server),
            _ => is_next.then_some(Framework::Next),
        }
    }

    pub fn is_medusa(&self) -> bool {
        *self == Framework::Medusa
    }

    pub fn name(self) -> &'static str {
        match self {
            Framework::Medusa => "Medusa",
            Framework::Express => "Express",
            Framework::Hono => "Hono",
            Framework::Next => "Next.js",
        }
    }
}

pub fn unread(manifest: &Manifest) -> Option<&'static str> {
    UNREAD.iter().find(|(package, _)| manifest.range(package).is_some()).map(|(_, name)| *name)
}

fn has_next_routes(folder: &Path) -> bool {
    let is_route = |it: walkdir::DirEntry| it.path().file_stem().is_some_and(|it| it == "route");
    ["pages/api", "src/pages/api"].iter().any(|it| folder.join(it).is_dir())
        || ["app", "src/app"]
            .iter()
            .any(|it| WalkDir::new(folder.join(it)).into_iter().flatten().any(is_route))
}

/// The files that may start the server, the likeliest first.
pub fn entries(folder: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let main = manifest.main.as_str().and_then(|it| source_of(folder, it));
    let usual =
        ["src", "", "server", "api"].iter().cartesian_product(["server", "index", "main", "app"]);
    let usual = usual.filter_map(|(within, name)| with_any_ending(&folder.join(within).join(name)));
    scripted(folder, manifest).into_iter().chain(main).chain(usual).unique().collect()
}

fn scripted(folder: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let words = SCRIPTS
        .iter()
        .filter_map(|it| manifest.script(it))
        .flat_map(|it| it.split([' ', '"', '\'']));
    let files = words
        .filter(|it| it.contains(['/', '.']) && !it.starts_with('-') && !it.contains("script"));
    files.filter_map(|it| source_of(folder, it)).collect()
}

/// The source of a file that a script names, which may be a build's output.
fn source_of(folder: &Path, file: &str) -> Option<PathBuf> {
    let file = file.trim_start_matches("./");
    let built = BUILD_FOLDERS.iter().find_map(|it| file.strip_prefix(it));
    let sources =
        built.into_iter().flat_map(|rest| [folder.join("src").join(rest), folder.join(rest)]);
    let own = (built.is_none() || file.starts_with("lib/")).then(|| folder.join(file));
    let find = |it: PathBuf| {
        let has_ending = it.extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it));
        let stem = if has_ending { it.with_extension("") } else { it.clone() };
        // As `bin/www` has no ending.
        with_any_ending(&stem).or((it.is_file() && it.extension().is_none()).then_some(it))
    };
    sources
        .chain(own)
        .find_map(find)
        .filter(|it| !it.to_string_lossy().contains("node_modules/.bin"))
}

fn with_any_ending(stem: &Path) -> Option<PathBuf> {
    ENDINGS.iter().map(|it| stem.with_added_extension(it)).find(|it| it.is_file())
}
