//! Reads the options by which a query chooses its fields, such as `{ select: { id: true } }`.

use crate::typescript::{Evaluator, Object, Prop, Props, Value};

/// The keys of an object that code wrote, where it can have no others.
pub fn entries<'a>(ev: &Evaluator<'a>, options: Value<'a>) -> Option<&'a [Prop<'a>]> {
    match ev.force(options) {
        Value::Object(Object { props, exact: true, rest: None, .. }) => Some(props),
        Value::Undefined | Value::Null => Some(&[]),
        _ => None,
    }
}

pub fn option<'a>(ev: &Evaluator<'a>, entries: &[Prop<'a>], name: &str) -> Value<'a> {
    entries.iter().find(|it| it.name == name).map_or(Value::Undefined, |it| ev.read(it))
}

/// Whether an entry asks for its field. `None` where it may or may not.
pub fn is_on<'a>(ev: &Evaluator<'a>, entry: Value<'a>) -> Option<bool> {
    let of_case = |case| match ev.force(case) {
        Value::Object(_) => Some(true),
        other => ev.truth(other.constant().unwrap_or(other)),
    };
    itertools::Itertools::all_equal_value(&mut ev.cases(entry).into_iter().map(of_case)).ok()?
}

/// The field that an entry such as `id: true` or `posts: { take: 1 }` asks for, if it may.
/// `value` gets the entry's own options.
pub fn chosen<'a>(
    ev: &Evaluator<'a>,
    entry: &Prop<'a>,
    value: impl Fn(Value<'a>) -> Value<'a>,
) -> Option<Prop<'a>> {
    let asked = ev.read(entry);
    let cases = ev.cases(asked).into_iter().filter(|case| is_on(ev, *case) != Some(false));
    let options = ev.union(cases.map(|case| match ev.force(case).widened() {
        Value::Boolean => Value::Undefined,
        _ => case,
    }));
    (!matches!(options, Value::Never)).then(|| Prop {
        optional: is_on(ev, asked).is_none(),
        ..Prop::new(entry.name, ev.nested(|| value(options)))
    })
}

/// A row for options that are not known: it may lack any of these fields, and may have others.
pub fn open_row<'a>(fields: impl IntoIterator<Item = Prop<'a>>) -> Props<'a> {
    let mut props = Props::literal();
    fields.into_iter().for_each(|field| props.set(Prop { optional: true, ..field }));
    props.rest = Some(Value::UNKNOWN);
    props
}

/// A field that is there, and may hold anything.
pub fn anything<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.or_null(Value::PRESENT)
}

/// The fields that a query names. A name may be dotted, for a field below another.
#[derive(Clone, Default)]
pub struct Selection<'a> {
    /// Where there are any, the others are left out.
    pub only: Vec<&'a str>,
    pub without: Vec<&'a str>,
    /// Hidden fields that are asked for beside the rest.
    pub also: Vec<&'a str>,
    /// Some part of it is known only at run time.
    pub is_unsure: bool,
}

impl<'a> Selection<'a> {
    /// Whether a row has a field, which its model may hide. `None` where it may or may not.
    pub fn has(&self, name: &str, is_hidden: Option<bool>) -> Option<bool> {
        let is_named = |all: &[&str]| all.iter().any(|it| it.split('.').next() == Some(name));
        match () {
            _ if self.is_unsure => None,
            _ if self.without.contains(&name) => Some(false),
            _ if is_named(&self.only) || is_named(&self.also) => Some(true),
            _ if self.only.is_empty() => is_hidden.map(|it| !it),
            _ => Some(false),
        }
    }

    pub fn within(&self, name: &str) -> Self {
        let below = |all: &[&'a str]| {
            all.iter().filter_map(|it| it.strip_prefix(name)?.strip_prefix('.')).collect()
        };
        Selection {
            only: below(&self.only),
            without: below(&self.without),
            also: below(&self.also),
            ..*self
        }
    }
}
