//! The modules of the project and its plugins, and their services.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::injected::dependencies;
use super::links::ModuleDefinition;
use super::services::Service;
use crate::api::Origin;
use crate::backends::medusa::installed::{FRAMEWORK, Installed, SCOPE, TYPES};
use crate::backends::medusa::layers::Layer;
use crate::typescript::{Evaluator, Presence, Value};

pub struct Modules<'a> {
    installed: &'a Installed<'a>,
    store: OnceCell<Store<'a>>,
    by_key: OnceCell<IndexMap<&'a str, &'a ModuleDefinition<'a>>>,
    /// The interface that gives the type of each of core's keys.
    core_services: OnceCell<Option<Value<'a>>>,
}

struct Store<'a> {
    root: PathBuf,
    folders: Vec<PathBuf>,
    /// The `modules` of `medusa-config`.
    configured: Value<'a>,
}

/// What a folder holds, in a fixed order.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

impl<'a> Modules<'a> {
    pub fn new(installed: &'a Installed<'a>) -> Self {
        Modules {
            installed,
            store: OnceCell::new(),
            by_key: OnceCell::new(),
            core_services: OnceCell::new(),
        }
    }

    pub fn open(&self, root: &Path, layers: &[Layer], configured: Value<'a>) {
        let own = layers.iter().filter(|layer| layer.origin != Origin::Core);
        let folders = own.map(|layer| layer.code.clone()).collect();
        self.store.get_or_init(|| Store { root: root.to_owned(), folders, configured });
    }

    /// The folders of the plugins and the project that hold `modules` and `links`.
    pub fn folders(&self) -> &[PathBuf] {
        self.store.get().map_or(&[], |store| &store.folders)
    }

    /// The entry files of the project's own modules, which the first query will need.
    pub fn entry_files(&self) -> impl Iterator<Item = String> {
        let folders = self.folders().last().map(|it| listing(&it.join("modules")));
        let files = folders.into_iter().flatten().map(|folder| folder.join("index.ts"));
        files.filter(|file| file.is_file()).map(|file| file.to_string_lossy().into_owned())
    }

    /// By key. Of two with one key, the configured one counts, and then the project's.
    pub fn all(
        &'a self,
        ev: &Evaluator<'a>,
    ) -> Option<&'a IndexMap<&'a str, &'a ModuleDefinition<'a>>> {
        let store = self.store.get()?;
        let load = |folder: &Path, specifier: &str| {
            let file = ev.sources.find(folder, specifier)?;
            ev.downcast::<ModuleDefinition>(ev.export(ev.module(file.to_str()?), "default")?)
        };
        let read = || {
            let configured =
                configured_modules(ev, store.configured).into_iter().filter_map(|(key, path)| {
                    let module =
                        load(&store.root, path).or_else(|| load(&store.root.join("src"), path))?;
                    Some((key.unwrap_or(module.key), module))
                });
            let folders = store.folders.iter().rev().flat_map(|it| listing(&it.join("modules")));
            let found =
                folders.filter_map(|folder| load(&folder, "./index")).map(|it| (it.key, it));
            let mut by_key = IndexMap::new();
            configured
                .chain(found)
                .for_each(|(key, module)| _ = by_key.entry(key).or_insert(module));
            by_key
        };
        if self.by_key.get().is_none() {
            _ = self.by_key.set(ev.shared(read));
        }
        self.by_key.get()
    }

    pub fn find(&'a self, ev: &Evaluator<'a>, key: &str) -> Option<&'a ModuleDefinition<'a>> {
        self.all(ev)?.get(key).copied()
    }

    /// Whether `medusa-config` lists a module. `None` where that cannot be told.
    pub fn is_configured(&self, ev: &Evaluator<'a>, key: &str) -> Option<bool> {
        let list = match ev.force(self.store.get()?.configured) {
            Value::Object(by_key) => return Some(ev.prop(by_key, key).is_some()),
            list => list,
        };
        let is_named = |entry: Value<'a>| {
            let name = ev.text(ev.field(entry, "key").or_else(|| ev.field(entry, "resolve"))?)?;
            Some(name.rsplit('/').next() == Some(key))
        };
        let mut is_listed = Some(false);
        for item in ev.iterate(list) {
            match (is_named(item.value), item.presence) {
                (Some(true), Presence::One) if ev.field(item.value, "disable").is_none() => {
                    return Some(true);
                }
                (Some(false), _) => {}
                _ => is_listed = None,
            }
        }
        is_listed
    }

    pub fn own_service(&'a self, ev: &Evaluator<'a>, key: &str) -> Option<Value<'a>> {
        let module = self.find(ev, key)?;
        Some(match module.service_class(ev)? {
            Value::Class(class) => {
                let models = module.models(ev).unwrap_or(Value::UNKNOWN);
                ev.injected_instance(class, dependencies(ev, module.entities, models))
            }
            other => other,
        })
    }

    pub fn core_service(&self, ev: &Evaluator<'a>, key: &str) -> Option<Value<'a>> {
        let read = || {
            let file = self.installed.folder(FRAMEWORK)?.join("dist/types/container.d.ts");
            ev.exported_type(
                ev.augmentation(ev.module(file.to_str()?), TYPES)?,
                "ModuleImplementations",
            )
        };
        ev.field((*self.core_services.get_or_init(|| ev.shared(read)))?, key)
    }
}

impl<'a> ModuleDefinition<'a> {
    fn service_class(&self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        ev.field(self.options?, "service").map(|service| ev.force(service))
    }

    /// The object of models that its service was built from.
    pub fn models(&self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        let base = match self.service_class(ev)? {
            Value::Class(class) => ev.class_root(class)?,
            other => other,
        };
        Some(ev.downcast::<Service>(base)?.models)
    }
}

/// The key, where one is given, and the specifier of each module that is not core's.
fn configured_modules<'a>(
    ev: &Evaluator<'a>,
    modules: Value<'a>,
) -> Vec<(Option<&'a str>, &'a str)> {
    let text = |entry, name| ev.text_field(entry, name);
    let entries: Vec<_> = match ev.force(modules) {
        Value::Object(by_key) => by_key.props.iter().map(|it| (Some(it.name), it.value)).collect(),
        _ => ev.cases(ev.element(modules)).into_iter().map(|it| (text(it, "key"), it)).collect(),
    };
    let specifiers =
        entries.into_iter().filter_map(|(key, entry)| Some((key, text(entry, "resolve")?)));
    specifiers.filter(|(_, specifier)| !specifier.starts_with(SCOPE)).collect()
}
