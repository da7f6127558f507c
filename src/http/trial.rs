//! One change to a request, to learn whether it can still succeed.

use std::mem::discriminant;

use super::Exchange;
use super::input::Input;
use crate::libraries::guard::Part;
use crate::typescript::Stranger;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// It shows whether the route fails by a missing value of its own.
    Nothing,
    Absent,
    Strange(Stranger),
    /// No schema takes it.
    Invalid,
}

/// What a trial changes.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// As the first run read it.
    Input(&'a Input<'a>),
    /// A field that a validator lets pass as optional.
    Validated(Part, &'a str),
    /// What the framework's login puts on the request.
    Login,
    /// That the caller is a person, and no holder of a key.
    Person,
}

impl PartialEq for Subject<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Subject::Input(a), Subject::Input(b)) => std::ptr::eq(*a, *b),
            (Subject::Validated(a, first), Subject::Validated(b, second)) => {
                (a, first) == (b, second)
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl Subject<'_> {
    /// `Authorization`, a cookie or the framework's login.
    pub fn is_credential(&self) -> bool {
        matches!(self, Subject::Login) || matches!(self, Subject::Input(it) if it.is_credential())
    }

    /// Whether the first run suggests that no request succeeds without it.
    pub fn is_likely_needed(&self) -> bool {
        matches!(self, Subject::Input(it) if it.is_demanded.get()) && !self.is_credential()
    }

    /// A credential, or any other header that could hold one.
    pub fn may_prove(&self) -> bool {
        matches!(self, Subject::Login) || matches!(self, Subject::Input(it) if it.may_prove())
    }
}

/// How far a trial goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Middlewares,
    /// To its first success, on a small budget.
    Success,
    /// Along every path, and through the handler of errors.
    Whole,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub extent: Extent,
    pub change: Change,
    pub subjects: &'a [Subject<'a>],
    /// The run with no change.
    pub first: &'a Exchange<'a>,
}

impl<'a> Trial<'a> {
    /// Whether it asks only how far the request can come.
    pub fn is_brief(&self) -> bool {
        self.extent == Extent::Success || self.change == Change::Nothing
    }

    /// The positions of the first and the last middleware that could notice its change, where known.
    pub fn noticed(&self) -> Option<(usize, usize)> {
        let span = |subject: &Subject| match (subject, self.change) {
            (Subject::Input(it), Change::Strange(Stranger::Value | Stranger::Type)) => {
                it.testers.get()
            }
            (Subject::Input(it), _) => it.readers.get(),
            _ => None,
        };
        let widest = |a: (usize, usize), b: (usize, usize)| (a.0.min(b.0), a.1.max(b.1));
        self.subjects.iter().map(span).reduce(|a, b| Some(widest(a?, b?)))?
    }

    pub fn changes_something(&self) -> bool {
        self.change != Change::Nothing
    }

    pub fn change_of(&self, input: &Input<'a>) -> Option<Change> {
        let is_it = |it: &Subject<'a>| matches!(it, Subject::Input(first) if first.is_like(input));
        (self.changes_something() && self.subjects.iter().any(is_it)).then_some(self.change)
    }

    pub fn changes(&self, kind: Subject<'a>) -> bool {
        self.changes_something() && self.subjects.contains(&kind)
    }

    pub fn lacks_validated(&self, part: Part, name: &'a str) -> bool {
        self.changes(Subject::Validated(part, name))
    }
}
