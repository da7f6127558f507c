//! The parts of a request that code reads for itself. Each notes how it is used.

mod lists;
mod replaced;
mod value;

use std::cell::{Cell, OnceCell};

use self::lists::ListTest;
use self::replaced::Replaced;
pub use self::value::InputValue;
use super::Exchange;
use super::trial::{Change, Trial};
use crate::libraries::guard::Part;
use crate::typescript::{Escape, Evaluator, Loc, Log, Reach, Slot, Value};

/// Code can walk down a request without end, as a recursive sanitiser does.
const MAX_DEPTH: usize = 8;
/// A longer list of allowed values is no enum that a reader would want.
pub const MAX_CONSTANTS: usize = 256;
/// The name of a list's items among an input's members.
const ITEM: &str = "[]";

/// The body, the query, the headers, or a field anywhere within them.
pub struct Input<'a> {
    pub part: Part,
    pub name: &'a str,
    pub parent: Option<&'a Input<'a>>,
    pub members: Log<'a, &'a Input<'a>>,
    pub item: Cell<Option<&'a Input<'a>>>,
    pub listing: Cell<Listing>,
    list_test: OnceCell<&'a ListTest<'a>>,
    /// The type argument of `req` for a whole part.
    pub declared: Cell<Option<Value<'a>>>,
    /// An object of the members that the framework puts in, whatever the caller sends.
    pub given: Cell<Option<Value<'a>>>,
    /// What it is cast to, passed as, or parsed by.
    pub types: Log<'a, Value<'a>>,
    pub used_as: Log<'a, Value<'a>>,
    pub defaults: Log<'a, Value<'a>>,
    /// The members that code has set itself.
    pub filled: Log<'a, &'a str>,
    replaced: Log<'a, &'a Replaced<'a>>,
    /// Code that is not followed has had it, and may have set any member.
    pub escape: Cell<Option<&'a Escape<'a>>>,
    /// For a header, the texts that code expects it to start with. A blank stands for any word.
    pub prefixes: Log<'a, &'a str>,
    /// Where it is first read.
    pub at: Cell<Loc<'a>>,
    /// Some test asks whether it is there.
    pub is_tested: Cell<bool>,
    /// Some path ends where it is missing, so it is likely to be needed.
    pub is_demanded: Cell<bool>,
    /// The positions of the first and the last middleware that read it. The handler comes after them all.
    pub readers: Span,
    /// Those of the first and the last that parse it, ask for its type, or compare it with a constant.
    pub testers: Span,
    /// Something stands in where it is missing or null.
    pub has_fallback: Cell<bool>,
    /// Some test treats null as it does a missing value.
    pub is_guarded: Cell<bool>,
    /// Some test tells the two apart, so null may be refused where a missing value is not.
    pub is_distinguished: Cell<bool>,
    /// Some test asks for its type.
    pub is_type_tested: Cell<bool>,
    /// For the `Cookie` header, a package has split it, so that code reads its cookies by name.
    pub is_split: Cell<bool>,
    /// A library converts it to the type that it is used as.
    pub is_coerced: Cell<bool>,
    /// The constants that it is compared with.
    pub compared: Log<'a, Value<'a>>,
    /// How many of them the longest list has that it is looked up in.
    pub most_listed: Cell<usize>,
    /// No request succeeds without it. For a whole part: without being given a type.
    pub is_needed: Cell<bool>,
    /// No request succeeds where it is none of those constants.
    pub is_enum: Cell<bool>,
    /// Code uses it as a file, and some request succeeds where it is a text.
    pub may_be_text: Cell<bool>,
    /// For a whole part, some request succeeds that none of its schemas has parsed.
    pub may_go_unparsed: Cell<bool>,
    /// How often code takes it as a whole, and so may read any member. Parsing it does not count.
    pub whole_uses: Cell<isize>,

    /// That of the running middleware.
    position: &'a Cell<usize>,
    /// For a whole part, whether this path has given it its first type.
    is_typed: Option<&'a Slot<'a>>,
    trial: Option<&'a Trial<'a>>,
    change: Cell<Option<Change>>,
    /// The value that stands for it, and that for it where it is known to be there.
    values: OnceCell<[Value<'a>; 2]>,
}

