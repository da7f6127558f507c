//! `oas-extract explain`: one operation, with the place in the code that each part came from.

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value as Json;

use super::calls::{self, Callers};
use super::earlier::Earlier;
use super::{Outcome, ProjectArgs, build, report};
use crate::api::{self, Status};
use crate::diagnostic::Place;
use crate::document::signature::{self, Detail};
use crate::document::tree::{entries, items, text};
use crate::document::{Document, Field, Location, Operation, evidence, paths};
use crate::openapi::security::{PUBLISHABLE_KEY_HEADER, needs_login};

/// Fields get lines of their own, so a type shows none.
const DETAIL: Detail = Detail { depth: 0, comment_bytes: 0, choices: usize::MAX };

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Such as "GET /store/brands/{id}". A path alone shows all its methods
    operation: String,
    /// How many levels of fields to show
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=6))]
    depth: u8,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut settings = args.project.settings()?;
    settings.config.internal = true;
    let (callers, built) =
        Callers::beside(&settings, &[], || build::build(&settings, Earlier::None))?;
    let review = callers.review(&built.api, &built.files);
    let mut page = Page { lines: Vec::new(), root: &settings.root, depth: args.depth };
    for operation in find(Document(&built.document), args.operation.trim())? {
        let pattern = paths::pattern(operation.path);
        let is_it = |it: &&api::Operation| {
            it.method == operation.method && paths::pattern(&it.path) == pattern
        };
        let model = built.api.operations.iter().find(is_it);
        page.operation(operation, model);
        if let Some(places @ [_, ..]) = model.map(|it| review.callers(it)).as_deref() {
            page.heading("Callers".into(), &[]);
            let line = |it: &&Place| {
                format!("  {}:{}:{}", calls::file(it, &settings.root), it.line, it.column)
            };
            page.lines.extend(places.iter().map(line));
        }
        let own = built
            .warnings
            .iter()
            .filter(|it| model.is_some_and(|model| it.place.file == model.place.file));
        for warning in own {
            page.heading(
                format!("Warning in this file: {} [{}]", warning.message, warning.code),
                std::slice::from_ref(&warning.place),
            );
        }
        page.lines.push(String::new());
    }
    report::data(&report::printable(&page.lines.join("\n")))?;
    build::discard(built);
    Ok(Outcome::Success)
}

/// The operations that answer a path, which may hold real values or parameters in any spelling.
fn find<'a>(document: Document<'a>, asked: &str) -> Result<Vec<Operation<'a>>> {
    let (method, path) = asked.split_once(' ').unwrap_or(("", asked));
    let path = path.trim().split('?').next().unwrap_or_default();
    let has_method =
        |it: &Operation| method.is_empty() || it.method.name().eq_ignore_ascii_case(method);
    let answering = document.operations().filter(|it| has_method(it) && paths::fits(it.path, path));
    let found = answering.min_set_by_key(|it| paths::precedence(it.path));
    if found.is_empty() {
        let nearest = document.nearest(api::Method::parse(method), path);
        let list = nearest.map(|it| format!("\n  {}", it.name())).join("");
        bail!(
            "no operation answers `{asked}`{}{list}",
            if list.is_empty() { "" } else { "; the nearest are:" }
        );
    }
    Ok(found)
}

struct Page<'a> {
    lines: Vec<String>,
    root: &'a Path,
    depth: u8,
}

