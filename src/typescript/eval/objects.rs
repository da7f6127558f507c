//! Makes and reads objects.

use rustc_hash::FxHashMap;

use super::Evaluator;
use crate::typescript::files::Loc;
use crate::typescript::library::Record;
use crate::typescript::value::*;

/// Up to this many props, a search beats an index.
const SMALL: usize = 48;

/// An object in the making.
#[derive(Default)]
pub struct Props<'a> {
    list: Vec<Prop<'a>>,
    positions: FxHashMap<&'a str, usize>,
    pub rest: Option<Value<'a>>,
    pub exact: bool,
    pub label: Option<(&'a str, Loc<'a>)>,
    pub record: Option<&'a dyn Record<'a>>,
}

impl<'a> Props<'a> {
    pub fn literal() -> Self {
        Props { exact: true, ..Props::default() }
    }

    pub(super) fn with_capacity(props: usize) -> Self {
        Props { list: Vec::with_capacity(props), ..Props::default() }
    }

    /// A copy to change. It has lost the label.
    pub fn of(object: &Object<'a>) -> Self {
        let mut list = Vec::with_capacity(object.props.len() + 1);
        list.extend_from_slice(object.props);
        Props {
            list,
            rest: object.rest,
            exact: object.exact,
            record: object.record,
            ..Props::default()
        }
    }

    /// A copy from which a key is deleted. `None` may be any.
    pub fn without(object: &Object<'a>, key: Option<&'a str>) -> Self {
        let mut props = Props::of(object);
        match key {
            Some(name) => props.remove(name),
            None => props.iter_mut().for_each(|prop| prop.optional = true),
        }
        props
    }

