//! Classes and their instances, as values and as types.

use std::cell::Cell;

use super::{Call, Evaluator, Props, Scope};
use crate::typescript::files::Loc;
use crate::typescript::syntax::{self, ClassMember, ClassMemberKind, Pattern};
use crate::typescript::value::*;

pub(super) const CONSTRUCTOR: &str = "constructor";
/// The metadata by which a stand-in's decorator describes a field.
const DESCRIPTION: &str = "~description";
/// Far more ancestors than any real class has. It ends a cycle.
const MAX_ANCESTORS: usize = 100;

impl<'a> Evaluator<'a> {
    pub(super) fn class(&self, syntax: &'a syntax::Class<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        self.decorate(self.class_with_arguments(syntax, scope, &[]))
    }

    pub(in crate::typescript) fn class_with_arguments(
        &self,
        syntax: &'a syntax::Class<'a>,
        outer: &'a Scope<'a>,
        args: &[Value<'a>],
    ) -> &'a Class<'a> {
        let given = args.iter().copied().chain(std::iter::repeat(Value::Any));
        let arguments: Vec<_> =
            syntax.type_params.iter().map(|param| param.name).zip(given).collect();
        let scope = self.with_variables(self.with_type_arguments(outer, &arguments), &["super"]);
        let parent = syntax.parent.as_ref().map(|parent| {
            let now = self.changing_value(parent, outer);
            self.lazy(move |ev| match ev.force(now.unwrap_or_else(|| ev.expr(parent, outer))) {
                Value::Class(class) if !syntax.parent_args.is_empty() => {
                    let args: Vec<_> =
                        syntax.parent_args.iter().map(|ty| ev.lazy_type(ty, scope)).collect();
                    let parent = ev.class_with_arguments(class.syntax, class.scope, &args);
                    parent.decorated.set(class.decorated.get());
                    Value::Class(parent)
                }
                other => other,
            })
        });
        self.declare(&Pattern::Name("super"), parent.unwrap_or(Value::UNKNOWN), scope);
        self.alloc(Class { syntax, scope, parent, decorated: Cell::new(&[]) })
    }

    /// The class and its ancestors, nearest first.
    pub(super) fn lineage(&self, class: &'a Class<'a>) -> impl Iterator<Item = &'a Class<'a>> {
        let parent = |class: &&'a Class<'a>| match self.force(class.parent?) {
            Value::Class(parent) => Some(parent),
            _ => None,
        };
        std::iter::successors(Some(class), parent).take(MAX_ANCESTORS)
    }

    pub(super) fn class_of(&self, value: Value<'a>) -> Option<&'a Class<'a>> {
        match self.force(value) {
            Value::Class(class) => Some(class),
            Value::Instance(instance) => Some(instance.class),
            _ => None,
        }
    }

    /// The name under which its file declares a class.
    pub fn class_name(&self, value: Value<'a>) -> Option<&'a str> {
        let class = self.class_of(value)?;
        let is_it =
            |init| matches!(init, Some(syntax::Expr::Class(it)) if std::ptr::eq(it, class.syntax));
        class
            .scope
            .module
            .body
            .bindings
            .0
            .iter()
            .find(|(_, it)| is_it(it.init))
            .map(|(name, _)| *name)
    }

    /// The fields that code has assigned to an instance. Any other value stays.
    pub fn assigned_fields(&self, value: Value<'a>) -> Value<'a> {
        if let Value::Instance(it) = self.force(value) { it.state.get() } else { value }
    }

    /// Where a class, or the class of an instance, and its ancestors are declared, nearest first.
    pub fn declarations(&self, value: Value<'a>) -> Vec<Loc<'a>> {
        self.class_of(value)
            .into_iter()
            .flat_map(|it| self.lineage(it))
            .map(|it| it.scope.at(it.syntax.pos))
            .collect()
    }

    /// A method or a getter's result, for an object that a library has made of this class.
    pub fn class_method(
        &self,
        class: Value<'a>,
        this: Value<'a>,
        name: &str,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let (member, owner) = self.find_member(self.class_of(class)?, name, false)?;
        let is_field = matches!(member.kind, ClassMemberKind::Field { .. });
        (!is_field).then(|| self.nested(|| self.member_value(member, owner, this, at)))
    }

    /// What the topmost class extends, where that is no class that we can read.
    pub fn class_root(&self, class: &'a Class<'a>) -> Option<Value<'a>> {
        let root = self.force(self.lineage(class).last()?.parent?);
        Some(if let Value::Class(_) = root { self.circular() } else { root })
    }

    /// What an instance is to the library whose class it extends.
    pub fn instance_base(&self, instance: &'a Instance<'a>) -> Option<Value<'a>> {
        instance.base.get().or_else(|| self.class_root(instance.class))
    }

    /// An instance that was built out of sight, so that its fields have only their types.
    pub fn instance(&self, class: &'a Class<'a>) -> &'a Instance<'a> {
        self.alloc(Instance {
            class,
            state: self.heap_slot(self.object(&[])),
            base: Cell::new(None),
            is_constructed: Cell::new(false),
            injected: None,
        })
    }

    /// An instance that a container built. The fields that its constructor fills with a library's
    /// values keep them, and any other may have changed since.
    pub fn injected_instance(&self, class: &'a Class<'a>, argument: Value<'a>) -> Value<'a> {
        let call = Call::new(self.alloc_slice(&[argument, Value::UNKNOWN]), class.scope.at(0));
        let build = move |ev: &Evaluator<'a>| {
            let built = ev.instance(class);
            ev.run_constructor(class, built, &call);
            built.state.get()
        };
        let injected = Some(self.lazy(move |ev| ev.on_data(|| build(ev))));
        let (state, base) = (self.instance(class).state, Cell::new(None));
        Value::Instance(self.alloc(Instance {
            class,
            state,
            base,
            is_constructed: Cell::new(true),
            injected,
        }))
    }

    pub(super) fn construct(&self, class: &'a Class<'a>, call: &Call<'a>) -> Value<'a> {
        let instance = self.instance(class);
        instance.is_constructed.set(true);
        self.run_constructor(class, instance, call);
        // A model's instance is the library's row, which has the class's methods.
        let is_row =
            |it: &Value<'a>| matches!(self.force(*it), Value::Object(it) if self.has_prototype(it));
        instance.base.get().filter(is_row).unwrap_or(Value::Instance(instance))
    }

    /// `new` on a plain function. Its prototype is not followed, and a method there may change any field.
    pub(super) fn construct_by_function(
        &self,
        function: &'a Closure<'a>,
        call: &Call<'a>,
    ) -> Value<'a> {
        // That of a compiled package would cost much, and show little. A stand-in is TypeScript.
        let source = function.at().source;
        if source.package.is_some() && !source.path.ends_with(".ts") {
            return self.call_signature(function, call);
        }
        let this = self.cell(self.object(&[Prop::new(CONSTRUCTOR, Value::Function(function))]));
        let returned = self
            .call(Value::Function(function), &Call { this: Some(this), is_new: false, ..*call });
        let mut props =
            if let Value::Object(it) = self.force(this) { Props::of(it) } else { Props::default() };
        props.remove(CONSTRUCTOR);
        for prop in props.iter_mut() {
            *prop = Prop::optional(prop.name, self.union([prop.value, Value::UNKNOWN]));
        }
        props.rest = Some(Value::UNKNOWN);
        let made = props.finish(self);
        self.map_cases(returned, &|case| {
            if case.is_nullish() || case.is(this) { made } else { case }
        })
    }

    fn run_constructor(&self, class: &'a Class<'a>, instance: &'a Instance<'a>, call: &Call<'a>) {
        let constructor =
            self.lineage(class).find_map(|class| Some((class.syntax.constructor?, class.scope)));
        match (constructor, self.class_root(class)) {
            (Some((signatures, scope)), _) => {
                let this = Some(Value::Instance(instance));
                self.call_closure(
                    self.alloc(Closure { signatures, scope, this, declared: None, members: None }),
                    call,
                );
            }
            (None, Some(root)) => self.construct_base(root, instance, call),
            (None, None) => {}
        }
    }

    fn construct_base(&self, root: Value<'a>, instance: &'a Instance<'a>, call: &Call<'a>) {
        self.spoil(|it| it.since > instance.state.epoch());
        let this = matches!(root, Value::Native(_)).then_some(Value::Class(instance.class));
        instance
            .base
            .set(Some(self.call(root, &Call { is_new: true, this: this.or(call.this), ..*call })))
    }

    pub(super) fn call_super(&self, call: &Call<'a>, scope: &'a Scope<'a>) -> Value<'a> {
        if let Value::Instance(instance) = self.name("this", 0, scope) {
            match self.force(self.name("super", 0, scope)) {
                Value::Class(parent) => self.run_constructor(parent, instance, call),
                root => self.construct_base(root, instance, call),
            }
        }
        Value::Undefined
    }

    pub(super) fn find_member(
        &self,
        class: &'a Class<'a>,
        name: &str,
        is_static: bool,
    ) -> Option<(&'a ClassMember<'a>, &'a Class<'a>)> {
        self.lineage(class).find_map(|class| {
            let mut members = class.syntax.members.iter();
            Some((members.find(|it| it.name == name && it.is_static == is_static)?, class))
        })
    }

    pub(super) fn member_value(
        &self,
        member: &'a ClassMember<'a>,
        owner: &'a Class<'a>,
        this: Value<'a>,
        at: Loc<'a>,
    ) -> Value<'a> {
        if let Some(decorated) = self.decorated_member(member, owner, this, at) {
            return decorated;
        }
        let scope = owner.scope;
        let bound = |signatures| {
            Value::Function(self.alloc(Closure {
                signatures,
                scope,
                this: Some(this),
                declared: None,
                members: None,
            }))
        };
        match &member.kind {
            ClassMemberKind::Method(signatures) => bound(signatures),
            ClassMemberKind::Getter(signatures) => self.apply(bound(signatures), &[], at),
            _ if let Some(value) = self.field_at_start(member, scope, this) => value,
            ClassMemberKind::Field { init: Some(init), ty, readonly, .. }
                if *readonly || ty.is_none() || matches!(init, syntax::Expr::Function(_)) =>
            {
                let scope = self.with_variables(scope, &["this"]);
                self.declare(&Pattern::Name("this"), this, scope);
                match self.expr(init, scope) {
                    value @ (Value::Cell(_) | Value::Collection(_)) if !member.is_static => {
                        let later = self.widened_deeply(value);
                        ty.as_ref().map_or(later, |ty| self.annotated(later, ty, scope, at))
                    }
                    // A static field that waits to be set is state, and any other a constant.
                    value
                        if *readonly || (member.is_static && self.truth(value) != Some(false)) =>
                    {
                        value
                    }
                    value => self.widened_deeply(value),
                }
            }
            ClassMemberKind::Field { ty: Some(ty), optional: true, .. } => {
                self.or_undefined(self.lazy_type(ty, scope))
            }
            ClassMemberKind::Field { ty: Some(ty), .. } => self.lazy_type(ty, scope),
            ClassMemberKind::Field { .. } => Value::UNKNOWN,
        }
    }

    pub(super) fn static_member(
        &self,
        class: &'a Class<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        match (self.find_member(class, name, true), self.class_root(class)) {
            _ if let Some(value) = self.assigned_static(class, name) => value,
            (Some((member, owner)), _) => {
                self.nested(|| self.member_value(member, owner, Value::Class(class), at))
            }
            (None, _) if name == "prototype" => Value::Instance(self.instance(class)),
            (None, Some(Value::Native(root)))
                if let Some(value) = root.static_member(self, Value::Class(class), name) =>
            {
                value
            }
            (None, _) if name == "name" => {
                self.class_name(Value::Class(class)).map_or(Value::String, Value::Str)
            }
            (None, Some(root)) => self.member(root, name, at),
            (None, None) => Value::UNKNOWN,
        }
    }

    pub(super) fn instance_member(
        &self,
        instance: &'a Instance<'a>,
        class: &'a Class<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        let is_shared = self.in_request() && instance.state.is_shared();
        let member = self.find_member(class, name, false);
        let is_fixed = member.is_some_and(|(it, owner)| {
            it.decorators.is_empty() && owner.syntax.fixed_fields.contains(&name)
        });
        let assigned = match instance.state.get() {
            // Nothing fills it later, so even `undefined` is no placeholder.
            Value::Object(state)
                if is_fixed && let Some(it) = self.prop(state, name).filter(|it| !it.optional) =>
            {
                Some(self.resolve(it.value))
            }
            state => self
                .field(state, name)
                .map(|it| if is_shared { self.without_placeholder(it) } else { it }),
        };
        let assigned = assigned.filter(|value| !value.is_open());
        let is_field =
            member.is_none_or(|(it, _)| matches!(it.kind, ClassMemberKind::Field { .. }));
        let injected = || {
            let value = self.field(instance.injected.filter(|_| is_field)?, name)?;
            self.force(value).is_opaque().then_some(value)
        };
        assigned.or_else(injected).unwrap_or_else(|| match member {
            Some((member, owner)) => {
                self.nested(|| self.member_value(member, owner, Value::Instance(instance), at))
            }
            None if name == "name"
                && let Some(it) = self.inherited_name(instance) =>
            {
                Value::Str(it)
            }
            None if name == CONSTRUCTOR => Value::Class(instance.class),
            None => self
                .instance_base(instance)
                .map_or(Value::UNKNOWN, |base| self.member(base, name, at)),
        })
    }

    /// That of a library's error, unless code may have set another on the instance or on a prototype.
    fn inherited_name(&self, instance: &'a Instance<'a>) -> Option<&'a str> {
        let (Value::Native(base), Value::Object(state)) =
            (instance.base.get()?, instance.state.get())
        else {
            return None;
        };
        let is_untouched = |class: &'a Class<'a>| {
            let name = self.class_name(Value::Class(class));
            let binding = name.and_then(|it| class.scope.module.body.bindings.get(it));
            binding.is_some_and(|it| it.writers.is_empty())
        };
        let is_unset = state.rest.is_none() && self.prop(state, "name").is_none();
        base.error_name().filter(|_| is_unset && self.lineage(instance.class).all(is_untouched))
    }

