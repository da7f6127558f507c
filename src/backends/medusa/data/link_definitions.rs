//! Links that are written out as plain definitions: core's, and those of `setCustomLink`.

use heck::ToSnakeCase;

use super::Entities;
use super::joins::{Join, Target};
use crate::backends::medusa::installed::is_medusas;
use crate::typescript::{Call, Evaluator, Loc, Value};

impl<'a> Entities<'a> {
    pub(super) fn read_core_links(&'a self, ev: &Evaluator<'a>) {
        let folder = || self.installed.folder("@medusajs/link-modules");
        let Some(folder) = (!self.links.has_core.replace(true)).then(folder).flatten() else {
            return;
        };
        let index = ev.module(&folder.join("dist/definitions/index.js").to_string_lossy());
        for name in ev.exported_names(index) {
            let definition = ev.export(index, name).unwrap_or(Value::Undefined);
            self.add_link(ev, definition, index.source.start());
        }
    }

    /// `MedusaModule.setCustomLink` takes a definition like core's, or a function that gives one.
    pub fn custom_link(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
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
                    let module = ev.text_field(relationship, "serviceName")?;
                    let name = ev
                        .text_field(relationship, "entity")
                        .or(ev.text_field(relationship, "alias"))?;
                    self.core_model(ev, module, name).or_else(|| {
                        self.own_models(ev, module)
                            .into_iter()
                            .find(|it| it.key == name.to_snake_case())
                    })
                };
                found().map_or(Value::UNKNOWN, |model| Value::Native(model))
            })
        };
        let side =
            |it| Some((ev.text_field(it, "alias")?, ev.text_field(it, "foreignKey")?, model(it)));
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
                (ev.text_field(extension, "entity"), ev.text_field(extension, "serviceName"));
            let owner = entity.or(module).unwrap_or_default();
            let relationship = ev.field(extension, "relationship").unwrap_or(Value::Undefined);
            let Some(name) = ev.text_field(relationship, "alias") else { continue };
            let target = Target::Model(table.unwrap_or_else(|| model(relationship)));
            let is_cores = is_medusas(at.source);
            let join =
                Join { is_cores, ..Join::new(name, ev.is_set(relationship, "isList"), target) };
            self.join(owner, join);
            // Without an entity, every entity of the module gets the field.
            if let (None, Some(module), false) = (entity, module, is_cores) {
                self.own_models(ev, module).iter().for_each(|model| self.join(model.key, join));
            }
            let Some(Value::Object(aliases)) =
                ev.field(extension, "fieldAlias").map(|it| ev.force(it))
            else {
                continue;
            };
            for alias in aliases.props {
                if let Some(path) =
                    ev.text(alias.value).or_else(|| ev.text_field(alias.value, "path"))
                {
                    let is_list = ev.is_set(alias.value, "isList");
                    self.join(
                        owner,
                        Join { is_cores, ..Join::new(alias.name, is_list, Target::Path(path)) },
                    );
                }
            }
        }
    }
}
