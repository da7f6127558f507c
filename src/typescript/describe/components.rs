//! Gives named things components, which also ends recursion.

use std::path::Path;

use super::{Describer, Role};
use crate::api::{Component, ComponentId, Kind, Schema, reopen_empty_lists};
use crate::typescript::files::Loc;
use crate::typescript::value::*;

/// A generic type that holds itself this often, with other arguments, expands without end.
const MAX_SELF_NESTING: usize = 5;

type Work<'a> = &'a dyn Fn(&mut Describer<'_, 'a>) -> Schema;

pub struct Pending<'a> {
    id: ComponentId,
    role: Role,
    at: Loc<'a>,
    work: Work<'a>,
}

impl<'a> Describer<'_, 'a> {
    fn key(&self, address: usize) -> (usize, Role, &'static str) {
        (address, self.role, if self.role == Role::Request { "" } else { self.audience })
    }

    /// A reference to the component for `key`, which `work` describes once.
    pub fn component(
        &mut self,
        key: usize,
        name: &str,
        at: Loc<'a>,
        work: impl Fn(&mut Describer<'_, 'a>) -> Schema + Copy + 'a,
    ) -> Schema {
        if let Some(Some(id)) = self.known.get(&self.key(key)) {
            return Kind::Ref(*id).into();
        }
        let id = ComponentId(self.components.len());
        let role = match self.role {
            Role::Request => Some("Input"),
            Role::Inferred => Some("Inferred"),
            Role::Response => None,
        };
        let folders = at
            .source
            .folder()
            .ancestors()
            .filter_map(Path::file_name)
            .map(|name| name.to_string_lossy());
        let folders = folders.take_while(|name| !matches!(&**name, "src" | "dist"));
        let is_inside =
            Path::new(at.source.path).iter().any(|part| part == "src" || part == "dist");
        let is_framework_type = self.ev.framework_types.is_some_and(|it| it.is_published(at));
        self.components.push(Component {
            name: name.to_owned(),
            qualifiers: role
                .map(String::from)
                .into_iter()
                .chain(folders.filter(|_| is_inside).map(String::from))
                .collect(),
            is_framework_type,
            model: Default::default(),
            is_preferred: is_framework_type,
            schema: Schema::default(),
        });
        self.known.insert(self.key(key), Some(id));
        self.pending.push(Pending { id, role: self.role, at, work: self.ev.alloc(work) });
        Kind::Ref(id).into()
    }

    /// A reference to a component that the framework itself defines.
    pub fn define(&mut self, name: &'static str, schema: impl FnOnce() -> Schema) -> Schema {
        let id = self.defined.entry(name).or_insert_with(|| {
            self.components.push(Component {
                name: name.into(),
                schema: schema(),
                ..Component::default()
            });
            ComponentId(self.components.len() - 1)
        });
        Kind::Ref(*id).into()
    }

    /// A reference to a schema that is finished already.
    pub fn add(&mut self, component: Component) -> Schema {
        self.components.push(component);
        Kind::Ref(ComponentId(self.components.len() - 1)).into()
    }

    /// Describes a thing in place, unless it turns out to hold itself.
    pub fn inline(
        &mut self,
        key: usize,
        name: &str,
        at: Loc<'a>,
        work: impl Fn(&mut Describer<'_, 'a>) -> Schema + Copy + 'a,
    ) -> Schema {
        let entry = self.key(key);
        if self.known.contains_key(&entry) {
            return self.component(key, name, at, work);
        }
        self.known.insert(entry, None);
        let schema = work(self);
        match self.known[&entry] {
            Some(id) => Kind::Ref(id).into(),
            None => {
                self.known.remove(&entry);
                schema
            }
        }
    }

    /// As [`schema`](Self::schema), but a library's value gets no component of its own.
    pub fn in_place(&mut self, value: Value<'a>) -> Schema {
        match self.ev.resolve(value).as_parsed() {
            Some(parsed) if self.role == Role::Request => parsed.input_in_place(self),
            _ => self.schema(value),
        }
    }

    pub(super) fn finish_components(&mut self) {
        let outer = (self.role, self.at, self.nodes, self.depth);
        while self.describe_next_component() || self.describe_next_field() {}
        (self.role, self.at, self.nodes, self.depth) = outer;
    }

    fn describe_next_component(&mut self) -> bool {
        let Some(Pending { id, role, at, work }) = self.pending.pop() else { return false };
        (self.role, self.at, self.nodes, self.depth) = (role, Some(at), 0, 0);
        self.ev.start_task();
        self.components[id.0].schema = work(self);
        if role == Role::Inferred {
            reopen_empty_lists(&mut self.components[id.0].schema);
        }
        true
    }

    pub(super) fn named(&mut self, named: &'a Named<'a>) -> Schema {
        let outer = self.role;
        if outer != Role::Request && self.ev.is_frameworks(named) {
            self.role = Role::Inferred;
            let schema = self.schema(self.ev.loosened(Value::Named(named)));
            self.role = outer;
            return schema;
        }
        if outer == Role::Inferred && named.args.is_empty() {
            self.role = Role::Response;
        }
        let schema = self.declared(named);
        self.role = outer;
        schema
    }

    fn declared(&mut self, named: &'a Named<'a>) -> Schema {
        let ev = self.ev;
        let work = move |this: &mut Describer<'_, 'a>| {
            let mut schema = this.in_place(named.body);
            this.document(&mut schema, named.doc.filter(|_| named.args.is_empty()));
            schema
        };
        let deserves_name = match ev.plain(named.body) {
            Value::Object(object) => !object.props.is_empty(),
            Value::Union(cases) => cases.iter().filter(|case| !case.is_nullish()).count() > 1,
            Value::Instance(_) => true,
            unknown @ Value::Unknown(_) => {
                let outer = self.at.replace(named.at);
                let schema = self.report(unknown);
                self.at = outer;
                return schema;
            }
            _ => false,
        };
        if deserves_name && named.args.is_empty() {
            return self.component(address(named), named.name, named.at, work);
        }
        let is_same = |outer: &&&Named| (outer.name, outer.at.pos) == (named.name, named.at.pos);
        if self.trail.iter().filter(is_same).count() >= MAX_SELF_NESTING {
            let cause = format!("the type `{}` expands without end", named.name);
            return self.report(ev.gap(&cause, "Give the recursion fixed arguments.", named.at));
        }
        // Written again with the same arguments, a generic type is the one that we are within.
        let same_arguments = |outer: &&Named<'a>| {
            outer.args.len() == named.args.len()
                && outer.args.iter().zip(named.args).all(|(a, b)| ev.resolve(*a).is(ev.resolve(*b)))
        };
        let key = self
            .trail
            .iter()
            .filter(is_same)
            .copied()
            .find(same_arguments)
            .map_or(address(named), address);
        self.trail.push(named);
        let schema = self.inline(key, named.name, named.at, work);
        self.trail.pop();
        schema
    }
}
