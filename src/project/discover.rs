//! Finds the backend from its own folder, or from the root of a repository.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use walkdir::WalkDir;

use super::entries;
use super::framework::{self, Framework};
use super::manifest::Manifest;

const SEARCH_DEPTH: usize = 4;
/// A Next.js app with so few routes is the front end of a server beside it.
const ROUTES_OF_FRONT_END: usize = 3;
const CONFIG_FILES: [&str; 4] =
    ["medusa-config.ts", "medusa-config.js", "medusa-config.mjs", "medusa-config.cjs"];

type Package = (PathBuf, Manifest);

/// The canonical folder of the one backend at or below `start`. A Medusa store comes before any other.
pub fn find_backend(start: &Path) -> Result<PathBuf> {
    let shown = start.display();
    let folder = dunce::canonicalize(start).with_context(|| format!("cannot open {shown}"))?;
    ensure!(folder.is_dir(), "{shown} is a file; pass the folder of a backend");

    let manifest = Manifest::read(&folder)?;
    let uses_medusa = manifest.as_ref().is_some_and(Manifest::uses_medusa);
    if manifest.is_some() && has_config(&folder) || uses_medusa && has_routes(&folder) {
        return Ok(folder);
    }

    let all = candidates(&folder).collect_vec();
    let unread = framework::unread(manifest.iter().chain(all.iter().map(|(_, it)| it)));
    let medusas = all
        .iter()
        .filter(|(it, manifest)| manifest.uses_medusa() && (has_config(it) || has_routes(it)));
    let (stores, plugins): (Vec<_>, Vec<_>) =
        medusas.partition(|(candidate, manifest)| has_config(candidate) && !manifest.is_plugin());
    let mut found = if stores.is_empty() { plugins } else { stores };
    let kind = if found.is_empty() { "backends" } else { "Medusa projects" };
    if found.is_empty() {
        let own = manifest.as_ref().filter(|it| Framework::of(&folder, it).is_some());
        found = servers(&all, unread.is_some());
        if uses_medusa || own.is_some_and(|it| found.is_empty() || !is_holder(&folder, it)) {
            return Ok(folder);
        }
        // The user can still name the entry of one of these.
        if found.is_empty() {
            let has_entry = |framework| framework != Framework::Next;
            found.extend(
                all.iter()
                    .filter(|(it, manifest)| Framework::of(it, manifest).is_some_and(has_entry)),
            );
        }
    }
    match (found.as_slice(), unread) {
        ([(backend, _)], _) => Ok(backend.clone()),
        ([], Some(name)) => bail!(
            "{shown} uses {name}, which oas-extract does not read yet; it reads Medusa v2, Express, \
             Fastify, Hono, NestJS and Next.js"
        ),
        ([], None) => bail!(
            "{shown} holds no backend: no package.json in or below it depends on Medusa v2, Express, \
             Fastify, Hono or NestJS, or on Next.js with API routes"
        ),
        (several, _) => {
            let line = |(found, manifest): &&Package| {
                let path = start.join(found.strip_prefix(&folder).unwrap_or(found));
                let framework = Framework::of(found, manifest).filter(|_| !manifest.uses_medusa());
                format!(
                    "\n  {}{}",
                    path.display(),
                    framework.map_or(String::new(), |it| format!(" ({})", it.name()))
                )
            };
            let list = several.iter().map(line).join("");
            bail!("{shown} holds several {kind}; pass one of them as PROJECT:{list}")
        }
    }
}

pub fn is_medusa(folder: &Path, manifest: &Manifest) -> bool {
    manifest.uses_medusa() || has_config(folder)
}

