//! The store's modules, and what `container.resolve` gives for a key.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::entities::CORE_MODULES;
use super::{Framework, Phase, Thing};
use crate::api::Origin;
use crate::medusa::layers::Layer;
use crate::medusa::packages::{FRAMEWORK, SCOPE, TYPES};
use crate::typescript::{Call, Evaluator, Value};

pub struct ModuleDefinition<'a> {
    pub key: &'a str,
    /// What `Module` was given. A core module has none, as its package is read only on demand.
    options: Option<Value<'a>>,
}

pub struct Store<'a> {
    root: PathBuf,
    /// The folders of the plugins and the project that hold `modules` and `links`.
    pub folders: Vec<PathBuf>,
    pub configured: Value<'a>,
    modules: OnceCell<Vec<(&'a str, &'a ModuleDefinition<'a>)>>,
    by_key: OnceCell<FxHashMap<&'a str, &'a ModuleDefinition<'a>>>,
    /// The interface that gives the type of each of core's keys.
    core_services: OnceCell<Option<Value<'a>>>,
}

/// What a folder holds, in a fixed order.
pub fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_unstable();
    paths
}

impl<'a> Framework<'a> {
    pub fn open_store(&self, root: &Path, layers: &[Layer], configured: Value<'a>) {
        let folders = layers
            .iter()
            .filter(|layer| layer.origin != Origin::Core)
            .map(|layer| layer.code.clone());
        self.store.get_or_init(|| Store {
            root: root.to_owned(),
            folders: folders.collect(),
            configured,
            modules: OnceCell::new(),
            by_key: OnceCell::new(),
            core_services: OnceCell::new(),
        });
    }

    /// The entry files of the project's own modules, which the first query will need.
    pub fn module_files(&self) -> impl Iterator<Item = String> {
        let folders = self
            .store
            .get()
            .and_then(|store| store.folders.last())
            .map(|it| listing(&it.join("modules")));
        let files = folders.into_iter().flatten().map(|folder| folder.join("index.ts"));
        files.filter(|file| file.is_file()).map(|file| file.to_string_lossy().into_owned())
    }

    pub(super) fn define_module(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let key = ev.text(call.arg(0)).unwrap_or_default();
        self.wrap(Thing::Module(ev.keep(ModuleDefinition { key, options: Some(call.arg(1)) })))
    }

    /// The default export of `@medusajs/medusa/product` and its like.
    pub(super) fn core_module(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let (key, _) = CORE_MODULES.iter().find(|(key, _)| key.replace('_', "-") == name)?;
        Some(self.wrap(Thing::Module(ev.keep(ModuleDefinition { key, options: None }))))
    }

    /// The modules of the project and its plugins, each with its key. An earlier one counts first.
    pub(super) fn modules(
        &'a self,
        ev: &Evaluator<'a>,
    ) -> &'a [(&'a str, &'a ModuleDefinition<'a>)] {
        let Some(store) = self.store.get() else { return &[] };
        store.modules.get_or_init(|| {
            let load = |folder: &Path, specifier: &str| {
                let file = ev.sources.find(folder, specifier)?;
                let Thing::Module(module) =
                    self.thing_of(ev, ev.export(ev.module(file.to_str()?), "default")?)?
                else {
                    return None;
                };
                Some(module)
            };
            let configured = configured_modules(ev, store.configured).into_iter().filter_map(
                |(key, specifier)| {
                    let module = load(&store.root, specifier)
                        .or_else(|| load(&store.root.join("src"), specifier))?;
                    Some((key.unwrap_or(module.key), module))
                },
            );
            let folders =
                store.folders.iter().rev().flat_map(|folder| listing(&folder.join("modules")));
            let found = folders
                .filter_map(|folder| load(&folder, "./index"))
                .map(|module| (module.key, module));
            ev.apart(|| configured.chain(found).collect())
        })
    }

    fn service_class(
        &'a self,
        ev: &Evaluator<'a>,
        module: &ModuleDefinition<'a>,
    ) -> Option<Value<'a>> {
        ev.field(module.options?, "service").map(|service| ev.force(service))
    }

    /// The object of models that a module's service was built from.
    pub(super) fn models_of(
        &'a self,
        ev: &Evaluator<'a>,
        module: &ModuleDefinition<'a>,
    ) -> Option<Value<'a>> {
        let base = match self.service_class(ev, module)? {
            Value::Class(class) => ev.class_root(class)?,
            other => other,
        };
        let Thing::Service(models) = self.thing_of(ev, base)? else { return None };
        Some(models)
    }

    pub(super) fn resolve(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let phase = self.phase();
        if matches!(phase, None | Some(Phase::Middleware)) {
            return Value::UNKNOWN;
        }
        let by_key = |key| match key {
            "query" | "remoteQuery" => Some(self.wrap(Thing::Query)),
            // These are asked for all the time, and give nothing that reaches a reply.
            "logger" | "link" | "remoteLink" | "__pg_connection__" => Some(Value::UNKNOWN),
            _ if phase == Some(Phase::Outline) => {
                self.own_service(ev, key).or(Some(Value::UNKNOWN))
            }
            _ => self.own_service(ev, key).or_else(|| ev.field(self.core_services(ev)?, key)),
        };
        ev.text(call.arg(0))
            .and_then(by_key)
            .or(call.type_args.first().copied())
            .unwrap_or(Value::UNKNOWN)
    }

    fn own_service(&'a self, ev: &Evaluator<'a>, key: &str) -> Option<Value<'a>> {
        let modules = self.modules(ev);
        let by_key =
            self.store.get()?.by_key.get_or_init(|| modules.iter().rev().copied().collect());
        Some(match self.service_class(ev, by_key.get(key)?)? {
            Value::Class(class) => Value::Instance(ev.instance(class)),
            other => other,
        })
    }

    fn core_services(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        *self.store.get()?.core_services.get_or_init(|| {
            let file = self.installed.folder(FRAMEWORK)?.join("dist/types/container.d.ts");
            ev.exported_type(
                ev.augmentation(ev.module(file.to_str()?), TYPES)?,
                "ModuleImplementations",
            )
        })
    }
}

/// The key, where one is given, and the specifier of each module that is not core's.
fn configured_modules<'a>(
    ev: &Evaluator<'a>,
    modules: Value<'a>,
) -> Vec<(Option<&'a str>, &'a str)> {
    let text = |entry, name| ev.text_field(entry, name);
    let entries: Vec<_> = match ev.force(modules) {
        Value::Object(by_key) => {
            by_key.props.iter().map(|prop| (Some(prop.name), prop.value)).collect()
        }
        _ => ev
            .members(ev.element(modules))
            .into_iter()
            .map(|entry| (text(entry, "key"), entry))
            .collect(),
    };
    let specifiers =
        entries.into_iter().filter_map(|(key, entry)| Some((key, text(entry, "resolve")?)));
    specifiers.filter(|(_, specifier)| !specifier.starts_with(SCOPE)).collect()
}
