//! Calls functions and methods.

use super::cases::Cases;
use super::escapes::given;
use super::giving_up::Mutation;
use super::paths::Jump;
use super::recursion::Frame;
use super::{Evaluator, Reach, Scope};
use crate::typescript::files::Loc;
use crate::typescript::native::Usage;
use crate::typescript::syntax::{
    ARGUMENTS, Block, CALL_SIGNATURE, Function, Pattern, Presence, Stmt,
};
use crate::typescript::value::*;

const MAX_CALL_DEPTH: usize = 200;
/// A local function that takes nothing but constants counts its way through something known.
const RECURSION_BY_COUNT: usize = 8;
const RECURSION_AT_TOP_LEVEL: usize = 32;

/// What becomes of a call's result.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Used,
    /// It is awaited, and then dropped.
    Awaited,
    Dropped,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub args: &'a [Value<'a>],
    /// The arguments, where a spread leaves their number open.
    pub(super) items: Option<&'a [Item<'a>]>,
    pub type_args: &'a [Value<'a>],
    pub this: Option<Value<'a>>,
    pub is_new: bool,
    pub fate: Fate,

    /// How the first argument starts, where it is a template.
    pub leading_text: Option<&'a str>,
    pub at: Loc<'a>,
}

impl<'a> Call<'a> {
    pub fn new(args: &'a [Value<'a>], at: Loc<'a>) -> Self {
        Call {
            args,
            items: None,
            type_args: &[],
            this: None,
            is_new: false,
            fate: Fate::Used,

            leading_text: None,
            at,
        }
    }

    /// The same call, as a method of `this`.
    pub fn on(self, this: Value<'a>) -> Self {
        Call { this: Some(this), ..self }
    }

    pub fn arg(&self, position: usize) -> Value<'a> {
        self.args.get(position).copied().unwrap_or(Value::Undefined)
    }

    /// Whether it is given a part of the request, and so is no call for data.
    pub(super) fn has_tracked(&self) -> bool {
        self.args.iter().any(|arg| arg.is_tracked())
    }

    pub fn items(&self) -> Vec<Item<'a>> {
        self.items.map_or_else(|| self.args.iter().copied().map(Item::one).collect(), <[_]>::to_vec)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn is_in_prelude(&self, scope: &Scope<'a>) -> bool {
        self.prelude.get().is_some_and(|it| std::ptr::eq(*it, scope.module))
    }

    fn is_followed(&self, callee: Value<'a>) -> bool {
        match self.force(callee) {
            Value::Function(closure) => {
                self.is_in_prelude(closure.scope)
                    || (closure.signatures[0].body.is_some() && !self.is_too_costly())
            }
            other => !other.is_open(),
        }
    }

    pub fn apply(&self, callee: Value<'a>, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        self.call(callee, &Call::new(self.alloc_slice(args), at))
    }

    /// Runs `work` on each case of a value that can be called or has members, as paths of their own.
    pub fn on_each_case(
        &self,
        cases: &[Value<'a>],
        work: &dyn Fn(Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        match cases {
            [] => work(Value::UNKNOWN),
            [only] => work(*only),
            _ => {
                let (first, second) = cases.split_at(cases.len() / 2);
                self.fork(|| self.on_each_case(first, work), || self.on_each_case(second, work))
            }
        }
    }

    fn present_cases(&self, value: Value<'a>) -> Cases<'a> {
        let mut cases = self.few_cases(value);
        // Unknowns of no special origin all do the same.
        let mut has_unknown = false;
        cases.retain(|case| match self.force(*case) {
            open if open.is_open() && open.gap().is_none() && !open.is_function() => {
                !std::mem::replace(&mut has_unknown, true)
            }
            other => !other.is_nullish(),
        });
        cases
    }

    pub fn call(&self, callee: Value<'a>, call: &Call<'a>) -> Value<'a> {
        self.nested(|| match self.force(callee) {
            Value::Function(closure) if call.is_new && closure.signatures[0].body.is_some() => {
                self.construct_by_function(closure, call)
            }
            Value::Function(closure) => {
                self.on_allowance(closure.at(), call, || self.call_closure(closure, call))
            }
            Value::Class(class) => {
                self.on_allowance(class.scope.at(0), call, || self.construct(class, call))
            }
            library if self.fails_probation_by(library) => Value::UNKNOWN,
            Value::Native(native) => native.call(self, call),
            Value::Global(name) => self.call_global(name, call),
            Value::Union(_) => {
                self.on_each_case(&self.present_cases(callee), &|case| self.call(case, call))
            }
            Value::Module(module) => match self.module_member(module, "default") {
                Some(found) => self.call(self.found_value(found), call),
                None => self.call_unknown(Value::UNKNOWN, call),
            },
            other => match self.field(other, CALL_SIGNATURE) {
                Some(signature) => self.call(signature, call),
                None => self.call_unknown(other, call),
            },
        })
    }

    pub fn invoke(&self, receiver: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        if let Some(result) =
            self.proxy().and_then(|proxy| proxy.invoke(self, receiver, name, call))
        {
            return result;
        }
        match self.force(receiver) {
            Value::Union(_) | Value::Native(_) => {
                let mut cases = self.present_cases(receiver);
                // Several lists answer as one, so that a callback runs once.
                let are_lists =
                    cases.iter().all(|case| matches!(self.force(*case), Value::List(_)));
                if cases.len() > 1 && are_lists && !matches!(name, "push" | "unshift") {
                    cases = Cases::from_slice(&[self.list(self.iterate(receiver))]);
                }
                self.on_each_case(&cases, &|case| self.invoke_on(case, name, call))
            }
            _ => self.invoke_on(self.resolve(receiver), name, call),
        }
    }

    /// As [`invoke`](Self::invoke), for a call that no source spells out.
    pub fn apply_method(
        &self,
        receiver: Value<'a>,
        name: &'a str,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) -> Value<'a> {
        self.invoke(receiver, name, &Call::new(self.alloc_slice(args), at))
    }

    fn invoke_on(&self, receiver: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let work = || self.invoke_method(receiver, name, call);
        let is_service = matches!(self.force(receiver), Value::Instance(_) | Value::Native(_));
        let mut all = self.libraries.iter();
        is_service
            .then(|| all.find_map(|it| it.around_method(self, receiver, name, call, &work)))
            .flatten()
            .unwrap_or_else(work)
    }

    fn invoke_method(&self, receiver: Value<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let content = self.force(receiver);

        let known = match content {
            _ if self.fails_probation_by(content) => Some(Value::UNKNOWN),
            Value::Native(native) => native.invoke(self, name, call).or_else(|| {
                let data = native.as_data()?;
                Some(self.nested(|| self.invoke(data.view(self), name, call)))
            }),
            Value::Instance(instance) => {
                self.invoke_inherited(instance, instance.class, name, call)
            }
            Value::Class(class) if call.this.is_some() => self.invoke_super(class, name, call),
            _ => self.invoke_builtin(receiver, content, name, call),
        };
        known.unwrap_or_else(|| {
            let method = self.member(receiver, name, call.at);
            // That of a hash or a cipher.
            if name == "update"
                && matches!(self.force(method), Value::Function(it) if self.is_in_prelude(it.scope))
            {
                self.is_misused(call.arg(0), Usage::Object);
            }
            if !self.is_followed(method) {
                self.note_unread_of(self.package_of(method), name, call);
            }
            self.call(method, &Call { this: Some(receiver), ..*call })
        })
    }

    pub fn call_with_this(&self, callee: Value<'a>, this: Value<'a>, call: &Call<'a>) -> Value<'a> {
        self.call(callee, &Call { this: Some(this), ..*call })
    }

    pub(super) fn call_closure(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Value<'a> {
        match closure.signatures[0].body {
            None => {
                self.may_run_steps(closure, call);
                self.call_signature(closure, call)
            }
            _ if let Some(result) = self.call_setup(closure, call) => result,

            _ if let Some(it) = self.watcher => {
                it.around(self, closure, call, &|| self.follow_call(closure, call))
            }
            // What a function reads of an input tells of the request.
            _ if call.fate != Fate::Used
                && !call.has_tracked()
                && self.skip_if_idle(closure, call) =>
            {
                Value::UNKNOWN
            }
            _ => self.follow_call(closure, call),
        }
    }

    /// A generator may stop at any `yield`, so it may leave whatever a `catch` around it would find.
    fn may_run_steps(&self, closure: &'a Closure<'a>, call: &Call<'a>) {
        if let Some(steps) = closure.signatures.last().and_then(|it| it.steps)
            && self.in_handler()
            && closure.at().source.package.is_none()
        {
            let plain = self.alloc(Closure { signatures: std::slice::from_ref(steps), ..*closure });
            self.attempt(|| self.follow_call(plain, call), |_| Value::Undefined);
        }
    }

    pub(super) fn follow_call(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Value<'a> {
        self.across_packages(closure, call, || self.follow_within_limits(closure, call))
    }

    fn follow_within_limits(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Value<'a> {
        let function = &closure.signatures[0];
        let Some(body) = &function.body else { return self.call_signature(closure, call) };
        let is_for_data = !call.has_tracked();
        let is_callback = closure.scope.parent.is_some() && function.is_arrow;
        let running = self.running_calls(closure, body, is_for_data);
        let counts = is_callback
            && call.args.iter().all(|arg| matches!(arg, Value::Num(_) | Value::Undefined));
        // At the top level too, a walk over unknown data would double at each level.
        let is_summarised = (self.in_handler() || self.is_repeated())
            && !self.is_walking(call, &running)
            && !(counts && running.len() < RECURSION_BY_COUNT);
        let is_too_costly = match is_callback || matches!(body.statements, [Stmt::Return(_)]) {
            true => self.is_too_costly_for_part(),
            false => self.is_too_costly(),
        };
        // Lazy singletons that call each other have no argument that would end it.
        let is_cycle = !self.in_handler() && call.args.is_empty() && !running.is_empty();
        if self.request.call_stack.borrow().len() >= MAX_CALL_DEPTH
            || is_cycle
            || running.len() >= RECURSION_AT_TOP_LEVEL
            || self.is_costly_recursion(&running)
            || (is_too_costly && (running.len() > 1 || !self.works_on_request(closure, call)))
        {
            if self.in_handler() || is_cycle {
                self.pass_over(closure, call);
                call.args.iter().for_each(|arg| self.may_have_changed(*arg, Mutation::Changes));
                self.may_have_assigned(closure.scope);
            }
            return self.call_declared(closure, call);
        }
        let follow = || self.run_body(closure, body, call, None);
        match running.is_empty() {
            true if is_for_data => self.recalled_or(address(body), closure, call, follow),
            false if is_summarised => self.recurse(closure, body, call, &running),
            _ => follow(),
        }
    }

    /// A function that is known only by its type escapes, and gives what that declares.
    pub(super) fn call_signature(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Value<'a> {
        // The declared type of a parameter comes first, while the argument still shows its parts.
        let (at, result) = (closure.at(), self.call_declared(closure, call));
        // The framework's own services are known to check no request.
        if self.framework_types.is_some_and(|it| it.is_published(at)) && self.in_handler() {
            self.may_call_back(call);
            call.args.iter().for_each(|arg| self.may_have_changed(*arg, Mutation::Fills));
            return result;
        }
        // A hash or a URL only reads an input. Of a missing one it makes a text that hides the lack.
        if self.is_in_prelude(closure.scope) {
            let mut others = given(call.args);
            others.retain(|it| !it.is_tracked());
            self.escape(Value::UNKNOWN, &others, Reach::empty(), call.at);
            return result;
        }
        let (cause, reach, mutation) = match at.source.package {
            Some(package) => {
                self.may_throw_anything();
                (
                    self.unread_package(package, at.source.path, call.at),
                    Reach::empty(),
                    Mutation::Changes,
                )
            }
            None => (Value::UNKNOWN, Reach::AMBIENT | Reach::OWN_ERRORS, Mutation::Fills),
        };
        self.hand_over(cause, reach, call, mutation).map_or(result, |replies| self.promise(replies))
    }

    pub(super) fn run_body(
        &self,
        closure: &'a Closure<'a>,
        body: &'a Block<'a>,
        call: &Call<'a>,
        stands_for: Option<&'a [Value<'a>]>,
    ) -> Value<'a> {
        let (function, stack) = (&closure.signatures[0], &self.request.call_stack);
        stack.borrow_mut().push(Frame {
            body: address(body),
            scope: address(closure.scope),
            has_no_data: self.request.probation.get().is_some() && closure.takes_nothing(call),
            called_at: call.at,
            since: self.budget.own_steps.get(),
            stands_for,
        });
        let allowance = self.start_call(closure, call);
        let scope = self.bind_arguments(closure, function, body, call);
        let outer_returns = self.enter_returns(function, call);
        let mut result = self.apart_from_setup(call, || {
            self.until(Jump::Return, || match body.statements.split_last() {
                // The last `return` is no jump, which spares most calls a join.
                Some((Stmt::Return(value), before)) => self.run_then(before, scope, &|| {
                    if self.has_ended() { Value::Never } else { self.returned(value, scope) }
                }),
                _ => self.run(body.statements, scope),
            })
        });
        if outer_returns.is_some() {
            self.request.returns.set(outer_returns);
        }
        stack.borrow_mut().pop();
        self.end_call(allowance);
        if function.is_async {
            result = self.promise(self.awaited(result));
        }
        function
            .returns
            .as_ref()
            .map_or(result, |ty| self.annotated(result, ty, scope, scope.at(function.pos)))
    }

    /// Such a call is followed whatever it costs. A listener or a loop's callback does not count.
    fn works_on_request(&self, closure: &Closure<'a>, call: &Call<'a>) -> bool {
        call.has_tracked() || (!self.is_repeated() && closure.scope.holds_request())
    }

    fn bind_arguments(
        &self,
        closure: &Closure<'a>,
        function: &'a Function<'a>,
        body: &'a Block<'a>,
        call: &Call<'a>,
    ) -> &'a Scope<'a> {
        let around =
            self.generic_scope(function, closure.scope, call.type_args, |_| Value::UNKNOWN);
        let scope = self.enter(body, around);
        let this = closure.this.or(call.this).unwrap_or(Value::UNKNOWN);
        if !function.is_arrow {
            self.declare(&Pattern::Name("this"), this, scope);
        }
        // In a package it is mostly a compiler's helper, which would cost much and show little.
        if body.names.last() == Some(&ARGUMENTS) && scope.module.source.package.is_none() {
            self.declare(&Pattern::Name(ARGUMENTS), self.cell(self.list(&call.items())), scope);
        }
        for (position, param) in function.params.iter().enumerate() {
            let value = match param.presence {
                Presence::Many => {
                    self.cell(self.list(call.items().get(position..).unwrap_or_default()))
                }
                _ if call.items.is_some() && position >= call.args.len() => Value::UNKNOWN,
                // A decorator may supply what the caller leaves out.
                _ if !param.decorators.is_empty() && position >= call.args.len() => Value::UNKNOWN,
                _ => call.arg(position),
            };
            let value = param
                .ty
                .as_ref()
                .map_or(value, |ty| self.annotated(value, ty, scope, scope.at(function.pos)));
            self.declare(&param.pattern, value, scope);
            if let (true, Pattern::Name(name) | Pattern::Default(&(Pattern::Name(name), _))) =
                (param.is_field, param.pattern)
            {
                let value = scope.variable(name).map_or(value, Slot::get);
                self.changed(this, &|object| {
                    let mut props = super::Props::of(object);
                    props.set(Prop::new(name, value));
                    props
                });
            }
        }
        scope
    }
}

impl<'a> Closure<'a> {
    /// Whether all that it can reach in this call was there before the request.
    pub(super) fn takes_nothing(&self, call: &Call<'a>) -> bool {
        call.args.is_empty()
            && self.receiver(call).is_none_or(Value::is_shared)
            && self.scope.variables().all(Slot::is_shared)
    }

    /// What it gets as `this`.
    pub(super) fn receiver(&self, call: &Call<'a>) -> Option<Value<'a>> {
        self.this.or(call.this).filter(|_| !self.signatures[0].is_arrow)
    }
}
