//! Runs the scripts in `judges`, which ask the real validators and the real Medusa.

use std::path::Path;
use std::process::Command;

use serde::de::DeserializeOwned;

use crate::support::{Run, repository};

pub const FOLDER: &str = "tests/extraction/judges";

pub fn ask<T: DeserializeOwned>(script: &str, project: &Path) -> T {
    let mut node = Command::new("node");
    node.arg(repository(FOLDER).join(script)).arg(project).env("MEDUSA_DISABLE_TELEMETRY", "true");
    let run = Run::of(&mut node).exits(0);
    // Medusa may log before it.
    serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap()
}
