//! Sets what a handler sends beside the type argument of `res`.
//!
//! What the code shows wins, in both directions. The type lends prose, and the types of what the
//! code does not show. The project's own types are trusted there, and the framework's are not.

use std::cmp::Reverse;

use super::mismatch::{JsonType, json_type};
use crate::api::KEY;
use crate::typescript::{Evaluator, Object, Prop, Props, Value};

const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy)]
pub struct Merged<'a> {
    pub value: Value<'a>,
    /// The type says all that the code shows, and nothing that the code contradicts.
    pub agrees: bool,
}

#[derive(Clone, Copy)]
pub struct Merger<'e, 'a> {
    ev: &'e Evaluator<'a>,
    is_trusted: bool,
    /// The project chose the type, and so vouches for the envelope of a reply that is out of sight.
    is_own: bool,
    depth: usize,
}

impl<'e, 'a> Merger<'e, 'a> {
    pub fn new(ev: &'e Evaluator<'a>, is_own: bool) -> Self {
        Merger { ev, is_trusted: true, is_own, depth: 0 }
    }

    pub fn merge(self, sent: Value<'a>, declared: Value<'a>) -> Merged<'a> {
        let ev = self.ev;
        if self.depth > MAX_DEPTH || !ev.spend(1) {
            return Merged { value: sent, agrees: false };
        }
        let is_frameworks =
            matches!(ev.resolve(declared), Value::Named(it) if ev.is_frameworks(it));
        let inner =
            Merger { is_trusted: self.is_trusted && !is_frameworks, depth: self.depth + 1, ..self };
        let mut cases = ev.cases(sent);
        // Where a value may be anything, that it may be missing is no news.
        if inner.is_trusted && cases.iter().any(|case| ev.plain(*case).is_open()) {
            cases.retain(|case| !case.is_nullish());
        }
        let merged: Vec<_> = cases.into_iter().map(|case| inner.case(case, declared)).collect();
        Merged {
            value: ev.union(merged.iter().map(|it| it.value)),
            agrees: inner.is_trusted && merged.iter().all(|it| it.agrees),
        }
    }

    /// As `merge`, but a type that agrees keeps its name.
    fn part(self, sent: Value<'a>, declared: Value<'a>) -> Merged<'a> {
        let merged = self.merge(sent, declared);
        if merged.agrees { Merged { value: declared, agrees: true } } else { merged }
    }

    fn lent(self, declared: Value<'a>) -> Merged<'a> {
        let value = if self.is_trusted {
            declared
        } else {
            self.ev.or_undefined(self.ev.loosened(declared))
        };
        Merged { value, agrees: true }
    }

    fn case(self, sent: Value<'a>, declared: Value<'a>) -> Merged<'a> {
        let ev = self.ev;
        let as_sent = |agrees| Merged { value: sent, agrees };
        let (content, options) = match sent {
            Value::Named(named) if ev.is_frameworks(named) => {
                (ev.plain(ev.loosened(sent)), ev.cases(declared))
            }
            // One of the project's types is no better evidence than another.
            Value::Named(_) if self.is_trusted => return self.lent(declared),
            Value::Named(_) => return as_sent(false),
            _ => (ev.plain(sent), ev.cases(declared)),
        };
        if options.iter().any(|option| ev.plain(*option).is_open()) {
            return as_sent(content.is_open() || content.is_nullish());
        }
        let kind = json_type(content);
        let alike = options.iter().copied().filter(|it| json_type(ev.plain(*it)) == kind);
        match content {
            Value::Unknown(_) | Value::Any
                if self.is_own
                    && self.depth == 1
                    && !self.is_trusted
                    && let Value::Object(envelope) = ev.plain(declared)
                    && self.is_envelope(envelope) =>
            {
                let mut props = Props::of(envelope);
                props.iter_mut().for_each(|prop| prop.value = ev.loosened(prop.value));
                Merged { value: props.finish(ev), agrees: false }
            }
            Value::Unknown(_) | Value::Any => self.lent(declared),
            Value::Union(_) => self.merge(content, declared),
            Value::Undefined | Value::Null => {
                as_sent(options.iter().any(|it| ev.plain(*it).is(content)))
            }
            Value::List(_) => match alike.map(|list| ev.element(list)).collect::<Vec<_>>() {
                elements if elements.is_empty() => as_sent(false),
                elements => self.list(content, ev.union(elements)),
            },
            // It was made from the framework's type already.
            Value::Object(object) if object.label.is_some() && !self.is_trusted => as_sent(false),
            Value::Object(object) => {
                let shape = |it| {
                    if let Value::Object(shape) = ev.plain(it) { Some((it, shape)) } else { None }
                };
                match alike
                    .filter_map(shape)
                    .min_by_key(|(_, shape)| Reverse(self.likeness(object, shape)))
                {
                    Some((Value::Named(named), shape)) if ev.is_frameworks(named) => {
                        Merger { is_trusted: false, ..self }.object(object, shape)
                    }
                    Some((_, shape)) => self.object(object, shape),
                    None => as_sent(false),
                }
            }
            _ if matches!(kind, Some(JsonType::String | JsonType::Number | JsonType::Boolean)) => {
                let constant = content.constant();
                let fits = |it: &Value<'a>| match (constant, ev.plain(*it).constant()) {
                    (Some(sent), Some(promised)) => sent.is(promised),
                    _ => self.is_trusted,
                };
                match ev.union(alike.filter(fits)) {
                    Value::Never => as_sent(false),
                    value => Merged { value, agrees: true },
                }
            }
            _ if self.is_trusted => self.lent(declared),
            _ => as_sent(false),
        }
    }

    /// It holds records, and is none itself.
    fn is_envelope(self, shape: &'a Object<'a>) -> bool {
        let is_content =
            |it: &Prop<'a>| matches!(self.ev.plain(it.value), Value::List(_) | Value::Object(_));
        self.ev.prop(shape, KEY).is_none() && shape.props.iter().any(is_content)
    }

    fn list(self, sent: Value<'a>, element: Value<'a>) -> Merged<'a> {
        let ev = self.ev;
        let merged = match ev.element(sent) {
            Value::Never => self.lent(element),
            sent => self.part(sent, element),
        };
        // What is lent may be missing as a field, but not as an item.
        let has_holes = ev.cases(ev.element(sent)).iter().any(|it| matches!(it, Value::Undefined));
        let items = if has_holes { merged.value } else { ev.defined(merged.value) };
        Merged { value: ev.array_of(items), ..merged }
    }

    /// Keys in common count for a member of a union, and a constant that differs rules it out.
    fn likeness(self, sent: &'a Object<'a>, shape: &'a Object<'a>) -> isize {
        let ev = self.ev;
        let score = |prop: &Prop<'a>| {
            let wanted = ev.prop(shape, prop.name)?;
            let constants =
                prop.value.constant().and_then(|it| Some((it, ev.force(wanted.value).constant()?)));
            Some(if constants.is_some_and(|(a, b)| !a.is(b)) { -1000 } else { 1 })
        };
        sent.props.iter().filter_map(score).sum()
    }

    fn object(self, sent: &'a Object<'a>, shape: &'a Object<'a>) -> Merged<'a> {
        let ev = self.ev;
        let is_entity = sent.record.is_some_and(|record| record.is_shared());
        let (mut props, mut agrees) = (Props::of(sent), !is_entity);
        for prop in props.iter_mut() {
            let wanted = ev.prop(shape, prop.name);
            let is_scalar = matches!(
                json_type(prop.value),
                Some(JsonType::String | JsonType::Number | JsonType::Boolean)
            );
            match wanted.map(|it| ev.read(it)).or(shape.rest) {
                // An entity's fields are its model's, so the type only fills what is not known.
                Some(declared) if is_entity => {
                    if !is_scalar {
                        prop.value =
                            Merger { is_trusted: false, ..self }.merge(prop.value, declared).value;
                    }
                }
                Some(declared) => {
                    let merged = self.part(ev.read(prop), declared);
                    agrees &= merged.agrees;
                    *prop = Prop {
                        value: merged.value,
                        optional: false,
                        doc: wanted.and_then(|it| it.doc).or(prop.doc),
                        ..*prop
                    };
                }
                None => agrees &= matches!(prop.value, Value::Undefined | Value::Function(_)),
            }
        }
        let is_whole = sent.rest.is_none() && (sent.exact || sent.record.is_some());
        for missing in shape.props.iter().filter(|it| ev.prop(sent, it.name).is_none()) {
            let is_promised = self.is_trusted && sent.rest.is_some();
            agrees &= missing.optional || is_promised;
            if !is_whole {
                props.set(Prop {
                    value: self.lent(missing.value).value,
                    optional: missing.optional || !is_promised,
                    ..*missing
                });
            }
        }
        if let (Some(rest), Some(declared)) = (sent.rest, shape.rest) {
            let merged = self.part(rest, declared);
            (props.rest, agrees) = (Some(merged.value), agrees && merged.agrees);
        }
        Merged { value: props.finish(ev), agrees }
    }
}
