//! A query that is built by a chain of calls, and runs when it is awaited.
//!
//! It records the calls that affect its result. Its library interprets them when the query runs.

use better_any::tid;

use crate::api::words::is_among;
use crate::typescript::{Access, Call, Evaluator, Loc, Native, Reach, Slot, Value};

/// Each call under a condition doubles the ways in which a query may have been built.
const MAX_WAYS: usize = 16;
const NOT_MODELLED: &str = "?";

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub name: &'a str,
    pub call: Call<'a>,
}

/// What a method does to a query.
pub enum Role {
    /// It chooses or orders rows, and leaves their shape.
    Filters,
    Shapes,
    /// It is the last step, and gives a promise.
    Runs,
    /// It hands the query to a function, with its other arguments.
    Lends,
    /// The same, where its first argument is true.
    LendsIf,
}

impl Role {
    /// By lists of the methods that filter, shape and run.
    pub fn among(name: &str, [filters, shapes, runs]: [&str; 3]) -> Option<Role> {
        [(filters, Role::Filters), (shapes, Role::Shapes), (runs, Role::Runs)]
            .into_iter()
            .find_map(|(names, role)| is_among(names, name).then_some(role))
    }
}

pub trait Builder<'a> {
    /// `None` for a method that is not modelled.
    fn role(&'a self, name: &str) -> Option<Role>;

    /// `None` where the steps do not tell.
    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>>;

    fn access(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a>;

    /// Whether a method gives a new query, and leaves this one as it is.
    fn is_immutable(&self) -> bool {
        false
    }

    fn runs_when_awaited(&self) -> bool {
        true
    }

    /// A method that the project has added.
    fn own_method(&'a self, _: &Evaluator<'a>, _name: &str) -> Option<Value<'a>> {
        None
    }
}

/// One way in which a query was built. Paths join several into a union.
struct Way<'a>(&'a [Step<'a>]);
tid!(Way<'a>);

impl<'a> Native<'a> for Way<'a> {}

pub struct Query<'a> {
    builder: &'a dyn Builder<'a>,
    ways: &'a Slot<'a>,
    at: Loc<'a>,
}
tid!(Query<'a>);

impl<'a> Query<'a> {
    /// A query whose first call is this one.
    pub fn start(
        ev: &Evaluator<'a>,
        builder: &'a dyn Builder<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Value<'a> {
        let ways = ev.path_slot(ev.native(Way(&[])));
        ev.invoke(ev.native(Query { builder, ways, at: call.at }), name, call)
    }

    fn with(&'a self, ev: &Evaluator<'a>, step: Step<'a>, is_apart: bool) -> &'a Query<'a> {
        let longer = |way: Value<'a>| match way.downcast() {
            Some(Way(steps)) => ev.native(Way(ev.alloc_slice(&[steps, &[step][..]].concat()))),
            None => way,
        };
        let mut all = ev.cases(self.ways.get());
        if all.len() > MAX_WAYS {
            all.truncate(1);
            ev.write(self.ways, all[0]);
            return self.with(ev, Step { name: NOT_MODELLED, ..step }, is_apart);
        }
        let ways = ev.union(all.into_iter().map(longer));
        if is_apart {
            return ev.alloc(Query { ways: ev.path_slot(ways), ..*self });
        }
        ev.write(self.ways, ways);
        self
    }

    fn run(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        ev.map_cases(self.ways.get(), &|way| {
            let Some(Way(steps)) = way.downcast() else { return Value::UNKNOWN };
            let (access, mut call) = (self.builder.access(ev, steps), Call::new(&[], self.at));
            // What is stored tells a change from bookkeeping.
            let args = steps.iter().flat_map(|it| it.call.args).copied();
            call.args = ev.alloc_slice(&args.collect::<Vec<_>>());
            ev.note_access(access, &call);
            // The start may not have defined everything yet.
            let is_known = !ev.is_starting() && steps.iter().all(|it| it.name != NOT_MODELLED);
            is_known.then(|| self.builder.result(ev, steps)).flatten().unwrap_or(Value::UNKNOWN)
        })
    }

    /// `rest` are the arguments that follow the query.
    fn lend(&'a self, ev: &Evaluator<'a>, work: Value<'a>, rest: &[Value<'a>]) -> Value<'a> {
        let this = Value::Native(self);
        let call = Call::new(ev.alloc_slice(&[&[this], rest].concat()), self.at);
        if !matches!(ev.force(work), Value::Function(_)) {
            return self.give_up(ev, "", &call);
        }
        let result = ev.call_with_this(work, this, &call);
        if self.builder.is_immutable() { result } else { this }
    }

    fn give_up(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let step = Step { name: NOT_MODELLED, call: *call };
        self.with(ev, step, self.builder.is_immutable()).run(ev);
        ev.note_unread(name, call);
        ev.call_unknown(Value::UNKNOWN, call)
    }
}

impl<'a> Native<'a> for Query<'a> {
    fn has_state(&self) -> bool {
        true
    }

    fn invoke(&'a self, ev: &Evaluator<'a>, name: &'a str, call: &Call<'a>) -> Option<Value<'a>> {
        let (this, step) = (Value::Native(self), Step { name, call: *call });
        if matches!(name, "then" | "catch" | "finally") {
            return Some(ev.invoke(ev.promise(self.run(ev)), name, call));
        }
        if let Some(method) = self.builder.own_method(ev, name) {
            return Some(ev.call_with_this(method, this, call));
        }
        Some(match self.builder.role(name) {
            _ if name == "clone" => {
                ev.native(Query { ways: ev.path_slot(self.ways.get()), ..*self })
            }
            Some(Role::Filters) => {
                ev.may_call_back(call);
                ev.escape(Value::UNKNOWN, call.args, Reach::empty(), call.at);
                this
            }
            Some(Role::Shapes) => Value::Native(self.with(ev, step, self.builder.is_immutable())),
            Some(Role::Runs) => ev.promise(self.with(ev, step, true).run(ev)),
            Some(Role::Lends) => self.lend(ev, call.arg(0), call.args.get(1..).unwrap_or_default()),
            Some(Role::LendsIf) => match ev.truth(call.arg(0)) {
                Some(true) => self.lend(ev, call.arg(1), &[]),
                Some(false) => this,
                None => ev.fork(|| self.lend(ev, call.arg(1), &[]), || this),
            },
            None => self.give_up(ev, name, call),
        })
    }

    fn awaited(&'a self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        self.builder.runs_when_awaited().then(|| self.run(ev))
    }
}
