//! The parts of a request that code reads for itself. Each notes how it is used.

use super::{Framework, Thing};
use crate::typescript::{Call, Evaluator, Loc, Observation, Slot, Value};

/// Code can walk down a request without end, as a recursive sanitiser does.
const MAX_DEPTH: usize = 8;
/// The name of a list's items among an input's members.
const ITEM: &str = "[]";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputId(usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Body,
    Query,
    Headers,
}

#[derive(Clone)]
pub struct Input<'a> {
    pub part: Part,
    pub name: &'a str,
    pub parent: Option<InputId>,
    pub members: Vec<InputId>,
    pub item: Option<InputId>,
    /// What it is cast to, passed as, or parsed by.
    pub types: Vec<Value<'a>>,
    pub used_as: Vec<Value<'a>>,
    pub defaults: Vec<Value<'a>>,
    /// Where it is first read.
    pub at: Loc<'a>,
    /// Some test asks whether it is there.
    pub is_tested: bool,
    is_read: bool,
    is_found: &'a Slot<'a>,
    /// The value that stands for it, and that for it where it is known to be there.
    handles: [Value<'a>; 2],
}

impl<'a> Framework<'a> {
    pub(super) fn new_input(
        &'a self,
        ev: &Evaluator<'a>,
        part: Part,
        parent: Option<InputId>,
        name: &'a str,
        at: Loc<'a>,
    ) -> InputId {
        let id = InputId(self.inputs.borrow().len());
        self.inputs.borrow_mut().push(Input {
            part,
            name,
            parent,
            members: Vec::new(),
            item: None,
            types: Vec::new(),
            used_as: Vec::new(),
            defaults: Vec::new(),
            at,
            is_tested: false,
            is_read: parent.is_some(),
            is_found: ev.fact(Value::Bool(false)),
            handles: [parent.is_none() || name == ITEM, true]
                .map(|is_there| self.wrap(Thing::Input(id, is_there))),
        });
        id
    }

