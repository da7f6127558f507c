//! Downloads packages with the user's own npm, which knows their registry and proxy.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use semver::Version;
use serde_json::Value as Json;
use tempfile::TempDir;

/// Archives in a folder that goes away with this value.
pub struct Archives {
    folder: TempDir,
}

impl Archives {
    pub fn of(&self, name: &str, version: &Version) -> PathBuf {
        let flat = name.trim_start_matches('@').replace('/', "-");
        self.folder.path().join(format!("{flat}-{version}.tgz"))
    }
}

/// Gets all of `names`, or gives `None` where the registry lacks any one of them.
pub fn pack(names: &[&str], version: &Version) -> Result<Option<Archives>> {
    // In a folder of its own, npm reads none of the project's settings or scripts.
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("package.json"), "{}")?;
    let output = command(folder.path())
        .args(names.iter().map(|name| format!("{name}@{version}")))
        .output()
        .context("cannot run npm; install Node.js")?;
    if output.status.success() {
        return Ok(Some(Archives { folder }));
    }
    let report: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    match report["error"]["code"].as_str() {
        Some("E404" | "ETARGET") => Ok(None),
        // npm's own text may quote a registry address with a token in it.
        Some(code) => bail!("`npm pack` failed with {code}"),
        None => bail!("`npm pack` failed ({})", output.status),
    }
}

fn command(folder: &Path) -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(folder).stdin(Stdio::null());
    npm.args(["pack", "--ignore-scripts", "--json", "--no-update-notifier", "--no-dry-run"]);
    npm.args(["--pack-destination=.", "--fetch-timeout=60000"]);
    // By default npm waits for over a minute before it gives up on a registry.
    npm.args(["--fetch-retry-mintimeout=300", "--fetch-retry-maxtimeout=2000"]);
    npm
}
