//! TypeScript that the evaluator reads in place of a package.
//!
//! Ours are the files in `packages`, each named after the specifier that it answers for. A project
//! names its own under `[stand-ins]`. What a stand-in does not export is left to the package.

mod classes;
mod conversion;
pub mod fastify_reply;
mod primitives;
mod validation;

use anyhow::Result;

use crate::project::Project;
use crate::typescript::{Evaluator, Library, Loc, Space, Value, stand_in_path, stand_in_specifier};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stand_ins.rs"));

pub struct StandIns<'a>(pub &'a Project);

/// The text of one of ours.
pub fn built_in(path: &str) -> Option<&'static str> {
    let specifier = stand_in_specifier(path)?;
    BUILT_IN.iter().find(|(it, _)| *it == specifier).map(|(_, text)| *text)
}

/// An export of one of ours.
pub fn export<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Option<Value<'a>> {
    ev.export(ev.module(&stand_in_path(specifier)), name)
}

impl<'a> StandIns<'a> {
    fn file(&self, specifier: &str) -> Option<String> {
        let own = self.0.stand_ins.get(specifier).map(|it| it.to_string_lossy().into_owned());
        let specifier = specifier.trim_start_matches("node:").trim_end_matches(".js");
        own.or_else(|| {
            BUILT_IN.iter().any(|(it, _)| *it == specifier).then(|| stand_in_path(specifier))
        })
    }

    /// The specifier that the code at `at` stands in for.
    fn package(&self, at: Loc<'a>) -> &'a str {
        let own = self.0.stand_ins.iter().find(|(_, file)| file.as_os_str() == at.source.path);
        own.map(|(name, _)| name.as_str()).or(at.source.package).unwrap_or_default()
    }

    /// Fails where one of the project's does not parse, whether or not a route needs it.
    pub fn check(&self, ev: &Evaluator<'a>) -> Result<()> {
        self.0.stand_ins.values().for_each(|file| _ = ev.module(&file.to_string_lossy()));
        ev.check()
    }
}

impl<'a> Library<'a> for StandIns<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if specifier == "oas-extract" {
            let primitive = || primitives::export(ev, self.0, self.package(at), name, at);
            return if space == Space::Value { primitive() } else { Some(Value::Any) };
        }
        // A stand-in may import what it stands in for.
        let file = self.file(specifier).filter(|it| it != at.source.path)?;
        if space != Space::Value {
            let is_own = self.0.stand_ins.contains_key(specifier) && space == Space::Type;
            return is_own.then(|| ev.type_declaration_of(ev.module(&file), name))?;
        }
        let module = ev.module(&file);
        // `require` gives the default export's members too, and `import` makes a default of the rest.
        ev.export(module, name).or_else(|| match ev.export(module, "default") {
            Some(whole) => {
                Some(ev.member(whole, name, at)).filter(|it| !it.is_nullish() && !it.is_open())
            }
            None => (name == "default").then(|| {
                let unread = ev.unread_package(ev.alloc_str(specifier), "", at);
                ev.namespace(move |ev, name| ev.export(module, name).or(Some(unread)))
            }),
        })
    }
}
