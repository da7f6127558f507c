//! Reads and writes members.

use super::declared::Step;
use super::recall::Event;
use super::{Evaluator, Props, Scope};
use crate::typescript::builtins::{INHERITED, Itself};
use crate::typescript::files::Loc;
use crate::typescript::native::{Observation, Usage};
use crate::typescript::syntax::{Expr, Member, Presence};
use crate::typescript::value::*;

/// A key that is one of more constants is taken for any key.
const MAX_KEY_CHOICES: usize = 8;

impl<'a> Evaluator<'a> {
    pub fn member(&self, object: Value<'a>, name: &'a str, at: Loc<'a>) -> Value<'a> {
        self.index(object, Value::Str(name), false, at)
    }

    pub fn index(
        &self,
        object: Value<'a>,
        key: Value<'a>,
        optional: bool,
        at: Loc<'a>,
    ) -> Value<'a> {
        if key.downcast::<Itself>().is_some() {
            return object;
        }
        if object.is_pending() {
            return self.deferred(move |ev| ev.index(ev.resolve(object), key, optional, at));
        }
        let read = |case: Value<'a>| match self.force(case) {
            Value::Undefined | Value::Null if optional || self.proxy().is_some() => {
                Value::Undefined
            }
            // Reading on would throw, so this case does not go on.
            Value::Undefined | Value::Null => Value::Never,
            content => match self.key_text(key) {
                Some(name) => self.named_member(case, content, name, at),
                None => self.any_member(content, key, at),
            },
        };
        let is_single = !matches!(self.force(object), Value::Union(_) | Value::Native(_));
        let value = match is_single {
            true => read(self.resolve(object)),
            false => {
                // Of a value that is a list or a page, only the page has `rows`.
                let cases = self.few_cases(object);
                let has_field = |case: &Value<'a>| match key {
                    Value::Str(name) if name != "length" => self.field(*case, name).is_some(),
                    _ => false,
                };
                let member = self.union(cases.iter().map(|case| match self.force(*case) {
                    Value::List(_) if cases.iter().any(has_field) => Value::Undefined,
                    _ => read(*case),
                }));
                if let Some(watcher) = self.watcher.filter(|_| cases.iter().any(has_field)) {
                    watcher.shared_member(self, member);
                }
                member
            }
        };
        if matches!(value, Value::Never) { Value::UNKNOWN } else { self.summarised(value) }
    }

    /// `undefined`, for what the request surely lacks.
    pub fn surely_undefined(&self) -> Value<'a> {
        self.request.lacks_value.set(true);
        Value::Undefined
    }

    /// Whether a value is missing for sure. Until the request lacks something, an `undefined` more
    /// likely means that we have not seen what sets it.
    pub fn is_missing(&self, value: Value<'a>) -> bool {
        value.is_nullish() && self.request.lacks_value.get()
    }

    /// Throws, where using a missing value as an object surely does.
    pub(in crate::typescript) fn fails_on(&self, object: Value<'a>, at: Loc<'a>) -> bool {
        let fails = self.is_missing(object) && self.proxy().is_none();
        if fails {
            self.throw(Value::Error, at);
        }
        fails || (matches!(object, Value::Lazy(_)) && self.is_misused(object, Usage::Object))
    }

    pub fn is_frameworks(&self, named: &Named<'a>) -> bool {
        self.framework_types.is_some_and(|types| types.owns(named))
    }

    /// What a value of one of the framework's types, or of a part of one, may really be.
    pub fn loosened(&self, ty: Value<'a>) -> Value<'a> {
        self.framework_types.map_or(ty, |types| types.loosened(self, ty))
    }

    /// As `plain`, but in a handler one of the framework's types has only what it surely holds.
    pub fn loaded(&self, case: Value<'a>) -> Value<'a> {
        match (case, self.loaded_as_declared(case)) {
            (Value::Cell(_), content) => content,
            (_, Value::Object(object)) => Value::Object(self.as_retyped(object)),
            (_, content) => content,
        }
    }

    pub(super) fn loaded_as_declared(&self, case: Value<'a>) -> Value<'a> {
        match (case, self.plain(case)) {
            (Value::Named(named), Value::Object(_))
                if self.in_handler() && self.is_frameworks(named) =>
            {
                self.plain(self.loosened(case))
            }
            (_, content) => content,
        }
    }

    fn named_member(
        &self,
        case: Value<'a>,
        content: Value<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        match if let Value::Object(_) = content { self.loaded(case) } else { content } {
            Value::Object(object) => match (self.prop(object, name), object.rest) {
                (Some(prop), _) if prop.optional => self.or_undefined(prop.value),
                (Some(prop), _) if object.exact => self.resolve(prop.value),
                (Some(prop), _) => prop.value,
                (None, _) if self.has_prototype(object) => self.inherited(case, name, at),
                (None, Some(rest)) if rest.is_tracked() => self.member(rest, name, at),
                (None, Some(rest)) => self.or_undefined(rest),
                (None, None) if let Some(record) = object.record => {
                    let unlisted = record.unlisted(self).iter().find(|prop| prop.name == name);
                    unlisted.map_or(Value::UNKNOWN, |prop| self.read(prop))
                }
                (None, None) if object.exact && !INHERITED.contains(&name) => Value::Undefined,
                (None, None) => Value::UNKNOWN,
            },
            Value::List(list) => match name.parse() {
                Ok(position) => self.item_at(self.items(list), position),
                Err(_) if name != "length" => Value::UNKNOWN,

                // In a handler, a function that we did not follow may have filled it. Only a list
                // that was full before the request came is counted there.
                Err(_) => match self.exact_values(content).as_deref() {
                    Some(all @ [_, ..]) if matches!(case, Value::Cell(slot) if slot.is_shared()) => {
                        Value::Num(all.len() as f64)
                    }
                    Some(all) if !self.in_handler() => Value::Num(all.len() as f64),
                    _ if self.items(list).iter().any(|it| it.presence == Presence::One) => {
                        Value::Native(&super::operators::Filled)
                    }
                    _ => Value::Number,
                },
            },
            Value::Native(native) => native.member(self, name, at).unwrap_or_else(|| {
                let view = native.as_data().map(|data| data.view(self));
                view.map_or(Value::UNKNOWN, |view| self.nested(|| self.member(view, name, at)))
            }),
            Value::Module(module) => match self.module_member(module, name) {
                Some(found) => self.exported_state(module, name, found),
                None if name == "default" => content,
                None => {
                    self.gap(&format!("the module exports no `{name}`"), "Correct the import.", at)
                }
            },
            Value::Class(class) => self.static_member(class, name, at),
            Value::Instance(instance) => self.instance_member(instance, instance.class, name, at),
            // Of a list or a text, or else a measure of a product.
            Value::Unknown(_) if name == "length" && self.in_handler() => {
                self.union([Value::Number, Value::Null, Value::Undefined])
            }
            Value::Unknown(_) => {
                let step = Step::Member(name, at.spot());
                self.declared_part(content, step, move |ev, ty| ev.member(ty, name, at))
            }
            other => self.builtin_member(other, name),
        }
    }

    pub(in crate::typescript) fn item_at(&self, items: &[Item<'a>], position: usize) -> Value<'a> {
        let sure = items
            .iter()
            .take(position + 1)
            .take_while(|item| item.presence == Presence::One)
            .count();
        match &items[sure.min(position)..] {
            [item, ..] if position < sure => item.value,
            [] if items.is_empty() && self.in_handler() => Value::UNKNOWN,
            unsure => self.or_undefined(self.union(unsure.iter().map(|item| item.value))),
        }
    }

    /// One item of many, or none. A change to it does not reach the others that its cell stands for.
    pub(in crate::typescript) fn picked(&self, item: Value<'a>) -> Value<'a> {
        for case in item.members() {
            if let Value::Cell(slot) = case
                && !slot.is_shared()
            {
                self.note_pick(slot);
            }
        }
        self.or_undefined(item)
    }

    pub(super) fn note_pick(&self, slot: &'a Slot<'a>) {
        self.note_event(Event::Picked(slot));
        slot.is_one_of_many.set(true);
    }

    fn expr_if_plain(&self, expr: &'a Expr<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if let Expr::Name(..) = expr { self.expr(expr, scope) } else { Value::UNKNOWN }
    }

    /// `object[key]`, where the key is not one constant.
    fn any_member(&self, content: Value<'a>, key: Value<'a>, at: Loc<'a>) -> Value<'a> {
        if let Value::Union(keys) = self.force(key)
            && keys.iter().all(|key| key.constant().is_some())
        {
            return self.union(keys.iter().map(|key| self.index(content, *key, false, at)));
        }
        // The first value of a loop's counter shows what an input is used as.
        if let (true, Value::Union([first @ Value::Num(_), Value::Number])) =
            (content.is_tracked(), key)
        {
            self.observe(content, Observation::Counted);
            return self.index(content, *first, false, at);
        }
        if let Some(member) = content.as_tracked().and_then(|it| it.any_member(self, at)) {
            return member;
        }
        match self.plain(content) {
            Value::Object(object) if object.exact || object.rest.is_some() => {
                let values = object.props.iter().map(|prop| prop.value).chain(object.rest);
                match self.union(
                    values.map(|value| if value.is_tracked() { Value::UNKNOWN } else { value }),
                ) {
                    Value::Never => Value::UNKNOWN,
                    any => self.picked(any),
                }
            }
            Value::List(_) => self.picked(self.element(content)),
            Value::String | Value::Str(_) => Value::String,
            Value::Class(_) | Value::Instance(_) if self.is_starting() && !self.in_handler() => {
                self.any_getter(content, at)
            }
            _ => {
                self.note_chosen_member(content, key);
                Value::UNKNOWN
            }
        }
    }

    pub(super) fn assign_member(
        &self,
        member: &'a Member<'a>,
        value: Value<'a>,
        scope: &'a Scope<'a>,
    ) {
        let (key, holder) = (self.expr(&member.key, scope), self.expr(&member.object, scope));
        let assign = |this, side| {
            let store = || self.store_member(member, this, key, value, scope);
            self.forget_facts();
            self.set_or_store(
                (this, side),
                self.key_text(key),
                value,
                scope.at(member.pos),
                &store,
            );
            Value::Undefined
        };
        if let Expr::Name("super", pos) = member.object {
            let this = self.name("this", pos, scope);
            let sides = self.side_of(holder).zip(self.side_of(this));
            assign(this, sides.map(|((parent, _), (_, is_static))| (parent, is_static)));
        } else if self
            .resolve(holder)
            .members()
            .iter()
            .any(|it| self.has_setters(self.side_of(*it)))
        {
            let cases = self.few_cases(self.non_nullish(holder));
            self.on_each_case(&cases, &|case| assign(case, self.side_of(case)));
        } else {
            self.store_member(member, holder, key, value, scope);
        }
    }

    /// `holder` and `given` are what the member's object and key have given.
    fn store_member(
        &self,
        member: &'a Member<'a>,
        holder: Value<'a>,
        given: Value<'a>,
        value: Value<'a>,
        scope: &'a Scope<'a>,
    ) {
        value.note_handed();
        self.forget_facts();
        let key = self.key_text(given);
        let choices = || {
            self.few_cases(given)
                .into_iter()
                .map(|it| self.key_text(it))
                .collect::<Option<Vec<_>>>()
        };
        self.change_object(&member.object, holder, scope, &|object| {
            let mut props = Props::of(object);
            match key {
                Some(name) => props.set(Prop::new(name, value)),
                // Each entry of a query is copied, so the object stands for the query.
                None if let Some(whole) =
                    given.as_tracked().and_then(|it| it.as_object(self, scope.at(member.pos))) =>
                {
                    props.rest = Some(whole)
                }
                None if let Some(names) = choices().filter(|it| it.len() <= MAX_KEY_CHOICES) => {
                    for name in names {
                        let old = self.prop(object, name).copied();
                        let old = old
                            .unwrap_or_else(|| self.or_among(Prop::new(name, value), object.rest));
                        props.set(Prop { value: self.union([old.value, value]), ..old });
                    }
                }
                None => {
                    // A start mostly adds to its tables, but one handler may well replace another.
                    let may_be_hit =
                        |it: &&mut Prop<'a>| self.in_handler() || it.value.is_function();
                    for prop in props.iter_mut().filter(may_be_hit) {
                        prop.value = self.union([prop.value, value]);
                    }
                    // A tracked `rest` would stand for a spread.
                    props
                        .add_rest(self, if value.is_tracked() { self.plain(value) } else { value });
                }
            }
            props
        });
        for case in self.adding_to(holder, || self.few_cases(holder)) {
            match (case, key) {
                (Value::Native(native), Some(name)) => native.set_member(self, name, value),
                (Value::Native(_), None) => self.may_set_members(case, scope.at(member.pos)),
                (Value::Function(function), _) if self.is_starting() && !self.in_handler() => {
                    self.note_mark(function, &member.key, value)
                }
                (Value::Class(class), Some(name)) => self.set_static(class, name, value),
                (Value::Global("BigInt.prototype"), Some("toJSON")) if self.is_starting() => {
                    self.big_int_to_json.set(Some(value))
                }
                (Value::Cell(slot), _) if matches!(slot.peek(), Value::List(_)) => {
                    let added = if key == Some("length") { Value::Never } else { value };
                    self.write(slot, self.array_of(self.union([self.element(case), added])));
                }
                _ => {}
            }
        }
    }

    /// Changes the object that `target` names, and that has been read as `before`.
    pub(super) fn change_object(
        &self,
        target: &'a Expr<'a>,
        before: Value<'a>,
        scope: &'a Scope<'a>,
        change: &dyn Fn(&'a Object<'a>) -> Props<'a>,
    ) {
        // One value stands for all the items of a list, and only one of them changes.
        let is_known = |key| self.text(self.expr_if_plain(key, scope)).is_some();
        let is_item = match target {
            Expr::Member(Member { key, .. }) => !matches!(key, Expr::Str(_)) && !is_known(key),
            _ => false,
        };
        let after = self.adding_to(before, || match is_item && self.in_handler() {
            true => self.fork(|| self.changed(before, change), || self.resolve(before)),
            false => self.changed(before, change),
        });
        // A declared shape is shared, so the variable or member that holds it gets a copy.
        if !after.is(self.resolve(before)) {
            let mut holder = target;
            while let &Expr::Cast((inner, _)) | &Expr::NonNull(inner) = holder {
                holder = inner;
            }
            match holder {
                Expr::Name(name, _) => self.assign_name(name, after, scope),
                Expr::Member(member) => {
                    let (key, outer) =
                        (self.expr(&member.key, scope), self.expr(&member.object, scope));
                    self.deeper(|| self.store_member(member, outer, key, after, scope));
                }
                _ => {}
            }
        }
    }

    /// Changes cells in place, and gives other objects anew.
    pub(in crate::typescript) fn changed(
        &self,
        target: Value<'a>,
        change: &dyn Fn(&'a Object<'a>) -> Props<'a>,
    ) -> Value<'a> {
        let is_one = self.few_cases(self.non_nullish(target)).len() == 1;
        self.map_cases(target, &|case| {
            let case = match case {
                Value::Error => self.changeable_error(),
                other => other,
            };
            let slot = match case {
                Value::Cell(slot) => slot,
                Value::Instance(instance) => instance.state,
                _ if case.is_tracked() => return case,
                _ if case.declared().is_some() => return case.unknown_part(),
                _ => match self.loaded(case) {
                    Value::Object(object) => {
                        let after = change(object).into_object(self);
                        self.note_retyped(object, after);
                        return self.cell(Value::Object(after));
                    }
                    _ => return case,
                },
            };
            if let before @ Value::Object(object) = slot.get() {
                let after = change(object).finish_like(self, object);
                self.note_change(slot);
                self.write(
                    slot,
                    if is_one && !slot.is_one_of_many.get() {
                        after
                    } else {
                        self.join(slot, before, after, false)
                    },
                );
            }
            case
        })
    }
}
