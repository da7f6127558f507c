//! Every release that the project's lockfile lists, with its archive's hash.

use std::collections::HashMap;
use std::path::Path;

use regex::Regex;
use semver::Version;
use serde::Deserialize;

use super::lockfile;
use super::registry::Release;

#[derive(Default)]
pub struct Locked(HashMap<String, Vec<(Version, Option<String>)>>);

/// For managers other than npm: a name, a version, and perhaps a hash.
fn entry_of(manager: &str) -> Option<Regex> {
    let (name, version) = (r"(?<name>(?:@[\w.-]+/)?[\w.-]+)", r"(?<version>\d+\.\d+\.\d+[\w.+-]*)");
    let hash = r"(?<hash>sha\d+-[\w+/=]+)";
    let pattern = match manager {
        "yarn" => format!(
            r#"^"?{name}@.*\n  version:? "?{version}.*(?:\n  resolved .*\n  integrity .*?{hash}"?$)?"#
        ),
        "pnpm" => {
            format!(r#"^  ['"]?/?{name}[@/]{version}.*\n    resolution: \{{integrity: {hash}"#)
        }
        "bun" => format!(r#"^ +"[^"]+": \["{name}@{version}",(?:.*"{hash}"\])?"#),
        _ => return None,
    };
    let pattern = pattern.replace(r"\w", "[:word:]").replace(r"\d", "[0-9]");
    Some(Regex::new(&format!("(?m){pattern}")).expect("the pattern is valid"))
}

impl Locked {
    /// From the nearest folder that has a lockfile. One that cannot be read locks nothing.
    pub fn read(root: &Path) -> Locked {
        let mut locked = Locked::default();
        let files =
            super::within_repository(root).map(lockfile::in_folder).find(|it| !it.is_empty());
        for (file, manager) in files.unwrap_or_default() {
            let text = super::read_text(&file).unwrap_or_default().replace('\r', "");
            match entry_of(manager) {
                Some(entry) => entry.captures_iter(&text).for_each(|it| {
                    locked.add(
                        &it["name"],
                        &it["version"],
                        it.name("hash").map(|it| it.as_str().into()),
                    );
                }),
                None => locked.add_npms(&text),
            }
        }
        locked
    }

    fn add(&mut self, name: &str, version: &str, hash: Option<String>) {
        self.0.entry(name.into()).or_default().extend(version.parse().ok().map(|it| (it, hash)));
    }

    fn add_npms(&mut self, text: &str) {
        #[derive(Deserialize)]
        struct Entry {
            /// It is there where the package is installed under another name.
            name: Option<String>,
            version: Option<String>,
            integrity: Option<String>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Lock {
            packages: HashMap<String, Entry>,
            dependencies: HashMap<String, Entry>,
        }
        let Lock { packages, dependencies } = serde_json::from_str(text).unwrap_or_default();
        let installed = packages.into_iter().filter(|(place, _)| place.contains("node_modules/"));
        for (place, entry) in installed.chain(dependencies) {
            let name = entry.name.as_deref().or(place.rsplit("node_modules/").next());
            self.add(name.unwrap_or_default(), &entry.version.unwrap_or_default(), entry.integrity);
        }
    }

    pub fn versions(&self, name: &str) -> impl Iterator<Item = &Version> {
        self.0.get(name).into_iter().flatten().map(|(version, _)| version)
    }

    pub fn hash(&self, release: &Release) -> Option<&str> {
        let entries =
            self.0.get(&release.name)?.iter().filter(|(version, _)| *version == release.version);
        entries.filter_map(|(_, hash)| hash.as_deref()).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_managers_lockfile_gives_versions_and_hashes() {
        let files = [
            (
                "package-lock.json",
                r#"{"packages":{"":{"version":"9.0.0"},"node_modules/x/node_modules/@a/b":{"version":"1.2.3","integrity":"sha512-Q+/="}}}"#,
            ),
            (
                "yarn.lock",
                "\"@a/b@^1.0.0\", \"@a/b@^1.2\":\r\n  version \"1.2.3\"\r\n  resolved \"x\"\r\n  integrity sha512-Q+/=\r\n",
            ),
            (
                "pnpm-lock.yaml",
                "packages:\n\n  '@a/b@1.2.3':\n    resolution: {integrity: sha512-Q+/=}\n",
            ),
            (
                "pnpm-lock.yaml",
                "packages:\n\n  /@a/b@1.2.3(c@2.0.0):\n    resolution: {integrity: sha512-Q+/=}\n",
            ),
            (
                "bun.lock",
                "    \"@a/b\": [\"@a/b@1.2.3\", \"\", { \"os\": \"linux\" }, \"sha512-Q+/=\"],\n",
            ),
        ];
        let release = Release { name: "@a/b".into(), version: Version::new(1, 2, 3) };
        for (name, text) in files {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join(name), text).unwrap();
            assert_eq!(Locked::read(folder.path()).hash(&release), Some("sha512-Q+/="), "{text}");
        }
    }
}