/// The root of a monorepo may list a framework for its members, and start nothing.
fn is_holder(folder: &Path, manifest: &Manifest) -> bool {
    let has_members = !manifest.workspaces.is_null()
        || folder.join("pnpm-workspace.yaml").is_file()
        || super::hoisting::is_nx_root(folder);
    let is_own = |file: &PathBuf| {
        file.ancestors().find(|it| it.join("package.json").is_file()) == Some(folder)
    };
    match Framework::of(folder, manifest) {
        Some(Framework::Next) => false,
        _ if has_members => !entries::named(folder, manifest).iter().any(is_own),
        // A front end depends on Hono for its client.
        _ => {
            entries::all(folder, manifest).iter().all(|it| entries::is_front_end(it))
                && entries::named(folder, manifest).is_empty()
        }
    }
}

/// The packages that serve routes. Those that nothing starts count only where there is no other.
fn servers(all: &[Package], has_unread_server: bool) -> Vec<&Package> {
    let (next, own): (Vec<_>, Vec<_>) = all
        .iter()
        .filter(|(it, manifest)| Framework::of(it, manifest).is_some() && !is_holder(it, manifest))
        .partition(|(it, manifest)| Framework::of(it, manifest) == Some(Framework::Next));
    let names_file = |(it, manifest): &Package| !entries::named(it, manifest).is_empty();
    let (mut started, libraries): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|it| names_file(it) || it.1.script("start").is_some());
    let depends_on = |user: &Manifest, (_, library): &Package| {
        library.name.as_deref().is_some_and(|name| user.range(name).is_some())
    };
    let uses_library = |manifest: &Manifest| libraries.iter().any(|it| depends_on(manifest, it));
    if started.is_empty() {
        let others = all.iter().filter(|(it, manifest)| Framework::of(it, manifest).is_none());
        started.extend(others.filter(|it| uses_library(&it.1) && names_file(it)));
    }
    let is_real = |(folder, manifest): &&Package| {
        // A folder such as `sitemap.xml` stands for a file of the site.
        let is_api = |file: &walkdir::DirEntry| {
            let name = file.path().parent().and_then(Path::extension).unwrap_or_default();
            name.is_empty() || name.to_string_lossy().ends_with(']')
        };
        uses_library(manifest)
            || framework::next_routes(folder).filter(is_api).count() > ROUTES_OF_FRONT_END
    };
    let (real, mut front_ends): (Vec<_>, Vec<_>) = next.into_iter().partition(is_real);
    // A front end's few routes must not pass for the API of a Koa server beside it.
    if has_unread_server {
        front_ends.clear();
    }
    started.extend(real);
    if started.is_empty() {
        return [libraries, front_ends].concat();
    }
    // A script such as `node:start` makes a rival, but it may also be `mock:start`.
    let is_used = |library: &Package| {
        let mut starters = started.iter().filter(|(it, own)| Framework::of(it, own).is_none());
        starters.any(|(_, it)| depends_on(it, library))
    };
    let rivals =
        libraries.into_iter().filter(|it| entries::has_start(&it.0, &it.1) && !is_used(it));
    started.extend(rivals.collect_vec());
    started.sort_by_key(|(it, _)| it);
    started
}

fn candidates(folder: &Path) -> impl Iterator<Item = Package> {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(SEARCH_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source_folder)
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter_map(|candidate| Some((candidate.clone(), Manifest::read(&candidate).ok()??)))
}

/// A folder that is neither hidden nor installed.
pub fn is_source_folder(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0
        || entry.file_type().is_dir() && !name.starts_with('.') && name != "node_modules"
}

fn has_config(folder: &Path) -> bool {
    CONFIG_FILES.iter().any(|name| folder.join(name).is_file())
}

fn has_routes(folder: &Path) -> bool {
    folder.join("src/api").is_dir()
}

/// The packages below `start` that start a server in a framework that is not read, each with its name.
pub fn unread_servers(start: &Path) -> impl Iterator<Item = (PathBuf, &'static str)> {
    let own = Manifest::read(start).ok().flatten().map(|it| (start.to_owned(), it));
    own.into_iter().chain(candidates(start)).filter_map(|(folder, manifest)| {
        let name = framework::unread_server(&manifest)?;
        (Framework::of(&folder, &manifest).is_none() && entries::has_start(&folder, &manifest))
            .then_some((folder, name))
    })
}
