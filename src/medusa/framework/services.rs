//! The methods that `MedusaService` generates for each model.

use super::models::Model;
use super::plural::singulars;
use super::selection::Selection;
use super::{Framework, Thing};
use crate::typescript::{Call, Evaluator, Loc, Presence, Prop, Props, Value};

/// Longer prefixes stand before those that they start with.
const VERBS: [&str; 8] =
    ["listAndCount", "list", "retrieve", "create", "update", "delete", "softDelete", "restore"];

impl<'a> Framework<'a> {
    pub(super) fn generated_method(
        &'a self,
        ev: &Evaluator<'a>,
        models: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let (verb, noun) = VERBS.iter().find_map(|verb| Some((*verb, name.strip_prefix(verb)?)))?;
        let Value::Object(models) = ev.force(models) else { return None };
        let keyed =
            |key: String| models.props.iter().find(|prop| prop.name.eq_ignore_ascii_case(&key));
        let model = self.model(ev, singulars(noun).find_map(keyed)?.value);
        let record = |config| self.record(ev, model, &selection(ev, config, call.at));
        let list = |record| ev.cell(ev.array_of(record));
        self.with(|exchange| {
            exchange.writes |= !matches!(verb, "list" | "listAndCount" | "retrieve")
        });
        Some(match verb {
            "list" => list(record(call.arg(1))),
            "listAndCount" => ev.list_of([list(record(call.arg(1))), Value::Number]),
            "retrieve" => {
                self.may_not_find(ev, call.at);
                record(call.arg(1))
            }
            "create" | "update" => {
                let (given, record) = (call.arg(0), record(Value::Undefined));
                if let Some(model) = model {
                    mark_absent(ev, model, record, given, verb == "create");
                    self.observe_written(ev, model, call);
                }
                ev.map_members(given, &|case| match ev.plain(case) {
                    Value::List(_) => list(record),
                    Value::Object(object)
                        if verb == "update" && ev.prop(object, "selector").is_some() =>
                    {
                        list(record)
                    }
                    unknown
                        if unknown.is_open()
                            && !matches!(self.thing_of(ev, case), Some(Thing::Input(..))) =>
                    {
                        ev.union([record, list(record)])
                    }
                    _ => record,
                })
            }
            "delete" => Value::Undefined,
            _ => Value::UNKNOWN,
        })
    }

    /// What a request hands straight to `create` or `update` has the model's columns.
    fn observe_written(&'a self, ev: &Evaluator<'a>, model: &'a Model<'a>, call: &Call<'a>) {
        let Value::Object(row) = self.row(ev, model) else { return };
        let columns = ev.lazy(move |ev| {
            let mut props = Props::of(row);
            props.retain(|prop| {
                !matches!(prop.name, "id" | "created_at" | "updated_at" | "deleted_at")
                    && !prop.name.starts_with("raw_")
            });
            props.iter_mut().for_each(|prop| prop.optional = true);
            props.finish(ev)
        });
        for given in call.args.iter().take(2) {
            let given = ev
                .field(*given, "selector")
                .and_then(|_| ev.field(*given, "data"))
                .unwrap_or(*given);
            match ev.force(given) {
                Value::List(_) => ev.typed_as(given, ev.array_of(columns), call.at),
                Value::Foreign(_) if !self.is_whole_body(ev, given) => continue,
                _ => ev.typed_as(given, columns, call.at),
            };
        }
    }

    fn is_whole_body(&'a self, ev: &Evaluator<'a>, value: Value<'a>) -> bool {
        let body = self.with(|exchange| exchange.roots[0]);
        matches!(self.thing_of(ev, value), Some(Thing::Input(input, _)) if Some(input) == body)
    }
}

/// A created record lacks each empty foreign key, and an updated one each column that was given as
/// `undefined`.
fn mark_absent<'a>(
    ev: &Evaluator<'a>,
    model: &Model<'a>,
    record: Value<'a>,
    given: Value<'a>,
    is_new: bool,
) {
    let (Value::Cell(slot), Value::Object(row)) = (record, ev.force(record)) else { return };
    let given = if let Value::List(_) = ev.force(given) { ev.element(given) } else { given };
    let data = ev.field(given, "selector").and_then(|_| ev.field(given, "data")).unwrap_or(given);
    let has = |value, wanted: fn(&Value) -> bool| ev.members(value).iter().any(wanted);
    let is_absent = |column: &Prop<'a>| match (is_new, ev.force(data)) {
        _ if !has(column.value, |case| matches!(case, Value::Null)) => false,
        (true, _) => column.name.ends_with("_id") && ev.field(model.schema, column.name).is_none(),
        (false, Value::Object(data)) => ev.prop(data, column.name).is_some_and(|prop| {
            has(prop.value, |case| case.is_open() || matches!(case, Value::Undefined))
        }),
        _ => false,
    };
    if row.props.iter().any(is_absent) {
        let mut props = Props::of(row);
        props.iter_mut().for_each(|column| column.optional |= is_absent(column));
        ev.write(slot, props.finish(ev));
    }
}

/// The `select` and `relations` of a method's configuration.
fn selection<'a>(ev: &Evaluator<'a>, config: Value<'a>, at: Loc<'a>) -> Selection<'a> {
    let mut selection = Selection::default();
    let select = ev.map_members(config, &|case| match ev.force(case) {
        Value::Undefined | Value::Null => Value::Undefined,
        _ => ev.member(case, "select", at),
    });
    let has_no_select = ev.force(select).is_nullish();
    selection.add_all(ev, ev.iterate(select), "");
    if ev.members(select).iter().any(|case| case.is_nullish()) {
        selection.add("*", "", has_no_select);
    }
    let relations = ev.field(config, "relations").map_or(&[][..], |it| ev.iterate(it));
    for item in relations {
        // Each step of a nested relation is loaded whole.
        let Some(path) = ev.text(item.value) else { continue };
        for end in path.match_indices('.').map(|(at, _)| at).chain([path.len()]) {
            let is_whole = has_no_select || !selection.picks_from(&path[..end]);
            selection.add(&path[..end], "*", is_whole && item.presence == Presence::One);
        }
    }
    selection
}
