//! Files and their top-level names. Each is worked out when first asked for.

use std::cell::{Cell, OnceCell};

use super::{Evaluator, Scope};
use crate::typescript::files::{Loc, Source};
use crate::typescript::library::Space;
use crate::typescript::syntax::{
    Binding, Body, EXPORT_PREFIX, Expr, Function, Stmt, Table, TypeDeclKind,
};
use crate::typescript::value::*;

const EMPTY: &Body = &Body {
    bindings: Table(&[]),
    types: Table(&[]),
    namespaces: Table(&[]),
    imports: Table(&[]),
    exports: Table(&[]),
    stars: &[],
    export_docs: Table(&[]),
    statements: &[],
    statement_starts: &[],
    loads: &[],
    requires: &[],
    augmentations: Table(&[]),
};

/// A file or a namespace, with what has been worked out of it.
pub struct Module<'a> {
    pub source: &'a Source<'a>,
    pub(super) body: &'a Body<'a>,
    /// What stands around a namespace.
    outer: Option<&'a Module<'a>>,
    variables: &'a [(Slot<'a>, Cell<Progress>)],
    pub(super) imported: &'a [Cell<Option<Found<'a>>>],
    pub(super) has_run: &'a [Cell<bool>],
    scope: OnceCell<&'a Scope<'a>>,
}

impl Module<'_> {
    pub(in crate::typescript) fn imports(&self, name: &str) -> bool {
        self.body.imports.get(name).is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Pending,
    Initialising,
    Ready,
}

/// Where a top-level value is declared.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub module: &'a Module<'a>,
    pub(super) index: usize,
}

impl<'a> Site<'a> {
    pub(in crate::typescript) fn binding(self) -> &'a Binding<'a> {
        &self.module.body.bindings.0[self.index].1
    }

    pub fn name(self) -> &'a str {
        self.module.body.bindings.0[self.index].0.trim_start_matches(EXPORT_PREFIX)
    }

    pub(super) fn is_commonjs_export(self) -> bool {
        self.module.body.bindings.0[self.index].0.starts_with(EXPORT_PREFIX)
    }

    pub fn at(self) -> Loc<'a> {
        Loc { source: self.module.source, pos: self.binding().pos }
    }

    pub fn doc(self) -> Option<&'a str> {
        self.binding().doc
    }

    /// It is only declared, and does not exist at run time.
    pub fn is_ambient(self) -> bool {
        self.binding().ambient
    }
}

