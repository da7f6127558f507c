//! Writes one operation of the model.

use serde_json::{Value as Json, json};

use super::security::Schemes;
use super::{activity, naming, schema, summary};
use crate::api::template::parameter_names;
use crate::api::{Api, Body, Kind, Operation, Origin, Parameters, Response, Schema, Status};
use crate::document::tree::{self, Object, object};
use crate::document::{Location, NESTED_QUERY};

pub struct Writer<'a> {
    pub api: &'a Api,
    /// Each component's `$ref`, by its id.
    pub references: &'a [String],
    pub schemes: &'a Schemes,
}

impl Writer<'_> {
    /// `path` is the operation's own, but for the names of its parameters.
    pub fn operation(&self, operation: &Operation, path: &str) -> Json {
        let method = operation.method.name();
        let summary = summary::of(operation, path);
        let origin = match &operation.origin {
            Origin::Core => "core",
            Origin::Custom => "custom",
            Origin::Plugin(name) => name,
        };
        let parameters: Vec<_> = self
            .path_parameters(operation, path)
            .chain(operation.query.iter().flat_map(|it| self.parameters(it, Location::Query)))
            .chain(operation.headers.iter().flat_map(|it| self.parameters(it, Location::Header)))
            .collect();
        let responses = operation.responses.iter().map(|(&status, it)| self.response(status, it));
        let login = operation.security.login.as_ref().filter(|it| !it.actors.is_empty());
        let flag = |is_set: bool| is_set.then_some(Json::Bool(true));
        present([
            ("operationId", Some(naming::operation_id(method, &operation.path).into())),
            ("summary", Some(summary.into())),
            ("description", operation.description.as_deref().map(Json::from)),
            (
                "tags",
                Some(
                    if operation.tags.is_empty() {
                        vec![naming::tag(path)]
                    } else {
                        operation.tags.clone()
                    }
                    .into(),
                ),
            ),
            ("deprecated", flag(operation.deprecated)),
            ("x-origin", Some(origin.into())),
            (
                "x-source",
                (operation.origin != Origin::Core).then(|| operation.source.as_str().into()),
            ),
            ("x-activity", activity::write(operation)),
            ("x-internal", flag(operation.internal && operation.origin != Origin::Core)),
            ("x-writes", flag(operation.writes && !operation.method.takes_body())),
            ("x-feature-flag", operation.feature_flag.as_deref().map(feature_flag)),
            ("x-always-fails", operation.fault.as_ref().map(|(cause, _)| cause.as_str().into())),
            ("x-actors", login.map(|login| login.actors.clone().into())),
            ("x-strict-query", flag(operation.query.as_ref().is_some_and(|it| it.strict))),
            ("x-login-unknown", operation.security.doubt.as_deref().map(Json::from)),
            (
                "security",
                operation
                    .security
                    .doubt
                    .is_none()
                    .then(|| self.schemes.requirements(&operation.security)),
            ),
            ("parameters", (!parameters.is_empty()).then(|| parameters.into())),
            (NESTED_QUERY, operation.query.as_ref().and_then(|it| self.nested_query(it))),
            ("requestBody", operation.body.as_ref().map(|body| self.body(body))),
            ("responses", Some(responses.collect())),
        ])
    }

    fn path_parameters(&self, operation: &Operation, path: &str) -> impl Iterator<Item = Json> {
        parameter_names(path).zip(parameter_names(&operation.path)).map(|(name, own)| {
            let narrowed = operation.path_parameters.iter().find(|it| it.name == own);
            let schema = narrowed.map_or(Schema::string(), |it| it.schema.clone());
            let schema = schema::write(&schema, self.references);
            let mut parameter =
                json!({ "name": name, "in": "path", "required": true, "schema": schema });
            // All methods of a path share its names, and another method's may mislead.
            if name != own && operation.origin != Origin::Core {
                parameter["description"] = format!("This operation takes it as `{own}`.").into();
            }
            parameter
        })
    }

    fn parameters(
        &self,
        parameters: &Parameters,
        location: Location,
    ) -> impl Iterator<Item = Json> {
        // OpenAPI has tools ignore these as parameters, and the security schemes state the last.
        const STATED_ELSEWHERE: [&str; 3] = ["accept", "content-type", "authorization"];
        let fields = parameters.fields.iter().filter(move |field| {
            location == Location::Query
                || !STATED_ELSEWHERE.iter().any(|it| it.eq_ignore_ascii_case(&field.name))
        });
        fields.map(move |field| {
            let mut schema = schema::write(&field.schema, self.references);
            let listed = |names: &[String]| {
                (field.name == "fields" && !names.is_empty()).then(|| names.join(",").into())
            };
            let is_map = self.is_object(&field.schema);
            present([
                ("name", Some(field.name.as_str().into())),
                ("in", Some(location.name().into())),
                ("description", tree::remove(&mut schema, "description")),
                ("required", field.required.then_some(true.into())),
                ("deprecated", field.schema.deprecated.then_some(true.into())),
                ("style", is_map.then(|| "deepObject".into())),
                ("explode", is_map.then_some(true.into())),
                ("x-evidence", Some(parameters.evidence.name().into())),
                ("x-default-fields", listed(&parameters.selection.defaults)),
                ("x-allowed-fields", listed(&parameters.selection.allowed)),
                ("schema", Some(schema)),
            ])
        })
    }

    fn is_object(&self, schema: &Schema) -> bool {
        let target = if let Kind::Ref(id) = schema.kind {
            &self.api.components[id.0].schema
        } else {
            schema
        };
        matches!(target.kind, Kind::Object(_))
    }

    fn nested_query(&self, query: &Parameters) -> Option<Json> {
        let mut whole = schema::write(&Schema::object(query.nested.clone()), self.references);
        whole["x-evidence"] = query.evidence.name().into();
        (!query.nested.is_empty()).then_some(whole)
    }

    fn body(&self, body: &Body) -> Json {
        present([
            ("required", body.required.then_some(true.into())),
            ("x-evidence", Some(body.evidence.name().into())),
            ("content", Some(self.content(body.media_types.iter().map(|it| (it, &body.schema))))),
        ])
    }

    fn response(&self, status: Status, response: &Response) -> (String, Json) {
        // As code, so that no Markdown in a message is read.
        let messages = response.messages.iter().map(|it| format!("\n- `{}`", it.replace('`', "'")));
        let lead = if response.messages.is_empty() { "" } else { ". Its messages include:\n" };
        let description = [naming::reason(status), lead, &messages.collect::<String>()].concat();
        let header = |name: &String| (name.clone(), json!({ "schema": { "type": "string" } }));
        let written = present([
            ("description", Some(description.into())),
            ("x-evidence", Some(response.evidence.name().into())),
            (
                "headers",
                (!response.headers.is_empty())
                    .then(|| response.headers.iter().map(header).collect()),
            ),
            ("content", (!response.content.is_empty()).then(|| self.content(&response.content))),
        ]);
        (status.to_string(), written)
    }

    fn content<'s>(&self, media: impl IntoIterator<Item = (&'s String, &'s Schema)>) -> Json {
        let entry = |schema| object([("schema", schema::write(schema, self.references))]);
        media.into_iter().map(|(name, schema)| (name.clone(), entry(schema))).collect()
    }
}

fn feature_flag(key: &str) -> Json {
    if key.is_empty() { true.into() } else { key.into() }
}

/// An object of the entries that have a value.
fn present<const N: usize>(entries: [(&str, Option<Json>); N]) -> Json {
    let mut map = Object::with_capacity(entries.iter().filter(|(_, it)| it.is_some()).count());
    for (key, value) in entries {
        if let Some(value) = value {
            map.insert(key.to_owned(), value);
        }
    }
    Json::Object(map)
}
