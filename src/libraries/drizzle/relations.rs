//! `relations`, and the queries of `db.query` that follow them.

use better_any::tid;

use super::columns::Column;
use super::queries::run;
use super::tables::Table;
use crate::libraries::selection::{anything, chosen, entries, is_on, open_row, option};
use crate::typescript::{Access, Call, Evaluator, Loc, Native, Prop, Props, Value};

struct Relations<'a> {
    table: Value<'a>,
    /// An object of [`Relation`]s.
    by_name: Value<'a>,
}
tid!(Relations<'a>);
impl<'a> Native<'a> for Relations<'a> {}

struct Relation<'a> {
    target: Value<'a>,
    is_many: bool,
    /// A foreign key that is never null leads to it.
    is_sure: bool,
}
tid!(Relation<'a>);
impl<'a> Native<'a> for Relation<'a> {}

pub fn define<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let helpers = ev.namespace(|ev, kind| {
        Some(ev.function(move |ev, call| {
            let keys = ev.field(call.arg(1), "fields").and_then(|it| ev.exact_values(it));
            let is_sure = |key: &Value<'a>| {
                ev.downcast::<Column>(*key).is_some_and(|it| it.is_foreign_key && !it.is_nullable)
            };
            let is_sure = keys.is_some_and(|keys| keys.iter().all(is_sure));
            ev.native(Relation { target: call.arg(0), is_many: kind == "many", is_sure })
        }))
    });
    let (describe, at) = (call.arg(1), call.at);
    let by_name = ev.lazy(move |ev| ev.apply(describe, &[helpers], at));
    ev.native(Relations { table: call.arg(0), by_name })
}

/// `db.query.users`.
#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub schema: Value<'a>,
    pub table: &'a Table<'a>,
}
tid!(Finder<'a>);

impl<'a> Native<'a> for Finder<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let result = match name {
            "findMany" => ev.cell(ev.array_of(self.row(ev, call.arg(0), call.at))),
            "findFirst" => ev.or_undefined(self.row(ev, call.arg(0), call.at)),
            _ => return None,
        };
        ev.note_access(Access { verb: None, entity: self.table.entity }, call);
        Some(ev.native(Found(result)))
    }
}

impl<'a> Finder<'a> {
    fn relation(&self, ev: &Evaluator<'a>, name: &str) -> Option<&'a Relation<'a>> {
        let mut exports = Props::literal();
        ev.spread_into(&mut exports, self.schema);
        let all = exports.iter_mut().filter_map(|it| ev.downcast::<Relations>(it.value));
        all.filter(|it| ev.force(it.table).is(Value::Native(self.table)))
            .find_map(|it| ev.downcast(ev.field(it.by_name, name)?))
    }

    fn all_columns(&self, ev: &Evaluator<'a>) -> Vec<Prop<'a>> {
        self.table.columns.iter().map(|(key, column)| column.prop(ev, key)).collect()
    }

    fn row(&self, ev: &Evaluator<'a>, options: Value<'a>, at: Loc<'a>) -> Value<'a> {
        ev.map_cases(options, &|case| {
            let Some(options) = entries(ev, case) else {
                return ev.cell(open_row(self.all_columns(ev)).finish(ev));
            };
            let [columns, with, extras] =
                ["columns", "with", "extras"].map(|it| option(ev, options, it));
            if [columns, with, extras].iter().all(|it| it.is_nullish()) {
                return ev.cell(self.table.row);
            }
            ev.map_cases(columns, &|columns| {
                ev.map_cases(with, &|with| {
                    let mut props = self.columns(ev, columns);
                    self.add_related(ev, &mut props, with, at);
                    self.add_extras(ev, &mut props, extras, at);
                    ev.cell(props.finish(ev))
                })
            })
        })
    }

    /// Those that are `true`, or where none is, all but those that are `false`.
    fn columns(&self, ev: &Evaluator<'a>, named: Value<'a>) -> Props<'a> {
        let all = self.all_columns(ev);
        let Some(entries) = entries(ev, named) else { return open_row(all) };
        let flags: Vec<_> = entries.iter().map(|it| is_on(ev, ev.read(it))).collect();
        let is_inclusive = flags.contains(&Some(true)) || (flags.is_empty() && !named.is_nullish());
        if !is_inclusive && flags.contains(&None) {
            return open_row(all);
        }
        let mut props = Props::literal();
        for column in all {
            match entries
                .iter()
                .position(|it| it.name == column.name)
                .map_or(Some(!is_inclusive), |it| flags[it])
            {
                Some(false) => {}
                flag => props.set(Prop { optional: flag.is_none(), ..column }),
            }
        }
        props.rest = (!self.table.is_complete).then_some(Value::UNKNOWN);
        props
    }

    fn add_related(&self, ev: &Evaluator<'a>, props: &mut Props<'a>, with: Value<'a>, at: Loc<'a>) {
        let Some(entries) = entries(ev, with) else { return props.add_rest(ev, Value::UNKNOWN) };
        for entry in entries {
            let value = |options| {
                let Some(relation) = self.relation(ev, entry.name) else { return anything(ev) };
                let row =
                    Finder { table: Table::of(ev, relation.target), ..*self }.row(ev, options, at);
                match relation {
                    Relation { is_many: true, .. } => ev.cell(ev.array_of(row)),
                    Relation { is_sure: true, .. } => row,
                    _ => ev.or_null(row),
                }
            };
            chosen(ev, entry, value).into_iter().for_each(|it| props.set(it));
        }
    }

    fn add_extras(
        &self,
        ev: &Evaluator<'a>,
        props: &mut Props<'a>,
        extras: Value<'a>,
        at: Loc<'a>,
    ) {
        let extras = match ev.force(extras) {
            Value::Function(_) => {
                ev.apply(extras, &[Value::Native(self.table), ev.namespace(Column::function)], at)
            }
            _ => extras,
        };
        let Some(entries) = entries(ev, extras) else { return props.add_rest(ev, Value::UNKNOWN) };
        for entry in entries {
            let value = ev.downcast::<Column>(entry.value).map_or(Value::UNKNOWN, |it| it.read(ev));
            props.set(Prop { value, ..*entry });
        }
    }
}

/// A relational query that is still to be awaited.
struct Found<'a>(Value<'a>);
tid!(Found<'a>);

impl<'a> Native<'a> for Found<'a> {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if name == "prepare" { Some(Value::Native(self)) } else { run(ev, name, call, || self.0) }
    }

    fn awaited(&'a self, _: &Evaluator<'a>) -> Option<Value<'a>> {
        Some(self.0)
    }
}
