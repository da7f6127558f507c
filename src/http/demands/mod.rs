//! What a route demands of a request: whatever it never succeeds without.
//!
//! The route runs again with a field missing, or with a value that it does not test for. Its own
//! code then decides, wherever the check stands and however it is written.

mod login;

use itertools::Itertools;

use super::input::{Input, MAX_CONSTANTS};
use super::trial::{Change, Extent, Subject};
use super::trials::Trials;
use super::{Backend, Exchange, Route, Seen};
use crate::api::Origin;
use crate::libraries::guard::Part;
use crate::typescript::{Evaluator, Stranger, Value};

/// Each takes a trial of its own.
const MAX_TRIED_CONSTANTS: usize = 16;

#[derive(Default)]
pub struct Demands<'a> {
    /// The optional fields of validators that the handler needs after all.
    pub validated: Vec<(Part, &'a str)>,
    /// The fields of a validated, parsed or declared body that code sets where a caller leaves them out.
    pub supplied: Vec<&'a str>,
    /// A caller must send one of these.
    pub credentials: Vec<Subject<'a>>,
    /// A caller must send this as well, for a middleware.
    pub key: Option<&'a Input<'a>>,
    /// Where code looks at credentials and none is shown to be needed, the run of a caller with none.
    pub anonymous: Option<&'a Exchange<'a>>,
    /// Where there is no such run, whether a caller without some field of the query gets a 401.
    pub needs_secret: bool,
    /// The route fails for a caller who logs in with a key.
    pub needs_person: bool,
}

struct Search<'r, 'a> {
    ev: &'r Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    trials: Trials<'r, 'a>,
    /// That of the first run.
    exchange: &'a Exchange<'a>,
    /// Its inputs that code compares with constants, and those whose type it asks for.
    compared: Vec<Subject<'a>>,
    type_tested: Vec<Subject<'a>>,
}

/// Marks the inputs of a finished run, and gives the other demands.
pub fn find<'a>(
    ev: &Evaluator<'a>,
    backend: &'a dyn Backend<'a>,
    route: &Route<'a>,
    exchange: &'a Exchange<'a>,
) -> Demands<'a> {
    let inputs = exchange.parts().into_iter().flat_map(Input::tree);
    let inputs = inputs.filter(|it| !it.is_implicit()).collect_vec();
    let inputs_that = |keep: fn(&Input<'a>) -> bool| {
        inputs.iter().filter(|it| keep(it)).map(|it| Subject::Input(it)).collect_vec()
    };
    let search = Search {
        ev,
        backend,
        trials: Trials::new(ev, backend, route, exchange),
        exchange,
        compared: inputs_that(is_compared),
        type_tested: inputs_that(is_type_tested),
    };
    let is_own = route.origin != Origin::Core;
    let mut optional = inputs_that(Input::is_field);
    if is_own {
        optional.extend(optional_validated(ev, exchange));
    }
    optional.extend(exchange.has(Seen::OPTIONAL_LOGIN).then_some(Subject::Login));

    let mut demands = search.mark_needed(&optional);
    if !exchange.has(Seen::LOGIN) {
        search.find_login(&optional, &mut demands);
    }
    demands.supplied = search.supplied();
    search.mark_enums();
    search.mark_unparsed();
    search.mark_texts();
    search.drop_idle_type_tests();
    demands.needs_person = is_own
        && exchange.has(Seen::LOGIN)
        && (exchange.refuses_callers(ev) || exchange.has(Seen::USER_SOUGHT))
        && !search.trials.may_succeed(Change::Absent, &[Subject::Person]);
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

fn is_compared(input: &Input) -> bool {
    input.parent.is_some()
        && !input.is_credential()
        && (1..=MAX_CONSTANTS).contains(&input.compared.len())
}

fn is_type_tested(input: &Input) -> bool {
    input.part == Part::Body && input.is_type_tested.get()
}

