//! The `fields` that a query asks for, as a tree.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::choice::Choice;
use crate::typescript::{Evaluator, Item, Presence, Value};

/// No real query goes this deep, and the work recurses once for each level.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Default)]
pub struct Selection<'a> {
    /// Whether every column is asked for: surely, or perhaps.
    pub every_column: Option<bool>,
    pub fields: IndexMap<&'a str, Field<'a>, FxBuildHasher>,
    pub unlisted: Unlisted<'a>,
    /// The caller adds to it, or replaces it.
    pub is_chosen: bool,
}

#[derive(Clone, Default)]
pub struct Field<'a> {
    pub is_sure: bool,
    /// What the module is known to do, whatever was asked: it gives the field, or may not.
    pub is_there: Option<bool>,
    pub inner: Option<Selection<'a>>,
}

/// What a record may hold beside the fields that are named.
#[derive(Clone, Copy, Default)]
pub enum Unlisted<'a> {
    #[default]
    Nothing,
    /// Its columns, and the relations within its module.
    Module,
    /// Links too, but for the names that these rules hide.
    Everything(&'a [Value<'a>]),
}

impl<'a> Selection<'a> {
    pub fn of(ev: &Evaluator<'a>, fields: Value<'a>) -> Self {
        let mut selection = Selection::default();
        selection.add_all(ev, ev.iterate(fields));
        selection
    }

    pub fn add_all(&mut self, ev: &Evaluator<'a>, paths: &[Item<'a>]) {
        let mut has_unknown = false;
        for item in paths {
            let cases = ev.cases(item.value);
            for case in &cases {
                match ev.text(*case) {
                    Some(path) => {
                        self.add(path, "", item.presence == Presence::One && cases.len() == 1)
                    }
                    None => has_unknown = true,
                }
            }
        }
        if has_unknown {
            self.add_choice(Choice::current(ev));
        }
    }

    /// Where names are not known and the route takes `fields`, they are the caller's.
    fn add_choice(&mut self, choice: Option<&'a Choice<'a>>) {
        self.is_chosen = choice.is_some();
        match choice {
            None => self.unlisted = Unlisted::Module,
            Some(Choice { allowed: [], hidden }) => self.unlisted = Unlisted::Everything(hidden),
            Some(Choice { allowed, .. }) => {
                allowed.iter().for_each(|path| self.add(path, "*", false))
            }
        }
    }

    /// Whether single fields of the relation at `path` are asked for.
    pub fn picks_from(&self, path: &str) -> bool {
        let inner = path.split('.').try_fold(self, |it, step| it.fields.get(step)?.inner.as_ref());
        inner.is_some_and(|inner| !inner.fields.is_empty())
    }

    /// The selection within the relation at `path`.
    pub fn within(&mut self, path: &'a str) -> &mut Self {
        let steps = path.split('.').filter(|step| !step.is_empty());
        steps
            .fold(self, |it, step| it.fields.entry(step).or_default().inner.get_or_insert_default())
    }

    pub fn settle(&mut self, names: &[&'a str], is_there: bool) {
        names
            .iter()
            .for_each(|name| self.fields.entry(name).or_default().is_there = Some(is_there));
    }

    pub fn add(&mut self, path: &'a str, ending: &'a str, is_sure: bool) {
        // Only a validator understands `+field` and `*relation`. A query loads nothing for them.
        let is_sure = is_sure && !path.starts_with(['+', ' ']);
        let path = path.trim().trim_start_matches('+');
        let (path, ending, is_sure) = path
            .strip_prefix('*')
            .filter(|rest| !rest.is_empty())
            .map_or((path, ending, is_sure), |rest| (rest, "*", false));
        let mut steps = path
            .split('.')
            .chain([ending])
            .filter(|step| !step.is_empty())
            .take(MAX_DEPTH)
            .peekable();
        let mut selection = self;
        while let Some(step) = steps.next().filter(|step| !step.starts_with('-')) {
            if step == "*" {
                selection.every_column = selection.every_column.max(Some(is_sure));
                return;
            }
            let field = selection.fields.entry(step).or_default();
            field.is_sure |= is_sure;
            if steps.peek().is_none() {
                return;
            }
            selection = field.inner.get_or_insert_default();
        }
    }
}
