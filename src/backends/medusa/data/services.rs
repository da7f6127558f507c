//! The methods that `MedusaService` generates for each model.

use better_any::tid;

use super::Entities;
use super::computed::order_preview;
use super::injected::dependencies;
use super::misuse;
use super::models::Model;
use super::plural::singulars;
use super::query::{fail, no_rows};
use super::selection::Selection;
use crate::backends::medusa::errors::{may_not_find, may_refuse_write, may_throw};
use crate::backends::medusa::security::seeks_key_as_user;
use crate::http::Seen;
use crate::http::{Exchange, InputValue, is_writing_method};
use crate::libraries::guard::Part;
use crate::typescript::{Call, Evaluator, Loc, Native, Presence, Prop, Props, Value};

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    ListAndCount,
    List,
    Retrieve,
    Create,
    Update,
    Delete,
    SoftDelete,
    Restore,
}

/// Longer prefixes stand before those that they start with.
const VERBS: [(&str, Verb); 8] = [
    ("listAndCount", Verb::ListAndCount),
    ("list", Verb::List),
    ("retrieve", Verb::Retrieve),
    ("create", Verb::Create),
    ("update", Verb::Update),
    ("delete", Verb::Delete),
    ("softDelete", Verb::SoftDelete),
    ("restore", Verb::Restore),
];

/// What `MedusaService` makes of an object of models: a class, and its instances too.
pub struct Service<'a> {
    entities: &'a Entities<'a>,
    pub models: Value<'a>,
}
tid!(Service<'a>);

pub fn service<'a>(ev: &Evaluator<'a>, entities: &'a Entities<'a>, models: Value<'a>) -> Value<'a> {
    ev.native(Service { entities, models })
}

impl<'a> Native<'a> for Service<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        let container = dependencies(ev, self.entities, self.models);
        match name {
            "__container__" => Some(container),
            "baseRepository_" => Some(ev.member(container, "baseRepository", at)),
            _ => None,
        }
    }

    fn call(&'a self, _: &Evaluator<'a>, _: &Call<'a>) -> Value<'a> {
        Value::Native(self)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let parts = split(name).map(|(_, noun)| name.split_at(name.len() - noun.len()));
        if misuse::lacks_method(ev, self.entities, self.models, parts?, call) == Some(true) {
            return Some(Value::Never);
        }
        self.generated_method(ev, name, call).map(|result| ev.promise(result))
    }
}

impl<'a> Service<'a> {
    fn generated_method(
        &self,
        ev: &Evaluator<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let (verb, noun) = split(name)?;
        let Value::Object(models) = ev.force(self.models) else { return None };
        let keyed =
            |key: String| models.props.iter().find(|prop| prop.name.eq_ignore_ascii_case(&key));
        let model = Model::of(ev, singulars(noun).find_map(keyed)?.value);
        let writes = !matches!(verb, Verb::List | Verb::ListAndCount | Verb::Retrieve);
        Exchange::record_entity(ev, name, model.map(|it| it.key), writes);
        if let (Verb::List | Verb::ListAndCount, Some(model)) = (verb, model) {
            check_filter(ev, model, call);
        }
        if let Some(found) = read(ev, self.entities, (verb, name), model, call) {
            return Some(found);
        }
        let list = |record| ev.cell(ev.array_of(record));
        let changing = Exchange::current(ev).filter(|it| it.is_change(ev, name, call));
        changing.into_iter().for_each(|exchange| exchange.note(Seen::WRITE));
        Some(match verb {
            Verb::Create | Verb::Update => {
                let (given, record) = (
                    call.arg(0),
                    self.entities.record(ev, model, &selection(ev, Value::Undefined, call.at)),
                );
                if let Some(model) = model {
                    mark_absent(ev, model, record, given, verb == Verb::Create);
                    self.observe_written(ev, model, call, verb == Verb::Create);
                }
                match verb {
                    Verb::Create => check_created(ev, model, given, call.at),
                    _ => may_refuse_write(ev, call.at),
                }
                // A caller's whole body may be a list.
                if matches!(ev.plain(given), Value::Object(it) if ev.prop(it, "selector").is_none())
                    && ev.downcast::<InputValue>(given).is_none()
                {
                    misuse::note_single(ev, record, name, call);
                }
                ev.map_cases(given, &|case| match ev.plain(case) {
                    Value::List(_) => list(record),
                    Value::Object(object)
                        if verb == Verb::Update && ev.prop(object, "selector").is_some() =>
                    {
                        list(record)
                    }
                    unknown if unknown.is_open() && ev.downcast::<InputValue>(case).is_none() => {
                        ev.union([record, list(record)])
                    }
                    _ => record,
                })
            }
            Verb::Delete => Value::Undefined,
            _ => Value::UNKNOWN,
        })
    }

    /// What a request hands straight to `create` or `update` has the model's columns.
    fn observe_written(
        &self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        call: &Call<'a>,
        is_new: bool,
    ) {
        let row = model.row(ev);
        let columns = ev.lazy(move |ev| {
            let mut props = Props::of(row);
            props.retain(|prop| {
                !matches!(prop.name, "id" | "created_at" | "updated_at" | "deleted_at")
                    && !prop.name.starts_with("raw_")
            });
            props
                .iter_mut()
                .for_each(|prop| prop.optional = !(is_new && model.needs(ev, prop.name)));
            props.finish(ev)
        });
        for given in call.args.iter().take(2) {
            let given = ev
                .field(*given, "selector")
                .and_then(|_| ev.field(*given, "data"))
                .unwrap_or(*given);
            match ev.force(given) {
                Value::List(_) => ev.typed_as(given, ev.array_of(columns), call.at),
                Value::Native(_) if !is_whole_body(ev, given) => continue,
                _ => ev.typed_as(given, columns, call.at),
            };
        }
    }
}

