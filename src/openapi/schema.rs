//! Writes the model's schemas as JSON Schema 2020-12, the dialect of OpenAPI 3.1.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::api::{
    ArrayShape, ComponentId, KEY, Kind, NumberRules, ObjectShape, Schema, StringRules,
};
use crate::document::tree::{Object, object, type_of};

/// The keyword of [`Schema::coerced`].
pub const COERCED: &str = "x-coerced";

/// `references` has the `$ref` of each component, by its id.
pub fn write(schema: &Schema, references: &[String]) -> Json {
    let mut written = keywords(schema, references);
    // openapi-generator makes an empty class of such a schema, unless it has an `allOf`.
    if is_mix_of_values(schema) {
        written.insert("allOf".into(), json!([{}]));
    }
    Json::Object(written)
}

/// Whether it is null alone, or a union of which no member has fields.
fn is_mix_of_values(schema: &Schema) -> bool {
    let has_fields = |case: &Schema| match &case.kind {
        Kind::Object(shape) => !shape.properties.is_empty(),
        other => matches!(other, Kind::Ref(_) | Kind::AllOf(_) | Kind::Tagged(_)),
    };
    match &schema.kind {
        Kind::AnyOf(cases) => {
            cases.iter().filter(|it| it.kind != Kind::Null).count() > 1
                && !cases.iter().any(has_fields)
        }
        other => *other == Kind::Null,
    }
}

/// One schema with a list of types, where each member is another scalar and lists no values.
fn with_types(members: &[Object]) -> Option<Object> {
    let is_plain = |it: &Object| {
        ["enum", "allOf", "items", "additionalProperties"].iter().all(|key| !it.contains_key(*key))
    };
    let types = members.iter().map(|it| it.get("type")?.as_str().filter(|_| is_plain(it)));
    let types: Vec<_> = types.collect::<Option<_>>()?;
    let mut merged = Object::from_iter([("type".into(), Json::Null)]);
    merged.extend(members.iter().flatten().map(|(key, value)| (key.clone(), value.clone())));
    merged["type"] = types.clone().into();
    types.iter().map(|it| it.replace("integer", "number")).all_unique().then_some(merged)
}

fn keywords(schema: &Schema, references: &[String]) -> Object {
    let mut out = Keywords(Vec::new());
    let all = |members: &[Schema]| members.iter().map(|it| write(it, references)).collect::<Json>();
    match &schema.kind {
        Kind::Open => {}
        Kind::AllOf(members) if members.is_empty() => {}
        Kind::Never => out.never(),
        Kind::Enum(values) if values.is_empty() => out.never(),
        Kind::Null => out.set("type", "null"),
        Kind::Boolean => out.set("type", "boolean"),
        Kind::Number(rules) => out.number(rules),
        Kind::String(rules) => out.string(rules),
        Kind::Binary => {
            out.string(&StringRules { format: Some("binary".into()), ..Default::default() })
        }
        Kind::Enum(values) => {
            out.set_some("type", values.iter().map(type_of).all_equal_value().ok());
            out.set("enum", values.clone());
        }
        Kind::Array(shape) => out.array(shape, references),
        Kind::Object(shape) => out.object(shape, references),
        Kind::AnyOf(members) => match members.as_slice() {
            [] => out.never(),
            [one, Schema { kind: Kind::Null, .. }] => {
                out.0.extend(nullable(keywords(one, references)))
            }
            _ => {
                let members = members.iter().map(|it| keywords(it, references)).collect_vec();
                match with_types(&members).filter(|_| is_mix_of_values(schema)) {
                    Some(merged) => out.0.extend(merged),
                    None => out.set("anyOf", members),
                }
            }
        },
        Kind::OneOf(members) => out.set("oneOf", all(members)),
        Kind::Tagged(union) => {
            let reference = |id: &ComponentId| Json::from(references[id.0].as_str());
            let members = union
                .cases
                .iter()
                .map(|(_, id)| id)
                .unique()
                .map(|id| object([("$ref", reference(id))]));
            let mapping = union.cases.iter().map(|(value, id)| (value.clone(), reference(id)));
            // Without the tag on the union itself, a generated Rust client cannot read a reply.
            out.set("type", "object");
            out.set("required", vec![union.tag.as_str()]);
            out.set("properties", object([(union.tag.as_str(), json!({ "type": "string" }))]));
            out.set("oneOf", members.collect::<Json>());
            out.set(
                "discriminator",
                json!({ "propertyName": union.tag, "mapping": mapping.collect::<Json>() }),
            );
        }
        // Generators make a class of each `allOf`, which the promise of a key is not worth.
        Kind::AllOf(members)
            if let [entity, Schema { kind: Kind::Object(more), .. }] = &members[..]
                && matches!(entity.kind, Kind::Ref(_))
                && matches!(&more.properties[..], [key] if key.name == KEY && key.schema.is_open()) =>
        {
            out.0.extend(keywords(entity, references));
            out.set("required", vec![KEY]);
        }
        Kind::AllOf(members)
            if let [entity @ Schema { kind: Kind::Ref(_), .. }, more, others @ ..] =
                &members[..] =>
        {
            // openapi-typescript sees `required` only beside the `allOf`.
            let mut more = refinement(more, references);
            let required = more.shift_remove("required");
            let more = more.contains_key("properties").then_some(Json::Object(more));
            let others = others.iter().map(|it| write(it, references));
            out.set(
                "allOf",
                [write(entity, references)].into_iter().chain(more).chain(others).collect_vec(),
            );
            out.set_some("required", required);
        }
        Kind::AllOf(members) => out.set("allOf", all(members)),
        Kind::Ref(id) => out.set("$ref", references[id.0].as_str()),
    }
    out.set_some("description", schema.description.as_deref());
    out.set_some("default", schema.default.as_deref().cloned());
    out.set_some("examples", (!schema.examples.is_empty()).then(|| schema.examples.clone()));
    out.set_some("deprecated", schema.deprecated.then_some(true));
    out.set_some(COERCED, schema.coerced.then_some(true));
    // A map that grows by itself takes room for three keys, and most schemas have one.
    let mut map = Object::with_capacity(out.0.len());
    out.0.into_iter().for_each(|(key, value)| _ = map.insert(key, value));
    map
}

