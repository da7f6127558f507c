//! The files that are routes, and the path that each is served at.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use crate::http::pattern::{Span, Token, is_word, sample, spelled};
use crate::project::{is_editors_lock, slashed};

const ENDINGS: [&str; 6] = ["ts", "tsx", "js", "jsx", "mjs", "mts"];

pub struct File {
    pub path: String,
    pub pattern: String,
    pub catch_all: Option<String>,
    /// It belongs to the Pages Router.
    pub is_page: bool,
}

/// The folder that holds `app` and `pages`. `src` counts only where the root has neither.
pub fn base(root: &Path) -> PathBuf {
    if ["app", "pages"].iter().any(|it| root.join(it).is_dir()) {
        root.into()
    } else {
        root.join("src")
    }
}

/// The files below `start` that `is_route` takes, each with its name from `top` on, less its ending.
fn below(top: &Path, start: &Path, is_route: fn(&str) -> bool) -> Result<Vec<(String, String)>> {
    let name = |path: &Path| format!("/{}", slashed(path.strip_prefix(top).unwrap_or(path)));
    let route = |path: &Path| {
        let is_code = path.extension().is_some_and(|own| ENDINGS.iter().any(|it| own == *it));
        is_code.then(|| name(&path.with_extension(""))).filter(|it| is_route(it))
    };
    // Only its name tells what a broken link stands for.
    let may_hold_routes = |path: &Path| match path.extension().and_then(|it| it.to_str()) {
        Some(ending) if path.is_symlink() && ending.chars().all(|it| it.is_ascii_alphabetic()) => {
            route(path).is_some() && !is_editors_lock(path)
        }
        _ => is_route(&format!("{}/route", name(path))),
    };
    let walk = start.symlink_metadata().is_ok().then(|| WalkDir::new(start).follow_links(true));
    let mut files = Vec::new();
    for entry in walk.into_iter().flat_map(WalkDir::sort_by_file_name) {
        match entry {
            Ok(it) => files
                .extend(route(it.path()).map(|name| (it.path().to_string_lossy().into(), name))),
            Err(error) => match error.path() {
                Some(path) if !may_hold_routes(path) => {}
                Some(link) if link.is_symlink() && !link.exists() => bail!(
                    "cannot list the routes in {}: the link {} leads nowhere; correct or remove it",
                    start.display(),
                    link.display()
                ),
                _ => bail!("cannot list the routes in {}: {error}", start.display()),
            },
        }
    }
    Ok(files)
}

pub fn find(root: &Path) -> Result<Vec<File>> {
    let [app, pages] = ["app", "pages"].map(|it| base(root).join(it));
    let handlers = below(&app, &app, |it| it.ends_with("/route") && !it.contains("/_"))?;
    let handlers = handlers.iter().map(|(path, name)| {
        let is_shown =
            |it: &&str| !(it.starts_with('(') && it.ends_with(')') || it.starts_with('@'));
        let mut folders = name.split('/').dropping_back(1).filter(is_shown);
        forms(path, &folders.join("/").replace("%5F", "_"), false)
    });
    let pages = below(&pages, &pages.join("api"), |it| !it.ends_with(".d"))?.into_iter();
    let pages =
        pages.map(|(path, name)| forms(&path, name.strip_suffix("/index").unwrap_or(&name), true));
    let mut files = handlers.chain(pages).flatten().collect_vec();
    lengthen_catch_alls(&mut files);
    Ok(files)
}

/// A file such as `[id]` takes every path of its length, so a catch-all beside it gets only longer ones.
fn lengthen_catch_alls(files: &mut [File]) {
    let plain = files.iter().filter(|it| it.catch_all.is_none());
    let taken: FxHashSet<_> = plain.map(|it| sample(&it.pattern)).collect();
    for File { pattern, catch_all, .. } in files {
        let Some(name) = catch_all else { continue };
        for count in 1.. {
            let Some((folder, last)) =
                pattern.rsplit_once('/').filter(|_| taken.contains(&sample(pattern)))
            else {
                break;
            };
            *pattern = format!("{folder}/:{name}_{count}/{last}");
        }
    }
}

/// An optional catch-all gives two.
fn forms(path: &str, name: &str, is_page: bool) -> Vec<File> {
    let parameter = |segment: &str| {
        let inner = segment.strip_prefix('[')?.strip_suffix(']')?.trim_matches(['[', ']', '.']);
        Some(inner.replace(|it| !is_word(it), "_"))
    };
    let segment = |text| match parameter(text) {
        Some(name) => spelled(&[Token::Parameter(&name, Span::Segment, None)]),
        None => spelled(&[Token::Text(text)]),
    };
    let pattern =
        format!("/{}", name.split('/').filter(|it| !it.is_empty()).map(segment).join("/"));
    let (folder, last) = name.rsplit_once('/').unwrap_or_default();
    let catch_all = parameter(last).filter(|_| last.contains("..."));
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
