//! What a route demands of a request: whatever it never succeeds without.
//!
//! The route runs again with a field missing, or with a value that it does not test for. Its own
//! code then decides, wherever the check stands and however it is written.

use std::cell::{Cell, RefCell};

use itertools::Itertools;

use super::input::{Input, MAX_CONSTANTS};
use super::trial::{Change, Extent, Subject, Trial};
use super::{Backend, Exchange, Route, Seen, run};
use crate::api::Origin;
use crate::libraries::guard::Part;
use crate::typescript::{Evaluator, Stranger, Value};

/// Past this many runs of one route, what is left is taken to be optional.
const MAX_TRIALS: usize = 96;

#[derive(Default)]
pub struct Demands<'a> {
    /// The optional fields of validators that the handler needs after all.
    pub validated: Vec<(Part, &'a str)>,
    /// A caller must send one of these.
    pub credentials: Vec<Subject<'a>>,
    /// Where code looks at credentials and none is shown to be needed, the run of a caller with none.
    pub anonymous: Option<&'a Exchange<'a>>,
    /// The code refuses a caller who logs in with a key.
    pub needs_person: bool,
}

struct Trials<'r, 'a> {
    ev: &'r Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &'r Route<'a>,
    /// That of the first run.
    exchange: &'a Exchange<'a>,
    inputs: Vec<&'a Input<'a>>,
    /// Each that has run, with whether it may succeed.
    done: RefCell<Vec<(&'a Exchange<'a>, bool)>>,
    /// A route that fails with nothing changed proves nothing by failing.
    is_unfair: Cell<bool>,
}

/// Marks the inputs of a finished run, and gives the other demands.
pub fn find<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    exchange: &'a Exchange<'a>,
) -> Demands<'a> {
    let trials = Trials {
        ev,
        backend,
        route,
        exchange,
        inputs: exchange
            .parts()
            .into_iter()
            .flat_map(Input::tree)
            .filter(|it| !it.is_implicit())
            .collect(),
        done: RefCell::default(),
        is_unfair: Cell::new(false),
    };
    let is_own = route.origin != Origin::Core;
    let mut optional = trials.inputs_that(Input::is_field);
    if is_own {
        optional.extend(optional_validated(ev, exchange));
    }
    optional.extend(exchange.has(Seen::OPTIONAL_LOGIN).then_some(Subject::Login));

    let mut demands = trials.mark_needed(&optional);
    if demands.credentials.is_empty() && !exchange.has(Seen::LOGIN) {
        trials.find_login(&optional, &mut demands);
    }
    trials.mark_enums();
    trials.mark_unparsed();
    trials.drop_idle_type_tests();
    demands.needs_person = is_own
        && exchange.has(Seen::LOGIN)
        && exchange.refuses_callers(ev)
        && !trials.may_succeed(Change::Absent, &[Subject::Person]);
    demands
}

fn optional_validated<'a>(ev: &Evaluator<'a>, exchange: &Exchange<'a>) -> Vec<Subject<'a>> {
    let mut subjects = Vec::new();
    for validation in
        exchange.validations.iter().filter(|it| it.is_sure && exchange.has(Seen::REFUSAL))
    {
        if let Value::Object(data) = ev.plain(validation.data) {
            let may_lack = |value| ev.cases(value).iter().any(|it| it.is(Value::Undefined));
            let optional = data.props.iter().filter(|prop| prop.optional || may_lack(prop.value));
            subjects.extend(optional.map(|prop| Subject::Validated(validation.part, prop.name)));
        }
    }
    subjects
}

