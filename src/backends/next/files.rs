//! The files that are routes, and the path that each is served at.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

use crate::project::slashed;
use crate::typescript::Evaluator;

const ENDINGS: [&str; 5] = ["ts", "tsx", "js", "jsx", "mjs"];

pub struct File {
    pub path: String,
    pub pattern: String,
    pub catch_all: Option<String>,
    /// It belongs to the Pages Router.
    pub is_page: bool,
}

pub fn find(root: &Path) -> Vec<File> {
    // `src` counts only where the root has neither folder.
    let base = if ["app", "pages"].iter().any(|it| root.join(it).is_dir()) {
        root.into()
    } else {
        root.join("src")
    };
    let below = |top: &str, start: &str| {
        let top = base.join(top);
        let files = WalkDir::new(base.join(start))
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let files = files.filter(|it| {
            it.path().extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it))
        });
        files.filter_map(move |it| {
            let name = slashed(&it.path().strip_prefix(&top).ok()?.with_extension(""));
            Some((it.path().to_string_lossy().into_owned(), format!("/{name}")))
        })
    };
    let handlers = below("app", "app").filter_map(|(path, name)| {
        let folders = name.strip_suffix("/route").filter(|it| !it.contains("/_"))?;
        let is_shown =
            |it: &&str| !(it.starts_with('(') && it.ends_with(')') || it.starts_with('@'));
        Some(forms(
            &path,
            &folders.split('/').filter(is_shown).join("/").replace("%5F", "_"),
            false,
        ))
    });
    let pages = below("pages", "pages/api").filter(|(_, name)| !name.ends_with(".d"));
    let pages =
        pages.map(|(path, name)| forms(&path, name.strip_suffix("/index").unwrap_or(&name), true));
    handlers.chain(pages).flatten().collect()
}

/// An optional catch-all gives two.
fn forms(path: &str, name: &str, is_page: bool) -> Vec<File> {
    let parameter = |segment: &str| {
        let inner = segment.strip_prefix('[')?.strip_suffix(']')?.trim_matches(['[', ']', '.']);
        Some(inner.replace(|it| !crate::http::pattern::is_word(it), "_"))
    };
    let pattern = name
        .split('/')
        .map(|it| parameter(it).map_or(it.to_owned(), |it| format!(":{it}")))
        .join("/");
    let (folder, last) = name.rsplit_once('/').unwrap_or_default();
    let catch_all = parameter(last).filter(|_| last.contains("..."));
    let pattern = if pattern.is_empty() { "/".into() } else { pattern };
    let without = last.starts_with("[[").then(|| forms(path, folder, is_page));
    without
        .into_iter()
        .flatten()
        .chain([File { path: path.into(), pattern, catch_all, is_page }])
        .collect()
}

/// The first file of this name, with any of the endings.
pub fn with_any_ending(folder: &Path, name: &str) -> Option<String> {
    let file =
        ENDINGS.iter().map(|it| folder.join(format!("{name}.{it}"))).find(|it| it.is_file())?;
    Some(file.to_string_lossy().into_owned())
}

/// `basePath`. Plugins that are not read wrap the configuration, so its text may have to tell.
pub fn base_path<'a>(ev: &Evaluator<'a>, root: &Path) -> &'a str {
    static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^[ \t]{0,4}basePath:\s*["'](/[^"']*)["']"#).expect("it is valid")
    });
    let Some(file) = with_any_ending(root, "next.config") else { return "" };
    let evaluated =
        ev.export(ev.module(&file), "default").and_then(|it| ev.text_field(it, "basePath"));
    let written = || {
        Some(ev.alloc_str(&WRITTEN.captures(&crate::project::read_text(file.as_ref()).ok()?)?[1]))
    };
    evaluated.or_else(written).unwrap_or_default()
}
