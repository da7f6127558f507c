//! Collects the warnings of a run.

use std::cell::RefCell;
use std::path::Path;

use super::packages::is_medusas;
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::project::Project;
use crate::typescript::{Gap, Loc, Value};

#[derive(Default)]
pub struct Findings(RefCell<Vec<Diagnostic>>);

impl Findings {
    /// Nobody can mend Medusa's own code, so what lies there is left out.
    pub fn warn(&self, code: Code, at: Loc, message: String, remedy: &str) {
        if !is_medusas(at.source) {
            self.push(code, at.place(), message, remedy);
        }
    }

    pub fn warn_of_file(&self, code: Code, file: &Path, message: String, remedy: &str) {
        self.push(code, Place { file: file.to_owned(), line: 1, column: 1 }, message, remedy);
    }

    fn push(&self, code: Code, place: Place, message: String, remedy: &str) {
        self.0.borrow_mut().push(Diagnostic { place, code, message, remedy: remedy.to_owned() });
    }

    /// Warns that `what` is not known, with the value's own cause and place where it has them.
    pub fn unknown<'a>(&self, code: Code, what: &str, value: Value<'a>, at: Loc<'a>) {
        match value {
            Value::Unknown(Some(&Gap { cause, remedy, at: own })) => {
                self.warn(code, own.unwrap_or(at), format!("{what} is not known: {cause}"), remedy);
            }
            _ => {
                let message = format!("{what} is known only at run time");
                self.warn(code, at, message, "Write it out, or describe the route in an overlay.");
            }
        }
    }

    pub fn packages_missing(&self, project: &Project, cause: &str) {
        let message = format!("Medusa's own types, validators and logins may be missing: {cause}");
        let remedy = "Install the project's packages, or run once with a network.";
        self.warn_of_file(Code::Unresolved, &project.root.join("package.json"), message, remedy);
    }

    pub fn into_inner(self) -> Vec<Diagnostic> {
        self.0.into_inner()
    }
}
