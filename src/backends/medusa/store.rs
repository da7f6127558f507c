//! Lists a store's routes, one path pattern at a time.

use std::cell::OnceCell;
use std::sync::OnceLock;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::config::Config;
use super::layers::{self, Layers};
use super::router::{Files, Router};
use super::{Medusa, additions, installed};
use crate::api::Origin;
use crate::diagnostic::{Code, Input, Lack};
use crate::digest::Digest;
use crate::http::{Findings, Inputs, Listing, Route};
use crate::typescript::{Additions, Evaluator};

/// Where a store's files lie. The first evaluator of a run finds that for all.
pub struct Layout {
    pub(super) layers: Layers,
    files: Files,
    /// The positions of the patterns that have something to describe. `GET /health` follows them.
    described: Vec<usize>,
    additions: OnceLock<Additions>,
}

impl Layout {
    /// It reads every file, so it is asked only once a fault is all but proved.
    pub(super) fn additions(&self, ev: &Evaluator) -> &Additions {
        self.additions.get_or_init(|| additions::of(ev.sources, &self.layers.found))
    }

    pub(super) fn has_every_plugin(&self, config: &Config) -> bool {
        self.layers.plugins.len() == config.plugins.len()
    }
}

pub struct Store<'r, 'a> {
    ev: &'r Evaluator<'a>,
    medusa: &'a Medusa<'a>,
    findings: &'r Findings,
    config: &'a Config<'a>,
    layout: &'a Layout,
    router: OnceCell<Router<'r, 'a>>,
}

impl<'r, 'a> Store<'r, 'a> {
    pub fn open(
        ev: &'r Evaluator<'a>,
        medusa: &'a Medusa<'a>,
        findings: &'r Findings,
    ) -> Result<Self> {
        let config = ev.alloc(Config::read(ev, medusa.project));
        let layout = match medusa.layout.get() {
            Some(known) => known,
            None => {
                let layers = layers::of(ev, medusa, config, findings);
                let files = Files::find(&layers.found, medusa.with_core)?;
                let described = files.routes.values();
                let described =
                    described.positions(|it| it.iter().any(|it| files.is_described(it)));
                let layout = Layout {
                    described: described.collect(),
                    layers,
                    files,
                    additions: OnceLock::new(),
                };
                medusa.layout.get_or_init(|| layout)
            }
        };
        if !layout.described.is_empty() {
            medusa.release.check_router()?;
        }
        let is_whole = config.at.is_some() && layout.has_every_plugin(config);
        medusa.entities.modules.open(&medusa.project.root, layout, config.modules, is_whole);
        Ok(Store { ev, medusa, findings, config, layout, router: OnceCell::new() })
    }

    fn router(&self) -> &Router<'r, 'a> {
        let Store { ev, medusa, config, layout, findings, .. } = *self;
        self.router.get_or_init(|| Router::new(ev, medusa, config, &layout.files, findings))
    }

    fn pattern(&self, group: usize) -> Option<&'a String> {
        let Layout { files, described, .. } = self.layout;
        Some(files.routes.get_index(*described.get(group)?)?.0)
    }

    fn missing_packages(&self) -> Result<Vec<Lack>> {
        let lacks = self.medusa.installed.packages.lacks();
        let medusa = Input::MedusaPackage(installed::MEDUSA.into());
        let Some(Lack { cause, .. }) = lacks.iter().find(|it| it.input == medusa).or(lacks.first())
        else {
            return Ok(lacks);
        };
        if self.medusa.with_core {
            bail!("{cause}");
        }
        let message = format!("Medusa's own types, validators and logins may be missing: {cause}");
        let remedy = "Install the project's packages, or run once with a network.";
        self.findings.warn_of_file(
            Code::Unresolved,
            &self.medusa.project.root.join("package.json"),
            message,
            remedy,
        );
        Ok(lacks)
    }
}

impl<'a> Listing<'a> for Store<'_, 'a> {
    fn count(&self) -> usize {
        self.layout.described.len() + usize::from(self.medusa.with_core)
    }

    fn routes(&self, group: usize) -> Vec<Route<'a>> {
        match self.pattern(group) {
            Some(pattern) => self.router().routes(pattern),
            None => self.router().health().into_iter().collect(),
        }
    }

    fn is_built_in(&self, group: usize) -> bool {
        let files = self.pattern(group).into_iter().flat_map(|it| &self.layout.files.routes[it]);
        files.into_iter().all(|it| it.layer.origin == Origin::Core)
    }

    fn setting(&self) -> Digest {
        let (Layout { layers, files, .. }, medusa) = (self.layout, self.medusa);
        Digest::of((
            (&layers.found, &layers.plugins, files.routes.as_slice(), &files.middlewares),
            self.config.at.map(|it| it.source.path),
            medusa.entities.modules.contents(),
            medusa.release.digest(),
        ))
    }

    fn likely_files(&self) -> Vec<(String, usize)> {
        self.layout.files.to_load(self.medusa.entities.modules.entry_files())
    }

    fn finish(&self, was_read: &dyn Fn(&str) -> bool) -> Result<Inputs> {
        self.router().report_idle_middlewares(was_read);
        self.ev.check()?;
        let Layers { plugins, lacks, .. } = &self.layout.layers;
        let lacks = [lacks.clone(), self.missing_packages()?].concat();
        Ok(Inputs { plugins: plugins.clone(), lacks })
    }
}