    /// Calls a method that only the library's base class has.
    pub(super) fn invoke_inherited(
        &self,
        instance: &'a Instance<'a>,
        class: &'a Class<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let is_own = self.find_member(class, name, false).is_some()
            || self.field(instance.state.get(), name).is_some();
        let base = self.instance_base(instance).filter(|_| !is_own)?;
        Some(self.invoke(base, name, &Call { this: None, ..*call }))
    }

    /// The comment on a method that an instance's class or a parent declares.
    pub fn method_doc(&self, instance: Value<'a>, name: &'a str) -> Option<&'a str> {
        let Value::Instance(instance) = instance else { return None };
        self.find_member(instance.class, name, false)?.0.doc
    }

    /// `super.name(…)`.
    pub(super) fn invoke_super(
        &self,
        parent: &'a Class<'a>,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let Some(Value::Instance(instance)) = call.this else { return None };
        let inherited = self.invoke_inherited(instance, parent, name, call);
        Some(inherited.unwrap_or_else(|| {
            self.call(self.instance_member(instance, parent, name, call.at), call)
        }))
    }

    /// What JSON makes of an instance: the result of `toJSON`, or its public fields.
    pub(in crate::typescript) fn instance_data(&self, instance: &'a Instance<'a>) -> Value<'a> {
        let at = instance.class.scope.at(0);
        if let Some((member, owner)) = self.find_member(instance.class, "toJSON", false) {
            let method = self.member_value(member, owner, Value::Instance(instance), at);
            return self.on_data(|| self.apply(method, &[], at));
        }
        self.instance_fields(instance).finish(self)
    }

    pub(super) fn instance_fields(&self, instance: &'a Instance<'a>) -> Props<'a> {
        let at = instance.class.scope.at(0);
        let mut props = Props::default();
        let lineage: Vec<_> = self.lineage(instance.class).collect();
        // A package's model may leave any field out, by its `toJSON` or by what it loads.
        let has_unread_base = self.class_root(instance.class).is_some_and(|it| it.gap().is_some());
        let is_cleared = |name| match instance.state.get() {
            Value::Object(state) => {
                state.rest.is_some()
                    || self.prop(state, name).is_some_and(|it| it.value.is(Value::Undefined))
            }
            _ => false,
        };
        for member in lineage.iter().rev().flat_map(|class| class.syntax.members) {
            if let (ClassMemberKind::Field { optional, init, .. }, true) =
                (member.kind, member.is_public && !member.is_static)
            {
                let value = self.instance_member(instance, instance.class, member.name, at);
                // `name!: string` promises a field that no code may ever set.
                let is_unset = init.is_none()
                    && instance.is_constructed.get()
                    && instance.base.get().is_none()
                    && self.field(instance.state.get(), member.name).is_none();
                let optional = optional || has_unread_base || is_unset || is_cleared(member.name);
                let noted = || {
                    member.decorators.first()?;
                    let this = Value::Instance(instance);
                    self.text(self.metadata(DESCRIPTION, this, Some(member.name))?)
                };
                let doc = member.doc.or_else(noted);
                props.set(Prop { name: member.name, value, optional, doc });
            }
        }
        // Plain JavaScript declares no fields. A library's class may have a `toJSON` of its own.
        if let (Value::Object(state), None | Some(Value::Error)) =
            (instance.state.get(), instance.base.get())
        {
            let is_new = |it: &&Prop| {
                !it.name.starts_with('#')
                    && self.find_member(instance.class, it.name, false).is_none()
            };
            // An error's own members are not listed in JSON, even once they are assigned.
            let is_hidden = |name| {
                instance.base.get().is_some() && matches!(name, "message" | "stack" | "cause")
            };
            for prop in state.props.iter().filter(is_new) {
                props.set(Prop { optional: prop.optional || is_hidden(prop.name), ..*prop });
            }
        }
        props
    }
}
