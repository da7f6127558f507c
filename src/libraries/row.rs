//! The rows that data layers return, either as plain objects or as instances with methods.
//!
//! A row may always have further fields, as a table may have more columns than its model. For the same
//! reason, a row is never replaced by one of the project's types.

use std::cell::Cell;

use better_any::tid;

use crate::typescript::{
    Call, Evaluator, Item, Loc, Native, Object, PROTOTYPE, Presence, Prop, Props, Value,
};

pub fn row<'a>(ev: &Evaluator<'a>, fields: impl IntoIterator<Item = Prop<'a>>) -> Value<'a> {
    let mut props = Props::default();
    fields.into_iter().for_each(|it| props.set(it));
    ev.cell(props.finish(ev))
}

/// An object with these fields and no others.
pub fn literal<'a>(ev: &Evaluator<'a>, fields: &[(&'a str, Value<'a>)]) -> Value<'a> {
    let mut props = Props::literal();
    fields.iter().for_each(|(name, value)| props.set(Prop::new(name, *value)));
    ev.cell(props.finish(ev))
}

pub fn rows<'a>(ev: &Evaluator<'a>, row: Value<'a>) -> Value<'a> {
    ev.cell(ev.array_of(row))
}

pub fn pair<'a>(ev: &Evaluator<'a>, first: Value<'a>, second: Value<'a>) -> Value<'a> {
    ev.tuple(&[Item::one(first), Item::one(second)])
}

/// An object of which nothing more is known.
pub fn any_row<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    ev.cell(ev.record(Value::UNKNOWN))
}

/// The props of an object, or none.
pub fn props_of<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> &'a [Prop<'a>] {
    if let Value::Object(object) = ev.force(value) { object.props } else { &[] }
}

pub fn assign<'a>(ev: &Evaluator<'a>, target: Value<'a>, source: Value<'a>, at: Loc<'a>) {
    ev.apply(Value::Global("Object.assign"), &[target, source], at);
}

/// One of these constants, where the list shows them all.
pub fn one_of<'a>(ev: &Evaluator<'a>, list: Value<'a>) -> Option<Value<'a>> {
    let values = match ev.force(list) {
        Value::Object(Object { props, rest: None, .. }) => {
            props.iter().map(|it| it.value).collect()
        }
        Value::List(list) if ev.items(list).iter().all(|it| it.presence == Presence::One) => {
            ev.items(list).iter().map(|it| it.value).collect::<Vec<_>>()
        }
        _ => return None,
    };
    let constant = |it: &Value<'a>| match ev.force(*it) {
        Value::Null => Some(Value::Null),
        other => Some(ev.literal(other.constant()?)),
    };
    let all = values.iter().map(constant).collect::<Option<Vec<_>>>()?;
    (!all.is_empty()).then(|| ev.union(all))
}

/// A field that holds what it was given, and not what the database would make of that. What is not
/// known is taken to fit the column, in any of the forms that a driver takes.
pub fn as_given<'a>(ev: &Evaluator<'a>, column: Value<'a>, given: Value<'a>) -> Value<'a> {
    let fitting = || {
        ev.map_cases(column, &|case| match ev.force(case) {
            Value::Number => ev.union([case, Value::String]),
            Value::Literal(_) => case.widened(),
            _ => case,
        })
    };
    ev.map_cases(given, &|case| match ev.plain(case) {
        Value::Undefined => Value::Never,
        plain if plain.is_open() => fitting(),
        Value::Str(text) if ev.cases(column).iter().any(|it| ev.text(*it) == Some(text)) => column,
        Value::String | Value::Str(_) | Value::Number | Value::Num(_)
            if matches!(ev.non_nullish(column), Value::Date | Value::Boolean) =>
        {
            ev.union([column, case.widened()])
        }
        Value::Null if !ev.may_be_nullish(column) => Value::Never,
        _ => case.widened(),
    })
}

/// How a library's instances keep their fields: in an object under this key.
#[derive(Clone, Copy)]
pub struct Holder(pub &'static str);

impl Holder {
    /// `members` comes from [`prototype`].
    pub fn instance<'a>(
        self,
        ev: &Evaluator<'a>,
        members: Value<'a>,
        data: Value<'a>,
    ) -> Value<'a> {
        row(ev, [Prop::new(PROTOTYPE, members), Prop::new(self.0, data)])
    }

    pub fn data<'a>(self, ev: &Evaluator<'a>, this: Value<'a>) -> Value<'a> {
        // Unknown keys that are assigned to the instance are not taken to be this one.
        ev.field(this, self.0).map_or(Value::UNKNOWN, |it| ev.filter(it, |it| !it.is_open()))
    }

    /// The fields, with what code has assigned to the instance since. `stored` gives what a field
    /// holds after an assignment, and nothing for a key that is no field.
    pub fn fields<'a>(
        self,
        ev: &Evaluator<'a>,
        this: Value<'a>,
        stored: impl Fn(&Prop<'a>) -> Option<Value<'a>>,
    ) -> Props<'a> {
        let mut props = Props::default();
        ev.spread_into(&mut props, self.data(ev, this));
        if let Value::Object(Object { rest: Some(_), .. }) = ev.force(this) {
            for it in props.iter_mut() {
                let assigned = stored(&Prop::new(it.name, Value::UNKNOWN));
                it.value = ev.union([it.value].into_iter().chain(assigned));
            }
        }
        for assigned in
            props_of(ev, this).iter().filter(|it| ![PROTOTYPE, self.0].contains(&it.name))
        {
            let Some(value) = stored(assigned) else { continue };
            match props.get(assigned.name) {
                Some(old) if assigned.optional => old.value = ev.union([old.value, value]),
                _ => props.set(Prop { value, ..*assigned }),
            }
        }
        props
    }
}

