//! Who may call a route.

use heck::ToSnakeCase;
use itertools::Itertools;

use crate::api::{Carrier, Login, Scheme, Security};
use crate::http::claims::Claim;
use crate::http::demands::Demands;
use crate::http::input::Input;
use crate::http::logins::{BASIC, BEARER};
use crate::http::trial::Subject;
use crate::http::{Exchange, Route};
use crate::libraries::guard::{GuardKind, Part};
use crate::typescript::{Evaluator, Value};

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
        doubt: None,
    }
}

/// Adds the credentials of which the route's own code demands one.
pub fn with_demands<'a>(
    mut security: Security,
    demands: &Demands<'a>,
    exchange: &Exchange<'a>,
) -> Security {
    let credentials = &demands.credentials[..];
    if let Some(login) =
        security.login.as_mut().filter(|it| demands.needs_person && it.schemes.len() > 1)
    {
        login.schemes.retain(|it| it.carrier != Carrier::Basic);
    }
    let schemes = |subject: &Subject| match subject {
        Subject::Input(input) => vec![own_scheme(input, exchange)],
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
            Carrier::Bearer | Carrier::Basic => input.is_authorization(),
            Carrier::Cookie(_) if input.is_cookie_header() => true,
            _ => it.carrier == schemes[0].carrier,
        };
        match login.schemes.iter().any(is_it) {
            true => login.schemes.retain(is_it),
            false => security.keys.extend(schemes),
        }
    }
    // The first cookie that is needed is the login, and a caller must send the others with it.
    let cookies = exchange.cookies.members.iter().filter(|it| it.is_needed.get());
    let others = cookies.filter(|it| !credentials.contains(&Subject::Input(it)));
    security.keys.extend(others.chain(demands.key).map(|it| own_scheme(it, exchange)));
    security.places.extend(credentials.iter().filter_map(|it| match it {
        Subject::Input(input) => Some(input.at.get().place()),
        _ => None,
    }));
    security
}

/// Where no login is needed: the proof of that, or else why nothing is stated.
pub fn with_claim<'a>(
    ev: &Evaluator<'a>,
    mut security: Security,
    exchange: &Exchange<'a>,
    claim: &Claim,
) -> Security {
    // A credential that gets a caller refused is looked at, though none is needed.
    let welcome = exchange
        .proofs()
        .filter(|it| it.is_credential() && !it.is_cookie_header())
        .map(|it| own_scheme(it, exchange))
        .sorted()
        .collect_vec();
    match claim {
        Err(doubt) => security.doubt = Some(doubt.reason()),
        Ok(_)
            if security.login.is_none() && !welcome.is_empty() && exchange.refuses_callers(ev) =>
        {
            security.login = Some(Login { required: false, actors: Vec::new(), schemes: welcome })
        }
        Ok(_) => {}
    }
    security
}

/// `Authorization` is a plain header too, unless the code takes just one form of it.
fn own_scheme(input: &Input, exchange: &Exchange) -> Scheme {
    let compared = input
        .compared
        .iter()
        .filter_map(|it| if let Value::Str(it) = it { Some(it) } else { None });
    let starts = input.prefixes.iter().chain(compared).map(str::to_lowercase).collect_vec();
    let names = |word| starts.iter().any(|it| it.contains(word));
    // Code that cuts off the first word without a look at it takes `Bearer` as well as any.
    let takes_any =
        starts.iter().any(|it| it == " ") && starts.iter().all(|it| it.trim().is_empty());
    match (names("bearer") || takes_any, names("basic")) {
        _ if !input.is_authorization() => {}
        // The framework's token is another than the one that a route checks.
        _ if !exchange.backend.schemes().is_empty() => {}
        (true, false) => return BEARER.clone(),
        (false, true) => return BASIC.clone(),
        _ => {}
    }
    // No name of a cookie holds `=`. A stand-in writes so what one name cannot say.
    if input.part == Part::Cookies && input.name.contains('=') {
        return Scheme {
            carrier: Carrier::Header("Cookie".into()),
            name: "session_cookies".into(),
            description: format!("The cookies of a session: `{}`.", input.name).into(),
        };
    }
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
