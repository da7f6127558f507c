//! A call whose result is dropped is left out where its function is *idle*, as a logger is: whatever
//! data it gets, it throws nothing, changes none of it and asks neither a database nor the request.
//!
//! That is found out once, by a run on data that may be anything. What such a function leaves in
//! shared state, and the calls in which it ends, still count.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHasher};

use super::scope::Names;
use super::summaries::Summary;
use super::{Call, Evaluator, Scope, UnreadCall};
use crate::typescript::syntax::Presence;
use crate::typescript::value::*;

const STEPS: usize = 40_000;
/// A cheaper function is followed, which tells more of what it leaves in shared state.
const LEAST_STEPS: usize = 100;
/// A start sets things up by such calls too, so only a function that it calls this often is judged.
const CALLS_AT_START: usize = 6;
/// Larger data is not looked through, so the call is followed.
const MAX_PARTS: usize = 200;

#[derive(Default)]
pub struct IdleFunctions<'a> {
    /// By a hash of the code that each has and closes over. `None` for one that is not idle.
    known: RefCell<FxHashMap<u64, Option<Summary<'a>>>>,
    /// How often the start has called each.
    calls_at_start: RefCell<FxHashMap<u64, usize>>,
    /// What a shared slot holds once a function may have written this to that.
    joined: RefCell<FxHashMap<[Identity<'a>; 2], Value<'a>>>,
}

/// The run by which a function is judged.
#[derive(Clone, Copy)]
pub struct Probation<'a> {
    /// It stands for any data.
    any: Value<'a>,
    /// Earlier slots are those of its caller.
    since: u32,
}

impl<'a> Evaluator<'a> {
    /// Stands for a call whose result is not needed, and is false where it must be followed.
    pub(super) fn skip_if_idle(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> bool {
        let Some(key) = self.idle_key(closure, call) else { return false };
        let known = self.idle.known.borrow().get(&key).copied();
        let has_data = |summary: Option<&Summary<'a>>| {
            let captured = closure.scope.variables().filter(|it| !it.is_shared()).map(Slot::get);
            let mut given = captured.filter(|it| !is_code(*it)).chain(call.args.iter().copied());
            let left = Cell::new(MAX_PARTS);
            given.all(|it| self.is_data(it, summary.map_or(&[], |it| it.unread_calls), &left))
        };
        if known.is_none() && !(has_data(None) && self.is_worth_judging(key)) {
            return false;
        }
        let summary = known.unwrap_or_else(|| self.summary_if_idle(closure, call));
        if known.is_none() {
            self.idle.known.borrow_mut().insert(key, summary);
        }
        let Some(summary) = summary.filter(|it| has_data(Some(it))) else { return false };
        self.replay_calls(&summary);
        summary.writes.iter().for_each(|(slot, value)| self.may_have_written(slot, *value));
        true
    }

    fn is_worth_judging(&self, key: u64) -> bool {
        self.in_request() || {
            let mut all = self.idle.calls_at_start.borrow_mut();
            *all.entry(key).and_modify(|calls| *calls += 1).or_insert(1) >= CALLS_AT_START
        }
    }

