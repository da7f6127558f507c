//! Keeps the parts of an outcome together, as in `send(found.status, found.body)`.

use super::declared::Step;
use super::narrowing::leaves;
use super::{Evaluator, Scope};
use crate::typescript::syntax::{self, Entry, Expr, Member, Pattern, Stmt};
use crate::typescript::value::*;

/// The member by which the cases of an outcome usually differ.
const TAGS: [&str; 2] = ["status", "statusCode"];
const MAX_CASES: usize = 16;

impl<'a> Evaluator<'a> {
    /// Runs a call once for each case of the variable whose tag it is given, or else just once.
    pub(super) fn for_each_outcome(
        &self,
        call: &'a syntax::Call<'a>,
        scope: &'a Scope<'a>,
        work: &dyn Fn() -> Value<'a>,
    ) -> Value<'a> {
        let slot =
            tagged_in(call).and_then(|name| scope.variable(name)).filter(|_| self.in_handler());
        match slot.map(|it| (it, it.get())) {
            Some((slot, Value::Union(cases))) if cases.len() <= MAX_CASES => {
                self.on_each_case(cases, &|case| {
                    self.write(slot, case);
                    work()
                })
            }
            _ => work(),
        }
    }

    /// The cases of a value, where each is a literal with a status, as `{ code: 404, payload }` is.
    pub(super) fn outcomes_in(&self, value: Value<'a>) -> Option<&'a [Value<'a>]> {
        let has_status = |case: &Value<'a>| match *case {
            Value::Cell(slot)
                if let Value::Object(it @ Object { exact: true, .. }) = slot.get() =>
            {
                it.props.iter().any(|it| matches!(it.value, Value::Num(200.0..600.0)))
            }
            _ => false,
        };
        let Value::Union(cases) = value else { return None };
        (cases.len() <= MAX_CASES && cases.iter().all(has_status)).then_some(cases)
    }

    /// Runs the `if (error) return` that follows `const { data, error } = outcome`, so that each
    /// name has only what goes with the other. False where the statement is no such check.
    pub(super) fn run_check(
        &self,
        pattern: &'a Pattern<'a>,
        outcome: Value<'a>,
        check: &'a Stmt<'a>,
        scope: &'a Scope<'a>,
    ) -> bool {
        let (Pattern::Object(object), Stmt::If((Expr::Name(tested, pos), then, Stmt::Empty))) =
            (pattern, check)
        else {
            return false;
        };
        let key = object.entries.iter().find_map(|entry| match entry {
            (Expr::Str(key), Pattern::Name(name)) if name == tested => Some(*key),
            _ => None,
        });
        let Some(key) = key.filter(|_| leaves(then) && self.framework_types.is_none()) else {
            return false;
        };
        let at = scope.at(*pos);
        let side = move |ev: &Evaluator<'a>, value, is_set: bool| {
            let fits = |member| match ev.force(member) {
                Value::Null | Value::Undefined => !is_set,
                Value::Object(_) | Value::Instance(_) | Value::Error => is_set,
                _ => true,
            };
            ev.map_cases(value, &|case| {
                if ev.cases(ev.member(case, key, at)).into_iter().any(fits) {
                    case
                } else {
                    Value::Never
                }
            })
        };
        let is_decided = |case: &Value<'a>| {
            matches!(case, Value::Cell(_))
                && matches!(self.field(*case, key), Some(Value::Null | Value::Cell(_)))
        };
        let [failed, passed] = match outcome {
            Value::Union(cases) if cases.iter().all(is_decided) => {
                [true, false].map(|it| side(self, outcome, it))
            }
            _ if outcome.declared().is_some() => [true, false].map(|it| {
                let step = Step::Test(at.spot(), it);
                self.declared_part(outcome, step, move |ev, ty| side(ev, ty, it))
            }),
            _ => return false,
        };
        if matches!(failed, Value::Never) || matches!(passed, Value::Never) {
            return false;
        }
        self.maybe(|| {
            self.declare(pattern, failed, scope);
            self.stmt(then, scope)
        });
        self.declare(pattern, passed, scope);
        true
    }
}

/// Among the arguments, in an object of options, or in the call before it in a chain.
fn tagged_in<'a>(call: &syntax::Call<'a>) -> Option<&'a str> {
    let before = match call.callee {
        Expr::Member(Member { object: Expr::Call(before), .. }) => before.args,
        _ => &[],
    };
    call.args.iter().chain(before).find_map(|it| tagged(&it.value))
}

fn tagged<'a>(expr: &Expr<'a>) -> Option<&'a str> {
    match *expr {
        Expr::Member(Member { object: Expr::Name(name, _), key: Expr::Str(key), .. }) => {
            TAGS.contains(key).then_some(*name)
        }
        Expr::Binary(_, [first, _]) | Expr::Cast((first, _)) => tagged(first),
        Expr::Object(entries) => entries.iter().find_map(|entry| match entry {
            Entry::Value(Expr::Str(key), value) if TAGS.contains(key) => tagged(value),
            _ => None,
        }),
        _ => None,
    }
}
