//! A schema as a flat list of alternatives, however it was spelled.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value as Json;

use crate::openapi::schema::type_of;
use crate::openapi::tree::{self, entries, items};

/// The steps that flattening one schema may take. A schema that needs more counts as unknown.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 100;

/// Each keyword that bounds a value, with the type that it bounds and whether it is a lower bound.
const LIMITS: [(&str, &str, bool); 10] = [
    ("minimum", "number", true),
    ("exclusiveMinimum", "number", true),
    ("maximum", "number", false),
    ("exclusiveMaximum", "number", false),
    ("minLength", "string", true),
    ("maxLength", "string", false),
    ("minItems", "array", true),
    ("maxItems", "array", false),
    ("minProperties", "object", true),
    ("maxProperties", "object", false),
];

/// Schemas that must all hold. None is any value.
pub type AllOf<'a> = Vec<&'a Json>;

/// One alternative: values of one JSON type, with the schemas that speak of them.
#[derive(Clone, Default)]
pub struct Shape<'a> {
    /// `None` is any type.
    pub kind: Option<&'a str>,
    pub is_integer: bool,
    /// The only values allowed, as JSON text.
    pub values: Option<BTreeSet<String>>,
    parts: AllOf<'a>,
}

/// A bound, ordered so that the greater allows less.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Limit {
    tightness: f64,
    is_exclusive: bool,
    pub keyword: &'static str,
    pub value: f64,
}

impl<'a> Shape<'a> {
    pub fn properties(&self) -> BTreeMap<&'a str, AllOf<'a>> {
        let mut all: BTreeMap<_, AllOf> =
            self.required().into_iter().map(|it| (it, Vec::new())).collect();
        for (name, schema) in self.parts.iter().flat_map(|part| entries(&part["properties"])) {
            all.entry(name).or_default().push(schema);
        }
        all
    }

    pub fn required(&self) -> BTreeSet<&'a str> {
        self.parts
            .iter()
            .flat_map(|part| items(&part["required"]))
            .filter_map(Json::as_str)
            .collect()
    }

    pub fn keyword(&self, key: &str) -> AllOf<'a> {
        self.parts.iter().filter_map(|part| part.get(key)).collect()
    }

    pub fn is_strict(&self) -> bool {
        self.keyword("additionalProperties").iter().any(|it| **it == false)
    }

    pub fn tuple_length(&self) -> usize {
        self.parts.iter().map(|part| items(&part["prefixItems"]).len()).max().unwrap_or(0)
    }

    pub fn item(&self, index: usize) -> AllOf<'a> {
        self.parts
            .iter()
            .filter_map(|part| part["prefixItems"].get(index).or(part.get("items")))
            .collect()
    }

    pub fn limit(&self, is_lower: bool) -> Option<Limit> {
        let relevant = LIMITS.iter().filter(|it| Some(it.1) == self.kind && it.2 == is_lower);
        let limits = relevant.flat_map(|&(keyword, kind, _)| {
            let values = self.keyword(keyword).into_iter().filter_map(Json::as_f64);
            // No length is below zero.
            values.filter(move |value| kind == "number" || !is_lower || *value > 0.0).map(
                move |value| {
                    let tightness = if is_lower { value } else { -value };
                    Limit {
                        tightness,
                        is_exclusive: keyword.starts_with("exclusive"),
                        keyword,
                        value,
                    }
                },
            )
        });
        limits.reduce(|a, b| if a < b { b } else { a })
    }

    /// The rules that either hold or do not, such as `format "email"`.
    pub fn rules(&self) -> BTreeSet<String> {
        let keys: &[&str] = match self.kind {
            Some("string") => &["format", "pattern"],
            Some("number") => &["multipleOf"],
            Some("array") => &["uniqueItems"],
            _ => &[],
        };
        let stated = keys.iter().flat_map(|key| {
            self.keyword(key)
                .into_iter()
                .filter(|it| **it != false)
                .map(move |it| format!("{key} {it}"))
        });
        stated.chain(self.is_integer.then(|| "whole numbers only".into())).collect()
    }

    /// Those of `values` that the limits and rules refuse, or may: a pattern is not tried out.
    pub fn doubts(&self, values: &BTreeSet<String>) -> BTreeSet<String> {
        let has_other_rules = self.rules().len() > usize::from(self.is_integer);
        let limits = [(self.limit(true), 1.0), (self.limit(false), -1.0)];
        let is_doubtful = |text: &&String| {
            let value: Json = serde_json::from_str(text).unwrap_or_default();
            let size = value.as_f64().or(value.as_str().map(|it| it.chars().count() as f64));
            let size = size.unwrap_or_default();
            let breaks = |&(limit, sign): &(Option<Limit>, f64)| {
                limit.is_some_and(|it| {
                    size * sign < it.tightness || it.is_exclusive && size == it.value
                })
            };
            has_other_rules || self.is_integer && size.fract() != 0.0 || limits.iter().any(breaks)
        };
        values.iter().filter(is_doubtful).cloned().collect()
    }

    fn is_unconstrained_scalar(&self) -> bool {
        !matches!(self.kind, Some("object" | "array"))
            && self.values.is_none()
            && self.rules().is_empty()
            && [true, false].iter().all(|&is_lower| self.limit(is_lower).is_none())
    }

    /// The values that both allow, if there are any.
    fn and(&self, other: &Shape<'a>) -> Option<Shape<'a>> {
        if self.kind.zip(other.kind).is_some_and(|(a, b)| a != b) {
            return None;
        }
        let values = match (&self.values, &other.values) {
            (Some(a), Some(b)) => Some(a & b),
            (a, b) => a.clone().or_else(|| b.clone()),
        };
        values.as_ref().is_none_or(|it| !it.is_empty()).then(|| Shape {
            kind: self.kind.or(other.kind),
            is_integer: self.is_integer || other.is_integer,
            values,
            parts: [self.parts.as_slice(), &other.parts].concat(),
        })
    }
}

