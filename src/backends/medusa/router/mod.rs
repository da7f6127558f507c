//! Which handler answers a request, and which middlewares run before it.

mod entries;
mod files;
mod handlers;
mod idle;
mod order;
mod summaries;

use std::cell::OnceCell;
use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::entries::{Entries, Entry};
use self::files::File;
pub use self::files::Files;
use self::handlers::Handler;
use self::order::Key;
use super::config::Config;
use super::data::RESTRICTED_FIELDS;
use super::flags::has_module;
use super::middlewares::{self, ADDITIONAL_DATA};
use super::unset::{KEEPS_RAW_BODY, KNOWS_MIDDLEWARES};
use super::{Medusa, is_medusas, security};
use crate::api::{Method, Origin};
use crate::diagnostic::Code;
use crate::http::Findings;
use crate::http::matcher::Matcher;
use crate::http::pattern::{Grammar, sample};
use crate::http::{Middlewares, Route};
use crate::project::slashed;
use crate::typescript::{Evaluator, Prop, Value};

struct Pattern<'r, 'a> {
    text: &'r str,
    matcher: Matcher<'r>,
    files: &'r [File],
    handlers: OnceCell<Vec<Handler<'r, 'a>>>,
}

pub struct Router<'r, 'a> {
    ev: &'r Evaluator<'a>,
    medusa: &'a Medusa<'a>,
    config: &'r Config<'a>,
    findings: &'r Findings,
    files: &'r Files,
    entries: Entries<'a>,
    patterns: IndexMap<&'r str, Pattern<'r, 'a>, FxBuildHasher>,
    /// Positions count the entries first, and then the patterns. They are listed by their fixed
    /// start, each with its rank in Express's stack.
    by_start: FxHashMap<String, Vec<(usize, usize)>>,
    /// The entries with an `additionalDataValidator`, the strongest first.
    settings: Vec<usize>,
}

impl<'r, 'a> Router<'r, 'a> {
    pub fn new(
        ev: &'r Evaluator<'a>,
        medusa: &'a Medusa<'a>,
        config: &'r Config<'a>,
        files: &'r Files,
        findings: &'r Findings,
    ) -> Self {
        let mut entries = Entries::default();
        files.middlewares.iter().for_each(|file| entries.read(ev, medusa, &file.path, findings));
        let is_served = |text: &str| text != "/" || medusa.release.rules().keeps_root;
        let patterns =
            files.routes.iter().filter(|(text, _)| is_served(text)).map(|(text, files)| Pattern {
                text,
                matcher: Matcher::of_text(text, Grammar::Express5).unwrap_or(Matcher::Nothing),
                files,
                handlers: OnceCell::new(),
            });
        let patterns: IndexMap<_, _, _> = patterns.map(|it| (it.text, it)).collect();

        let entry_keys =
            entries.all.iter().map(|entry| Key::new(entry.text, entry.methods.is_some()));
        let keys: Vec<_> =
            entry_keys.chain(patterns.values().map(|it| Key::new(Some(it.text), true))).collect();
        let matchers: Vec<_> = entries
            .all
            .iter()
            .map(|it| &it.matcher)
            .chain(patterns.values().map(|it| &it.matcher))
            .collect();
        let mut by_start = FxHashMap::<_, Vec<_>>::default();
        for (rank, position) in order::sorted(&keys, order::OF_HANDLERS).into_iter().enumerate() {
            by_start.entry(matchers[position].fixed_start()).or_default().push((rank, position));
        }

        let settings: Vec<_> =
            entries.all.iter().positions(|entry| entry.additional_data.is_some()).collect();
        let keys: Vec<_> =
            settings.iter().map(|&at| Key::new(entries.all[at].text, true)).collect();
        let settings =
            order::sorted(&keys, order::OF_SETTINGS).into_iter().map(|at| settings[at]).collect();
        Router { ev, medusa, config, findings, files, entries, patterns, by_start, settings }
    }

