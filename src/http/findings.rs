//! Collects the warnings of a run, and gives one for each cause.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Diagnostic, Place};
use crate::typescript::{Gap, GapKind, Loc, STAND_IN_FOLDER, Source, Value};

pub struct Findings {
    report: RefCell<Report>,
    /// The operation that is being read.
    operation: RefCell<Option<(String, Place)>>,
    pattern: RefCell<Option<String>>,
    is_frameworks: fn(&Source) -> bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    findings: Vec<Finding>,
    /// The specifiers that led to no file, where that has cost the document something.
    pub missing: BTreeSet<String>,
    /// See [`Api::open_paths`](crate::api::Api::open_paths).
    pub open_paths: BTreeSet<String>,
    /// Those on which the server is seen to listen.
    pub ports: BTreeSet<Option<u16>>,
}

#[derive(Serialize, Deserialize)]
struct Finding {
    diagnostic: Diagnostic,
    /// Findings of one cause, such as an import, are one warning wherever they stand.
    cause: Option<String>,
    operation: Option<String>,
}

impl Findings {
    /// Nobody can mend the framework's own code, so what lies there is left out.
    pub fn new(is_frameworks: fn(&Source) -> bool) -> Self {
        Findings {
            report: RefCell::default(),
            operation: RefCell::default(),
            pattern: RefCell::default(),
            is_frameworks,
        }
    }

    pub fn is_frameworks(&self, at: Loc) -> bool {
        (self.is_frameworks)(at.source)
    }

    pub(super) fn set_operation(&self, operation: Option<(String, Place)>) {
        self.operation.replace(operation);
    }

    pub fn warn(&self, code: Code, at: Loc, message: String, remedy: &str) {
        if !self.is_frameworks(at) {
            self.push(Diagnostic { place: at.place(), code, message, remedy: remedy.into() }, None);
        }
    }

    /// As `warn`, where the message alone tells the cause.
    pub(super) fn warn_once(&self, code: Code, at: Loc, message: String, remedy: &str) {
        let diagnostic =
            Diagnostic { place: at.place(), code, message: message.clone(), remedy: remedy.into() };
        self.push(diagnostic, Some(&message));
    }

    pub fn warn_of_file(&self, code: Code, file: &Path, message: String, remedy: &str) {
        let place = Place { file: file.to_owned(), line: 1, column: 1 };
        self.push(Diagnostic { place, code, message, remedy: remedy.into() }, None);
    }

    fn push(&self, mut diagnostic: Diagnostic, cause: Option<&str>) {
        if diagnostic.code == Code::UnknownRoute {
            self.note_open(self.pattern.borrow().as_deref().unwrap_or("/"));
        }
        let (operation, handler) = self.operation.borrow().clone().unzip();
        // Nobody can open one of our stand-ins, so the route's own place says more.
        if let Some(place) = handler.filter(|_| diagnostic.place.file.starts_with(STAND_IN_FOLDER))
        {
            diagnostic.place = place;
        }
        let cause = cause.map(String::from);
        self.report.borrow_mut().findings.push(Finding { diagnostic, cause, operation });
    }

    /// Warns that `what` is not known, with the value's own cause and place where it has them.
    pub fn unknown<'a>(&self, code: Code, what: &str, value: Value<'a>, at: Loc<'a>) {
        match value.gap() {
            Some(gap) => self.gap(code, &format!("{what} is not known"), gap, at),
            None => {
                let message = format!("{what} is known only at run time");
                self.warn(code, at, message, "Write it out, or describe the route in an overlay.");
            }
        }
    }

    pub(super) fn gap<'a>(&self, code: Code, effect: &str, gap: &Gap<'a>, at: Loc<'a>) {
        let (at, message) = (gap.at.unwrap_or(at), format!("{effect}: {}", gap.cause));
        if !self.is_frameworks(at) {
            self.note_missing(gap);
            let diagnostic =
                Diagnostic { place: at.place(), code, message, remedy: gap.remedy.into() };
            self.push(diagnostic, gap.import());
        }
    }

    /// The gap has cost the document something, with or without a warning.
    pub(super) fn note_missing(&self, gap: &Gap) {
        if let GapKind::Missing(specifier) = gap.kind
            && !gap.at.is_some_and(|at| self.is_frameworks(at))
        {
            self.report.borrow_mut().missing.insert(specifier.into());
        }
    }

    /// The routes that `warn` reports as unknown all fit this pattern.
    pub fn below(&self, pattern: &str, warn: impl FnOnce()) {
        self.pattern.replace(Some(pattern.into()));
        warn();
        self.pattern.take();
    }

    /// Something that is no route may answer the requests that fit a pattern.
    pub fn note_open(&self, pattern: &str) {
        let start = pattern.split([':', '*', '(', '{']).next().unwrap_or_default();
        self.report
            .borrow_mut()
            .open_paths
            .insert(if start.is_empty() { "/" } else { start }.into());
    }

    pub fn note_ports(&self, ports: Vec<Option<u16>>) {
        self.report.borrow_mut().ports.extend(ports);
    }

    pub fn take(&self) -> Report {
        self.report.take()
    }
}

impl Report {
    pub fn extend(&mut self, other: Report) {
        self.findings.extend(other.findings);
        self.missing.extend(other.missing);
        self.open_paths.extend(other.open_paths);
        self.ports.extend(other.ports);
    }

    /// One warning for each cause, with the number of operations that it touches.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let cause = |it: &&Finding| it.cause.clone().ok_or_else(|| it.diagnostic.clone());
        let merged = |group: Vec<&Finding>| {
            // Lost routes are the gravest effect, and an open schema the mildest.
            let gravity =
                |it: &Diagnostic| (it.code != Code::UnknownRoute, it.code == Code::Unresolved);
            let all = group.iter().map(|it| &it.diagnostic);
            let mut first = all.min_by_key(|it| (gravity(it), &it.place))?.clone();
            match group.iter().flat_map(|it| &it.operation).unique().count() {
                1 if group[0].cause.is_some() => first.message += " (1 operation)",
                count @ 2.. => first.message += &format!(" ({count} operations)"),
                _ => {}
            }
            Some(first)
        };
        self.findings.iter().into_group_map_by(cause).into_values().filter_map(merged).collect()
    }
}
