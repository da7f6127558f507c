//! The row of a query builder that names its tables and columns in texts such as `"l.id as key"`.

use crate::typescript::{Evaluator, Prop, Props, Value};

struct Table<'a> {
    alias: &'a str,
    columns: Option<&'a [Prop<'a>]>,
    /// An outer join may find no row of it.
    is_outer: bool,
}

#[derive(Default)]
pub struct Columns<'a> {
    tables: Vec<Table<'a>>,
    pub row: Props<'a>,
}

/// What a text names, and what that is then called.
pub fn aliased(text: &str) -> (&str, &str) {
    match text.to_ascii_lowercase().find(" as ") {
        Some(at) => (text[..at].trim(), text[at + 4..].trim()),
        None => (text, text.rsplit('.').next().unwrap_or(text)),
    }
}

impl<'a> Columns<'a> {
    /// `method` is the one that adds it, such as `leftJoin`.
    pub fn add_table(
        &mut self,
        method: &str,
        text: Option<&'a str>,
        find: impl Fn(&str) -> Option<&'a [Prop<'a>]>,
    ) {
        let is = |side| {
            method.starts_with(side) || method.starts_with("full") || method.starts_with("outer")
        };
        self.tables.iter_mut().for_each(|it| it.is_outer |= is("right"));
        let (name, alias) = aliased(text.unwrap_or_default());
        self.tables.push(Table {
            alias,
            columns: text.and_then(|_| find(name)),
            is_outer: is("left"),
        });
    }

    /// Adds a column, or all of them for `*`.
    pub fn select(&mut self, ev: &Evaluator<'a>, text: &'a str) {
        let (path, alias) = aliased(text);
        self.select_as(ev, path, alias);
    }

    pub fn select_as(&mut self, ev: &Evaluator<'a>, path: &str, alias: &'a str) {
        let (table, name) =
            path.rsplit_once('.').map_or((None, path), |(table, name)| (Some(table), name));
        let meant = || self.tables.iter().filter(|it| table.is_none_or(|name| it.alias == name));
        let value = |table: &Table, it: &Prop<'a>| {
            if table.is_outer || it.optional { ev.or_null(it.value) } else { it.value }
        };
        if name != "*" {
            let found = meant().find_map(|table| {
                Some(value(table, table.columns?.iter().find(|it| it.name == name)?))
            });
            return self
                .row
                .set(Prop::new(alias, found.unwrap_or_else(|| ev.or_null(Value::PRESENT))));
        }
        if meant().next().is_none() {
            self.row.add_over(ev, Value::UNKNOWN);
        }
        for table in meant() {
            match table.columns {
                Some(all) => {
                    all.iter().for_each(|it| self.row.set(Prop::new(it.name, value(table, it))))
                }
                // Of two columns with one name, the later is kept.
                None => self.row.add_over(ev, Value::UNKNOWN),
            }
        }
    }
}
