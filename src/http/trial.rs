//! Changes to a request, to learn whether it can still succeed.

use std::mem::discriminant;

use super::Exchange;
use super::input::Input;
use crate::libraries::guard::Part;
use crate::typescript::{Log, Stranger, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// It shows whether the route fails by a missing value of its own.
    Nothing,
    Absent,
    Strange(Stranger),
    /// It is the constant at this position among those that it is compared with.
    Constant(usize),
    /// It is a text, where a form could also have a file.
    Text,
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

impl<'a> Subject<'a> {
    fn is_like(&self, input: &Input<'a>) -> bool {
        matches!(self, Subject::Input(first) if first.is_like(input))
    }

    /// Whether it may be a part of the other, at any depth.
    pub fn is_within(&self, other: Subject<'a>) -> bool {
        match (*self, other) {
            (Subject::Input(it), Subject::Validated(part, _)) => it.part == part,
            (Subject::Input(it), _) => {
                std::iter::successors(it.parent, |it| it.parent).any(|it| other.is_like(it))
            }
            _ => false,
        }
    }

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

pub type Edit<'a> = (Subject<'a>, Change);

pub struct Trial<'a> {
    pub extent: Extent,
    /// That which it is run for.
    pub change: Change,
    pub edits: &'a [Edit<'a>],
    /// The run with no change.
    pub first: &'a Exchange<'a>,
    /// Its changed inputs that code has come across.
    pub met: Log<'a, &'a Input<'a>>,
}

impl<'a> Trial<'a> {
    /// Whether it asks only how far the request can come.
    pub fn is_brief(&self) -> bool {
        self.extent == Extent::Success || self.change == Change::Nothing
    }

    /// The positions of the first and the last middleware that could notice its change, where known.
    pub fn noticed(&self) -> Option<(usize, usize)> {
        let span = |edit: &Edit| match *edit {
            (
                Subject::Input(it),
                Change::Strange(Stranger::Value | Stranger::Type) | Change::Invalid,
            ) => it.testers.get(),
            (Subject::Input(it), _) => it.readers.get(),
            (Subject::Login, _) => self.first.login_readers.get(),
            _ => None,
        };
        let widest = |a: (usize, usize), b: (usize, usize)| (a.0.min(b.0), a.1.max(b.1));
        self.edits.iter().map(span).reduce(|a, b| Some(widest(a?, b?)))?
    }

    pub fn changes_something(&self) -> bool {
        self.change != Change::Nothing
    }

    /// Whether it is about something that a caller could prove itself by.
    pub fn is_of_login(&self) -> bool {
        self.edits.iter().any(|(it, change)| it.may_prove() && *change == self.change)
    }

    pub fn change_of(&self, input: &Input<'a>) -> Option<Change> {
        let found = self.edits.iter().find(|(it, _)| it.is_like(input));
        found.map(|(_, change)| *change).filter(|_| self.changes_something())
    }

    /// What a [`Change::Constant`] makes of an input.
    pub fn constant(&self, input: &Input<'a>) -> Option<Value<'a>> {
        self.edits.iter().find_map(|edit| match *edit {
            (Subject::Input(first), Change::Constant(at)) if first.is_like(input) => {
                first.compared.get(at)
            }
            _ => None,
        })
    }

    pub fn changes(&self, kind: Subject<'a>) -> bool {
        self.changes_something() && self.edits.iter().any(|(it, _)| *it == kind)
    }

    pub fn lacks_validated(&self, part: Part, name: &'a str) -> bool {
        self.changes(Subject::Validated(part, name))
    }

    /// The edits that its failure may be due to.
    pub(super) fn culprits(&self) -> Vec<Edit<'a>> {
        let is_met = |(subject, _): &Edit<'a>| {
            !matches!(subject, Subject::Input(_)) || self.met.iter().any(|it| subject.is_like(it))
        };
        let met: Vec<_> = self.edits.iter().copied().filter(is_met).collect();
        // Code out of sight lets no caller in who lacks a credential, whether or not that is read.
        let is_unseen = self.is_of_login() && !met.iter().any(|(it, _)| it.may_prove());
        if met.is_empty() || is_unseen { self.edits.to_vec() } else { met }
    }
}