    fn handlers<'s>(&self, pattern: &'s Pattern<'r, 'a>) -> &'s [Handler<'r, 'a>] {
        pattern.handlers.get_or_init(|| handlers::of(self.ev, pattern.files, self.findings))
    }

    /// Those of a pattern that are to be described.
    pub fn routes(&self, pattern: &str) -> Vec<Route<'a>> {
        let Some(pattern) = self.patterns.get(pattern) else { return Vec::new() };
        let handlers = self.handlers(pattern).iter().filter(|it| self.files.is_described(it.file));
        handlers.filter_map(|handler| self.route(pattern.text, *handler)).collect()
    }

    /// `medusa start` adds it after all other routes.
    pub fn health(&self) -> Option<Route<'a>> {
        let file = self
            .files
            .middlewares
            .first()
            .filter(|it| self.files.with_core && it.layer.origin == Origin::Core)?;
        if self.patterns.values().any(|it| self.answers(it, Method::Get, "/health")) {
            return None;
        }
        let value = self.ev.function(|ev, call| {
            middlewares::answer(ev, call, 200.0, "send", Value::String);
            Value::Undefined
        });
        let module = self.ev.module(&file.path);
        self.route(
            "/health",
            Handler { method: Method::Get, file, module, value, site: None, feature_flag: None },
        )
    }

    /// The positions that may match a path, in Express's order.
    fn candidates(&self, path: &str) -> impl Iterator<Item = usize> + use<> {
        let path = path.to_lowercase();
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let lists = ends.filter_map(|end| self.by_start.get(&path[..end]));
        lists.flatten().copied().sorted_unstable().map(|(_, position)| position)
    }

    /// `None` where another route answers first.
    fn route(&self, pattern: &str, handler: Handler<'_, 'a>) -> Option<Route<'a>> {
        let (method, sample) = (handler.method, sample(pattern));
        let (mut before, mut has_answered, mut has_policies) = (Vec::new(), false, false);
        let mut keeps_raw_body = false;
        for position in self.candidates(&sample) {
            if let Some(entry) = self.entries.all.get(position) {
                if let Some(taken) =
                    entry.matcher.take(&sample, entry.is_mount()).filter(|_| entry.covers(method))
                {
                    keeps_raw_body |= entry.may_keep_raw_body;
                    has_policies |= entry.has_policies && !has_answered;
                    before.extend((!has_answered).then_some(Middlewares {
                        list: entry.middlewares,
                        mounted: if entry.is_mount() { taken } else { 0 },
                        is_sure: entry.is_sure,
                        at: entry.file,
                    }));
                }
                continue;
            }
            let other = &self.patterns[position - self.entries.all.len()];
            has_answered |= other.text == pattern;
            if !has_answered && self.answers(other, method, &sample) {
                let message = format!(
                    "`{0} {pattern}` never runs, because `{0} {1}` answers first",
                    method.name(),
                    other.text
                );
                let remedy = "Give its parameters the same names to replace that route, or choose another path.";
                self.findings.warn(Code::ShadowedRoute, handler.at(), message, remedy);
                return None;
            }
        }
        let mut settings = self.settings.iter().map(|&position| &self.entries.all[position]);
        let setting = settings
            .find(|entry| entry.covers(method) && entry.matcher.take(&sample, false).is_some());
        let additional_data = setting.and_then(|it| it.additional_data).unwrap_or(Value::Undefined);
        let (ev, file, layer) = (self.ev, Path::new(&handler.file.path), &handler.file.layer);
        ev.start_task();
        let has_rbac = || has_module(ev, self.medusa, "rbac") != Some(false);
        let policies =
            (has_policies && has_rbac()).then(|| ev.function(middlewares::check_policies));
        let list = ev.list_of(policies.into_iter().chain([ev.function(middlewares::check_errors)]));
        before.push(Middlewares { list, mounted: 0, is_sure: true, at: handler.at() });
        let is_store = security::prefix(pattern) == "store";
        let restricted =
            is_store.then(|| self.config.restricted_fields(ev, self.medusa.installed)).flatten();
        let mut described = handler.describe(ev);
        let summary = summaries::of_core(method, pattern).filter(|_| layer.origin == Origin::Core);
        described.docs.splice(..0, summary);
        let source = slashed(file.strip_prefix(&layer.root).unwrap_or(file));
        Some(Route {
            middlewares: before,
            error_handler: self.medusa.error_handler.get(),
            request_members: vec![
                Prop::new(ADDITIONAL_DATA, additional_data),
                Prop::new(RESTRICTED_FIELDS, restricted.unwrap_or(Value::Undefined)),
                Prop::new(KEEPS_RAW_BODY, Value::Bool(keeps_raw_body)),
                Prop::new(KNOWS_MIDDLEWARES, Value::Bool(self.knows_middlewares(pattern))),
                Prop::new("allowed", ev.cell(ev.list(&[]))),
                Prop::new("errors", ev.cell(ev.list(&[]))),
            ],
            audience: if is_store { "Store" } else { "Admin" },
            security: security::by_prefix(ev, &self.medusa.release, pattern, handler.module),
            origin: layer.origin.clone(),
            feature_flag: handler.feature_flag,
            ..Route::new(method, ev.alloc_str(pattern), source, described)
        })
    }

    /// False where a request may pass one that is not listed for its route.
    fn knows_middlewares(&self, pattern: &str) -> bool {
        // `/hooks/stripe` covers some of the requests to `/hooks/:provider`, as an expression may.
        let may_cover_some = |entry: &Entry<'a>| match entry.text {
            Some(text) => {
                let steps = || text.split('/').zip(pattern.split('/'));
                let is_fixed = |step: &str| !step.starts_with([':', '*']);
                steps().all(|(a, b)| a == b || !is_fixed(a) || !is_fixed(b))
                    && steps().any(|(a, b)| is_fixed(a) && !is_fixed(b))
            }
            None => true,
        };
        let own = || self.entries.all.iter().filter(|it| !is_medusas(it.file.source));
        !self.entries.has_unknown
            && self.medusa.layout.get().is_some_and(|it| it.has_every_plugin(self.config))
            && !(pattern.contains(':') && own().any(may_cover_some))
    }

    fn answers(&self, pattern: &Pattern<'r, 'a>, method: Method, path: &str) -> bool {
        pattern.matcher.take(path, false).is_some()
            && self.handlers(pattern).iter().any(|it| it.method == method)
    }
}
