//! Runs files from top to bottom, as a server's start does. Order decides what it serves.
//!
//! Only a file whose imports lead to a package that makes routers can register anything by itself.
//! The others' names stay lazy, and calls of their functions never use up the steps of the start.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Evaluator, Found, Module, Reach, Site};
use crate::typescript::files::{Flavour, Loc, Source, is_relative};
use crate::typescript::library::Space;
use crate::typescript::syntax::{Body, Expr, Loading, Pos, WHOLE_EXPORT};
use crate::typescript::value::*;

#[derive(Default)]
pub struct Program<'a> {
    /// The packages that make routers, while a start is followed.
    makers: Cell<Option<&'static [&'static str]>>,
    /// By a file's address, whether its imports lead to one of those.
    may_register: RefCell<FxHashMap<usize, bool>>,
    started: RefCell<FxHashSet<usize>>,
    /// The files whose statements are being run in their order.
    running: RefCell<Vec<usize>>,
    /// Given to code that is not read, which may call them later.
    callbacks: RefCell<Vec<(Value<'a>, Loc<'a>)>>,
    /// The fields of instances and classes as the start sees them, by owner and name.
    pub(super) fields: RefCell<FxHashMap<(usize, &'a str), Value<'a>>>,
    pub(super) marks: RefCell<Vec<super::marks::Mark<'a>>>,
    has_listed_folder: Cell<bool>,
    /// Some task has run out of steps, since this was last asked.
    pub(super) has_run_out: Cell<bool>,
    /// The files in which definitions have been looked for.
    pub(super) searched: RefCell<FxHashSet<usize>>,
    pub(super) unfinished: RefCell<Vec<Loc<'a>>>,
    lost_import: Cell<Option<(&'a str, Loc<'a>)>>,
}

enum Step {
    Binding(usize),
    Statement(usize),
}

