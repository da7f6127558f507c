//! Lists a project's own source files.

use walkdir::{DirEntry, WalkDir};

const ENDINGS: [&str; 4] = [".ts", ".js", ".prisma", "tsconfig.json"];

/// Leaves out packages, hidden folders and `dist`.
pub fn own_files(folder: &str) -> Vec<String> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !matches!(&*name, "node_modules" | "dist")
    };
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_own).flatten();
    let paths = entries.filter_map(|it| it.into_path().into_os_string().into_string().ok());
    let mut files: Vec<_> =
        paths.filter(|it| ENDINGS.iter().any(|end| it.ends_with(end))).collect();
    files.sort_unstable();
    files
}