/// How surely an input that has an item is a list, from the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listing {
    /// Code reads only its position 0, which a text has too.
    #[default]
    Headed,
    /// Code reads it by numbers, which may be the keys of an object, or takes other things too.
    Open,
    /// It has a length, as a text does too.
    Measured,
    Iterated,
    /// Code takes a lone item in place of the list.
    OrItem,
}

/// The positions of the first and the last middleware that do something.
#[derive(Default)]
pub struct Span(Cell<Option<(usize, usize)>>);

impl Span {
    pub fn get(&self) -> Option<(usize, usize)> {
        self.0.get()
    }

    pub fn note(&self, position: usize) {
        self.0.update(|span| Some((span.map_or(position, |(first, _)| first), position)));
    }
}

/// What code has left on an input so far. The numbers are lengths of its logs.
#[derive(Clone, Copy)]
pub(super) struct Traces<'a> {
    filled: usize,
    types: usize,
    escape: Option<&'a Escape<'a>>,
    is_typed: Option<Value<'a>>,
}

impl<'a> Input<'a> {
    pub fn root(
        ev: &Evaluator<'a>,
        part: Part,
        trial: Option<&'a Trial<'a>>,
        position: &'a Cell<usize>,
        at: Loc<'a>,
    ) -> &'a Self {
        Input::new(ev, part, None, "", trial, position, at)
    }

    fn new(
        ev: &Evaluator<'a>,
        part: Part,
        parent: Option<&'a Self>,
        name: &'a str,
        trial: Option<&'a Trial<'a>>,
        position: &'a Cell<usize>,
        at: Loc<'a>,
    ) -> &'a Self {
        let input = ev.alloc(Input {
            part,
            name,
            parent,
            members: Log::new(ev),
            item: Cell::default(),
            listing: Cell::default(),
            list_test: OnceCell::new(),
            declared: Cell::default(),
            given: Cell::default(),
            types: Log::new(ev),
            used_as: Log::new(ev),
            defaults: Log::new(ev),
            filled: Log::new(ev),
            replaced: Log::new(ev),
            escape: Cell::default(),
            prefixes: Log::new(ev),
            at: Cell::new(at),
            is_tested: Cell::default(),

            whole_uses: Cell::default(),
            is_demanded: Cell::default(),
            readers: Span::default(),
            testers: Span::default(),
            position,
            has_fallback: Cell::default(),
            is_guarded: Cell::default(),
            is_distinguished: Cell::default(),
            is_type_tested: Cell::default(),
            is_split: Cell::default(),
            is_coerced: Cell::default(),
            compared: Log::new(ev),
            most_listed: Cell::default(),
            is_needed: Cell::new(parent.is_none()),
            is_enum: Cell::default(),
            may_be_text: Cell::default(),
            may_go_unparsed: Cell::default(),
            is_typed: parent.is_none().then(|| ev.path_slot(Value::Bool(false))),
            trial,
            change: Cell::default(),
            values: OnceCell::new(),
        });
        input.change.set(trial.and_then(|trial| trial.change_of(input)));
        input
    }

    /// Whether two requests have them in the same place.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.part, self.name) == (other.part, other.name)
            && match (self.parent, other.parent) {
                (Some(mine), Some(theirs)) => mine.is_like(theirs),
                (mine, theirs) => mine.is_none() && theirs.is_none(),
            }
    }

    /// This input and all within it.
    pub fn tree(&'a self) -> Vec<&'a Self> {
        let inner = self.members.iter().chain(self.item.get()).flat_map(Input::tree);
        std::iter::once(self).chain(inner).collect()
    }

    /// False for a whole part and for a list's items.
    pub fn is_field(&self) -> bool {
        self.parent.is_some() && self.name != ITEM
    }

    pub fn is_credential(&self) -> bool {
        self.part == Part::Cookies
            || self.is_authorization()
            || (self.is_cookie_header() && !self.is_split.get())
    }

    pub fn is_cookie_header(&self) -> bool {
        (self.part, self.name) == (Part::Headers, "cookie")
    }

    pub fn is_authorization(&self) -> bool {
        (self.part, self.name) == (Part::Headers, "authorization")
    }

    /// Whether a caller could prove itself by it.
    pub fn may_prove(&self) -> bool {
        self.is_credential() || (self.part == Part::Headers && super::headers::may_prove(self.name))
    }

    /// Whether it is a header that browsers and proxies set, so that a caller has no say in it.
    pub fn is_implicit(&self) -> bool {
        self.part == Part::Headers
            && !self.is_credential()
            && super::headers::is_implicit(self.name)
    }

    /// A member by a name that is known only at run time. Any header may be a credential.
    pub fn any_text(&self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        // Whichever cookie it is, it comes in that header.
        if self.part == Part::Cookies
            && let Some(exchange) = Exchange::current(ev)
            && let jar = exchange.headers.child(ev, "cookie", at)
            && jar.is_credential()
        {
            return jar.read(ev, at);
        }
        if self.may_prove() {
            ev.escape(Value::UNKNOWN, &[], Reach::CREDENTIALS, at);
        }
        ev.or_undefined(Value::String)
    }

    /// Whether code that is not followed may have set its members.
    pub fn may_be_filled(&self) -> bool {
        let mut holders = std::iter::successors(Some(self), |it| it.parent);
        matches!(self.part, Part::Body | Part::Query) && holders.any(|it| it.escape.get().is_some())
    }

    /// What the schemas that code parses it with give out.
    pub fn parsed_types(&self) -> impl Iterator<Item = Value<'a>> {
        self.types.iter().filter(|ty| ty.as_parsed().is_some())
    }

    /// A trial has left it out.
    pub fn is_absent(&'a self) -> bool {
        matches!(self.change(), Some(Change::Absent))
    }

    /// A trial has made it one that no schema takes.
    pub fn is_invalid(&'a self) -> bool {
        self.testers.note(self.position.get());
        matches!(self.change(), Some(Change::Invalid))
    }

    /// Whether code uses a field of a form as a `File`.
    pub fn is_file(&self) -> bool {
        let is_files = |it: &Input| matches!(it.name, "name" | "size" | "type" | "lastModified");
        self.used_as.iter().any(|it| it.is(Value::Bytes))
            || (!self.members.is_empty() && self.members.iter().all(is_files))
    }

    /// Whether code goes on with null as it does without the field.
    pub fn takes_null(&self) -> bool {
        let may_refuse = self.is_distinguished.get() || self.is_type_tested.get();
        self.has_fallback.get() || (self.is_guarded.get() && !may_refuse)
    }

    pub fn note_whole_use(&self) {
        self.whole_uses.update(|count| count + 1);
    }

    /// What it has just been handed to reads only members that are known.
    pub fn excuse_whole_use(&self) {
        self.whole_uses.update(|count| count - 1);
    }

    /// The current path succeeds.
    pub fn note_success(&self) {
        let is_typed = self.is_typed.is_some_and(|slot| slot.get().is(Value::Bool(true)));
        self.is_needed.update(|needed| needed && is_typed);
    }

    fn values(&'a self, ev: &Evaluator<'a>) -> [Value<'a>; 2] {
        let is_always_there = !self.is_field() || self.change().is_some();
        let value = |is_there| ev.native(InputValue { input: self, is_there });
        *self.values.get_or_init(|| [is_always_there, true].map(value))
    }

    pub fn read(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        if self.readers.get().is_none() {
            self.at.set(at);
        }
        self.readers.note(self.position.get());
        let is_filled = self
            .parent
            .is_some_and(|it| it.may_be_filled() || it.filled.iter().any(|name| name == self.name));
        match self.change() {
            Some(Change::Absent) if !is_filled => ev.surely_undefined(),
            Some(Change::Constant(_))
                if let Some(it) = self.trial.and_then(|it| it.constant(self)) =>
            {
                it
            }
            Some(Change::Text) => Value::Str("text"),
            _ => self.values(ev)[0],
        }
    }

    /// What a trial has done to it.
    fn change(&'a self) -> Option<Change> {
        let (trial, change) = self.trial.zip(self.change.get())?;
        if !trial.met.iter().any(|it| std::ptr::eq(it, self)) {
            trial.met.push(self);
        }
        Some(change)
    }

    /// A whole body as `JSON.parse` gives it. That it came as bytes or text tells nothing more.
    pub fn parsed(&'a self, ev: &Evaluator<'a>, at: Loc<'a>) -> Value<'a> {
        let is_raw = |ty: Value<'a>| {
            ev.cases(ty).iter().any(|it| matches!(ev.plain(*it), Value::Bytes | Value::String))
        };
        for log in [&self.types, &self.used_as] {
            log.take().into_iter().filter(|ty| !is_raw(*ty)).for_each(|ty| log.push(ty));
        }
        self.read(ev, at)
    }

    fn inner(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        ev.spend(self.members.len() / 16);
        if std::iter::successors(Some(self), |input| input.parent).count() > MAX_DEPTH {
            return Value::UNKNOWN;
        }
        self.replaced_or(ev, name, || self.child(ev, name, at).read(ev, at))
    }

    pub(super) fn child(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> &'a Self {
        let known = self.members.iter().chain(self.item.get()).find(|inner| inner.name == name);
        known.unwrap_or_else(|| {
            let inner = Input::new(ev, self.part, Some(self), name, self.trial, self.position, at);
            if name == ITEM {
                self.item.set(Some(inner))
            } else {
                self.members.push(inner)
            }
            inner
        })
    }

    pub(super) fn traces(&self) -> Traces<'a> {
        let (filled, types) = (self.filled.len(), self.types.len());
        Traces { filled, types, escape: self.escape.get(), is_typed: self.is_typed.map(Slot::get) }
    }

    /// Takes on those that its twin in another request once had.
    pub(super) fn take_traces(&self, ev: &Evaluator<'a>, twin: &Self, traces: Traces<'a>) {
        self.filled.extend(twin.filled.iter().take(traces.filled));
        self.types.extend(twin.types.iter().take(traces.types));
        self.escape.set(traces.escape);
        self.is_typed.zip(traces.is_typed).into_iter().for_each(|(slot, it)| ev.write(slot, it));
    }

    pub fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        if name == "length" {
            self.listing.update(|it| it.max(Listing::Measured));
        } else if name.parse::<usize>().is_ok_and(|position| position > 0) {
            self.listing.update(|it| it.max(Listing::Open));
        }
        match (self.part, self.parent) {
            _ if let Some(given) = self.given.get().and_then(|it| ev.field(it, name)) => given,
            (_, Some(_)) if name == "length" => Value::Number,
            (Part::Headers, None) => self.inner(ev, ev.alloc_str(&name.to_lowercase()), at),
            (Part::Headers | Part::Cookies, Some(_)) => Value::String,
            (_, Some(_)) if name.parse::<usize>().is_ok() => {
                let is_text = self.used_as.iter().any(|it| it.is(Value::String));
                if is_text && self.used_as.len() == 1 {
                    ev.or_undefined(Value::String)
                } else {
                    self.inner(ev, ITEM, at)
                }
            }
            _ => self.inner(ev, name, at),
        }
    }

    /// The type that the code gives it, or the input that holds it.
    pub fn ty(&self, ev: &Evaluator<'a>) -> Option<Value<'a>> {
        let inherited = |holder: Value<'a>| match ev.plain(ev.non_nullish(holder)) {
            list @ Value::List(_) if self.name == ITEM => Some(ev.element(list)),
            Value::Object(object) => ev.prop(object, self.name).map(|prop| ev.read(prop)),
            Value::Bytes => Some(ev.member(Value::Bytes, self.name, self.at.get())),
            _ => None,
        };
        let from_above = self.parent.map_or(self.declared.get(), |parent| {
            parent.ty(ev).into_iter().chain(parent.types.iter()).find_map(inherited)
        });
        let is_closed = |ty: &Value<'a>| !ev.cases(*ty).iter().any(|it| ev.plain(*it).is_open());
        from_above.into_iter().chain(self.types.iter()).find(is_closed)
    }
}
