//! The set of JSON values that a request or response may hold.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_with::As;
use serde_with::json::JsonString;

use super::ComponentId;
use super::rules::{RuleSet, Rules};

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Schema {
    pub kind: Kind,
    pub description: Option<String>,
    #[serde(with = "As::<Option<Box<JsonString>>>")]
    pub default: Option<Box<Json>>,
    #[serde(with = "As::<Vec<JsonString>>")]
    pub examples: Vec<Json>,
    pub deprecated: bool,
    /// The server converts a value before it checks it, so it also takes values of other forms.
    pub coerced: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Any value.
    #[default]
    Open,
    /// No value.
    Never,
    Null,
    Boolean,
    Number(Rules<NumberRules>),
    String(Rules<StringRules>),
    /// The bytes of a file.
    Binary,
    /// One of these strings, numbers or booleans.
    Enum(#[serde(with = "As::<Vec<JsonString>>")] Vec<Json>),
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
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct TaggedUnion {
    pub tag: String,
    pub cases: Vec<(String, ComponentId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub value: f64,
    pub exclusive: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberRules {
    pub integer: bool,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,
}

impl RuleSet for NumberRules {
    const NONE: &Self = &Self { integer: false, minimum: None, maximum: None, multiple_of: None };
}

impl Hash for NumberRules {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let bits = |it: Option<Bound>| it.map(|it| (it.value.to_bits(), it.exclusive));
        let step = self.multiple_of.map(f64::to_bits);
        (self.integer, bits(self.minimum), bits(self.maximum), step).hash(hasher);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct StringRules {
    /// A JSON Schema format, such as `email` or `date-time`.
    pub format: Option<Cow<'static, str>>,
    pub min_length: Option<u64>,
    pub max_length: Option<u64>,
    /// ECMAScript patterns, all of which must match.
    pub patterns: Vec<String>,
}

impl RuleSet for StringRules {
    const NONE: &Self =
        &Self { format: None, min_length: None, max_length: None, patterns: Vec::new() };
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct ArrayShape {
    /// The leading items of a tuple.
    pub prefix: Vec<Schema>,
    /// Every item after the prefix. `Never` closes a tuple.
    pub items: Schema,
    pub min_items: Option<u64>,
    pub max_items: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct EntityUse {
    pub component: ComponentId,
    /// The caller chooses its fields.
    pub is_chosen: bool,
    /// The framework's own route sends it, so what it adds belongs to the entity.
    pub is_frameworks: bool,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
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
        Kind::String(Rules::default()).into()
    }

    pub fn number() -> Schema {
        Kind::Number(Rules::default()).into()
    }

    pub fn array(items: Schema) -> Schema {
        Kind::Array(Box::new(ArrayShape { items, ..ArrayShape::default() })).into()
    }

    /// An object that allows other keys too.
    pub fn object(properties: Vec<Property>) -> Schema {
        Kind::Object(Box::new(ObjectShape { properties, ..ObjectShape::default() })).into()
    }

    /// The schemas directly within it.
    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let (members, fields, rest): (&mut [Schema], &mut [Property], _) = match &mut self.kind {
            Kind::Array(shape) => (&mut shape.prefix, &mut [], Some(&mut shape.items)),
            Kind::Object(shape) => (&mut [], &mut shape.properties, Some(&mut shape.additional)),
            Kind::AnyOf(members) | Kind::OneOf(members) | Kind::AllOf(members) => {
                (members, &mut [], None)
            }
            _ => (&mut [], &mut [], None),
        };
        members.iter_mut().chain(fields.iter_mut().map(|it| &mut it.schema)).chain(rest)
    }

    /// Visits each component that it names, at any depth.
    pub fn for_each_id(&mut self, visit: &mut impl FnMut(&mut ComponentId)) {
        match &mut self.kind {
            Kind::Ref(id) => visit(id),
            Kind::Tagged(union) => union.cases.iter_mut().for_each(|(_, id)| visit(id)),
            Kind::Object(shape) => {
                shape.entity.iter_mut().for_each(|it| visit(&mut it.component));
                shape.keys.for_each_id(visit);
            }
            _ => {}
        }
        self.children_mut().for_each(|child| child.for_each_id(visit));
    }

    pub fn is_open(&self) -> bool {
        self.kind == Kind::Open
    }
}
