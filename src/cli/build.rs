//! From settings to a finished document in memory.

use std::mem::ManuallyDrop;
use std::panic::resume_unwind;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::Value as Json;
use walkdir::{DirEntry, WalkDir};

use super::base::{Choice, Loaded};
use super::config::{ProjectArgs, Settings};
use super::earlier::Earlier;
use super::printed::{Form, Printed, Shelf};
use super::report;
use super::spliced::{Spliced, splice};
use crate::api::{Api, Operation, Origin};
use crate::diagnostic::{Code, Diagnostic, Lack, Place, SourceError};
use crate::digest::Digest;
use crate::extract::{self, Extraction, Options};
use crate::openapi::{self, About, Stamp, hidden, overlay, prose};
use crate::pool::on_pool;
use crate::project::{self, Packages, Project};
use crate::search::{self, Record};
use crate::secrets;

/// With more operations, writing the document takes more memory than reading the routes has.
const LARGE_DOCUMENT: usize = 1000;

pub struct Built {
    /// OpenAPI 3.1.
    pub document: Json,
    pub stamp: Stamp,
    pub api: Api,
    /// Sorted, and without the silenced ones.
    pub warnings: Vec<Diagnostic>,
    /// The project's files that were read.
    pub files: Vec<PathBuf>,
    pub lacks: Vec<Lack>,
    /// The entries of `exclude` that match no route, each with whether it can mean none of the server.
    pub idle_exclusions: Vec<(String, bool)>,
}

/// A project that has been read, with all that its document is made of.
pub struct Draft {
    pub warnings: Vec<Diagnostic>,
    pub files: Vec<PathBuf>,
    pub api: Api,
    lacks: Vec<Lack>,
    about: About,
    loaded: Loaded,
    project: Project,
    reads_core: bool,
    /// No route has gone unread.
    is_whole: bool,
}

impl ProjectArgs {
    /// Its search records, and whether it is a Medusa project. It is for a process that is about to end.
    pub fn records(&self) -> Result<(Vec<Record>, bool)> {
        let settings = &self.settings()?;
        let draft = draft(settings, Earlier::None)?;
        on_pool(|| Self::records_of(draft, settings))
    }

    fn records_of(mut draft: Draft, settings: &Settings) -> Result<(Vec<Record>, bool)> {
        let form = Form::default();
        let is_medusa = draft.project.framework.is_medusa();
        let printed = match draft.shelf(settings, Earlier::None, form).map(|it| it.load()) {
            Some(Some(printed)) => printed,
            Some(None) if draft.can_be_spliced(settings, form) => draft.print_spliced(settings)?,
            _ => {
                let built = ManuallyDrop::new(draft.finish(settings, Earlier::None)?.checked()?);
                return Ok((search::records(&built.document), is_medusa));
            }
        };
        std::mem::forget(draft);
        Ok((serde_json::from_str(printed.records.leak())?, is_medusa))
    }
}

/// Frees a large value aside, as that takes as long as printing it.
pub fn discard(value: impl Send + 'static) {
    std::thread::Builder::new().spawn(|| drop(value)).ok();
}

/// Gives back what the evaluator has freed. That takes time, so it is for a large document or a
/// process that now waits.
pub fn release_memory() {
    rayon::spawn(|| mimalloc::collect(true));
}

/// Fails where the run lacks an input that `earlier` had.
pub fn build(settings: &Settings, earlier: Earlier) -> Result<Built> {
    build_past(settings, earlier)?.checked()
}

/// For an old revision, where a mistake in the configuration can no longer be fixed.
pub fn build_past(settings: &Settings, earlier: Earlier) -> Result<Built> {
    let draft = draft(settings, earlier)?;
    on_pool(|| complete(draft, settings, earlier))
}

fn complete(mut draft: Draft, settings: &Settings, earlier: Earlier) -> Result<Built> {
    let form = Form::default();
    let Some(shelf) = draft.shelf(settings, earlier, form) else {
        return draft.finish(settings, earlier);
    };
    let document = match shelf.load().and_then(|it| openapi::parse_printed(&it.document).ok()) {
        Some(document) => document,
        None if draft.can_be_spliced(settings, form) => draft.splice(settings)?.into_document()?,
        None => return draft.finish(settings, earlier),
    };
    let Draft { warnings, files, api, lacks, about, loaded, .. } = draft;
    discard(loaded);
    let (stamp, idle_exclusions) = (about.stamp, Vec::new());
    Ok(Built { document, stamp, api, warnings, files, lacks, idle_exclusions })
}

