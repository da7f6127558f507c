//! What a route demands of a request: whatever it never succeeds without.
//!
//! The route runs again with a field missing, or with a value that it does not test for. Its own
//! code then decides, wherever the check stands and however it is written.

use std::cell::OnceCell;

use itertools::Itertools;

use super::input::{Input, MAX_CONSTANTS};
use super::trial::{Change, Subject, Trial};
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
    count: std::cell::Cell<usize>,
    /// A route that fails with nothing changed proves nothing by failing.
    is_fair: OnceCell<bool>,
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
        inputs: exchange.parts().into_iter().flat_map(Input::tree).collect(),
        count: 0.into(),
        is_fair: OnceCell::new(),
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
        for subject in self.vital(Change::Absent, optional) {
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
        if is_login && !self.may_succeed(Change::Absent, &ways) {
            demands.credentials = self.without_idle(ways);
        } else if self.asks_for_login(&credentials) {
            demands.credentials = credentials;
        } else {
            demands.anonymous = Some(self.whole(&ways));
        }
    }

    /// Every path of a request without these.
    fn whole(&self, absent: &[Subject<'a>]) -> &'a Exchange<'a> {
        let trial = Trial { is_whole: true, ..*self.trial(Change::Absent, absent) };
        run::tried(self.ev, self.backend, self.route, self.ev.alloc(trial))
    }

    fn mark_enums(&self) {
        let compared = self.inputs_that(|it| {
            it.parent.is_some() && (1..=MAX_CONSTANTS).contains(&it.compared.len())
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

    fn trial(&self, change: Change, subjects: &[Subject<'a>]) -> &'a Trial<'a> {
        let locals = self.ev.alloc_slice(&self.exchange.locals.names().collect_vec());
        self.ev.alloc(Trial {
            change,
            subjects: self.ev.alloc_slice(subjects),
            locals,
            is_whole: false,
        })
    }

    /// A middleware that refuses a request without them is a login, though a setting may turn it off.
    fn asks_for_login(&self, credentials: &[Subject<'a>]) -> bool {
        let trial = self.trial(Change::Absent, credentials);
        !credentials.is_empty()
            && self.exchange.logins.is_empty()
            && self.exchange.refuses_callers(self.ev)
            && run::may_ask_for_login(self.ev, self.backend, self.route, trial)
    }

    fn may_succeed(&self, change: Change, subjects: &[Subject<'a>]) -> bool {
        let run = |subjects: &[Subject<'a>]| {
            self.count.update(|count| count + 1);
            let tried = run::tried(self.ev, self.backend, self.route, self.trial(change, subjects));
            // With no sign of any answer, something out of sight gives one.
            tried.may_succeed() || (tried.replies.is_empty() && tried.errors.is_empty())
        };
        subjects.is_empty()
            || self.is_fair.get() == Some(&false)
            || self.count.get() >= MAX_TRIALS
            || run(subjects)
            || !self.is_fair.get_or_init(|| run(&[]))
    }

    /// Those of which each alone makes every request fail. Most are harmless, so they go in groups.
    fn vital(&self, change: Change, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        match subjects {
            _ if self.may_succeed(change, subjects) => Vec::new(),
            [only] => vec![*only],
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
