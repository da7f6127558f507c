//! Who may call a route.

use itertools::Itertools;

use crate::api::{Login, Security};
use crate::http::{Exchange, Route};
use crate::libraries::guard::GuardKind;

pub fn of(route: &Route, exchange: &Exchange) -> Security {
    let explicit = exchange.logins.iter().filter_map(|(guard, is_sure)| match guard.kind {
        GuardKind::Login { actors, schemes: schemes @ [_, ..], is_required } => Some(Login {
            required: is_required && is_sure,
            actors: actors.iter().map(ToString::to_string).collect(),
            schemes: schemes.iter().copied().cloned().sorted().dedup().collect(),
        }),
        _ => None,
    });
    Security {
        keys: route.security.keys.clone(),
        login: route.security.login.clone().into_iter().chain(explicit).reduce(combined),
        places: exchange.logins.iter().map(|(guard, _)| guard.at.place()).collect(),
    }
}

/// A caller must satisfy every required login, and may use any optional one.
fn combined(first: Login, second: Login) -> Login {
    fn shared<T: PartialEq + Clone>(first: &[T], second: Vec<T>) -> Vec<T> {
        let both: Vec<_> = second.iter().filter(|it| first.contains(it)).cloned().collect();
        if both.is_empty() { second } else { both }
    }
    match (first.required, second.required) {
        (true, false) => first,
        (false, true) => second,
        (true, true) => Login {
            required: true,
            schemes: shared(&first.schemes, second.schemes),
            actors: if second.actors == ["*"] {
                first.actors
            } else {
                shared(&first.actors, second.actors)
            },
        },
        (false, false) => Login {
            required: false,
            actors: first.actors.into_iter().chain(second.actors).unique().collect(),
            schemes: first.schemes.into_iter().chain(second.schemes).sorted().dedup().collect(),
        },
    }
}
