//! A schema as a flat list of alternatives, however it was spelled.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value as Json;

use super::Document;
use super::fingerprint::is_annotation;
use super::schema::{Composition, Flattener, choices, is_never};
use super::tree::{entries, items, type_of};

/// The steps that flattening one schema may take. A schema that needs more counts as unknown.
const MAX_STEPS: usize = 100_000;

const KINDS: [&str; 6] = ["null", "boolean", "number", "string", "array", "object"];

/// The keywords that build a schema up or name it, and constrain no value by themselves.
const STRUCTURE: [&str; 16] = [
    "type",
    "enum",
    "const",
    "allOf",
    "anyOf",
    "oneOf",
    "discriminator",
    "default",
    "readOnly",
    "writeOnly",
    "nullable",
    "xml",
    "$id",
    "$anchor",
    "$defs",
    "definitions",
];

/// The constraints whose meaning is read. Any other is one of [`Shape::conditions`].
const UNDERSTOOD: [&str; 21] = [
    "properties",
    "required",
    "additionalProperties",
    "propertyNames",
    "dependentRequired",
    "minProperties",
    "maxProperties",
    "items",
    "prefixItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minLength",
    "maxLength",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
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

    /// The tightest lower bound, and the tightest upper one.
    pub fn limits(&self) -> [Option<Limit>; 2] {
        let (lower, upper): (&[&str], &[&str]) = match self.kind {
            Some("number") => (&["minimum", "exclusiveMinimum"], &["maximum", "exclusiveMaximum"]),
            Some("string") => (&["minLength"], &["maxLength"]),
            Some("array") => (&["minItems"], &["maxItems"]),
            Some("object") => (&["minProperties"], &["maxProperties"]),
            _ => return [None, None],
        };
        let tightest = |keywords: &[&'static str], sign: f64| {
            let stated = keywords.iter().flat_map(|&keyword| {
                let is_exclusive = keyword.starts_with("exclusive");
                let values = self.keyword(keyword).into_iter().filter_map(Json::as_f64);
                values.map(move |value| Limit {
                    tightness: sign * value,
                    is_exclusive,
                    keyword,
                    value,
                })
            });
            stated.reduce(|a, b| if a < b { b } else { a })
        };
        // No length is below zero.
        let has_effect = |it: &Limit| self.kind == Some("number") || it.value > 0.0;
        [tightest(lower, 1.0).filter(has_effect), tightest(upper, -1.0)]
    }

    /// The rules that either hold or do not, such as `format "email"`.
    pub fn rules(&self) -> BTreeSet<String> {
        let keys: &[&str] = match self.kind {
            Some("string") => &["format", "pattern"],
            Some("number") => &["format", "multipleOf"],
            Some("array") => &["uniqueItems"],
            _ => &[],
        };
        let stated = keys.iter().flat_map(|key| {
            self.keyword(key)
                .into_iter()
                .filter(|it| **it != false)
                .map(move |it| format!("{key} {it}"))
        });
        let dependencies = self.keyword("dependentRequired").into_iter().flat_map(entries);
        let dependencies =
            dependencies.filter(|_| self.kind == Some("object")).flat_map(|(name, needed)| {
                items(needed).iter().map(move |it| format!("\"{name}\" needs {it}"))
            });
        stated
            .chain(dependencies)
            .chain(self.is_integer.then(|| "whole numbers only".into()))
            .collect()
    }

    /// The constraints whose meaning is not read, such as `not` or a reference to another file.
    pub fn conditions(&self) -> impl Iterator<Item = (&'a str, &'a Json)> {
        self.constraints().filter(|(key, _)| !UNDERSTOOD.contains(key))
    }

    fn constraints(&self) -> impl Iterator<Item = (&'a str, &'a Json)> {
        let stated = self.parts.iter().flat_map(|&part| entries(part));
        stated.map(|(key, value)| (key.as_str(), value)).filter(|&(key, value)| match key {
            "$ref" => value.as_str().is_some_and(|it| !it.starts_with('#')),
            _ => !is_annotation(key) && !STRUCTURE.contains(&key),
        })
    }

    /// With no type, `{minLength: 1}` still says something: any value, and no empty string.
    fn by_kind(self) -> Vec<Shape<'a>> {
        if self.kind.is_some() || self.constraints().next().is_none() {
            return vec![self];
        }
        KINDS.iter().map(|&kind| Shape { kind: Some(kind), ..self.clone() }).collect()
    }

    /// The `values` that the limits and rules may refuse. Patterns are not tested, so any may refuse.
    pub fn doubts(&self, values: &BTreeSet<String>) -> BTreeSet<String> {
        let has_other_rules = self.rules().iter().any(|it| match self.kind {
            Some("number") => it.starts_with("multipleOf"),
            _ => true,
        });
        let limits = self.limits().into_iter().zip([1.0, -1.0]).collect_vec();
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
            && self.conditions().next().is_none()
            && self.limits() == [None, None]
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
pub fn alternatives<'a>(schemas: &[&'a Json], document: Document<'a>) -> Vec<Shape<'a>> {
    let mut flattener = Flattener::new(document, MAX_STEPS);
    let mut shapes = vec![Shape::default()];
    for schema in schemas {
        let next = expand(&flattener.flatten(schema), &mut flattener.budget);
        shapes = product(&shapes, &next, &mut flattener.budget);
    }
    let shapes = shapes.into_iter().flat_map(Shape::by_kind).collect_vec();
    if flattener.budget == 0 || shapes.iter().any(|shape| shape.kind.is_none()) {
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

/// Multiplies out the intersections and unions.
fn expand<'a>(whole: &Composition<'a>, budget: &mut usize) -> Vec<Shape<'a>> {
    let mut shapes = if is_never(whole.schema) { Vec::new() } else { own_shapes(whole.schema) };
    let factors = whole.all.iter().map(std::slice::from_ref);
    for members in factors.chain(whole.unions.iter().map(Vec::as_slice)) {
        let next = members.iter().flat_map(|member| expand(member, budget)).collect_vec();
        shapes = product(&shapes, &next, budget);
    }
    shapes
}

fn product<'a>(left: &[Shape<'a>], right: &[Shape<'a>], budget: &mut usize) -> Vec<Shape<'a>> {
    *budget = budget.saturating_sub(left.len() * right.len());
    if *budget == 0 {
        return Vec::new();
    }
    left.iter().cartesian_product(right).filter_map(|(a, b)| a.and(b)).collect()
}

/// What a schema's own keywords say, without its references and members.
fn own_shapes(schema: &Json) -> Vec<Shape<'_>> {
    let listed = choices(schema);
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
