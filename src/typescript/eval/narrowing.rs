//! What a test shows about the variables in it.

use super::branches::may_hold_input;
use super::operators::{case_truth, case_type};
use super::recall::Event;
use super::{Evaluator, Props, Scope};
use crate::typescript::native::Observation;
use crate::typescript::syntax::{Argument, BinaryOp, Expr, Member, Presence, Stmt, UnaryOp};
use crate::typescript::value::*;

/// What a member of an unknown value is, for as long as the branch of a test runs.
pub struct Fact<'a> {
    place: Place<'a>,
    value: Value<'a>,
}

/// A variable's slot and value, and the name of a member.
type Place<'a> = (usize, Identity<'a>, &'a str);

fn place_of<'a>(member: &Member<'a>, scope: &'a Scope<'a>) -> Option<Place<'a>> {
    let (Expr::Name(variable, _), Expr::Str(name)) = (member.object, member.key) else {
        return None;
    };
    scope.variable(variable).map(|slot| (address(slot), slot.get().identity(), name))
}

/// Whether a test such as `isNaN(x)` with this outcome rules out NaN.
fn proves_number(callee: &Expr, holds: bool) -> bool {
    let (Expr::Name(name, _) | Expr::Member(Member { key: Expr::Str(name), .. })) = callee else {
        return false;
    };
    let is_test = matches!(*name, "isNaN" | "isFinite" | "isInteger" | "isSafeInteger");
    is_test && holds != (*name == "isNaN")
}

