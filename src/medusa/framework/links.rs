//! The links between modules: the store's own, and core's.

use std::cell::{Cell, RefCell};

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::Framework;
use super::container::ModuleDefinition;
use super::models::{ColumnKind, Model, Relation};
use super::plural::is_plural_of;
use crate::medusa::packages::is_medusas;
use crate::typescript::{Call, Evaluator, Loc, Prop, Value};

/// The key under which a linkable holds its model.
const MODEL: &str = "~model";

/// A field that a link adds to an entity.
#[derive(Clone, Copy)]
struct Join<'a> {
    name: &'a str,
    /// The field may also be the plural of `name`.
    is_pluralised: bool,
    is_list: bool,
    may_be_list: bool,
    target: Target<'a>,
}

impl<'a> Join<'a> {
    fn new(name: &'a str, is_list: bool, target: Target<'a>) -> Self {
        Join { name, is_pluralised: false, is_list, may_be_list: false, target }
    }
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Model(Value<'a>),
    /// A dotted path through other fields of the entity.
    Path(&'a str),
}

#[derive(Default)]
pub struct Links<'a> {
    has_own: Cell<bool>,
    has_core: Cell<bool>,
    /// By the key of the entity that gets the field.
    joins: RefCell<FxHashMap<String, Vec<Join<'a>>>>,
    /// The links' own tables, by entry point.
    tables: RefCell<FxHashMap<&'a str, Value<'a>>>,
}

/// One argument of `defineLink`.
struct Side<'a> {
    entity: String,
    alias: &'a str,
    key: &'a str,
    is_list: bool,
    model: Value<'a>,
}

fn text<'a>(ev: &Evaluator<'a>, object: Value<'a>, name: &str) -> Option<&'a str> {
    ev.text(ev.field(object, name)?)
}

fn is_set<'a>(ev: &Evaluator<'a>, object: Value<'a>, name: &str) -> bool {
    ev.field(object, name).is_some_and(|flag| ev.truth(flag) == Some(true))
}

fn side<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Option<Side<'a>> {
    let source =
        if ev.field(given, MODEL).is_some() { given } else { ev.field(given, "linkable")? };
    let Value::Object(object) = ev.force(source) else { return None };
    let entity = text(ev, source, "entity")?.to_snake_case();
    Some(Side {
        alias: text(ev, given, "alias")
            .or_else(|| text(ev, source, "alias"))
            .unwrap_or_else(|| ev.keep_text(&entity)),
        key: text(ev, source, "linkable")?,
        is_list: is_set(ev, given, "isList"),
        model: ev.prop(object, MODEL)?.value,
        entity,
    })
}

