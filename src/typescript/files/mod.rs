//! Finds, reads and parses files, each once, on any thread.

mod ahead;
mod changes;
mod listing;
mod remarks;
mod resolve;
mod shared;
mod source;
mod surface;
mod text;
mod texts;
mod workspace;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::changes::Changes;
pub use self::listing::is_test;
pub use self::remarks::Remark;
pub use self::resolve::{
    Compilation, Flavour, PackageFolder, Packages, Reading, import_folder, is_installed,
    is_relative, package_of, split_package,
};
pub use self::shared::{FailedImport, Files};
pub use self::source::{Loc, STAND_IN_FOLDER, Source, Spot, stand_in_path, stand_in_specifier};
pub use self::surface::Surface;

/// The [`Files`] of a run, as an evaluator sees them whose arena ends sooner than theirs.
pub trait Sources: Sync {
    fn load(&self, path: &str) -> &Source<'_>;

    /// The text of a file that may not be worth a parse. It is empty where the file cannot be read.
    fn text(&self, path: &str) -> Cow<'_, str>;

    /// The types that need no import.
    fn prelude(&self) -> &Source<'_>;

    /// The file that a specifier names from a folder.
    fn resolve(&self, folder: &str, specifier: &str, flavour: Flavour) -> Option<&str>;

    /// Whether a specifier means a file of the project or its workspace. Nothing is fetched to tell.
    fn is_own(&self, folder: &Path, specifier: &str) -> bool;

    /// The paths that a relative or aliased specifier stands for, whether or not they exist.
    fn meanings(&self, folder: &Path, specifier: &str) -> Vec<PathBuf>;

    /// What tsconfig says for a folder.
    fn compilation(&self, folder: &Path) -> Compilation;

    /// See [`Packages::scope`].
    fn scope<'f>(&self, folder: &'f Path) -> &'f Path;

    fn reading(&self, path: &str) -> Reading;

    /// What a file exports. Where tsc wrote it, that shows without a parse.
    fn surface(&self, path: &str) -> Arc<Surface<'_>>;

    /// Whether tsc wrote a file's package, whose imports of paths then always lead to the same files.
    fn is_tsc_output(&self, path: &str) -> bool;

    /// The project's source files below a folder that end so, in a fixed order.
    fn listing(&self, folder: &str, ending: &str) -> Vec<String>;

    /// What the files below a folder may change of what they import.
    fn changed_names(&self, folder: &str) -> Arc<[Changes]>;

    /// The strings of the code below a folder that match a pattern, and its files of SQL that do.
    fn texts_with(&self, folder: &str, pattern: &str) -> Arc<[String]>;
}

/// One look at the disk during evaluation. A cached result is valid while each gives the same answer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Probe<Text = String> {
    File(Text),
    Exists(Text),
    /// A folder and a specifier.
    Import(Text, Text, Flavour),
    /// A folder and an ending.
    Listing(Text, Text),
    Changes(Text),
    /// A folder and a pattern.
    Texts(Text, Text),
}

impl Probe<&str> {
    pub fn owned(&self) -> Probe {
        match *self {
            Probe::File(path) => Probe::File(path.into()),
            Probe::Import(folder, name, flavour) => {
                Probe::Import(folder.into(), name.into(), flavour)
            }
            Probe::Exists(path) => Probe::Exists(path.into()),
            Probe::Listing(folder, ending) => Probe::Listing(folder.into(), ending.into()),
            Probe::Texts(folder, pattern) => Probe::Texts(folder.into(), pattern.into()),
            Probe::Changes(folder) => Probe::Changes(folder.into()),
        }
    }
}
