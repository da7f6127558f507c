//! What a query of Knex gives.

use super::Client;
use super::migrations::Tables;
use crate::api::words::is_among;
use crate::libraries::query::{Builder, Role, Step};
use crate::libraries::row::rows;
use crate::libraries::selection::{anything, entries};
use crate::libraries::sql::{Columns, Database, aliased};
use crate::typescript::{Access, Evaluator, Prop, Props, Value};

const FILTERS: &str =
    "debug forShare forUpdate ignore limit merge offset onConflict skipLocked timeout transacting";
const FILTER_STEMS: [&str; 7] =
    ["where", "andWhere", "orWhere", "having", "orderBy", "groupBy", "distinctOn"];
const TABLES: &str = "from table into join innerJoin leftJoin leftOuterJoin rightJoin rightOuterJoin fullOuterJoin crossJoin";
const COLUMNS: &str = "select column columns distinct first returning pluck";
const AGGREGATES: &str = "count countDistinct min max sum avg";
const CHANGES: &str = "insert update increment decrement del delete truncate";

impl<'a> Client<'a> {
    fn select(ev: &Evaluator<'a>, columns: &mut Columns<'a>, given: Value<'a>) {
        match (ev.text(given), ev.force(given), entries(ev, given)) {
            (Some(text), ..) => columns.select(ev, text),
            (_, Value::List(_), _) if let Some(all) = ev.exact_values(given) => {
                all.into_iter().for_each(|it| Self::select(ev, columns, it))
            }
            (.., Some(aliases)) => aliases.iter().for_each(|it| {
                columns.select_as(ev, ev.text(it.value).unwrap_or_default(), it.name)
            }),
            _ => columns.row.add_rest(ev, Value::UNKNOWN),
        }
    }

    fn aggregate(&self, ev: &Evaluator<'a>, row: &mut Props<'a>, Step { name, call }: &Step<'a>) {
        let value = if name.starts_with("count") {
            Database::decimal(ev, self.database)
        } else {
            anything(ev)
        };
        let text = ev.text(call.arg(0)).or(call.args.is_empty().then_some("*"));
        let alias = ev
            .text_field(call.arg(1), "as")
            .or(text.filter(|it| aliased(it).0 != *it).map(|it| aliased(it).1));
        // Other databases name it by the expression's text.
        let default = (text.is_some() && self.database == Some(Database::Postgres))
            .then(|| name.trim_end_matches("Distinct"));
        match (alias.or(default), entries(ev, call.arg(0))) {
            (Some(key), _) => row.set(Prop::new(key, value)),
            (_, Some(aliases @ [_, ..])) => {
                aliases.iter().for_each(|it| row.set(Prop::new(it.name, value)))
            }
            _ => row.add_rest(ev, Value::UNKNOWN),
        }
    }

    pub fn row(&self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Props<'a> {
        let tables = self.library.tables.get_or_init(|| Tables::migrate(ev));
        let (mut columns, mut is_chosen) = (Columns::default(), false);
        for Step { name, call } in steps.iter().filter(|it| is_among(TABLES, it.name)) {
            columns
                .add_table(name, ev.text(call.arg(0)), |it| tables.columns(ev, it, self.database));
        }
        for step @ Step { name, call } in steps {
            let given = match *name {
                _ if is_among(COLUMNS, name) => call.args,
                _ => returned(ev, step).map_or(&[][..], |it| ev.alloc_slice(&[it])),
            };
            given.iter().for_each(|it| Self::select(ev, &mut columns, *it));
            if is_among(AGGREGATES, name) {
                self.aggregate(ev, &mut columns.row, step);
            }
            is_chosen |= !given.is_empty() || is_among(AGGREGATES, name);
        }
        if !is_chosen {
            columns.select(ev, "*");
        }
        columns.row
    }
}

/// The columns that a change is given to return.
fn returned<'a>(ev: &Evaluator<'a>, Step { name, call }: &Step<'a>) -> Option<Value<'a>> {
    let position = match *name {
        "del" | "delete" => 0,
        "update" if ev.text(call.arg(0)).is_some() => 2,
        "insert" | "update" => 1,
        _ => return None,
    };
    call.args.get(position).copied()
}

impl<'a> Builder<'a> for Client<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        match name {
            "modify" => Some(Role::Lends),
            _ if is_among(FILTERS, name) || FILTER_STEMS.iter().any(|it| name.starts_with(it)) => {
                Some(Role::Filters)
            }
            _ => [TABLES, COLUMNS, AGGREGATES, CHANGES]
                .iter()
                .any(|it| is_among(it, name))
                .then_some(Role::Shapes),
        }
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        let has = |name| steps.iter().any(|it| it.name == name);
        let returns = has("returning") || steps.iter().any(|it| returned(ev, it).is_some());
        let one = || ev.cell(self.row(ev, steps).finish(ev));
        match self.access(ev, steps).verb {
            _ if !self.is_plain => None,
            Some(_) if returns => {
                (self.database == Some(Database::Postgres)).then(|| rows(ev, one()))
            }
            Some("create") => matches!(self.database?, Database::Sqlite | Database::Mysql)
                .then(|| rows(ev, Value::Number)),
            Some(_) => (!has("truncate")).then_some(Value::Number),
            None if has("pluck") => Some(rows(ev, self.row(ev, steps).iter_mut().next()?.value)),
            None if has("first") => Some(ev.or_undefined(one())),
            None => Some(rows(ev, one())),
        }
    }

    fn access(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verb = steps.iter().find(|it| is_among(CHANGES, it.name)).map(|it| match it.name {
            "insert" => "create",
            "del" | "delete" | "truncate" => "delete",
            _ => "update",
        });
        let table = steps.iter().find(|it| matches!(it.name, "from" | "table" | "into"));
        Access {
            verb,
            entity: table.and_then(|it| ev.text(it.call.arg(0))).map(|it| aliased(it).0),
        }
    }
}
