//! The row that a search gives, by its `attributes`, `include` and `raw`, and by its model's scopes.

use super::associations::Association;
use super::attributes::computed;
use super::instance;
use super::model::{Model, Scoped};
use crate::libraries::row::{any_row, rows};
use crate::libraries::selection::{Selection, entries, option};
use crate::typescript::{Evaluator, Presence, Prop, Props, Value};

/// Default scopes may include each other.
const MAX_DEPTH: usize = 5;

pub fn row<'a>(ev: &Evaluator<'a>, scoped: Scoped<'a>, options: Value<'a>) -> Value<'a> {
    found(ev, scoped, options, 0)
}

fn found<'a>(
    ev: &Evaluator<'a>,
    scoped: Scoped<'a>,
    options: Value<'a>,
    depth: usize,
) -> Value<'a> {
    let model = scoped.model;
    if model.is_unsure.get() || depth > MAX_DEPTH {
        return any_row(ev);
    }
    ev.map_cases(options, &|options| {
        let is_raw = ev.truth(model.query_option(ev, "raw"));
        let mut search = Search {
            model,
            selection: Selection::default(),
            added: Vec::new(),
            is_raw,
            is_open: false,
            depth,
        };
        for scope in scoped.scopes.unwrap_or(&[Value::Str("defaultScope")]) {
            search.add_scope(ev, *scope);
        }
        search.add(ev, options);
        search.row(ev)
    })
}

struct Search<'a> {
    model: &'a Model<'a>,
    selection: Selection<'a>,
    /// Aliases and included rows.
    added: Vec<Prop<'a>>,
    is_raw: Option<bool>,
    /// It may include more.
    is_open: bool,
    depth: usize,
}

impl<'a> Search<'a> {
    fn add_scope(&mut self, ev: &Evaluator<'a>, scope: Value<'a>) {
        match (ev.text(scope), ev.force(scope)) {
            (Some(name), _) => self.add(ev, self.model.scope(ev, name)),
            (_, Value::List(_)) => {
                ev.iterate(scope).iter().for_each(|it| self.add_scope(ev, it.value))
            }
            _ if ev.field(scope, "method").is_some() => self.add(ev, Value::UNKNOWN),
            _ => self.add(ev, scope),
        }
    }

    fn add(&mut self, ev: &Evaluator<'a>, options: Value<'a>) {
        let Some(options) = entries(ev, options) else {
            (self.selection.is_unsure, self.is_open) = (true, true);
            return;
        };
        if !matches!(option(ev, options, "raw"), Value::Undefined) {
            self.is_raw = ev.truth(option(ev, options, "raw"));
        }
        self.choose(ev, option(ev, options, "attributes"));
        self.include(ev, option(ev, options, "include"), false);
    }

    fn choose(&mut self, ev: &Evaluator<'a>, attributes: Value<'a>) {
        if let Value::List(_) = ev.force(attributes) {
            // It replaces what a scope excludes, and an empty list is a choice too.
            self.selection.without.clear();
            self.selection.only.push("");
            let named = self.listed(ev, attributes);
            return self.selection.only.extend(named);
        }
        let Some(parts) = entries(ev, attributes) else { return self.selection.is_unsure = true };
        if !parts.is_empty() {
            self.selection.only.clear();
        }
        let [without, _] = ["exclude", "include"].map(|it| self.listed(ev, option(ev, parts, it)));
        self.selection.without.extend(without);
    }