impl<'a> Evaluator<'a> {
    /// Does `work` as a part of the start. `makers` are the packages that make routers.
    pub fn as_start(&self, makers: &'static [&'static str], work: impl FnOnce()) {
        self.program.makers.set(Some(makers));
        work();
        self.program.makers.set(None);
    }

    /// What was found for other makers does not hold for the next start.
    pub(super) fn forget_importers(&self) {
        self.program.may_register.take();
        self.program.started.take();
        self.program.lost_import.take();
    }

    /// The files that the start has run so far, by their paths.
    pub(in crate::typescript) fn started_files(&self) -> Vec<&'a Module<'a>> {
        let (started, all) = (self.program.started.borrow(), self.modules.borrow());
        let own = all.values().copied().filter(|it| started.contains(&address(*it)));
        own.sorted_by_key(|it| it.source.path).collect()
    }

    pub fn is_starting(&self) -> bool {
        self.program.makers.get().is_some()
    }

    /// Calls a function as a task of its own.
    pub fn run_call(&self, function: Value<'a>, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        let result = self.shared(|| self.apply(function, args, at));
        self.note_if_unfinished(at);
        result
    }

    /// Calls what the start has left to others, such as a function for when a database is ready.
    pub fn run_left_callbacks(&self) {
        const ROUNDS: usize = 3;
        for (callback, at) in (0..ROUNDS).flat_map(|_| self.program.callbacks.take()) {
            self.run_call(callback, &[Value::UNKNOWN; 3], at);
        }
    }

    /// The statements that were not followed to their end.
    pub fn unfinished_statements(&self) -> Vec<Loc<'a>> {
        self.program.unfinished.take()
    }

    /// The first import of the start that leads to no file of the project.
    pub fn lost_import(&self) -> Option<(&'a str, Loc<'a>)> {
        self.program.lost_import.get()
    }

    fn note_if_unfinished(&self, at: Loc<'a>) {
        self.program.unfinished.borrow_mut().extend(self.program.has_run_out.take().then_some(at));
    }

    /// Keeps the functions that code out of sight is given, and lets the routers in its options escape.
    pub(super) fn leave_callbacks(&self, cause: Value<'a>, call: &Call<'a>) {
        if !self.is_starting() {
            return;
        }
        let is_router = |it: &Value<'a>| matches!(it, Value::Native(it) if it.is_built_in_order());
        for given in call.args {
            match *given {
                Value::Function(it) if self.may_register(it.at().source) => {
                    self.program.callbacks.borrow_mut().push((*given, call.at))
                }
                Value::Cell(slot)
                    if let Value::Object(options) = slot.get()
                        && self.may_register(call.at.source) =>
                {
                    let routers =
                        options.props.iter().map(|it| self.resolve(it.value)).filter(is_router);
                    self.escape(cause, &routers.collect_vec(), Reach::empty(), call.at);
                }
                _ => {}
            }
        }
    }

    /// The project's file that a specifier names, if it is `wanted`. One that does not parse matters
    /// only once something needs it.
    fn own_file(
        &self,
        from: &'a Source<'a>,
        specifier: &'a str,
        wanted: fn(&str) -> bool,
    ) -> Option<&'a Source<'a>> {
        let is_own = specifier.starts_with('#') || std::path::Path::new(specifier).is_absolute();
        (is_own || self.sources.is_own(from.folder(), specifier)).then_some(())?;
        let path = self.imported_file(from.path, specifier, Flavour::Code);
        if path.is_none() && is_relative(specifier) && self.lost_import().is_none() {
            self.program
                .lost_import
                .set(Some((specifier, from.find(specifier).unwrap_or(from.start()))));
        }
        Some(self.source(path.filter(|it| wanted(it))?))
            .filter(|it| it.body.is_ok() && it.package.is_none())
    }

    /// The project's file behind a reference to a module.
    pub(super) fn own_module(&self, module: &ModuleRef<'a>) -> Option<&'a Module<'a>> {
        let ModuleRef::Imported { from, specifier, .. } = *module else { return None };
        from.source.package.is_none().then_some(())?;
        Some(self.module(self.own_file(from.source, specifier, |_| true)?.path))
    }

    /// As [`own_file`](Self::own_file), but for JSON, which is often large and neither runs nor imports anything.
    pub(super) fn own_code(
        &self,
        from: &'a Source<'a>,
        specifier: &'a str,
    ) -> Option<&'a Source<'a>> {
        self.own_file(from, specifier, |path| !path.ends_with(".json"))
    }

    fn imports_maker(&self, source: &'a Source<'a>, body: &Body<'a>, specifier: &str) -> bool {
        let mut imports =
            body.imports.0.iter().filter(|(_, it)| it.specifier == specifier).peekable();
        let is_value =
            |name| self.provided(specifier, name, Space::Value, source.start()).is_some();
        self.program.makers.get().is_some_and(|it| it.contains(&specifier))
            && (imports.peek().is_none() || imports.any(|(_, it)| it.name.is_none_or(is_value)))
    }

    /// Whether a file's imports lead to a package that makes routers.
    pub fn may_register(&self, source: &'a Source<'a>) -> bool {
        let known = &self.program.may_register;
        if let Some(answer) = known.borrow().get(&address(source)) {
            return *answer;
        }
        let (mut open, mut found) = (vec![source], Vec::new());
        let mut importers = FxHashMap::<usize, Vec<usize>>::default();
        known.borrow_mut().insert(address(source), false);
        while let Some(file) = open.pop() {
            let (Ok(body), None) = (&file.body, file.package) else { continue };
            for specifier in body.loads.iter().chain(body.requires) {
                found.extend(self.imports_maker(file, body, specifier).then_some(address(file)));
                let Some(other) = self.own_code(file, specifier) else { continue };
                importers.entry(address(other)).or_default().push(address(file));
                let mut known = known.borrow_mut();
                open.extend((!known.contains_key(&address(other))).then_some(other));
                found.extend(known.entry(address(other)).or_default().then_some(address(file)));
            }
        }
        while let Some(file) = found.pop() {
            known.borrow_mut().insert(file, true);
            found.extend(importers.remove(&file).into_iter().flatten());
        }
        known.borrow()[&address(source)]
    }

    fn run_import(&self, from: &'a Module<'a>, specifier: &'a str) {
        let other = self.is_starting().then(|| self.own_code(from.source, specifier)).flatten();
        match other {
            Some(other) if self.may_register(other) => {
                self.deeper(|| self.run_file(self.module(other.path)));
            }
            Some(other) => self.run_definitions(other),
            None => {}
        }
    }

    pub(in crate::typescript) fn note_listed_folder(&self) {
        self.program.has_listed_folder.set(true);
    }

    /// `require` or `import()` of a name that the code works out.
    pub(in crate::typescript) fn computed_module(
        &self,
        call: &Call<'a>,
        loading: Loading,
    ) -> Value<'a> {
        // A listed file is followed by its whole path, or by its name without the ending.
        let is_listed = |it: &str| self.program.has_listed_folder.get() && it.ends_with(".js");
        let is_followed = |it: &&str| !(is_relative(it) && is_listed(it));
        match self.text(call.arg(0)).filter(is_followed) {
            Some(specifier) if self.is_starting() => {
                let specifier = specifier.trim_start_matches("file://");
                self.loaded_module(self.module(call.at.source.path), specifier, loading, call.at)
            }
            _ => self.call_unknown(Value::UNKNOWN, call),
        }
    }

    /// What `require` or `import()` gives.
    pub(in crate::typescript) fn loaded_module(
        &self,
        from: &'a Module<'a>,
        specifier: &'a str,
        loading: Loading,
        at: Loc<'a>,
    ) -> Value<'a> {
        self.run_import(from, specifier);
        let module = Value::Module(self.alloc(ModuleRef::Imported { from, specifier, at }));
        match loading {
            Loading::Namespace => module,
            Loading::Later => self.promise(module),
            Loading::Whole => self.whole_export(from, specifier, at).unwrap_or(module),
        }
    }

    /// The instance, class or function that a file of the project puts in place of its exports.
    fn whole_export(
        &self,
        from: &'a Module<'a>,
        specifier: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if from.source.package.is_some() || self.generated(at.source.path, specifier).is_some() {
            return None;
        }
        let file = self.own_file(from.source, specifier, |_| true)?;
        let (module, body) = (self.module(file.path), file.body.as_ref().ok()?);
        let site = Site { module, index: body.bindings.position(WHOLE_EXPORT)? };
        let is_apart =
            body.exports.0.is_empty() && !matches!(site.binding().init, Some(Expr::Object(_)));
        Some(self.site_slot(Some(site).filter(|_| is_apart)?)?.get())
    }

    /// Whether a file's statements are being run, so that none has to be run ahead of its turn.
    pub(super) fn is_running(&self, module: &'a Module<'a>) -> bool {
        self.program.running.borrow().contains(&address(module))
    }

    /// Runs a file, after those of its imports that may register something.
    pub fn run_file(&self, module: &'a Module<'a>) {
        let is_own = self.is_starting() && module.source.package.is_none();
        if !is_own || !self.program.started.borrow_mut().insert(address(module)) {
            return;
        }
        self.shared(|| module.body.loads.iter().for_each(|it| self.run_import(module, it)));
        self.program.running.borrow_mut().push(address(module));
        for (pos, step) in steps(module, self.program.makers.get().unwrap_or_default()) {
            match step {
                Step::Binding(index) => match (Site { module, index }) {
                    site if let Some(Expr::Module(specifier, ..)) = site.binding().init => {
                        self.shared(|| self.run_import(module, specifier))
                    }
                    site => _ = self.found_value(Found::Site(site)),
                },
                Step::Statement(index) if !module.has_run[index].replace(true) => {
                    self.shared(|| {
                        self.stmt(&module.body.statements[index], self.top_scope(module))
                    });
                }
                Step::Statement(_) => {}
            }
            self.note_if_unfinished(self.top_scope(module).at(pos));
        }
        self.program.running.borrow_mut().pop();
    }
}

