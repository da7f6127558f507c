//! Evaluates each function of a file with unknown arguments, and records the call stack of each
//! request.

use std::cell::{Cell, RefCell};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::interceptors::{Change, Doubts};
use super::reply::Reply;
use super::{request, text};
use crate::calls::call::{Read, Request};
use crate::diagnostic::Place;
use crate::typescript::{Call, Closure, Evaluator, Loc, Module, Value, Watcher, address};

/// How far into a top-level object its functions get it as `this`.
const OBJECT_DEPTH: usize = 3;
/// A component is given a URL by its parent or grandparent, and seldom from further up.
const MAX_RENDER_DEPTH: usize = 4;

/// A request that has been sent, as plain data.
pub struct Traced {
    pub stack: Vec<Place>,
    pub offers: usize,
    pub client: String,
    pub requests: Vec<Request>,
    pub reads: Vec<Read>,
}

/// A running call of the project's code.
#[derive(Clone, Copy)]
struct Frame<'a> {
    at: Loc<'a>,
    /// A top-level value is a task of its own, which has nothing to do with who first needs it.
    task: usize,
    gets_path: bool,
    /// It only offers what it holds: it is a component, or has made a function that nothing calls.
    is_offer: bool,
}

/// A function with the calls in which it was made.
type Made<'a> = (&'a Closure<'a>, Vec<Frame<'a>>);

#[derive(Default)]
pub struct Trace<'a> {
    frames: RefCell<Vec<Frame<'a>>>,
    /// The functions that top levels have made, by file.
    declared: RefCell<FxHashMap<&'a str, Vec<Made<'a>>>>,
    /// Those that the running function has made, and how many frames it started with.
    inner: RefCell<Vec<Made<'a>>>,
    base: Cell<usize>,
    is_rendering: Cell<bool>,
    called: RefCell<FxHashSet<usize>>,
    sent: RefCell<Vec<(Traced, &'a Reply<'a>)>>,
    /// The files that make a client.
    makers: RefCell<FxHashSet<&'a str>>,
    doubts: RefCell<Doubts>,
}

impl<'a> Trace<'a> {
    /// True where the file sends a request or makes a client.
    pub fn run_file(&self, ev: &Evaluator<'a>, module: &'a Module<'a>) -> bool {
        let (before, path) = (self.sent.borrow().len(), module.source.path);
        let values = ev.run_top_level(module);
        let (mut holders, mut methods) = (FxHashMap::default(), Vec::new());
        for value in &values {
            note_holders(ev, *value, OBJECT_DEPTH, &mut holders);
            methods.extend(methods_of(ev, *value, &values).into_iter().map(|it| (it, Vec::new())));
        }
        let declared = self.declared.borrow_mut().remove(path).unwrap_or_default();
        methods.retain(|(it, _)| it.at().source.path == path);
        let mut seen = FxHashSet::default();
        for made in methods.into_iter().chain(declared) {
            ev.start_task();
            ev.on_data(|| {
                let this = holders.get(&address(made.0)).copied();
                self.run_with_inner(ev, made.clone(), this, &mut seen);
                Value::Undefined
            });
        }
        self.sent.borrow().len() > before || self.makers.borrow().contains(path)
    }

    fn run_with_inner(
        &self,
        ev: &Evaluator<'a>,
        first: Made<'a>,
        this: Option<Value<'a>>,
        seen: &mut FxHashSet<(usize, Vec<u32>)>,
    ) {
        let mut due = vec![(first, this)];
        while let Some(((closure, frames), this)) = due.pop() {
            // One that a helper has made runs alone only where nothing else gives it arguments.
            let is_called = !frames.is_empty() && self.called.borrow().contains(&address(closure));
            if is_called
                || !seen.insert((closure.code(), frames.iter().map(|it| it.at.pos).collect()))
            {
                continue;
            }
            ev.start_task();
            let task = address(ev.task());
            self.base.set(frames.len());
            self.frames.replace(
                frames.into_iter().map(|it| Frame { task, is_offer: true, ..it }).collect(),
            );
            // With a list of no known length, a rest parameter is not known either.
            let args = ev.alloc_slice(&vec![Value::UNKNOWN; closure.arity()]);
            let at = Loc { pos: u32::MAX, ..closure.at() };
            let mut call = Call::new(args, at);
            call.this = this;
            ev.survive(|| ev.call(Value::Function(closure), &call));
            let inner = self.inner.take().into_iter();
            let inner = inner.sorted_by_key(|(_, frames)| std::cmp::Reverse(frames.len()));
            due.extend(inner.map(|it| (it, None)));
        }
        self.frames.take();
    }

    fn running(&self, ev: &Evaluator<'a>) -> Vec<Frame<'a>> {
        let (frames, task) = (self.frames.borrow(), address(ev.task()));
        let start = frames.iter().rposition(|it| it.task != task).map_or(0, |it| it + 1);
        frames[start..].to_vec()
    }

    /// Gives the JSON of the reply.
    pub fn send(&self, ev: &Evaluator<'a>, options: Value<'a>) -> Value<'a> {
        let frames = self.running(ev);
        let Some(last) = frames.last() else { return Value::UNKNOWN };
        let reply = Reply::new(ev, "", 0, last.at);
        let traced = Traced {
            stack: frames.iter().map(|it| it.at.place()).collect(),
            offers: frames.iter().rposition(|it| it.is_offer).map_or(0, |it| it + 1),
            client: ev.text_field(options, "client").unwrap_or_default().into(),
            requests: request::requests(ev, options),
            reads: Vec::new(),
        };
        let is_altered = traced.requests.iter().any(|it| it.is_altered);
        self.sent.borrow_mut().push((traced, reply));
        if is_altered { Value::UNKNOWN } else { Value::Native(reply) }
    }