impl<'a> Trials<'_, 'a> {
    fn inputs_that(&self, keep: impl Fn(&Input<'a>) -> bool) -> Vec<Subject<'a>> {
        self.inputs.iter().filter(|it| keep(it)).map(|it| Subject::Input(it)).collect()
    }

    fn mark_needed(&self, optional: &[Subject<'a>]) -> Demands<'a> {
        let mut demands = Demands::default();
        // The others mostly pass in one trial, which also shows that the route can succeed.
        let (likely, others): (Vec<_>, Vec<_>) =
            optional.iter().partition(|it| it.is_likely_needed());
        let (credentials, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(Subject::is_credential);
        let groups = [&others[..], &credentials].into_iter().chain(likely.chunks(1));
        let vital = groups.flat_map(|it| self.vital(Change::Absent, it)).collect_vec();
        for subject in optional.iter().copied().filter(|it| vital.contains(it)) {
            match subject {
                Subject::Input(input) => input.is_needed.set(true),
                Subject::Validated(part, name) => demands.validated.push((part, name)),
                Subject::Login | Subject::Person => {}
            }
            if demands.credentials.is_empty() && subject.is_credential() {
                demands.credentials.push(subject);
            }
        }
        demands
    }

    /// Where no cookie and no `Authorization` is needed by itself.
    fn find_login(&self, optional: &[Subject<'a>], demands: &mut Demands<'a>) {
        let is_needed = |it: &Subject| matches!(it, Subject::Input(it) if it.is_needed.get());
        let (needed, ways): (Vec<_>, Vec<_>) =
            optional.iter().copied().filter(Subject::may_prove).partition(is_needed);
        // A header without which a caller is refused is a login, whatever its name. Beside a
        // framework's own schemes it stays a parameter, which its clients and agents can send.
        let is_key = |it: &&Subject<'a>| {
            let without = self.whole(&[**it]);
            without.refuses_callers(self.ev) || without.is_diverted(self.ev)
        };
        if let Some(key) = needed.iter().filter(|_| self.backend.schemes().is_empty()).find(is_key)
        {
            return demands.credentials.push(*key);
        }
        if ways.iter().all(|it| matches!(it, Subject::Login)) {
            return;
        }
        let credentials = ways.iter().copied().filter(Subject::is_credential).collect_vec();
        let is_login = !credentials.is_empty() || self.exchange.refuses_callers(self.ev);
        if !self.may_succeed(Change::Absent, &credentials) {
            demands.credentials = self.without_idle(credentials);
        } else if is_login && !self.may_succeed(Change::Absent, &ways) {
            demands.credentials = self.without_idle(ways);
        } else if self.asks_for_login(&credentials) {
            demands.credentials = credentials;
        } else {
            demands.anonymous = Some(self.whole(&ways));
        }
    }

    /// Every path of a request without these.
    fn whole(&self, absent: &[Subject<'a>]) -> &'a Exchange<'a> {
        self.run(Change::Absent, absent, Extent::Whole)
    }

    fn mark_enums(&self) {
        let compared = self.inputs_that(|it| {
            it.parent.is_some()
                && !it.is_credential()
                && (1..=MAX_CONSTANTS).contains(&it.compared.len())
        });
        for subject in self.refusing(Stranger::Value, &compared) {
            if let Subject::Input(input) = subject {
                input.is_enum.set(true);
            }
        }
    }

    fn mark_unparsed(&self) {
        for part in [self.exchange.body, self.exchange.query] {
            if part.parsed_types().next().is_some() {
                let is_bypassed = self.may_succeed(Change::Invalid, &[Subject::Input(part)]);
                part.may_go_unparsed.set(is_bypassed);
            }
        }
    }

    /// A test for a type or a constant, where the other branch goes on, shows nothing.
    fn drop_idle_type_tests(&self) {
        let is_tested = |it: &Input<'a>| it.part == Part::Body && it.is_type_tested.get();
        let demanded = self.refusing(Stranger::Type, &self.inputs_that(is_tested));
        for input in self.inputs.iter().filter(|it| is_tested(it)) {
            if !demanded.iter().any(|it| matches!(it, Subject::Input(it) if it.is_like(input))) {
                // Nor does a cast to that type behind it.
                let tested = input.used_as.take();
                let is_tested =
                    |case: Value<'a>| tested.iter().any(|it| it.is(self.ev.plain(case).widened()));
                input.types.retain(|ty| {
                    !self.ev.cases(self.ev.non_nullish(*ty)).into_iter().all(is_tested)
                });
            }
        }
    }

    fn run(&self, change: Change, subjects: &[Subject<'a>], extent: Extent) -> &'a Exchange<'a> {
        let subjects = self.ev.alloc_slice(subjects);
        let trial = self.ev.alloc(Trial { extent, change, subjects, first: self.exchange });
        run::tried(self.ev, self.backend, self.route, trial)
    }

    /// A middleware that refuses a request without them is a login, though a setting may turn it off.
    fn asks_for_login(&self, credentials: &[Subject<'a>]) -> bool {
        let without = || self.run(Change::Absent, credentials, Extent::Middlewares);
        !credentials.is_empty()
            && self.exchange.logins.is_empty()
            && self.exchange.refuses_callers(self.ev)
            && without().answers(self.ev, |status| status == 401)
    }

    fn may_succeed(&self, change: Change, subjects: &[Subject<'a>]) -> bool {
        let Some(failed) = self.failure(change, subjects) else { return true };
        self.is_unfair.set(!self.is_fair(failed, subjects));
        self.is_unfair.get()
    }

    /// The trial with this change, where that fails. It may do so for another cause.
    fn failure(&self, change: Change, subjects: &[Subject<'a>]) -> Option<&'a Exchange<'a>> {
        if subjects.is_empty() || self.is_unfair.get() || self.done.borrow().len() >= MAX_TRIALS {
            return None;
        }
        let known = self.known(change, subjects);
        let (tried, may_succeed) =
            known.unwrap_or_else(|| self.try_out(change, subjects, Extent::Success));
        (!may_succeed).then_some(tried)
    }

    /// With whether it may come to the end of its extent.
    fn try_out(
        &self,
        change: Change,
        subjects: &[Subject<'a>],
        extent: Extent,
    ) -> (&'a Exchange<'a>, bool) {
        let tried = self.run(change, subjects, extent);
        let outcome = match extent {
            Extent::Middlewares => (tried, tried.has(Seen::HANDLER)),
            // With no sign of any answer, something out of sight gives one.
            _ => (
                tried,
                tried.may_succeed()
                    || tried.signs(self.ev) == 0
                    || (self.exchange.redirects_only(self.ev) && tried.redirects_only(self.ev)),
            ),
        };
        self.done.borrow_mut().push(outcome);
        outcome
    }

    /// Whether the code in which a trial has failed can be passed with no change.
    fn is_fair(&self, failed: &Exchange<'a>, subjects: &[Subject<'a>]) -> bool {
        let is_in_handler = failed.has(Seen::HANDLER);
        // Code that has been passed without some inputs can be passed with them.
        let shows_it = |(other, may_succeed): &(&Exchange<'a>, bool)| {
            let is_passed = match is_in_handler {
                true => *may_succeed && other.has(Seen::HANDLER_RUN),
                false => other.position.get() > failed.position.get(),
            };
            other.trial.is_some_and(|it| matches!(it.change, Change::Nothing | Change::Absent))
                && other.passed_as_before.get() <= failed.passed_as_before.get()
                && is_passed
        };
        let extent = if is_in_handler { Extent::Success } else { Extent::Middlewares };
        let is_shown = self.done.borrow().iter().any(shows_it);
        is_shown || self.try_out(Change::Nothing, subjects, extent).1
    }

    /// A request that has succeeded with a change does so with a part of it.
    fn known(&self, change: Change, subjects: &[Subject<'a>]) -> Option<(&'a Exchange<'a>, bool)> {
        self.done.borrow().iter().find_map(|(tried, may_succeed)| {
            let trial = tried.trial.filter(|it| it.change == change)?;
            let is_within = subjects.iter().all(|it| trial.changes(*it));
            (is_within && (*may_succeed || trial.subjects.len() == subjects.len()))
                .then_some((*tried, *may_succeed))
        })
    }

    /// Those of which each alone makes every request fail. Most are harmless, so they go in groups.
    fn vital(&self, change: Change, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        match subjects {
            [only] if !self.may_succeed(change, subjects) => vec![*only],
            _ if self.failure(change, subjects).is_none() => Vec::new(),
            _ => {
                let (first, second) = subjects.split_at(subjects.len() / 2);
                [self.vital(change, first), self.vital(change, second)].concat()
            }
        }
    }

    /// Those that must be no stranger of this kind, and not merely falsy.
    fn refusing(&self, stranger: Stranger, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let mut vital = self.vital(Change::Strange(stranger), subjects);
        vital.retain(|it| self.may_succeed(Change::Strange(Stranger::Truthy), &[*it]));
        vital
    }

    /// Of the ways to log in that a request cannot do without, those that let it in.
    fn without_idle(&self, mut ways: Vec<Subject<'a>>) -> Vec<Subject<'a>> {
        for position in (0..ways.len()).rev() {
            let way = ways.remove(position);
            if self.may_succeed(Change::Absent, &ways) {
                ways.insert(position, way);
            }
        }
        ways
    }
}
