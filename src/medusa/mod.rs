//! Reads what a project serves into the plain model.

use std::path::PathBuf;

use crate::api::Api;
use crate::diagnostic::Diagnostic;
use crate::project::{Packages, Project};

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
}

pub fn extract(_: &Project, _: &Packages, _: &Options) -> anyhow::Result<Extraction> {
    anyhow::bail!("reading routes is not built yet")
}
