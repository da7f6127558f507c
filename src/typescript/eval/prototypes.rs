//! Objects that a library has made, and whose other members it answers for: a row with its methods.
//!
//! Such an object is an ordinary cell, so paths, copies and escapes treat it as any other. One
//! hidden prop holds a function, which gets the object and a name and gives that member.

use super::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// No code can write this key.
pub const PROTOTYPE: &str = "#prototype";

impl<'a> Evaluator<'a> {
    pub fn has_prototype(&self, object: &'a Object<'a>) -> bool {
        self.prop(object, PROTOTYPE).is_some()
    }

    /// A member that the object does not have itself.
    pub(super) fn inherited(&self, this: Value<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        let Value::Object(object) = self.force(this) else { return Value::UNKNOWN };
        match self.prop(object, PROTOTYPE) {
            Some(&Prop { value: members @ Value::Native(_), optional: false, .. }) => {
                self.apply(members, &[this, Value::Str(name)], at)
            }
            _ => Value::UNKNOWN,
        }
    }

    /// What JSON makes of it.
    pub(in crate::typescript) fn inherited_json(
        &self,
        object: &'a Object<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        self.on_data(|| {
            let this = self.cell(Value::Object(object));
            match self.invoke(this, "toJSON", &super::Call::new(&[], at)) {
                json if json.is_open() || json.is(this) => self.record(Value::UNKNOWN),
                json => json,
            }
        })
    }
}
