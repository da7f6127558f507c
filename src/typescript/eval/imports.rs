//! Follows imports and exports from file to file.

use std::collections::hash_map::Entry;

use super::{Evaluator, Found, Module, Site};
use crate::typescript::files::{Flavour, Loc, Reading, is_installed, is_relative};
use crate::typescript::library::Space;
use crate::typescript::syntax::{Export, Expr, Import, WHOLE_EXPORT};
use crate::typescript::value::*;

/// Far more than lead to any real export. It ends a cycle.
const MAX_ALIASES: usize = 64;

impl<'a> Evaluator<'a> {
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

    /// The comments on an export, through each re-export and alias down to its declaration.
    pub fn export_docs(&self, module: &'a Module<'a>, name: &'a str) -> Vec<&'a str> {
        let mut docs = Vec::new();
        let exporter = |&(module, name): &_| self.next_exporter(module, name, &mut docs);
        std::iter::successors(Some((module, name)), exporter).take(MAX_ALIASES).for_each(drop);
        docs
    }

    /// Collects the comments that one module has on an export, and tells where it got the value.
    fn next_exporter(
        &self,
        from: &'a Module<'a>,
        name: &'a str,
        docs: &mut Vec<&'a str>,
    ) -> Option<(&'a Module<'a>, &'a str)> {
        let (body, at) = (from.body, from.source.start());
        let open =
            |specifier| self.open(&ModuleRef::Imported { from, specifier, at }, Space::Value);
        docs.extend(body.export_docs.all(name).iter().map(|(_, doc)| doc));
        let import = match body.exports.get(name) {
            Some(Export::From(import)) => import,
            Some(&Export::Local(mut local)) => {
                for _ in 0..MAX_ALIASES {
                    let Some(binding) = body.bindings.get(local) else { break };
                    docs.extend(binding.doc);
                    let Some(Expr::Name(origin, _)) = binding.init else { return None };
                    local = origin;
                }
                body.imports.get(local)?
            }
            None => {
                let mut stars = body.stars.iter().filter_map(|it| Some((it, open(it).ok()?)));
                let (specifier, module) =
                    stars.find(|(_, it)| self.find_export(it, name, Space::Value).is_some())?;
                docs.extend(body.export_docs.get(specifier));
                return Some((module, name));
            }
        };
        Some((open(import.specifier).ok()?, import.name?))
    }

    /// The type that a module exports under a name, before it gets its arguments.
    pub fn type_declaration_of(&self, module: &'a Module<'a>, name: &'a str) -> Option<Value<'a>> {
        Some(self.found_value(self.find_export(module, name, Space::Type)?))
    }

    pub fn exported_type(&self, module: &'a Module<'a>, name: &'a str) -> Option<Value<'a>> {
        Some(self.instantiate(self.type_declaration_of(module, name)?, &[], module.source.start()))
    }

    pub(super) fn find_imported(
        &self,
        module: &'a Module<'a>,
        name: &str,
        space: Space,
    ) -> Option<Found<'a>> {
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
            None => Some(Found::Value(Value::Module(self.alloc(ModuleRef::Imported {
                from,
                specifier,
                at,
            })))),
        }
    }

    /// See [`Library::generated`](crate::typescript::Library::generated).
    pub(super) fn generated(&self, from: &'a str, specifier: &str) -> Option<&'a str> {
        let folder = std::path::Path::new(from).parent().filter(|_| !is_installed(from))?;
        self.libraries.iter().find_map(|library| library.generated(self, folder, specifier))
    }

    /// What a library or the runtime says of a package's export.
    pub fn provided(
        &self,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let specifier = self.generated(at.source.path, specifier).unwrap_or(specifier);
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
            Err(unknown) => Some(Found::Value(match *module {
                ModuleRef::Imported { from, at, .. } => {
                    self.declared_export(unknown, from.source.path, name, at)
                }
                ModuleRef::Namespace(_) => unknown,
            })),
        }
    }

    /// As [`find_in`](Self::find_in) for a value, and once for each place that imports the module.
    pub(super) fn module_member(&self, module: &ModuleRef<'a>, name: &'a str) -> Option<Found<'a>> {
        let ModuleRef::Imported { specifier, at, .. } = *module else {
            return self.find_in(module, name, Space::Value);
        };
        let key = (at.spot(), address(specifier), name);
        if let Some(known) = self.module_members.borrow().get(&key) {
            return Some(*known);
        }
        let found = self.shared(|| self.find_in(module, name, Space::Value))?;
        self.module_members.borrow_mut().insert(key, found);
        Some(found)
    }

    /// What `require` gives of a file that assigns `module.exports`.
    pub fn default_of(&self, value: Value<'a>) -> Value<'a> {
        let Value::Module(module) = value else { return value };
        self.find_in(module, "default", Space::Value)
            .map_or(Value::UNKNOWN, |it| self.found_value(it))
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
        if nodejs_built_in_modules::is_nodejs_builtin_module(specifier) {
            return Err(self.unread_package(specifier, "", at));
        }
        let find = |flavour| {
            self.imported_file(from, specifier, flavour).ok_or_else(|| {
                let remedy = match is_relative(specifier) {
                    true => "Correct the path, or generate the file first.",
                    false => "Install the package, correct the import or tsconfig's `paths`, or write a stand-in for it.",
                };
                let cause = self.alloc_str(&format!("cannot find the module `{specifier}`"));
                let gap = Gap { kind: GapKind::Missing(specifier), ..Gap::new(cause, remedy, Some(at)) };
                Value::Unknown(Some(self.alloc(gap)))
            })
        };
        if space != Space::Value || from.ends_with(".d.ts") {
            return find(Flavour::Types);
        }
        let code = find(Flavour::Code)?;
        match self.sources.reading(code) {
            Reading::Code | Reading::Schemas => Ok(code),

            Reading::Types { .. } => Err(self.unread_package(specifier, code, at)),
        }
    }

    /// What stands for all of a package, of which `file` is one.
    pub fn unread_package(&self, name: &'a str, file: &str, at: Loc<'a>) -> Value<'a> {
        let cause = format!("it comes from the package `{name}`, whose code is not read");
        let remedy =
            "Write a stand-in for it, and name that under [stand-ins] in oas-extract.toml.";
        let gets_request = self.sources.reading(file) == Reading::Types { gets_request: true };
        let gap = Gap::new(self.alloc_str(&cause), remedy, Some(at));
        Value::Unknown(Some(
            self.alloc(Gap { kind: GapKind::Package { name, gets_request }, ..gap }),
        ))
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
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry.insert(None),
        };
        let search = self.shared(|| self.deeper(|| self.search_export(module, name, space)));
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
            let at = module.source.start();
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
            Value::Instance(_) | Value::Class(_) | Value::Native(_)
                if name != "default" && module.source.package.is_none() =>
            {
                Some(Found::Value(self.member(whole, name, site.at())))
            }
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