    fn idle_key(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Option<u64> {
        let this = closure.this.or(call.this).filter(|_| !closure.signatures[0].is_arrow);
        let is_aside =
            || self.is_starting() && !self.in_handler() && !self.may_register(closure.at().source);
        if !(self.may_spare_calls() || is_aside())
            || call.args.is_empty()
            || !this.is_none_or(Value::is_shared)
        {
            return None;
        }
        let mut hasher = FxHasher::default();
        self.in_request().hash(&mut hasher);
        // A module's value is made anew at each import, and its functions do not depend on it.
        this.filter(|it| !matches!(it, Value::Module(_))).map(Value::identity).hash(&mut hasher);
        (address(closure.signatures), address(shared_part(closure.scope))).hash(&mut hasher);
        for slot in closure.scope.variables().filter(|it| !it.is_shared()) {
            match slot.get() {
                Value::Function(it) if it.this.is_none() && closure.scope.is_within(it.scope) => {
                    address(it.signatures).hash(&mut hasher)
                }
                other if is_code(other) => {
                    other.is_shared().then(|| other.identity())?.hash(&mut hasher)
                }
                _ => hasher.write_u8(0),
            }
        }
        Some(hasher.finish())
    }

    fn summary_if_idle(&self, closure: &'a Closure<'a>, call: &Call<'a>) -> Option<Summary<'a>> {
        let general = || {
            let any = self.any_data();
            let scope = self.with_any_data(closure.scope, any);
            self.request.probation.set(Some(Probation { any, since: self.tick() }));
            let call = Call { this: call.this, ..self.call_on(any, closure) };
            (self.alloc(Closure { scope, ..*closure }), call)
        };
        let summary = self.run_apart(STEPS, true, general).filter(|it| it.steps >= LEAST_STEPS)?;
        // A test narrows a variable of the caller by a write, and an assignment has ended the run.
        let is_given = |slot: &Slot<'a>| std::ptr::eq(slot.task, summary.task);
        let changes = |(slot, value): &(&'a Slot<'a>, Value<'a>)| {
            !is_given(slot) && self.isolated(|| self.outline(slot.get()) != self.outline(*value))
        };
        let is_idle = summary.writes.iter().all(|(slot, _)| !slot.is_heap || !is_given(slot));
        let writes = || summary.writes.iter().copied().filter(changes).collect_vec();
        is_idle.then(|| Summary { writes: self.arena.alloc_slice_copy(&writes()), ..summary })
    }

    /// Its objects and lists are real cells at every depth, so that a change shows as a write.
    fn any_data(&self) -> Value<'a> {
        let [object, list] = [(); 2].map(|()| self.heap_slot(Value::UNKNOWN));
        let any = self.union([Value::UNKNOWN, Value::Cell(object), Value::Cell(list)]);
        object.value.set(self.record(any));
        list.value
            .set(self.list(&[Item { value: any, presence: Presence::Optional }, Item::many(any)]));
        any
    }

    fn call_on(&self, any: Value<'a>, closure: &Closure<'a>) -> Call<'a> {
        let named = closure.signatures[0].params.iter().filter(|it| it.presence != Presence::Many);
        let args = self.alloc_slice(&vec![any; named.count()]);
        let items = args.iter().copied().map(Item::one).chain([Item::many(any)]).collect_vec();
        Call { items: Some(self.alloc_slice(&items)), ..Call::new(args, closure.at()) }
    }

    /// The same code, with `any` in place of the request's data.
    fn with_any_data(&self, scope: &'a Scope<'a>, any: Value<'a>) -> &'a Scope<'a> {
        let shared = shared_part(scope);
        let own = scope.chain().take_while(|it| !std::ptr::eq(*it, shared)).collect_vec();
        let mut copies = vec![(shared, shared)];
        for scope in own.into_iter().rev() {
            let parent = copies[copies.len() - 1].1;
            copies.push(match scope.names {
                Names::Variables(names, _) => (scope, self.with_variables(parent, names)),
                Names::TypeArguments(_) => (scope, parent),
                Names::Types(types) => (scope, self.with_types(parent, types)),
            });
        }
        let copy_of = |scope| copies.iter().find(|(it, _)| std::ptr::eq(*it, scope)).map(|it| it.1);
        let general = copies[copies.len() - 1].1;
        for (slot, copy) in scope.variables().zip(general.variables()) {
            match slot.get() {
                _ if slot.is_shared() => {}
                Value::Function(it) if let Some(scope) = copy_of(it.scope) => {
                    copy.value.set(Value::Function(self.alloc(Closure { scope, ..*it })))
                }
                other => copy.value.set(if is_code(other) { other } else { any }),
            }
        }
        general
    }

