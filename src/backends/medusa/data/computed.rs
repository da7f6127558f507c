//! What core's modules compute or reshape beside their models: totals, prices and orders' items.

use std::borrow::Cow;

use super::Entities;
use super::models::{Column, ColumnKind, Model, Relation};
use super::selection::{Reach, Selection};
use crate::typescript::{Evaluator, Prop, Value};

/// What `decorateCartTotals` gives every item and shipping method.
const LINE_TOTALS: [&str; 8] = [
    "subtotal",
    "total",
    "original_total",
    "discount_total",
    "discount_subtotal",
    "discount_tax_total",
    "tax_total",
    "original_tax_total",
];
/// What it gives only some, or only in later releases.
const OTHER_LINE_TOTALS: [&str; 9] = [
    "original_subtotal",
    "refundable_total",
    "refundable_total_per_unit",
    "fulfilled_total",
    "shipped_total",
    "return_requested_total",
    "return_received_total",
    "return_dismissed_total",
    "write_off_total",
];
/// What it always gives a cart or an order.
const TOTALS: [&str; 20] = [
    "total",
    "subtotal",
    "tax_total",
    "discount_total",
    "discount_subtotal",
    "discount_tax_total",
    "original_total",
    "original_tax_total",
    "item_total",
    "item_subtotal",
    "item_tax_total",
    "original_item_total",
    "original_item_subtotal",
    "original_item_tax_total",
    "shipping_total",
    "shipping_subtotal",
    "shipping_tax_total",
    "original_shipping_total",
    "original_shipping_subtotal",
    "original_shipping_tax_total",
];

pub enum Computed<'a> {
    Value(Prop<'a>),
    Relation(Relation<'a>),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A cart or an order.
    Basket,
    /// One of its items or shipping methods.
    Line,
    /// A tax line or an adjustment of that.
    Charge,
    Other,
}

fn role(model: &Model) -> Role {
    match model.key.trim_start_matches("order_") {
        _ if !matches!(model.module(), Some("cart" | "order")) => Role::Other,
        "cart" | "order" => Role::Basket,
        "line_item" | "shipping_method" => Role::Line,
        key if key.ends_with("_tax_line") || key.ends_with("_adjustment") => Role::Charge,
        _ => Role::Other,
    }
}

/// The order module answers with other shapes than it stores: for each field, the model, and
/// whether it is a list.
fn reshaped(model: &Model) -> &'static [(&'static str, &'static str, bool)] {
    const SHIPPING: (&str, &str, bool) = ("shipping_methods", "OrderShippingMethod", true);
    const ACTIONS: (&str, &str, bool) = ("actions", "OrderChangeAction", true);
    const DETAIL: (&str, &str, bool) = ("detail", "OrderItem", false);
    match model.key {
        _ if model.module() != Some("order") => &[],
        "order" => {
            &[("items", "OrderLineItem", true), SHIPPING, ("order_change", "OrderChange", false)]
        }
        "order_line_item" => &[DETAIL, ACTIONS],
        "order_shipping_method" => &[("detail", "OrderShipping", false), ACTIONS],
        "return" | "order_claim" | "order_exchange" => &[SHIPPING],
        "return_item" | "order_claim_item" | "order_exchange_item" => &[DETAIL],
        _ => &[],
    }
}

/// The totals that a model may have. Medusa's type names those of this release.
fn totals<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
) -> Vec<&'a str> {
    match role(model) {
        Role::Basket => {
            let declared = entities.declared_fields(ev, model).iter().map(|prop| prop.name);
            let more = [
                "original_subtotal",
                "item_discount_total",
                "shipping_discount_total",
                "credit_line_total",
                "credit_line_subtotal",
                "credit_line_tax_total",
            ];
            let all = TOTALS.into_iter().chain(more).chain(OTHER_LINE_TOTALS[3..].iter().copied());
            all.chain(declared.filter(|name| name.ends_with("total") && !name.starts_with("raw_")))
                .collect()
        }
        Role::Line => [&LINE_TOTALS[..], &OTHER_LINE_TOTALS].concat(),
        Role::Charge => vec!["total", "subtotal"],
        Role::Other => Vec::new(),
    }
}

