//! Tells whether a handler that gets any method or path serves this one.

use itertools::Itertools;

use super::{Backend, Exchange, Route, Seen, run};
use crate::api::Method;
use crate::typescript::Evaluator;

/// Whether a route that has run is an operation. One that takes any method has those that it treats
/// unlike the rest, and the one that the rest's use of the body suggests.
pub fn is_served<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    exchange: &Exchange<'a>,
) -> bool {
    let is_usual = |it: &Exchange| {
        route.method == if it.has(Seen::BODY_READ) { Method::Post } else { Method::Get }
    };
    if !route.is_tentative || !route.takes_any_method || !exchange.may_succeed() {
        return !route.is_tentative || exchange.may_succeed();
    }
    if !exchange.has(Seen::METHOD_READ) {
        return is_usual(exchange);
    }
    let unnamed = Route { method: Method::Head, ..route.clone() };
    let rest = run::run(ev, backend, &unnamed);
    let trace = |it: &Exchange<'a>| {
        let places = it.replies.iter().map(|it| it.at.spot());
        (places.sorted().dedup().collect_vec(), it.has(Seen::BODY_READ))
    };
    !rest.may_succeed() || trace(rest) != trace(exchange) || is_usual(rest)
}