impl<'a> Framework<'a> {
    /// `SomeModule.linkable.name`.
    pub(super) fn linkable(
        &'a self,
        ev: &Evaluator<'a>,
        module: &'a ModuleDefinition<'a>,
        name: &'a str,
    ) -> Value<'a> {
        let key = ev.keep_text(&name.to_snake_case());
        let model = ev.lazy(move |ev| {
            let found = match self.models_of(ev, module) {
                Some(models) => {
                    self.models_in(ev, models).into_iter().find(|model| model.key == key)
                }
                None => self.core_model(ev, module.key, name),
            };
            found.map_or(Value::UNKNOWN, |model| self.wrap(super::Thing::Model(model)))
        });
        let mut props = vec![
            Prop::new("entity", Value::Str(ev.keep_text(&name.to_upper_camel_case()))),
            Prop::new("linkable", Value::Str(ev.keep_text(&format!("{key}_id")))),
            Prop::new(MODEL, model),
        ];
        props.push(Prop::new("id", ev.object(&props)));
        ev.object(&props)
    }

    fn join(&self, entity: &str, join: Join<'a>) {
        self.links.joins.borrow_mut().entry(entity.to_snake_case()).or_default().push(join);
    }

    pub(super) fn define_link(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (Some(left), Some(right), options) =
            (side(ev, call.arg(0)), side(ev, call.arg(1)), call.arg(2))
        else {
            return Value::UNKNOWN;
        };
        if is_set(ev, options, "readOnly") {
            let is_list = is_set(ev, options, "isList") || left.is_list;
            self.join(
                &left.entity,
                Join {
                    name: right.alias,
                    is_pluralised: is_list,
                    is_list,
                    may_be_list: text(ev, call.arg(1), "primaryKey").is_some_and(|key| key != "id")
                        || text(ev, call.arg(0), "field").is_some_and(|key| key.ends_with("ids")),
                    target: Target::Model(right.model),
                },
            );
            return Value::Undefined;
        }
        let entry_point = ev.keep_text(&[left.alias, right.alias].join("_"));
        let extra =
            ev.field(options, "database").and_then(|database| ev.field(database, "extraColumns"));
        let table = self.link_table(
            ev,
            entry_point,
            &[&left, &right].map(|it| (it.alias, it.key, it.model)),
            extra,
            call.at,
        );
        for (owner, other) in [(&left, &right), (&right, &left)] {
            let Side { alias: name, is_list, .. } = *other;
            self.join(
                &owner.entity,
                Join {
                    is_pluralised: is_list,
                    ..Join::new(name, is_list, Target::Model(other.model))
                },
            );
            let name = ev.keep_text(&format!("{name}_link"));
            self.join(&owner.entity, Join::new(name, is_list, Target::Model(table)));
        }
        ev.object(&[
            Prop::new("entryPoint", Value::Str(entry_point)),
            Prop::new("serviceName", Value::String),
        ])
    }

    /// Each side is an alias, a foreign key and a model.
    fn link_table(
        &'a self,
        ev: &Evaluator<'a>,
        name: &'a str,
        sides: &[(&'a str, &'a str, Value<'a>)],
        extra: Option<Value<'a>>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let plain = |value, is_nullable| self.new_column(ev, ColumnKind::Plain(value), is_nullable);
        let mut columns = vec![Prop::new("id", plain(Value::String, false))];
        for &(alias, key, target) in sides {
            columns.push(Prop::new(key, plain(Value::String, false)));
            columns.push(Prop::new(
                alias,
                self.new_column(
                    ev,
                    ColumnKind::Relation { target, is_list: false, key_options: None },
                    true,
                ),
            ));
        }
        if let Some(Value::Object(extra)) = extra.map(|it| ev.force(it)) {
            columns.extend(extra.props.iter().map(|prop| {
                let value = match text(ev, prop.value, "type") {
                    Some("integer") => Value::Number,
                    Some("string" | "text") => Value::String,
                    Some("boolean") => Value::Boolean,
                    _ => Value::UNKNOWN,
                };
                Prop::new(prop.name, plain(value, is_set(ev, prop.value, "nullable")))
            }));
        }
        let table = self.new_model(ev, name, ev.object(&columns), at);
        self.links.tables.borrow_mut().insert(name, table);
        table
    }

    fn read_own_links(&'a self, ev: &Evaluator<'a>) {
        let Some(store) = self.store.get().filter(|_| !self.links.has_own.replace(true)) else {
            return;
        };
        let walk =
            |folder: &std::path::PathBuf| WalkDir::new(folder.join("links")).sort_by_file_name();
        for file in store.folders.iter().flat_map(walk).flatten() {
            let Some(path) = file.path().to_str() else { continue };
            if (path.ends_with(".ts") || path.ends_with(".js")) && !path.ends_with(".d.ts") {
                let module = ev.module(path);
                ev.exported_names(module).into_iter().for_each(|name| _ = ev.export(module, name));
                ev.run_calls_of(module, "defineLink");
                ev.run_calls_of(module, "setCustomLink");
            }
        }
    }

    fn read_core_links(&'a self, ev: &Evaluator<'a>) {
        let folder = || self.installed.folder("@medusajs/link-modules");
        let Some(folder) = (!self.links.has_core.replace(true)).then(folder).flatten() else {
            return;
        };
        let index = ev.module(&folder.join("dist/definitions/index.js").to_string_lossy());
        for name in ev.exported_names(index) {
            let definition = ev.export(index, name).unwrap_or(Value::Undefined);
            self.add_link(ev, definition, Loc { source: index.source, pos: 0 });
        }
    }

    /// `MedusaModule.setCustomLink` takes a definition like core's, or a function that gives one.
    pub(super) fn custom_link(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let definition = match ev.force(call.arg(0)) {
            function @ Value::Function(_) => ev.apply(function, &[Value::UNKNOWN], call.at),
            _ => call.arg(0),
        };
        self.add_link(ev, definition, call.at);
        Value::Undefined
    }

    fn add_link(&'a self, ev: &Evaluator<'a>, definition: Value<'a>, at: Loc<'a>) {
        let list = |object, name| {
            ev.field(object, name)
                .map_or(Vec::new(), |it| ev.exact_values(it).unwrap_or_else(|| vec![it]))
        };
        let model = |relationship: Value<'a>| {
            ev.lazy(move |ev| {
                let found = || {
                    let module = text(ev, relationship, "serviceName")?;
                    let name =
                        text(ev, relationship, "entity").or(text(ev, relationship, "alias"))?;
                    self.core_model(ev, module, name).or_else(|| {
                        self.own_models(ev, module)
                            .into_iter()
                            .find(|it| it.key == name.to_snake_case())
                    })
                };
                found().map_or(Value::UNKNOWN, |model| self.wrap(super::Thing::Model(model)))
            })
        };
        let side = |it| Some((text(ev, it, "alias")?, text(ev, it, "foreignKey")?, model(it)));
        let sides: Vec<_> =
            list(definition, "relationships").into_iter().filter_map(side).collect();
        let extra = ev
            .field(definition, "databaseConfig")
            .and_then(|config| ev.field(config, "extraFields"));
        let names = list(definition, "alias")
            .into_iter()
            .flat_map(|alias| list(alias, "name"))
            .filter_map(|name| ev.text(name));
        let table =
            names.map(|name| self.link_table(ev, name, &sides, extra, at)).reduce(|first, _| first);
        for extension in list(definition, "extends") {
            let (entity, module) =
                (text(ev, extension, "entity"), text(ev, extension, "serviceName"));
            let owner = entity.or(module).unwrap_or_default();
            let relationship = ev.field(extension, "relationship").unwrap_or(Value::Undefined);
            let Some(name) = text(ev, relationship, "alias") else { continue };
            let target = Target::Model(table.unwrap_or_else(|| model(relationship)));
            let join = Join::new(name, is_set(ev, relationship, "isList"), target);
            self.join(owner, join);
            // Without an entity, every entity of the module gets the field.
            if let (None, Some(module), false) = (entity, module, is_medusas(at.source)) {
                self.own_models(ev, module).iter().for_each(|model| self.join(model.key, join));
            }
            let Some(Value::Object(aliases)) =
                ev.field(extension, "fieldAlias").map(|it| ev.force(it))
            else {
                continue;
            };
            for alias in aliases.props {
                if let Some(path) = ev.text(alias.value).or_else(|| text(ev, alias.value, "path")) {
                    let is_list = is_set(ev, alias.value, "isList");
                    self.join(owner, Join::new(alias.name, is_list, Target::Path(path)));
                }
            }
        }
    }

    pub(super) fn own_link_table(
        &'a self,
        ev: &Evaluator<'a>,
        entry_point: &str,
    ) -> Option<&'a Model<'a>> {
        self.read_own_links(ev);
        let table = *self.links.tables.borrow().get(entry_point)?;
        self.model(ev, table).filter(|model| !is_medusas(model.at.source))
    }

    pub(super) fn core_link_table(
        &'a self,
        ev: &Evaluator<'a>,
        entry_point: &str,
    ) -> Option<&'a Model<'a>> {
        self.read_core_links(ev);
        let table = *self.links.tables.borrow().get(entry_point)?;
        self.model(ev, table)
    }

    /// A relation of a model's own, or one that a link gives it.
    pub(super) fn relation(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        self.own_relation(ev, model, name).or_else(|| ev.apart(|| self.linked(ev, model, name)))
    }

    fn linked(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        let find = || {
            let joins = self.links.joins.borrow();
            let is_named = |join: &&Join| {
                join.name == name || (join.is_pluralised && is_plural_of(name, join.name))
            };
            joins.get(model.key)?.iter().find(is_named).copied()
        };
        self.read_own_links(ev);
        let join = find().or_else(|| {
            is_medusas(model.at.source).then(|| self.read_core_links(ev))?;
            find()
        })?;
        let mut relation = Relation {
            target: Some(model),
            is_list: join.is_list,
            may_be_list: join.may_be_list,
            is_nullable: true,
            is_link: true,
        };
        match join.target {
            Target::Model(target) => relation.target = self.model(ev, target),
            Target::Path(path) => {
                for step in path.split('.') {
                    let next = ev.deeper(|| self.relation(ev, relation.target?, step))??;
                    (relation.target, relation.is_list) =
                        (next.target, relation.is_list || next.is_list);
                }
            }
        }
        Some(relation)
    }
}
