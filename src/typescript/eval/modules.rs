//! Top-level names, imports and exports. Each is worked out when first asked for.

use std::cell::{Cell, OnceCell};

use super::{Evaluator, Scope};
use crate::typescript::files::{Flavour, Loc, Reading, Source, is_relative};
use crate::typescript::library::Space;
use crate::typescript::syntax::{
    Binding, Body, EXPORT_PREFIX, Export, Expr, Import, Table, TypeDeclKind, WHOLE_EXPORT,
};
use crate::typescript::value::*;

const EMPTY: &Body = &Body {
    bindings: Table(&[]),
    types: Table(&[]),
    namespaces: Table(&[]),
    imports: Table(&[]),
    exports: Table(&[]),
    stars: &[],
    statements: &[],
    augmentations: Table(&[]),
};

/// A file or a namespace, with what has been worked out of it.
pub struct Module<'a> {
    pub source: &'a Source<'a>,
    pub(super) body: &'a Body<'a>,
    /// What stands around a namespace.
    outer: Option<&'a Module<'a>>,
    variables: &'a [(Slot<'a>, Cell<Progress>)],
    imported: &'a [Cell<Option<Found<'a>>>],
    has_run: &'a [Cell<bool>],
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
    index: usize,
}

impl<'a> Site<'a> {
    pub(in crate::typescript) fn binding(self) -> &'a Binding<'a> {
        &self.module.body.bindings.0[self.index].1
    }