impl<'a> Search<'_, 'a> {
    fn mark_needed(&self, optional: &[Subject<'a>]) -> Demands<'a> {
        let mut demands = Demands::default();
        let (likely, others): (Vec<_>, Vec<_>) =
            optional.iter().partition(|it| it.is_likely_needed());
        let (credentials, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(Subject::is_credential);
        // The others mostly pass all at once, which also shows that the route can succeed.
        self.trials.offer(Change::Absent, &others);
        self.trials.offer(Change::Strange(Stranger::Value), &self.compared);
        self.trials.offer(Change::Strange(Stranger::Type), &self.type_tested);
        let groups = [&credentials[..], &others].into_iter().chain(likely.chunks(1));
        let vital = groups.flat_map(|it| self.trials.vital(Change::Absent, it)).collect_vec();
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

    /// Every path of a request without these.
    fn whole(&self, absent: &[Subject<'a>]) -> &'a Exchange<'a> {
        self.trials.run(Change::Absent, absent, Extent::Whole)
    }

    /// Code may also just tidy a field that has been sent.
    fn supplied(&self) -> Vec<&'a str> {
        let body = self.exchange.body;
        let has_type = body.declared.get().is_some()
            || body.parsed_types().next().is_some()
            || self.exchange.validations(Part::Body).iter().any(|it| !it.filled.is_empty());
        let is_set_anyway = |name: &&str| {
            let Some(sent) = body.members.iter().find(|it| it.name == *name) else { return true };
            self.whole(&[Subject::Input(sent)]).body.filled.iter().any(|it| it == *name)
        };
        body.filled.iter().filter(|_| has_type).unique().filter(is_set_anyway).collect()
    }

    fn mark_enums(&self) {
        for subject in self.refusing(Stranger::Value, &self.compared) {
            if let Subject::Input(input) = subject {
                input.is_enum.set(true);
                self.drop_refused_constants(input);
            }
        }
    }

    /// Code may also name a value only to refuse it. One list that has them all is what it allows.
    fn drop_refused_constants(&self, input: &'a Input<'a>) {
        let count = input.compared.len();
        if count > input.most_listed.get() && count <= MAX_TRIED_CONSTANTS {
            let passes =
                |at| self.trials.may_succeed(Change::Constant(at), &[Subject::Input(input)]);
            let mut verdicts = (0..count).map(passes).collect_vec().into_iter();
            let all = input.compared.take().into_iter();
            input.compared.extend(all.filter(|_| verdicts.next() == Some(true)));
        }
    }

    fn mark_unparsed(&self) {
        for part in [self.exchange.body, self.exchange.query] {
            if part.parsed_types().next().is_some() {
                let is_bypassed = self.trials.may_succeed(Change::Invalid, &[Subject::Input(part)]);
                part.may_go_unparsed.set(is_bypassed);
            }
        }
    }

    /// A field of a form may be a file or a text, and code that asks which may take both.
    fn mark_texts(&self) {
        for subject in self.type_tested.iter().filter(|_| self.exchange.upload.get().is_some()) {
            if let Subject::Input(input) = subject
                && input.is_file()
            {
                input.may_be_text.set(self.trials.may_succeed(Change::Text, &[*subject]));
            }
        }
    }

    /// A test for a type or a constant, where the other branch goes on, shows nothing.
    fn drop_idle_type_tests(&self) {
        let demanded = self.refusing(Stranger::Type, &self.type_tested);
        let idle = self.type_tested.iter().filter(|it| !demanded.contains(it)).collect_vec();
        // In a query, a list of one may always come as its item.
        for input in [self.exchange.body, self.exchange.query].into_iter().flat_map(Input::tree) {
            if input.part == Part::Query || idle.contains(&&Subject::Input(input)) {
                input.allow_other_than_list(self.ev);
            }
        }
        for subject in idle {
            if let Subject::Input(input) = subject {
                // Nor does a cast to that type behind it.
                let tested = input.used_as.take();
                input.used_as.extend(tested.iter().copied().filter(|it| it.is(Value::Bytes)));
                let is_tested =
                    |case: Value<'a>| tested.iter().any(|it| it.is(self.ev.plain(case).widened()));
                input.types.retain(|ty| {
                    !self.ev.cases(self.ev.non_nullish(*ty)).into_iter().all(is_tested)
                });
            }
        }
    }

    /// Those that must be no stranger of this kind, and not merely falsy.
    fn refusing(&self, stranger: Stranger, subjects: &[Subject<'a>]) -> Vec<Subject<'a>> {
        let mut vital = self.trials.vital(Change::Strange(stranger), subjects);
        vital.retain(|it| self.trials.may_succeed(Change::Strange(Stranger::Truthy), &[*it]));
        vital
    }
}
