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
    Nest,
}

/// A framework that is not read yet.
struct Unread {
    package: &'static str,
    name: &'static str,
}

/// Nuxt is last, since it is often only the front end of one of the others.
const UNREAD: [Unread; 2] =
    [Unread { package: "koa", name: "Koa" }, Unread { package: "nuxt", name: "Nuxt" }];
/// They serve decorated controllers, by the Express 4 that they bring along.
pub const OVER_EXPRESS: [&str; 3] =
    ["@overnightjs/core", "inversify-express-utils", "routing-controllers"];

impl Framework {
    /// The framework of a backend that is not Medusa's.
    pub fn of(folder: &Path, manifest: &Manifest) -> Option<Framework> {
        let uses = |package| manifest.range(package).is_some();
        // A server of its own may render pages with Next.js.
        let starts_itself = || !entries::scripted(folder, manifest).is_empty() || !uses("next");
        match Framework::of_server(manifest) {
            Some(Framework::Nest) => Some(Framework::Nest),
            Some(server) if starts_itself() => Some(server),
            _ => has_next_routes(folder, manifest).then_some(Framework::Next),
        }
    }

    /// The first that a package depends on. NestJS and Fastify often bring Express along.
    pub fn of_server(manifest: &Manifest) -> Option<Framework> {
        let all = [
            ("@nestjs/core", Framework::Nest),
            ("fastify", Framework::Fastify),
            ("hono", Framework::Hono),
            ("@hono/zod-openapi", Framework::Hono),
            ("express", Framework::Express),
        ];
        let uses = |package| manifest.range(package).is_some();
        let own = all.into_iter().find(|(package, _)| uses(package)).map(|(_, it)| it);
        // routing-controllers also runs on Koa.
        own.or((OVER_EXPRESS.into_iter().any(uses) && !uses("koa")).then_some(Framework::Express))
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
            Framework::Nest => "NestJS",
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
