//! `createQueryBuilder`, which loads only the relations that it joins and selects.

use super::entity::Search;
use super::repository::{Repository, add_names, change};
use crate::libraries::query::{Builder, Role, Step};
use crate::libraries::row::{any_row, pair, rows};
use crate::libraries::selection::Selection;
use crate::typescript::{Access, Evaluator, Value};

const FILTERS: &str = "addGroupBy addOrderBy andHaving andWhere andWhereInIds cache distinct distinctOn groupBy \
    having innerJoin leftJoin limit offset orHaving orWhere orderBy setLock setParameter setParameters skip take \
    where whereInIds withDeleted";
const SHAPES: &str = "createQueryBuilder select addSelect leftJoinAndSelect innerJoinAndSelect update set delete softDelete";
const RUNS: &str =
    "getMany getOne getOneOrFail getManyAndCount getCount getExists getRawMany getRawOne execute";

impl<'a> Repository<'a> {
    fn search(&self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Search<'a>> {
        let (columns, relations) = (Selection::default(), Selection::default());
        let mut search = Search { columns, relations, is_eager: Some(false) };
        let mut aliases = vec![(ev.text(steps[0].call.arg(0)).unwrap_or_default(), String::new())];
        let path = |aliases: &[(&str, String)], text: &str| {
            let (alias, name) = text.split_once('.')?;
            Some(ev.alloc_str(&[&aliases.iter().find(|it| it.0 == alias)?.1, name].concat()))
        };
        for Step { name, call } in steps {
            if name.ends_with("AndSelect") {
                let relation = path(&aliases, ev.text(call.arg(0))?)?;
                search.relations.only.push(relation);
                aliases.push((ev.text(call.arg(1))?, format!("{relation}.")));
            } else if name.ends_with("elect") {
                let mut names = Selection::default();
                add_names(ev, &mut names, call.arg(0), "");
                let paths =
                    names.only.iter().map(|it| path(&aliases, it)).collect::<Option<Vec<_>>>();
                // A later `select` drops what joins have selected.
                let is_plain = !names.is_unsure
                    && call.args.len() == 1
                    && (*name != "select" || aliases.len() == 1);
                match paths.filter(|_| is_plain) {
                    Some(paths) if *name == "select" => search.columns.only = paths,
                    Some(paths) => search.columns.also.extend(paths),
                    None => (search.columns.is_unsure, search.relations.is_unsure) = (true, true),
                }
            }
        }
        Some(search)
    }
}

impl<'a> Builder<'a> for Repository<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        Role::among(name, [FILTERS, SHAPES, RUNS])
    }

    fn runs_when_awaited(&self) -> bool {
        false
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        let one = || {
            self.search(ev, steps)
                .map_or_else(|| any_row(ev), |it| self.entity.row(ev, self.source, &it, 0))
        };
        Some(match steps.last()?.name {
            "getMany" => rows(ev, one()),
            "getOne" => ev.or_null(one()),
            "getOneOrFail" => one(),
            "getManyAndCount" => pair(ev, rows(ev, one()), Value::Number),
            "getCount" => Value::Number,
            "getExists" => Value::Boolean,
            "getRawMany" => rows(ev, Value::PRESENT),
            "execute" if self.access(ev, steps).verb.is_some() => change(ev),
            _ => return None,
        })
    }

    fn access(&'a self, _: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verb = steps.iter().find_map(|it| match it.name {
            "update" => Some("update"),
            "delete" | "softDelete" => Some("delete"),
            _ => None,
        });
        Access { verb, entity: self.entity.name }
    }
}
