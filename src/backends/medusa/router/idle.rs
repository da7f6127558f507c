//! Warns of the project's middlewares that have no effect.

use itertools::Itertools;

use super::Pattern;
use super::Router;
use super::entries::Entry;
use crate::diagnostic::Code;
use crate::http::matcher::Matcher;
use crate::http::pattern::sample;
use crate::libraries::guard::Guard;

impl<'a> Router<'_, 'a> {
    /// The project's entries that match no route.
    fn unmatched(&self) -> impl Iterator<Item = &Entry<'a>> {
        let entries = &self.entries.all;
        let mut is_left = entries.iter().map(|it| it.file.source.package.is_none()).collect_vec();
        for pattern in self.patterns.values() {
            let sample = sample(pattern.text);
            for position in self.candidates(&sample).filter(|it| *it < entries.len()) {
                let entry = &entries[position];
                is_left[position] = is_left[position]
                    && !(entry.matcher.take(&sample, entry.is_mount()).is_some()
                        && self.handlers(pattern).iter().any(|it| entry.covers(it.method)));
            }
        }
        entries.iter().zip(is_left).filter_map(|(entry, is_left)| is_left.then_some(entry))
    }

    pub fn report_idle_middlewares(&self, was_read: &dyn Fn(&str) -> bool) {
        let ev = self.ev;
        for entry in self.unmatched() {
            ev.start_task();
            let mut guards = ev
                .iterate(entry.middlewares)
                .iter()
                .filter_map(|item| ev.downcast::<Guard>(item.value));
            if let Some(guard) = guards.find(|guard| guard.is_validator())
                && !self.may_cover_a_route(entry)
            {
                let methods =
                    entry.methods.iter().flatten().map(|method| format!("{method} ")).join("or ");
                let message = format!(
                    "the validator for `{methods}{}` matches no route",
                    entry.text.unwrap_or("this RegExp")
                );
                self.findings.warn(
                    Code::UnmatchedValidator,
                    guard.at,
                    message,
                    "Correct the matcher or the method, or remove the entry.",
                );
            }
        }
        let is_unread = |file: &&String| !was_read(file) && !ev.has_read(file);
        for file in self.files.named_middleware.iter().filter(is_unread) {
            let source = ev.source(file);
            if let Some(at) = source.find("matcher:") {
                let message = "Medusa never loads these middlewares, so they guard nothing";
                self.findings.warn(
                    Code::UnloadedMiddlewares,
                    at,
                    message.into(),
                    "Add them to the default export of `src/api/middlewares.ts`.",
                );
            }
        }
    }

    /// Whether an entry covers a route of core's that was not looked for, or some values of a parameter.
    fn may_cover_a_route(&self, entry: &Entry<'a>) -> bool {
        if let Matcher::Nothing = entry.matcher {
            return false;
        }
        let own_sample = entry.text.map(sample);
        let is_covered = |pattern: &&Pattern| {
            own_sample.as_ref().is_some_and(|path| pattern.matcher.take(path, false).is_some())
        };
        self.files.has_skipped(&entry.matcher.fixed_start())
            || self
                .patterns
                .values()
                .filter(is_covered)
                .any(|pattern| self.handlers(pattern).iter().any(|it| entry.covers(it.method)))
    }
}
