//! Evaluates expressions.

use smallvec::SmallVec;

use super::branches::Arm;
use super::paths::Jump;
use super::{Call, Evaluator, Fate, Found, Props, Scope};
use crate::typescript::native::Observation;
use crate::typescript::syntax::{self, Argument, Entry, Expr, Pos, Presence};
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    pub(in crate::typescript) fn expr(
        &self,
        expr: &'a Expr<'a>,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        match *expr {
            Expr::Opaque => Value::UNKNOWN,
            Expr::Undefined => Value::Undefined,
            Expr::Null => Value::Null,
            Expr::Bool(flag) => Value::Bool(flag),
            Expr::Num(number) => Value::Num(number),
            Expr::Str(text) => Value::Str(text),
            Expr::Regex(regex) => Value::Regex(regex),
            Expr::Name(name, pos) => self.summarised(self.name(name, pos, scope)),
            Expr::Function(signatures) => self.made(self.alloc(Closure {
                signatures,
                scope,
                this: None,
                declared: None,
                members: None,
            })),
            Expr::Module(specifier, pos, loading) => {
                self.loaded_module(scope.module, specifier, loading, scope.at(pos))
            }
            _ if self.has_ended() => Value::Never,
            _ => self.nested(|| self.compound(expr, scope)),
        }
    }

    #[inline(always)]
    fn key(&self, member: &'a syntax::Member<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if let Expr::Str(name) = member.key {
            Value::Str(name)
        } else {
            self.expr(&member.key, scope)
        }
    }

    /// An expression whose value is dropped.
    pub(super) fn effect(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) {
        let work = || self.dropped(expr, scope, Fate::Dropped);
        match expr {
            Expr::Call(_) | Expr::Unary(..) if self.in_handler() => self.without_waiting(work),
            _ => _ = work(),
        }
    }

    /// The object of which a member is read or called.
    #[inline]
    fn holder(&self, member: &'a syntax::Member<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        let object = self.expr(&member.object, scope);
        if member.optional {
            self.observe(object, Observation::Nullable);
        }
        object
    }

    fn dropped(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>, fate: Fate) -> Value<'a> {
        self.nested(|| match *expr {
            Expr::Call(call) if !call.is_new => {
                self.for_each_outcome(call, scope, &|| self.call_expression(call, scope, fate))
            }
            Expr::Await(inner) => self.awaited(self.dropped(inner, scope, Fate::Awaited)),
            Expr::Unary(syntax::UnaryOp::Void, inner) => self.dropped(inner, scope, Fate::Dropped),
            _ => self.compound(expr, scope),
        })
    }

    fn compound(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        match *expr {
            Expr::Template(parts) => {
                let parts: SmallVec<[_; 6]> =
                    parts.iter().map(|part| self.expr(part, scope)).collect();
                parts.iter().for_each(|part| part.note_handed());
                self.concatenate(&parts)
            }
            Expr::Array(items) => self.cell(self.list(&self.array_items(items, scope))),
            Expr::Object(entries) => self.cell(self.object_literal(entries, scope)),
            Expr::Class(class) => self.class(class, scope),
            Expr::Element(element) => self.markup(element, scope),
            Expr::Member(member) => {
                let (object, key) = (self.holder(member, scope), self.key(member, scope));
                if self.fails_on(
                    if member.optional { Value::UNKNOWN } else { object },
                    scope.at(member.pos),
                ) {
                    return Value::Never;
                }
                let value = self.index(object, key, member.optional, scope.at(member.pos));
                self.known_from_test(member, scope)
                    .filter(|_| self.may_be_anything(value) || value.is(Value::Number))
                    .unwrap_or(value)
            }
            Expr::Call(call) => self
                .for_each_outcome(call, scope, &|| self.call_expression(call, scope, Fate::Used)),
            Expr::Unary(op, operand) => self.unary(op, operand, scope),
            Expr::Binary(op, operands) => self.binary(op, operands, scope),
            Expr::Conditional([test, then, otherwise]) => {
                let second = Arm::of(otherwise);
                self.branch(
                    second,
                    test,
                    scope,
                    || self.expr(then, scope),
                    || self.expr(otherwise, scope),
                )
            }
            Expr::Assign((target, source)) => {
                let value = self.expr(source, scope);
                self.assign(target, value, scope);
                value
            }
            Expr::Sequence(all) => {
                all.iter().fold(Value::Undefined, |_, next| self.expr(next, scope))
            }
            Expr::Await(inner) => self.awaited(self.expr(inner, scope)),
            Expr::Cast((inner, ty)) => {
                self.annotated(self.expr(inner, scope), ty, scope, scope.at(position(inner)))
            }
            Expr::AsConst(inner) => self.expr(inner, scope),
            Expr::NonNull(inner) => match self.non_nullish(self.expr(inner, scope)) {
                Value::Never => Value::UNKNOWN,
                present => present,
            },
            _ => self.expr(expr, scope),
        }
    }

    pub(in crate::typescript) fn name(
        &self,
        name: &'a str,
        pos: Pos,
        scope: &'a Scope<'a>,
    ) -> Value<'a> {
        if let Some(slot) = scope.variable(name) {
            return slot.get();
        }
        match self.top_level_name(scope.module, name) {
            Some(Found::Site(site))
                if self.in_request()
                    && let Some(changed) = self.changed_elsewhere(site) =>
            {
                changed
            }
            Some(found) => self.found_value(found),
            None => self.global(name, scope.at(pos)),
        }
    }

    fn array_items(
        &self,
        items: &'a [Argument<'a>],
        scope: &'a Scope<'a>,
    ) -> SmallVec<[Item<'a>; 4]> {
        let mut all = SmallVec::with_capacity(items.len());
        for item in items {
            let value = self.expr(&item.value, scope);
            value.note_handed();
            match item.spread {
                true => all.extend_from_slice(self.iterate(value)),
                false => all.push(Item::one(value)),
            }
        }
        all
    }

    fn object_literal(&self, entries: &'a [Entry<'a>], scope: &'a Scope<'a>) -> Value<'a> {
        let mut props = Props::with_capacity(entries.len());
        props.exact = true;
        for entry in entries {
            let (key, value) = match entry {
                // Whatever fails the test spreads nothing.
                Entry::Spread(Expr::Binary(syntax::BinaryOp::LogicalAnd, [test, then])) => {
                    let source = self.branch(
                        Arm::Empty,
                        test,
                        scope,
                        || self.expr(then, scope),
                        || Value::Undefined,
                    );
                    self.spread_into(&mut props, source);
                    continue;
                }
                Entry::Spread(source) => {
                    self.spread_into(&mut props, self.expr(source, scope));
                    continue;
                }
                // At the top level, only what is read is worked out, and only its files are parsed.
                Entry::Value(
                    key,
                    value @ (Expr::Name(..) | Expr::Member(_) | Expr::Call(_) | Expr::Array(_)),
                ) if scope.parent.is_none() => (key, self.lazy(move |ev| ev.expr(value, scope))),
                Entry::Value(key, value) => (key, self.expr(value, scope)),
                Entry::Getter(key, signatures) => {
                    let getter = Value::Function(self.alloc(Closure {
                        signatures,
                        scope,
                        this: None,
                        declared: None,
                        members: None,
                    }));
                    let get = move |ev: &Self| ev.apply(getter, &[], scope.at(signatures[0].pos));
                    // One that a request makes works on data, within a handler's limits.
                    let is_data = self.in_handler();
                    // What it will read is not recorded.
                    self.spoil(|_| true);
                    (
                        key,
                        self.lazy(move |ev| if is_data { ev.on_data(|| get(ev)) } else { get(ev) }),
                    )
                }
            };
            value.note_handed();
            match self.key_text(self.expr(key, scope)) {
                Some(name) => props.set(Prop::new(name, value)),
                None => props.add_over(self, value),
            }
        }
        props.finish(self)
    }

    /// The last callback of `catch(…)` or `then(…, …)` also takes what is thrown while the promise is made.
    fn call_catch(
        &self,
        object: &'a Expr<'a>,
        method: &'a str,
        scope: &'a Scope<'a>,
        prepare: impl Fn() -> Call<'a>,
    ) -> Value<'a> {
        // A library's value may have a `catch` of its own, and is no promise.
        let receiver = std::cell::Cell::new(Value::Never);
        let mut is_fulfilled = false;
        let work = || {
            receiver.set(self.expr(object, scope));
            let value = self.awaited(receiver.get());
            is_fulfilled = !self.has_ended();
            if method == "then" { Value::Never } else { value }
        };
        let is_librarys = || method == "catch" && self.force(receiver.get()).is_opaque();
        let recover = |error| {
            let call = prepare();
            self.awaited(self.apply(call.arg(call.args.len().saturating_sub(1)), &[error], call.at))
        };
        let settled =
            self.attempt(work, |error| if is_librarys() { Value::Never } else { recover(error) });
        match method {
            _ if is_librarys() => self.invoke(receiver.get(), method, &prepare()),
            "then" if is_fulfilled && !self.has_ended() => {
                let result = self.invoke(receiver.get(), method, &prepare());
                self.promise(self.union([self.awaited(result), settled]))
            }
            _ => self.promise(settled),
        }
    }

    /// What one of the listed calls throws ends nothing.
    fn call_all_settled(&self, prepare: impl FnOnce() -> Call<'a>) -> Value<'a> {
        let mut settled = Value::Never;
        self.until(Jump::Throw, || {
            let call = prepare();
            if !self.has_ended() {
                settled = self.call(Value::Global("Promise.allSettled"), &call);
            }
            Value::Undefined
        });
        if settled.is(Value::Never) { self.array_of(Value::PRESENT) } else { settled }
    }

    fn call_expression(
        &self,
        call: &'a syntax::Call<'a>,
        scope: &'a Scope<'a>,
        fate: Fate,
    ) -> Value<'a> {
        let prepare = || {
            let items = self.array_items(call.args, scope);
            let sure = |item: &Item<'a>| match item.presence {
                Presence::One => item.value,
                _ => self.or_undefined(item.value),
            };
            Call {
                args: self.arena.alloc_slice_fill_iter(items.iter().map(sure)),
                items: items
                    .iter()
                    .any(|item| item.presence != Presence::One)
                    .then(|| self.alloc_slice(&items)),
                type_args: self.arena.alloc_slice_fill_iter(
                    call.type_args.iter().map(|ty| self.lazy_type(ty, scope)),
                ),
                this: None,
                is_new: call.is_new,
                fate,
                leading_text: match call.args.first().map(|it| it.value) {
                    Some(Expr::Template([Expr::Str(text), ..])) => Some(text),
                    _ => None,
                },
                at: scope.at(call.pos),
            }
        };
        match &call.callee {
            Expr::Name("super", _) => self.call_super(&prepare(), scope),
            Expr::Member(syntax::Member { object, key: Expr::Str(method), .. })
                if matches!(
                    (*method, call.args.len(), self.in_handler()),
                    ("catch", 1, _) | ("then", 2, true)
                ) =>
            {
                self.call_catch(object, method, scope, prepare)
            }
            Expr::Member(syntax::Member {
                object: Expr::Name("Promise", _),
                key: Expr::Str("allSettled"),
                ..
            }) if matches!(call.args, [Argument { value: Expr::Array(_), .. }]) => {
                self.call_all_settled(prepare)
            }
            Expr::Member(member) if !call.is_new => {
                let receiver = self.holder(member, scope);
                if member.optional && receiver.is_nullish() {
                    return Value::Undefined;
                }
                if !member.optional {
                    self.fails_on(receiver, scope.at(member.pos));
                }
                let key = self.key(member, scope);
                let mut prepared = prepare();
                if let Expr::Name("super", pos) = member.object {
                    prepared.this = Some(self.name("this", pos, scope));
                }
                let result = match self.key_text(key) {
                    _ if self.has_ended() => Value::Never,
                    Some(name) if adds_to(receiver, name) => {
                        self.adding_to(receiver, || self.invoke(receiver, name, &prepared))
                    }
                    Some(name) => self.invoke(receiver, name, &prepared),
                    // A table of functions, of which any may be meant.
                    None if matches!(receiver, Value::Cell(_)) => {
                        self.call(self.index(receiver, key, false, prepared.at), &prepared)
                    }
                    None if receiver.is(Value::Global("console")) => {
                        self.invoke(receiver, "log", &prepared)
                    }
                    None => {
                        self.note_chosen_member(receiver, key);
                        self.call(Value::UNKNOWN, &prepared)
                    }
                };
                if member.optional && self.may_be_nullish(receiver) {
                    self.or_undefined(result)
                } else {
                    result
                }
            }
            callee => {
                let (function, prepared) = (self.expr(callee, scope), prepare());
                if self.has_ended() {
                    return Value::Never;
                }
                let result = self.call(function, &prepared);
                let is_cut = result.is(self.too_complex()) && self.package_of(function).is_some();
                is_cut
                    .then(|| self.declared_past_limit(callee, scope, &prepared))
                    .flatten()
                    .unwrap_or(result)
            }
        }
    }
}

/// Whether a method adds to a list or a collection, and gives nothing of what that holds.
fn adds_to(receiver: Value, method: &str) -> bool {
    match receiver {
        Value::Cell(slot) => {
            matches!((slot.value.get(), method), (Value::List(_), "push" | "unshift"))
        }
        Value::Collection(_) => matches!(method, "add" | "set"),
        _ => false,
    }
}

/// Where an expression stands, as near as the tree tells.
pub(super) fn position(expr: &Expr) -> Pos {
    match expr {
        Expr::Name(_, pos) | Expr::Module(_, pos, _) => *pos,
        Expr::Member(member) => member.pos,
        Expr::Call(call) => call.pos,
        Expr::Binary(_, [inner, _]) | Expr::Conditional([inner, ..]) | Expr::Cast((inner, _)) => {
            position(inner)
        }
        Expr::Await(inner) | Expr::NonNull(inner) => position(inner),
        _ => 0,
    }
}
