//! The functions of `Object`.

use crate::typescript::eval::{Call, Evaluator, Mutation, Props, Reach, decided};
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

/// The members of every object.
pub(in crate::typescript) const INHERITED: [&str; 8] = [
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

impl<'a> Evaluator<'a> {
    /// An object's keys or values, as `pick` makes an item of each.
    fn listed(
        &self,
        object: Value<'a>,
        pick: impl Fn(Value<'a>, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let mut props = Props::literal();
        self.spread_into(&mut props, object);
        let Value::Object(object) = props.finish(self) else { return Value::UNKNOWN };
        let presence = |prop: &Prop| if prop.optional { Presence::Optional } else { Presence::One };
        let named = object.props.iter().map(|prop| Item {
            value: pick(Value::Str(prop.name), prop.value),
            presence: presence(prop),
        });
        let rest = object.rest.map(|rest| if rest.is_tracked() { Value::UNKNOWN } else { rest });
        let others = rest.map(|rest| Item::many(pick(Value::String, rest)));
        self.cell(self.list(&named.chain(others).collect::<Vec<_>>()))
    }

    pub(in crate::typescript) fn keys(&self, object: Value<'a>) -> Value<'a> {
        self.listed(object, |key, _| key)
    }

    /// Known only for an object that is written out.
    fn has_own(&self, object: Value<'a>, key: Value<'a>) -> Option<bool> {
        let Value::Object(object @ Object { exact: true, rest: None, .. }) = self.force(object)
        else {
            return None;
        };
        match self.prop(object, self.text(key)?) {
            Some(prop) => (!prop.optional).then_some(true),
            // A request's code may add to an object out of sight.
            None => (!object.props.is_empty()).then_some(false),
        }
    }

    /// `key in object`, for one case of the object.
    pub(in crate::typescript) fn has_member(
        &self,
        object: Value<'a>,
        key: Value<'a>,
    ) -> Option<bool> {
        let (Value::Object(literal), name) = (self.force(object), self.text(key)?) else {
            return None;
        };
        let has = self.has_own(object, key).filter(|_| self.in_handler())?;
        let is_sure = match self.prop(literal, name) {
            // A key that a stand-in has copied may stand for one that is missing.
            Some(prop) => !self.few_cases(prop.value).iter().any(|it| it.is(Value::Undefined)),
            None => !self.has_prototype(literal) && !INHERITED.contains(&name),
        };
        is_sure.then_some(has)
    }

    pub(super) fn object_function(&self, name: &str, call: &Call<'a>) -> Value<'a> {
        let first = call.arg(0);
        match name {
            "keys" => self.keys(first),
            "values" => self.listed(first, |_, value| self.resolve(value)),
            "entries" => self.listed(first, |key, value| self.list_of([key, value])),
            "freeze" | "seal" => first,
            "hasOwn" | "prototype.hasOwnProperty.call" => decided(self.has_own(first, call.arg(1))),
            "is" => Value::Boolean,
            "assign" if let Value::Function(function) = self.force(first) => {
                let mut props = function.members.map_or_else(Props::literal, Props::of);
                call.args.iter().skip(1).for_each(|source| self.spread_into(&mut props, *source));
                Value::Function(
                    self.alloc(Closure { members: Some(props.into_object(self)), ..*function }),
                )
            }
            "assign" | "defineProperty" | "defineProperties" if first.is_opaque() => {
                self.may_set_members(first, call.at);
                first
            }
            "assign"
                if let Value::Native(input) = first
                    && first.is_tracked() =>
            {
                for source in &call.args[1..] {
                    match self.force(*source) {
                        Value::Object(Object { props, exact: true, rest: None, .. }) => {
                            props.iter().for_each(|it| input.set_member(self, it.name, it.value))
                        }
                        _ => self.escape(Value::UNKNOWN, &[first], Reach::empty(), call.at),
                    }
                }
                first
            }
            "assign" => {
                let sources = call.args.get(1..).unwrap_or_default();
                let target = self.changed(first, &|object| {
                    let mut props = Props::of(object);
                    sources.iter().for_each(|source| self.spread_into(&mut props, *source));
                    props
                });
                self.run_setters(target, sources, call.at);
                target
            }
            "fromEntries"
                if let Some(whole) =
                    first.as_tracked().and_then(|it| it.as_object(self, call.at)) =>
            {
                whole
            }
            "fromEntries" => {
                let mut props = Props::literal();
                for item in self.iterate(first) {
                    let [key, value] =
                        [0.0, 1.0].map(|at| self.index(item.value, Value::Num(at), false, call.at));
                    match self.key_text(key) {
                        Some(name) => props.set(Prop {
                            optional: item.presence != Presence::One,
                            ..Prop::new(name, value)
                        }),
                        None => props.add_rest(self, value),
                    }
                }
                self.cell(props.finish(self))
            }
            "defineProperty" | "defineProperties" if self.in_handler() => {
                self.may_have_changed(first, Mutation::Changes);
                self.changed(self.filter(first, |it| matches!(it, Value::Instance(_))), &|state| {
                    let mut props = Props::of(state);
                    match self.key_text(call.arg(1)) {
                        Some(name) => props.set(Prop::optional(name, Value::UNKNOWN)),
                        None => props.add_rest(self, Value::UNKNOWN),
                    }
                    props
                });
                first
            }
            _ => Value::UNKNOWN,
        }
    }
}