/// The alternatives of a schema. An unknown one has a single alternative with no type.
pub fn alternatives<'a>(schemas: &[&'a Json], document: &'a Json) -> Vec<Shape<'a>> {
    let mut flattener = Flattener { document, steps: 0, open: Vec::new() };
    let mut shapes = vec![Shape::default()];
    for schema in schemas {
        let next = flattener.flatten(schema);
        shapes = flattener.product(&shapes, &next);
    }
    if flattener.steps > MAX_STEPS || shapes.iter().any(|shape| shape.kind.is_none()) {
        return vec![Shape::default()];
    }
    simplify(shapes)
}

/// Joins the listed values of one type, and drops what a plain type already covers.
fn simplify(shapes: Vec<Shape>) -> Vec<Shape> {
    let mut simple = Vec::new();
    let by_kind = shapes.into_iter().sorted_by_key(|shape| shape.kind).chunk_by(|shape| shape.kind);
    for (kind, group) in &by_kind {
        let (listed, others): (Vec<_>, Vec<_>) = group.partition(|shape| shape.values.is_some());
        if let Some(plain) = others.iter().find(|shape| shape.is_unconstrained_scalar()) {
            simple.push(plain.clone());
            continue;
        }
        let values: BTreeSet<_> =
            listed.iter().flat_map(|it| it.values.clone()).flatten().collect();
        let is_whole_type = kind == Some("null") || kind == Some("boolean") && values.len() == 2;
        let values = (!is_whole_type).then_some(values);
        simple.extend(listed.into_iter().next().map(|first| Shape { values, ..first }));
        simple.extend(others);
    }
    simple
}

struct Flattener<'a> {
    document: &'a Json,
    steps: usize,
    /// The schemas being flattened, from the outermost.
    open: Vec<&'a Json>,
}

impl<'a> Flattener<'a> {
    fn flatten(&mut self, schema: &'a Json) -> Vec<Shape<'a>> {
        self.steps += if self.open.len() < MAX_DEPTH { 1 } else { MAX_STEPS };
        let is_never =
            *schema == false || schema["not"].as_object().is_some_and(|it| it.is_empty());
        if is_never
            || self.steps > MAX_STEPS
            || self.open.iter().any(|it| std::ptr::eq(*it, schema))
        {
            return Vec::new();
        }
        self.open.push(schema);
        let mut shapes = own_shapes(schema);
        let target = schema["$ref"].as_str().and_then(|it| tree::resolve(self.document, it));
        for part in target.into_iter().chain(items(&schema["allOf"])) {
            let next = self.flatten(part);
            shapes = self.product(&shapes, &next);
        }
        for members in ["anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)) {
            let next: Vec<_> =
                items(members).iter().flat_map(|member| self.flatten(member)).collect();
            shapes = self.product(&shapes, &next);
        }
        self.open.pop();
        shapes
    }

    fn product(&mut self, left: &[Shape<'a>], right: &[Shape<'a>]) -> Vec<Shape<'a>> {
        self.steps += left.len() * right.len();
        if self.steps > MAX_STEPS {
            return Vec::new();
        }
        left.iter().cartesian_product(right).filter_map(|(a, b)| a.and(b)).collect()
    }
}

/// What a schema's own keywords say, without its references and members.
fn own_shapes(schema: &Json) -> Vec<Shape<'_>> {
    let listed = schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(items));
    let kinds: Vec<Option<&str>> = match (&schema["type"], listed) {
        (Json::String(kind), _) => vec![Some(kind)],
        (Json::Array(kinds), _) => kinds.iter().map(Json::as_str).collect(),
        (_, Some(values)) => values.iter().map(type_of).unique().map(Some).collect(),
        _ => vec![schema.get("properties").map(|_| "object")],
    };
    let shape = |declared: Option<_>| {
        let is_integer = declared == Some("integer");
        let kind = if is_integer { Some("number") } else { declared };
        let values: Option<BTreeSet<_>> = listed.map(|values| {
            values
                .iter()
                .filter(|value| Some(type_of(value)) == kind)
                .map(Json::to_string)
                .collect()
        });
        values.as_ref().is_none_or(|it| !it.is_empty()).then(|| Shape {
            kind,
            is_integer,
            values,
            parts: vec![schema],
        })
    };
    kinds.into_iter().filter_map(shape).collect()
}
