//! Which framework a folder is written in, and which file starts its server.

use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Manifest, entries};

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

impl Framework {
    /// The framework of a backend that is not Medusa's.
    pub fn of(folder: &Path, manifest: &Manifest) -> Option<Framework> {
        let uses = |package| manifest.range(package).is_some();
        let is_next = || uses("next") && next_routes(folder).next().is_some();
        // A server of its own may render pages with Next.js.
        let starts_itself = || !entries::scripted(folder, manifest).is_empty() || !uses("next");
        match Framework::of_server(manifest) {
            _ if unread(manifest).is_some() => None,
            Some(server) if starts_itself() => Some(server),
            _ => is_next().then_some(Framework::Next),
        }
    }

    /// Express or Hono, where a package depends on it.
    pub fn of_server(manifest: &Manifest) -> Option<Framework> {
        let all = [
            ("hono", Framework::Hono),
            ("@hono/zod-openapi", Framework::Hono),
            ("express", Framework::Express),
        ];
        all.into_iter().find(|(package, _)| manifest.range(package).is_some()).map(|(_, it)| it)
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

/// The files of Next.js's routes.
pub fn next_routes(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    let files = |top: &str| {
        ["", "src"]
            .map(|it| WalkDir::new(folder.join(it).join(top)))
            .into_iter()
            .flatten()
            .flatten()
    };
    let handlers = files("app").filter(|it| it.path().file_stem().is_some_and(|it| it == "route"));
    handlers.chain(files("pages/api").filter(|it| !it.file_type().is_dir()))
}
