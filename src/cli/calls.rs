//! `oas-extract calls`: the faults between a backend and the code that calls it.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::config::Settings;
use super::earlier::Earlier;
use super::{Outcome, ProjectArgs, build, github, report};
use crate::api::Api;
use crate::calls::{self, Backend, Found, Review, print::Page};
use crate::diagnostic::{Place, SourceError};
use crate::project::{self, Framework, Project};
use crate::secrets;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also list the project's own routes that have no caller in sight
    #[arg(long)]
    unused: bool,
    /// Also list the calls whose route is not known
    #[arg(long)]
    unresolved: bool,
    /// Look for calls only in this folder; may be repeated [default: the repository]
    #[arg(long, value_name = "DIR")]
    callers: Vec<PathBuf>,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    /// Annotations, and a table in the job summary
    Github,
}

/// The calls around a backend.
pub struct Callers {
    project: Project,
    found: Found,
}

impl Callers {
    /// Finds those in the folders, or else in the repository, while `work` reads the backend.
    pub fn beside<T>(
        settings: &Settings,
        folders: &[PathBuf],
        work: impl FnOnce() -> Result<T>,
    ) -> Result<(Callers, T)> {
        let find = || {
            let project = Project::open(settings.root.clone())?;
            let open = |it: &PathBuf| {
                let folder = dunce::canonicalize(it).ok().filter(|it| it.is_dir());
                folder.with_context(|| format!("cannot open the folder {}", it.display()))
            };
            let folders = match folders {
                [] => vec![calls::folder_around(&settings.start, &settings.root)],
                _ => folders.iter().map(open).collect::<Result<_>>()?,
            };
            anyhow::Ok(Callers { found: calls::find(&project, &folders), project })
        };
        std::thread::scope(|scope| {
            let callers = scope.spawn(find);
            let result = work();
            let callers = callers.join().unwrap_or_else(|it| resume_unwind(it));
            result.and_then(|result| Ok((callers?, result)))
        })
    }

    /// `files` are those that the extraction of `api` has read.
    pub fn review<'a>(&'a self, api: &'a Api, files: &'a [PathBuf]) -> Review<'a> {
        let Project { root, framework, .. } = &self.project;
        // The pages of Next.js share files with its routes, and a store's are left out anyway.
        let files =
            if matches!(framework, Framework::Medusa | Framework::Next) { &[] } else { files };
        calls::review(
            &self.found.calls,
            &Backend { api, root, is_medusa: framework.is_medusa(), files },
        )
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut settings = args.project.settings()?;
    if Project::open(settings.root.clone())?.framework.is_medusa() {
        ensure!(
            args.project.base.iter().all(|it| it == "auto" || it == "package"),
            "calls are held against the code of core's routes, so --base can only be `package`"
        );
        settings.config.base = vec!["package".into()];
    }
    let (callers, draft) =
        Callers::beside(&settings, &args.callers, || build::draft(&settings, Earlier::None))?;
    for SourceError { place, message } in &callers.found.broken {
        let file = file(place, &settings.start);
        report::note(format_args!("{file}:{}: {message}; its calls are not checked", place.line));
    }
    let mut review = callers.review(&draft.api, &draft.files);
    for finding in review.findings.iter_mut().chain(&mut review.unconfirmed) {
        finding.message = secrets::mask(&finding.message).into_owned();
    }
    let page = Page {
        review: &review,
        unused: args.unused.then(|| review.unused(&draft.api)),
        lists_unresolved: args.unresolved,
        file: &|place| file(place, &settings.start),
    };
    match args.format {
        Format::Text => report::data(&report::printable(&page.text()))?,
        Format::Markdown => report::data(&page.markdown())?,
        Format::Json => report::data(&format!("{:#}\n", page.json()))?,
        Format::Github => github::calls(&page)?,
    }
    let fails = review.findings.iter().any(|it| it.kind.fails());
    std::mem::forget(draft);
    Ok(if fails { Outcome::Finding } else { Outcome::Success })
}

/// Relative to a folder, or to the package that holds it.
pub fn file(place: &Place, folder: &Path) -> String {
    let file = project::relative(folder, &place.file);
    file.rsplit_once("node_modules/").map_or(file.as_str(), |(_, inside)| inside).into()
}
