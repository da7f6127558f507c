//! Refuses a request that the store is sure to refuse, and says what would pass.
//!
//! Only what a validator enforces counts: a declared or inferred schema may be narrower than the truth.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::{Map, Value, json};

use crate::api::Evidence;
use crate::document::signature::{self, Detail};
use crate::document::tree::{self, items};
use crate::document::{Document, Field, Location, Operation, references};
use crate::mcp::wording::Wording;
use crate::openapi::marks_coercions;
use crate::openapi::schema::COERCED;

const MAX_PROBLEMS: usize = 5;
const MAX_PROBLEM_BYTES: usize = 700;

/// `inline` is the part of the query that came in the path.
pub fn request(
    operation: Operation,
    query: &Map<String, Value>,
    inline: &[(String, String)],
    body: Option<&Value>,
) -> Result<()> {
    if let Some((media_type, _)) = operation.body() {
        ensure!(
            !media_type.starts_with("multipart/") || body.is_some(),
            "this operation takes a file upload ({media_type}), and these tools send only JSON"
        );
    }
    let mut problems = query_problems(operation, query, inline);
    if let Some(("application/json", schema)) =
        operation.body().filter(|_| operation.body_evidence() == Some(Evidence::Enforced))
    {
        problems.extend(body_problems(operation.document, schema, body.unwrap_or(&json!({}))));
    }
    if problems.is_empty() {
        return Ok(());
    }
    let shown = problems
        .iter()
        .unique()
        .take(MAX_PROBLEMS)
        .map(|text| &text[..text.floor_char_boundary(MAX_PROBLEM_BYTES)]);
    let server = Wording::of(operation.document.backend()).server;
    bail!("not sent, as the {server} would refuse it:\n- {}", shown.format("\n- "))
}

fn query_problems(
    operation: Operation,
    query: &Map<String, Value>,
    inline: &[(String, String)],
) -> Vec<String> {
    let parameters = operation.parameters(Location::Query);
    let keys = query.keys().chain(inline.iter().map(|(key, _)| key));
    let mut given = keys.map(|key| root_name(key, &parameters)).collect_vec();
    let named = given.clone();
    let takes_locale = operation.document.backend().is_medusa() && operation.audience() == "store";
    // Medusa takes it out of the query before a validator runs, whether or not it is listed.
    given.retain(|name| *name != "locale" || !takes_locale);
    let mut problems = Vec::new();
    if operation.node["x-strict-query"] == true {
        let unknown =
            given.iter().filter(|name| parameters.iter().all(|parameter| parameter.name != **name));
        let allowed = parameters.iter().map(|parameter| parameter.name).join(", ");
        problems.extend(
            unknown
                .take(MAX_PROBLEMS)
                .map(|name| format!("query.{name} is unknown; allowed: {allowed}")),
        );
    }
    let is_enforced = operation.evidence_of(Location::Query) == Some(Evidence::Enforced);
    for parameter in parameters.iter().filter(|_| is_enforced) {
        let (name, expected) = (parameter.name, || expected(operation.document, parameter.schema));
        if parameter.required && !named.contains(&name) {
            problems.push(format!("query.{name} is required: {}", expected()));
        }
        let Some((value, readings)) =
            query.get(name).and_then(|value| Some((value, readings(value)?)))
        else {
            continue;
        };
        let validator = validator(operation.document, parameter.schema);
        if validator
            .is_some_and(|validator| !readings.iter().any(|reading| validator.is_valid(reading)))
        {
            problems.push(format!("query.{name} must be {}, not {value}", expected()));
        }
    }
    problems
}

/// `a[b]` and `a.b` both set the parameter `a`, unless one has that very name.
fn root_name<'a>(key: &'a str, parameters: &[Field]) -> &'a str {
    if parameters.iter().any(|it| it.name == key) {
        return key;
    }
    key.split(['[', '.']).next().unwrap_or_default()
}

