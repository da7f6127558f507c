//! `query.graph`, `query.index`, remote query, and the helpers and steps around them.

use better_any::tid;

use super::Entities;
use super::selection::Selection;
use crate::api::ActionKind;
use crate::backends::medusa::errors::may_not_find;
use crate::backends::medusa::security::seeks_key_as_user;
use crate::http::{Exchange, Phase, Use};
use crate::typescript::{Call, Evaluator, Item, Loc, Native, Prop, Value};

/// A page's `skip` and `take` are those that were given, whatever they are.
fn page<'a>(ev: &Evaluator<'a>, count: Prop<'a>, pagination: Value<'a>, at: Loc<'a>) -> Value<'a> {
    let bound = |name| {
        let given = ev.member(pagination, name, at);
        let is_absent = |case: Value<'a>| case.is_open() || matches!(case, Value::Undefined);
        ev.map_cases(given, &|case| match is_absent(case) {
            true => ev.or_undefined(Value::Number),
            false => case.widened(),
        })
    };
    ev.object(&[count, Prop::new("skip", bound("skip")), Prop::new("take", bound("take"))])
}

fn count<'a>() -> Prop<'a> {
    Prop::new("count", Value::Number)
}

/// Remote query gives a page where `skip` is among the variables, and else a bare list.
fn rows_or_page<'a>(
    ev: &Evaluator<'a>,
    rows: Value<'a>,
    variables: Option<Value<'a>>,
    at: Loc<'a>,
) -> Value<'a> {
    let Some(variables) = variables else { return rows };
    let metadata = page(ev, count(), variables, at);
    let paged = ev.object(&[Prop::new("rows", rows), Prop::new("metadata", metadata)]);
    match ev.plain(variables) {
        Value::Object(known) => match ev.prop(known, "skip") {
            Some(skip) if !skip.optional => paged,
            None if known.rest.is_none() => rows,
            _ => ev.union([rows, paged]),
        },
        _ => ev.union([rows, paged]),
    }
}

/// What the container gives for `query`, which is also the remote query function.
#[derive(Clone, Copy)]
pub struct Query<'a>(pub &'a Entities<'a>);
tid!(Query<'a>);

impl<'a> Native<'a> for Query<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        ev.promise(self.remote_query(ev, call.arg(0), call.arg(1), call.at))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        matches!(name, "graph" | "index")
            .then(|| ev.promise(self.graph(ev, name, call.arg(0), call.arg(1), call.at)))
    }
}

