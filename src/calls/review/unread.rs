//! Finds the fields that a call sends and the route ignores, or that it reads and the route never
//! sends.

use itertools::Itertools;

use super::refused::root_of;
use crate::api::{Api, Keys, Kind, Operation, Schema};
use crate::calls::call::{ITEM, Object, Read, Request, Sent, Shape};

/// Every framework's own errors may have these, which no handler shows.
const ERROR_KEYS: [&str; 3] = ["message", "type", "code"];
/// The parameter that is sent, by convention, only to get past a cache.
const CACHE_BUSTER: &str = "_";

/// The parameters and fields that are sent, and that nothing reads.
pub fn ignored(request: &Request, route: &Operation, api: &Api) -> Vec<String> {
    let mut all = Vec::new();
    if let Some(read) = &route.certain.query.read
        && route.query.as_ref().is_none_or(|it| !it.strict)
    {
        let listed = route.query.iter().flat_map(|it| &it.fields).map(|it| &it.name);
        let is_read = |name| listed.clone().chain(read).any(|it| root_of(it) == root_of(name));
        let unread = names(&request.query).filter(|it| !is_read(it) && *it != CACHE_BUSTER);
        all.extend(listing("parameter", unread));
    }
    if let (Some(read), Shape::Object(sent)) = (&route.certain.body.read, &request.body) {
        let is_listed =
            |name| route.body.as_ref().is_some_and(|it| may_list(&it.schema, name, api));
        let unread =
            names(sent).filter(|name| !read.iter().any(|it| it == name) && !is_listed(name));
        all.extend(listing("field", unread));
    }
    all
}

fn listing<'a>(noun: &str, names: impl Iterator<Item = &'a str>) -> Option<String> {
    let names = names.unique().collect_vec();
    let ending = if names.len() > 1 { "s" } else { "" };
    (!names.is_empty()).then(|| format!("the {noun}{ending} `{}`", names.join("`, `")))
}

fn names(sent: &Object) -> impl Iterator<Item = &str> {
    sent.fields.iter().filter(|it| it.sent != Sent::Unseen).map(|it| it.name.as_str())
}

/// Whether a schema has something to say of a field.
fn may_list(schema: &Schema, name: &str, api: &Api) -> bool {
    let schema =
        if let Kind::Ref(id) = schema.kind { &api.components[id.0].schema } else { schema };
    match &schema.kind {
        Kind::Object(it) => {
            !it.additional.is_open() || it.properties.iter().any(|it| it.name == name)
        }
        other => *other != Kind::Open,
    }
}

/// The keys that the reply has in place of the last one of a read, where it never has that.
pub fn never_sent<'a>(read: &Read, route: &'a Operation) -> Option<Vec<&'a str>> {
    let (last, before) = read.keys.split_last()?;
    let inner = |keys: &'a Keys, name: &String| match keys {
        Keys::Object(all) => all.get(name),
        Keys::List(items) => (name == ITEM).then_some(&**items),
        _ => None,
    };
    let Keys::Object(all) = before.iter().try_fold(&route.certain.reply, inner)? else {
        return None;
    };
    let may_be_errors = ERROR_KEYS.contains(&read.keys[0].as_str());
    (last != ITEM && !may_be_errors && !all.contains_key(last))
        .then(|| all.keys().map(String::as_str).collect())
}
