//! Narrows a model to the `fields` that a query asks for.

use indexmap::IndexMap;

use super::Framework;
use super::models::{Column, ColumnKind, Model, Relation};
use crate::medusa::packages::is_medusas;
use crate::typescript::{Evaluator, Item, Presence, Prop, Props, Value};

/// No real query goes this deep, and the work recurses once for each level.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Selection<'a> {
    /// Whether every column is asked for: surely, or perhaps.
    every_column: Option<bool>,
    fields: IndexMap<&'a str, Field<'a>>,
}

#[derive(Default)]
struct Field<'a> {
    is_sure: bool,
    inner: Option<Selection<'a>>,
}

impl<'a> Selection<'a> {
    pub fn of(ev: &Evaluator<'a>, fields: Value<'a>) -> Self {
        let mut selection = Selection::default();
        selection.add_all(ev, ev.iterate(fields), "");
        selection
    }

    /// Adds each path with `ending` behind it.
    pub fn add_all(&mut self, ev: &Evaluator<'a>, paths: &[Item<'a>], ending: &'a str) {
        for item in paths {
            let cases = ev.members(item.value);
            for case in &cases {
                match ev.text(*case) {
                    Some(path) => {
                        self.add(path, ending, item.presence == Presence::One && cases.len() == 1)
                    }
                    None => self.add("*", "", false),
                }
            }
        }
    }

    pub fn add(&mut self, path: &'a str, ending: &'a str, is_sure: bool) {
        let path = path.trim().trim_start_matches('+');
        let (path, ending) = path
            .strip_prefix('*')
            .filter(|rest| !rest.is_empty())
            .map_or((path, ending), |rest| (rest, "*"));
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

impl<'a> Framework<'a> {
    /// One record, which the handler may change. Of an unknown model it has only the names.
    pub(super) fn record(
        &'a self,
        ev: &Evaluator<'a>,
        model: Option<&'a Model<'a>>,
        selection: &Selection<'a>,
    ) -> Value<'a> {
        let row = model.map_or(Value::UNKNOWN, |model| self.row(ev, model));
        let mut props = match (row, selection.every_column) {
            (Value::Object(_), Some(true))
                if selection.fields.keys().all(|name| ev.field(row, name).is_some()) =>
            {
                return ev.cell(row);
            }
            (Value::Object(row), Some(_)) => Props::of(row),
            (_, Some(_)) if selection.fields.is_empty() => return ev.cell(ev.object(&[])),
            _ => Props::default(),
        };
        props.iter_mut().for_each(|prop| prop.optional |= selection.every_column == Some(false));
        // Medusa often loads the key unasked, but not always.
        if let Some(id) = ev.field(row, "id").filter(|_| props.get("id").is_none()) {
            props.set(Prop::optional("id", id));
        }
        for (&name, field) in &selection.fields {
            let is_sure = field.is_sure || props.get(name).is_some_and(|known| !known.optional);
            let prop = match (ev.field(row, name), model) {
                (Some(column), _) => Prop::new(name, column),
                (None, Some(model)) => self.field_beyond_row(ev, model, name, field),
                (None, None) => Prop::optional(name, Value::UNKNOWN),
            };
            props.set(Prop { optional: prop.optional || !is_sure, ..prop });
        }
        ev.cell(props.finish(ev))
    }

    fn field_beyond_row(
        &'a self,
        ev: &Evaluator<'a>,
        model: &'a Model<'a>,
        name: &'a str,
        field: &Field<'a>,
    ) -> Prop<'a> {
        let is_core = is_medusas(model.at.source);
        let computed = match self.column_named(ev, model, name) {
            Some(Column { kind: ColumnKind::Plain(value), .. }) => Some(*value),
            Some(Column { kind: ColumnKind::BigNumber, .. }) => Some(Value::Number),
            // Core works out totals beside its models.
            None if is_core
                && !name.starts_with("raw_")
                && (name.ends_with("total") || name == "quantity") =>
            {
                Some(Value::Number)
            }
            _ => None,
        };
        if let Some(value) = computed {
            return Prop::optional(name, ev.or_null(value));
        }
        let relation = if is_core { self.reshaped(ev, model, name) } else { None };
        let Some(relation) = relation.unwrap_or_else(|| self.relation(ev, model, name)) else {
            return Prop::optional(name, Value::UNKNOWN);
        };
        let nothing = Selection::default();
        let record = self.record(ev, relation.target, field.inner.as_ref().unwrap_or(&nothing));
        let record = if relation.is_nullable { ev.or_null(record) } else { record };
        let value = if relation.is_list { ev.cell(ev.array_of(record)) } else { record };
        Prop {
            optional: relation.is_link || relation.is_nullable || field.inner.is_none(),
            ..Prop::new(name, value)
        }
    }

    /// The order module answers with other shapes than it stores. `Some(None)` is not known.
    fn reshaped(
        &'a self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
        name: &str,
    ) -> Option<Option<Relation<'a>>> {
        let (target, is_list) = match (model.key, name) {
            ("order", "items") => ("OrderLineItem", true),
            ("order", "shipping_methods") => ("OrderShippingMethod", true),
            ("order_line_item", "detail") => ("OrderItem", false),
            ("order", "summary") => return Some(None),
            _ => return None,
        };
        Some(Some(Relation {
            target: self.core_model(ev, "order", target),
            is_list,
            is_nullable: false,
            is_link: false,
        }))
    }
}
