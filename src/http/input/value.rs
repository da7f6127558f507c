//! An input as code holds it. It tells the input of each use.

use better_any::tid;

use super::{ITEM, Input, Listing, MAX_CONSTANTS};
use crate::http::raw_body::RawBody;
use crate::http::trial::Change;
use crate::http::{Exchange, Seen};
use crate::libraries::guard::Part;
use crate::libraries::zod;
use crate::typescript::{
    Call, Data, Evaluator, Item, Loc, Log, Native, Observation, Reach, Stranger, Tracked, Value,
};

/// Far more of one kind than tell anything, so that a loop of casts stays cheap.
const MAX_OBSERVATIONS: usize = 16;

pub struct InputValue<'a> {
    pub input: &'a Input<'a>,
    pub(super) is_there: bool,
}
tid!(InputValue<'a>);

impl<'a> InputValue<'a> {
    /// Another input, of which code knows as much.
    pub(in crate::http) fn like(&self, ev: &Evaluator<'a>, other: &'a Input<'a>) -> Value<'a> {
        other.values(ev)[usize::from(self.is_there)]
    }

    fn is_whole_body(&self) -> bool {
        self.input.part == Part::Body && self.input.parent.is_none()
    }
}

impl<'a> Native<'a> for InputValue<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        self.input.note_use(None);
        Some(self.input.member(ev, name, at))
    }

    fn set_member(&'a self, ev: &Evaluator<'a>, name: &'a str, value: Value<'a>) {
        self.input.replace(ev, name, value);
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        match name {
            "map" | "flatMap" | "filter" | "forEach" | "reduce" | "some" | "every" | "find"
            | "join" | "sort" => Some(ev.invoke(self.iterate(ev), name, call)),
            "trim" | "toLowerCase" | "toUpperCase" | "split" | "startsWith" | "endsWith"
            | "replace" | "match" => {
                self.observe(ev, Observation::UsedAs(Value::String));
                let is_authorization = self.input.is_authorization();
                let start = match ev.force(call.arg(0)) {
                    Value::Regex(regex) => Some(regex.source),
                    text => ev.text(text),
                };
                self.input.prefixes.extend(start.filter(|_| is_authorization));
                Some(match (name, start) {
                    ("trim" | "toLowerCase", _) if is_authorization => Value::Native(self),
                    // Code may go on to compare the first word.
                    ("split", Some(" ")) if is_authorization => {
                        ev.list(&[Item::one(Value::Native(self)), Item::many(Value::String)])
                    }
                    _ => ev.invoke(Value::String, name, call),
                })
            }
            "arrayBuffer" | "stream" | "text" => {
                self.observe(ev, Observation::UsedAs(Value::Bytes));
                None
            }
            "toString" if self.is_whole_body() => Some(ev.native(RawBody(self.input))),
            _ => None,
        }
    }

    fn note_handed(&self) {
        self.input.note_use(None);
        self.input.note_whole_use();
    }

    fn reach(&self) -> Reach {
        match self.input.part {
            _ if self.input.may_prove() => Reach::CREDENTIALS,
            Part::Body | Part::Query if self.input.parent.is_none() => Reach::INPUT,
            _ => Reach::empty(),
        }
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }

    fn as_tracked(&'a self) -> Option<&'a dyn Tracked<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for InputValue<'a> {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        let input = self.input;
        input.note_whole_use();
        let is_nested = |ty| {
            ev.cases(ty).iter().any(|it| matches!(ev.plain(*it), Value::Object(_) | Value::List(_)))
        };
        // A validator may have put a number or the like in the place of the text.
        let is_converted = |ty: Option<Value<'a>>| {
            let is_text = |it| matches!(ev.plain(it).widened(), Value::String | Value::Undefined);
            input.parent.is_some_and(|it| it.types.iter().any(zod::is_shared_data))
                && !ty.is_some_and(|ty| ev.cases(ty).into_iter().all(is_text))
        };
        let view = match (input.part, input.ty(ev)) {
            // A type of one field does not make a caller send it.
            (Part::Body, Some(ty))
                if input.is_field()
                    && input
                        .parent
                        .is_some_and(|it| it.parent.is_none() && it.ty(ev).is_none()) =>
            {
                ev.or_undefined(input.with_replaced(ev, ty))
            }
            (Part::Body, Some(ty)) => input.with_replaced(ev, ty),
            _ if input.parent.is_none() => ev.record(Value::UNKNOWN),
            (Part::Body, None) => Value::UNKNOWN,
            // Whatever a cast claims, a query's values arrive as text.
            (_, Some(ty)) if is_nested(ty) => Value::UNKNOWN,
            (_, ty) if is_converted(ty) => Value::UNKNOWN,
            _ if input.item.get().is_some() || !input.members.is_empty() => Value::UNKNOWN,
            (Part::Query, _) if input.is_tested_for_list() => {
                ev.union([Value::String, ev.array_of(Value::String), Value::Undefined])
            }
            _ => ev.or_undefined(Value::String),
        };
        if self.is_there { ev.non_nullish(view) } else { view }
    }

    fn cases(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        if self.is_there {
            return None;
        }
        let is_null = |case: &Value<'a>| matches!(ev.plain(*case), Value::Null);
        let null = ev.cases(self.view(ev)).iter().any(is_null).then_some(Value::Null);
        Some(ev.union([self.input.values(ev)[1], Value::Undefined].into_iter().chain(null)))
    }

    fn truth(&self) -> Option<bool> {
        self.stranger().map(|_| true)
    }

    fn iterate(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.input.note_whole_use();
        self.input.listing.set(Listing::Iterated);
        ev.array_of(self.input.inner(ev, ITEM, self.input.at.get()))
    }
}

