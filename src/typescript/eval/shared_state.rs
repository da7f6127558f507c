//! Top-level objects that earlier requests, other routes or jobs may have changed.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluator, Found, Module, Props, Site};
use crate::typescript::files::Flavour;
use crate::typescript::library::Space;
use crate::typescript::syntax::{Expr, WHOLE_EXPORT};
use crate::typescript::value::*;

/// A larger object is a table, and no state.
const MAX_STATE_KEYS: usize = 32;

/// By a file's path, the exports that others change, each with whether it gets a new value.
type ChangedExports<'a> = FxHashMap<&'a str, Vec<(Option<&'a str>, bool)>>;

#[derive(Default)]
pub struct SharedState<'a> {
    /// The bindings that some file imports and changes, by their addresses.
    changed_imports: OnceCell<FxHashSet<usize>>,
    changed_exports: OnceCell<ChangedExports<'a>>,
    /// What a request finds in a top-level value, by its binding's address.
    found: RefCell<FxHashMap<usize, Option<Value<'a>>>>,
}

impl<'a> Evaluator<'a> {
    /// What a request may find in place of a top-level value's first content.
    pub(super) fn changed_elsewhere(&self, site: Site<'a>) -> Option<Value<'a>> {
        let (binding, module) = (site.binding(), site.module);
        if site.is_commonjs_export()
            && let Some(changed) = self.changed_export(module, site.name(), Found::Site(site))
        {
            return Some(changed);
        }
        let mut init = binding.init.as_ref()?;
        while let Expr::Cast((inner, _)) = init {
            init = inner;
        }
        let may_change = match init {
            Expr::Call(call) => matches!(call.callee, Expr::Name("Map" | "Set", _)),
            other => matches!(other, Expr::Object(_) | Expr::Array(_)),
        };
        let is_exported =
            || [site.name(), "default"].iter().any(|it| module.body.exports.get(it).is_some());
        if !may_change || binding.volatile || module.source.package.is_some() {
            return None;
        }
        if let Some(known) = self.shared_state.found.borrow().get(&address(binding)) {
            return *known;
        }
        let changed = self.shared(|| {
            let first = self.found_value(Found::Site(site));
            match is_exported() && self.changed_imports().contains(&address(binding)) {
                true => Some(self.unsettled_site(site, first)),
                false => {
                    self.task().makes_state.set(true);
                    let opened = self.without_placeholders(first);
                    (!opened.is(first)).then(|| {
                        self.declared_type(site)
                            .map_or(opened, |ty| self.typed_as(opened, ty, site.at()))
                    })
                }
            }
        });
        *self.shared_state.found.borrow_mut().entry(address(binding)).or_insert(changed)
    }

    /// What waits to be filled, switched on or counted may have been, by any request through a helper.
    pub(super) fn without_placeholder(&self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Undefined | Value::Null => Value::UNKNOWN,
            Value::Bool(false) | Value::Num(0.0) => value.widened(),
            _ => value,
        }
    }

    /// An export, as code reads it of a whole module. Any file may assign to one of CommonJS.
    pub(super) fn exported_state(
        &self,
        from: &ModuleRef<'a>,
        name: &'a str,
        found: Found<'a>,
    ) -> Value<'a> {
        let exporter = match found {
            Found::Site(site) => site.is_commonjs_export().then_some(site.module),
            Found::Value(_) => {
                self.own_module(from).filter(|it| it.body.bindings.get(WHOLE_EXPORT).is_some())
            }
        };
        let changed = exporter.and_then(|it| self.changed_export(it, name, found));
        let value = changed.unwrap_or_else(|| self.found_value(found));
        let may_be_assigned = match found {
            Found::Site(site) => site.is_commonjs_export() && site.module.source.package.is_none(),
            Found::Value(_) => true,
        };
        if may_be_assigned && self.in_request() { self.without_placeholder(value) } else { value }
    }

    /// What an export of CommonJS may hold, where another file changes it.
    fn changed_export(
        &self,
        module: &'a Module<'a>,
        name: &str,
        found: Found<'a>,
    ) -> Option<Value<'a>> {
        module.source.package.is_none().then_some(())?;
        let writes = self.changed_exports().get(module.source.path)?.iter();
        let is_replaced =
            writes.filter(|(key, _)| key.is_none_or(|it| it == name)).map(|it| it.1).max()?;
        let first = self.found_value(found);
        let content = self.force(first);
        let is_data = matches!(content, Value::Object(_) | Value::List(_) | Value::Collection(_))
            || content.constant().is_some();
        let now = if is_data && self.in_request() { self.widened_deeply(first) } else { first };
        Some(if is_replaced { self.union([now, Value::UNKNOWN]) } else { now })
    }

    fn changed_exports(&self) -> &ChangedExports<'a> {
        self.shared_state.changed_exports.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for changes in self.changed_names().iter() {
                for write in &changes.exports {
                    let (from, specifier) =
                        (self.alloc_str(&changes.file), self.alloc_str(&write.specifier));
                    let is_own = Path::new(from).parent().is_some_and(|it| {
                        specifier.starts_with('#') || self.sources.is_own(it, specifier)
                    });
                    if is_own && let Some(file) = self.imported_file(from, specifier, Flavour::Code)
                    {
                        let export = write.export.as_deref().map(|it| self.alloc_str(it));
                        all.entry(file).or_default().push((export, write.is_replaced));
                    }
                }
            }
            all
        })
    }

    pub fn without_placeholders(&self, value: Value<'a>) -> Value<'a> {
        self.nested(|| match self.force(value) {
            plain @ (Value::Undefined | Value::Null | Value::Bool(false) | Value::Num(0.0)) => {
                self.without_placeholder(plain)
            }
            Value::List(_) | Value::Collection(_) if self.iterate(value).is_empty() => {
                self.widened_deeply(value)
            }
            Value::Object(Object { exact: true, props: [], .. }) => self.widened_deeply(value),
            Value::Object(object @ Object { exact: true, .. })
                if object.props.len() <= MAX_STATE_KEYS =>
            {
                let (mut props, mut has_changed) = (Props::of(object), false);
                for prop in props.iter_mut() {
                    let before = prop.value;
                    prop.value = self.without_placeholders(before);
                    has_changed |= !prop.value.is(before);
                }
                if has_changed { self.cell(props.finish(self)) } else { value }
            }
            _ => value,
        })
    }

    fn changed_imports(&self) -> &FxHashSet<usize> {
        self.shared_state.changed_imports.get_or_init(|| {
            let changes = self.changed_names();
            let names = changes.iter().flat_map(|it| it.names.iter().map(|name| (&it.file, name)));
            names.filter_map(|(file, name)| self.imported_binding(file, name)).collect()
        })
    }

    fn imported_binding(&self, file: &str, name: &str) -> Option<usize> {
        self.source(file).body.as_ref().ok()?.imports.get(name)?;
        match self.find_top_level(self.module(file), self.alloc_str(name), Space::Value)? {
            Found::Site(site) => Some(address(site.binding())),
            Found::Value(_) => None,
        }
    }
}
