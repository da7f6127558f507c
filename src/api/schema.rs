//! The set of JSON values that a request or response may hold.

use serde_json::Value as Json;

use super::ComponentId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub kind: Kind,
    pub description: Option<String>,
    pub default: Option<Box<Json>>,
    pub examples: Vec<Json>,
    pub deprecated: bool,
    /// The server converts a value before it checks it, so it also takes values of other forms.
    pub coerced: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    /// Any value.
    #[default]
    Open,
    /// No value.
    Never,
    Null,
    Boolean,
    Number(Box<NumberRules>),
    String(Box<StringRules>),
    /// The bytes of a file.
    Binary,
    /// One of these strings, numbers or booleans.
    Enum(Vec<Json>),
    Array(Box<ArrayShape>),
    Object(Box<ObjectShape>),
    /// A nullable schema is an `AnyOf` with `Null` as its last member.
    AnyOf(Vec<Schema>),
    AllOf(Vec<Schema>),
    /// A union whose cases exclude each other.
    OneOf(Vec<Schema>),
    Tagged(Box<TaggedUnion>),
    Ref(ComponentId),
}

/// Objects that the text in one field tells apart.
#[derive(Clone, Debug, PartialEq)]
pub struct TaggedUnion {
    pub tag: String,
    pub cases: Vec<(String, ComponentId)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub value: f64,
    pub exclusive: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NumberRules {
    pub integer: bool,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct StringRules {
    /// A JSON Schema format, such as `email` or `date-time`.
    pub format: Option<&'static str>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    /// ECMAScript patterns, all of which must match.
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ArrayShape {
    /// The leading items of a tuple.
    pub prefix: Vec<Schema>,
    /// Every item after the prefix. `Never` closes a tuple.
    pub items: Schema,
    pub min_items: Option<u64>,
    pub max_items: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectShape {
    /// In the order of the source.
    pub properties: Vec<Property>,
    /// The value of any other key. `Open` allows all, and `Never` makes the object strict.
    pub additional: Schema,
    /// What the name of every key must be.
    pub keys: Schema,
    /// It is a record of an entity, and gives way to the entity's component once all are known.
    pub entity: Option<EntityUse>,
    /// Code has given it keys that are not listed.
    pub has_unlisted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntityUse {
    pub component: ComponentId,
    /// The caller chooses its fields.
    pub is_chosen: bool,
    /// The framework's own route sends it, so what it adds belongs to the entity.
    pub is_frameworks: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub required: bool,
    pub schema: Schema,
}

impl From<Kind> for Schema {
    fn from(kind: Kind) -> Self {
        Schema { kind, ..Schema::default() }
    }
}

impl Schema {
    pub fn string() -> Schema {
        Kind::String(Box::default()).into()
    }

    pub fn number() -> Schema {
        Kind::Number(Box::default()).into()
    }

    pub fn array(items: Schema) -> Schema {
        Kind::Array(Box::new(ArrayShape { items, ..ArrayShape::default() })).into()
    }

    /// An object that allows other keys too.
    pub fn object(properties: Vec<Property>) -> Schema {
        Kind::Object(Box::new(ObjectShape { properties, ..ObjectShape::default() })).into()
    }

    /// The schemas directly within it.
    pub fn children_mut(&mut self) -> Vec<&mut Schema> {
        match &mut self.kind {
            Kind::Array(shape) => shape.prefix.iter_mut().chain([&mut shape.items]).collect(),
            Kind::Object(shape) => shape
                .properties
                .iter_mut()
                .map(|it| &mut it.schema)
                .chain([&mut shape.additional])
                .collect(),
            Kind::AnyOf(members) | Kind::OneOf(members) | Kind::AllOf(members) => {
                members.iter_mut().collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn is_open(&self) -> bool {
        self.kind == Kind::Open
    }
}
