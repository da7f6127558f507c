//! A read or a write, from the agent's arguments to the store and back.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::reference::Reference;
use super::{Commerce, check, definitions};
use crate::api::Method;
use crate::document::tree::entries;
use crate::document::{Location, Operation};
use crate::mcp::arguments::Arguments;
use crate::mcp::fit::fit;
use crate::mcp::store::{Answer, Body, Request, Target, encode_query, find_mask};
use crate::mcp::toolbox::Reply;
use crate::secrets::MASK;

impl Commerce {
    pub(super) fn send(
        &self,
        reference: &Reference,
        tool: &str,
        method: Method,
        arguments: &Arguments,
    ) -> Result<Reply> {
        let store = self.store.as_ref().context("no store is configured")?;
        let path: String = arguments.required("path")?;
        let mut target = Target::parse(&path)?;
        let operation = reference.operation(method, target.path())?;
        self.permit(tool, operation, &target)?;
        target.end_like(operation.path);

        let mut query: Map<String, Value> = arguments.optional("query")?.unwrap_or_default();
        adapt(operation, &mut query);
        let body = arguments.json("body")?;
        ensure!(method.takes_body() || body.is_none(), "a GET takes no `body`; use `query`");
        let is_write = operation.writes();
        if is_write {
            refuse_masks(&path, &query, body.as_ref())?;
        }
        check::request(operation, &query, &target.query, body.as_ref())?;
        target.query.extend(encode_query(operation, &query)?);
        let body = body.or_else(|| operation.body().map(|_| json!({})));

        let Answer { status, body } =
            store.send(&Request { method, is_write, target: &target, body: body.as_ref() })?;
        let mut reply = match body {
            Body::Empty => json!({ "status": status }),
            Body::Json(body) => json!({ "status": status, "body": body }),
            Body::Text { media_type, text } => {
                json!({ "status": status, "media_type": media_type, "body": text })
            }
            Body::Binary { media_type, bytes } => {
                json!({ "status": status, "media_type": media_type, "note": format!("{bytes} bytes that are not text") })
            }
            Body::Redirect { location } => {
                json!({ "status": status, "location": location, "note": "Redirects are not followed." })
            }
        };
        if let Some(note) = store.missing_credential(&target, status) {
            reply["note"] = note.into();
        }
        if let Some(reason) = operation.login_doubt().filter(|_| matches!(status, 401 | 403)) {
            reply["login_unknown"] = format!("The login is not known. {reason}").into();
        }
        let lengths = list_lengths(&reply);
        let reply = fit(reply, self.reply_bytes, |kept| {
            advice(operation, &target, &lengths, &list_lengths(kept))
        });
        Ok(if status < 300 { Reply::Data(reply) } else { Reply::Failure(reply) })
    }

    /// Each operation has one tool, and a write also needs its path to be allowed.
    fn permit(&self, tool: &str, operation: Operation, target: &Target) -> Result<()> {
        let right_tool = definitions::tool_for(operation, target);
        let name = operation.name();
        ensure!(
            !operation.writes() || tool.starts_with("write_"),
            "not sent: {name} changes data, so it is a write. It is served by {right_tool}, where the server was \
             started with --allow-writes for this path"
        );
        ensure!(tool == right_tool, "{name} is served by {right_tool}, not by {tool}");
        ensure!(
            !operation.writes() || self.writable.iter().any(|prefix| target.is_under(prefix)),
            "writes are allowed only under: {}",
            self.writable.join(", ")
        );
        Ok(())
    }
}

/// An agent that writes back what it has read would store the mask over the secret.
fn refuse_masks(path: &str, query: &Map<String, Value>, body: Option<&Value>) -> Result<()> {
    let place = find_mask(&path.into(), "path")
        .or_else(|| find_mask(&query.clone().into(), "query"))
        .or_else(|| find_mask(body?, "body"));
    let Some(place) = place else { return Ok(()) };
    bail!(
        "not sent: {place} holds {MASK}, which stands for a value that is hidden from you and would overwrite it. \
         Send only the fields that you change"
    )
}

/// Gives a value the one form that its parameter takes, where the meaning is plain.
fn adapt(operation: Operation, query: &mut Map<String, Value>) {
    for parameter in operation.parameters(Location::Query) {
        let Some(value) = query.get_mut(parameter.name) else { continue };
        match (operation.document.types(parameter.schema).as_slice(), &*value) {
            (["array"], Value::String(_) | Value::Number(_) | Value::Bool(_)) => {
                *value = json!([value.take()])
            }
            (["string"], Value::Array(names))
                if parameter.name == "fields"
                    && operation.document.backend().is_medusa()
                    && names.iter().all(Value::is_string) =>
            {
                *value = itertools::join(names.iter().filter_map(Value::as_str), ",").into();
            }
            _ => {}
        }
    }
}

fn list_lengths(reply: &Value) -> Vec<usize> {
    entries(&reply["body"]).filter_map(|(_, value)| value.as_array().map(Vec::len)).collect()
}

/// How to get what was cut from a reply.
fn advice(operation: Operation, target: &Target, before: &[usize], after: &[usize]) -> String {
    if operation.writes() {
        return "The write went through as sent. Do not repeat it: read the record to see the rest.".into();
    }
    let takes = |name: &str| {
        operation.parameters(Location::Query).iter().any(|parameter| parameter.name == name)
    };
    let mut ways = Vec::new();
    if let Some((_, kept)) =
        before.iter().zip(after).find(|(before, after)| before != after).filter(|_| takes("offset"))
    {
        let offset = target
            .query
            .iter()
            .find(|(name, _)| name == "offset")
            .and_then(|(_, value)| value.parse().ok());
        ways.push(format!(
            "repeat the call with offset={} and limit={kept}",
            kept.saturating_add(offset.unwrap_or(0))
        ));
    }
    if takes("fields") && operation.document.backend().is_medusa() {
        ways.push("name the fields that you need in `fields`, such as \"id,created_at\"".into());
    }
    if ways.is_empty() {
        ways.push(
            "narrow the request, or have the server started with a larger --max-reply-bytes".into(),
        );
    }
    format!("For the rest, {}.", ways.join(", or "))
}
