//! The links that a store makes with `defineLink`.

use std::path::PathBuf;

use heck::{ToSnakeCase, ToUpperCamelCase};
use walkdir::WalkDir;

use super::container::ModuleDefinition;
use super::joins::{Join, Target};
use super::{Framework, Thing};
use crate::typescript::{Call, Evaluator, Prop, Value};

/// The key under which a linkable holds its model.
const MODEL: &str = "~model";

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
            .unwrap_or_else(|| ev.keep_text(&entity)),
        key: ev.text_field(source, "linkable")?,
        is_list: ev.is_set(given, "isList"),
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
            found.map_or(Value::UNKNOWN, |model| self.wrap(Thing::Model(model)))
        });
        let mut props = vec![
            Prop::new("entity", Value::Str(ev.keep_text(&name.to_upper_camel_case()))),
            Prop::new("linkable", Value::Str(ev.keep_text(&format!("{key}_id")))),
            Prop::new(MODEL, model),
        ];
        props.push(Prop::new("id", ev.object(&props)));
        ev.object(&props)
    }

    pub(super) fn define_link(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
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

    pub(super) fn read_own_links(&'a self, ev: &Evaluator<'a>) {
        let Some(store) = self.store.get().filter(|_| !self.links.has_own.replace(true)) else {
            return;
        };
        let walk = |folder: &PathBuf| WalkDir::new(folder.join("links")).sort_by_file_name();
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
}