pub fn prototype<'a>(
    ev: &Evaluator<'a>,
    member: impl Fn(&Evaluator<'a>, Value<'a>, &'a str, Loc<'a>) -> Option<Value<'a>> + Copy + 'a,
) -> Value<'a> {
    ev.function(move |ev, call| {
        let name = ev.text(call.arg(1));
        name.and_then(|it| member(ev, call.arg(0), it, call.at)).unwrap_or(Value::UNKNOWN)
    })
}

pub fn call_on<'a>(
    ev: &Evaluator<'a>,
    function: Value<'a>,
    this: Value<'a>,
    args: &[Value<'a>],
    at: Loc<'a>,
) -> Value<'a> {
    ev.call_with_this(function, this, &Call::new(ev.alloc_slice(args), at))
}

/// A copy that code may change, in which `convert` has made plain data of each instance.
pub fn copied<'a>(
    ev: &Evaluator<'a>,
    value: Value<'a>,
    convert: &dyn Fn(Value<'a>) -> Value<'a>,
) -> Value<'a> {
    if !matches!(value, Value::Cell(_) | Value::Object(_) | Value::List(_) | Value::Union(_)) {
        return value;
    }
    ev.nested(|| match ev.force(value) {
        Value::Union(cases) => ev.union(cases.iter().map(|it| copied(ev, *it, convert))),
        Value::List(_) => rows(ev, copied(ev, ev.element(value), convert)),
        Value::Object(object) if ev.has_prototype(object) => convert(value),
        Value::Object(object) => {
            let mut props = Props::of(object);
            props.iter_mut().for_each(|it| it.value = copied(ev, it.value, convert));
            ev.cell(props.finish(ev))
        }
        _ => value,
    })
}

/// The values that an object gives, with `rest` for any key.
pub fn given_values<'a>(ev: &Evaluator<'a>, given: Value<'a>) -> &'a Object<'a> {
    let mut props = Props::literal();
    ev.spread_into(&mut props, given);
    props.rest = (props.rest.is_some() || !props.exact).then_some(Value::UNKNOWN);
    props.into_object(ev)
}

/// A row whose fields are its own, and which has the methods of a class.
pub fn of_class<'a>(ev: &Evaluator<'a>, class: Value<'a>, mut fields: Props<'a>) -> Value<'a> {
    fields.set(Prop::new(PROTOTYPE, ev.native(ClassMembers { class, origin: Cell::new(None) })));
    ev.cell(fields.finish(ev))
}

/// The prototype of such a row.
pub struct ClassMembers<'a> {
    pub class: Value<'a>,
    pub origin: Cell<Option<Origin<'a>>>,
}
tid!(ClassMembers<'a>);

/// The data that an instance was made of.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub source: Value<'a>,
    pub options: Value<'a>,
    /// What it held at first.
    pub content: Value<'a>,
}

impl<'a> ClassMembers<'a> {
    pub fn of(ev: &Evaluator<'a>, row: Value<'a>) -> Option<&'a Self> {
        ev.field(row, PROTOTYPE)?.downcast()
    }

    fn member_of(
        &self,
        ev: &Evaluator<'a>,
        this: Value<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let class = self.class;
        let plain = move |ev: &Evaluator<'a>, call: &Call<'a>| {
            let mut props = Props::default();
            ev.spread_into(&mut props, this);
            let data = ev.cell(props.finish(ev));
            // Objection's hook.
            let format = ev.class_method(class, this, "$formatJson", call.at);
            format.map_or(data, |it| ev.apply(it, &[data], call.at))
        };
        if name == "constructor" {
            return Some(class);
        }
        let sent = || {
            let Value::Object(object) = ev.force(this) else { return None };
            let input = object.rest.filter(|it| it.is_tracked() && self.origin.get().is_some())?;
            Some(ev.member(input, name, at))
        };
        ev.class_method(class, this, name, at)
            .or_else(|| (name == "toJSON").then(|| ev.function(plain)))
            .or_else(sent)
    }
}

impl<'a> Native<'a> for ClassMembers<'a> {
    fn call(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        let name = ev.text(call.arg(1));
        name.and_then(|it| self.member_of(ev, call.arg(0), it, call.at)).unwrap_or(Value::UNKNOWN)
    }

    fn type_name(&self) -> Option<&'static str> {
        Some("function")
    }

    fn has_state(&self) -> bool {
        self.origin.get().is_some()
    }
}
