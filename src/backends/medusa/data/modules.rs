//! The modules of the project and its plugins, and their services.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use walkdir::WalkDir;

use super::injected::dependencies;
use super::links::ModuleDefinition;
use super::services::Service;
use crate::api::Origin;
use crate::backends::medusa::Layout;
use crate::backends::medusa::installed::{FRAMEWORK, Installed, MEDUSA, SCOPE, TYPES, UTILS};
use crate::typescript::{Additions, Evaluator, Presence, Value};

pub struct Modules<'a> {
    installed: &'a Installed<'a>,
    store: OnceCell<Setup<'a>>,
    by_key: OnceCell<IndexMap<&'a str, &'a ModuleDefinition<'a>>>,
    registered: OnceCell<Option<Vec<&'a str>>>,
    /// The interface that gives the type of each of core's keys.
    core_services: OnceCell<Option<Value<'a>>>,
}

struct Setup<'a> {
    root: PathBuf,
    layout: &'a Layout,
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
            registered: OnceCell::new(),
            core_services: OnceCell::new(),
        }
    }

    pub fn open(&self, root: &Path, layout: &'a Layout, configured: Value<'a>, is_whole: bool) {
        let own = layout.layers.found.iter().filter(|layer| layer.origin != Origin::Core);
        let folders = own.map(|layer| layer.code.clone()).collect();
        self.store.get_or_init(|| Setup {
            root: root.to_owned(),
            layout,
            folders,
            configured,
            is_whole,
        });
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
            let configured = store.entries(ev).into_iter().filter_map(|(key, entry)| {
                store.load(ev, entry).map(|module| (key.unwrap_or(module.key), module))
            });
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

    /// Whether it is a store, and each of its plugins was read.
    pub fn is_whole(&self) -> bool {
        self.store.get().is_some_and(|it| it.is_whole)
    }

    pub fn additions(&self, ev: &Evaluator<'a>) -> Option<&'a Additions> {
        Some(self.store.get()?.layout.additions(ev))
    }

    /// The keys of core and of the modules that the store loads, where all are known.
    pub fn registered(&self, ev: &Evaluator<'a>) -> Option<&[&'a str]> {
        let read = || {
            let store = self.store.get().filter(|it| it.is_whole)?;
            let mut keys = self.core_keys(ev)?;
            for (key, entry) in store.entries(ev) {
                match key {
                    Some(key) => keys.push(key),
                    // Its key is computed.
                    None if ev.field(entry, "key").is_some() => return None,
                    None if is_cores(ev, entry) => {}
                    None => keys.push(store.load(ev, entry)?.key),
                }
            }
            let plugins = store.layout.layers.found.iter().rev().skip(1);
            let plugins =
                plugins.filter(|it| Some(&it.root) != self.installed.folder(MEDUSA).as_ref());
            for folder in
                plugins.flat_map(|it| listing(&it.code.join("modules"))).filter(|it| it.is_dir())
            {
                keys.push(load(ev, &folder, "./index")?.key);
            }
            Some(keys)
        };
        if self.registered.get().is_none() {
            _ = self.registered.set(ev.shared(read));
        }
        self.registered.get()?.as_deref()
    }

    fn core_keys(&self, ev: &Evaluator<'a>) -> Option<Vec<&'a str>> {
        let (utils, mut keys) = (self.installed.folder(UTILS)?, vec!["sharedContainer"]);
        for (file, name) in [
            ("dist/modules-sdk/definition.js", "Modules"),
            ("dist/common/container.js", "ContainerRegistrationKeys"),
        ] {
            let table = ev.export(ev.module(utils.join(file).to_str()?), name)?;
            let Value::Object(table) = ev.force(table) else { return None };
            for prop in table.props {
                keys.push(ev.text(prop.value)?);
            }
        }
        Some(keys)
    }

    /// What the folders of modules and links hold.
    pub fn contents(&self) -> (Vec<PathBuf>, Vec<String>) {
        let modules = self.folders().iter().flat_map(|it| listing(&it.join("modules")));
        (modules.collect(), self.link_files().collect())
    }

    pub fn link_files(&self) -> impl Iterator<Item = String> {
        let walk = |folder: &PathBuf| WalkDir::new(folder.join("links")).sort_by_file_name();
        let entries = self.folders().iter().flat_map(walk).flatten();
        let entries = entries.filter(|it| !crate::project::is_editors_lock(it.path()));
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
    /// The listed modules, each with the key that the list gives it.
    fn entries(&self, ev: &Evaluator<'a>) -> Vec<(Option<&'a str>, Value<'a>)> {
        match ev.force(self.configured) {
            Value::Undefined => Vec::new(),
            Value::Object(by_key) => {
                let others = by_key.rest.map(|rest| (None, rest));
                by_key.props.iter().map(|it| (Some(it.name), it.value)).chain(others).collect()
            }
            list => {
                let entries = ev.cases(ev.element(list)).into_iter();
                let entries = entries.filter(|it| !matches!(it, Value::Never));
                entries.map(|it| (ev.text_field(it, "key"), it)).collect()
            }
        }
    }

    /// `None` for one of core's, and for one that cannot be read.
    fn load(&self, ev: &Evaluator<'a>, entry: Value<'a>) -> Option<&'a ModuleDefinition<'a>> {
        let path = ev.text_field(entry, "resolve").filter(|_| !is_cores(ev, entry))?;
        load(ev, &self.root, path).or_else(|| load(ev, &self.root.join("src"), path))
    }
}

fn is_cores<'a>(ev: &Evaluator<'a>, entry: Value<'a>) -> bool {
    ev.text_field(entry, "resolve").is_some_and(|it| it.starts_with(SCOPE))
}
