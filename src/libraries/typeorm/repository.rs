//! The methods of a repository.

use better_any::tid;

use super::Source;
use super::entity::{Entity, Search};
use crate::libraries::query::Query;
use crate::libraries::row::{as_given, assign, given_values, of_class, pair, row, rows};
use crate::libraries::selection::{Selection, entries, is_on, option};
use crate::typescript::{Access, Call, Evaluator, Loc, Native, Prop, Props, Reach, Value};

pub struct Repository<'a> {
    pub source: &'a Source<'a>,
    pub entity: &'a Entity<'a>,
}
tid!(Repository<'a>);

/// Adds the dotted names of `["a.b"]` or `{ a: { b: true } }`.
pub fn add_names<'a>(
    ev: &Evaluator<'a>,
    names: &mut Selection<'a>,
    given: Value<'a>,
    prefix: &str,
) {
    match (ev.text(given), ev.force(given), entries(ev, given)) {
        (Some(name), ..) => names.only.push(ev.alloc_str(&[prefix, name].concat())),
        (_, Value::List(_), _) if let Some(all) = ev.exact_values(given) => {
            all.into_iter().for_each(|it| add_names(ev, names, it, prefix))
        }
        (.., Some(all)) => {
            for entry in all {
                let name = [prefix, entry.name].concat();
                match is_on(ev, ev.read(entry)) {
                    Some(true) => names.only.push(ev.alloc_str(&name)),
                    is_on => names.is_unsure |= is_on.is_none(),
                }
                if let Value::Object(_) = ev.force(entry.value) {
                    add_names(ev, names, entry.value, &format!("{name}."));
                }
            }
        }
        _ => names.is_unsure = true,
    }
}

impl<'a> Repository<'a> {
    fn found(&self, ev: &Evaluator<'a>, options: Value<'a>) -> Value<'a> {
        ev.map_cases(options, &|options| {
            let known = entries(ev, options);
            let option = |name| known.map_or(Value::UNKNOWN, |it| option(ev, it, name));
            let names = |name| {
                let mut names = Selection::default();
                add_names(ev, &mut names, option(name), "");
                names
            };
            let is_eager = matches!(option("loadEagerRelations"), Value::Undefined).then_some(true);
            let mut search =
                Search { columns: names("select"), relations: names("relations"), is_eager };
            if !matches!(option("loadRelationIds"), Value::Undefined) {
                (search.relations.is_unsure, search.is_eager) = (true, Some(false));
            }
            self.entity.row(ev, self.source, &search, 0)
        })
    }

    /// An entity with what it was given, and not what the database makes of that. An insert adds
    /// the keys, defaults and nulls.
    fn made(&self, ev: &Evaluator<'a>, given: Value<'a>, is_saved: bool) -> Props<'a> {
        let (given, mut props) = (given_values(ev, ev.assigned_fields(given)), Props::default());
        let has_key =
            self.entity.columns().any(|it| it.is_key() && ev.prop(given, it.name).is_some());
        let is_inserted = is_saved && !has_key && given.rest.is_none();
        for it in self.entity.columns() {
            let (own, column) = (ev.prop(given, it.name), it.value(ev, self.source.database));
            let value = own.map(|it| ev.read(it)).or(given.rest);
            let is_given = value.is_some_and(|it| {
                !ev.cases(it).iter().any(|it| {
                    matches!(ev.plain(*it), Value::Undefined | Value::Unknown(_) | Value::Any)
                })
            });
            let stored = (is_saved && !is_given).then_some(column);
            let value =
                ev.union(value.map(|it| as_given(ev, column, it)).into_iter().chain(stored));
            if !matches!(value, Value::Never) {
                let is_there =
                    is_given || (is_saved && it.is_key()) || (is_inserted && it.is_filled(ev));
                props.set(Prop { optional: !is_there, ..Prop::new(it.name, value) });
            }
        }
        props.exact = given.rest.is_none();
        self.entity
            .relations()
            .filter_map(|it| ev.prop(given, it.name))
            .for_each(|it| props.set(*it));
        props
    }

    fn each(&self, ev: &Evaluator<'a>, given: Value<'a>, is_saved: bool, at: Loc<'a>) -> Value<'a> {
        ev.map_cases(given, &|one| match ev.force(one) {
            Value::List(_) => rows(ev, self.each(ev, ev.element(one), is_saved, at)),
            // It is filled in place, and given back.
            Value::Object(_) if is_saved && matches!(one, Value::Cell(_)) => {
                assign(ev, one, self.made(ev, one, true).finish(ev), at);
                one
            }
            _ => of_class(ev, self.entity.class, self.made(ev, one, is_saved)),
        })
    }
}

/// What an update or a delete gives.
pub fn change<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    row(
        ev,
        [Prop::new("raw", Value::UNKNOWN), Prop::optional("affected", ev.or_null(Value::Number))],
    )
}

impl<'a> Native<'a> for Repository<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        self.source.member(ev, name, at)
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (first, at) = (call.arg(0), call.at);
        let found = || self.found(ev, if name.contains("By") { Value::Undefined } else { first });
        let (verb, result) = match name {
            "createQueryBuilder" => return Some(Query::start(ev, self, name, call)),
            "extend" => return Some(ev.native(Extended { base: self, own: first })),
            "create" | "merge" => {
                ev.escape(Value::UNKNOWN, call.args, Reach::empty(), at);
                let merged =
                    call.args.iter().skip(1).map(|it| self.made(ev, *it, false).finish(ev));
                merged.for_each(|it| assign(ev, first, it, at));
                return Some(if name == "merge" { first } else { self.each(ev, first, false, at) });
            }
            "find" | "findBy" => (None, rows(ev, found())),
            "findOne" | "findOneBy" => (None, ev.or_null(found())),
            "findOneOrFail" | "findOneByOrFail" => (None, found()),
            "findAndCount" | "findAndCountBy" => (None, pair(ev, rows(ev, found()), Value::Number)),
            "count" | "countBy" => (None, Value::Number),
            "exist" | "exists" | "existsBy" => (None, Value::Boolean),
            "save" => {
                // What it stores may have been assigned before, so it is judged as any other `save`.
                ev.note_unread(name, call);
                (None, self.each(ev, first, true, at))
            }
            "update" | "increment" | "decrement" | "restore" => (Some("update"), change(ev)),
            "delete" | "softDelete" => (Some("delete"), change(ev)),
            _ => return None,
        };
        ev.note_access(Access { verb, entity: self.entity.name }, call);
        Some(ev.promise(result))
    }
}

/// A repository with further methods.
struct Extended<'a> {
    base: &'a dyn Native<'a>,
    own: Value<'a>,
}
tid!(Extended<'a>);

impl<'a> Native<'a> for Extended<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        ev.field(self.own, name).or_else(|| self.base.member(ev, name, at))
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        if name == "extend" {
            return Some(ev.native(Extended { base: self, own: call.arg(0) }));
        }
        let is_inherited = entries(ev, self.own)?.iter().all(|it| it.name != name);
        is_inherited.then(|| self.base.invoke(ev, name, call))?
    }
}
