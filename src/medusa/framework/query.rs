//! `query.graph`, `query.index`, remote query, and the helpers and steps around them.

use super::selection::Selection;
use super::{Framework, Phase};
use crate::typescript::{Call, Evaluator, Item, Loc, Presence, Prop, Props, Value};

/// A page's `skip` and `take` are those that were given, whatever they are.
fn page<'a>(ev: &Evaluator<'a>, count: Prop<'a>, pagination: Value<'a>, at: Loc<'a>) -> Value<'a> {
    let bound = |name| {
        let given = ev.member(pagination, name, at);
        let is_absent = |case: Value<'a>| case.is_open() || matches!(case, Value::Undefined);
        ev.map_members(given, &|case| match is_absent(case) {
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

impl<'a> Framework<'a> {
    /// With `has_one`, a query that finds nothing throws.
    fn rows(
        &'a self,
        ev: &Evaluator<'a>,
        entity: Value<'a>,
        fields: Value<'a>,
        has_one: bool,
        at: Loc<'a>,
    ) -> Value<'a> {
        if has_one {
            self.may_not_find(ev, at);
        }
        if self.phase() != Some(Phase::Handler) {
            return ev.array_of(Value::UNKNOWN);
        }
        let selection = Selection::of(ev, fields);
        let record = ev.map_members(entity, &|name| {
            self.record(ev, ev.text(name).and_then(|it| self.entity(ev, it)), &selection)
        });
        let items = [Item::one(record), Item::many(record)];
        ev.cell(ev.list(&items[usize::from(!has_one)..]))
    }

    pub(super) fn may_not_find(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) {
        ev.perhaps(|| {
            ev.throw(super::exports::medusa_error(ev, Value::Str("not_found")), at);
            Value::Never
        });
    }

    pub(super) fn graph(
        &'a self,
        ev: &Evaluator<'a>,
        method: &str,
        config: Value<'a>,
        options: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let part = |name| ev.member(config, name, at);
        let data = self.rows(
            ev,
            part("entity"),
            part("fields"),
            ev.is_set(options, "throwIfKeyNotFound"),
            at,
        );
        let name = if method == "index" { "estimate_count" } else { "count" };
        let metadata = page(ev, Prop { name, ..count() }, part("pagination"), at);
        let is_paged = ev.field(part("pagination"), "skip").is_some();
        ev.object(&[
            Prop::new("data", data),
            Prop { optional: !is_paged, ..Prop::new("metadata", metadata) },
        ])
    }

    pub(super) fn graph_step(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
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

    pub(super) fn remote_query(
        &'a self,
        ev: &Evaluator<'a>,
        config: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        let entity = ev
            .field(config, "entryPoint")
            .or_else(|| ev.field(config, "entity"))
            .unwrap_or(Value::UNKNOWN);
        let rows = self.rows(ev, entity, ev.member(config, "fields", at), false, at);
        let variables = ev.field(config, "variables").or_else(|| ev.field(config, "pagination"));
        rows_or_page(ev, rows, variables.or(entity.is_open().then_some(entity)), at)
    }

    pub(super) fn remote_query_step(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let (config, at) = (call.arg(0), call.at);
        let has_one = ev.is_set(config, "throw_if_key_not_found");
        let rows = self.rows(
            ev,
            ev.member(config, "entry_point", at),
            ev.member(config, "fields", at),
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
    pub(super) fn refetched(
        &'a self,
        ev: &Evaluator<'a>,
        is_one: bool,
        call: &Call<'a>,
    ) -> Value<'a> {
        let (config, at) = (call.arg(0), call.at);
        let (entity, fields) = match call.args {
            [_] => (ev.member(config, "entity", at), ev.member(config, "fields", at)),
            _ => (config, call.arg(3)),
        };
        let rows = self.rows(ev, entity, fields, false, at);
        let paged = |name, pagination| {
            let count = Prop { optional: ev.field(pagination, "skip").is_none(), ..count() };
            let metadata = page(ev, count, pagination, at);
            ev.object(&[Prop::new(name, rows), Prop::new("metadata", metadata)])
        };
        match call.args {
            _ if is_one => first(ev, rows, at),
            [_] => paged("data", ev.member(config, "pagination", at)),
            [_, _, _, _] => rows,
            _ => paged("rows", call.arg(4)),
        }
    }

    /// What a query's validator puts on the request. `data` is what its schema gives out.
    pub fn validated_query(
        &'a self,
        ev: &Evaluator<'a>,
        data: Value<'a>,
        config: Value<'a>,
    ) -> Vec<Prop<'a>> {
        let query_config = ev.lazy(move |ev| {
            // A caller who may pass `fields` can take the defaults away, all but the key.
            let least = if ev.field(ev.plain(data), "fields").is_some() {
                Presence::Optional
            } else {
                Presence::One
            };
            let defaults = ev.field(config, "defaults").map_or(&[][..], |it| ev.iterate(it));
            let mut fields: Vec<_> = defaults
                .iter()
                .map(|item| Item { presence: item.presence.max(least), ..*item })
                .collect();
            fields
                .iter_mut()
                .filter(|item| ev.text(item.value) == Some("id"))
                .for_each(|item| item.presence = Presence::One);
            fields.extend(fields.is_empty().then_some(Item::many(Value::String)));
            let bounds = ["skip", "take"].map(|name| Prop::new(name, Value::Number));
            let mut props = Props::default();
            props.set(Prop::new("fields", ev.list(&fields)));
            props.set(Prop::new(
                "pagination",
                ev.object(if ev.is_set(config, "isList") { &bounds } else { &[] }),
            ));
            props.finish(ev)
        });
        let list_config = ev.object(&[
            Prop::new("skip", Value::Number),
            Prop::new("take", Value::Number),
            Prop::new("select", Value::UNKNOWN),
        ]);
        let configs =
            ["queryConfig", "remoteQueryConfig"].map(|name| Prop::new(name, query_config));
        let lists = ["listConfig", "retrieveConfig"].map(|name| Prop::new(name, list_config));
        let parsed = ["validatedQuery", "filterableFields"].map(|name| Prop::new(name, data));
        [configs, lists, parsed].concat()
    }
}

fn first<'a>(ev: &Evaluator<'a>, rows: Value<'a>, at: Loc<'a>) -> Value<'a> {
    ev.member(rows, "0", at)
}