impl Built {
    /// Fails if an entry of `exclude` matches no route.
    pub fn checked(self) -> Result<Built> {
        let slips = self.idle_exclusions.iter().filter(|it| it.1).map(|it| &it.0).collect_vec();
        ensure!(
            slips.is_empty(),
            "`{}` under `exclude` matches no route; correct it, or take it out",
            slips.iter().join("`, `")
        );
        Ok(self)
    }
}

pub fn draft(settings: &Settings, earlier: Earlier) -> Result<Draft> {
    let mut project = Project::open(settings.root.clone())?;
    let config = &settings.config;
    project.entry.clone_from(&config.entry);
    project.stand_ins = settings.stand_ins()?;
    let is_medusa = project.framework.is_medusa();
    let version =
        is_medusa.then(|| project.medusa_version(config.medusa_version.clone())).transpose()?;
    let choice = if is_medusa {
        Choice::new(&config.base, earlier)?
    } else {
        Choice::without_medusa(&config.base)?
    };
    let packages = Packages::new(&project, version.clone(), settings.cache.clone());
    let (extraction, base) = std::thread::scope(|scope| {
        let base = scope.spawn(|| choice.load(settings, version.as_ref(), earlier));
        let options = Options {
            core: choice.reads_core(),
            default_fields: config.default_fields,
            cache: Some(settings.cache.clone()),
            sequence: None,
        };
        let extraction = packages.verified(|| extract(&project, &packages, &options));
        (extraction, base.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let Extraction { api, diagnostics: mut warnings, files, plugins, lacks, is_whole, port } =
        extraction?;
    let loaded = base?;
    let Loaded { kind, ref kept, .. } = loaded;

    let stamp = Stamp {
        prose: kept.as_ref().map(|it| it.version.clone()).filter(|it| Some(it) != version.as_ref()),
        backend: project.framework,
        ..Stamp::new(version.clone(), kind, &plugins, &lacks)
    };
    let port = port.unwrap_or(if is_medusa { 9000 } else { 3000 });
    let about = About {
        title: config.title.clone().unwrap_or_else(|| project.name.clone()),
        version: config.version.as_deref().or(project.version()).unwrap_or("0.0.0").to_owned(),
        description: config.description.clone(),
        servers: config.servers.clone().unwrap_or_else(|| vec![format!("http://localhost:{port}")]),
        stamp,
    };
    if !is_medusa && settings.start != settings.root {
        warnings.extend(unread_servers(settings));
    }
    warnings.retain(|warning| !settings.silenced.contains(&warning.code));
    // They quote the source.
    warnings.iter_mut().for_each(|it| it.message = secrets::mask(&it.message).into_owned());
    warnings.sort();
    warnings.dedup();
    drop(packages);
    let reads_core = choice.reads_core();
    Ok(Draft { warnings, files, api, lacks, about, loaded, project, reads_core, is_whole })
}

/// Warns of each server that lies beside the backend which was chosen, and is not read.
fn unread_servers(settings: &Settings) -> impl Iterator<Item = Diagnostic> {
    let chosen = project::relative(&settings.start, &settings.root);
    project::unread_servers(&settings.start).map(move |(folder, name)| Diagnostic {
        place: Place { file: folder.join("package.json"), line: 1, column: 1 },
        code: Code::UnknownRoute,
        message: format!(
            "this server uses {name}, which is not read yet, so only `{chosen}` is described"
        ),
        remedy: format!("If that is the backend that you mean, pass `{chosen}` as PROJECT."),
    })
}

impl Draft {
    /// Where its printed files are kept. Only core is worth that.
    pub fn shelf<'s>(
        &self,
        settings: &'s Settings,
        earlier: Earlier,
        form: Form,
    ) -> Option<Shelf<'s>> {
        let (config, loaded) = (&settings.config, &self.loaded);
        let prose = loaded.prose.as_ref().map_or(Some(None), |it| it.digest.map(Some))?;
        // What is kept is not compared with the earlier document.
        let is_doubtful = || loaded.note.is_some() || earlier.guard(&self.lacks, None).is_err();
        if !self.reads_core || is_doubtful() {
            return None;
        }
        let has_internal =
            !config.overlays.is_empty() || self.api.operations.iter().any(|it| it.internal);
        let selection = (&config.only, &config.exclude, config.internal && has_internal);
        let words = format!("{:?}", (&self.about, form));
        Some(Shelf::new(settings, Digest::of((self.api.digest()?, words, prose, selection))))
    }

    /// Whether a draft that has a shelf is printed as it is written, with nothing left out or changed.
    pub fn can_be_spliced(&self, settings: &Settings, form: Form) -> bool {
        let config = &settings.config;
        let stays = |it: &Operation| match &it.origin {
            Origin::Core => true,
            Origin::Plugin(name) if name == "core" => false,
            _ => config.internal || !it.internal,
        };
        form == Form::default()
            && config.overlays.is_empty()
            && config.only.is_empty()
            && config.exclude.is_empty()
            && self.api.operations.iter().all(stays)
    }

    fn splice(&mut self, settings: &Settings) -> Result<Spliced> {
        splice(&mut self.api, &self.about, self.loaded.prose.as_ref(), settings)
    }

    pub fn print_spliced(&mut self, settings: &Settings) -> Result<Printed> {
        self.splice(settings)?.print(&self.about.stamp)
    }

    pub fn finish(self, settings: &Settings, earlier: Earlier) -> Result<Built> {
        let Draft { warnings, files, mut api, lacks, about, project, .. } = self;
        let Loaded { base, prose, note, kept, .. } = self.loaded;
        if api.operations.len() > LARGE_DOCUMENT {
            release_memory();
        }
        let mut document = openapi::assemble(&mut api, base, &about);
        if let Some(prose) = prose {
            prose.lend_to(&mut document);
            discard(prose);
        }
        let tailored = tailor(&mut document, &api, settings, kept.as_ref().map(|it| &it.document));
        // First, as an overlay or `--only` that names a missing route would hide the cause.
        earlier.guard(&lacks, tailored.is_ok().then_some(&document))?;
        let (selection, stamp) = (settings.config.selection(), about.stamp);
        let idle = selection.idle_exclusions(&tailored?.all().collect_vec());
        let lacks_core = !idle.is_empty() && project.framework.is_medusa() && !self.reads_core;
        let packages = || Packages::new(&project, stamp.medusa.clone(), settings.cache.clone());
        let core = lacks_core.then(|| core_paths(&packages()));
        let core = core.iter().flatten().map(|path| ("*", path.as_str())).collect_vec();
        let beside_core = selection.idle_exclusions(&core);
        let judged = |rule: String| {
            let is_slip = self.is_whole && beside_core.contains(&rule);
            if !is_slip {
                report::note(format_args!(
                    "`{rule}` under `exclude` matches no route that was read"
                ));
            }
            (rule, is_slip)
        };
        let idle_exclusions = idle.into_iter().map(judged).collect();
        if let Some(note) = note {
            report::note(note);
        }
        Ok(Built { document, stamp, api, warnings, files, lacks, idle_exclusions })
    }
}

/// Applies the overlays, and leaves out what is not wanted and what is secret. `kept` is the
/// earlier document, where the prose is from there. Gives all routes, with those left out.
fn tailor(
    document: &mut Json,
    api: &Api,
    settings: &Settings,
    kept: Option<&Json>,
) -> Result<hidden::Routes> {
    let may_be_gone: fn(&str) -> bool =
        if kept.is_some() { prose::is_in_target } else { |_| false };
    let mut routes = hidden::Routes::of(api, document);
    for file in &settings.config.overlays {
        overlay::apply(file, document, may_be_gone)?;
        routes.note(document);
    }
    settings.config.selection().apply(std::slice::from_mut(document))?;
    routes.reserve(document);
    openapi::redact(document);
    if let Some(earlier) = kept.filter(|_| !settings.config.overlays.is_empty()) {
        prose::settle(document, earlier);
    }
    Ok(routes)
}

/// The paths that Medusa itself serves, by the folders of its routes.
fn core_paths(packages: &Packages) -> Vec<String> {
    let Some(api) = packages.of_medusa("@medusajs/medusa").map(|it| it.join("dist/api")) else {
        return Vec::new();
    };
    let files = WalkDir::new(&api).into_iter().flatten().filter(|it| it.file_name() == "route.js");
    let path =
        |file: DirEntry| Some(project::slashed(file.path().parent()?.strip_prefix(&api).ok()?));
    files.filter_map(path).map(|it| format!("/{it}")).collect()
}

fn extract(project: &Project, packages: &Packages, options: &Options) -> Result<Extraction> {
    extract::extract(project, packages, options).map_err(|error| {
        if options.core && !error.is::<SourceError>() && !packages.lacks().is_empty() {
            return anyhow!(
                "{error:#}\nInstall the project's packages, or leave core's routes out with --base none."
            );
        }
        report::locate(error, &project.root)
    })
}
