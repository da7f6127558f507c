//! The links that a store makes with `defineLink`, between the `linkable`s of modules.

use better_any::tid;
use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Entities;
use super::entities::CORE_MODULES;
use super::joins::{Join, Target};
use super::models::models_in;
use crate::typescript::{Call, Evaluator, Loc, Native, Prop, Value};

/// The key under which a linkable holds its model.
const MODEL: &str = "~model";

pub struct ModuleDefinition<'a> {
    pub(super) entities: &'a Entities<'a>,
    pub key: &'a str,
    /// What `Module` was given. A core module has none, as its package is read only on demand.
    pub options: Option<Value<'a>>,
}
tid!(ModuleDefinition<'a>);

impl<'a> Native<'a> for ModuleDefinition<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        (name == "linkable")
            .then(|| ev.namespace(move |ev, name| Some(self.entities.linkable(ev, self, name))))
    }
}

pub fn define_module<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    call: &Call<'a>,
) -> Value<'a> {
    let key = ev.text(call.arg(0)).unwrap_or_default();
    ev.native(ModuleDefinition { entities, key, options: Some(call.arg(1)) })
}

/// The default export of `@medusajs/medusa/product` and its like.
pub fn core_module<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    name: &str,
) -> Option<Value<'a>> {
    let (key, _) = CORE_MODULES.iter().find(|(key, _)| key.replace('_', "-") == name)?;
    Some(ev.native(ModuleDefinition { entities, key, options: None }))
}

/// One argument of `defineLink`.
struct Side<'a> {
    entity: String,
    alias: &'a str,
    key: &'a str,
    is_list: bool,
    model: Value<'a>,
}

fn side<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> Option<Side<'a>> {
    let source =
        if ev.field(given, MODEL).is_some() { given } else { ev.field(given, "linkable")? };
    let Value::Object(object) = ev.force(source) else { return None };
    let entity = ev.text_field(source, "entity")?.to_snake_case();
    Some(Side {
        alias: ev
            .text_field(given, "alias")
            .or_else(|| ev.text_field(source, "alias"))
            .unwrap_or_else(|| ev.alloc_str(&entity)),
        key: ev.text_field(source, "linkable")?,
        is_list: ev.is_set(given, "isList"),
        model: ev.prop(object, MODEL)?.value,
        entity,
    })
}

impl<'a> Entities<'a> {
    /// `SomeModule.linkable.name`.
    pub(super) fn linkable(
        &'a self,
        ev: &Evaluator<'a>,
        module: &'a ModuleDefinition<'a>,
        name: &'a str,
    ) -> Value<'a> {
        let key = ev.alloc_str(&name.to_snake_case());
        let model = ev.lazy(move |ev| {
            let found = match module.models(ev) {
                Some(models) => models_in(ev, models).into_iter().find(|model| model.key == key),
                None => self.core_model(ev, module.key, name),
            };
            found.map_or(Value::UNKNOWN, |model| Value::Native(model))
        });
        let mut props = vec![
            Prop::new("entity", Value::Str(ev.alloc_str(&name.to_upper_camel_case()))),
            Prop::new("linkable", Value::Str(ev.alloc_str(&format!("{key}_id")))),
            Prop::new(MODEL, model),
        ];
        props.push(Prop::new("id", ev.object(&props)));
        ev.object(&props)
    }

    pub fn define_link(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (Some(left), Some(right), options) =
            (side(ev, call.arg(0)), side(ev, call.arg(1)), call.arg(2))
        else {
            return Value::UNKNOWN;
        };
        if ev.is_set(options, "readOnly") {
            let is_list = ev.is_set(options, "isList") || left.is_list;
            self.join(
                &left.entity,
                Join {
                    name: right.alias,
                    is_pluralised: is_list,
                    is_list,
                    may_be_list: ev
                        .text_field(call.arg(1), "primaryKey")
                        .is_some_and(|key| key != "id")
                        || ev
                            .text_field(call.arg(0), "field")
                            .is_some_and(|key| key.ends_with("ids")),
                    target: Target::Model(right.model),
                    is_cores: false,
                },
            );
            return Value::Undefined;
        }
        let entry_point = ev.alloc_str(&[left.alias, right.alias].join("_"));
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
            let name = ev.alloc_str(&format!("{name}_link"));
            self.join(&owner.entity, Join::new(name, is_list, Target::Model(table)));
        }
        ev.object(&[
            Prop::new("entryPoint", Value::Str(entry_point)),
            Prop::new("serviceName", Value::String),
        ])
    }

    pub(super) fn read_own_links(&'a self, ev: &Evaluator<'a>) {
        if self.links.has_own.replace(true) {
            return;
        }
        for path in self.modules.link_files() {
            let module = ev.module(&path);
            ev.exported_names(module).into_iter().for_each(|name| _ = ev.export(module, name));
            ev.run_calls_of(module, "defineLink");
            ev.run_calls_of(module, "setCustomLink");
        }
    }
}
