//! Turns values into schemas: what JSON makes of them.

mod components;
mod records;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::eval::{Evaluator, JsonCopy};
use super::files::Loc;
use super::jsdoc;
use super::syntax::{CALL_SIGNATURE, Presence};
use super::value::*;
use crate::api::{
    ArrayShape, Component, ComponentId, Fragment, Kind, ObjectShape, Operation, Property, Records,
    Schema, StringRules,
};

/// A level takes two of JSON's, and readers of JSON stop at 128.
const MAX_DEPTH: usize = 50;
/// For one request or response, or one named type.
const MAX_NODES: usize = 100_000;
/// Past this many, the run is refused.
pub const MAX_NODES_IN_ALL: usize = 10_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Request,
    /// A response as its type declares it.
    Response,
    /// A response as the code builds it.
    Inferred,
}

pub struct Describer<'e, 'a> {
    pub ev: &'e Evaluator<'a>,
    pub role: Role,
    /// Whom the route is for. Each audience has its own components for entities.
    pub audience: &'static str,
    /// The route is the framework's own.
    pub is_frameworks: bool,
    /// What is described is checked against a request just as it was sent.
    pub is_as_sent: bool,
    entities: records::Entities<'a>,
    operations: Vec<Operation>,
    pub components: Vec<Component>,
    records: Records,
    /// What was found unknown since they were last taken. Each has a place.
    pub gaps: Vec<Gap<'a>>,
    /// The components that no value stands behind, by name.
    defined: FxHashMap<&'static str, ComponentId>,
    /// The objects and lists being described, which may hold themselves.
    cells: Vec<usize>,
    /// By a value's address, the role and the audience.
    known: FxHashMap<(usize, Role, &'static str), Option<ComponentId>>,
    /// Named things that are still to be described. A queue keeps long chains off the stack.
    pending: Vec<components::Pending<'a>>,
    /// The declared types being described, outermost first.
    trail: Vec<&'a Named<'a>>,
    /// The nearest place in the source, for a gap that has none.
    at: Option<Loc<'a>>,
    depth: usize,
    nodes: usize,
    nodes_in_all: usize,
}

impl<'e, 'a> Describer<'e, 'a> {
    pub fn new(ev: &'e Evaluator<'a>) -> Self {
        Describer {
            ev,
            role: Role::Request,
            audience: "",
            is_frameworks: false,
            is_as_sent: false,
            entities: records::Entities::default(),
            operations: Vec::new(),
            components: Vec::new(),
            records: Records::default(),
            gaps: Vec::new(),
            defined: FxHashMap::default(),
            cells: Vec::new(),
            known: FxHashMap::default(),
            pending: Vec::new(),
            trail: Vec::new(),
            at: None,
            depth: 0,
            nodes: 0,
            nodes_in_all: 0,
        }
    }

    /// Describes one request or response, with all the components that it refers to.
    pub fn root<T>(&mut self, role: Role, at: Loc<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.ev.start_task();
        (self.role, self.at, self.nodes) = (role, Some(at), 0);
        let result = work(self);
        self.finish_components();
        result
    }

    pub fn as_sent<T>(&mut self, is_as_sent: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_as_sent, is_as_sent);
        let result = work(self);
        self.is_as_sent = outer;
        result
    }

    /// Takes an operation that is finished.
    pub fn keep(&mut self, mut operation: Operation) {
        operation.schemas_mut().for_each(|it| self.records.move_out(it, &mut self.components));
        self.operations.push(operation);
    }

    /// With the number of nodes that were described.
    pub fn finish(self) -> (Fragment, usize) {
        let Describer { operations, mut components, mut records, .. } = self;
        let mut entities = self.entities.found;
        for id in 0..components.len() {
            if !records.holds(ComponentId(id)) {
                let mut schema = std::mem::take(&mut components[id].schema);
                records.move_out(&mut schema, &mut components);
                components[id].schema = schema;
            }
        }
        let fields = entities.values_mut().flat_map(|it| it.fields.values_mut());
        fields.for_each(|it| records.move_out(&mut it.schema, &mut components));
        (Fragment { operations, components, entities }, self.nodes_in_all)
    }

    pub fn report(&mut self, unknown: Value<'a>) -> Schema {
        if let Value::Unknown(Some(gap)) = unknown.unknown_part() {
            self.gaps.push(Gap { at: gap.at.or(self.at), ..*gap });
        }
        Schema::default()
    }