    pub fn input(&self, id: InputId) -> Input<'a> {
        self.inputs.borrow()[id.0].clone()
    }

    fn on_input<T>(&self, id: InputId, work: impl FnOnce(&mut Input<'a>) -> T) -> T {
        work(&mut self.inputs.borrow_mut()[id.0])
    }

    pub(super) fn read_input(&self, id: InputId, at: Loc<'a>) -> Value<'a> {
        self.on_input(id, |input| {
            if !std::mem::replace(&mut input.is_read, true) {
                input.at = at;
            }
            input.handles[0]
        })
    }

    /// The inputs from `first` on that the current path has tested and found.
    pub(super) fn found_inputs(&self, first: InputId) -> Vec<InputId> {
        let inputs = self.inputs.borrow();
        (first.0..inputs.len())
            .filter(|&at| inputs[at].is_found.get().is(Value::Bool(true)))
            .map(InputId)
            .collect()
    }

    fn inner_input(
        &'a self,
        ev: &Evaluator<'a>,
        id: InputId,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        let (part, known, depth) = {
            let inputs = self.inputs.borrow();
            let Input { part, members, item, .. } = &inputs[id.0];
            let known =
                members.iter().chain(item).copied().find(|member| inputs[member.0].name == name);
            ev.spend(members.len() / 16);
            (*part, known, std::iter::successors(Some(id), |at| inputs[at.0].parent).count())
        };
        if depth > MAX_DEPTH {
            return Value::UNKNOWN;
        }
        let inner = known.unwrap_or_else(|| {
            let inner = self.new_input(ev, part, Some(id), name, at);
            self.on_input(id, |input| {
                if name == ITEM { input.item = Some(inner) } else { input.members.push(inner) }
            });
            inner
        });
        self.read_input(inner, at)
    }

    pub(super) fn input_member(
        &'a self,
        ev: &Evaluator<'a>,
        id: InputId,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        let (part, is_root) = self.on_input(id, |input| (input.part, input.parent.is_none()));
        match (part, is_root) {
            (_, false) if name == "length" => Value::Number,
            (Part::Headers, true) => {
                self.inner_input(ev, id, ev.keep_text(&name.to_lowercase()), at)
            }
            (Part::Headers, false) => Value::String,
            (_, false) if name.parse::<usize>().is_ok() => self.inner_input(ev, id, ITEM, at),
            _ => self.inner_input(ev, id, name, at),
        }
    }

    /// Code sets a member of an input itself.
    pub(super) fn fill_input(&self, id: InputId, name: &'a str) {
        if let (part, None) = self.on_input(id, |input| (input.part, input.parent)) {
            self.with(|exchange| exchange.filled.push((part, name)));
        }
    }

    pub(super) fn input_items(&'a self, ev: &Evaluator<'a>, id: InputId) -> Value<'a> {
        let at = self.on_input(id, |input| input.at);
        ev.array_of(self.inner_input(ev, id, ITEM, at))
    }

    pub(super) fn invoke_input(
        &'a self,
        ev: &Evaluator<'a>,
        id: InputId,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        match name {
            "map" | "flatMap" | "filter" | "forEach" | "reduce" | "some" | "every" | "find"
            | "join" | "sort" => Some(ev.invoke(self.input_items(ev, id), name, call)),
            "trim" | "toLowerCase" | "toUpperCase" | "split" | "startsWith" | "endsWith"
            | "replace" | "match" => {
                self.observe_input(ev, id, Observation::UsedAs(Value::String));
                Some(ev.invoke(Value::String, name, call))
            }
            _ => None,
        }
    }

    pub(super) fn observe_input(
        &'a self,
        ev: &Evaluator<'a>,
        id: InputId,
        observation: Observation<'a>,
    ) {
        let add = |list: &mut Vec<Value<'a>>, value: Value<'a>| {
            // Far more than tell anything, so that a loop of casts stays cheap.
            if list.len() < 16 && !value.is_open() && !list.iter().any(|known| known.is(value)) {
                list.push(value);
            }
        };
        let (is_found, is_root, is_untyped) =
            self.on_input(id, |it| (it.is_found, it.parent.is_none(), it.types.is_empty()));
        match observation {
            Observation::Present if is_root => {}
            Observation::Present => {
                self.on_input(id, |input| input.is_tested = true);
                ev.write(is_found, Value::Bool(true))
            }
            Observation::Typed(ty, _) => {
                // A whole body counts as found on the paths that give it its first type.
                if is_root && is_untyped {
                    ev.write(is_found, Value::Bool(true));
                }
                self.on_input(id, |input| add(&mut input.types, ty))
            }
            Observation::UsedAs(kind) => self.on_input(id, |input| add(&mut input.used_as, kind)),
            Observation::Default(value) => {
                self.on_input(id, |input| add(&mut input.defaults, value))
            }
        }
    }

    /// The type that the code gives an input, or the one that holds it.
    pub fn input_type(&'a self, ev: &Evaluator<'a>, id: InputId) -> Option<Value<'a>> {
        let (part, name, parent, types) =
            self.on_input(id, |it| (it.part, it.name, it.parent, it.types.clone()));
        let inherited = |holder: Value<'a>| match ev.plain(ev.non_nullish(holder)) {
            list @ Value::List(_) if name == ITEM => Some(ev.element(list)),
            Value::Object(object) => ev
                .prop(object, name)
                .map(|it| if it.optional { ev.or_undefined(it.value) } else { it.value }),
            _ => None,
        };
        let from_above = match parent {
            None if part == Part::Body => {
                self.with(|exchange| exchange.declared.body).flatten().map(|(ty, _)| ty)
            }
            None => None,
            Some(parent) => {
                let own = self.on_input(parent, |input| input.types.clone());
                self.input_type(ev, parent).into_iter().chain(own).find_map(inherited)
            }
        };
        from_above
            .into_iter()
            .chain(types)
            .find(|ty| !ev.members(*ty).iter().any(|case| ev.plain(*case).is_open()))
    }

    pub(super) fn input_view(
        &'a self,
        ev: &Evaluator<'a>,
        id: InputId,
        is_there: bool,
    ) -> Value<'a> {
        let (part, is_root) = self.on_input(id, |input| (input.part, input.parent.is_none()));
        let ty = self.input_type(ev, id);
        let is_nested = |ty| {
            ev.members(ty)
                .iter()
                .any(|case| matches!(ev.plain(*case), Value::Object(_) | Value::List(_)))
        };
        let view = match (part, ty) {
            (Part::Body, Some(ty)) => ty,
            _ if is_root => ev.record(Value::UNKNOWN),
            (Part::Body, None) => Value::UNKNOWN,
            // Whatever a cast claims, a query's values arrive as text.
            (_, Some(ty)) if is_nested(ty) => Value::UNKNOWN,
            _ if self.on_input(id, |input| input.item.is_some() || !input.members.is_empty()) => {
                Value::UNKNOWN
            }
            _ => ev.or_undefined(Value::String),
        };
        if is_there { ev.non_nullish(view) } else { view }
    }

    pub(super) fn input_cases(&'a self, ev: &Evaluator<'a>, id: InputId) -> Value<'a> {
        let may_be_null = ev
            .members(self.input_view(ev, id, false))
            .iter()
            .any(|case| matches!(ev.plain(*case), Value::Null));
        let there = self.on_input(id, |input| input.handles[1]);
        ev.union([there, Value::Undefined].into_iter().chain(may_be_null.then_some(Value::Null)))
    }
}
