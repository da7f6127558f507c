//! Unary and binary operators, and what can be told of a value's truth.

use better_any::tid;
use smallvec::SmallVec;

use super::branches::Arm;
use super::forks::Way;
use super::{Evaluator, Props, Scope};
use crate::typescript::native::{Data, Native, Observation, Stranger};
use crate::typescript::syntax::{BinaryOp, Expr, UnaryOp};
use crate::typescript::value::*;

/// A longer text is only a string.
const MAX_TEXT: usize = 1 << 16;

/// The truth of one case of a value, trusting its type.
pub(super) fn case_truth(case: Value) -> Option<bool> {
    match case.constant().unwrap_or(case) {
        Value::Undefined | Value::Null => Some(false),
        Value::Bool(flag) => Some(flag),
        Value::Num(number) => Some(number != 0.0 && !number.is_nan()),
        Value::Str(text) => Some(!text.is_empty()),
        Value::Boolean | Value::Number | Value::String => None,
        Value::Unknown(_) | Value::Any | Value::Native(_) | Value::Never | Value::Error => None,
        _ => Some(true),
    }
}

/// What `typeof` gives for one case.
pub(super) fn case_type(case: Value) -> Option<&'static str> {
    match case.widened() {
        Value::Undefined => Some("undefined"),
        Value::Boolean => Some("boolean"),
        Value::Number | Value::Num(_) => Some("number"),
        Value::String => Some("string"),
        Value::Function(_) | Value::Class(_) => Some("function"),
        Value::Native(it) => it.type_name(),
        Value::Null
        | Value::Object(_)
        | Value::List(_)
        | Value::Date
        | Value::Instance(_)
        | Value::Regex(_) => Some("object"),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// Whether a value is truthy, where the code shows it. A declared type may lie, so it does not
    /// decide.
    pub fn truth(&self, value: Value<'a>) -> Option<bool> {
        match self.resolve(value) {
            Value::Union(cases) => {
                self.deeper(|| agreed(cases.iter().map(|case| self.truth(*case))))?
            }
            Value::Native(native) => native.as_data().map_or(Some(true), |data| data.truth()),
            Value::Instance(_) if self.is_starting() && !self.in_handler() => Some(true),
            Value::Instance(instance) if instance.is_constructed.get() => Some(true),
            Value::Named(_)
            | Value::Object(_)
            | Value::List(_)
            | Value::Date
            | Value::Instance(_)
            | Value::Literal(_) => None,
            case => case_truth(case),
        }
    }

    pub fn may_be_nullish(&self, value: Value<'a>) -> bool {
        self.few_cases(value)
            .into_iter()
            .any(|case| self.force(case).is_nullish() || case.is_open())
    }

    pub fn observe(&self, value: Value<'a>, observation: Observation<'a>) {
        match value {
            _ if let Some(tracked) = value.as_tracked() => tracked.observe(self, observation),
            Value::Union(cases) => cases.iter().for_each(|case| self.observe(*case, observation)),
            _ => {}
        }
    }

    /// A constant as a property's name.
    #[inline(always)]
    pub fn key_text(&self, value: Value<'a>) -> Option<&'a str> {
        if let Value::Str(text) = value { Some(text) } else { self.converted_key(value) }
    }

    fn converted_key(&self, value: Value<'a>) -> Option<&'a str> {
        match self.force(value).constant()? {
            Value::Str(text) => Some(text),
            Value::Num(number) => {
                Some(bumpalo::format!(in self.arena, "{}", number).into_bump_str())
            }
            Value::Bool(flag) => Some(if flag { "true" } else { "false" }),
            _ => None,
        }
    }

    pub(in crate::typescript) fn concatenate(&self, parts: &[Value<'a>]) -> Value<'a> {
        // Forcing a declared type only to learn that it is no constant would parse its files.
        let is_data = |part: &Value| matches!(part, Value::Lazy(_)) && self.in_handler();
        let text = |part: &Value<'a>| if is_data(part) { None } else { self.key_text(*part) };
        match parts.iter().map(text).collect::<Option<SmallVec<[_; 8]>>>() {
            Some(texts) if texts.iter().map(|text| text.len()).sum::<usize>() <= MAX_TEXT => {
                Value::Str(self.alloc_joined(&texts))
            }
            _ => self.sketch(parts),
        }
    }

    pub(super) fn unary(
        &self,
        op: UnaryOp,
        operand: &'a Expr<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        if let (UnaryOp::Delete, Expr::Member(member)) = (op, operand) {
            let key = self.key_text(self.expr(&member.key, scope));
            let target = self.expr(&member.object, scope);
            self.change_object(&member.object, target, scope, &|it| Props::without(it, key));
            if let (Value::Native(input), Some(name)) = (target, key)
                && target.as_data().is_some()
            {
                input.set_member(self, name, Value::Undefined);
            }
            // An instance has the fields of its class, unless its state says otherwise.
            let instances = self.filter(target, |it| matches!(it, Value::Instance(_)));
            self.changed(instances, &|state| {
                let mut props = Props::of(state);
                match key {
                    Some(name) => props.set(Prop::new(name, Value::Undefined)),
                    None => props.add_rest(self, Value::Undefined),
                }
                props
            });
            return Value::Boolean;
        }
        if op == UnaryOp::Bang {
            return decided(self.test(operand, scope).map(|truth| !truth));
        }
        let value = self.expr(operand, scope);
        match (op, value) {
            (UnaryOp::Void, _) => Value::Undefined,
            (UnaryOp::Delete, _) => Value::Boolean,
            (UnaryOp::TypeOf, _) => {
                let of_case = |case| match self.is_stranger(case, Stranger::Type) {
                    true => Some(Value::Str("symbol")),
                    false => case_type(self.force(case)).map(Value::Str),
                };
                let types: Option<SmallVec<[_; 4]>> =
                    self.few_cases(value).into_iter().map(of_case).collect();
                types.filter(|it| !it.is_empty()).map_or(Value::String, |it| self.union(it))
            }
            (UnaryOp::Minus, Value::Num(number)) => Value::Num(-number),
            _ => {
                self.observe(value, Observation::UsedAs(Value::Number));
                self.number_from(&[value])
            }
        }
    }

    pub(super) fn binary(
        &self,
        op: BinaryOp,
        operands: &'a [Expr<'a>; 2],
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        use BinaryOp::*;
        if matches!(op, LogicalAnd | LogicalOr | NullishCoalescing) {
            return self.logical(op, operands, scope);
        }
        let (left, right) = (self.expr(&operands[0], scope), self.expr(&operands[1], scope));
        let (left, right) = (self.resolve(left), self.resolve(right));
        if matches!(op, EqEq | EqEqEq | NotEq | NotEqEq) {
            self.note_prefix(operands, left, right);
        }
        if matches!(op, EqEq | EqEqEq | NotEq | NotEqEq)
            && self.misses_secret(operands, left, right)
        {
            return Value::Bool(matches!(op, NotEq | NotEqEq));
        }
        // Such a length decides `> 0`, `=== 0` and `>= 1`, and no other comparison.
        let counted = |value: Value<'a>, other: Value<'a>| match (value.downcast::<Filled>(), other)
        {
            (Some(_), Value::Num(0.0)) => Value::Num(1.0),
            (Some(_), Value::Num(1.0)) if matches!(op, Lt | GtEq) => Value::Num(1.0),
            _ => value,
        };
        match (op, counted(left, right), right) {
            (EqEq | EqEqEq, left, _) => decided(self.equal(left, right, op == EqEqEq)),
            (NotEq | NotEqEq, left, _) => {
                decided(self.equal(left, right, op == NotEqEq).map(|same| !same))
            }
            (Add, Value::Num(a), Value::Num(b)) => Value::Num(a + b),
            (Sub, Value::Num(a), Value::Num(b)) => Value::Num(a - b),
            (Mul, Value::Num(a), Value::Num(b)) => Value::Num(a * b),
            (Div, Value::Num(a), Value::Num(b)) => Value::Num(a / b),
            (Mod, Value::Num(a), Value::Num(b)) => Value::Num(a % b),
            (Exp, Value::Num(a), Value::Num(b)) => Value::Num(a.powf(b)),
            (Lt, Value::Num(a), Value::Num(b)) | (Gt, Value::Num(b), Value::Num(a)) => {
                Value::Bool(a < b)
            }
            (LtEq, Value::Num(a), Value::Num(b)) | (GtEq, Value::Num(b), Value::Num(a)) => {
                Value::Bool(a <= b)
            }
            (Add, ..) => self.sum(left, right),
            (InstanceOf, ..) => decided(self.is_instance(left, right)),
            (In, _, Value::Cell(_) | Value::Union(_))
                if self
                    .few_cases(right)
                    .iter()
                    .all(|it| self.has_member(*it, left) == Some(true)) =>
            {
                Value::Bool(true)
            }
            (Lt | LtEq | Gt | GtEq | In, ..) => Value::Boolean,
            (Div | Mod, ..) => self.quotient(left, right),
            (Sub | Mul | Exp, ..) => self.number_from(&[left, right]),
            _ => Value::Number,
        }
    }

    /// A missing value equals no text. A setting that code compares with is taken to be set.
    fn misses_secret(&self, operands: &[Expr<'a>; 2], left: Value<'a>, right: Value<'a>) -> bool {
        let never_equal = |missing: Value<'a>, other: Value<'a>| {
            let is_text = |it: &Value<'a>| self.force(*it).widened().is(Value::String);
            let is_other_nothing = |it: &Value<'a>| it.is_nullish() && !it.is(missing);
            match missing {
                Value::Undefined | Value::Str("") if self.setting_name(other).is_some() => true,
                Value::Undefined | Value::Null => {
                    let cases = self.few_cases(other);
                    cases.iter().any(is_text)
                        && cases.iter().all(|it| is_text(it) || is_other_nothing(it))
                }
                _ => false,
            }
        };
        !operands.iter().any(|it| matches!(it, Expr::Undefined | Expr::Null | Expr::Str(_)))
            && (never_equal(left, right) || never_equal(right, left))
    }

    /// ``header === `Bearer ${key}` `` shows how the header starts.
    fn note_prefix(&self, operands: &[Expr<'a>; 2], left: Value<'a>, right: Value<'a>) {
        for (text, other) in operands.iter().zip([right, left]) {
            if let Expr::Template([Expr::Str(start), ..])
            | Expr::Binary(BinaryOp::Add, [Expr::Str(start), _]) = text
            {
                self.observe(other, Observation::Prefixed(start));
            }
        }
    }

    /// The request's body, where a value is made of its chunks.
    pub(in crate::typescript) fn stream_in(&self, value: Value<'a>) -> Option<Value<'a>> {
        match value {
            Value::Union(cases) => cases.iter().find_map(|it| self.stream_in(*it)),
            Value::Cell(slot) if let Value::List(list) = slot.get() => self
                .items(list)
                .iter()
                .map(|it| it.value)
                .find(|it| it.as_tracked().is_some_and(|it| it.is_stream())),
            _ => value.as_tracked()?.is_stream().then_some(value),
        }
    }

    pub(in crate::typescript) fn is_stranger(&self, value: Value<'a>, kind: Stranger) -> bool {
        value.as_tracked().and_then(|it| it.stranger()).is_some_and(|it| it >= kind)
    }

    fn sum(&self, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        if let Some(stream) = self.stream_in(right) {
            return stream;
        }
        let kind = |value| {
            let cases = self.few_cases(self.non_nullish(self.plain(value)));
            agreed(cases.into_iter().map(|case| match self.plain(case) {
                Value::Error | Value::Object(_) | Value::List(_) => Some("string"),
                other => case_type(other),
            }))
        };
        match (kind(left), kind(right)) {
            (Some("string"), _) | (_, Some("string")) => self.concatenate(&[left, right]),
            (Some("number"), Some("number")) => self.number_from(&[left, right]),
            _ => self.union([self.number_from(&[left, right]), Value::String]),
        }
    }

    pub(in crate::typescript) fn equal(
        &self,
        left: Value<'a>,
        right: Value<'a>,
        strict: bool,
    ) -> Option<bool> {
        let is_constant = |value| matches!(value, Value::Bool(_) | Value::Num(_) | Value::Str(_));
        match (left, right) {
            _ if left.is_nullish() && right.is_nullish() => Some(!strict || left.is(right)),
            (Value::Union(cases), other) | (other, Value::Union(cases))
                if is_constant(other) && cases.iter().all(|it| is_constant(*it)) =>
            {
                agreed(cases.iter().map(|case| self.equal(*case, other, strict)))
            }
            (nothing, other) | (other, nothing) if nothing.is_nullish() => {
                (is_constant(other) || self.truth(other) == Some(true)).then_some(false)
            }
            (constant, other) | (other, constant)
                if is_constant(constant) && !is_constant(other) =>
            {
                self.observe(other, Observation::Compared(constant));
                self.is_stranger(other, Stranger::Value).then_some(false)
            }
            _ if is_constant(left) && is_constant(right) => {
                (strict || left.widened().is(right.widened())).then_some(left.is(right))
            }
            _ => None,
        }
    }

    /// Whether it is a member of the global object, or of a constant that names that.
    fn is_kept_globally(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) -> bool {
        let uncast = |mut expr: &'a Expr<'a>| {
            while let Expr::Cast((inner, _)) = expr {
                expr = inner;
            }
            expr
        };
        let is_global = |expr| matches!(uncast(expr), Expr::Name("globalThis" | "global", _));
        let Expr::Member(member) = uncast(expr) else { return false };
        is_global(&member.object)
            || matches!(uncast(&member.object), Expr::Name(name, _)
                if scope.module.body.bindings.get(name).and_then(|it| it.init.as_ref()).is_some_and(is_global))
    }

    fn logical(
        &self,
        op: BinaryOp,
        [first, second]: &'a [Expr<'a>; 2],
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        // `globalThis.db ?? connect()` keeps one client across reloads, which was made the same way.
        if op != BinaryOp::LogicalAnd && self.is_kept_globally(first, scope) {
            let made = self.fork(|| Value::Never, || self.expr(second, scope));
            if self.few_cases(made).iter().any(|case| self.force(*case).is_opaque()) {
                return made;
            }
        }
        let left = self.expr(first, scope);
        let goes_on = op == BinaryOp::LogicalAnd;
        let stays = |case: Value| match op {
            BinaryOp::NullishCoalescing => !case.is_nullish(),
            _ => case_truth(case) != Some(goes_on),
        };
        let is_settled = |case: Value<'a>| match (op, self.force(case)) {
            (_, Value::Native(_)) if self.truth(case).is_some() => !goes_on,
            (BinaryOp::NullishCoalescing, Value::Native(_)) => !case.is_tracked(),
            (BinaryOp::NullishCoalescing, content) => !content.is_nullish() && !content.is_open(),
            (_, content) => case_truth(content) == Some(!goes_on),
        };
        if self.few_cases(left).into_iter().all(is_settled) && !matches!(left, Value::Never) {
            return left;
        }
        let kept = match self.truth(left) {
            Some(true) if goes_on => Value::Never,
            _ => self.map_cases(left, &|case| match self.force(case) {
                Value::Boolean if op != BinaryOp::NullishCoalescing => Value::Bool(!goes_on),
                Value::String if goes_on => Value::Str(""),
                content if stays(content) => case,
                _ => Value::Never,
            }),
        };
        if matches!(kept, Value::Never) {
            return self.expr(second, scope);
        }
        let either = self.fork_by_test(
            || {
                Way::from(match op {
                    BinaryOp::LogicalAnd => kept,
                    BinaryOp::LogicalOr => self.without_zero(self.surely_there(kept)),
                    _ => self.surely_there(kept),
                })
            },
            || {
                let right = match op {
                    BinaryOp::NullishCoalescing => self.expr(second, scope).into(),
                    _ => self.assuming(Arm::of(second), first, goes_on, scope, || {
                        self.expr(second, scope)
                    }),
                };
                if !goes_on {
                    self.observe(left, Observation::Fallback(right.result));
                    self.watcher.inspect(|it| it.fallback(self, left, right.result));
                }
                right
            },
        );
        if goes_on { either } else { self.keep_setting(left, either) }
    }
}

/// The length of a list that has an item, such as one of problems.
pub(in crate::typescript) struct Filled;
tid!(Filled);

impl<'a> Native<'a> for Filled {
    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for Filled {
    fn view(&'a self, _: &Evaluator<'a>) -> Value<'a> {
        Value::Number
    }

    fn truth(&self) -> Option<bool> {
        Some(true)
    }
}

pub(in crate::typescript) fn decided<'a>(truth: Option<bool>) -> Value<'a> {
    truth.map_or(Value::Boolean, Value::Bool)
}

/// The answer that every case gives.
pub(in crate::typescript) fn agreed<T: PartialEq>(
    mut answers: impl Iterator<Item = Option<T>>,
) -> Option<T> {
    let first = answers.next()??;
    answers.all(|answer| answer.as_ref() == Some(&first)).then_some(first)
}
