//! Runs a backend's routes, and joins the results into the plain model.

mod built_in;
mod chunks;
mod session;

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread::{self, Scope, ScopedJoinHandle};

use anyhow::Result;
use bumpalo::Bump;
use bumpalo_herd::Herd;
use itertools::Itertools;

use self::chunks::{Chunks, Worker};
use self::session::{Outcome, Session, Shared};
use crate::api::{Api, Method, Scheme, template};
use crate::backends::medusa::Installed;
use crate::diagnostic::{Code, Diagnostic, Input, Lack};
use crate::http::{Inputs, Listing, Report, Route};
use crate::pool::on_pool;
use crate::project::{Cache, Manifest, Packages, Project};
use crate::typescript::{FailedImport, Files, Probe, Sources};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Include core's operations.
    pub core: bool,
    /// Describe replies as a call gets them that does not name `fields`.
    pub default_fields: bool,
    /// Where core's operations are kept between runs.
    pub cache: Option<Cache>,
    /// Read just these operations, in this order and with one evaluator, to show that each stands on
    /// its own. A path has its parameters in braces.
    pub sequence: Option<Vec<(Method, String)>>,
}

pub struct Extraction {
    pub api: Api,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file of the project that was read.
    pub files: Vec<PathBuf>,
    /// The listed plugins that were read.
    pub plugins: Vec<String>,
    pub lacks: Vec<Lack>,
    /// No route has gone unread.
    pub is_whole: bool,
    /// The port on which the server listens, if the code names just one.
    pub port: Option<u16>,
}

/// All routes, with the ways to log in and what else was needed.
type Read = (Outcome, Vec<Scheme>, Inputs);

pub fn extract(project: &Project, packages: &Packages, options: &Options) -> Result<Extraction> {
    let (installed, herd) = (Installed::new(project, packages), Herd::new());
    let files = Files::new(&herd, &installed);
    let shared = Shared::new(project, options, &installed, &files)?;
    let read = match &options.sequence {
        Some(names) => shared.in_session(&Bump::new(), |session| {
            finish(session, vec![read_sequence(session, names)?])
        }),
        None => read_all(&shared, packages),
    };
    // First, as it may be the cause of any other fault.
    files.check(&project.root)?;
    let (outcome, schemes, Inputs { plugins, mut lacks }) = read?;
    let Outcome { mut fragment, report, .. } = outcome;
    // The first route of a method and path answers.
    let all = fragment.operations.into_iter();
    fragment.operations =
        all.unique_by(|it| (it.method, template::without_names(&it.path))).collect();
    lacks.extend(missing_imports(&files, packages, &report, &lacks));
    let mut api = on_pool(|| fragment.finish(schemes));
    let diagnostics = report.warnings();
    let is_whole = lacks.iter().all(|it| matches!(it.input, Input::Package(_)))
        && diagnostics.iter().all(|it| it.code != Code::UnknownRoute);
    let lacks_core = lacks.iter().any(|it| matches!(it.input, Input::MedusaPackage(_)));
    api.open_paths = report.open_paths.into_iter().chain(lacks_core.then(|| "/".into())).collect();
    api.lacks_plugin = lacks.iter().any(|it| matches!(it.input, Input::Plugin(_)));
    let port = report.ports.into_iter().exactly_one().ok().flatten();
    Ok(Extraction { api, diagnostics, is_whole, port, files: files.own_files(), plugins, lacks })
}

/// The threads that read routes.
struct Reading<'scope, 'c> {
    built_in: Option<io::Result<ScopedJoinHandle<'scope, Result<Outcome>>>>,
    own: Worker<'scope, 'c>,
    /// The files that are worth parsing ahead, until that has begun.
    likely_files: Vec<(String, usize)>,
}

