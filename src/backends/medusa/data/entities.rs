//! Finds the model that a query names, among the store's modules, its links and core.

use std::cell::{OnceCell, RefCell};

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::FxHashMap;

use super::joins::Links;
use super::models::{Model, models_in};
use super::modules::Modules;
use super::plural::singulars;
use crate::backends::medusa::installed::{Installed, SCOPE};
use crate::typescript::{Evaluator, Identity, Named, Prop, Value};

/// Core's modules, each with the first words of those entities that do not start with its key.
/// The words only spare us from fetching every package: the package says what exists.
pub const CORE_MODULES: &[(&str, &[&str])] = &[
    ("api_key", &[]),
    ("auth", &["provider"]),
    ("cart", &["line", "address", "credit", "shipping_method"]),
    ("currency", &[]),
    ("customer", &[]),
    ("fulfillment", &["shipping", "service", "geo"]),
    ("inventory", &["reservation"]),
    ("notification", &[]),
    ("order", &["return"]),
    ("payment", &["refund", "capture", "account"]),
    ("pricing", &["price"]),
    ("product", &["variant"]),
    ("promotion", &["campaign", "application"]),
    ("rbac", &[]),
    ("region", &["country"]),
    ("sales_channel", &[]),
    ("settings", &["view", "property", "layout", "user_preference"]),
    ("stock_location", &[]),
    ("store", &[]),
    ("tax", &[]),
    ("translation", &["locale"]),
    ("user", &["invite"]),
    ("workflow_engine_inmemory", &["workflow"]),
];

type Memo<K, V> = RefCell<FxHashMap<K, V>>;

pub struct Entities<'a> {
    pub(super) installed: &'a Installed<'a>,
    /// Replies are described as a call gets them that does not name `fields`.
    pub(super) default_fields: bool,
    pub modules: Modules<'a>,
    pub(super) links: Links<'a>,
    own: OnceCell<FxHashMap<&'a str, &'a Model<'a>>>,
    by_name: Memo<&'a str, Option<&'a Model<'a>>>,
    /// By a position in [`CORE_MODULES`], and a name.
    core_models: Memo<(usize, String), Option<&'a Model<'a>>>,
    /// By a model's address, and the rules that hide some of its links if links count.
    pub(super) reachable: Memo<(usize, Option<Vec<Identity<'a>>>), &'a [Prop<'a>]>,
    /// By the address of one of Medusa's types.
    pub(super) loosened: Memo<usize, Value<'a>>,
    /// By a model's address, and whether it is for `/store`.
    pub(super) http_types: Memo<(usize, bool), Option<&'a Named<'a>>>,
}

impl<'a> Entities<'a> {
    pub fn new(installed: &'a Installed<'a>, default_fields: bool) -> Self {
        Entities {
            default_fields,
            reachable: Memo::default(),
            loosened: Memo::default(),
            http_types: Memo::default(),
            installed,
            modules: Modules::new(installed),
            links: Links::default(),
            own: OnceCell::new(),
            by_name: Memo::default(),
            core_models: Memo::default(),
        }
    }

    pub(super) fn entity(&'a self, ev: &Evaluator<'a>, name: &'a str) -> Option<&'a Model<'a>> {
        if let Some(known) = self.by_name.borrow().get(name) {
            return *known;
        }
        let keys: Vec<_> = singulars(&name.to_snake_case()).collect();
        let first =
            |find: &dyn Fn(&str) -> Option<&'a Model<'a>>| keys.iter().find_map(|key| find(key));
        let found = ev.shared(|| {
            first(&|key| self.own_entities(ev).get(key).copied())
                .or_else(|| first(&|key| self.own_link_table(ev, key)))
                .or_else(|| first(&|key| self.core_entity(ev, key)))
                .or_else(|| self.core_link_table(ev, name))
        });
        self.by_name.borrow_mut().insert(name, found);
        found
    }

    pub(super) fn own_entities(
        &'a self,
        ev: &Evaluator<'a>,
    ) -> &'a FxHashMap<&'a str, &'a Model<'a>> {
        self.own.get_or_init(|| {
            let lists = self
                .modules
                .all(ev)
                .into_iter()
                .flatten()
                .rev()
                .filter_map(|(_, module)| module.models(ev));
            lists.flat_map(|models| models_in(ev, models)).map(|model| (model.key, model)).collect()
        })
    }

    /// The models of the store's module with this key.
    pub(super) fn own_models(&'a self, ev: &Evaluator<'a>, key: &str) -> Vec<&'a Model<'a>> {
        let models = self.modules.find(ev, key).and_then(|module| module.models(ev));
        models.map_or(Vec::new(), |models| models_in(ev, models))
    }

    pub(super) fn core_entity(&'a self, ev: &Evaluator<'a>, key: &str) -> Option<&'a Model<'a>> {
        let starts_with = |word: &str| {
            key.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
        };
        let homes = CORE_MODULES.iter().filter(|(module, words)| {
            starts_with(module) || words.iter().copied().any(starts_with)
        });
        homes.into_iter().find_map(|(module, _)| self.core_model(ev, module, key))
    }

    /// A model of one of core's modules, by its name in any case.
    pub(super) fn core_model(
        &'a self,
        ev: &Evaluator<'a>,
        module: &str,
        name: &str,
    ) -> Option<&'a Model<'a>> {
        let key = (CORE_MODULES.iter().position(|(key, _)| *key == module)?, name.to_owned());
        if let Some(known) = self.core_models.borrow().get(&key) {
            return *known;
        }
        let index = self
            .installed
            .folder(&[SCOPE, &module.replace('_', "-")].concat())?
            .join("dist/models/index.js");
        let index = ev.module(index.to_str()?);
        let name = name.to_upper_camel_case();
        let prefix = module.to_upper_camel_case();
        let short = name.strip_prefix(&prefix).unwrap_or(&name).to_owned();
        let aliases = [name.clone(), prefix + &name, name + "Item", short];
        let found =
            aliases.iter().find_map(|it| Model::of(ev, ev.export(index, ev.alloc_str(it))?));
        *self.core_models.borrow_mut().entry(key).or_insert(found)
    }
}
