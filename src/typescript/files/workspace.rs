//! Finds the file that an import of a workspace package means. Its manifest often names the output
//! of a build that is stale or has not run, so the resolver alone cannot follow it.

use std::path::{Path, PathBuf};

use oxc_resolver::{PathUtil, TsConfig};
use serde_json::Value as Json;

/// Folders in which a build keeps one module format apart from the others.
const FORMAT_FOLDERS: [&str; 5] = ["cjs", "commonjs", "esm", "es", "types"];
const BUILT_ENDINGS: [&str; 6] = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs"];

pub struct WorkspacePackage<'a> {
    pub folder: &'a Path,
    pub manifest: &'a Json,
    pub tsconfig: Option<&'a TsConfig>,
    /// Where builds put their output, unless the tsconfig says so itself.
    pub usual_outputs: &'a [&'a str],
}

impl WorkspacePackage<'_> {
    /// The paths that `subpath` may mean, the best first. The endings may be left off.
    pub fn candidates(
        &self,
        subpath: &str,
        conditions: &[String],
        fields: &[String],
    ) -> Vec<PathBuf> {
        let mut named = exported(&self.manifest["exports"], subpath, conditions);
        let guessed = match subpath {
            "" => {
                named.extend(
                    fields.iter().filter_map(|it| Some(self.manifest[it].as_str()?.into())),
                );
                vec!["index".into(), "src/index".into()]
            }
            _ if named.is_empty() => vec![subpath.into(), format!("src/{subpath}")],
            _ => Vec::new(),
        };
        let mut candidates = Vec::new();
        for target in named.iter().chain(&guessed) {
            let file = self.folder.normalize_with(target);
            let unbuilt = || self.absent_top_folder(&file).filter(|_| named.contains(target));
            let output = self.output_folder(&file).or_else(unbuilt);
            if let Some(inside) = output.and_then(|it| file.strip_prefix(it).ok()) {
                candidates.extend(self.sources_of(inside));
            }
            candidates.push(file);
        }
        candidates
    }

    /// What a file at this path inside the build's output may have been built from.
    fn sources_of(&self, inside: &Path) -> Vec<PathBuf> {
        let without_format = FORMAT_FOLDERS.iter().find_map(|it| inside.strip_prefix(it).ok());
        let included = self.tsconfig.and_then(|it| it.include.as_ref()).into_iter().flatten();
        let is_fixed = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains('*');
        let roots: Vec<_> = included
            .map(|pattern| {
                self.folder.join(pattern.iter().take_while(is_fixed).collect::<PathBuf>())
            })
            .chain([self.folder.join("src"), self.folder.to_owned()])
            .collect();
        let in_roots = |inside: &Path| {
            let name = inside.to_string_lossy();
            let stem = BUILT_ENDINGS.iter().find_map(|it| name.strip_suffix(it)).unwrap_or(&name);
            // The package's own folder would lead back to its `main`.
            let stem = if stem.is_empty() { "index" } else { stem };
            roots.iter().map(|root| root.join(stem)).collect::<Vec<_>>()
        };
        [inside].into_iter().chain(without_format).flat_map(in_roots).collect()
    }

    /// The folder of build output that holds `file`.
    fn output_folder(&self, file: &Path) -> Option<PathBuf> {
        let options = self.tsconfig.map(|it| &it.compiler_options);
        let configured = options.into_iter().flat_map(|it| [&it.declaration_dir, &it.out_dir]);
        let usual = self.usual_outputs.iter().map(|name| self.folder.join(name));
        configured.flatten().cloned().chain(usual).find(|folder| file.starts_with(folder))
    }

    /// A folder that the manifest points into, and that is not there, is one that a build makes.
    fn absent_top_folder(&self, file: &Path) -> Option<PathBuf> {
        let top = self.folder.join(file.strip_prefix(self.folder).ok()?.iter().next()?);
        (top != file && !top.exists()).then_some(top)
    }
}

/// The targets that `exports` has for a subpath, matched as Node does: an exact key, else the
/// pattern with the longest start.
fn exported(exports: &Json, subpath: &str, conditions: &[String]) -> Vec<String> {
    let by_subpath = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.')));
    let Some(map) = by_subpath else {
        return if subpath.is_empty() { targets(exports, "", conditions) } else { Vec::new() };
    };
    let wanted = if subpath.is_empty() { ".".into() } else { format!("./{subpath}") };
    let patterns = map.iter().filter_map(|(key, entry)| {
        let (start, end) = key.split_once('*')?;
        let star = wanted.strip_prefix(start)?.strip_suffix(end)?;
        Some(((start.len(), key.len()), entry, star))
    });
    let best = || patterns.max_by_key(|(rank, ..)| *rank).map(|(_, entry, star)| (entry, star));
    let found = map.get(&wanted).map(|entry| (entry, "")).or_else(best);
    found.map(|(entry, star)| targets(entry, star, conditions)).unwrap_or_default()
}

fn targets(entry: &Json, star: &str, conditions: &[String]) -> Vec<String> {
    let within = |entry| targets(entry, star, conditions);
    match entry {
        Json::String(target) => vec![target.replace('*', star)],
        Json::Array(fallbacks) => fallbacks.iter().flat_map(within).collect(),
        Json::Object(cases) => cases
            .iter()
            .filter(|(condition, _)| *condition == "default" || conditions.contains(condition))
            .flat_map(|(_, entry)| within(entry))
            .collect(),
        _ => Vec::new(),
    }
}