/// What the store may make of a value that reaches it as text. None where only the store can tell.
fn readings(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::Object(_) | Value::Null => None,
        Value::Array(items) => {
            let each = items
                .iter()
                .map(|item| readings(item).filter(|_| !item.is_array()))
                .collect::<Option<Vec<_>>>()?;
            Some(
                (0..2)
                    .map(|form| each.iter().map(|readings| readings[form].clone()).collect())
                    .collect(),
            )
        }
        scalar => {
            let text = tree::text(scalar);
            let parsed = serde_json::from_str(&text.to_lowercase()).unwrap_or_else(|_| json!(text));
            Some(vec![json!(text), parsed])
        }
    }
}

fn body_problems(document: Document, schema: &Value, body: &Value) -> Vec<String> {
    let Some(validator) = validator(document, schema) else { return Vec::new() };
    validator
        .iter_errors(body)
        .take(MAX_PROBLEMS)
        .map(|error| explain(document, schema, &error))
        .collect()
}

fn explain(document: Document, root: &Value, error: &ValidationError) -> String {
    // Of a union, the member that the value comes nearest to says most.
    if let ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } =
        error.kind()
    {
        let is_within = |inner: &ValidationError| {
            inner.instance_path().as_str() != error.instance_path().as_str()
                || !matches!(
                    inner.kind(),
                    ValidationErrorKind::Type { .. } | ValidationErrorKind::Constant { .. }
                )
        };
        let members = context.iter().filter(|errors| errors.iter().all(is_within));
        if let Some(inner) =
            members.min_by_key(|errors| errors.len()).and_then(|errors| errors.first())
        {
            return explain(document, root, inner);
        }
    }
    let steps = error.instance_path().as_str().split('/').skip(1).collect_vec();
    let place = std::iter::once("body").chain(steps.iter().copied()).join(".");
    let schema = steps.iter().try_fold(root, |schema, step| match step.parse::<usize>() {
        Ok(_) => document.item(schema),
        Err(_) => document.member(schema, step),
    });
    match (error.kind(), schema) {
        (ValidationErrorKind::Required { property: Value::String(name) }, Some(schema)) => {
            let expected = document.member(schema, name).map(|field| expected(document, field));
            format!("{place}.{name} is required: {}", expected.as_deref().unwrap_or("any"))
        }
        (ValidationErrorKind::AdditionalProperties { unexpected }, Some(schema)) => {
            let allowed = document.fields(schema).iter().map(|field| field.name).join(", ");
            format!(
                "{place} has no field {}; allowed: {allowed}",
                unexpected.iter().take(MAX_PROBLEMS).join(", ")
            )
        }
        (_, Some(schema)) => {
            format!("{place} must be {}, not {}", expected(document, schema), error.instance())
        }
        (_, None) => format!("{place}: {error}"),
    }
}

fn expected(document: Document, schema: &Value) -> String {
    signature::inline(document, schema, Detail::BRIEF)
}

/// None where the schema cannot be compiled, which leaves the verdict to the store.
fn validator(document: Document, schema: &Value) -> Option<Validator> {
    let mut whole = references::bundle(document.0, schema)?;
    rewrite_objects(&mut whole, open_coerced);
    if !marks_coercions(document.0) {
        rewrite_objects(&mut whole, open_types);
    }
    jsonschema::draft202012::options().should_validate_formats(false).build(&whole).ok()
}

fn rewrite_objects(node: &mut Value, rewrite: fn(&mut Map<String, Value>)) {
    node.as_array_mut().into_iter().flatten().for_each(|it| rewrite_objects(it, rewrite));
    if let Value::Object(keywords) = node {
        rewrite(keywords);
        keywords.values_mut().for_each(|it| rewrite_objects(it, rewrite));
    }
}

/// Leaves to the store a value that it converts before it checks it.
fn open_coerced(keywords: &mut Map<String, Value>) {
    if keywords.get(COERCED) == Some(&Value::Bool(true)) {
        keywords.clear();
    }
}

/// A document of format 1 does not mark converted values, so there any may be of another type.
fn open_types(keywords: &mut Map<String, Value>) {
    // A property of one of these names is an object.
    keywords.retain(|keyword, value| match keyword.as_str() {
        "type" => value.is_object(),
        "enum" => !items(value).iter().any(|it| it.is_number() || it.is_boolean()),
        _ => true,
    });
}