fn steps(module: &Module, makers: &[&str]) -> impl Iterator<Item = (Pos, Step)> {
    let body = module.body;
    let bindings = body.bindings.0.iter().map(|(_, it)| it).enumerate();
    let is_timely = |init: &Expr| has_its_turn(init, body) || registers_itself(init, body, makers);
    let timely = bindings.filter(|(_, it)| it.init.as_ref().is_some_and(is_timely));
    let timely = timely.map(|(index, it)| (it.pos, Step::Binding(index)));
    let statements = body.statement_starts.iter().enumerate();
    let statements = statements.map(|(index, pos)| (*pos, Step::Statement(index)));
    timely.chain(statements).sorted_by_key(|(pos, _)| *pos)
}

/// Whether it is a class with a decorator of a package that makes routers. Nothing need refer to one.
fn registers_itself(expr: &Expr, body: &Body, makers: &[&str]) -> bool {
    let Expr::Class(class) = expr else { return false };
    class.decorators.iter().any(|decorator| {
        matches!(decorator, Expr::Call(call) if matches!(call.callee, Expr::Name(name, _)
            if body.imports.get(name).is_some_and(|it| makers.contains(&it.specifier))))
    })
}

/// Whether it matters when a top-level value is worked out.
fn has_its_turn(expr: &Expr, body: &Body) -> bool {
    match *expr {
        Expr::Await(inner) | Expr::NonNull(inner) | Expr::Cast((inner, _)) => {
            has_its_turn(inner, body)
        }
        Expr::Conditional([_, a, b]) | Expr::Binary(_, [a, b]) => {
            has_its_turn(a, body) || has_its_turn(b, body)
        }
        Expr::Name(name, _) => body.bindings.get(name).is_some_and(|it| !it.writers.is_empty()),
        Expr::Member(member) => has_its_turn(&member.object, body),
        other => matches!(other, Expr::Call(_) | Expr::Module(..) | Expr::Assign(_)),
    }
}
