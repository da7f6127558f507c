//! What the test binaries share: the real binary, scratch projects and Node packages.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod case_file;
pub mod document;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_oas-extract");

pub const PACKAGE_JSON: &str = r#"{
  "name": "shop",
  "dependencies": { "@medusajs/medusa": "2.23.1", "@medusajs/framework": "2.23.1" }
}"#;

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, with a cache that the tests share and that is not the user's.
pub fn oas_extract() -> Command {
    let mut command = Command::new(BINARY);
    command.env("OAS_EXTRACT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    command.env("NO_COLOR", "1").env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
    command
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Run {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }
}

/// The `node_modules` of a folder in this repository, installed from its lockfile on first use.
pub fn node_modules(folder: &str) -> PathBuf {
    let project = repository(folder);
    let modules = project.join("node_modules");
    let lock = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder.replace('/', "-") + ".lock");
    let lock = File::create(lock).unwrap();
    lock.lock().unwrap();

    // npm writes this file last, so it marks a whole install.
    let modified = |file: PathBuf| file.metadata().and_then(|it| it.modified()).ok();
    let is_current =
        modified(modules.join(".package-lock.json")) >= modified(project.join("package-lock.json"));
    // A linked folder is somebody's own install.
    if !modules.is_symlink() && !is_current {
        let flags = ["--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
        Run::of(Command::new("npm").arg("ci").args(flags).current_dir(&project)).exits(0);
    }
    modules
}

/// A `node_modules` with Medusa's packages, zod and TypeScript.
pub fn medusa_modules() -> PathBuf {
    node_modules("fixtures/demo-store")
}

/// The files below a folder by their relative paths, without the entries that `is_wanted` refuses.
pub fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Vec<u8>)> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let name = |file: &Path| file.strip_prefix(folder).unwrap().to_string_lossy().into_owned();
    files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
}

/// A folder that goes away with this value.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// A Medusa project of these files, with Medusa's packages installed.
    pub fn store(files: &[(&str, &str)]) -> Scratch {
        let store = Scratch::new();
        store.write("package.json", PACKAGE_JSON);
        files.iter().for_each(|(name, text)| store.write(name, text));
        std::os::unix::fs::symlink(medusa_modules(), store.path("node_modules")).unwrap();
        store
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let file = self.path(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    /// Copies the files of a folder, without the entries whose names `is_wanted` refuses.
    pub fn copy(&self, from: &Path, to: &str, is_wanted: impl Fn(&str) -> bool) {
        for (name, content) in files_in(from, is_wanted) {
            self.write(&format!("{to}/{name}"), content);
        }
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary, set to run in this folder.
    pub fn command(&self) -> Command {
        let mut command = oas_extract();
        command.current_dir(self.0.path());
        command
    }

    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Run {
        Run::of(self.command().args(args))
    }
}

/// The seeds of a property test: a quick number of them, or `SEEDS=100..5000` for a long run.
pub fn seeds(quick: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..quick };
    let (first, end) = range.split_once("..").expect("SEEDS is a range, such as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}
