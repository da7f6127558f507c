//! The helpers with which a stand-in looks at decorated classes.

use itertools::Itertools;

use super::conversion;
use crate::libraries::row::{ClassMembers, literal, of_class};
use crate::typescript::jsdoc::JsDoc;
use crate::typescript::{Borrowed, Call, Evaluator, Props, Value};

pub fn export<'a>(ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "kindOf" => ev.function(|ev, call| {
            Value::Str(match ev.force(call.arg(0)) {
                Value::Class(_) => "class",
                Value::Global(name) => name,
                Value::Undefined | Value::Null => "none",
                open if open.is_open() => "unread",
                _ => "other",
            })
        }),
        "isSame" => ev.function(|ev, call| Value::Bool(ev.is_same_key(call.arg(0), call.arg(1)))),
        "lineageOf" => ev.function(|ev, call| {
            let classes = ev.classes_of(call.arg(0));
            let root = classes.first().and_then(|it| ev.class_root(it)).filter(|it| it.is_open());
            ev.cell(ev.list_of(classes.into_iter().map(Value::Class).chain(root)))
        }),
        "membersOf" => ev.function(members_of),
        "classOfFields" => ev.function(class_of_fields),
        "once" => ev.function(|ev, call| {
            let (work, class, at) = (call.arg(0), ev.force(call.arg(1)), call.at);
            ev.once([work, class], call.arg(2), |options| {
                ev.shared(|| ev.apply(work, &[class, options], at))
            })
        }),
        "named" => ev.function(|ev, call| {
            let (schema, class) = (call.arg(0), call.arg(1));
            let named = || {
                let Value::Native(schema) = ev.force(schema) else { return None };
                schema.named(ev, ev.class_name(class)?, *ev.declarations(class).first()?)
            };
            named().unwrap_or(schema)
        }),
        "instanceWith" => {
            ev.function(|ev, call| of_class(ev, call.arg(0), ev.own_fields(call.arg(1))))
        }
        "outcomeOf" => ev.function(|ev, call| {
            match ev.on_data(|| ev.deep_copy(ev.apply(call.arg(0), &[], call.at))) {
                Value::Never => Value::UNKNOWN,
                outcome => outcome,
            }
        }),
        "addRoute" => ev.function(add_route),
        "originOf" => ev.function(origin_of),
        "converted" => ev.function(conversion::convert),
        _ => return None,
    })
}

fn members_of<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let class = call.arg(0);
    let members = ev.classes_of(class).first().map(|it| ev.members_of(it)).unwrap_or_default();
    let each = members.into_iter().map(|it| {
        let text = it.doc.and_then(|it| JsDoc::parse(it).text);
        let unread = ev.unread_decorator(class_prototype(ev, class), Some(it.name), None);
        let fields = [
            ("name", Value::Str(it.name)),
            ("isField", Value::Bool(it.is_field)),
            ("initial", it.initial),
            ("description", text.map_or(Value::Undefined, |it| Value::Str(ev.alloc_str(&it)))),
            ("unread", unread.unwrap_or(Value::Undefined)),
        ];
        literal(ev, &fields)
    });
    ev.cell(ev.list_of(each.collect_vec()))
}

fn class_prototype<'a>(ev: &Evaluator<'a>, class: Value<'a>) -> Value<'a> {
    ev.classes_of(class).first().map_or(Value::UNKNOWN, |it| Value::Instance(ev.instance(it)))
}

fn class_of_fields<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let keeps = |name| ev.truth(ev.apply(call.arg(1), &[Value::Str(name)], call.at)) != Some(false);
    let is_optional = ev.truth(call.arg(2)) != Some(false);
    let Some(classes) = ev.exact_values(call.arg(0)) else { return Value::UNKNOWN };
    let sources = classes.into_iter().map(|class| Borrowed { class, keeps: &keeps, is_optional });
    ev.class_of_fields(&sources.collect_vec())
}

/// `addRoute(class, method, router, verb, args)`
fn add_route<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let (class, verb) = (call.arg(0), ev.text(call.arg(3)).unwrap_or_default());
    let place = ev.text(call.arg(1)).and_then(|it| ev.method_place(class, it));
    let args = ev.iterate(call.arg(4)).iter().map(|it| it.value).collect_vec();
    ev.invoke(call.arg(2), verb, &Call::new(ev.alloc_slice(&args), place.unwrap_or(call.at)))
}

fn origin_of<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let instance = call.arg(0);
    let row = ClassMembers::of(ev, instance);
    let class = row.map(|it| it.class).or_else(|| {
        matches!(ev.force(instance), Value::Instance(_))
            .then(|| ev.member(instance, "constructor", call.at))
    });
    let origin = row.and_then(|it| it.origin.get());
    let data = match origin.filter(|it| it.content.is(ev.force(instance))) {
        Some(origin) => origin.source,
        None => {
            let mut props = Props::literal();
            ev.spread_into(&mut props, ev.assigned_fields(instance));
            // Only so do the inputs in it learn of the check.
            props.exact = true;
            ev.cell(props.finish(ev))
        }
    };
    let fields = [
        ("type", class.unwrap_or(Value::UNKNOWN)),
        ("data", data),
        ("options", origin.map_or(Value::Undefined, |it| it.options)),
    ];
    literal(ev, &fields)
}
