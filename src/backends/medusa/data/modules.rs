//! The modules of the project and its plugins, and their services.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use walkdir::WalkDir;

use super::injected::dependencies;
use super::links::ModuleDefinition;
use super::services::Service;
use crate::api::Origin;
use crate::backends::medusa::installed::{FRAMEWORK, Installed, SCOPE, TYPES};
use crate::backends::medusa::layers::Layer;
use crate::typescript::{Evaluator, Presence, Value};

pub struct Modules<'a> {
    installed: &'a Installed<'a>,
    store: OnceCell<Setup<'a>>,
    by_key: OnceCell<IndexMap<&'a str, &'a ModuleDefinition<'a>>>,
    are_all_known: OnceCell<bool>,
    /// The interface that gives the type of each of core's keys.
    core_services: OnceCell<Option<Value<'a>>>,
}

struct Setup<'a> {
    root: PathBuf,
    folders: Vec<PathBuf>,
    /// The `modules` of `medusa-config`.
    configured: Value<'a>,
    /// It has a `medusa-config`, and each plugin of that was read.
    is_whole: bool,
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
            are_all_known: OnceCell::new(),
            core_services: OnceCell::new(),
        }
    }

    pub fn open(&self, root: &Path, layers: &[Arc<Layer>], configured: Value<'a>, is_whole: bool) {
        let own = layers.iter().filter(|layer| layer.origin != Origin::Core);
        let folders = own.map(|layer| layer.code.clone()).collect();
        self.store.get_or_init(|| Setup { root: root.to_owned(), folders, configured, is_whole });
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

        let read = || {
            let configured = store.load_configured(ev).into_iter().flatten();
            let folders = store.folders.iter().rev().flat_map(|it| listing(&it.join("modules")));
            let found =
                folders.filter_map(|folder| load(ev, &folder, "./index")).map(|it| (it.key, it));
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

    /// Whether the store has no module but core's and those of [`all`](Self::all).
    pub fn are_all_known(&self, ev: &Evaluator<'a>) -> bool {
        let read = |store: &Setup<'a>| {
            let folders =
                store.folders.iter().rev().skip(1).flat_map(|it| listing(&it.join("modules")));
            store.is_whole
                && ev.shared(|| {
                    store.load_configured(ev).iter().all(Option::is_some)
                        && folders.into_iter().all(|it| load(ev, &it, "./index").is_some())
                })
        };
        if self.are_all_known.get().is_none() {
            _ = self.are_all_known.set(self.store.get().is_some_and(read));
        }
        self.are_all_known.get() == Some(&true)
    }

    /// What the folders of modules and links hold.
    pub fn contents(&self) -> (Vec<PathBuf>, Vec<String>) {
        let modules = self.folders().iter().flat_map(|it| listing(&it.join("modules")));
        (modules.collect(), self.link_files().collect())
    }

    pub fn link_files(&self) -> impl Iterator<Item = String> {
        let walk = |folder: &PathBuf| WalkDir::new(folder.join("links")).sort_by_file_name();
        let entries = self.folders().iter().flat_map(walk).flatten();
        let paths = entries.filter_map(|it| it.path().to_str().map(String::from));
        paths.filter(|it| (it.ends_with(".ts") || it.ends_with(".js")) && !it.ends_with(".d.ts"))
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

fn load<'a>(
    ev: &Evaluator<'a>,
    folder: &Path,
    specifier: &'a str,
) -> Option<&'a ModuleDefinition<'a>> {
    ev.downcast(ev.export(ev.module(ev.find_file(folder, specifier)?), "default")?)
}

impl<'a> Setup<'a> {
    /// Each listed module that is not core's, with its key. `None` for one that cannot be read.
    fn load_configured(
        &self,
        ev: &Evaluator<'a>,
    ) -> Vec<Option<(&'a str, &'a ModuleDefinition<'a>)>> {
        let text = |entry, name| ev.text_field(entry, name);
        let entries: Vec<_> = match ev.force(self.configured) {
            Value::Undefined => Vec::new(),
            Value::Object(by_key) => {
                let others = by_key.rest.map(|rest| (None, rest));
                by_key.props.iter().map(|it| (Some(it.name), it.value)).chain(others).collect()
            }
            list => {
                ev.cases(ev.element(list)).into_iter().map(|it| (text(it, "key"), it)).collect()
            }
        };
        let is_cores = |(key, entry): &(Option<&str>, Value<'a>)| {
            !key.is_some_and(|it| it.ends_with("Service"))
                && text(*entry, "resolve").is_some_and(|it| it.starts_with(SCOPE))
        };
        let own = |(key, entry): (Option<&'a str>, Value<'a>)| {
            let path = text(entry, "resolve").filter(|it| !it.starts_with(SCOPE))?;
            let module =
                load(ev, &self.root, path).or_else(|| load(ev, &self.root.join("src"), path))?;
            Some((key.unwrap_or(module.key), module))
        };
        entries.into_iter().filter(|it| !is_cores(it)).map(own).collect()
    }
}
