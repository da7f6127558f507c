//! What the user reads. Messages go to stderr, and data to stdout.

use std::fmt::{Display, Write as _};
use std::io::{ErrorKind, Write as _};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::Result;

use crate::diagnostic::{Diagnostic, Place, SourceError};
use crate::project;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// Writes to stdout. A reader that has had enough, such as `head`, is no fault.
pub fn data(text: &str) -> Result<()> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn say(text: impl Display) {
    anstream::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

pub fn error(error: &anyhow::Error) {
    say(format_args!("{ERROR}error{ERROR:#}: {}", printable(&format!("{error:#}"))));
}

pub fn note(text: impl Display) {
    say(format_args!("{NOTE}note{NOTE:#}: {}", printable(&text.to_string())));
}

/// Text from the user's files cannot steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// `src/api/route.ts:2:5`, relative to the project, or to the package that holds it.
pub fn place(place: &Place, root: &Path) -> String {
    format!("{}:{}:{}", file(&place.file, root), place.line, place.column)
}

pub fn file(file: &Path, root: &Path) -> String {
    let file = project::slashed(file.strip_prefix(root).unwrap_or(file));
    file.rsplit_once("node_modules/").map_or(file.as_str(), |(_, inside)| inside).to_owned()
}

/// Puts the place of a fault in the user's source in front of its message.
pub fn locate(error: anyhow::Error, root: &Path) -> anyhow::Error {
    match error.downcast_ref::<SourceError>().cloned() {
        Some(fault) => {
            let at = place(&fault.place, root);
            anyhow::Error::new(fault).context(at)
        }
        None => error,
    }
}

pub fn warnings(warnings: &[Diagnostic], root: &Path) {
    if !warnings.is_empty() {
        say(warnings_text(warnings, root));
    }
}

pub fn warnings_text(warnings: &[Diagnostic], root: &Path) -> String {
    let mut text = String::new();
    for Diagnostic { place: at, code, message, remedy } in warnings {
        let [at, message, remedy] =
            [&place(at, root), message, remedy].map(|it| it.replace(char::is_control, " "));
        writeln!(text, "{WARNING}warning[{code}]{WARNING:#}: {message}\n  at {at}\n  {remedy}")
            .ok();
    }
    text
}

/// A path from the working folder, where it lies below that.
pub fn nearby(file: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    printable(&file.strip_prefix(here).unwrap_or(file).to_string_lossy())
}