impl<'a> Tracked<'a> for InputValue<'a> {
    fn observe(&'a self, ev: &Evaluator<'a>, observation: Observation<'a>) {
        let input = self.input;
        let add = |log: &Log<'a, Value<'a>>, value: Value<'a>| {
            if log.len() < MAX_OBSERVATIONS
                && !value.is_open()
                && !log.iter().any(|it| it.is(value))
            {
                log.push(value);
            }
        };
        if let Observation::TypeTested | Observation::Compared(_) = observation {
            input.testers.note(input.position.get());
        }
        match observation {
            Observation::Typed(ty, _) => input.note_use(Some(ty)),
            Observation::UsedAs(_) | Observation::Chosen => input.note_use(None),
            _ => {}
        }
        match observation {
            Observation::List(is_list) => input.note_list_test(ev, is_list),
            Observation::Present => input.is_tested.set(true),
            Observation::Nullable => input.is_guarded.set(true),
            Observation::Distinguished => input.is_distinguished.set(true),
            Observation::Demanded => input.is_demanded.set(true),
            Observation::Escaped(escape) => input.escape.set(Some(escape)),
            Observation::Prefixed(start) if input.prefixes.len() < MAX_OBSERVATIONS => {
                input.prefixes.push(start)
            }
            Observation::TypeTested => input.is_type_tested.set(true),
            Observation::Counted => input.listing.update(|it| it.max(Listing::Open)),
            Observation::Coerced => input.is_coerced.set(true),
            Observation::LookedUp(count) => input.most_listed.update(|most| most.max(count)),
            Observation::Compared(constant)
                if input.compared.len() <= MAX_CONSTANTS
                    && !input.compared.iter().any(|it| it.is(constant)) =>
            {
                input.compared.push(constant);
            }
            Observation::Typed(ty, at) if ty.as_parsed().is_some() && input.is_invalid() => {
                ev.throw(Value::Error, at)
            }
            Observation::Typed(ty, _) => {
                if let Some(slot) = input.is_typed.filter(|_| input.types.is_empty()) {
                    ev.write(slot, Value::Bool(true));
                }
                if ty.as_parsed().is_some() {
                    input.excuse_whole_use();
                }
                add(&input.types, ty);
            }
            Observation::UsedAs(kind) => add(&input.used_as, kind),
            Observation::Fallback(_) if input.part == Part::Body => {
                input.is_tested.set(true);
                input.has_fallback.set(true);
            }
            Observation::Default(value) | Observation::Fallback(value) => {
                add(&input.defaults, value)
            }
            _ => {}
        }
    }

    fn any_member(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> Option<Value<'a>> {
        (self.input.parent.is_none() && self.input.may_prove()).then(|| self.input.any_text(ev, at))
    }

    fn is_invalid(&self) -> bool {
        self.input.is_invalid()
    }

    fn stranger(&self) -> Option<Stranger> {
        let Some(Change::Strange(stranger)) = self.input.change() else { return None };
        Some(stranger)
    }

    fn as_json(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Option<Value<'a>> {
        let exchange = Exchange::current(ev).filter(|_| self.input.part == Part::Body)?;
        exchange.note(if self.is_whole_body() { Seen::BODY_REPARSED } else { Seen::FIELD_PARSED });
        self.is_whole_body().then(|| self.input.parsed(ev, at))
    }
}
