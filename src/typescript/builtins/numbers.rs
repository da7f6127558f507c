//! Numbers and dates that JSON writes as `null`: `NaN`, the infinities and an invalid date.

use better_any::tid;

use crate::typescript::eval::{Call, Evaluator, Filled};
use crate::typescript::native::{Data, Native};
use crate::typescript::value::*;

/// A number that a test has shown not to be zero, so that code may divide by it.
struct NonZero;
tid!(NonZero);

static NON_ZERO: NonZero = NonZero;

impl<'a> Native<'a> for NonZero {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for NonZero {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::Number
    }
}

/// JSON writes one only as the project tells it to.
struct BigInt;
tid!(BigInt);

impl<'a> Native<'a> for BigInt {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for BigInt {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        let Some(to_json @ Value::Function(it)) = ev.big_int_to_json.get() else {
            return Value::PRESENT;
        };
        ev.on_data(|| ev.call_with_this(to_json, Value::Number, &Call::new(&[], it.at())))
    }
}

/// A date made from a text that may be none.
struct UncheckedDate;
tid!(UncheckedDate);

impl<'a> Native<'a> for UncheckedDate {
    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        Some(ev.invoke(Value::Date, name, call))
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for UncheckedDate {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.or_null(Value::Date)
    }

    fn truth(&self) -> Option<bool> {
        Some(true)
    }
}

impl<'a> Evaluator<'a> {
    pub fn big_int(&self) -> Value<'a> {
        Value::Native(&BigInt)
    }

    /// No constant, since code uses it for "no limit", and a loop or a schema must not count up to it.
    pub(super) fn infinity(&self) -> Value<'a> {
        self.union([Value::Number, Value::Num(f64::INFINITY)])
    }

    /// What arithmetic or a conversion gives. A missing operand makes it `NaN`.
    pub(in crate::typescript) fn number_from(&self, operands: &[Value<'a>]) -> Value<'a> {
        let odd = |operand: &Value<'a>| {
            let is_promised = operand.is_tracked() && !self.may_be_nullish(self.plain(*operand));
            self.map_cases(*operand, &|case| match self.force(case) {
                Value::Undefined if !is_promised => Value::Num(f64::NAN),
                number if number.is_non_finite() => number,
                _ => Value::Never,
            })
        };
        self.union([Value::Number].into_iter().chain(operands.iter().map(odd)))
    }

    pub(in crate::typescript) fn quotient(&self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        let is_safe = self.cases(right).into_iter().all(|case| self.is_non_zero(case));
        let by_zero = [f64::NAN, f64::INFINITY].map(Value::Num).into_iter().filter(|_| !is_safe);
        self.union([self.number_from(&[left, right])].into_iter().chain(by_zero))
    }

    fn is_non_zero(&self, value: Value<'a>) -> bool {
        value.downcast::<NonZero>().is_some()
            || value.downcast::<Filled>().is_some()
            || self.number(value).is_some_and(|it| it != 0.0)
    }

    /// A value that a test has found not to be zero.
    pub(in crate::typescript) fn without_zero(&self, value: Value<'a>) -> Value<'a> {
        self.map_cases(value, &|case| match case {
            Value::Number if self.in_handler() => Value::Native(&NON_ZERO),
            other => other,
        })
    }

    pub(super) fn math_function(&self, name: &str, call: &Call<'a>) -> Value<'a> {
        let has_floor = call.args.iter().any(|arg| self.number(*arg).is_some_and(|it| it > 0.0));
        let result = self.number_from(call.args);
        if name == "max" && has_floor { self.without_zero(result) } else { result }
    }

    pub(super) fn new_date(&self, call: &Call<'a>) -> Value<'a> {
        let is_valid = |case| match self.plain(case) {
            Value::Date | Value::Str(_) | Value::Number | Value::Null => true,
            other => other.constant().is_some() && !other.is_non_finite(),
        };
        match call.args {
            [only] if !self.cases(*only).into_iter().all(is_valid) => self.native(UncheckedDate),
            _ => Value::Date,
        }
    }
}
