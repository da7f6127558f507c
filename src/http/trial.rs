//! One change to a request, to learn whether it can still succeed.

use std::mem::discriminant;

use super::input::Input;
use crate::libraries::guard::Part;
use crate::typescript::Stranger;

#[derive(Clone, Copy)]
pub enum Change {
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

impl Subject<'_> {
    /// `Authorization`, a cookie or the framework's login.
    pub fn is_credential(&self) -> bool {
        matches!(self, Subject::Login) || matches!(self, Subject::Input(it) if it.is_credential())
    }

    /// A credential, or any other header that could hold one.
    pub fn may_prove(&self) -> bool {
        matches!(self, Subject::Login) || matches!(self, Subject::Input(it) if it.may_prove())
    }
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// It runs every path, and does not stop at the first success.
    pub is_whole: bool,
    pub change: Change,
    pub subjects: &'a [Subject<'a>],
    /// The names that the first run has put on the request.
    pub locals: &'a [&'a str],
}

impl<'a> Trial<'a> {
    pub fn change_of(&self, input: &Input<'a>) -> Option<Change> {
        let is_it = |it: &Subject<'a>| matches!(it, Subject::Input(first) if first.is_like(input));
        self.subjects.iter().any(is_it).then_some(self.change)
    }

    pub fn changes(&self, kind: Subject<'a>) -> bool {
        self.subjects.iter().any(|it| discriminant(it) == discriminant(&kind))
    }

    pub fn lacks_validated(&self, part: Part, name: &str) -> bool {
        self.subjects
            .iter()
            .any(|it| matches!(*it, Subject::Validated(p, n) if (p, n) == (part, name)))
    }
}
