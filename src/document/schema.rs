//! Flattens a schema: its references, intersections and unions.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::Document;
use super::tree::{at, entries, get, items, one_or_many};

/// How many parts of one schema are read, which ends one that doubles at each level.
const MAX_PARTS: usize = 256;
const MAX_DEPTH: usize = 100;

/// A property of an object, or a parameter.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub required: bool,
    pub schema: &'a Json,
    pub description: Option<&'a str>,
}

/// A schema with the schemas that it is composed of.
pub(super) struct Composition<'a> {
    pub schema: &'a Json,
    /// The target of its `$ref`, and the members of its `allOf`.
    pub all: Vec<Composition<'a>>,
    /// The members of its `oneOf`, and those of its `anyOf`.
    pub unions: Vec<Vec<Composition<'a>>>,
}

pub(super) struct Flattener<'a> {
    document: Document<'a>,
    /// How many more steps it may take. At zero, the result is incomplete.
    pub budget: usize,
    /// The schemas being flattened, from the outermost.
    open: Vec<&'a Json>,
}

impl<'a> Flattener<'a> {
    pub fn new(document: Document<'a>, budget: usize) -> Flattener<'a> {
        Flattener { document, budget, open: Vec::new() }
    }

    /// A schema that is part of itself, or beyond the budget, comes out as `false`.
    pub fn flatten(&mut self, schema: &'a Json) -> Composition<'a> {
        static NEVER: Json = Json::Bool(false);
        self.budget = if self.open.len() < MAX_DEPTH { self.budget.saturating_sub(1) } else { 0 };
        if self.budget == 0 || self.open.iter().any(|it| std::ptr::eq(*it, schema)) {
            return Composition { schema: &NEVER, all: Vec::new(), unions: Vec::new() };
        }
        self.open.push(schema);
        let all = self.document.target(schema).into_iter().chain(items(at(schema, "allOf")));
        let all = all.map(|part| self.flatten(part)).collect();
        let unions = ["oneOf", "anyOf"].into_iter().filter_map(|key| get(schema, key));
        let unions =
            unions.map(|it| items(it).iter().map(|it| self.flatten(it)).collect()).collect();
        self.open.pop();
        Composition { schema, all, unions }
    }
}

impl<'a> Composition<'a> {
    /// Adds each schema in written order, going into the unions that pass a test.
    fn list(&self, enters: fn(&[Composition]) -> bool, parts: &mut Vec<&'a Json>) {
        parts.push(self.schema);
        let members = self.unions.iter().filter(|it| enters(it)).flatten();
        self.all.iter().chain(members).for_each(|part| part.list(enters, parts));
    }
}

impl<'a> Document<'a> {
    /// The schema and every schema that it is composed of.
    pub fn parts(self, schema: &'a Json) -> Vec<&'a Json> {
        let mut parts = Vec::new();
        Flattener::new(self, MAX_PARTS).flatten(schema).list(|_| true, &mut parts);
        parts
    }

    /// The top-level properties of an object, or of any of its alternatives.
    pub fn fields(self, schema: &'a Json) -> Vec<Field<'a>> {
        let whole = Flattener::new(self, MAX_PARTS).flatten(schema);
        let (mut parts, mut binding) = (Vec::new(), Vec::new());
        whole.list(|_| true, &mut parts);
        // A union with null binds as its other member does.
        whole.list(
            |it| it.iter().filter(|it| it.schema["type"] != "null").count() == 1,
            &mut binding,
        );
        let required = binding.iter().flat_map(|part| items(at(part, "required")));
        let required: FxHashSet<&str> = required.filter_map(Json::as_str).collect();
        let properties = parts.iter().flat_map(|part| entries(at(part, "properties")));
        let field = |(name, schema): (&'a String, &'a Json)| Field {
            name,
            required: required.contains(name.as_str()),
            schema,
            description: at(schema, "description").as_str(),
        };
        let mut seen = FxHashSet::default();
        properties.filter(|(name, _)| seen.insert(*name)).map(field).collect()
    }

    /// The schema of a list's items.
    pub fn item(self, schema: &'a Json) -> Option<&'a Json> {
        self.parts(schema).into_iter().find_map(|part| get(part, "items"))
    }

    /// The fields of an object, then those of the objects in a list.
    pub fn members(self, schema: &'a Json) -> impl Iterator<Item = Field<'a>> {
        let levels = std::iter::successors(Some(schema), move |it| self.item(it)).take(MAX_DEPTH);
        let mut seen = FxHashSet::default();
        levels.flat_map(move |it| self.fields(it)).filter(move |field| seen.insert(field.name))
    }

    pub fn member(self, schema: &'a Json, name: &str) -> Option<&'a Json> {
        self.members(schema).find(|field| field.name == name).map(|field| field.schema)
    }

    /// The JSON types that a schema names, apart from `null`. Empty where it names none.
    pub fn types(self, schema: &'a Json) -> Vec<&'a str> {
        let named = self.parts(schema).into_iter().flat_map(|part| one_or_many(at(part, "type")));
        named.filter_map(Json::as_str).filter(|name| *name != "null").unique().collect()
    }
}

/// Whether a schema's own keywords allow no value.
pub(super) fn is_never(schema: &Json) -> bool {
    *schema == false || at(schema, "not").as_object().is_some_and(|it| it.is_empty())
}

/// The values that a schema's own `const` or `enum` lists.
pub(super) fn choices(schema: &Json) -> Option<&[Json]> {
    schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(items))
}
