//! The copy that `JSON.parse(JSON.stringify(value))` makes.

use std::cell::{Cell, RefCell};

use better_any::tid;

use super::{Call, Evaluator, Props};
use crate::typescript::files::Loc;
use crate::typescript::native::{Data, Native};
use crate::typescript::value::*;

/// The copy of a date or of a declared type. Its schema is the original's, so a type keeps its name
/// and a date its format.
pub struct JsonCopy<'a> {
    original: Cell<Value<'a>>,
}
tid!(JsonCopy<'a>);

impl<'a> JsonCopy<'a> {
    pub fn original(&self) -> Value<'a> {
        self.original.get()
    }

    /// What code finds in it. It has no slots, so it is open once code may have changed it.
    pub(super) fn opened(&self, ev: &Evaluator<'a>) -> Value<'a> {
        if ev.force(self.original()).is(Value::Date) {
            return Value::String;
        }
        self.original.set(Value::UNKNOWN);
        Value::UNKNOWN
    }
}

impl<'a> Native<'a> for JsonCopy<'a> {
    fn is_twin_of(&self, other: Value<'a>) -> bool {
        other.downcast::<Self>().is_some_and(|it| it.original().is(self.original()))
    }

    fn has_state(&self) -> bool {
        true
    }

    fn as_data(&'a self) -> Option<&'a dyn Data<'a>> {
        Some(self)
    }
}

impl<'a> Data<'a> for JsonCopy<'a> {
    fn view(&'a self, ev: &Evaluator<'a>) -> Value<'a> {
        self.opened(ev)
    }
}

impl<'a> Evaluator<'a> {
    pub(in crate::typescript) fn json_copy(&self, value: Value<'a>, at: Loc<'a>) -> Value<'a> {
        match self.defined(JsonCopier::new(self, at).value(value)) {
            Value::Never => Value::UNKNOWN,
            copy => copy,
        }
    }

    /// What JSON writes in place of an object that has a `toJSON`, or a library's prototype.
    pub(in crate::typescript) fn own_json(
        &self,
        object: &'a Object<'a>,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        if self.has_prototype(object) {
            return Some(self.inherited_json(object, at));
        }
        self.force(self.prop(object, "toJSON")?.value).is_function().then(|| {
            self.on_data(|| self.invoke(Value::Object(object), "toJSON", &Call::new(&[], at)))
        })
    }
}

struct JsonCopier<'e, 'a> {
    ev: &'e Evaluator<'a>,
    at: Loc<'a>,
    /// The objects around the one that is being copied.
    outer: RefCell<Vec<Value<'a>>>,
}

impl<'e, 'a> JsonCopier<'e, 'a> {
    fn new(ev: &'e Evaluator<'a>, at: Loc<'a>) -> Self {
        JsonCopier { ev, at, outer: RefCell::default() }
    }

    /// `undefined` stands for what JSON leaves out.
    fn value(&self, value: Value<'a>) -> Value<'a> {
        let ev = self.ev;
        let kept = |original| ev.native(JsonCopy { original: Cell::new(original) });
        let copy = |case: Value<'a>| match (case, ev.force(case)) {
            _ if let Some(copy) = case.downcast::<JsonCopy>() => kept(copy.original()),
            (_, content) if content.as_data().is_some() => kept(case),
            (_, Value::Date)
            | (Value::Named(_), Value::Object(_) | Value::List(_) | Value::Instance(_))
            | (Value::Object(Object { label: Some(_), .. }), _) => kept(case),
            _ if self.outer.borrow().iter().any(|it| it.is(case)) => Value::UNKNOWN,
            (_, content) => {
                self.outer.borrow_mut().push(case);
                let copy = self.content(case, content);
                self.outer.borrow_mut().pop();
                copy
            }
        };
        // The cases of a validator's data would lose its name.
        ev.nested(|| {
            if value.as_data().is_some() {
                copy(value)
            } else {
                ev.map_cases(ev.summarised(value), &copy)
            }
        })
    }

    fn content(&self, case: Value<'a>, content: Value<'a>) -> Value<'a> {
        let ev = self.ev;
        match content {
            Value::Object(object) => match ev.own_json(object, self.at) {
                Some(own) => self.value(own),
                None => ev.cell(self.object(object)),
            },
            Value::Instance(instance) => self.value(ev.instance_data(instance)),
            Value::List(list) => {
                let filled = |it: Value<'a>| if it.is(Value::Undefined) { Value::Null } else { it };
                let copy = |it: &Item<'a>| Item {
                    value: ev.map_cases(self.value(it.value), &filled),
                    ..*it
                };
                let items: Vec<_> = ev.items(list).iter().map(copy).collect();
                ev.cell(ev.linked_list(None, &items, list.is_tuple))
            }
            Value::Union(_) => self.value(content),
            Value::Date => Value::String,
            Value::Function(_) | Value::Class(_) => Value::Undefined,
            Value::Collection(_) | Value::Regex(_) | Value::Promise(_) => {
                ev.cell(Props::literal().finish(ev))
            }
            Value::Bytes
            | Value::Error
            | Value::Global(_)
            | Value::Module(_)
            | Value::Native(_) => Value::UNKNOWN,
            _ if content.is_non_finite() => Value::Null,
            _ if let Some(declared) = content.declared() => self.value(ev.as_declared(declared)),
            _ => case,
        }
    }

    fn object(&self, object: &'a Object<'a>) -> Value<'a> {
        let (ev, at) = (self.ev, self.at);
        let mut props = Props::of(object);
        for prop in props.iter_mut() {
            let value = prop.value;
            // The fields of a type are worked out only if they are needed.
            if !object.exact && matches!(value, Value::Lazy(_)) {
                prop.value = ev.lazy(move |ev| JsonCopier::new(ev, at).value(value));
            } else {
                let copy = self.value(value);
                prop.value = ev.defined(copy);
                prop.optional |= ev.few_cases(copy).iter().any(|it| it.is(Value::Undefined));
            }
        }
        let gone = props.iter_mut().filter(|it| it.value.is(Value::Never)).map(|it| it.name);
        gone.collect::<Vec<_>>().into_iter().for_each(|name| props.remove(name));
        props.rest = object.rest.map(|it| if it.is_tracked() { it } else { self.value(it) });
        props.finish(ev)
    }
}
