//! Notes the workflows, services and queries that a handler uses.

use itertools::Itertools;

use super::reply::Content;
use super::{Exchange, Findings, Phase};
use crate::api::{Action, ActionKind, Activity};
use crate::typescript::{Evaluator, Loc, Value, sentences};

/// One call, which becomes an [`Action`].
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub kind: ActionKind,
    pub name: &'a str,
    pub module: Option<&'a str>,
    pub entity: Option<&'a str>,
    pub doc: Option<&'a str>,
    pub writes: bool,
    pub is_frameworks: bool,
    pub at: Loc<'a>,
}

impl<'a> Use<'a> {
    pub fn new(kind: ActionKind, name: &'a str, at: Loc<'a>) -> Self {
        Use {
            kind,
            name,
            module: None,
            entity: None,
            doc: None,
            writes: false,
            is_frameworks: false,
            at,
        }
    }
}

impl<'a> Exchange<'a> {
    /// The request whose handler runs for the first time. Trials only repeat it.
    pub fn recording(ev: &Evaluator<'a>) -> Option<&'a Self> {
        Self::current(ev).filter(|it| it.trial.is_none() && it.phase.get() == Phase::Handler)
    }

    /// Notes a call around its work, since it changes data if anything that it calls does.
    pub fn record<T>(ev: &Evaluator<'a>, used: Use<'a>, work: impl FnOnce() -> T) -> T {
        let Some(exchange) = Self::recording(ev) else { return work() };
        let used = ev.alloc(std::cell::Cell::new(used));
        let start = exchange.uses.len();
        exchange.uses.push(used);
        let result = work();
        let writes = exchange.uses.since(start).any(|it| it.get().writes);
        used.update(|used| Use { writes, ..used });
        result
    }

    /// Adds what a service's generated method knows to the call that is being noted.
    pub fn record_entity(ev: &Evaluator<'a>, method: &str, entity: Option<&'a str>, writes: bool) {
        let latest = Self::recording(ev).and_then(|it| it.uses.iter().next_back());
        if let Some(used) = latest.filter(|it| it.get().name == method) {
            used.update(|used| Use { entity, writes, ..used });
        }
    }

    pub(super) fn activity(
        &self,
        ev: &Evaluator<'a>,
        handler: Loc<'a>,
        findings: &Findings,
    ) -> Activity {
        let is_direct = |used: &Use| used.at.source.path == handler.source.path;
        let uses = self.uses.iter().map(|it| it.get());
        let actions = uses.unique_by(|it| (it.kind, it.module, it.name, is_direct(it)));
        let action = |used: Use| Action {
            kind: used.kind,
            name: used.name.into(),
            module: used.module.map(String::from),
            entity: used.entity.map(String::from),
            description: used.doc.and_then(sentences::lead),
            is_direct: is_direct(&used),
            is_in_framework: findings.is_frameworks(used.at),
            writes: used.writes,
            is_frameworks: used.is_frameworks,
        };
        let mut activity =
            Activity { actions: actions.map(action).collect(), ..Activity::default() };
        for (name, value) in self.fields_sent(ev) {
            match ev.plain(value) {
                Value::List(_) if activity.lists.iter().any(|it| it == name) => {}
                Value::List(_) => activity.lists.push(name.into()),
                other => activity.sends_record |= name == "id" || matches!(other, Value::Object(_)),
            }
        }
        activity
    }

    /// Each case of each field of the successful replies. A list has no fields, so it is its own.
    fn fields_sent(&self, ev: &Evaluator<'a>) -> Vec<(&'a str, Value<'a>)> {
        let bodies = self.replies.iter().filter_map(|reply| match reply.content {
            Content::Of(_, body) if ev.number(reply.status).is_none_or(|it| it < 300.0) => {
                Some(body)
            }
            _ => None,
        });
        let bodies = bodies.chain(self.declared.get().reply.map(|(ty, _)| ty));
        let fields = bodies.flat_map(|it| ev.cases(it)).flat_map(|body| match ev.plain(body) {
            Value::Object(object) => object.props.iter().map(|it| (it.name, it.value)).collect(),
            _ => vec![("", body)],
        });
        fields.flat_map(|(name, it)| ev.cases(it).into_iter().map(move |it| (name, it))).collect()
    }
}
