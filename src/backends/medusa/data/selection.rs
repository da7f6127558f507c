//! Narrows a model to the `fields` that a query asks for.

use indexmap::IndexMap;

use super::Entities;
use super::models::{Column, ColumnKind, Model, Relation};
use crate::backends::medusa::installed::{TYPES, is_medusas};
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
            let cases = ev.cases(item.value);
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

    /// Whether single fields of the relation at `path` are asked for.
    pub fn picks_from(&self, path: &str) -> bool {
        let inner = path.split('.').try_fold(self, |it, step| it.fields.get(step)?.inner.as_ref());
        inner.is_some_and(|inner| !inner.fields.is_empty())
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

impl<'a> Entities<'a> {
    /// One record, which the handler may change. Of an unknown model it has only the names.
    pub(super) fn record(
        &'a self,
        ev: &Evaluator<'a>,
        model: Option<&'a Model<'a>>,
        selection: &Selection<'a>,
    ) -> Value<'a> {
        let row = model.map_or(Value::UNKNOWN, |model| model.row(ev));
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
            let column = if let Value::Object(row) = row { ev.prop(row, name) } else { None };
            let prop = match (column, model) {
                (Some(column), _) => *column,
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
        let computed = match model.column(ev, name) {
            Some(Column { kind: ColumnKind::Plain(value), .. }) => Some(*value),
            Some(Column { kind: ColumnKind::BigNumber, .. }) => Some(Value::Number),
            // Core works out totals beside its models.
            None if is_core
                && !name.starts_with("raw_")
                && (name.ends_with("total") || name.ends_with("quantity")) =>
            {
                Some(Value::Number)
            }
            None if is_core && name == "calculated_price" => {
                self.core_type(ev, "pricing/common/price-set", "CalculatedPriceSet")
            }
            _ if is_core && (model.key, name) == ("order", "summary") => {
                Some(self.order_summary(ev))
            }
            _ => None,
        };
        if let Some(value) = computed {
            return Prop::optional(name, ev.or_null(value));
        }
        let relation = if is_core { self.reshaped(ev, model, name) } else { None };
        let Some(relation) = relation.or_else(|| self.relation(ev, model, name)) else {
            return Prop::optional(name, Value::UNKNOWN);
        };
        let nothing = Selection::default();
        let record = self.record(ev, relation.target, field.inner.as_ref().unwrap_or(&nothing));
        let one = if relation.is_nullable { ev.or_null(record) } else { record };
        let value = match relation.is_list {
            true => ev.cell(ev.array_of(one)),
            false if relation.may_be_list => ev.union([one, ev.cell(ev.array_of(record))]),
            // Even a record that must exist is null once it is soft-deleted.
            false => ev.or_null(record),
        };
        Prop {
            optional: relation.is_link || relation.is_nullable || field.inner.is_none(),
            ..Prop::new(name, value)
        }
    }

    fn core_type(&'a self, ev: &Evaluator<'a>, file: &str, name: &'a str) -> Option<Value<'a>> {
        let file = self.installed.folder(TYPES)?.join(format!("dist/{file}.d.ts"));
        ev.shared(|| ev.exported_type(ev.module(file.to_str()?), name))
    }

    /// Its type names the totals, but not which of them a version works out.
    fn order_summary(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        let declared = self.core_type(ev, "order/common", "OrderSummaryDTO");
        let Some(Value::Object(summary)) = declared.map(|it| ev.force(it)) else {
            return Value::UNKNOWN;
        };
        let totals = summary.props.iter().filter(|prop| !prop.name.starts_with("raw_"));
        ev.object(&totals.map(|prop| Prop::optional(prop.name, Value::Number)).collect::<Vec<_>>())
    }

    /// The order module answers with other shapes than it stores.
    fn reshaped(
        &'a self,
        ev: &Evaluator<'a>,
        model: &Model<'a>,
        name: &str,
    ) -> Option<Relation<'a>> {
        let (target, is_list) = match (model.key, name) {
            ("order", "items") => ("OrderLineItem", true),
            ("order", "shipping_methods") => ("OrderShippingMethod", true),
            ("order_line_item", "detail") => ("OrderItem", false),
            _ => return None,
        };
        Some(Relation {
            target: self.core_model(ev, "order", target),
            is_list,
            may_be_list: false,
            is_nullable: false,
            is_link: false,
        })
    }
}
