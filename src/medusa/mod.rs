//! Reads what a project serves into the plain model.

mod config;
mod findings;
mod framework;
mod layers;
mod operation;
mod packages;
mod pattern;
mod router;

use std::path::PathBuf;

use anyhow::{Result, bail};
use bumpalo::Bump;
use bumpalo_herd::Herd;

use self::config::Config;
use self::findings::Findings;
use self::framework::Framework;
use self::layers::Layers;
use self::operation::Reader;
use self::packages::Installed;
use self::router::Router;
use crate::api::Api;
use crate::diagnostic::{Diagnostic, Input, Lack};
use crate::project::{Packages, Project};
use crate::typescript::{Evaluator, Sources};
use crate::zod::Zod;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Include core's operations.
    pub core: bool,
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
    let zod = Zod::new(0, &installed);
    let framework = &Framework::new(1, &zod, &installed);
    let root = project.root.to_string_lossy();
    let ev = Evaluator::new(&arena, &sources, vec![&zod, &framework], &root);
    let findings = Findings::default();

    let config = Config::read(&ev, project);
    let Layers { found: layers, plugins, mut lacks } =
        layers::of(&ev, project, &config, &installed, &findings);
    let files = router::Files::find(&layers, options.core)?;
    framework.open_store(&project.root, &layers, config.modules);
    let needed = files.to_load(framework.module_files());
    let api = sources.while_loading(&needed, || {
        let router = Router::new(&ev, framework, &files, &findings);
        let mut reader = Reader::new(&ev, framework, &installed, &findings);
        router.routes().for_each(|route| reader.read(&route));
        router.report_idle_middlewares();
        reader.finish()
    });
    sources.check(&project.root)?;
    ev.check()?;
    let unfetched = packages.lacks();
    let medusa = Input::MedusaPackage(packages::MEDUSA.into());
    match unfetched.iter().find(|it| it.input == medusa).or(unfetched.first()) {
        Some(Lack { cause, .. }) if options.core => bail!("{cause}"),
        Some(Lack { cause, .. }) => findings.packages_missing(project, cause),
        None => {}
    }
    let diagnostics = findings.into_inner();
    lacks.extend(packages::missing_dependencies(&sources, &diagnostics, &unfetched));
    lacks.extend(unfetched);
    Ok(Extraction { api, diagnostics, files: sources.own_files(), plugins, lacks })
}
