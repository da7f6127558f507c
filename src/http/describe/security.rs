//! Who may call a route.

use heck::ToSnakeCase;
use itertools::Itertools;

use super::responses::has_answer;
use crate::api::words::is_among;
use crate::api::{Carrier, Login, Operation, Scheme, Security, Status};
use crate::diagnostic::Code;
use crate::http::demands::Demands;
use crate::http::input::Input;
use crate::http::logins::BEARER;
use crate::http::trial::Subject;
use crate::http::{Backend, Exchange, Findings, Route};
use crate::libraries::guard::{GuardKind, Part};
use crate::typescript::Loc;

/// What the framework and its middlewares demand.
pub fn enforced(route: &Route, exchange: &Exchange) -> Security {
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
        is_unknown: false,
    }
}

/// Adds the credentials of which the route's own code demands one.
pub fn with_demands(mut security: Security, demands: &Demands, backend: &dyn Backend) -> Security {
    let own_scheme = |input: &Input| {
        // A framework's own bearer token is another than the one that a route checks.
        let is_bearer = input.name == "authorization" && input.at.get().source.mentions("Bearer");
        if is_bearer && !backend.owns_guards() { BEARER.clone() } else { own_scheme(input) }
    };
    let credentials = &demands.credentials[..];
    if let Some(login) =
        security.login.as_mut().filter(|it| demands.needs_person && it.schemes.len() > 1)
    {
        login.schemes.retain(|it| it.carrier != Carrier::Basic);
    }
    let schemes = |subject: &Subject| match subject {
        Subject::Input(input) => vec![own_scheme(input)],
        _ => security.login.iter().flat_map(|it| it.schemes.clone()).collect(),
    };
    let schemes = credentials
        .iter()
        .flat_map(schemes)
        .sorted()
        .dedup_by(|a, b| a.carrier == b.carrier)
        .collect_vec();
    if !schemes.is_empty() && !security.needs_login() {
        let is_frameworks = credentials.iter().any(|it| matches!(it, Subject::Login));
        let actors = security.login.filter(|_| is_frameworks).map_or(Vec::new(), |it| it.actors);
        security.login = Some(Login { required: true, actors, schemes });
    } else if let ([Subject::Input(input)], Some(login)) = (credentials, &mut security.login) {
        // The framework's login stands, and the code demands more.
        let is_it = |it: &Scheme| match it.carrier {
            Carrier::Bearer | Carrier::Basic => input.part == Part::Headers,
            _ => it.carrier == schemes[0].carrier,
        };
        match login.schemes.iter().any(is_it) {
            true => login.schemes.retain(is_it),
            false => security.keys.extend(schemes),
        }
    }
    let inputs = demands
        .welcome
        .iter()
        .filter_map(|it| if let Subject::Input(it) = it { Some(own_scheme(it)) } else { None });
    let schemes = inputs.sorted().collect_vec();
    if security.login.is_none() && !schemes.is_empty() {
        security.login = Some(Login { required: false, actors: Vec::new(), schemes });
    }
    security
}

/// `Authorization` too is a plain header, since the code may take any form of it.
fn own_scheme(input: &Input) -> Scheme {
    let key = input.name.to_owned().into();
    let (carrier, kind) = match input.part {
        Part::Cookies => (Carrier::Cookie(key), "cookie"),
        _ => (Carrier::Header(key), "header"),
    };
    let name = format!("{}_{kind}", input.name.to_snake_case()).into();
    Scheme { carrier, name, description: "The route's own code checks it.".into() }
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

/// A 401 with no login in sight means a wrong password in the body, or a check that was not followed.
pub fn check_known(operation: &mut Operation, exchange: &Exchange, at: Loc, findings: &Findings) {
    let mut headers = operation.headers.iter().flat_map(|it| &it.fields);
    let is_explained = operation.security.needs_login()
        || !operation.security.places.is_empty()
        || headers.any(|it| it.required)
        || operation.body.is_some() && is_way_in(&operation.path);
    let answers_401 =
        operation.responses.contains_key(&Status::Code(401)) || exchange.sets_401.get();
    let refuses = (answers_401 || exchange.redirects_callers.get()) && !is_explained;
    // Code out of sight may ask for a login too.
    let is_unseen = exchange.has_unknown_middleware.get()
        || !has_answer(&operation.responses) && operation.responses.contains_key(&Status::Default);
    operation.security.is_unknown = refuses || (is_unseen && operation.security.login.is_none());
    if refuses {
        let answer = if answers_401 { "answer 401" } else { "send a caller elsewhere" };
        let (method, path) = (operation.method.name(), &operation.path);
        let message = format!("`{method} {path}` may {answer}, but no login is seen to be needed");
        findings.warn(
            Code::Unresolved,
            at,
            message,
            "If it needs one, set `security` in an overlay.",
        );
    }
}

fn is_way_in(path: &str) -> bool {
    let path = path.to_lowercase().replace(['-', '_'], "");
    let last = path.rsplit('/').next().unwrap_or_default();
    path.contains("login")
        || path.contains("signin")
        || is_among("auth authenticate refresh refreshtoken session sessions token", last)
}