/// A field that a refinement only requires keeps the schema that it has in the component.
fn refinement(schema: &Schema, references: &[String]) -> Object {
    let mut written = keywords(schema, references);
    if let Some(Json::Object(fields)) = written.get_mut("properties") {
        fields.retain(|_, field| field.as_object().is_none_or(|it| !it.is_empty()));
        if fields.is_empty() {
            written.shift_remove("properties");
        }
    }
    written
}

/// The schema that allows null too.
pub(super) fn nullable(mut schema: Object) -> Object {
    let is_composed =
        ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|key| schema.contains_key(*key));
    let kind = schema.get_mut("type").filter(|kind| !is_composed && *kind != "null");
    let Some(kind @ Json::String(_)) = kind else {
        let members = vec![Json::Object(schema), object([("type", "null".into())])];
        return Object::from_iter([("anyOf".into(), members.into())]);
    };
    *kind = vec![kind.take(), "null".into()].into();
    if let Some(Json::Array(values)) = schema.get_mut("enum")
        && !values.contains(&Json::Null)
    {
        values.push(Json::Null);
    }
    schema
}

/// A whole number is written without a fraction. JSON has no infinity.
fn number(value: f64) -> Option<Json> {
    let whole = value as i64;
    value.is_finite().then(|| if whole as f64 == value { whole.into() } else { value.into() })
}

struct Keywords(Vec<(String, Json)>);

impl Keywords {
    fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.0.push((key.to_owned(), value.into()));
    }

    fn set_some(&mut self, key: &str, value: Option<impl Into<Json>>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    /// Fewer tools read a bare `false`.
    fn never(&mut self) {
        self.set("not", Object::new());
    }

    fn number(&mut self, rules: &NumberRules) {
        self.set("type", if rules.integer { "integer" } else { "number" });
        let bounds = [
            (rules.minimum, "minimum", "exclusiveMinimum"),
            (rules.maximum, "maximum", "exclusiveMaximum"),
        ];
        for (bound, inclusive, exclusive) in bounds {
            if let Some(bound) = bound {
                self.set_some(
                    if bound.exclusive { exclusive } else { inclusive },
                    number(bound.value),
                );
            }
        }
        self.set_some("multipleOf", rules.multiple_of.filter(|step| *step > 0.0).and_then(number));
    }

    fn string(&mut self, rules: &StringRules) {
        self.set("type", "string");
        self.set_some("format", rules.format.as_deref());
        self.set_some("minLength", rules.min_length);
        self.set_some("maxLength", rules.max_length);
        if let [first, more @ ..] = rules.patterns.as_slice() {
            self.set("pattern", first.as_str());
            let each = more.iter().map(|pattern| object([("pattern", pattern.as_str().into())]));
            self.set_some("allOf", (!more.is_empty()).then(|| each.collect::<Json>()));
        }
    }

    fn array(&mut self, shape: &ArrayShape, references: &[String]) {
        self.set("type", "array");
        if !shape.prefix.is_empty() {
            self.set(
                "prefixItems",
                shape.prefix.iter().map(|it| write(it, references)).collect::<Json>(),
            );
        }
        let closed_at = (shape.items.kind == Kind::Never).then_some(shape.prefix.len() as u64);
        if closed_at.is_none() || shape.prefix.is_empty() {
            let items = if closed_at.is_none() { &shape.items } else { &Schema::default() };
            self.set("items", write(items, references));
        }
        self.set_some("minItems", shape.min_items);
        self.set_some("maxItems", shape.max_items.into_iter().chain(closed_at).min());
    }

    fn object(&mut self, shape: &ObjectShape, references: &[String]) {
        self.set("type", "object");
        let properties = &shape.properties;
        let required: Vec<_> =
            properties.iter().filter(|it| it.required).map(|it| it.name.as_str()).collect();
        self.set_some("required", (!required.is_empty()).then_some(required));
        if !properties.is_empty() {
            let each = properties.iter().map(|it| (it.name.clone(), write(&it.schema, references)));
            self.set("properties", each.collect::<Object>());
        }
        self.set_some(
            "propertyNames",
            (!shape.keys.is_open()).then(|| write(&shape.keys, references)),
        );
        match shape.additional.kind {
            Kind::Never => self.set("additionalProperties", false),
            // Code generators take an object that references no key for an empty one.
            Kind::Open => {
                self.set_some("additionalProperties", properties.is_empty().then_some(true))
            }
            _ => self.set("additionalProperties", write(&shape.additional, references)),
        }
    }
}
