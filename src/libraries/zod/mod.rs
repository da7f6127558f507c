//! What zod's builders mean, in and out, in zod 3 and zod 4.

mod absence;
mod builders;
mod checks;
mod error;
mod input;
mod methods;
mod node;
mod objects;
mod output;
mod sent;

use semver::Version;

pub use self::absence::refuses_missing;
use self::builders::Builder;
pub use self::input::input_of;
use self::node::Edition;
pub use self::objects::{made_strict, nullish_object, shape_of};
pub use self::output::{data_of, is_shared_data};
pub use self::sent::left_as_sent;
use crate::typescript::{Evaluator, Library, Loc, Source, Space, Value};

/// What a schema throws for a value that it refuses.
pub fn error<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.native(error::ZodError)
}

/// The `z` in which stand-ins state the schemas of other validators.
pub fn shared<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.native(Builder { edition: Edition::Shared, path: "" })
}

/// Tells which zod a specifier gives in a file. `None` where it is no zod.
pub trait Versions {
    fn of(&self, specifier: &str, importer: &Source) -> Option<Version>;
}

pub struct Zod<'a> {
    versions: &'a dyn Versions,
}

impl<'a> Zod<'a> {
    pub fn new(versions: &'a dyn Versions) -> Self {
        Zod { versions }
    }
}

impl<'a> Library<'a> for Zod<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        _: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        // This package hands on zod's `z`, beside names of its own.
        if specifier == "@hono/zod-openapi" && name != "z" {
            return None;
        }
        let version =
            specifier.contains("zod").then(|| self.versions.of(specifier, at.source))??;
        let edition = match (specifier.rsplit('/').next(), version.major) {
            (Some("v3"), _) => Edition::V3,
            (Some("v4" | "mini" | "v4-mini"), ..=3) => Edition::V4 { minor: 0 },
            (_, ..=3) => Edition::V3,
            (_, 4) => Edition::V4 { minor: version.minor },
            _ => Edition::V4 { minor: u64::MAX },
        };
        Some(Builder { edition, path: "" }.within(ev, name))
    }
}
