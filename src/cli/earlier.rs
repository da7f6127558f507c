//! Protects the existing document. If a run lacks a plugin or package which that document had, its
//! result neither replaces the document nor is compared with it.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value as Json;

use super::report;
use crate::diagnostic::{Input, Lack};
use crate::diff::{self, Kind};
use crate::openapi::{self, Stamp};

#[derive(Clone, Copy)]
pub enum Earlier<'a> {
    None,
    /// The file that this run is to replace. It is read only where the run lacks something.
    Replaced(&'a Path),
    /// The file that this run is compared with, of which only the stamp has been read.
    Checked(&'a Path, &'a Stamp),
    Compared(&'a Json, &'a Stamp),
}

impl<'a> Earlier<'a> {
    pub fn stamp(self) -> Option<Stamp> {
        match self {
            Earlier::None => None,
            Earlier::Replaced(file) => openapi::read_stamp(file),
            Earlier::Checked(_, stamp) | Earlier::Compared(_, stamp) => Some(stamp.clone()),
        }
    }

    pub fn document(self) -> Option<Cow<'a, Json>> {
        match self {
            Earlier::None => None,
            Earlier::Replaced(file) | Earlier::Checked(file, _) => {
                openapi::read(file).ok().map(Cow::Owned)
            }
            Earlier::Compared(document, _) => Some(Cow::Borrowed(document)),
        }
    }

    /// Fails where the earlier document had one of `lacks`. `new` is this run's, if it came to one.
    pub fn guard(self, lacks: &[Lack], new: Option<&Json>) -> Result<()> {
        let Some(then) = lacks.first().and_then(|_| self.stamp()) else { return Ok(()) };
        let knew_more = std::cell::LazyCell::new(|| match (self.document(), new) {
            (Some(old), Some(new)) => knows_more(old.into_owned(), new.clone()),
            _ => true,
        });
        let was_had = |lack: &&Lack| match &lack.input {
            Input::Plugin(name) => then.plugins.has(name),
            Input::MedusaPackage(_) if !then.partial => true,
            // That it was not missing may also mean that nothing needed it yet.
            Input::MedusaPackage(name) | Input::Package(name) => {
                !then.missing.has(name) && *knew_more
            }
        };
        let causes = lacks.iter().filter(was_had).map(|it| format!("\n  {}", it.cause)).join("");
        match self {
            _ if causes.is_empty() => Ok(()),
            Earlier::Replaced(file) => bail!(
                "{} was made with inputs that this run lacks:{causes}\n\
                 Restore them, or pass --force to replace it anyway.",
                report::nearby(file)
            ),
            _ => bail!(
                "the earlier document was made with inputs that this run lacks:{causes}\n\
                 Restore them, or their absence would look like a change of the API."
            ),
        }
    }
}

/// Whether `old` tells something that `new` does not.
fn knows_more(mut old: Json, mut new: Json) -> bool {
    const LOSSES: [Kind; 10] = [
        Kind::BecameUnknown,
        Kind::RouteRemoved,
        Kind::LoginLost,
        Kind::LoginUnproven,
        Kind::LoginRelaxed,
        Kind::RequestFieldRemoved,
        Kind::RequestWidened,
        Kind::ResponseFieldRemoved,
        Kind::ResponseWidened,
        Kind::SuccessRemoved,
    ];
    diff::compare(&mut old, &mut new).iter().any(|change| LOSSES.contains(&change.kind))
}
