//! `proxy.ts` or `middleware.ts`, which runs before the paths of its matcher.

use super::files::{base, with_any_ending};
use crate::backends::paths::flattened;
use crate::diagnostic::Code;
use crate::http::matcher::Matcher;
use crate::http::pattern::Grammar;
use crate::http::{Exchange, Findings, Middlewares, web};
use crate::project::Project;
use crate::typescript::{Evaluator, Loc, Site, Value};

pub struct Proxy<'a> {
    function: Value<'a>,
    /// Each with whether every request that fits it counts. With none, all paths do.
    matchers: Vec<(Option<Matcher<'a>>, bool)>,
    at: Loc<'a>,
}

impl<'a> Proxy<'a> {
    pub fn find(ev: &Evaluator<'a>, project: &Project, findings: &Findings) -> Option<Self> {
        let file = |name| with_any_ending(&base(&project.root), name);
        let proxy = file("proxy").filter(|_| project.major_of("next").is_none_or(|it| it >= 16));
        let module = ev.module(&proxy.or_else(|| file("middleware"))?);
        let exported = |name| Some((name, ev.export(module, name)?));
        let (name, function) = ["proxy", "middleware", "default"].into_iter().find_map(exported)?;
        let at = ev.export_site(module, name).map_or(module.source.start(), Site::at);
        let given = ev.export(module, "config").and_then(|it| ev.field(it, "matcher"));
        let matcher = |entry: Value<'a>| {
            let matcher = ev
                .text(entry)
                .or(ev.text_field(entry, "source"))
                .and_then(|it| Matcher::of_text(it, Grammar::Next));
            if matcher.is_none() {
                findings.unknown(Code::UnknownMiddleware, "a matcher", entry, at);
            }
            let is_sure = matcher.is_some()
                && ["has", "missing"].iter().all(|it| ev.field(entry, it).is_none());
            (matcher, is_sure)
        };
        Some(Proxy {
            function,
            matchers: flattened(ev, given.as_slice()).into_iter().map(matcher).collect(),
            at,
        })
    }

    pub fn before(&self, ev: &Evaluator<'a>, path: &str) -> Option<Middlewares<'a>> {
        let fitting = self
            .matchers
            .iter()
            .filter(|(it, _)| it.as_ref().is_none_or(|it| it.take(path, false).is_some()));
        let is_sure = self.matchers.is_empty() || fitting.map(|(_, is_sure)| *is_sure).max()?;
        let function = self.function;
        let adapted = ev.function(move |ev, call| {
            let Some(exchange) = Exchange::current(ev) else { return Value::UNKNOWN };
            let returned =
                ev.apply(function, &[ev.native(web::Request(exchange)), Value::UNKNOWN], call.at);
            if web::send(ev, exchange, returned, call.at) {
                ev.apply(call.arg(2), &[], call.at)
            } else {
                Value::Undefined
            }
        });

        Some(Middlewares { list: ev.list_of([adapted]), mounted: 0, is_sure, at: self.at })
    }
}