impl<'a> Query<'a> {
    /// With `has_one`, the query is known to find a record.
    fn rows(
        self,
        ev: &Evaluator<'a>,
        entity: Value<'a>,
        fields: Value<'a>,
        filter: Value<'a>,
        has_one: bool,
        at: Loc<'a>,
    ) -> Value<'a> {
        if ev.text(entity).is_some_and(|it| seeks_key_as_user(ev, it, filter)) {
            return if has_one { fail(ev, at) } else { no_rows(ev) };
        }
        if Exchange::current(ev).is_none_or(|it| it.phase.get() != Phase::Handler) {
            return ev.array_of(Value::UNKNOWN);
        }
        if let Some(name) = ev.text(entity) {
            let used = Use { entity: Some(name), ..Use::new(ActionKind::Query, name, at) };
            Exchange::record(ev, used, || ());
        }
        let selection = Selection::of(ev, fields);
        let record = ev.map_cases(ev.non_nullish(entity), &|name| {
            self.0.record(ev, ev.text(name).and_then(|it| self.0.entity(ev, it)), &selection)
        });
        let items = [Item::one(record), Item::many(record)];
        ev.cell(ev.list(&items[usize::from(!has_one)..]))
    }

    pub fn graph(
        self,
        ev: &Evaluator<'a>,
        method: &str,
        config: Value<'a>,
        options: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let part = |name| ev.member(config, name, at);
        let has_one = finds_one(ev, config, options, at);
        let data = self.rows(ev, part("entity"), part("fields"), config, has_one, at);
        let name = if method == "index" { "estimate_count" } else { "count" };
        let metadata = page(ev, Prop { name, ..count() }, part("pagination"), at);
        let is_paged = ev.field(part("pagination"), "skip").is_some();
        ev.object(&[
            Prop::new("data", data),
            Prop { optional: !is_paged, ..Prop::new("metadata", metadata) },
        ])
    }

    pub fn graph_step(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let options = ev.field(call.arg(0), "options").unwrap_or(Value::Undefined);
        let result = self.graph(ev, "graph", call.arg(0), options, call.at);
        match ev.field(options, "isList").and_then(|flag| ev.truth(flag)) {
            Some(false) => ev.object(&[Prop::new(
                "data",
                first(ev, ev.member(result, "data", call.at), call.at),
            )]),
            _ => result,
        }
    }

    fn remote_query(
        self,
        ev: &Evaluator<'a>,
        config: Value<'a>,
        options: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let entity = ev
            .field(config, "entryPoint")
            .or_else(|| ev.field(config, "entity"))
            .unwrap_or(Value::UNKNOWN);
        let has_one = finds_one(ev, config, options, at);
        let rows = self.rows(ev, entity, ev.member(config, "fields", at), config, has_one, at);
        let variables = ev.field(config, "variables").or_else(|| ev.field(config, "pagination"));
        rows_or_page(ev, rows, variables.or(entity.is_open().then_some(entity)), at)
    }

    pub fn remote_query_step(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (config, at) = (call.arg(0), call.at);
        let has_one = throws_if_missing(ev, ev.is_set(config, "throw_if_key_not_found"), at);
        let rows = self.rows(
            ev,
            ev.member(config, "entry_point", at),
            ev.member(config, "fields", at),
            config,
            has_one,
            at,
        );
        if ev.field(config, "list").and_then(|flag| ev.truth(flag)) == Some(false) {
            first(ev, rows, at)
        } else {
            rows_or_page(ev, rows, ev.field(config, "variables"), at)
        }
    }

    /// Newer versions take one object, and older ones the entity, a filter, the scope and the fields.
    fn refetch(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (config, at) = (call.arg(0), call.at);
        let (entity, fields, filter) = match call.args {
            [_] => (ev.member(config, "entity", at), ev.member(config, "fields", at), config),
            _ => (config, call.arg(3), call.arg(1)),
        };
        self.rows(ev, entity, fields, filter, is_just_written(ev, config), at)
    }

    pub fn refetch_one(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        first(ev, self.refetch(ev, call), call.at)
    }

    pub fn refetch_many(self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (rows, config, at) = (self.refetch(ev, call), call.arg(0), call.at);
        let paged = |name, pagination| {
            let count = Prop { optional: ev.field(pagination, "skip").is_none(), ..count() };
            let metadata = page(ev, count, pagination, at);
            ev.object(&[Prop::new(name, rows), Prop::new("metadata", metadata)])
        };
        match call.args {
            [_] => paged("data", ev.member(config, "pagination", at)),
            [_, _, _, _] => rows,
            _ => paged("rows", call.arg(4)),
        }
    }
}

/// An empty list would stand for one that code out of sight may have filled.
pub(super) fn no_rows<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.cell(ev.array_of(ev.surely_undefined()))
}

pub(super) fn fail<'a>(ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
    ev.throw(Value::Error, at);
    Value::Never
}

fn first<'a>(ev: &Evaluator<'a>, rows: Value<'a>, at: Loc<'a>) -> Value<'a> {
    ev.member(rows, "0", at)
}

fn throws_if_missing<'a>(ev: &Evaluator<'a>, is_asked: bool, at: Loc<'a>) -> bool {
    if is_asked {
        may_not_find(ev, at);
    }
    is_asked
}

/// Whether a query asks for the record whose id one of core's workflows has just given.
fn is_just_written<'a>(ev: &Evaluator<'a>, config: Value<'a>) -> bool {
    let Value::Object(config) = ev.force(config) else { return false };
    config.props.iter().any(|prop| match prop.name {
        "id" | "idOrFilter" => prop.value.is_deferred(),
        "variables" | "filters" => {
            matches!(prop.value, Value::Cell(_))
                && ev.deeper(|| is_just_written(ev, prop.value)) == Some(true)
        }
        _ => false,
    })
}

/// Whether a query that goes on has found a record.
fn finds_one<'a>(ev: &Evaluator<'a>, config: Value<'a>, options: Value<'a>, at: Loc<'a>) -> bool {
    throws_if_missing(ev, ev.is_set(options, "throwIfKeyNotFound"), at)
        || is_just_written(ev, config)
}
