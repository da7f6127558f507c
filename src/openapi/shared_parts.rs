//! Moves the parts that many operations have alike into components: error replies and operators.

use std::cmp::Reverse;

use heck::{ToSnakeCase, ToUpperCamelCase};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::naming::short_hash;
use super::query::is_operator;
use crate::api::Evidence;
use crate::document::{evidence, is_error, references, tree};

/// `operations` are ours, as they were just written.
pub fn share(operations: &mut [&mut Json], components: &mut Json) {
    let replies = operations.par_iter_mut().filter_map(|it| it["responses"].as_object_mut());
    let errors = replies
        .flatten_iter()
        .filter(|(status, reply)| is_error(status) && plain_error(reply).is_some());
    let mut errors: Vec<_> = errors.map(|(_, reply)| reply).collect();
    // The framework sends them all, and a handler's code shows no less than that.
    errors.iter_mut().for_each(|reply| reply["x-evidence"] = Evidence::Inferred.name().into());
    move_to(components, "responses", errors, |reply| {
        let (reason, schema) = plain_error(reply).unwrap_or_default();
        // `NotFound`, or else `NotFoundErrorMessage`.
        let reason = reason.to_upper_camel_case();
        vec![reason.clone(), reason + schema]
    });

    let parameters = operations.iter_mut().flat_map(|it| tree::children_mut(it, "parameters"));
    let operators = parameters.filter(|it| is_operator(it["name"].as_str().unwrap_or_default()));
    move_to(components, "parameters", operators.collect(), |it| {
        vec![tree::text(&it["name"]).to_snake_case()]
    });
}

/// Its reason and its schema's name. None for a reply that says more than these.
fn plain_error(reply: &Json) -> Option<(&str, &str)> {
    let reason = reply["description"].as_str().filter(|it| !it.contains('.'))?;
    let schema =
        references::schema_name(reply["content"]["application/json"]["schema"]["$ref"].as_str()?)?;
    let is_plain = reply.get("headers").is_none()
        && tree::entries(&reply["content"]).count() == 1
        && evidence(reply) != Evidence::Unknown;
    is_plain.then_some((reason, schema))
}

/// Of several with one wish, the most used gets the name.
fn move_to(
    components: &mut Json,
    section: &str,
    parts: Vec<&mut Json>,
    wishes: impl Fn(&Json) -> Vec<String>,
) {
    let mut alike = IndexMap::<String, Vec<&mut Json>>::new();
    let parts: Vec<_> = parts.into_par_iter().map(|part| (part.to_string(), part)).collect();
    parts.into_iter().for_each(|(text, part)| alike.entry(text).or_default().push(part));
    alike.sort_by_cached_key(|text, uses| (Reverse(uses.len()), text.clone()));
    for (text, mut uses) in alike {
        let wishes = wishes(uses[0]);
        let hashed = format!("{}_{}", wishes[0], short_hash(&text));
        let is_free = |name: &String| {
            name.is_ascii() && !name.is_empty() && components[section].get(name).is_none()
        };
        let name = wishes
            .into_iter()
            .find(is_free)
            .unwrap_or_else(|| hashed.replace(|it: char| !it.is_ascii(), ""));
        components[section][&name] = uses[0].take();
        let reference = json!({ "$ref": references::to(section, &name) });
        uses.into_par_iter().for_each(|part| *part = reference.clone());
    }
}