    /// Describes one level further in, within the limits.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self) -> Schema) -> Schema {
        // Far down, a node's indentation takes more room than the node.
        self.nodes += 1 + self.depth.saturating_sub(10);
        self.nodes_in_all += 1;
        if self.depth >= MAX_DEPTH || self.nodes > MAX_NODES || self.nodes_in_all > MAX_NODES_IN_ALL
        {
            return self.report(self.ev.too_complex());
        }
        self.depth += 1;
        let schema = self.ev.deeper(|| work(self));
        self.depth -= 1;
        schema.unwrap_or_else(|| self.report(self.ev.too_complex()))
    }

    /// A constant as JSON.
    pub fn json(&self, value: Value<'a>) -> Option<Json> {
        let ev = self.ev;
        let value = ev.force(value);
        ev.deeper(|| match value.constant().unwrap_or(value) {
            Value::Null => Some(Json::Null),
            Value::Bool(flag) => Some(flag.into()),
            Value::Num(number) if number.fract() == 0.0 && number.abs() < 1e16 => {
                Some((number as i64).into())
            }
            Value::Num(number) => number.is_finite().then(|| number.into()),
            Value::Str(text) => Some(text.into()),
            Value::List(_) => {
                ev.exact_values(value)?.into_iter().map(|item| self.json(item)).collect()
            }
            Value::Object(Object { props, exact: true, rest: None, .. })
                if self.depth < MAX_DEPTH =>
            {
                let entry = |prop: &Prop<'a>| {
                    let is_flat = !matches!(
                        ev.force(prop.value),
                        Value::Object(Object { props: [_, ..], .. })
                    );
                    Some((
                        prop.name.to_owned(),
                        self.json(prop.value).filter(|_| is_flat && !prop.optional)?,
                    ))
                };
                props.iter().map(entry).collect::<Option<_>>().map(Json::Object)
            }
            _ => None,
        })?
    }

    /// The schema of exactly this constant, or of its type where JSON cannot write it.
    pub fn constant(&mut self, value: Value<'a>) -> Schema {
        match self.json(value) {
            Some(Json::Null) => Kind::Null.into(),
            Some(json) => Kind::Enum(vec![json]).into(),
            None => self.schema(value.widened()),
        }
    }

    pub fn schema(&mut self, value: Value<'a>) -> Schema {
        self.nested(|this| this.describe(value))
    }

    fn describe(&mut self, value: Value<'a>) -> Schema {
        let ev = self.ev;
        match ev.resolve(value) {
            Value::Named(named) => self.named(named),
            Value::Cell(slot) => self.cell(slot),
            copy if let Some(copy) = copy.downcast::<JsonCopy>() => self.describe(copy.original()),
            native @ Value::Native(_) => match (native.as_parsed(), native.as_data()) {
                (Some(parsed), _) if self.role == Role::Request => parsed.input(self),
                (_, Some(data)) => self.schema(data.view(ev)),
                _ => Schema::default(),
            },
            Value::Null => Kind::Null.into(),
            number if number.is_non_finite() => Kind::Null.into(),
            Value::Never | Value::Undefined | Value::Function(_) | Value::Class(_) => {
                Kind::Never.into()
            }
            Value::Boolean | Value::Bool(_) => Kind::Boolean.into(),
            Value::Number | Value::Num(_) => Schema::number(),
            Value::String | Value::Str(_) => Schema::string(),
            Value::Date => Kind::String(
                StringRules { format: Some("date-time".into()), ..StringRules::default() }.into(),
            )
            .into(),
            literal @ Value::Literal(_) => self.constant(literal),
            Value::Union(cases) => {
                let cases = cases.iter().map(|case| self.schema(*case)).collect();
                match self.role {
                    Role::Inferred => Schema::merged(cases),
                    Role::Request | Role::Response => Schema::any_of(cases),
                }
            }
            Value::List(list) => self.list(list),
            Value::Object(object @ Object { label: Some((name, at)), .. }) => {
                self.component(address(object), name, *at, move |this| this.object(object))
            }
            Value::Object(object) => self.object(object),
            Value::Instance(instance) => self.schema(ev.instance_data(instance)),
            Value::Collection(_) | Value::Regex(_) | Value::Promise(_) => {
                Schema::object(Vec::new())
            }
            other => self.report(other),
        }
    }

    /// Code can build an object that holds itself, though JSON cannot write one.
    fn cell(&mut self, slot: &'a Slot<'a>) -> Schema {
        if self.cells.contains(&address(slot)) {
            return Schema::default();
        }
        self.cells.push(address(slot));
        let schema = self.describe(slot.get());
        self.cells.pop();
        schema
    }

    fn list(&mut self, list: &'a List<'a>) -> Schema {
        let (ev, items) = (self.ev, self.ev.items(list));
        let fixed = if list.is_tuple {
            items.iter().take_while(|it| it.presence != Presence::Many).count()
        } else {
            0
        };
        let rest = ev.union(items[fixed..].iter().map(|item| item.value));
        if list.is_tuple {
            let prefix = items[..fixed].iter().map(|item| self.schema(item.value)).collect();
            let least = items.iter().filter(|item| item.presence == Presence::One).count() as u64;
            let max_items = (fixed == items.len()).then_some(fixed as u64);
            let shape = ArrayShape {
                prefix,
                items: self.schema(rest),
                min_items: Some(least).filter(|n| *n > 0),
                max_items,
            };
            return Kind::Array(Box::new(shape)).into();
        }
        // JSON writes a missing item as null.
        let has_holes = self.role != Role::Request
            && ev.cases(rest).iter().any(|case| matches!(case, Value::Undefined));
        let element = self.schema(if has_holes { ev.or_null(rest) } else { rest });
        if element.kind != Kind::Never {
            return Schema::array(element);
        }
        let max_items = (self.role == Role::Inferred).then_some(0);
        Kind::Array(Box::new(ArrayShape { max_items, ..ArrayShape::default() })).into()
    }

    pub fn object(&mut self, object: &'a Object<'a>) -> Schema {
        let ev = self.ev;
        if let Some(own) = self.at.and_then(|at| ev.own_json(object, at)) {
            return self.schema(own);
        }
        if self.role != Role::Request
            && let Some(map) = ev.table_shape(Value::Object(object))
        {
            return self.schema(map);
        }
        let mut properties = Vec::with_capacity(object.props.len());
        properties.extend(object.props.iter().filter_map(|prop| self.property(prop)));
        let mut additional = Schema::default();
        match object.rest {
            Some(rest) if rest.is_tracked() => {
                if let Value::Object(spread) = ev.plain(ev.non_nullish(ev.plain(rest))) {
                    let others =
                        spread.props.iter().filter(|prop| ev.prop(object, prop.name).is_none());
                    properties.extend(others.filter_map(|prop| self.property(prop)));
                }
            }

            Some(rest) => {
                additional =
                    Some(self.schema(rest)).filter(|it| it.kind != Kind::Never).unwrap_or_default()
            }
            None => {}
        }
        let entity = object.record.and_then(|record| self.entity_use(record, object));
        Kind::Object(Box::new(ObjectShape {
            properties,
            additional,
            entity,
            has_unlisted: object.rest.is_some() && self.role == Role::Inferred,
            ..ObjectShape::default()
        }))
        .into()
    }

    /// `None` for what JSON leaves out.
    pub fn property(&mut self, prop: &Prop<'a>) -> Option<Property> {
        if prop.name == CALL_SIGNATURE {
            return None;
        }
        let mut schema = self.schema(prop.value);
        if schema.kind == Kind::Never {
            return None;
        }
        let required = !prop.optional && !self.may_be_absent(prop.value);
        self.document(&mut schema, prop.doc);
        Some(Property { name: prop.name.to_owned(), required, schema })
    }

    /// A comment's limits hold for the declared type, and not for what code builds from it.
    fn document(&self, schema: &mut Schema, comment: Option<&str>) {
        jsdoc::annotate(schema, comment);
        if self.role != Role::Inferred {
            jsdoc::apply_tags(schema, comment.unwrap_or_default());
        }
    }

    pub fn may_be_absent(&self, value: Value<'a>) -> bool {
        let ev = self.ev;
        let absent = || match ev.force(value) {
            Value::Undefined | Value::Function(_) => true,
            unknown if unknown.is_present_unknown() => false,
            Value::Unknown(_) | Value::Any | Value::Error | Value::Global(_) => {
                matches!(self.role, Role::Inferred)
            }
            Value::Union(cases) => cases.iter().any(|case| self.may_be_absent(*case)),
            native @ Value::Native(_) => match native.as_parsed() {
                Some(parsed) if self.role == Role::Request => parsed.may_be_left_out(ev),
                _ => native.as_data().is_none_or(|data| self.may_be_absent(data.view(ev))),
            },
            _ => false,
        };
        ev.deeper(absent).unwrap_or(true)
    }
}