    /// Whether a run on any data, which has ended in these calls, covers this value.
    fn is_data(&self, value: Value<'a>, unread: &[UnreadCall<'a>], left: &Cell<usize>) -> bool {
        let inner = |value| self.is_data(value, unread, left);
        match value {
            Value::Cell(_) | Value::Object(_)
                if left.replace(left.get().saturating_sub(1)) == 0 =>
            {
                false
            }
            Value::Cell(slot) => inner(slot.get()),
            Value::Promise(result) => inner(*result),
            Value::Union(cases) => cases.iter().all(|it| inner(*it)),
            Value::List(list) => self.items(list).iter().all(|it| inner(it.value)),
            Value::Object(object) => {
                let mut values = object.props.iter().map(|it| it.value).chain(object.rest);
                values.all(inner)
            }
            Value::Instance(instance) => {
                let mut methods = unread.iter().map(|it| it.method);
                !methods.any(|it| self.find_member(instance.class, it, false).is_some())
                    && inner(instance.state.get())
            }
            // Code that is not read may check a credential.
            Value::Native(it) if it.as_data().is_some() => {
                it.reach().is_empty() || unread.iter().all(|it| it.package.is_none())
            }
            Value::Native(_) | Value::Collection(_) => false,
            other => !is_code(other) && !other.is_deferred(),
        }
    }

    /// The write holds for every path, so that no join has to deal with it.
    fn may_have_written(&self, slot: &'a Slot<'a>, value: Value<'a>) {
        let (before, joined) = (slot.get(), &self.idle.joined);
        let known = joined.borrow().get(&[before, value].map(Value::identity)).copied();
        let after = known.unwrap_or_else(|| {
            self.free_of_charge(|| {
                let after = self.join(slot, before, value, true);
                if self.outline(after) == self.outline(before) { before } else { after }
            })
        });
        joined.borrow_mut().insert([before, value].map(Value::identity), after);
        self.note_change(slot);
        if !after.is(before) {
            self.set_for_request(slot, after);
        }
    }

    /// The function on probation does what no idle one does, if there is one.
    pub(super) fn fail_probation(&self) {
        if self.request.probation.get().is_some() {
            self.end_task();
        }
    }

    /// A library's method may define something or ask a database, so it is not even called.
    pub(super) fn fails_probation_by(&self, called: Value<'a>) -> bool {
        let is_object = matches!(called, Value::Native(it) if it.type_name() != Some("function"));
        let fails = is_object && called.is_opaque() && self.request.probation.get().is_some();
        if fails {
            self.end_task();
        }
        fails
    }

    /// What a call that is not followed does may depend on the data that it gets, as on a text of SQL.
    pub(super) fn note_passed_on(&self, call: &Call<'a>) {
        if self.request.probation.get().is_some_and(|it| self.has_given(call, it.since)) {
            self.end_task();
        }
    }

    fn has_given(&self, call: &Call<'a>, since: u32) -> bool {
        call.args.iter().any(|it| self.holds_older(*it, since, &Cell::new(MAX_PARTS)))
    }

    pub(super) fn note_assignment(&self, slot: &Slot<'a>) {
        if self.request.probation.get().is_some_and(|it| (1..it.since).contains(&slot.epoch())) {
            self.end_task();
        }
    }

    /// On probation, one run on any data stands for every recursive call of a function.
    pub(super) fn recurse_on_probation(
        &self,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        run: impl FnOnce(&Call<'a>) -> Value<'a>,
    ) -> Option<Value<'a>> {
        let Probation { any, since } = self.request.probation.get()?;
        if super::escapes::given(call.args).iter().any(|it| is_code(*it) || it.is_opaque()) {
            return None;
        }
        let has_given = self.has_given(call, since);
        let any = if has_given { any } else { Value::UNKNOWN };
        let body = (address(closure.signatures), has_given);
        if !self.request.recursions.borrow().contains(&body) {
            self.request.recursions.borrow_mut().push(body);
            self.maybe(|| run(&Call { this: call.this, ..self.call_on(any, closure) }));
        }
        Some(if closure.signatures[0].is_async { self.promise(any) } else { any })
    }

    /// Whether a value may lead to an object that the function on probation was given.
    fn holds_older(&self, value: Value<'a>, since: u32, left: &Cell<usize>) -> bool {
        let inner = |value| self.holds_older(value, since, left);
        match value {
            Value::Cell(slot) | Value::Instance(&Instance { state: slot, .. })
                if !slot.is_shared() =>
            {
                slot.epoch() < since
                    || left.replace(left.get().saturating_sub(1)) == 0
                    || inner(slot.get())
            }
            Value::Union(cases) => cases.iter().copied().any(inner),
            Value::Promise(result) => inner(*result),
            Value::List(list) => self.items(list).iter().any(|it| inner(it.value)),
            Value::Object(it) => it.props.iter().map(|it| it.value).chain(it.rest).any(inner),
            other => matches!(other, Value::Collection(_)),
        }
    }
}

fn is_code(value: Value) -> bool {
    value.is_function() || matches!(value, Value::Class(_) | Value::Module(_) | Value::Global(_))
}

/// The innermost scope that holds nothing of a request.
fn shared_part<'a>(scope: &'a Scope<'a>) -> &'a Scope<'a> {
    let is_own =
        |it: &&Scope| matches!(it.names, Names::Variables(_, [first, ..]) if !first.is_shared());
    let outermost = scope.chain().filter(is_own).last();
    let around = outermost.map_or(Some(scope), |it| it.parent).into_iter().flat_map(Scope::chain);
    let has_variables = |it: &&Scope| matches!(it.names, Names::Variables(_, [_, ..]));
    around.find_or_last(has_variables).unwrap_or(scope)
}
