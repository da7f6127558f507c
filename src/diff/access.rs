//! Who may call an operation, and how that has changed.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value as Json;

use super::Kind;
use crate::document::Operation;
use crate::document::tree::{entries, items};
use crate::openapi::{Stamp, security};

/// What a caller must send.
type Way = BTreeSet<String>;

pub struct Access<'a> {
    /// Any one of them will do. Never empty.
    ways: Vec<Way>,
    actors: &'a Json,
    /// Why the login is not known.
    doubt: Option<&'a str>,
}

impl<'a> Access<'a> {
    pub fn of(operation: Operation<'a>) -> Access<'a> {
        let Operation { document, node, .. } = operation;
        let schemes = &document.0["components"]["securitySchemes"];
        let listed = items(node.get("security").unwrap_or(&document.0["security"]));
        let needs = |way| {
            let each = entries(way).flat_map(|(name, scopes)| {
                let scopes = items(scopes).iter().map(|scope| format!("scope {scope}"));
                scopes.chain([security::meaning(document.follow(&schemes[name]))])
            });
            each.collect()
        };
        // Other tools leave `security` out of a public operation.
        let is_ours = document.0.get(Stamp::KEY).or(node.get("x-login-unknown")).is_some();
        Access {
            ways: if listed.is_empty() {
                vec![Way::new()]
            } else {
                listed.iter().map(needs).collect()
            },
            actors: &node["x-actors"],
            doubt: operation.login_doubt().filter(|_| is_ours),
        }
    }

    pub fn changes(&self, new: &Access) -> Vec<(Kind, String)> {
        let only = |kind, message: &str| vec![(kind, message.to_owned())];
        match (self.doubt, new.doubt) {
            (Some(_), Some(_)) => Vec::new(),
            (None, Some(why)) if self.needs_login() => only(
                Kind::LoginUnproven,
                &format!("needed a login, which is no longer known. {why}"),
            ),
            (None, Some(why)) => {
                only(Kind::BecameUnknown, &format!("the login is no longer known. {why}"))
            }
            (Some(_), None) if !new.needs_login() => {
                only(Kind::BecameKnown, "is now known to need no login")
            }
            _ => {
                let refused = self.callers_refused_by(new);
                let refused = refused
                    .map(|it| (Kind::LoginTightened, format!("callers {it} are now refused")));
                let lost = new.ways.iter().find(|way| self.needs_more_than(way));
                let let_in = lost.map(|way| (Kind::LoginLost, callers(way)));
                let let_in =
                    let_in.or_else(|| Some((Kind::LoginRelaxed, new.callers_refused_by(self)?)));
                let let_in =
                    let_in.map(|(kind, it)| (kind, format!("callers {it} are now let in")));
                refused.into_iter().chain(let_in).collect()
            }
        }
    }

    fn needs_login(&self) -> bool {
        self.ways.iter().all(|way| !login(way).is_empty())
    }

    /// Whether a way is only a part of one of these, and so no further kind of credential.
    fn needs_more_than(&self, way: &Way) -> bool {
        let sent = login(way);
        self.ways.iter().all(|it| !login(it).is_subset(&sent))
            && self.ways.iter().any(|it| sent.is_subset(&login(it)))
    }

    /// What `other` refuses of the callers that this one lets in.
    fn callers_refused_by(&self, other: &Access) -> Option<String> {
        let is_refused = |way: &&Way| !other.ways.iter().any(|it| it.is_subset(way));
        self.ways.iter().find(is_refused).map(callers).or_else(|| {
            let allowed = other.actors.as_array().filter(|it| !it.contains(&"*".into()));
            let allowed = allowed.filter(|_| other.needs_login())?;
            let refused = items(self.actors).iter().find(|actor| !allowed.contains(actor));
            refused.map(|actor| format!("of actor type {actor}"))
        })
    }
}

/// A publishable key is no login.
fn login(way: &Way) -> BTreeSet<&String> {
    way.iter().filter(|need| !need.ends_with(security::PUBLISHABLE_KEY_HEADER)).collect()
}

fn callers(way: &Way) -> String {
    match way.is_empty() {
        true => "with no credentials".into(),
        false => format!("with only {}", way.iter().format(" and ")),
    }
}