#[derive(Clone, Copy)]
pub enum Found<'a> {
    Site(Site<'a>),
    Value(Value<'a>),
}

impl<'a> Evaluator<'a> {
    pub fn module(&self, path: &str) -> &'a Module<'a> {
        if let Some(module) = self.modules.borrow().get(path) {
            return module;
        }
        let source = self.source(path);
        if source.body.is_err() && source.package.is_none() && self.broken.get().is_none() {
            self.broken.set(Some(source));
        }
        let module = self.module_of(source);
        self.modules.borrow_mut().insert(source.path, module);
        module
    }

    pub(in crate::typescript) fn module_of(&self, source: &'a Source<'a>) -> &'a Module<'a> {
        self.new_module(source, source.body.as_ref().unwrap_or(EMPTY), None)
    }

    fn new_module(
        &self,
        source: &'a Source<'a>,
        body: &'a Body<'a>,
        outer: Option<&'a Module<'a>>,
    ) -> &'a Module<'a> {
        let variable = |_| {
            let slot = Slot { is_requests: false, ..self.old_slot(Value::Undefined) };
            (slot, Cell::new(Progress::Pending))
        };
        self.alloc(Module {
            source,
            body,
            outer,
            variables: self.arena.alloc_slice_fill_with(body.bindings.0.len(), variable),
            imported: self.arena.alloc_slice_fill_default(body.imports.0.len()),
            has_run: self.arena.alloc_slice_fill_default(body.statements.len()),
            scope: OnceCell::new(),
        })
    }

    /// The body of a file's `declare module "specifier"`.
    pub fn augmentation(&self, module: &'a Module<'a>, specifier: &str) -> Option<&'a Module<'a>> {
        Some(self.new_module(
            module.source,
            module.body.augmentations.get(specifier)?,
            Some(module),
        ))
    }

    /// The `.d.ts` of a compiled file, or the code of a `.d.ts`.
    pub fn counterpart(&self, module: &'a Module<'a>) -> Option<&'a Module<'a>> {
        let path = module.source.path;
        let other = match path.strip_suffix(".d.ts") {
            Some(stem) => format!("{stem}.js"),
            None => format!("{}.d.ts", path.strip_suffix(".js")?),
        };
        self.exists(&other).then(|| self.module(&other))
    }

    pub(in crate::typescript) fn top_scope(&self, module: &'a Module<'a>) -> &'a Scope<'a> {
        module.scope.get_or_init(|| self.alloc(Scope::top(module)))
    }

    /// The type that a value is declared with.
    pub fn declared_type(&self, site: Site<'a>) -> Option<Value<'a>> {
        site.binding().ty.map(|ty| self.lazy_type(ty, self.top_scope(site.module)))
    }

    pub(in crate::typescript) fn found_value(&self, found: Found<'a>) -> Value<'a> {
        match found {
            Found::Site(site) => self.site_slot(site).map_or_else(|| self.circular(), Slot::get),
            Found::Value(value) => value,
        }
    }

    /// `None` while its own initialiser runs.
    pub(super) fn site_slot(&self, site: Site<'a>) -> Option<&'a Slot<'a>> {
        let (slot, progress) = &site.module.variables[site.index];
        if progress.get() == Progress::Pending {
            self.shared(|| self.initialise(site, slot, progress));
        }
        (progress.get() == Progress::Ready).then_some(slot)
    }

    fn initialise(&self, site: Site<'a>, slot: &'a Slot<'a>, progress: &Cell<Progress>) {
        let (binding, scope) = (site.binding(), self.top_scope(site.module));
        progress.set(Progress::Initialising);
        self.task().makes_state.set(site.module.source.package.is_none() && !binding.volatile);
        let value = match (&binding.init, binding.ty) {
            (Some(init), None) => self.expr(init, scope),
            (Some(init), Some(ty)) => self.annotated(self.expr(init, scope), ty, scope, site.at()),
            (None, _) if binding.ambient => self.declared_value(site),
            (None, _) => Value::Undefined,
        };
        let value = match value {
            _ if self.has_ended() => Value::UNKNOWN,
            Value::Native(native) => native.named(self, site.name(), site.at()).unwrap_or(value),
            _ => value,
        };
        let value = match (value, binding.doc, binding.init) {
            // The comment is on what a wrapper has made.
            (Value::Function(made), doc @ Some(_), Some(Expr::Call(_))) if self.is_starting() => {
                let signatures = self.alloc_slice(&[Function { doc, ..made.signatures[0] }]);
                Value::Function(self.alloc(Closure { signatures, ..*made }))
            }
            _ => value,
        };
        slot.value.set(value);
        progress.set(Progress::Ready);
        if matches!(value, Value::Native(it) if it.is_built_in_order()) {
            return self.run_file(site.module);
        }
        for &writer in binding.writers.iter().filter(|_| !self.is_running(site.module)) {
            if !site.module.has_run[writer as usize].replace(true) {
                self.isolated(|| self.stmt(&site.module.body.statements[writer as usize], scope));
            }
        }
        // `api.delete(…)` looks like a change, but leaves a client what it is.
        let is_client = matches!(value, Value::Function(Closure { members: Some(_), .. }));
        if binding.volatile && !(is_client && self.watcher.is_some()) {
            slot.value.set(self.unsettled_site(site, slot.get()));
        }
    }

    /// What a top-level value may hold once code has changed it.
    pub(super) fn unsettled_site(&self, site: Site<'a>, first: Value<'a>) -> Value<'a> {
        let cast = match site.binding().init {
            Some(Expr::Cast((_, ty))) => Some(self.lazy_type(ty, self.top_scope(site.module))),
            _ => None,
        };
        self.declared_type(site).or(cast).unwrap_or_else(|| self.widened_deeply(first))
    }

    /// A `declare const` is its type, or its code where the type is a library's own.
    fn declared_value(&self, site: Site<'a>) -> Value<'a> {
        let declared = self.declared_type(site).map_or(Value::Any, |ty| self.resolve(ty));
        if !matches!(declared, Value::Unknown(_))
            || !self.sources.reading(site.module.source.path).has_code()
        {
            return declared;
        }
        let code =
            self.counterpart(site.module).filter(|_| site.module.source.path.ends_with(".d.ts"));
        let found = code.and_then(|code| {
            let local = || self.find_top_level(code, site.name(), Space::Value);
            self.find_export(code, site.name(), Space::Value).or_else(local)
        });
        found.map_or(declared, |found| self.found_value(found))
    }

    /// Runs a file's top-level calls of a function that is exported under this name, and gives their results.
    pub fn run_calls_of(&self, module: &'a Module<'a>, function: &str) -> Vec<Value<'a>> {
        let named = |callee: &Expr| match callee {
            Expr::Member(member) => matches!(member.key, Expr::Str(name) if name == function),
            Expr::Name(name, _) => {
                module.body.imports.get(name).and_then(|it| it.name).unwrap_or(name) == function
            }
            _ => false,
        };
        let statements = module.body.statements.iter().filter_map(|statement| match statement {
            Stmt::Expr(expr) => Some(*expr),
            _ => None,
        });
        let calls =
            statements.filter(|expr| matches!(expr, Expr::Call(call) if named(&call.callee)));
        calls.map(|expr| self.shared(|| self.expr(expr, self.top_scope(module)))).collect()
    }

    /// As [`find_top_level`](Self::find_top_level) for a value, and once for each place in the code.
    pub(super) fn top_level_name(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
    ) -> Option<Found<'a>> {
        let key = (address(module), address(name), name.len());
        if let Some(known) = self.top_level_names.borrow().get(&key) {
            return *known;
        }
        let found = self.find_top_level(module, name, Space::Value);
        // An import in a cycle may be found later.
        if found.is_some() || !module.imports(name) {
            self.top_level_names.borrow_mut().insert(key, found);
        }
        found
    }

    pub(in crate::typescript) fn find_top_level(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        let body = module.body;
        let site = || body.bindings.position(name).map(|index| Found::Site(Site { module, index }));
        let namespace = || {
            let inner = body.namespaces.get(name)?;
            let mut known = self.exports.borrow_mut();
            *known.entry((address(inner), "", Space::Namespace)).or_insert_with(|| {
                let inner = self.new_module(module.source, inner, Some(module));
                Some(Found::Value(Value::Module(self.alloc(ModuleRef::Namespace(inner)))))
            })
        };
        let own = match (space, body.types.all(name)) {
            (Space::Value, _) => site().or_else(namespace),
            (Space::Namespace, [(_, first), ..]) if matches!(first.kind, TypeDeclKind::Enum) => {
                site()
            }
            (Space::Namespace, _) => namespace(),
            (Space::Type, []) => None,
            (Space::Type, parts) => {
                let declaration = Declaration { parts, scope: self.top_scope(module) };
                Some(Found::Value(Value::Declaration(self.alloc(declaration))))
            }
        };
        own.or_else(|| self.find_imported(module, name, space))
            .or_else(|| self.find_top_level(module.outer?, name, space))
    }
}
