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
    Fastify,
    Hono,
    Next,
}

/// A framework that is not read yet.
struct Unread {
    package: &'static str,
    name: &'static str,
    /// Its projects often depend on Express too, which then does not hold their routes.
    hides_others: bool,
}

/// Nuxt is last, since it is often only the front end of one of the others.
const UNREAD: [Unread; 6] = [
    Unread { package: "@nestjs/core", name: "NestJS", hides_others: true },
    Unread { package: "koa", name: "Koa", hides_others: false },
    Unread { package: "@overnightjs/core", name: "OvernightJS", hides_others: false },
    Unread { package: "routing-controllers", name: "routing-controllers", hides_others: false },
    Unread { package: "inversify-express-utils", name: "InversifyJS", hides_others: false },
    Unread { package: "nuxt", name: "Nuxt", hides_others: false },
];

impl Framework {
    /// The framework of a backend that is not Medusa's.
    pub fn of(folder: &Path, manifest: &Manifest) -> Option<Framework> {
        let uses = |package| manifest.range(package).is_some();
        // A server of its own may render pages with Next.js.
        let starts_itself = || !entries::scripted(folder, manifest).is_empty() || !uses("next");
        match Framework::of_server(manifest) {
            _ if UNREAD.iter().any(|it| it.hides_others && uses(it.package)) => None,
            Some(server) if starts_itself() => Some(server),
            _ => has_next_routes(folder, manifest).then_some(Framework::Next),
        }
    }

    /// Express, Fastify or Hono, where a package depends on it.
    pub fn of_server(manifest: &Manifest) -> Option<Framework> {
        let all = [
            ("fastify", Framework::Fastify),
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
            Framework::Fastify => "Fastify",
            Framework::Hono => "Hono",
            Framework::Next => "Next.js",
        }
    }
}

/// The name of a framework that one of these packages uses, and that is not read yet.
pub fn unread<'a>(manifests: impl Iterator<Item = &'a Manifest> + Clone) -> Option<&'static str> {
    let is_used = |package| manifests.clone().any(|it| it.range(package).is_some());
    UNREAD.iter().find(|it| is_used(it.package)).map(|it| it.name)
}

/// The same for one package, unless that may be only a front end.
pub fn unread_server(manifest: &Manifest) -> Option<&'static str> {
    let [servers @ .., _nuxt] = &UNREAD;
    servers.iter().find(|it| manifest.range(it.package).is_some()).map(|it| it.name)
}

pub fn has_next_routes(folder: &Path, manifest: &Manifest) -> bool {
    manifest.range("next").is_some() && next_routes(folder).next().is_some()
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