    /// A name for the client that the running call makes.
    pub fn new_client(&self, ev: &Evaluator<'a>) -> Value<'a> {
        let frames = self.running(ev);
        self.makers.borrow_mut().extend(frames.iter().map(|it| it.at.source.path));
        let name = frames.last().map(|it| format!("{}:{}", it.at.source.path, it.at.pos));
        Value::Str(ev.alloc_str(&name.unwrap_or_default()))
    }

    pub fn doubt(&self, client: &str, change: Change) {
        self.doubts.borrow_mut().0.insert((client.into(), change));
    }

    pub fn finish(&self, doubts: &mut Doubts) -> Vec<Traced> {
        doubts.0.extend(self.doubts.take().0);
        let with_reads = |(mut traced, reply): (Traced, &Reply)| {
            reply.list_reads(&[], &mut traced.reads);
            traced
        };
        self.sent.take().into_iter().map(with_reads).collect()
    }
}

fn note_holders<'a>(
    ev: &Evaluator<'a>,
    value: Value<'a>,
    depth: usize,
    holders: &mut FxHashMap<usize, Value<'a>>,
) {
    let (Value::Cell(_), 1..) = (value, depth) else { return };
    let Value::Object(object) = ev.force(value) else { return };
    for prop in object.props {
        match ev.resolve(prop.value) {
            Value::Function(closure) => _ = holders.insert(address(closure), value),
            inner => note_holders(ev, inner, depth - 1, holders),
        }
    }
}

/// A class gets an instance for any arguments, unless its file makes one.
fn methods_of<'a>(ev: &Evaluator<'a>, value: Value<'a>, all: &[Value<'a>]) -> Vec<&'a Closure<'a>> {
    let mut methods = ev.methods(value);
    let place = |it| ev.declarations(it).first().map(|it| it.place());
    let is_instance =
        |it: &Value<'a>| matches!(it, Value::Instance(_)) && place(*it) == place(value);
    if let (Value::Class(_), [at, ..]) = (value, &ev.declarations(value)[..])
        && !all.iter().any(is_instance)
    {
        methods.extend(ev.methods(ev.shared(|| ev.apply(value, &[Value::UNKNOWN; 6], *at))));
    }
    methods
}

impl<'a> Watcher<'a> for Trace<'a> {
    fn made(&self, ev: &Evaluator<'a>, closure: &'a Closure<'a>) {
        let (source, frames) = (closure.at().source, self.running(ev));
        let base = if ev.in_handler() { self.base.get() } else { 0 };
        // A helper's function shows more than it does alone only where the helper gets a path.
        let is_telling = frames.len() <= base || frames.iter().skip(base).any(|it| it.gets_path);
        if source.package.is_some() || !is_telling {
            return;
        }
        if ev.in_handler() {
            return self.inner.borrow_mut().push((closure, frames));
        }
        let file = frames.first().map_or(source.path, |it| it.at.source.path);
        self.declared.borrow_mut().entry(file).or_default().push((closure, frames));
    }

    fn around(
        &self,
        ev: &Evaluator<'a>,
        closure: &'a Closure<'a>,
        call: &Call<'a>,
        work: &dyn Fn() -> Value<'a>,
    ) -> Value<'a> {
        // Code that is not read may call it later too, when more of what it uses is there.
        let is_blind = matches!(call.args, [Value::Unknown(None), Value::Unknown(None), ..]);
        if closure.is_nested() && !is_blind {
            self.called.borrow_mut().insert(address(closure));
        }
        if call.at.source.package.is_some() || call.at.pos == u32::MAX {
            return work();
        }
        let gets_path = call.args.iter().any(|it| text::holds_path(ev, *it));
        let (task, is_offer) = (address(ev.task()), ev.in_handler() && self.is_rendering.take());
        self.frames.borrow_mut().push(Frame { at: call.at, task, gets_path, is_offer });
        let result = work();
        self.frames.borrow_mut().pop();
        result
    }

    fn text(&self, ev: &Evaluator<'a>, parts: &[Value<'a>]) -> Value<'a> {
        text::joined(ev, parts)
    }

    fn fallback(&self, _: &Evaluator<'a>, first: Value<'a>, second: Value<'a>) {
        if Reply::among(first).next().and(Reply::among(second).next()).is_some() {
            Reply::among(first).chain(Reply::among(second)).for_each(Reply::excuse);
        }
    }

    fn shared_member(&self, _: &Evaluator<'a>, member: Value<'a>) {
        Reply::among(member).for_each(Reply::excuse);
    }

    fn render(&self, ev: &Evaluator<'a>, attributes: Value<'a>, work: &dyn Fn()) {
        if self.frames.borrow().len() < MAX_RENDER_DEPTH && text::holds_path(ev, attributes) {
            self.is_rendering.set(true);
            work();
            self.is_rendering.set(false);
        }
    }
}
