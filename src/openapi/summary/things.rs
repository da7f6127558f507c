//! The things that a path names.

use crate::api::english::{is_modifier, is_noun_too, is_verb, one, singular, words};
use crate::api::words::is_among;
use crate::document::paths::{is_prefix, parameter_name, segments};

/// Segments that only group routes.
const GROUPS: &str = "admin custom routes store";
/// Names that take no article.
const UNCOUNTED: &str = "auth content data oauth saml scim sso";

#[derive(PartialEq)]
pub enum Pick {
    All,
    /// By the parameter of this name.
    One(String),
    /// `/customers/me`.
    Caller,
}

/// A fixed segment, with what the next one picks from it.
pub struct Thing {
    pub name: String,
    pub pick: Pick,
}

impl Thing {
    /// The first word, which may be a verb.
    pub fn verb(&self) -> &str {
        self.name.split(' ').next().unwrap_or_default()
    }

    pub fn is_uncounted(&self) -> bool {
        self.name.rsplit(' ').next().is_some_and(|it| is_among(UNCOUNTED, it))
    }

    /// With the segment before it: `/products/stats` is about products, though of no one product.
    pub fn full_name(&self, before: &[Thing]) -> String {
        let is_topic = |it: &&Thing| {
            let is_noun = !is_verb(it.verb()) || is_noun_too(it.verb());
            it.pick == Pick::All && is_noun && !is_among(GROUPS, &it.name)
        };
        let Some(topic) = before.last().filter(is_topic) else { return self.name.clone() };
        let (name, kind) = (&self.name, singular(&topic.name));
        if is_modifier(name) {
            format!("{name} {}", topic.name)
        } else if name.contains(&kind) {
            name.clone()
        } else if kind.ends_with(name) {
            kind
        } else {
            format!("{kind} {name}")
        }
    }

    pub fn phrase(&self, before: &[Thing]) -> String {
        let name = self.full_name(before);
        match self.pick {
            Pick::All => name,
            Pick::One(_) if self.is_uncounted() => name,
            Pick::One(_) => one(&name),
            Pick::Caller => format!("the logged-in {}", singular(&name)),
        }
    }
}

pub fn things(path: &str) -> Vec<Thing> {
    let mut things: Vec<Thing> = Vec::new();
    let has_prefix = matches!(segments(path).next(), Some("admin" | "store"));
    for segment in segments(path).skip(has_prefix.into()).filter(|it| !is_prefix(it)) {
        match (things.last_mut(), parameter_name(segment)) {
            (Some(thing), Some(key)) => thing.pick = Pick::One(words(key)),
            (Some(thing), None) if segment == "me" => thing.pick = Pick::Caller,
            (None, Some(_)) => {}
            (_, None) => things.push(Thing { name: words(segment), pick: Pick::All }),
        }
    }
    things
}
