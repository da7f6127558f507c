//! Turns instances into plain data and back, by the plan that a stand-in has for each class.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::libraries::row::{ClassMembers, Origin, of_class};
use crate::typescript::{Call, Evaluator, Identity, Item, Loc, Named, Prop, Props, Value};

/// A value with more parts is taken to hold an instance somewhere.
const MAX_SEARCHED: usize = 2000;

/// `converted(value, type, planOf, options)`
pub fn convert<'a>(ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
    let direction =
        Direction { plan_of: call.arg(2), options: ev.deep_copy(call.arg(3)), at: call.at };
    direction.start(ev).value(call.arg(0), given(ev, call.arg(1)))
}

fn given<'a>(ev: &Evaluator<'a>, value: Value<'a>) -> Option<Value<'a>> {
    Some(ev.force(value)).filter(|it| !it.is_nullish() && !it.is(Value::Global("Object")))
}

#[derive(Clone, Copy)]
struct Direction<'a> {
    plan_of: Value<'a>,
    options: Value<'a>,
    at: Loc<'a>,
}

impl<'a> Direction<'a> {
    fn start<'e>(self, ev: &'e Evaluator<'a>) -> Conversion<'e, 'a> {
        Conversion { ev, direction: self, outer: RefCell::default() }
    }
}

struct Conversion<'e, 'a> {
    ev: &'e Evaluator<'a>,
    direction: Direction<'a>,
    /// The objects around the one that is being converted.
    outer: RefCell<Vec<Value<'a>>>,
}

