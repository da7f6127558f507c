//! Moves the parts that many operations have alike into components: error replies and operators.

use std::cmp::Reverse;

use heck::{ToSnakeCase, ToUpperCamelCase};
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::naming::short_hash;
use super::query::is_operator;
use crate::api::Evidence;
use crate::document::{evidence, is_error, references, tree};

/// A part that has become a component.
#[derive(Serialize, Deserialize)]
pub struct SharedPart {
    pub reference: String,
    /// As compact JSON.
    pub text: String,
    pub uses: usize,
}

/// `operations` are ours, as they were just written. `others` are the parts of those left unwritten.
pub fn share(
    operations: &mut [&mut Json],
    others: &[SharedPart],
    components: &mut Json,
) -> Vec<SharedPart> {
    let replies = operations.par_iter_mut().filter_map(|it| it["responses"].as_object_mut());
    let errors = replies
        .flatten_iter()
        .filter(|(status, reply)| is_error(status) && plain_error(reply).is_some());
    let mut errors: Vec<_> = errors.map(|(_, reply)| reply).collect();
    // The framework sends them all, and a handler's code shows no less than that.
    errors.iter_mut().for_each(|reply| reply["x-evidence"] = Evidence::Inferred.name().into());
    let mut shared = move_to(components, "responses", errors, others, |reply| {
        let (reason, schema) = plain_error(reply).unwrap_or_default();
        // `NotFound`, or else `NotFoundErrorMessage`.
        let reason = reason.to_upper_camel_case();
        vec![reason.clone(), reason + schema]
    });

    let parameters = operations.iter_mut().flat_map(|it| tree::children_mut(it, "parameters"));
    let operators = parameters.filter(|it| is_operator(it["name"].as_str().unwrap_or_default()));
    shared.extend(move_to(components, "parameters", operators.collect(), others, |it| {
        vec![tree::text(&it["name"]).to_snake_case()]
    }));
    shared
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
    others: &[SharedPart],
    wishes: impl Fn(&Json) -> Vec<String>,
) -> Vec<SharedPart> {
    let prefix = references::to(section, "");
    let others = others.iter().filter(|it| it.reference.starts_with(&prefix));
    let mut alike: IndexMap<String, (usize, Vec<&mut Json>)> =
        others.map(|it| (it.text.clone(), (it.uses, Vec::new()))).collect();
    let parts: Vec<_> = parts.into_par_iter().map(|part| (part.to_string(), part)).collect();
    for (text, part) in parts {
        let (uses, places) = alike.entry(text).or_default();
        *uses += 1;
        places.push(part);
    }
    alike.sort_unstable_by(|a, (a_uses, _), b, (b_uses, _)| {
        (Reverse(a_uses), a).cmp(&(Reverse(b_uses), b))
    });
    let mut shared = Vec::new();
    for (text, (uses, mut places)) in alike {
        let part = places.first_mut().map(|it| it.take());
        let part = part.or_else(|| serde_json::from_str(&text).ok()).unwrap_or_default();
        let wishes = wishes(&part);
        let hashed = format!("{}_{}", wishes[0], short_hash(&text));
        let is_free = |name: &String| {
            name.is_ascii() && !name.is_empty() && components[section].get(name).is_none()
        };
        let name = wishes
            .into_iter()
            .find(is_free)
            .unwrap_or_else(|| hashed.replace(|it: char| !it.is_ascii(), ""));
        components[section][&name] = part;
        let reference = references::to(section, &name);
        places.into_par_iter().for_each(|place| *place = json!({ "$ref": reference }));
        shared.push(SharedPart { reference, text, uses });
    }
    shared
}
