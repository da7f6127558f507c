//! Runs a backend's routes, and joins the results into the plain model.

use std::path::PathBuf;

use anyhow::Result;
use bumpalo::Bump;
use bumpalo_herd::Herd;
use itertools::Itertools;

use crate::api::{Api, Method};
use crate::backends::express::Express;
use crate::backends::hono::Hono;
use crate::backends::medusa::{self, Installed, Medusa};
use crate::backends::next::Next;
use crate::diagnostic::{Code, Diagnostic, Input, Lack};
use crate::http::web::Web;
use crate::http::{Backend, Findings, Inputs, Reader, Route, pattern};
use crate::libraries::drizzle::Drizzle;
use crate::libraries::form_parsers::FormParsers;
use crate::libraries::harmless::Harmless;
use crate::libraries::http_errors::HttpErrors;
use crate::libraries::multer::Multer;
use crate::libraries::prisma::Prisma;
use crate::libraries::rate_limit::RateLimit;
use crate::libraries::signatures::Signatures;
use crate::libraries::sql::{NoTables, Sql};
use crate::libraries::status_codes::StatusCodes;
use crate::libraries::zod::Zod;
use crate::project::{Framework, Manifest, Packages, Project};
use crate::typescript::{Evaluator, FailedImport, Library, Sources};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Include core's operations.
    pub core: bool,
    /// Describe replies as a call gets them that does not name `fields`.
    pub default_fields: bool,
    /// Read only these operations, in this order. A path has its parameters in braces.
    pub only: Option<Vec<(Method, String)>>,
}

pub struct Extraction {
    pub api: Api,
    pub diagnostics: Vec<Diagnostic>,
    /// Every file of the project that was read.
    pub files: Vec<PathBuf>,
    /// The listed plugins that were read.
    pub plugins: Vec<String>,
    pub lacks: Vec<Lack>,
}

pub fn extract(project: &Project, packages: &Packages, options: &Options) -> Result<Extraction> {
    let installed = Installed::new(project, packages);
    let (herd, arena) = (Herd::new(), Bump::new());
    let sources = Sources::new(&herd, &installed);
    let zod = Zod::new(&installed);
    let medusa = Medusa::new(project, &installed, options.core, options.default_fields);
    let (express, hono, next) = (Express::new(project), Hono::new(project), Next(project));
    let (backend, own): (&dyn Backend, Vec<&dyn Library>) = match project.framework {
        Framework::Medusa => (&medusa, vec![&medusa]),
        Framework::Express => (&express, vec![&express, &Harmless]),
        Framework::Hono => (&hono, vec![&hono, &Harmless, &Web]),
        Framework::Next => (&next, vec![&next, &Web]),
    };
    let is_medusa = project.framework.is_medusa();
    let sql = Sql(if is_medusa { medusa.tables() } else { &NoTables });
    let prisma = Prisma::default();
    let root = project.root.to_string_lossy();
    let mut libraries: Vec<&dyn Library> = vec![
        &zod,
        &sql,
        &prisma,
        &Drizzle,
        &Multer,
        &FormParsers,
        &HttpErrors,
        &RateLimit,
        &Signatures,
        &StatusCodes,
    ];
    libraries.extend(own);
    let ev = Evaluator::new(&arena, &sources, libraries, &root)
        .with_framework_types(is_medusa.then(|| medusa.types()));
    let findings = Findings::new(medusa::is_medusas);

    let mut reader = Reader::new(&ev, backend, &findings);
    let Inputs { plugins, mut lacks } = backend.read_routes(&ev, &findings, &mut |routes| {
        options.choose(&routes).into_iter().for_each(|route| reader.read(route));
    })?;
    ev.check()?;
    for at in prisma.faults() {
        let message = "this block does not parse, so the models of its file are not known";
        findings.warn(Code::Unresolved, at, message.into(), "Run `prisma validate`.");
    }
    let (mut api, diagnostics) = (reader.finish()?, findings.into_inner());
    api.drop_refused_samples();
    lacks.extend(missing_dependencies(&sources, packages, &diagnostics, &lacks));
    Ok(Extraction { api, diagnostics, files: sources.own_files(), plugins, lacks })
}

impl Options {
    fn choose<'r, 'a>(&self, routes: &'r [Route<'a>]) -> Vec<&'r Route<'a>> {
        let Some(only) = &self.only else { return routes.iter().collect() };
        let find = |(method, path): &(Method, String)| {
            routes
                .iter()
                .find(|it| it.method == *method && pattern::with_braces(it.pattern) == *path)
        };
        only.iter().filter_map(find).collect()
    }
}

/// The declared dependencies that an import did not find. One that no warning names has cost the
/// document nothing, so a fresh checkout still gives the bytes of an installed one.
fn missing_dependencies(
    sources: &Sources,
    packages: &Packages,
    warnings: &[Diagnostic],
    unfetched: &[Lack],
) -> Vec<Lack> {
    let lack = |import: FailedImport| {
        let FailedImport { folder, specifier, package } = import;
        let quoted = format!("`{specifier}`");
        let is_lacking = warnings.iter().any(|it| it.message.contains(&quoted))
            && unfetched.iter().all(|it| it.input != Input::MedusaPackage(package.into()))
            && folder.ancestors().any(|it| {
                Manifest::read(it).ok().flatten().is_some_and(|it| it.range(package).is_some())
            });
        is_lacking.then(|| Lack {
            input: Input::Package(package.into()),
            cause: packages.failure(package).unwrap_or_else(|| {
                format!("the package `{package}` is not installed, or not built")
            }),
        })
    };
    sources.failed_imports().into_iter().filter_map(lack).sorted().dedup().collect()
}
