//! What core's modules compute or reshape beside their models: totals, prices and orders' items.

use std::borrow::Cow;

use super::Entities;
use super::models::{Column, ColumnKind, Model, Relation};
use super::selection::{Field, Selection, Unlisted};
use crate::http::Exchange;
use crate::typescript::{Evaluator, Prop, Props, Value};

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
/// What it gives a cart or an order in later releases.
const LATER_TOTALS: [&str; 6] = [
    "original_subtotal",
    "item_discount_total",
    "shipping_discount_total",
    "credit_line_total",
    "credit_line_subtotal",
    "credit_line_tax_total",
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
            let all = TOTALS
                .into_iter()
                .chain(LATER_TOTALS)
                .chain(OTHER_LINE_TOTALS[3..].iter().copied());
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
        (Some("order"), "order_line_item") => &["quantity", "raw_quantity", "line_item_metadata"],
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
    asked: &Field<'a>,
) -> Option<Computed<'a>> {
    let sure = |value| Some(Computed::Value(Prop::new(name, value)));
    let unsure = |value| Some(Computed::Value(Prop::optional(name, value)));
    let role = role(model);
    match model.column(ev, name) {
        _ if role == Role::Basket && TOTALS.contains(&name) => return sure(Value::Number),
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
    match (model.key, name) {
        ("order", "summary") if asked.inner.as_ref().is_some_and(|it| !it.fields.is_empty()) => {
            let names = asked.inner.iter().flat_map(|it| it.fields.keys());
            let total = |name: &&'a str| {
                Prop::optional(
                    name,
                    ev.field(entities.order_summary(ev), name).unwrap_or(Value::UNKNOWN),
                )
            };
            sure(ev.object(&names.map(total).collect::<Vec<_>>()))
        }
        ("order", "summary") => sure(entities.order_summary(ev)),
        ("order_line_item", "quantity") => unsure(Value::Number),
        ("order_line_item", "raw_quantity") => unsure(ev.record(Value::Any)),
        ("order_line_item", "line_item_metadata") => unsure(ev.or_null(ev.record(Value::Any))),
        // Within another record, an order may be as it is stored, and not as it is reshaped.
        (_, "order")
            if model.module() == Some("order")
                && asked.inner.as_ref().is_none_or(|it| it.fields.is_empty()) =>
        {
            let columns = entities.core_model(ev, "order", "Order")?.row(ev).props.iter();
            let columns = columns.map(|it| Prop { optional: true, ..*it }).collect::<Vec<_>>();
            unsure(ev.or_null(ev.object(&columns)))
        }
        ("order_shipping_method", "order_id") => unsure(Value::String),
        (_, "calculated_price") => unsure(ev.or_null(entities.calculated_price(ev))),
        _ if role == Role::Other || !name.contains("total") => None,
        _ if name.starts_with("raw_") => unsure(ev.record(Value::Any)),
        _ if ev.prop(model.row(ev), name).is_some() => None,
        _ if role == Role::Line && LINE_TOTALS.contains(&name) => sure(Value::Number),
        // It is divided by a quantity, which may be none.
        _ if name.starts_with("refundable_") => unsure(ev.or_null(Value::Number)),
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
    for name in ["items", "shipping_methods"].into_iter().filter(|_| role(model) == Role::Basket) {
        let Some(line) = selection.fields.get_mut(name).and_then(|it| it.inner.as_mut()) else {
            continue;
        };
        // A line's totals are there only where the basket's are.
        let is_whole = has_totals && line.every_column == Some(true) && model.key == "order";
        for total in LINE_TOTALS {
            if let Some(field) = line.fields.get_mut(total) {
                field.is_sure &= has_totals;
            }
            if line.every_column.is_some() {
                line.add(total, "", is_whole);
            }
        }
        if is_whole {
            ["tax_lines", "adjustments"].iter().for_each(|charges| line.add(charges, "id", false));
            line.settle(&["tax_lines", "adjustments", "detail"], true);
            line.settle(&raw_twins(ev, &LINE_TOTALS), true);
        }
        if is_whole && name == "items" {
            line.settle(&["quantity"], true);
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
    let order = entities.core_model(ev, "order", "Order")?;
    let mut selection = Selection { unlisted: Unlisted::Module, ..Selection::default() };
    let whole = [
        "items",
        "items.tax_lines",
        "items.actions",
        "shipping_methods",
        "shipping_methods.tax_lines",
        "shipping_methods.actions",
        "transactions",
        "credit_lines",
    ];
    whole.iter().for_each(|path| selection.add(path, "*", true));
    let own = ["id", "version", "email", "summary"];
    own.iter().chain(&TOTALS).for_each(|name| selection.add(name, "", true));
    let is_declared =
        |name: &&str| entities.declared_fields(ev, order).iter().any(|it| it.name == *name);
    let later: Vec<_> = LATER_TOTALS.into_iter().filter(is_declared).collect();
    selection.settle(&later, true);
    selection.settle(&raw_twins(ev, &[&TOTALS[..], &later].concat()), true);
    let owners = ["order_id", "return_id", "claim_id", "exchange_id"];
    let change = [
        "id",
        "version",
        "status",
        "change_type",
        "description",
        "internal_note",
        "requested_at",
        "requested_by",
    ];
    owners.iter().chain(&change).for_each(|name| selection.add("order_change", name, true));
    owners.iter().for_each(|name| selection.add("shipping_methods.detail", name, true));
    // An item that the change adds is made in memory, with fewer fields than a stored one.
    selection.within("items").settle(&["raw_unit_price", "raw_compare_at_unit_price"], false);
    let detail =
        entities.core_model(ev, "order", "OrderItem")?.row(ev).props.iter().map(|it| it.name);
    let counts = detail.filter(|name| name.ends_with("quantity") && !name.starts_with("raw_"));
    for name in counts.chain(["id", "item_id", "order_id", "version", "unit_price"]) {
        selection.add("items.detail", name, true);
    }
    for charges in ["items.tax_lines", "shipping_methods.tax_lines"] {
        selection.within(charges).settle(&["total", "subtotal", "raw_total", "raw_subtotal"], true);
    }
    let Value::Object(preview) = ev.force(entities.record(ev, Some(order), &selection)) else {
        return None;
    };
    let mut props = Props::of(preview);
    let is_admins = Exchange::current(ev).is_some_and(|it| it.audience == "Admin");
    props.label = is_admins.then_some(("AdminOrderPreview", order.at));
    Some(ev.cell(props.finish(ev)))
}

/// Beside each amount, the order module gives its exact value.
fn raw_twins<'a>(ev: &Evaluator<'a>, names: &[&str]) -> Vec<&'a str> {
    names.iter().map(|name| ev.alloc_str(&format!("raw_{name}"))).collect()
}
