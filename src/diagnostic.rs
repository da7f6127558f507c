//! Findings with a code, a place and a remedy.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A position in a source file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// An absolute path. Whoever prints it makes it relative.
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of warning. Its name is stable, and heads a section of `docs/warnings.md`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Code { $($(#[$doc])* $variant,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }
        }
    };
}

codes! {
    /// A type or value that a schema needs could not be evaluated, so that part stays open.
    Unresolved = "unresolved",
    /// A middleware entry could not be evaluated, so a validator or login may be missing.
    UnknownMiddleware = "unknown-middleware",
    /// A route's path, or a whole server, could not be evaluated, so routes are missing.
    UnknownRoute = "unknown-route",
    /// A validator's matcher covers no route.
    UnmatchedValidator = "unmatched-validator",
    /// Middlewares lie in a file that Medusa never loads.
    UnloadedMiddlewares = "unloaded-middlewares",
    /// A route never runs, because another answers first.
    ShadowedRoute = "shadowed-route",
    /// A request's type argument contradicts its validator.
    RequestMismatch = "request-mismatch",
    /// A response's type argument contradicts what the handler sends.
    ResponseMismatch = "response-mismatch",
    /// A handler reads `req.validatedBody`, which no validator fills.
    MissingValidator = "missing-validator",
    /// No request to a route can succeed, by a fault of its own code.
    AlwaysFails = "always-fails",
    /// A route under `/admin` needs no login.
    OpenAdminRoute = "open-admin-route",
    /// A configured plugin is not installed, or not built.
    MissingPlugin = "missing-plugin",
    /// Whether a plugin is loaded hangs on something that only the running store knows.
    ConditionalPlugin = "conditional-plugin",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Code::ALL.iter().copied().find(|code| code.name() == name);
        known.ok_or_else(|| {
            let names: Vec<_> = Code::ALL.iter().map(|code| code.name()).collect();
            format!("unknown warning `{name}`; the codes are {}", names.join(", "))
        })
    }
}

/// A warning. It never stops a run, but `--strict` fails on it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub place: Place,
    pub code: Code,
    /// The cause, in one line.
    pub message: String,
    /// What to do about it, in one line.
    pub remedy: String,
}

impl Diagnostic {
    /// The message without its count of operations.
    pub fn cause(&self) -> &str {
        let is_count = |it: &str| it.ends_with(" operation)") || it.ends_with(" operations)");
        self.message.rsplit_once(" (").filter(|it| is_count(it.1)).map_or(&self.message, |it| it.0)
    }
}

/// A fault in the user's source that stops the run, such as a route that does not parse.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SourceError {
    pub place: Place,
    pub message: String,
}

/// Something beside the project's own source that a document is made from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Plugin(String),
    MedusaPackage(String),
    /// Any other dependency, or a file that the project imports.
    Package(String),
}

/// An input that a run wanted, and went on without.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lack {
    pub input: Input,
    /// What is missing and why, in one line.
    pub cause: String,
}
