//! The schema that Prisma's own settings name.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use oxc_resolver::PathUtil;

use crate::typescript::{Evaluator, Loc};

const CONFIGS: [&str; 2] = ["prisma.config", ".config/prisma"];
const ENDINGS: [&str; 6] = ["js", "ts", "mjs", "cjs", "mts", "cts"];

/// A file or a folder, and the file that names it. A configuration goes before `package.json`.
pub fn named_schema<'a>(ev: &Evaluator<'a>, package: &Path) -> Option<(Loc<'a>, PathBuf)> {
    let configs =
        CONFIGS.iter().cartesian_product(ENDINGS).map(|(name, end)| format!("{name}.{end}"));
    let mut files = configs.map(|name| package.join(name).to_string_lossy().into_owned());
    let in_config = files.find(|it| ev.exists(it)).and_then(|file| {
        let module = ev.module(&file);
        let schema = ev.text_field(ev.export(module, "default")?, "schema")?;
        Some((module.source, schema.to_owned()))
    });
    let (source, schema) = in_config.or_else(|| {
        let source = ev.source(package.join("package.json").to_str()?);
        let manifest: serde_json::Value = serde_json::from_str(source.text()).ok()?;
        Some((source, manifest["prisma"]["schema"].as_str()?.to_owned()))
    })?;
    Some((source.start(), source.folder().normalize_with(schema)))
}