fn is_whole_body<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> bool {
    ev.downcast::<InputValue>(value)
        .is_some_and(|it| it.input.parent.is_none() && it.input.part == Part::Body)
}

fn split(method: &str) -> Option<(Verb, &str)> {
    VERBS.iter().find_map(|(prefix, verb)| Some((*verb, method.strip_prefix(prefix)?)))
}

/// `None` for a verb that writes.
fn read<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    (verb, method): (Verb, &str),
    model: Option<&'a Model<'a>>,
    call: &Call<'a>,
) -> Option<Value<'a>> {
    let record = || {
        model.and_then(|model| misuse::check_relations(ev, entities, model, call));
        let mut selection = selection(ev, call.arg(1), call.at);
        // With no `select`, the order module loads only some of an order's columns.
        if model.is_some_and(|it| (it.module(), it.key) == (Some("order"), "order")) {
            selection.every_column = selection.every_column.map(|_| false);
        }
        entities.record(ev, model, &selection)
    };
    let list = || ev.cell(ev.array_of(record()));
    match verb {
        Verb::List => Some(list()),
        Verb::ListAndCount => Some(ev.list_of([list(), Value::Number])),
        Verb::Retrieve => {
            may_not_find(ev, call.at);
            let record = record();
            misuse::note_single(ev, record, method, call);
            Some(record)
        }
        _ => None,
    }
}

/// The service of one of core's modules. Its models tell what it reads, and its type the rest.
struct CoreService<'a> {
    entities: &'a Entities<'a>,
    key: &'a str,
    declared: Value<'a>,
}
tid!(CoreService<'a>);

pub fn core_service<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    key: &'a str,
) -> Option<Value<'a>> {
    Some(ev.native(CoreService {
        entities,
        key,
        declared: entities.modules.core_service(ev, key)?,
    }))
}

impl<'a> Native<'a> for CoreService<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let CoreService { entities, key, declared } = *self;
        let generated = split(name).and_then(|(verb, noun)| {
            let model = singulars(noun).find_map(|name| entities.core_model(ev, key, &name))?;
            Exchange::record_entity(ev, name, Some(model.key), is_writing_method(name));
            match (verb, seeks_key_as_user(ev, model.key, call.arg(0))) {
                (Verb::Retrieve | Verb::Update, true) => Some(fail(ev, call.at)),
                (Verb::List, true) => Some(no_rows(ev)),
                (Verb::ListAndCount, true) => Some(ev.list_of([no_rows(ev), Value::Num(0.0)])),
                _ => read(ev, entities, (verb, name), Some(model), call),
            }
        });
        let found = generated.or_else(|| {
            ((key, name) == ("order", "previewOrderChange")).then(|| order_preview(ev, entities))?
        });
        if (found.is_none() && name.starts_with("retrieve")) || name.starts_with("preview") {
            may_not_find(ev, call.at);
        } else if found.is_none()
            && (is_writing_method(name) || (key, name) == ("workflows", "run"))
        {
            may_refuse_write(ev, call.at);
        }
        Some(found.map_or_else(|| ev.invoke(ev.force(declared), name, call), |it| ev.promise(it)))
    }
}

/// MikroORM refuses a filter on a field that the model lacks, such as `take`.
fn check_filter<'a>(ev: &Evaluator<'a>, model: &Model<'a>, call: &Call<'a>) {
    let (Value::Object(filter), Value::Object(columns)) =
        (ev.force(call.arg(0)), ev.force(model.schema))
    else {
        return;
    };
    let may_exist = |name: &str| {
        name == "q"
            || name.contains(['$', '.'])
            || model.is_foreign_key(ev, name)
            || [columns, model.row(ev)].iter().any(|it| ev.prop(it, name).is_some())
    };
    let is_refused =
        |it: &Prop<'a>| !may_exist(it.name) && !it.optional && !ev.may_be_nullish(it.value);
    let is_own = call.at.source.package.is_none() && ev.in_handler();
    if is_own && columns.rest.is_none() && filter.props.iter().any(is_refused) {
        ev.throw(Value::Error, call.at);
    }
}

/// A new record that lacks a column which needs a value is refused.
fn check_created<'a>(
    ev: &Evaluator<'a>,
    model: Option<&'a Model<'a>>,
    given: Value<'a>,
    at: Loc<'a>,
) {
    may_throw(ev, "invalid_data", at);
    let (Some(model), Value::Object(data)) = (model, ev.force(given)) else {
        return;
    };
    if data.props.iter().any(|it| ev.is_missing(it.value) && model.needs(ev, it.name)) {
        ev.throw(Value::Error, at);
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
    let has = |value, wanted: fn(&Value) -> bool| ev.cases(value).iter().any(wanted);
    let is_absent = |column: &Prop<'a>| match (is_new, ev.force(data)) {
        _ if !has(column.value, |case| matches!(case, Value::Null)) => false,
        (true, _) => model.is_foreign_key(ev, column.name),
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
    let select = ev.map_cases(config, &|case| match ev.force(case) {
        Value::Undefined | Value::Null => Value::Undefined,
        _ => ev.member(case, "select", at),
    });
    let has_no_select = ev.force(select).is_nullish();
    selection.add_all(ev, ev.iterate(select));
    if ev.cases(select).iter().any(|case| case.is_nullish()) {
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
