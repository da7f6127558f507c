//! `oas-extract explain`: one operation, with the place in the code that each part came from.

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde_json::Value as Json;

use super::earlier::Earlier;
use super::{Outcome, ProjectArgs, build, report};
use crate::api::{self, Status};
use crate::diagnostic::Place;
use crate::openapi::tree::{self, entries};
use crate::search::document::{Document, Field, Operation, evidence};

const MAX_SUGGESTIONS: usize = 5;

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
    let built = build::build(&settings, Earlier::None)?;
    let mut page = Page { lines: Vec::new(), root: &settings.root, depth: args.depth };
    for operation in find(Document(&built.document), args.operation.trim())? {
        let pattern = tree::pattern(operation.path);
        let is_it = |it: &&api::Operation| {
            it.method == operation.method && tree::pattern(&it.path) == pattern
        };
        let model = built.api.operations.iter().find(is_it);
        page.operation(operation, model);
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
    Ok(Outcome::Success)
}

/// The operations that answer a path, which may hold real values or parameters in any spelling.
fn find<'a>(document: Document<'a>, asked: &str) -> Result<Vec<Operation<'a>>> {
    let (method, path) = asked.split_once(' ').unwrap_or(("", asked));
    let path = path.trim().split('?').next().unwrap_or_default().trim_end_matches('/');
    let has_method =
        |it: &Operation| method.is_empty() || it.method.name().eq_ignore_ascii_case(method);
    let answering = document
        .operations()
        .filter(|it| has_method(it) && tree::covers(it.path.trim_end_matches('/'), path));
    let found = answering
        .min_set_by_key(|it| it.path.split('/').map(|part| part.starts_with('{')).collect_vec());
    if found.is_empty() {
        let names = document.operations().map(|it| format!("{} {}", it.method.name(), it.path));
        let nearest = names.sorted_by_cached_key(|name| strsim::levenshtein(name, asked));
        let list = nearest.take(MAX_SUGGESTIONS).map(|name| format!("\n  {name}")).join("");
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
        self.lines.push(format!(
            "{} {}: {}",
            operation.method.name(),
            operation.path,
            text("summary")
        ));
        match model {
            Some(model) => self.heading(
                format!("Handler ({})", text("x-origin")),
                std::slice::from_ref(&model.place),
            ),
            None => self.heading("Described by the base or an overlay".into(), &[]),
        }
        if let Some(model) = model {
            self.heading(format!("Login: {}", login(&model.security)), &model.security.places);
        }
        let parameters = [
            ("Query", "query", model.and_then(|it| it.query.as_ref())),
            ("Headers", "header", model.and_then(|it| it.headers.as_ref())),
        ];
        for (title, place, source) in parameters {
            if let Some(first) = operation.parameter_nodes(place).next() {
                self.heading(
                    format!("{title} ({})", evidence(first)),
                    source.map_or(&[], |it| &it.places),
                );
                self.fields(document, operation.parameters(place), 1);
            }
        }
        if operation.body().is_some() {
            let source = model.and_then(|it| it.body.as_ref());
            self.content(
                "Body",
                document,
                operation.request_body(),
                source.map_or(&[], |it| &it.places),
            );
        }
        for (status, reply) in operation.responses() {
            let key = status.parse().map_or(Status::Default, Status::Code);
            let source = model.and_then(|it| it.responses.get(&key));
            self.content(
                &format!("Response {status}"),
                document,
                reply,
                source.map_or(&[], |it| &it.places),
            );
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
        let holder = document.follow(holder);
        self.heading(format!("{title} ({})", evidence(holder)), places);
        for (media_type, media) in entries(&holder["content"]) {
            self.lines.push(format!("  {media_type}: {}", type_name(document, &media["schema"])));
            self.fields(document, fields_below(document, &media["schema"]), 1);
        }
    }

    fn fields<'d>(&mut self, document: Document<'d>, fields: Vec<Field<'d>>, level: u8) {
        for Field { name, required, schema, .. } in fields {
            let (indent, mark) =
                ("  ".repeat(usize::from(level) + 1), if required { "" } else { "?" });
            self.lines.push(format!("{indent}{name}{mark}: {}", type_name(document, schema)));
            if level < self.depth {
                self.fields(document, fields_below(document, schema), level + 1);
            }
        }
    }
}

fn item<'a>(document: Document<'a>, schema: &'a Json) -> Option<&'a Json> {
    document.parts(schema).into_iter().find_map(|(part, _)| part.get("items"))
}

fn fields_below<'a>(document: Document<'a>, schema: &'a Json) -> Vec<Field<'a>> {
    let own = document.fields(schema);
    item(document, schema).filter(|_| own.is_empty()).map_or(own, |item| document.fields(item))
}

fn type_name<'a>(document: Document<'a>, schema: &'a Json) -> String {
    let plain = |schema| {
        let has_null = |(part, _): &(&Json, bool)| {
            part["type"] == "null"
                || part["nullable"] == true
                || tree::items(&part["type"]).contains(&"null".into())
        };
        let null = document.parts(schema).iter().any(has_null).then_some("null");
        document.types(schema).into_iter().chain(null).join(" | ")
    };
    let name = match (document.follow(schema)["enum"].as_array(), item(document, schema).map(plain))
    {
        (Some(values), _) => values.iter().join(" | "),
        (_, Some(items)) if !items.is_empty() => {
            let items = if items.contains('|') { format!("({items})") } else { items };
            plain(schema).replace("array", &format!("array of {items}"))
        }
        _ => plain(schema),
    };
    if name.is_empty() { "any".into() } else { name }
}

fn login(security: &api::Security) -> String {
    let who = security.login.as_ref().map_or("none".into(), |login| {
        let ways = login.schemes.iter().map(|scheme| match &scheme.carrier {
            api::Carrier::Bearer => "bearer token",
            api::Carrier::Cookie(_) => "session",
            api::Carrier::Basic => "secret key",
            api::Carrier::Header(name) => name,
        });
        let need = if login.required { "" } else { "optional, " };
        format!("{need}{} by {}", login.actors.join(" or "), ways.format(" or "))
    });
    let keys =
        security.keys.iter().map(|key| format!("; needs the {}", key.name.replace('_', " ")));
    who + &keys.collect::<String>()
}