impl Page<'_> {
    /// `model` is missing where the operation comes from a base or an overlay alone.
    fn operation(&mut self, operation: Operation, model: Option<&api::Operation>) {
        let Operation { document, node, .. } = operation;
        let text = |key: &str| node[key].as_str().unwrap_or_default();
        self.lines.push(format!("{}: {}", operation.name(), text("summary")));
        match model {
            Some(model) => self.heading(
                format!("Handler ({})", text("x-origin")),
                std::slice::from_ref(&model.place),
            ),
            None => self.heading("Described by the base or an overlay".into(), &[]),
        }
        let places = model.map_or(&[][..], |it| &it.security.places);
        self.heading(format!("Login: {}", login(operation)), places);
        let parameters = [
            ("Query", Location::Query, model.and_then(|it| it.query.as_ref())),
            ("Headers", Location::Header, model.and_then(|it| it.headers.as_ref())),
        ];
        for (title, location, source) in parameters {
            if let Some(evidence) = operation.evidence_of(location) {
                self.heading(
                    format!("{title} ({})", evidence.name()),
                    source.map_or(&[], |it| &it.places),
                );
                self.fields(document, operation.parameters(location), 1);
            }
        }
        if operation.body().is_some() {
            let source = model.and_then(|it| it.body.as_ref());
            let places = source.map_or(&[][..], |it| &it.places);
            self.content("Body", document, operation.request_body(), places);
        }
        for (status, reply) in operation.responses() {
            let key = status.parse().map_or(Status::Default, Status::Code);
            let source = model.and_then(|it| it.responses.get(&key));
            let places = source.map_or(&[][..], |it| &it.places);
            self.content(&format!("Response {status}"), document, reply, places);
        }
    }

    fn heading(&mut self, title: String, places: &[Place]) {
        self.lines.push(format!("\n{title}"));
        let places =
            places.iter().map(|place| format!("  from {}", report::place(place, self.root)));
        self.lines.extend(places.unique());
    }

    fn content<'d>(
        &mut self,
        title: &str,
        document: Document<'d>,
        holder: &'d Json,
        places: &[Place],
    ) {
        self.heading(format!("{title} ({})", evidence(holder).name()), places);
        for (media_type, media) in entries(&holder["content"]) {
            let written = signature::inline(document, &media["schema"], DETAIL);
            self.lines.push(format!("  {media_type}: {written}"));
            self.fields(document, document.members(&media["schema"]).collect(), 1);
        }
    }

    fn fields<'d>(&mut self, document: Document<'d>, fields: Vec<Field<'d>>, level: u8) {
        for Field { name, required, schema, .. } in fields {
            let (indent, mark) =
                ("  ".repeat(usize::from(level) + 1), if required { "" } else { "?" });
            let written = signature::inline(document, schema, DETAIL);
            self.lines.push(format!("{indent}{name}{mark}: {written}"));
            if level < self.depth {
                self.fields(document, document.members(schema).collect(), level + 1);
            }
        }
    }
}

fn login(operation: Operation) -> String {
    if let Some(reason) = operation.login_doubt() {
        return format!("not known. {reason}");
    }
    let is_key = |scheme: &Json| scheme["name"] == PUBLISHABLE_KEY_HEADER;
    let spell =
        |way: Vec<&Json>| way.into_iter().filter(|it| !is_key(it)).map(credential).join(" and ");
    let ways = operation.ways_in().map(spell).filter(|it| !it.is_empty()).join(" or ");
    let need = if needs_login(operation) { "" } else { "optional, " };
    let actors = items(&operation.node["x-actors"]).iter().map(text).join(" or ");
    let whose = if actors.is_empty() { "the route's own," } else { &actors };
    let who = if ways.is_empty() { "none".into() } else { format!("{need}{whose} by {ways}") };
    let needs_key = operation.ways_in().flatten().any(is_key);
    who + if needs_key { "; needs the publishable key" } else { "" }
}

fn credential(scheme: &Json) -> String {
    let [kind, http, place, name] = ["type", "scheme", "in", "name"].map(|key| text(&scheme[key]));
    match (kind.as_str(), http.to_lowercase().as_str()) {
        ("http", "bearer") => "bearer token".into(),
        ("http", "basic") => "secret key".into(),
        ("http", other) => format!("{other} authorization"),
        ("apiKey", _) if name == api::SESSION_COOKIE => "session".into(),
        ("apiKey", _) => format!("{place} {name}"),
        _ => kind,
    }
}