pub fn names<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
) -> Vec<&'a str> {
    let others: &[_] = match (model.module(), model.key) {
        (Some("order"), "order_line_item") => &["quantity", "raw_quantity"],
        (Some("order"), "order_shipping_method") => &["order_id"],
        (Some("product"), "product_variant") => &["calculated_price"],
        _ => &[],
    };
    let relations = reshaped(model).iter().map(|(name, ..)| *name);
    totals(ev, entities, model).into_iter().chain(relations).chain(others.iter().copied()).collect()
}

pub fn field<'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
    name: &'a str,
) -> Option<Computed<'a>> {
    let sure = |value| Some(Computed::Value(Prop::new(name, value)));
    let unsure = |value| Some(Computed::Value(Prop::optional(name, value)));
    match model.column(ev, name) {
        Some(Column { is_computed: true, kind: ColumnKind::Plain(value), .. }) => {
            return unsure(ev.or_null(*value));
        }
        Some(Column { is_computed: true, kind: ColumnKind::BigNumber, .. }) => {
            return unsure(ev.or_null(Value::Number));
        }
        _ => model.module()?,
    };
    if let Some(&(_, target, is_list)) = reshaped(model).iter().find(|(field, ..)| *field == name) {
        let target = entities.core_model(ev, "order", target);
        // Only an order's own lists are always there.
        let is_link = model.key != "order" || !is_list;
        return Some(Computed::Relation(Relation {
            target,
            is_list,
            may_be_list: false,
            is_nullable: false,
            is_link,
        }));
    }
    let role = role(model);
    match (model.key, name) {
        ("order", "summary") => sure(entities.order_summary(ev)),
        ("order_line_item", "quantity") => unsure(Value::Number),
        ("order_line_item", "raw_quantity") => unsure(ev.record(Value::Any)),
        ("order_shipping_method", "order_id") => unsure(Value::String),
        (_, "calculated_price") => unsure(ev.or_null(entities.calculated_price(ev))),
        _ if role == Role::Other || !name.contains("total") || name.starts_with("raw_") => None,
        _ if ev.prop(model.row(ev), name).is_some() => None,
        _ if role == Role::Basket && TOTALS.contains(&name) => sure(Value::Number),
        _ if role == Role::Line && LINE_TOTALS.contains(&name) => sure(Value::Number),
        _ => unsure(Value::Number),
    }
}

/// Asking for a total makes the cart and order modules compute all totals, for the lines too.
pub fn as_loaded<'s, 'a>(
    ev: &Evaluator<'a>,
    entities: &'a Entities<'a>,
    model: &'a Model<'a>,
    asked: &'s Selection<'a>,
) -> Cow<'s, Selection<'a>> {
    if role(model) == Role::Other {
        return Cow::Borrowed(asked);
    }
    let mut selection = asked.clone();
    let has_totals =
        role(model) == Role::Basket && asked.fields.get("total").is_some_and(|it| it.is_sure);
    let lines = selection
        .fields
        .iter_mut()
        .filter(|(name, _)| matches!(**name, "items" | "shipping_methods"));
    for line in
        lines.filter_map(|(_, field)| field.inner.as_mut()).filter(|_| role(model) == Role::Basket)
    {
        for name in LINE_TOTALS {
            // A line's totals are there only where the basket's are.
            let is_whole = line.every_column == Some(true);
            if let Some(field) = line.fields.get_mut(name) {
                field.is_sure &= has_totals;
            }
            if line.every_column.is_some() {
                line.add(name, "", has_totals && is_whole && model.key == "order");
            }
        }
    }
    if asked.every_column.is_some() || asked.is_chosen {
        let values = names(ev, entities, model)
            .into_iter()
            .filter(|name| reshaped(model).iter().all(|it| it.0 != *name));
        values.for_each(|name| selection.add(name, "", false));
    }
    Cow::Owned(selection)
}

/// What `previewOrderChange` gives: an order with its lines and totals, and the change applied.
pub fn order_preview<'a>(ev: &Evaluator<'a>, entities: &'a Entities<'a>) -> Option<Value<'a>> {
    let mut selection = Selection { reach: Reach::Module, ..Selection::default() };
    let whole = [
        "items",
        "items.tax_lines",
        "shipping_methods",
        "shipping_methods.tax_lines",
        "transactions",
        "credit_lines",
        "order_change",
    ];
    whole.iter().for_each(|path| selection.add(path, "*", true));
    ["id", "version", "summary", "total", "subtotal", "tax_total", "discount_total"]
        .iter()
        .for_each(|name| selection.add(name, "", true));
    Some(entities.record(ev, Some(entities.core_model(ev, "order", "Order")?), &selection))
}
