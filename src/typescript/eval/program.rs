//! Runs files from top to bottom, as a server's start does. Order decides what it serves.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Call, Evaluator, Found, Module, Site};
use crate::typescript::files::{Flavour, Loc, Source};
use crate::typescript::syntax::{Expr, Pos};
use crate::typescript::value::*;

type Filter = fn(&Source) -> bool;

#[derive(Default)]
pub struct Program<'a> {
    /// Whether a file's top level is worth running. The others' names stay lazy.
    is_wanted: Cell<Option<Filter>>,
    started: RefCell<FxHashSet<usize>>,
    /// Given to code that is not read, which may call them later.
    callbacks: RefCell<Vec<(Value<'a>, Loc<'a>)>>,
    /// Some task has run out of steps, since this was last asked.
    pub(super) has_run_out: Cell<bool>,
    unfinished: RefCell<Vec<Loc<'a>>>,
}

enum Step {
    Binding(usize),
    Statement(usize),
}

impl<'a> Evaluator<'a> {
    /// Runs the entry, after the wanted files that its imports lead to.
    pub fn run_program(&self, entry: &'a Module<'a>, is_wanted: Filter) {
        self.program.is_wanted.set(Some(is_wanted));
        self.load(entry, true);
        self.program.is_wanted.set(None);
    }

    /// Calls what the start has left to others, such as a function for when a database is ready.
    pub fn run_left_callbacks(&self, is_wanted: Filter) {
        self.program.is_wanted.set(Some(is_wanted));
        for (callback, at) in self.program.callbacks.take() {
            self.shared(|| self.apply(callback, &[Value::UNKNOWN; 3], at));
            self.note_if_unfinished(at);
        }
        self.program.is_wanted.set(None);
    }

    /// The statements that were not followed to their end.
    pub fn unfinished_statements(&self) -> Vec<Loc<'a>> {
        self.program.unfinished.take()
    }

    fn note_if_unfinished(&self, at: Loc<'a>) {
        self.program.unfinished.borrow_mut().extend(self.program.has_run_out.take().then_some(at));
    }

    pub(super) fn leave_callbacks(&self, call: &Call<'a>) {
        if self.program.is_wanted.get().is_some_and(|is_wanted| is_wanted(call.at.source)) {
            let functions = call.args.iter().filter(|it| matches!(it, Value::Function(_)));
            self.program.callbacks.borrow_mut().extend(functions.map(|it| (*it, call.at)));
        }
    }

    /// For a file that `require` or `import()` has reached too.
    pub(super) fn load(&self, module: &'a Module<'a>, is_entry: bool) {
        let Some(is_wanted) = self.program.is_wanted.get() else { return };
        let source = module.source;
        if source.package.is_some() || !self.program.started.borrow_mut().insert(address(module)) {
            return;
        }
        for specifier in module.body.loads {
            let is_own = self.sources.is_own(source.folder(), specifier);
            let path = is_own.then(|| self.imported_file(source.path, specifier, Flavour::Code));
            // One that does not parse matters only once something needs it.
            let other = path.flatten().filter(|it| self.source(it).body.is_ok());
            other.into_iter().for_each(|it| _ = self.deeper(|| self.load(self.module(it), false)));
        }
        if !is_entry && !is_wanted(source) {
            return;
        }
        for (pos, step) in steps(module) {
            match step {
                Step::Binding(index) => _ = self.found_value(Found::Site(Site { module, index })),
                Step::Statement(index) if !module.has_run[index].replace(true) => {
                    self.shared(|| {
                        self.stmt(&module.body.statements[index], self.top_scope(module))
                    });
                }
                Step::Statement(_) => {}
            }
            self.note_if_unfinished(self.top_scope(module).at(pos));
        }
    }
}

fn steps(module: &Module) -> impl Iterator<Item = (Pos, Step)> {
    let body = module.body;
    let bindings = body.bindings.0.iter().map(|(_, it)| it).enumerate();
    let calls = bindings.filter(|(_, it)| it.init.as_ref().is_some_and(has_call));
    let calls = calls.map(|(index, it)| (it.pos, Step::Binding(index)));
    let statements = body.statement_starts.iter().enumerate();
    let statements = statements.map(|(index, pos)| (*pos, Step::Statement(index)));
    calls.chain(statements).sorted_by_key(|(pos, _)| *pos)
}

fn has_call(expr: &Expr) -> bool {
    match *expr {
        Expr::Await(inner) | Expr::NonNull(inner) | Expr::Cast((inner, _)) => has_call(inner),
        Expr::Conditional([_, then, otherwise]) => has_call(then) || has_call(otherwise),
        other => matches!(other, Expr::Call(_)),
    }
}
