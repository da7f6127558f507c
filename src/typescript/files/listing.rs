//! Lists a project's own source files.

use walkdir::{DirEntry, WalkDir};

const ENDINGS: [&str; 8] =
    [".ts", ".js", ".mjs", ".cjs", ".prisma", ".sql", "tsconfig.json", "jsconfig.json"];

/// Leaves out packages, hidden folders and `dist`.
pub fn own_files(folder: &str) -> Vec<String> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !matches!(&*name, "node_modules" | "dist")
    };
    let below = |walk: WalkDir| walk.min_depth(1).into_iter().filter_entry(is_own).flatten();
    let entries = below(WalkDir::new(folder)).flat_map(|entry| {
        // A schema is often linked in from another package, and no import leads to it.
        let linked = entry.path_is_symlink().then(|| WalkDir::new(entry.path()).max_depth(3));
        let is_schema = |it: &DirEntry| it.path().extension().is_some_and(|it| it == "prisma");
        linked.into_iter().flat_map(below).filter(is_schema).chain([entry])
    });
    let paths = entries.filter_map(|it| it.into_path().into_os_string().into_string().ok());
    let mut files: Vec<_> =
        paths.filter(|it| ENDINGS.iter().any(|end| it.ends_with(end))).collect();
    files.sort_unstable();
    files
}

/// Whether a file below a folder is there only for tests.
pub fn is_test(path: &str, folder: &str) -> bool {
    let below = path.strip_prefix(folder).unwrap_or(path);
    let is_folder = |it| matches!(it, "test" | "tests" | "__tests__" | "__mocks__");
    below.contains(".test.") || below.contains(".spec.") || below.split(['/', '\\']).any(is_folder)
}
