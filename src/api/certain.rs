//! What a route's code proves about its requests and replies, such as the full list of keys that it
//! sends. `calls` needs this to show that a caller is wrong, as the document's objects allow any
//! further key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Certain {
    pub query: Taken,
    pub body: Taken,
    /// The keys that any of the route's replies may have.
    pub reply: Keys,
}

/// What a route does with its query or its body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Taken {
    /// No request succeeds that does not fit the schema.
    pub is_checked: bool,
    /// The fields that no request succeeds without.
    pub needed: Vec<String>,
    /// The fields that code reads, where it reads no others but those of the schema.
    pub read: Option<Vec<String>>,
}

/// The keys that a JSON value may have, at each level.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Keys {
    #[default]
    Any,
    /// There is no value, or it is null.
    Nothing,
    Object(BTreeMap<String, Keys>),
    List(Box<Keys>),
}

impl Keys {
    /// The keys of a value that is either `self` or `other`.
    pub fn or(self, other: Keys) -> Keys {
        match (self, other) {
            (Keys::Nothing, only) | (only, Keys::Nothing) => only,
            (Keys::List(mine), Keys::List(theirs)) => Keys::List(Box::new(mine.or(*theirs))),
            (Keys::Object(mut all), Keys::Object(theirs)) => {
                for (name, keys) in theirs {
                    let mine = all.remove(&name).unwrap_or(Keys::Nothing);
                    all.insert(name, mine.or(keys));
                }
                Keys::Object(all)
            }
            _ => Keys::Any,
        }
    }
}
