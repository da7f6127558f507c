//! Evaluates a server's start-up code, and finds the app that it serves.

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::routers::{Router, Service, Target};
use super::server::Server;
use super::serving::serve;
use crate::diagnostic::Code;
use crate::typescript::{Loc, Module, Value};

/// The packages whose exports make routers.
const MAKERS: [&str; 16] = [
    "@nestjs/core",
    "passport",
    "express",
    "express-promise-router",
    "fastify",
    "fastify-plugin",
    "hono",
    "hono/tiny",
    "hono/quick",
    "hono/factory",
    "@hono/zod-openapi",
    "@overnightjs/core",
    "inversify",
    "inversify-express-utils",
    "routing-controllers",
    "typedi",
];

impl<'a> Server<'_, 'a> {
    /// The app with the most routes among those that the first fitting entry serves.
    pub(super) fn start(&self) -> Result<&'a Router<'a>> {
        let (ev, files) = (self.ev, self.project.entries());
        for (position, file) in files.iter().enumerate() {
            let path = file.to_string_lossy();
            ev.as_start(&MAKERS, || {
                if position == 0 || ev.may_register(ev.source(&path)) {
                    self.run(ev.module(&path));
                }
            });
            ev.check()?;
            if let Some(app) = self.served() {
                if self.project.has_next_routes() {
                    let message = "the API routes of Next.js beside this server are left out";
                    let remedy = "Describe them in an overlay.";
                    self.findings.warn(Code::UnknownRoute, app.at, message.into(), remedy);
                }
                return Ok(app);
            }
        }
        let tried = files.iter().map(|it| self.project.relative(it)).join(", ");
        let place = |at: Loc| {
            format!("{}:{}", self.project.relative(at.source.path.as_ref()), at.place().line)
        };
        let cause = match (
            ev.unfinished_statements().first(),
            ev.lost_import(),
            self.registry.tops().last(),
        ) {
            _ if files.is_empty() => "package.json shows no entry file".into(),
            (Some(at), ..) => format!("the start passes the limit on steps at {}", place(*at)),
            (_, Some((specifier, at)), _) => {
                format!(
                    "no app is served from {tried}, and {} imports `{specifier}`, which is not there",
                    place(at)
                )
            }
            (.., Some((router, _))) => {
                format!("nothing in {tried} is seen to serve the routes of {}", place(router.at))
            }
            _ => format!("no route is registered from {tried}"),
        };
        let unread = self.project.unread_framework().map_or(String::new(), |name| {
            format!(". The project also uses {name}, which oas-extract does not read yet")
        });
        bail!("{cause}; name the file that starts the server with --entry{unread}")
    }

    /// The app that a file of another framework hands its requests to.
    pub fn start_behind(&self, file: &'a Module<'a>) -> Option<&'a Router<'a>> {
        let ev = self.ev;
        self.registry.tops().iter().for_each(|(it, _)| it.service.set(Service::Unseen));
        ev.as_start(&MAKERS, || {
            if ev.may_register(file.source) {
                ev.run_file(file);
                self.serve_exports(file, |_, _| true);
            }
        });
        self.is_served(Service::Seen).then(|| self.served()).flatten()
    }

    fn run(&self, entry: &'a Module<'a>) {
        let (ev, at) = (self.ev, entry.source.start());
        ev.run_file(entry);
        self.conventions.finish_file(ev, entry);
        // A platform serves what the entry exports.
        if !self.is_served(Service::Seen) {
            self.serve_exports(entry, |name, value| {
                name == "default" || !matches!(value, Value::Function(_))
            });
        }
        if !self.is_served(Service::Seen) {
            ev.run_left_callbacks();
        }
        // Something out of sight, such as a command-line framework, calls what is left.
        for name in ev.exported_names(entry).into_iter().chain(["default"]).unique() {
            if !self.is_served(Service::Seen)
                && let Some(function @ Value::Function(_)) = ev.export(entry, name)
            {
                let result = ev.awaited(ev.run_call(function, &[Value::UNKNOWN; 3], at));
                serve(ev, self.registry, result, at);
            }
        }
        self.conventions.finish_file(ev, entry);
        // Most such callbacks start jobs, which take long to follow and add no route.
        let is_app = |it| matches!(it, Value::Native(it) if it.is_built_in_order());
        for (callback, at) in self.registry.on_listening.take() {
            if ev.works_on(callback, is_app) {
                ev.run_call(Value::Function(callback), &[], at);
            }
        }
    }

    fn serve_exports(&self, file: &'a Module<'a>, is_meant: fn(&str, Value) -> bool) {
        for name in self.ev.exported_names(file).into_iter().chain(["default"]).unique() {
            let value = self.ev.export(file, name).map(|it| self.ev.force(self.ev.awaited(it)));
            value
                .filter(|it| is_meant(name, *it))
                .into_iter()
                .for_each(|it| serve(self.ev, self.registry, it, file.source.start()));
        }
    }

    fn is_served(&self, least: Service) -> bool {
        self.registry.tops().last().is_some_and(|(it, _)| it.service.get() >= least)
    }

    fn served(&self) -> Option<&'a Router<'a>> {
        let mut tops = self.registry.tops();
        let (app, _) = tops.pop_if(|(it, _)| it.service.get() != Service::Unseen)?;
        let has_escaped =
            |it: &Router| it.layers.iter().any(|it| matches!(it.target, Target::Unread(_)));
        tops.retain(|(it, _)| it.service.get() != Service::Unseen || has_escaped(it));
        for at in self.ev.unfinished_statements() {
            let message = "this passes the limit on steps, so routes and mounts may be missing";
            let remedy = "Name a file that only builds the app with --entry.";
            self.findings.warn(Code::UnknownRoute, at, message.into(), remedy);
        }
        let held = app
            .entries()
            .into_iter()
            .flat_map(|it| it.chain)
            .map(std::ptr::from_ref)
            .collect::<FxHashSet<_>>();
        let is_apart =
            |it: &Router<'a>| !it.layers.iter().any(|it| held.contains(&std::ptr::from_ref(it)));
        for (other, size) in tops.into_iter().filter(|(it, _)| is_apart(it)) {
            let (cause, remedy) = match other.service.get() {
                Service::Unseen => (
                    "only code that is not followed gets this router",
                    "Mount it on the app itself, or write a stand-in for that code's package.",
                ),
                _ => (
                    "this may be another server",
                    "Name a file that starts only this one with --entry.",
                ),
            };
            let message = format!("{cause}, and its {size} routes are left out");
            self.findings.warn(Code::UnknownRoute, other.at, message, remedy);
        }
        Some(app)
    }
}