impl<'a> Evaluator<'a> {
    pub(super) fn known_from_test(
        &self,
        member: &'a Member<'a>,
        scope: &'a Scope<'a>,
    ) -> Option<Value<'a>> {
        let facts = self.request.facts.borrow();
        let place = facts.first().and_then(|_| place_of(member, scope))?;
        let position = facts.iter().rposition(|fact| fact.place == place)?;
        self.spoil(|it| it.facts > position);
        Some(facts[position].value)
    }

    pub(super) fn forget_facts(&self) {
        self.note_event(Event::ForgotFacts);
        self.request.facts.borrow_mut().iter_mut().for_each(|fact| fact.value = Value::UNKNOWN);
    }

    pub(super) fn may_be_anything(&self, value: Value<'a>) -> bool {
        self.force(self.non_nullish(value)).is_open()
    }

    pub(super) fn assume(&self, test: &'a Expr<'a>, holds: bool, scope: &'a Scope<'a>) {
        self.deeper(|| match *test {
            Expr::Unary(UnaryOp::Bang, inner) => self.assume(inner, !holds, scope),
            Expr::Binary(BinaryOp::LogicalAnd, both) if holds => {
                both.iter().for_each(|it| self.assume(it, true, scope))
            }
            Expr::Binary(BinaryOp::LogicalOr, both) if !holds => {
                both.iter().for_each(|it| self.assume(it, false, scope))
            }
            Expr::Binary(
                op @ (BinaryOp::EqEq | BinaryOp::EqEqEq | BinaryOp::NotEq | BinaryOp::NotEqEq),
                [left, right],
            ) => {
                let equal = holds == matches!(op, BinaryOp::EqEq | BinaryOp::EqEqEq);
                self.assume_equal(
                    left,
                    right,
                    equal,
                    matches!(op, BinaryOp::EqEqEq | BinaryOp::NotEqEq),
                    scope,
                );
            }
            Expr::Binary(op @ (BinaryOp::Gt | BinaryOp::LtEq), [left, Expr::Num(0.0)])
                if holds == (op == BinaryOp::Gt) =>
            {
                self.assume_non_zero(left, scope)
            }
            Expr::Binary(BinaryOp::InstanceOf, [left, right]) if is_reference(right) => {
                let class = self.force(self.expr(right, scope));
                let is_file = holds && matches!(class, Value::Global("File" | "Blob"));
                if is_file {
                    self.note_type_test(left, scope);
                }
                self.narrow(left, scope, is_file.then_some(Value::Bytes), &|case| {
                    self.is_case_of(case, class) != Some(!holds)
                        && !(holds && self.may_lack_message(case))
                })
            }
            // Code out of sight may add a key, so its lack only tells one of several outcomes from the others.
            Expr::Binary(BinaryOp::In, [Expr::Str(key), object]) if is_reference(object) => {
                let has = |case| self.has_member(case, Value::Str(key));
                if self
                    .few_cases(self.expr(object, scope))
                    .into_iter()
                    .any(|it| has(it) == Some(true))
                {
                    self.narrow(object, scope, None, &|case| has(case) != Some(!holds))
                }
            }
            Expr::Call(call) => match (&call.callee, call.args) {
                (
                    Expr::Member(Member { key: Expr::Str("isArray"), .. }),
                    [Argument { value, .. }],
                ) => {
                    let is_list = |case| matches!(case, Value::List(_));
                    let used_as = holds.then(|| self.array_of(Value::UNKNOWN));
                    let tested = self.read_again(value, scope);
                    self.observe(tested, Observation::TypeTested);
                    self.narrow(value, scope, used_as, &|case| {
                        case_type(case).is_none() || is_list(case) == holds
                    });
                    self.observe(tested, Observation::List(holds));
                }
                (
                    Expr::Member(Member { object, key: Expr::Str("includes" | "has"), .. }),
                    [Argument { value, .. }],
                ) if holds && is_reference(value) && self.holds_only_texts(object, scope) => {
                    self.note_type_test(value, scope);
                    self.narrow(value, scope, Some(Value::String), &|case| !case.is_nullish())
                }
                (callee, [Argument { value, .. }]) if proves_number(callee, holds) => {
                    let is_ruled_out = |it: f64| it.is_nan() || (holds && it.is_infinite());
                    let may_be = |case| !matches!(case, Value::Num(it) if is_ruled_out(it));
                    self.narrow(value, scope, None, &may_be)
                }
                (Expr::Member(method), _) if holds => self.assume_present(&method.object, scope),
                _ => {}
            },
            _ if holds => {
                let is_truthy = |case| case_truth(case) != Some(false);
                let value = self.narrowed(test, scope, Some(Value::UNKNOWN), &is_truthy);
                if let Expr::Member(member) = test {
                    self.assume_present(&member.object, scope);
                }
                if let Some([before, after]) = value {
                    self.observe(before, Observation::Nullable);
                    self.refine(test, scope, before, self.without_zero(after));
                }
                self.assume_filled(test, scope);
            }
            _ => {
                let is_falsy = |case| case_truth(case) != Some(true);
                if let Some([before, after]) = self.narrowed(test, scope, None, &is_falsy) {
                    self.observe(before, Observation::Nullable);
                    self.refine(test, scope, before, after);
                }
            }
        });
    }

    fn note_type_test(&self, reference: &'a Expr<'a>, scope: &'a Scope<'a>) {
        self.observe(self.read_again(reference, scope), Observation::TypeTested);
    }

    fn read_again(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if is_reference(expr) { self.expr(expr, scope) } else { Value::UNKNOWN }
    }

    fn assume_present(&self, reference: &'a Expr<'a>, scope: &'a Scope<'a>) {
        self.narrow(reference, scope, Some(Value::UNKNOWN), &|case| !case.is_nullish());
    }

    fn holds_only_texts(&self, list: &'a Expr<'a>, scope: &'a Scope<'a>) -> bool {
        (is_reference(list) || matches!(list, Expr::Array(_))) && {
            let list = self.expr(list, scope);
            let items =
                matches!(list, Value::Cell(_) | Value::Collection(_)).then(|| self.iterate(list));
            items.is_some_and(|items| {
                !items.is_empty() && items.iter().all(|item| matches!(item.value, Value::Str(_)))
            })
        }
    }

    /// Code may divide by such a number.
    fn assume_non_zero(&self, number: &'a Expr<'a>, scope: &'a Scope<'a>) {
        if is_reference(number) {
            let before = self.expr(number, scope);
            self.refine(number, scope, before, self.without_zero(before));
        }
        self.assume_filled(number, scope);
    }

    /// A list whose `length` is not zero has a first item.
    fn assume_filled(&self, number: &'a Expr<'a>, scope: &'a Scope<'a>) {
        if let Expr::Member(Member { object, key: Expr::Str("length"), .. }) = number
            && is_reference(object)
            && let Value::Cell(slot) = self.expr(object, scope)
            && let Value::List(list) = slot.get()
            && let &[any @ Item { presence: Presence::Many, .. }] = self.items(list)
        {
            self.rewrite(slot, self.list(&[Item::one(any.value), any]));
        }
    }

    fn assume_equal(
        &self,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
        equal: bool,
        strict: bool,
        scope: &'a Scope<'a>,
    ) {
        match (left, *right) {
            (Expr::Unary(UnaryOp::TypeOf, reference), _)
                if (matches!(right, Expr::Str(_)) || is_reference(right))
                    && let Value::Str(name) = self.expr(right, scope) =>
            {
                let used_as = match (name, equal) {
                    ("string", true) => Some(Value::String),
                    ("number", true) => Some(Value::Number),
                    ("boolean", true) => Some(Value::Boolean),
                    ("object", true) => Some(self.record(Value::UNKNOWN)),
                    ("undefined", false) => Some(Value::UNKNOWN),
                    _ => None,
                };
                if name != "undefined" {
                    self.note_type_test(reference, scope);
                }
                self.narrow(reference, scope, used_as, &|case| {
                    case_type(case).is_none_or(|it| (it == name) == equal)
                });
            }
            (_, Expr::Undefined | Expr::Null) => {
                let other =
                    if matches!(right, Expr::Null) { Value::Null } else { Value::Undefined };
                let is_present = !equal && (!strict || other.is(Value::Undefined));
                let is_same =
                    |case: Value<'a>| if strict { case.is(other) } else { case.is_nullish() };
                let keep = |case| is_same(case) == equal || case_type(case).is_none();
                let used_as = is_present.then_some(Value::UNKNOWN);
                if let Some([before, after]) = self.narrowed(left, scope, used_as, &keep) {
                    self.observe(
                        before,
                        if strict { Observation::Distinguished } else { Observation::Nullable },
                    );
                    self.refine(left, scope, before, after);
                }
            }
            (_, Expr::Num(0.0)) if !equal => self.assume_non_zero(left, scope),
            (_, Expr::Str(_) | Expr::Bool(_) | Expr::Num(_)) if equal => {
                let constant = self.expr(right, scope);
                let differs =
                    |case: Value<'a>| strict && case.constant().is_some_and(|it| !it.is(constant));
                // Code asks any field whether it is blank.
                let kind = if constant.is(Value::Str(""))
                    && may_hold_input(self.read_again(left, scope), 0)
                {
                    Value::UNKNOWN
                } else {
                    constant.widened()
                };
                self.note_type_test(left, scope);
                self.narrow(left, scope, Some(kind), &|case| !case.is_nullish() && !differs(case));
            }
            (_, Expr::Str(_) | Expr::Bool(_) | Expr::Num(_)) if strict => {
                let constant = self.expr(right, scope);
                self.narrow(left, scope, None, &|case| {
                    !case.constant().is_some_and(|it| it.is(constant))
                });
            }
            _ => {}
        }
    }

    /// Keeps the cases of a variable or its member that pass. With `used_as`, the test also shows
    /// that the value is there, and perhaps of what type.
    fn narrow(
        &self,
        reference: &'a Expr<'a>,
        scope: &'a Scope<'a>,
        used_as: Option<Value<'a>>,
        keep: &dyn Fn(Value<'a>) -> bool,
    ) {
        if let Some([before, after]) = self.narrowed(reference, scope, used_as, keep) {
            self.refine(reference, scope, before, after);
        }
    }

    /// What it holds, and what [`narrow`](Self::narrow) leaves of that.
    fn narrowed(
        &self,
        reference: &'a Expr<'a>,
        scope: &'a Scope<'a>,
        used_as: Option<Value<'a>>,
        keep: &dyn Fn(Value<'a>) -> bool,
    ) -> Option<[Value<'a>; 2]> {
        is_reference(reference).then_some(())?;
        self.narrow_holder(reference, scope, keep);
        let before = self.expr(reference, scope);
        let after = self.filter(before, keep);
        if let Some(kind) = used_as
            && may_hold_input(after, 0)
            && let Value::Native(_) = self.non_nullish(after)
        {
            self.observe(after, Observation::Present);
            if self.request.is_demanding.get() {
                self.observe(after, Observation::Demanded);
            }
            self.observe(after, Observation::UsedAs(kind));
        }
        let after = match (after, used_as) {
            (_, Some(kind)) if !kind.is_open() && self.may_be_anything(after) => kind,
            (_, Some(_)) => self.surely_there(after),
            _ => after,
        };
        Some([before, self.keep_setting(before, after)])
    }

    /// A test of `outcome.ok` also tells which of several literals `outcome` is.
    fn narrow_holder(
        &self,
        reference: &'a Expr<'a>,
        scope: &'a Scope<'a>,
        keep: &dyn Fn(Value<'a>) -> bool,
    ) {
        if let Expr::Member(Member {
            object: Expr::Name(name, _), key: Expr::Str(key), pos, ..
        }) = reference
            && let Some(slot) = scope.variable(name)
            && let Value::Union(cases) = slot.get()
        {
            let may_pass = |case: &Value<'a>| match *case {
                Value::Cell(it)
                    if matches!(it.get(), Value::Object(Object { exact: true, .. })) =>
                {
                    let member = self.member(*case, key, scope.at(*pos));
                    !matches!(self.filter(member, keep), Value::Never)
                }
                _ => true,
            };
            let kept = self.union(cases.iter().copied().filter(may_pass));
            if !matches!(kept, Value::Never) && cases.iter().any(|it| !may_pass(it)) {
                self.rewrite(slot, kept);
            }
        }
    }

    /// What follows `if (typeof row.id !== "string") return` knows the type, as an `else` would.
    pub(super) fn assume_passed(&self, statement: &'a Stmt<'a>, scope: &'a Scope<'a>) {
        if let Stmt::If((test, then, Stmt::Empty)) = statement
            && leaves(then)
            && asks_for_type(test)
            && !self.has_ended()
        {
            self.assume(test, false, scope);
        }
    }

    /// From here on, a variable or its member holds `after`.
    fn refine(
        &self,
        reference: &'a Expr<'a>,
        scope: &'a Scope<'a>,
        before: Value<'a>,
        after: Value<'a>,
    ) {
        if after.is(before) || matches!(after, Value::Never) {
            return;
        }
        match reference {
            Expr::Name(name, _) => {
                scope.variable(name).into_iter().for_each(|slot| self.rewrite(slot, after))
            }
            Expr::Member(member @ Member { object, key: Expr::Str(name), .. }) => {
                let fact = place_of(member, scope).map(|place| Fact { place, value: after });
                self.request.facts.borrow_mut().extend(fact);
                // Shared shapes keep their names, so only literals are narrowed.
                if let Value::Cell(slot) = self.expr(object, scope)
                    && let Value::Object(object @ Object { exact: true, .. }) = slot.get()
                    && self.prop(object, name).is_some_and(|prop| !prop.optional)
                {
                    let mut props = Props::of(object);
                    props.set(Prop::new(name, after));
                    self.rewrite(slot, props.finish(self));
                }
            }
            _ => {}
        }
    }
}

/// A variable or a chain of its members, which can be read again with no effect.
pub(super) fn is_reference(mut expr: &Expr) -> bool {
    loop {
        expr = match expr {
            Expr::Name(..) => return true,
            Expr::Member(Member {
                object,
                key: Expr::Str(_) | Expr::Name(..) | Expr::Num(_),
                ..
            }) => object,
            Expr::Cast((inner, _)) => inner,
            Expr::NonNull(inner) => inner,
            _ => return false,
        };
    }
}

pub(super) fn leaves(statement: &Stmt) -> bool {
    match statement {
        Stmt::Block(block) => block.statements.last().is_some_and(leaves),
        other => matches!(other, Stmt::Return(_) | Stmt::Throw(..) | Stmt::Break | Stmt::Continue),
    }
}

fn asks_for_type(test: &Expr) -> bool {
    match test {
        Expr::Unary(UnaryOp::TypeOf, of) => matches!(of, Expr::Member(_)),
        Expr::Unary(_, inner) => asks_for_type(inner),
        Expr::Binary(_, [left, right]) => asks_for_type(right) || asks_for_type(left),
        _ => false,
    }
}