    pub fn name(self) -> &'a str {
        self.module.body.bindings.0[self.index].0.trim_start_matches(EXPORT_PREFIX)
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
        let source = self.sources.load(path);
        if source.body.is_err() && source.package.is_none() && self.broken.get().is_none() {
            self.broken.set(Some(source));
        }
        let module = self.module_of(source);
        self.modules.borrow_mut().insert(source.path, module);
        module
    }

    /// Whether the evaluation so far has needed a file.
    pub fn has_read(&self, path: &str) -> bool {
        self.modules.borrow().contains_key(path)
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
            let slot = Slot { value: Cell::new(Value::Undefined), birth: 0, is_heap: false };
            (slot, Cell::new(Progress::Pending))
        };
        self.keep(Module {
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
        std::path::Path::new(&other).is_file().then(|| self.module(&other))
    }

    pub(in crate::typescript) fn top_scope(&self, module: &'a Module<'a>) -> &'a Scope<'a> {
        module.scope.get_or_init(|| self.keep(Scope::top(module)))
    }

    pub fn export(&self, module: &'a Module<'a>, name: &'a str) -> Option<Value<'a>> {
        self.find_export(module, name, Space::Value).map(|found| self.found_value(found))
    }

    /// Where an export is declared, behind re-exports and `exports.a = a`.
    pub fn export_site(&self, module: &'a Module<'a>, name: &'a str) -> Option<Site<'a>> {
        let Found::Site(site) = self.find_export(module, name, Space::Value)? else { return None };
        match site.binding().init {
            Some(Expr::Name(local, _)) if site.doc().is_none() && site.binding().ty.is_none() => {
                match self.find_top_level(site.module, local, Space::Value) {
                    Some(Found::Site(origin)) => Some(origin),
                    _ => Some(site),
                }
            }
            _ => Some(site),
        }
    }

    /// The type that a module exports under a name.
    pub fn exported_type(&self, module: &'a Module<'a>, name: &'a str) -> Option<Value<'a>> {
        let found = self.found_value(self.find_export(module, name, Space::Type)?);
        Some(self.instantiate(found, &[], Loc { source: module.source, pos: 0 }))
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
            self.apart(|| self.initialise(site, slot, progress));
        }
        (progress.get() == Progress::Ready).then_some(slot)
    }

    fn initialise(&self, site: Site<'a>, slot: &'a Slot<'a>, progress: &Cell<Progress>) {
        let (binding, scope) = (site.binding(), self.top_scope(site.module));
        progress.set(Progress::Initialising);
        let value = match (&binding.init, binding.ty) {
            (Some(init), None) => self.expr(init, scope),
            (Some(init), Some(ty)) => self.annotated(self.expr(init, scope), ty, scope, site.at()),
            (None, _) if binding.ambient => self.declared_value(site),
            (None, _) => Value::Undefined,
        };
        let value = if self.has_ended() { Value::UNKNOWN } else { value };
        if let Value::Foreign(handle) = value {
            self.library(handle).bound(handle.id, site.name(), site.at());
        }
        slot.value.set(value);
        progress.set(Progress::Ready);
        for &writer in binding.writers {
            if !site.module.has_run[writer as usize].replace(true) {
                self.apart(|| self.stmt(&site.module.body.statements[writer as usize], scope));
            }
        }
        if binding.volatile {
            slot.value.set(self.declared_type(site).unwrap_or_else(|| self.loosened(slot.get())));
        }
    }

    /// A `declare const` is its type, or its code where the type is a library's own.
    fn declared_value(&self, site: Site<'a>) -> Value<'a> {
        let declared = self.declared_type(site).map_or(Value::Any, |ty| self.resolve(ty));
        if !matches!(declared, Value::Unknown(_))
            || self.sources.reading(site.module.source.path) != Reading::Code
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

    /// Runs a file's top-level calls of a function by this name.
    pub fn run_calls_of(&self, module: &'a Module<'a>, function: &str) {
        let named = |callee: &Expr| match callee {
            Expr::Member(member) => matches!(member.key, Expr::Str(name) if name == function),
            callee => matches!(callee, Expr::Name(name, _) if *name == function),
        };
        let statements = module.body.statements.iter().filter_map(|statement| match statement {
            crate::typescript::syntax::Stmt::Expr(expr) => Some(*expr),
            _ => None,
        });
        for expr in
            statements.filter(|expr| matches!(expr, Expr::Call(call) if named(&call.callee)))
        {
            self.apart(|| self.expr(expr, self.top_scope(module)));
        }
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
                Some(Found::Value(Value::Module(self.keep(ModuleRef::Namespace(inner)))))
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
                Some(Found::Value(Value::Declaration(self.keep(declaration))))
            }
        };
        own.or_else(|| self.find_imported(module, name, space))
            .or_else(|| self.find_top_level(module.outer?, name, space))
    }

    fn find_imported(&self, module: &'a Module<'a>, name: &str, space: Space) -> Option<Found<'a>> {
        let index = module.body.imports.position(name)?;
        let (known, import) = (&module.imported[index], module.body.imports.0[index].1);
        if space != Space::Value {
            return self.follow(module, import, space);
        }
        if known.get().is_none() {
            known.set(self.follow(module, import, space));
        }
        known.get()
    }

    fn follow(&self, from: &'a Module<'a>, import: Import<'a>, space: Space) -> Option<Found<'a>> {
        let (specifier, at) = (import.specifier, Loc { source: from.source, pos: import.pos });
        match import.name {
            Some(name) => self.find_in(&ModuleRef::Imported { from, specifier, at }, name, space),
            None => Some(Found::Value(Value::Module(self.keep(ModuleRef::Imported {
                from,
                specifier,
                at,
            })))),
        }
    }

    /// What a library or the runtime says of a package's export.
    pub(super) fn provided(
        &self,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if is_relative(specifier) {
            return None;
        }
        let by_library = self
            .libraries
            .iter()
            .find_map(|library| library.export(self, specifier, name, space, at));
        by_library.or_else(|| self.node_export(specifier, name))
    }

    pub(in crate::typescript) fn find_in(
        &self,
        module: &ModuleRef<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        if let ModuleRef::Imported { specifier, at, .. } = *module
            && let Some(value) = self.provided(specifier, name, space, at)
        {
            return Some(Found::Value(value));
        }
        match self.open(module, space) {
            Ok(module) => self.find_export(module, name, space),
            Err(unknown) => Some(Found::Value(unknown)),
        }
    }

    /// The module behind a reference, or the unknown that stands for all of it.
    fn open(&self, module: &ModuleRef<'a>, space: Space) -> Result<&'a Module<'a>, Value<'a>> {
        match *module {
            ModuleRef::Namespace(module) => Ok(module),
            ModuleRef::Imported { from, specifier, at } => {
                self.locate(from.source.path, specifier, space, at).map(|path| self.module(path))
            }
        }
    }

    pub(super) fn locate(
        &self,
        from: &'a str,
        specifier: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Result<&'a str, Value<'a>> {
        let find = |flavour| {
            self.sources.resolve(from, specifier, flavour).ok_or_else(|| {
                let remedy = match is_relative(specifier) {
                    true => "Correct the path, or generate the file first.",
                    false => "Install the package, or correct the import or tsconfig's `paths`.",
                };
                self.gap(&format!("cannot find the module `{specifier}`"), remedy, at)
            })
        };
        if space != Space::Value || from.ends_with(".d.ts") {
            return find(Flavour::Types);
        }
        let code = find(Flavour::Code)?;
        match self.sources.reading(code) {
            Reading::Code => Ok(code),
            Reading::Declarations => find(Flavour::Types),
            Reading::Types => {
                let cause =
                    format!("it comes from the package `{specifier}`, whose code is not read");
                Err(self.gap(&cause, Gap::FOR_UNREAD_PACKAGE, at))
            }
        }
    }

    pub(in crate::typescript) fn find_export(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        let key = (address(module), name, space);
        // The entry stands before the search, so that a cycle of re-exports ends.
        match self.exports.borrow_mut().entry(key) {
            std::collections::hash_map::Entry::Occupied(known) => return *known.get(),
            std::collections::hash_map::Entry::Vacant(entry) => entry.insert(None),
        };
        let search = self.deeper(|| self.search_export(module, name, space));
        let found = search.unwrap_or_else(|| Some(Found::Value(self.too_complex())));
        self.exports.borrow_mut().insert(key, found);
        found
    }

    fn search_export(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        if let Some(error) = module.source.error() {
            let at = Loc { source: module.source, pos: 0 };
            return Some(Found::Value(self.gap(
                &error.message,
                "Reinstall or rebuild the package.",
                at,
            )));
        }
        let direct = module.body.exports.all(name).iter().find_map(|(_, export)| match *export {
            Export::Local(local) => self.find_top_level(module, local, space),
            Export::From(import) => self.follow(module, import, space),
        });
        let starred =
            || (name != "default").then(|| self.find_through_stars(module, name, space)).flatten();
        direct.or_else(starred).or_else(|| self.find_in_whole(module, name, space))
    }

    /// A member of `module.exports = …`, or of what `export =` names.
    fn find_in_whole(
        &self,
        module: &'a Module<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Found<'a>> {
        let site = Site { module, index: module.body.bindings.position(WHOLE_EXPORT)? };
        let whole = match (space, site.binding().init) {
            (Space::Value, _) => self.found_value(Found::Site(site)),
            (_, Some(Expr::Name(local, _))) => {
                self.found_value(self.find_top_level(module, local, Space::Namespace)?)
            }
            _ => return None,
        };
        let member = match self.force(whole) {
            Value::Module(inner) => self.find_in(inner, name, space),
            _ => self.field(whole, name).map(Found::Value),
        };
        member.or_else(|| (name == "default").then_some(Found::Value(whole)))
    }

    pub(super) fn lazy_export(&self, module: &'a ModuleRef<'a>, name: &'a str) -> Value<'a> {
        self.lazy(move |ev| {
            ev.find_in(module, name, Space::Value).map_or(Value::Undefined, |it| ev.found_value(it))
        })
    }

    pub(in crate::typescript) fn export_names(&self, module: &ModuleRef<'a>) -> Vec<&'a str> {
        self.open(module, Space::Value)
            .map(|module| self.exported_names(module))
            .unwrap_or_default()
    }

    /// The names of the values that a module exports.
    pub fn exported_names(&self, module: &'a Module<'a>) -> Vec<&'a str> {
        let mut names: Vec<_> = module.body.exports.0.iter().map(|(name, _)| *name).collect();
        names.extend(self.starred_names(module));
        let whole = module
            .body
            .bindings
            .position(WHOLE_EXPORT)
            .map(|index| Found::Site(Site { module, index }));
        match whole.map(|whole| self.force(self.found_value(whole))) {
            Some(Value::Object(object)) => names.extend(object.props.iter().map(|prop| prop.name)),
            Some(Value::Module(inner)) => names.extend(self.export_names(inner)),
            _ => {}
        }
        names.sort_unstable();
        names.dedup();
        names.retain(|name| {
            *name != "__esModule" && self.find_export(module, name, Space::Value).is_some()
        });
        names
    }
}