    /// The plain names of a list. It adds the aliases.
    fn listed(&mut self, ev: &Evaluator<'a>, list: Value<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for item in if list.is_nullish() { &[] } else { ev.iterate(list) } {
            let parts = ev.exact_values(item.value).unwrap_or_default();
            match (ev.text(item.value), &parts[..]) {
                _ if item.presence != Presence::One => self.selection.is_unsure = true,
                (Some(name), _) => names.push(name),
                (_, &[source, alias]) if let Some(alias) = ev.text(alias) => {
                    self.added.push(Prop::new(alias, computed(ev, source, self.model.database())))
                }
                _ => self.selection.is_unsure = true,
            }
        }
        names
    }

    fn include(&mut self, ev: &Evaluator<'a>, entry: Value<'a>, optional: bool) {
        match ev.force(entry) {
            Value::Undefined | Value::Null => {}
            Value::Union(cases) => cases.iter().for_each(|it| self.include(ev, *it, true)),
            Value::List(list) => {
                for it in ev.items(list) {
                    self.include(ev, it.value, optional || it.presence != Presence::One);
                }
            }
            _ => match self.included(ev, entry) {
                Some(new) => {
                    let old = self
                        .added
                        .iter()
                        .position(|it| it.name == new.name)
                        .map(|at| self.added.remove(at));
                    let value = ev.union(old.map(|it| it.value).into_iter().chain([new.value]));
                    self.added.push(Prop { value, optional: optional || new.optional, ..new });
                }
                None => self.is_open = true,
            },
        }
    }

    fn included(&self, ev: &Evaluator<'a>, entry: Value<'a>) -> Option<Prop<'a>> {
        let options = if let Value::Object(_) = ev.force(entry) { entry } else { Value::Undefined };
        let named = ev.field(options, "association").or(ev.field(options, "as")).unwrap_or(entry);
        let target = self.model.resolve(ev, ev.field(options, "model").unwrap_or(entry));
        let fits = |it: &&Association<'a>| match (ev.text(named), target) {
            (Some(name), _) => it.name(ev).0 == name,
            (None, Some(target)) => {
                ev.field(options, "as").is_none() && std::ptr::eq(it.target.model, target.model)
            }
            (None, None) => false,
        };
        let association =
            ev.downcast(named).or_else(|| self.model.associations.iter().rfind(fits))?;
        let target = target.filter(|it| it.scopes.is_some()).unwrap_or(association.target);
        let one = found(ev, target, options, self.depth + 1);
        let is_inner = ev.field(options, "required").is_some_and(|it| ev.truth(it) == Some(true));
        let value = match association.is_many() {
            true => rows(ev, one),
            false if is_inner => one,
            false => ev.or_null(one),
        };
        // One that only filters is left out.
        let is_empty = ev.field(options, "attributes").is_some_and(|it| {
            !matches!(ev.force(it), Value::Object(_))
                && ev.iterate(it).iter().all(|it| it.presence != Presence::One)
        });
        let (name, is_sure) = association.name(ev);
        Some(Prop { optional: !is_sure || is_empty, ..Prop::new(name, value) })
    }

    fn row(&self, ev: &Evaluator<'a>) -> Value<'a> {
        let Some(is_raw) = self.is_raw else {
            return ev.union([true, false].map(|it| self.row_as(ev, it)));
        };
        self.row_as(ev, is_raw)
    }

    fn row_as(&self, ev: &Evaluator<'a>, is_raw: bool) -> Value<'a> {
        let (model, mut props) = (self.model, Props::default());
        for it in model.attributes(ev).iter().filter(|it| !is_raw || !it.is_virtual) {
            let is_chosen = self.selection.has(it.name, Some(false));
            let value = match () {
                _ if it.is_virtual => Value::UNKNOWN,
                _ if is_raw => it.raw(ev, model.database()),
                _ => it.column(ev),
            };
            if is_chosen != Some(false) {
                props.set(Prop {
                    optional: is_chosen.is_none() || it.is_unsure,
                    ..Prop::new(it.name, value)
                });
            }
        }
        // A raw row has the columns of what it includes under dotted keys.
        let is_included = |name| model.associations.iter().any(|it| it.name(ev).0 == name);
        self.added
            .iter()
            .filter(|it| !is_raw || !is_included(it.name))
            .for_each(|it| props.set(*it));
        props.rest = self.is_open.then_some(Value::UNKNOWN);
        let data = ev.cell(props.finish(ev));
        if is_raw { data } else { instance::new(ev, model, data) }
    }
}