impl<'scope, 'c: 'scope> Reading<'scope, 'c> {
    fn start(
        (shared, packages): (&'c Shared, &'c Packages),
        listing: &dyn Listing,
        chunks: &'c OnceLock<Chunks>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Self {
        let (built_in, own): (Vec<_>, Vec<_>) =
            (0..listing.count()).partition(|it| listing.is_built_in(*it));
        let setting = (!built_in.is_empty()).then(|| listing.setting());
        let thread = thread::Builder::new().stack_size(chunks::STACK);
        let read = move |setting| built_in::read(shared, packages, &built_in, setting);
        Reading {
            built_in: setting.map(|it| thread.spawn_scoped(scope, move || read(it))),
            likely_files: listing.likely_files(),
            own: chunks.get_or_init(|| Chunks::of(shared, &own)).start(shared, scope),
        }
    }

    fn outcomes(self) -> Result<Vec<Outcome>> {
        let own = self.own.finish()?;
        let built_in = self.built_in.map(|it| chunks::joined(it?)).transpose()?;
        Ok(built_in.into_iter().chain(own).collect())
    }
}

/// The calling thread's first session lists the routes, and its last warns of what shows only once all
/// are read. Each reads some too, so a small project needs just one.
fn read_all(shared: &Shared, packages: &Packages) -> Result<Read> {
    let (mut arena, chunks) = (chunks::new_arena(), OnceLock::new());
    thread::scope(|scope| {
        let mut started = None;
        let mut go_on = |session: &Session| {
            let start = || Reading::start((shared, packages), session.listing, &chunks, scope);
            let Reading { own, likely_files, .. } = started.get_or_insert_with(start);
            let read = || own.read_with(|rest| session.read(rest));
            shared.files.while_loading(&std::mem::take(likely_files), read);
            let done = started.take_if(|it| it.own.is_done());
            done.map(|it| finish(session, it.outcomes()?)).transpose()
        };
        loop {
            if let Some(read) = shared.in_session(&arena, &mut go_on)? {
                return Ok(read);
            }
            arena.reset();
        }
    })
}

fn finish(session: &Session, outcomes: Vec<Outcome>) -> Result<Read> {
    let mut outcome = on_pool(|| Outcome::join(outcomes));
    let was_read = |path: &str| outcome.probes.contains(&Probe::File(path.into()));
    let inputs = session.listing.finish(&was_read)?;
    outcome.report.extend(session.take_report());
    Ok((outcome, session.schemes(), inputs))
}

fn read_sequence(session: &Session, names: &[(Method, String)]) -> Result<Outcome> {
    let listing = session.listing;
    let mut all = (0..listing.count()).flat_map(|it| listing.routes(it)).collect_vec();
    session.describe(names.iter().filter_map(|(method, path)| {
        let is_it = |it: &Route| it.method == *method && it.path() == *path;
        all.iter().position(is_it).map(|position| all.swap_remove(position))
    }))
}

/// The imports that led to no file. One that has cost the document nothing is no lack, so a fresh
/// checkout still gives the bytes of an installed one.
fn missing_imports(
    files: &Files,
    packages: &Packages,
    report: &Report,
    unfetched: &[Lack],
) -> Vec<Lack> {
    let lack = |FailedImport { folder, specifier, package }| {
        let is_declared =
            |it| Manifest::read(it).ok().flatten().is_some_and(|it| it.range(package).is_some());
        if unfetched.iter().any(|it| it.input == Input::MedusaPackage(package.into())) {
            return None;
        }
        let is_own = specifier.starts_with('#') || !files.meanings(folder, specifier).is_empty();
        Some(match folder.ancestors().any(is_declared) {
            true => Lack {
                input: Input::Package(package.into()),
                cause: packages.failure(package).unwrap_or_else(|| {
                    format!("the package `{package}` is not installed, or not built")
                }),
            },
            false if !is_own => return None,
            false => Lack {
                input: Input::Package(specifier.into()),
                cause: format!("the import of `{specifier}` leads to no file"),
            },
        })
    };
    let failed = files.failed_imports().into_iter();
    failed
        .filter(|it| report.missing.contains(it.specifier))
        .filter_map(lack)
        .sorted()
        .dedup()
        .collect()
}
