//! Who may call a route.

use itertools::Itertools;

use super::Reader;
use super::run::Guards;
use crate::api::{Login, LoginWay, Operation, Origin, Security, Status};
use crate::diagnostic::Code;
use crate::medusa::framework::GuardKind;
use crate::medusa::router::Route;
use crate::typescript::Loc;

pub fn prefix(path: &str) -> String {
    path.split('/').nth(1).unwrap_or_default().to_lowercase()
}

impl<'a> Reader<'_, 'a> {
    /// The login that a route has by its prefix.
    pub(super) fn default_login(&self, route: &Route<'_, 'a>) -> Option<Login> {
        use LoginWay::*;
        let (required, actor, ways) = match &*prefix(route.pattern) {
            "admin" => (true, "user", &[Bearer, Session, SecretKey][..]),
            "store" => (false, "customer", &[Bearer, Session][..]),
            "rbac" if self.guards_rbac() => (true, "user", &[Bearer, Session][..]),
            _ => return None,
        };
        let flag = self.ev.export(route.handler.module, "AUTHENTICATE");
        let is_lifted = flag.is_some_and(|flag| self.ev.truth(flag) == Some(false));
        (!is_lifted).then(|| Login { required, actors: vec![actor.into()], ways: ways.to_vec() })
    }

    /// Only newer versions know this prefix.
    fn guards_rbac(&self) -> bool {
        self.installed.router_code().is_some_and(|code| code.contains("\"/rbac\""))
    }

    pub(super) fn check_login(&self, operation: &Operation, at: Loc<'a>) {
        let needs_login = operation.security.login.as_ref().is_some_and(|login| login.required);
        let checks_by_itself =
            [401, 403].iter().any(|code| operation.responses.contains_key(&Status::Code(*code)));
        if prefix(&operation.path) == "admin"
            && operation.origin != Origin::Core
            && !needs_login
            && !checks_by_itself
        {
            let message =
                format!("`{} {}` needs no login", operation.method.name(), operation.path);
            let remedy = "Remove `AUTHENTICATE = false`, or move the route out of `/admin`.";
            self.findings.warn(Code::OpenAdminRoute, at, message, remedy);
        }
    }
}

pub fn of(route: &Route, default: Option<Login>, guards: &Guards) -> Security {
    let explicit = guards.logins.iter().filter_map(|&(guard, is_sure)| match guard.kind {
        GuardKind::Login { actors, ways: ways @ [_, ..], is_required } => Some(Login {
            required: is_required && is_sure,
            actors: actors.iter().map(ToString::to_string).collect(),
            ways: ways.iter().copied().sorted().dedup().collect(),
        }),
        _ => None,
    });
    Security {
        publishable_key: prefix(route.pattern) == "store",
        login: default.into_iter().chain(explicit).reduce(combined),
        places: guards.logins.iter().map(|(guard, _)| guard.at.place()).collect(),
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
            ways: shared(&first.ways, second.ways),
            actors: if second.actors == ["*"] {
                first.actors
            } else {
                shared(&first.actors, second.actors)
            },
        },
        (false, false) => Login {
            required: false,
            actors: first.actors.into_iter().chain(second.actors).unique().collect(),
            ways: first.ways.into_iter().chain(second.ways).sorted().dedup().collect(),
        },
    }
}
