//! The format of `tests/cases`, which its README describes.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use super::{PACKAGE_JSON, Scratch, medusa_modules, repository};

/// The folder of a case's project, in its scratch folder.
pub const PROJECT: &str = "my store";

#[derive(Clone)]
pub struct Case {
    pub files: IndexMap<String, String>,
    expectation: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    #[serde(default)]
    pub operations: IndexMap<String, Option<Operation>>,
    #[serde(default)]
    pub exit: i32,
    #[serde(default)]
    pub stderr: Vec<String>,
    pub warns: Option<Vec<String>>,
    #[serde(default)]
    pub written: Vec<String>,
    #[serde(default)]
    pub never_written: Vec<String>,
    #[serde(default)]
    pub saved_on_windows: bool,
    #[serde(default)]
    pub run_in: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    pub body: Option<Content>,
    pub query: Option<Checks>,
    pub path: Option<Checks>,
    pub header: Option<Checks>,
    #[serde(default)]
    pub responses: IndexMap<String, Content>,
    pub login: Option<Login>,
    pub writes: Option<bool>,
    pub summary: Option<String>,
    /// An empty text stands for none.
    pub description: Option<String>,
}

#[derive(Debug, Deserialize)]
pub enum Login {
    #[serde(rename = "not public")]
    NotPublic,
    #[serde(rename = "not known")]
    NotKnown,
    #[serde(untagged)]
    Stated(bool),
}

impl Login {
    pub fn allows(&self, stated: Option<bool>) -> bool {
        match self {
            Login::NotPublic => stated != Some(false),
            Login::NotKnown => stated.is_none(),
            Login::Stated(is_needed) => stated == Some(*is_needed),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    IsListed(bool),
    Checked(Box<Checks>),
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    pub accepts: Vec<Value>,
    pub rejects: Vec<Value>,
    pub has: Vec<String>,
    pub lacks: Vec<String>,
    pub required: Vec<String>,
    pub optional: Vec<String>,
    pub media: Option<String>,
    pub evidence: Option<String>,
}

pub fn all() -> Vec<PathBuf> {
    let entries = WalkDir::new(repository("tests/cases")).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "txt")).collect()
}

impl Case {
    pub fn read(path: &Path) -> Case {
        let text = fs::read_to_string(path).unwrap();
        let heading = Regex::new(r"(?m)^-- (.+) --\n").unwrap();
        let names = heading.captures_iter(&text).map(|found| found[1].to_owned());
        let mut files: IndexMap<_, _> =
            names.zip(heading.split(&text).skip(1).map(String::from)).collect();
        let expectation = files.shift_remove("expect.yaml").unwrap_or_default();
        files.entry("package.json".into()).or_insert_with(|| PACKAGE_JSON.into());
        Case { files, expectation }
    }

    pub fn of(files: Vec<(String, String)>) -> Case {
        Case { files: files.into_iter().collect(), expectation: String::new() }
    }

    pub fn expectation(&self) -> Result<Expectation, serde_yaml::Error> {
        let mut yaml: serde_yaml::Value = serde_yaml::from_str(&self.expectation)?;
        yaml.apply_merge()?;
        serde_yaml::from_str(&serde_yaml::to_string(&yaml)?)
    }

    pub fn write(&self, as_on_windows: bool) -> Scratch {
        let scratch = Scratch::new();
        for (name, text) in &self.files {
            let text = if as_on_windows { &saved_on_windows(text) } else { text };
            scratch.write(&format!("{PROJECT}/{name}"), text);
        }
        // A level up, so that a case can bring packages of its own.
        std::os::unix::fs::symlink(medusa_modules(), scratch.path("node_modules")).unwrap();
        scratch
    }
}

pub fn saved_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}
