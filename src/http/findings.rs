//! Collects the warnings of a run.

use std::cell::RefCell;
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Place};

use crate::typescript::{Gap, Loc, Source, Value};

pub struct Findings {
    all: RefCell<Vec<Diagnostic>>,
    is_frameworks: fn(&Source) -> bool,
}

impl Findings {
    /// Nobody can mend the framework's own code, so what lies there is left out.
    pub fn new(is_frameworks: fn(&Source) -> bool) -> Self {
        Findings { all: RefCell::default(), is_frameworks }
    }

    pub fn is_frameworks(&self, at: Loc) -> bool {
        (self.is_frameworks)(at.source)
    }

    pub fn warn(&self, code: Code, at: Loc, message: String, remedy: &str) {
        if !self.is_frameworks(at) {
            self.push(code, at.place(), message, remedy);
        }
    }

    pub fn warn_of_file(&self, code: Code, file: &Path, message: String, remedy: &str) {
        self.push(code, Place { file: file.to_owned(), line: 1, column: 1 }, message, remedy);
    }

    fn push(&self, code: Code, place: Place, message: String, remedy: &str) {
        self.all.borrow_mut().push(Diagnostic { place, code, message, remedy: remedy.to_owned() });
    }

    /// Warns that `what` is not known, with the value's own cause and place where it has them.
    pub fn unknown<'a>(&self, code: Code, what: &str, value: Value<'a>, at: Loc<'a>) {
        match value.unknown_part() {
            Value::Unknown(Some(&Gap { cause, remedy, at: own, .. })) => {
                self.warn(code, own.unwrap_or(at), format!("{what} is not known: {cause}"), remedy);
            }
            _ => {
                let message = format!("{what} is known only at run time");
                self.warn(code, at, message, "Write it out, or describe the route in an overlay.");
            }
        }
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        self.all.take()
    }
}
