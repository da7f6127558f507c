//! What zod's builders mean, in and out, in zod 3 and zod 4.

mod absence;
mod builders;
mod checks;
mod input;
mod methods;
mod node;
mod objects;
mod output;

use semver::Version;

use self::checks::Check;
use self::node::{Dialect, Kind, Node};
use crate::api::Schema;
use crate::typescript::{Call, Describer, Evaluator, Library, Loc, Source, Space, Things, Value};

/// Tells which zod a specifier gives in a file. `None` where it is no zod.
pub trait Versions {
    fn of(&self, specifier: &str, importer: &Source) -> Option<Version>;
}

#[derive(Clone, Copy)]
enum Thing<'a> {
    /// `z`, or a dotted name within it such as `coerce.number`.
    Name(Dialect, &'a str),
    Schema(&'a Node<'a>),
    /// What a schema gives out, which is also `z.infer` of it.
    Data(&'a Node<'a>),
    /// An argument of `check`, such as `z.minLength(1)`.
    Check(&'a Option<Check<'a>>),
}

pub struct Zod<'a> {
    versions: &'a dyn Versions,
    things: Things<Thing<'a>>,
}

impl<'a> Zod<'a> {
    pub fn new(library: u8, versions: &'a dyn Versions) -> Self {
        Zod { versions, things: Things::new(library) }
    }

    fn wrap(&self, thing: Thing<'a>) -> Value<'a> {
        self.things.wrap(thing)
    }

    fn thing(&self, id: u32) -> Thing<'a> {
        self.things.get(id)
    }

    fn thing_of(&self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<Thing<'a>> {
        self.things.of(ev.force(value))
    }

    fn node(&self, ev: &Evaluator<'a>, value: Value<'a>) -> Option<&'a Node<'a>> {
        let Thing::Schema(node) = self.thing_of(ev, value)? else { return None };
        Some(node)
    }

    pub fn is_schema(&self, ev: &Evaluator<'a>, value: Value<'a>) -> bool {
        self.node(ev, value).is_some()
    }

    /// Whether a value is, as it stands, what some schema gives out.
    pub fn is_data(&self, value: Value<'a>) -> bool {
        matches!(self.things.of(value), Some(Thing::Data(_)))
    }
}

impl<'a> Library<'a> for Zod<'a> {
    fn export(
        &self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        _: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let version =
            specifier.contains("zod").then(|| self.versions.of(specifier, at.source))??;
        let dialect = match (specifier.rsplit('/').next(), version.major) {
            (Some("v3"), _) => Dialect::V3,
            (Some("v4"), ..=3) => Dialect::V4 { minor: 0 },
            (_, ..=3) => Dialect::V3,
            (_, 4) => Dialect::V4 { minor: version.minor },
            _ => Dialect::V4 { minor: u64::MAX },
        };
        Some(self.name_within(ev, dialect, "", name))
    }

    fn member(&self, ev: &Evaluator<'a>, id: u32, name: &'a str, _: Loc<'a>) -> Option<Value<'a>> {
        match self.thing(id) {
            Thing::Name(dialect, path) => Some(self.name_within(ev, dialect, path, name)),
            Thing::Schema(node) => Some(self.property(ev, node, name)),
            Thing::Data(_) | Thing::Check(_) => None,
        }
    }

    fn call(&self, ev: &Evaluator<'a>, id: u32, call: &Call<'a>) -> Value<'a> {
        match self.thing(id) {
            Thing::Name(dialect, name) => self.build(ev, dialect, name, call),
            _ => Value::UNKNOWN,
        }
    }

    fn invoke(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        name: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        match self.thing(id) {
            Thing::Name(dialect, "") => Some(self.build(ev, dialect, name, call)),
            Thing::Schema(node) => Some(self.method(ev, node, name, call)),
            _ => None,
        }
    }

    fn view(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>> {
        let Thing::Data(node) = self.thing(id) else { return None };
        Some(self.output(ev, node))
    }

    fn alternatives(&self, ev: &Evaluator<'a>, id: u32) -> Option<Value<'a>> {
        let Thing::Data(node) = self.thing(id) else { return None };
        let splits = matches!(
            node.kind,
            Kind::Optional(_) | Kind::Nullable(_) | Kind::Union(_) | Kind::Values(_)
        );
        splits.then(|| self.output(ev, node))
    }

    fn instantiate(
        &self,
        ev: &Evaluator<'a>,
        id: u32,
        args: &[Value<'a>],
        at: Loc<'a>,
    ) -> Value<'a> {
        match (self.thing(id), args) {
            (Thing::Name(_, "infer" | "input" | "output" | "TypeOf"), &[schema]) => {
                self.data(ev, schema)
            }
            _ => ev.gap("only zod's types are known of this schema", "Use the schema itself.", at),
        }
    }

    fn bound(&self, id: u32, name: &'a str, at: Loc<'a>) {
        if let Thing::Schema(node) = self.thing(id) {
            node.name.set(node.name.get().or(Some((name, at))));
        }
    }

    fn request_schema(
        &self,
        describer: &mut Describer<'_, 'a>,
        id: u32,
        in_place: bool,
    ) -> Option<Schema> {
        let Thing::Data(node) = self.thing(id) else { return None };
        Some(self.node_input(describer, node, in_place))
    }

    fn may_be_left_out(&self, ev: &Evaluator<'a>, id: u32) -> Option<bool> {
        let Thing::Data(node) = self.thing(id) else { return None };
        Some(self.takes_nothing(ev, node.schema.get()))
    }
}