    pub fn get(&mut self, name: &str) -> Option<&mut Prop<'a>> {
        if self.list.len() <= SMALL {
            return self.list.iter_mut().find(|prop| is_same_text(prop.name, name));
        }
        let known = self.positions.len();
        self.positions
            .extend(self.list.iter().enumerate().skip(known).map(|(at, prop)| (prop.name, at)));
        self.positions.get(name).map(|&at| &mut self.list[at])
    }

    pub fn set(&mut self, prop: Prop<'a>) {
        match self.get(prop.name) {
            Some(old) => *old = prop,
            None => self.list.push(prop),
        }
    }

    /// For a name that it does not have yet.
    pub(super) fn push(&mut self, prop: Prop<'a>) {
        self.list.push(prop);
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Prop<'a>> {
        self.list.iter_mut()
    }

    pub fn retain(&mut self, keep: impl Fn(&Prop<'a>) -> bool) {
        self.list.retain(keep);
        self.positions.clear();
    }

    /// A record or a copy of an input keeps the key, as `undefined`, since one that it does not list may be there.
    pub fn remove(&mut self, name: &'a str) {
        match self.record.is_some() || self.rest.is_some_and(Value::is_tracked) {
            true => self.set(Prop::new(name, Value::Undefined)),
            false => self.retain(|prop| prop.name != name),
        }
    }

    pub fn add_rest(&mut self, ev: &Evaluator<'a>, value: Value<'a>) {
        self.rest = Some(ev.union(self.rest.into_iter().chain([value])));
    }

    /// Adds a value under a key that may be one of those listed.
    pub fn add_over(&mut self, ev: &Evaluator<'a>, value: Value<'a>) {
        // A request's body has no `undefined`, and it stands for all its fields.
        let other = if value.is_tracked() { Value::PRESENT } else { value };
        for prop in self.list.iter_mut().filter(|it| it.name != super::PROTOTYPE) {
            prop.value = ev.union([prop.value, other]);
        }
        self.add_rest(ev, value);
    }

    /// `known` is given back where it is the same, which spares memory and later joins.
    pub(super) fn finish_like(self, ev: &Evaluator<'a>, known: &'a Object<'a>) -> Value<'a> {
        let is_same = |(a, b): (&Prop<'a>, &Prop<'a>)| {
            a.value.is(b.value) && a.optional == b.optional && is_same_text(a.name, b.name)
        };
        let is_known = (self.list.len(), self.exact) == (known.props.len(), known.exact)
            && known.label.is_none()
            && self.record.map(address) == known.record.map(address)
            && self.rest.map(Value::identity) == known.rest.map(Value::identity)
            && self.list.iter().zip(known.props).all(is_same);
        if is_known { Value::Object(known) } else { self.finish(ev) }
    }

    pub fn finish(self, ev: &Evaluator<'a>) -> Value<'a> {
        Value::Object(self.into_object(ev))
    }

    pub fn into_object(self, ev: &Evaluator<'a>) -> &'a Object<'a> {
        let Props { rest, exact, label, record, .. } = self;
        ev.alloc(Object {
            props: ev.alloc_slice(&self.list),
            rest,
            exact,
            label: label.map(|it| ev.alloc(it)),
            record,
            ..Object::default()
        })
    }
}

impl<'a> Evaluator<'a> {
    /// An object that has these props, and perhaps others.
    pub fn object(&self, props: &[Prop<'a>]) -> Value<'a> {
        Value::Object(self.alloc(Object { props: self.alloc_slice(props), ..Object::default() }))
    }

    /// An object with any keys.
    pub fn record(&self, values: Value<'a>) -> Value<'a> {
        Value::Object(self.alloc(Object { rest: Some(values), ..Object::default() }))
    }

    pub fn prop(&self, object: &'a Object<'a>, name: &str) -> Option<&'a Prop<'a>> {
        let props = object.props;
        if props.len() <= SMALL {
            return props.iter().find(|prop| is_same_text(prop.name, name));
        }
        let index = object.index.get_or_init(|| {
            let order = self.arena.alloc_slice_fill_with(props.len(), |at| at as u32);
            order.sort_unstable_by_key(|&at| props[at as usize].name);
            self.arena.alloc(&*order)
        });
        let found = index.binary_search_by_key(&name, |&at| props[at as usize].name).ok()?;
        Some(&props[index[found] as usize])
    }

    /// What reading a prop gives.
    pub fn read(&self, prop: &Prop<'a>) -> Value<'a> {
        if prop.optional { self.or_undefined(prop.value) } else { prop.value }
    }

    /// The value of a key that is surely or perhaps there.
    pub fn field(&self, object: Value<'a>, name: &str) -> Option<Value<'a>> {
        let Value::Object(object) = self.force(object) else { return None };
        let value = self.resolve(self.prop(object, name)?.value);
        (!matches!(value, Value::Undefined)).then_some(value)
    }

    pub fn text_field(&self, object: Value<'a>, name: &str) -> Option<&'a str> {
        self.text(self.field(object, name)?)
    }

    /// Whether an option is surely on.
    pub fn is_set(&self, options: Value<'a>, name: &str) -> bool {
        self.field(options, name).is_some_and(|flag| self.truth(flag) == Some(true))
    }

    /// `...source` within an object literal.
    pub fn spread_into(&self, props: &mut Props<'a>, source: Value<'a>) {
        let cases = self.few_cases(source);
        let mut merged: Option<Props> = None;
        for case in cases {
            let mut own = Props::literal();
            match self.loaded(case) {
                _ if case.is_tracked() => own.rest = Some(case),
                Value::Object(object) => {
                    own = Props::of(object);
                    own.list.retain(|it| it.name != super::PROTOTYPE);
                }
                Value::Module(module) => {
                    let names = self.export_names(module);
                    own.list = names
                        .iter()
                        .map(|name| Prop::new(name, self.lazy_export(module, name)))
                        .collect();
                }
                unknown @ Value::Unknown(_) => own.rest = Some(unknown.unknown_part()),
                Value::Any
                | Value::Instance(_)
                | Value::Native(_)
                | Value::List(_)
                | Value::Error => {
                    own.rest = Some(Value::UNKNOWN);
                }
                _ => {}
            }
            merged = Some(match merged {
                None => own,
                Some(earlier) => self.either_props(earlier, own),
            });
        }
        let Some(merged) = merged else { return };
        let earlier_rest = props.rest;
        props.exact &= merged.exact;
        props.record = joined_record(props.record, merged.record);
        merged.rest.into_iter().for_each(|rest| props.add_over(self, rest));
        for prop in merged.list {
            match props.get(prop.name) {
                Some(old) if prop.optional => old.value = self.union([old.value, prop.value]),
                Some(old) => *old = prop,
                None if prop.optional => props.list.push(self.or_among(prop, earlier_rest)),
                None => props.list.push(prop),
            }
        }
    }

    /// A prop that may be missing, or be among an object's other keys.
    pub(super) fn or_among(&self, prop: Prop<'a>, rest: Option<Value<'a>>) -> Prop<'a> {
        let other = rest.filter(|it| !it.is_tracked());
        Prop { optional: true, value: self.union([prop.value].into_iter().chain(other)), ..prop }
    }

    fn either_props(&self, mut a: Props<'a>, mut b: Props<'a>) -> Props<'a> {
        for mine in &mut a.list {
            match b.get(mine.name) {
                Some(theirs) => mine.optional |= theirs.optional,
                None => *mine = self.or_among(*mine, b.rest),
            }
        }
        for theirs in b.list {
            match a.get(theirs.name) {
                Some(mine) => mine.value = self.union([mine.value, theirs.value]),
                None => a.list.push(self.or_among(theirs, a.rest)),
            }
        }
        b.rest.into_iter().for_each(|rest| a.add_rest(self, rest));
        a.exact &= b.exact;

        a.record = joined_record(a.record, b.record);
        a
    }

    /// A copy that later writes and undone paths leave as it is now.
    pub fn deep_copy(&self, value: Value<'a>) -> Value<'a> {
        self.with_retyped_parts(self.without_cells(value))
    }

    fn without_cells(&self, value: Value<'a>) -> Value<'a> {
        let value = self.changed_lazy(value).unwrap_or(value);
        let Value::Cell(slot) = self.summarised(value) else { return self.copy_content(value) };
        // An object that holds itself is cut where it comes round.
        let content = slot.get();
        slot.value.set(Value::UNKNOWN);
        let copy = self.copy_content(content);
        slot.value.set(content);
        copy
    }

    /// The shared object behind a lazy value, where the request may have changed it.
    fn changed_lazy(&self, value: Value<'a>) -> Option<Value<'a>> {
        let Value::Lazy(thunk) = value else { return None };
        let ThunkState::Done(done @ Value::Cell(slot)) = thunk.state.get() else { return None };
        (slot.is_shared() && self.has_touched_any()).then_some(done)
    }

    fn copy_content(&self, value: Value<'a>) -> Value<'a> {
        let may_change = |value: Value<'a>| {
            matches!(value, Value::Cell(_) | Value::Union(_) | Value::List(_))
                || value.declared().is_some()
                || self.changed_lazy(value).is_some()
        };
        match value {
            _ if let Some(declared) = value.declared() => self.as_declared(declared),
            Value::Union(cases) => {
                self.nested(|| self.union(cases.iter().map(|case| self.without_cells(*case))))
            }
            Value::Object(object)
                if object.label.is_none()
                    && object
                        .props
                        .iter()
                        .map(|prop| prop.value)
                        .chain(object.rest)
                        .any(may_change) =>
            {
                self.nested(|| {
                    let mut props = Props::of(object);
                    props
                        .list
                        .iter_mut()
                        .for_each(|prop| prop.value = self.without_cells(prop.value));
                    props.rest = object.rest.map(|rest| self.without_cells(rest));
                    props.finish(self)
                })
            }
            Value::List(list) if self.items(list).iter().any(|item| may_change(item.value)) => self
                .nested(|| {
                    let items = self
                        .items(list)
                        .iter()
                        .map(|item| Item { value: self.without_cells(item.value), ..*item });
                    self.linked_list(None, &items.collect::<Vec<_>>(), list.is_tuple)
                }),
            other => other,
        }
    }
}

/// What an object is a record of, once it has the fields of two.
pub(super) fn joined_record<'a>(
    a: Option<&'a dyn Record<'a>>,
    b: Option<&'a dyn Record<'a>>,
) -> Option<&'a dyn Record<'a>> {
    match (a, b) {
        (Some(a), Some(b)) => {
            (a.entity() == b.entity()).then_some(if a.is_shared() { a } else { b })
        }
        _ => a.or(b),
    }
}
