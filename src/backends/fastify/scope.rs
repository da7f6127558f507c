//! What a plugin adds for itself and its children, and what neither its parent nor a sibling sees.

use crate::typescript::{Evaluator, Log, Prop, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Shelf {
    /// The decorators of the instance, the request and the reply.
    Instance,
    Request,
    Reply,
    /// The schemas of `addSchema`, by their ids.
    Schemas,
    /// What the methods named `set…` have been given, and the hooks of the start, by their names.
    Settings,
}

pub struct Scope<'a> {
    parent: Option<&'a Scope<'a>>,
    pub prefix: &'a str,
    /// Those of `fastify(options)`.
    pub options: Value<'a>,
    added: Log<'a, (Shelf, Prop<'a>)>,
}

impl<'a> Scope<'a> {
    pub fn root(ev: &Evaluator<'a>, options: Value<'a>) -> &'a Self {
        ev.alloc(Scope { parent: None, prefix: "", options, added: Log::new(ev) })
    }

    pub fn child(&'a self, ev: &Evaluator<'a>, prefix: &str) -> &'a Self {
        let prefix = match prefix.strip_prefix('/').unwrap_or(prefix) {
            _ if prefix.is_empty() => self.prefix,
            own => ev.alloc_str(&format!("{}/{own}", self.prefix.trim_end_matches('/'))),
        };
        ev.alloc(Scope { parent: Some(self), prefix, options: self.options, added: Log::new(ev) })
    }

    /// Under a prefix, `/` is served with and without its slash, and the shorter is listed.
    pub fn url_of(&self, path: &str, wants_slash: bool) -> String {
        match path.strip_prefix('/') {
            Some(rest) if self.prefix.ends_with('/') => [self.prefix, rest].concat(),
            Some("") if !self.prefix.is_empty() && !wants_slash => self.prefix.into(),
            _ => [self.prefix, path].concat(),
        }
    }

    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.parent)
    }

    pub fn is_within(&self, outer: &Self) -> bool {
        self.lineage().any(|it| std::ptr::eq(it, outer))
    }

    pub fn add(&self, shelf: Shelf, name: &'a str, value: Value<'a>) {
        self.added.push((shelf, Prop::new(name, value)));
    }

    /// With those of the scopes around it, the outermost first.
    pub fn all(&self, shelf: Shelf) -> Vec<Prop<'a>> {
        let mut all = self.parent.map_or_else(Vec::new, |it| it.all(shelf));
        all.extend(self.added.iter().filter(|it| it.0 == shelf).map(|it| it.1));
        all
    }

    /// Every setting of this name, the outermost first.
    pub fn settings(&self, name: &str) -> Vec<Value<'a>> {
        let all = self.all(Shelf::Settings).into_iter();
        all.filter(|it| it.name == name).map(|it| it.value).collect()
    }

    /// Where the nearest scope has several, a condition or an assignment chooses among them.
    pub fn find(&self, ev: &Evaluator<'a>, shelf: Shelf, name: &str) -> Option<Value<'a>> {
        self.lineage().find_map(|scope| {
            let own = scope.added.iter().filter(|it| it.0 == shelf && it.1.name == name);
            let mut own = own.map(|it| it.1.value).peekable();
            own.peek().is_some().then(|| ev.union(own))
        })
    }
}
