//! Runs the binary on input that might make it hang, so that a hang fails and names its input.

use std::fs::File;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::support::{Run, Scratch};

/// No measure of speed: a debug build on a busy machine stays far below it.
const PATIENCE: Duration = Duration::from_secs(180);

/// Writes the project's document, without core, to `out`. A run that had to be ended has no code.
pub fn extract(scratch: &Scratch, project: &str) -> Run {
    let mut command = scratch.command();
    command.args([project, "--base", "none", "--offline", "--out", "out"]);
    let mut child = command.stderr(File::create(scratch.path("stderr")).unwrap()).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
        }
        sleep(Duration::from_millis(5));
    }
    let status = child.wait().unwrap();
    let stderr = format!("{}\n{status}", scratch.read("stderr"));
    Run { code: status.code(), stdout: String::new(), stderr }
}