impl<'a> Conversion<'_, 'a> {
    /// `None` where a class's instances stay as they are.
    fn plan(&self, class: Value<'a>) -> Option<Value<'a>> {
        let (ev, Direction { plan_of, options, at }) = (self.ev, self.direction);
        let work = |options| ev.shared(|| ev.apply(plan_of, &[class, options], at));
        Some(ev.once([plan_of, class], options, work)).filter(|it| !it.is_nullish())
    }

    fn class_of(&self, value: Value<'a>) -> Option<Value<'a>> {
        match self.ev.force(value) {
            Value::Instance(_) => self.ev.classes_of(value).first().map(|it| Value::Class(it)),
            _ => ClassMembers::of(self.ev, value).map(|it| it.class),
        }
    }

    /// Whether anything in it would change.
    fn is_affected(&self, value: Value<'a>, seen: &mut FxHashSet<Identity<'a>>) -> bool {
        let (ev, value) = (self.ev, self.ev.resolve(value));
        let content = ev.force(value);
        let is_leaf = value.is_tracked() || !(content.has_parts() || content.as_data().is_some());
        if is_leaf || !seen.insert(value.identity()) {
            return false;
        }
        let class = self.class_of(value);
        if seen.len() > MAX_SEARCHED || class.is_some_and(|it| self.plan(it).is_some()) {
            return true;
        }
        let parts = match ev.plain(content) {
            Value::Collection(_) => return true,
            Value::Object(it) if ev.has_prototype(it) && class.is_none() => return true,
            Value::Object(it) => it.props.iter().map(|it| it.value).chain(it.rest).collect(),
            Value::Instance(_) => ev.own_fields(content).iter_mut().map(|it| it.value).collect(),
            Value::List(list) => ev.items(list).iter().map(|it| it.value).collect(),
            Value::Union(cases) => cases.to_vec(),
            _ => Vec::new(),
        };
        ev.deeper(|| parts.into_iter().any(|it| self.is_affected(it, seen))).unwrap_or(true)
    }

    /// `ty` is the class that the value is to be taken for.
    fn value(&self, value: Value<'a>, ty: Option<Value<'a>>) -> Value<'a> {
        let (ev, value) = (self.ev, self.ev.resolve(value));
        if ty.is_none() && !self.is_affected(value, &mut FxHashSet::default()) {
            return value;
        }
        let is_class = ty.is_none_or(|it| matches!(it, Value::Class(_)));
        match (value, ev.force(value)) {
            (Value::Named(named), Value::Object(_) | Value::Instance(_) | Value::Union(_))
                if is_class =>
            {
                self.named(named, ty)
            }
            _ if self.outer.borrow().iter().any(|it| it.is(value)) => Value::UNKNOWN,
            _ => {
                self.outer.borrow_mut().push(value);
                let converted = ev.nested(|| self.content(value, ty));
                self.outer.borrow_mut().pop();
                converted
            }
        }
    }

    /// It is worked out once and only when needed, since it may hold itself.
    fn named(&self, named: &'a Named<'a>, ty: Option<Value<'a>>) -> Value<'a> {
        let (ev, direction) = (self.ev, self.direction);
        let key = [direction.plan_of, Value::Named(named), ty.unwrap_or(Value::Undefined)];
        ev.once(key, direction.options, |_| {
            let class = ty.filter(|_| !matches!(ev.force(Value::Named(named)), Value::Union(_)));
            ev.derived_type(named, class, move |ev, body| direction.start(ev).value(body, ty))
        })
    }

    fn content(&self, value: Value<'a>, ty: Option<Value<'a>>) -> Value<'a> {
        let ev = self.ev;
        if value.is_tracked() {
            // A request has members at any depth, so only the outermost is followed.
            return match ty {
                Some(class @ Value::Class(_)) if self.outer.borrow().len() == 1 => {
                    self.object(value, Some(class))
                }
                _ => Value::UNKNOWN,
            };
        }
        match (ev.plain(value), ty) {
            (Value::Union(cases), _) => ev.union(cases.iter().map(|it| self.value(*it, ty))),
            (Value::List(list), _) => {
                let each = |it: &Item<'a>| Item { value: self.value(it.value, ty), ..*it };
                ev.cell(ev.list(&ev.items(list).iter().map(each).collect::<Vec<_>>()))
            }
            (kept @ (Value::Undefined | Value::Null | Value::Never), _) => kept,
            (open, _) if open.is_open() => open.unknown_part(),
            (Value::Collection(_), _) => Value::UNKNOWN,
            (_, Some(Value::Global("String"))) => Value::String,
            (_, Some(Value::Global("Number"))) => Value::Number,
            (_, Some(Value::Global("Boolean"))) => Value::Boolean,
            (_, Some(Value::Global("Date"))) => Value::Date,
            (_, Some(other)) if !matches!(other, Value::Class(_)) => other.unknown_part(),
            // Its keys are the library's own, and not those of its JSON.
            (Value::Object(it), _) if ev.has_prototype(it) && self.class_of(value).is_none() => {
                ev.cell(ev.record(Value::UNKNOWN))
            }
            (Value::Object(_) | Value::Instance(_), _) => {
                self.object(value, ty.or_else(|| self.class_of(value)))
            }
            _ => value,
        }
    }

    fn object(&self, source: Value<'a>, class: Option<Value<'a>>) -> Value<'a> {
        let ev = self.ev;
        let plan = class.and_then(|it| self.plan(it));
        if plan.is_some_and(|it| !matches!(ev.force(it), Value::Object(_))) {
            return Value::UNKNOWN;
        }
        let setting = |name| plan.and_then(|it| ev.field(it, name));
        let steps = setting("steps").map_or(&[][..], |it| ev.iterate(it));
        let mut own = ev.own_fields(source);
        let mut props = Props::default();
        if setting("isSelective").is_none_or(|it| ev.truth(it) == Some(false)) {
            props = ev.own_fields(source);
            (props.record, props.exact) = (None, false);
            steps
                .iter()
                .filter_map(|it| ev.text_field(it.value, "from"))
                .for_each(|it| props.remove(it));
            props.iter_mut().for_each(|it| it.value = self.value(it.value, None));
            props.rest = props.rest.map(|it| self.value(it, None));
        }
        for step in steps {
            self.step(step.value, source, &mut own).into_iter().for_each(|it| props.set(it));
        }
        let (Some(class), Some(initial)) = (class, setting("initial")) else {
            return ev.cell(props.finish(ev));
        };
        let fields = self.over_initial(props, initial);
        let instance = of_class(ev, class, fields);
        let origin =
            Origin { source, options: self.direction.options, content: ev.force(instance) };
        ClassMembers::of(ev, instance).into_iter().for_each(|it| it.origin.set(Some(origin)));
        instance
    }

    /// A key that the source may lack keeps the value that the class gives it.
    fn over_initial(&self, mut props: Props<'a>, initial: Value<'a>) -> Props<'a> {
        let ev = self.ev;
        for first in ev.own_fields(initial).iter_mut() {
            let other = props.rest.map(|it| if it.is_tracked() { Value::PRESENT } else { it });
            let value = match props.get(first.name) {
                Some(set) if !set.optional && !set.value.is(Value::Undefined) => continue,
                Some(set) => ev.union([set.value, first.value]),
                None => ev.union(other.into_iter().chain([first.value])),
            };
            props.set(Prop { value, ..*first });
        }
        props
    }

    /// What becomes of one key.
    fn step(&self, step: Value<'a>, source: Value<'a>, own: &mut Props<'a>) -> Option<Prop<'a>> {
        let (ev, at) = (self.ev, self.direction.at);
        let is_kept = ev.truth(ev.member(step, "isKept", at));
        let from = ev.text_field(step, "from").filter(|_| is_kept != Some(false))?;
        let is_exposed = ev.is_set(step, "isExposed");
        let old = match own.get(from).copied() {
            Some(old) => old,
            // Reading it would make it a field of the request.
            None if source.is_tracked()
                && ev.field(step, "isChanged").is_some_and(|it| ev.truth(it) != Some(false)) =>
            {
                Prop::optional(from, Value::UNKNOWN)
            }
            None if is_exposed || own.rest.is_some() => {
                Prop::new(from, ev.member(source, from, at))
            }
            None => return None,
        };
        let changed = |name, value| match ev.field(step, name) {
            Some(change) => ev.apply(change, &[value, source], at),
            None => value,
        };
        let mut value = if is_exposed { ev.read(&old) } else { old.value };
        if is_exposed && ev.force(value).is_function() {
            value = ev.invoke(source, from, &Call::new(&[], at));
        }
        let ty = ev.field(step, "type").and_then(|it| given(ev, it));
        let value = changed("after", self.value(changed("before", value), ty));
        let optional = (old.optional && !is_exposed) || is_kept.is_none();
        Some(Prop { name: ev.text_field(step, "to")?, value, optional, ..old })
    }
}
