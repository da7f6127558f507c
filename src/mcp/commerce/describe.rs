//! Everything needed to call one operation, in the most detail that fits.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::Value;

use super::facts;
use super::reference::Reference;
use super::section::{Section, look_up};
use crate::api::{Evidence, Method};
use crate::document::signature::{Detail, Writer, shorten};
use crate::document::tree::entries;
use crate::document::{Document, Location, Operation, evidence, is_error, is_served};
use crate::mcp::arguments::Arguments;
use crate::mcp::fit::{count_within, size};
use crate::openapi::security::PUBLISHABLE_KEY_HEADER;

/// As a JSON string, which leaves room for the notes and the envelope within 8 KB.
const BUDGET: usize = 7_400;
/// Types that only a reply uses are added up to this size: the agent will see the reply itself.
const RESPONSE_BUDGET: usize = 4_500;
const MAX_DESCRIPTION_BYTES: usize = 700;

/// A description before its named types are added.
struct Draft {
    text: String,
    /// How many of the writer's named types are needed to build a request.
    essential: usize,
}

pub fn describe(reference: &Reference, arguments: &Arguments) -> Result<String> {
    let document = reference.document();
    let page = arguments.count("page", 1, 1..=usize::MAX)?;
    let operation = match arguments.optional::<String>("path")? {
        Some(path) => {
            let method = super::method(arguments)?.unwrap_or(Method::Get);
            Some(reference.operation(method, path.split('?').next().unwrap_or_default())?)
        }
        None => None,
    };
    match (arguments.optional::<String>("type")?, operation) {
        (Some(name), _) => {
            let part = look_up(document, operation, &name)?;
            in_most_detail(document, page, |writer| {
                let written = match &part {
                    Section::Schema(schema) => writer.block(document.follow(schema)),
                    Section::Parameters(fields) => writer.fields(fields),
                };
                Draft { text: format!("type {name} = {written}\n"), essential: 0 }
            })
        }
        (None, Some(operation)) => {
            in_most_detail(document, page, |writer| draft(operation, writer))
        }
        (None, None) => bail!("give `method` and `path`, or `type`"),
    }
}

fn in_most_detail<'a>(
    document: Document<'a>,
    page: usize,
    draft: impl Fn(&mut Writer<'a>) -> Draft,
) -> Result<String> {
    let mut best: Option<String> = None;
    let mut least = String::new();
    for detail in Detail::LEVELS {
        let mut writer = Writer::new(document, detail);
        writer.opens_enums = true;
        let Draft { mut text, essential } = draft(&mut writer);
        if size(&text) > BUDGET {
            least = text;
            continue;
        }
        let has_essentials = define_types(document, &mut writer, &mut text, essential);
        // Less detail is worth it only if the request's types then fit.
        if has_essentials || best.is_none() {
            best = Some(text);
        }
        if has_essentials || detail.comment_bytes == 0 {
            break;
        }
    }
    let text = best.map_or_else(|| page_of(&least, page), Ok)?;
    Ok(
        text + "\n// To open a named type or a {…}, call again with `type`: a name, or a path such as body.items."
    )
}

/// Adds named types while they fit, the request's first. Returns whether all of those did.
fn define_types<'a>(
    document: Document<'a>,
    writer: &mut Writer<'a>,
    text: &mut String,
    essential: usize,
) -> bool {
    let mut others = writer.named.split_off(essential);
    let mut define = |writer: &mut Writer<'a>, name: &str, budget: usize| {
        let definition = format!(
            "\ntype {name} = {}\n",
            writer.block(document.named_schema(name).unwrap_or(&Value::Null))
        );
        let fits = size(text) + size(&definition) <= budget;
        if fits {
            text.push_str(&definition);
        }
        fits
    };
    let mut has_essentials = true;
    let mut next = 0;
    while let Some(name) = writer.named.get_index(next).copied().filter(|_| has_essentials) {
        has_essentials = define(writer, name, BUDGET);
        others.shift_remove(name);
        next += 1;
    }
    writer.detail = Detail::BRIEF;
    for name in others {
        define(writer, name, RESPONSE_BUDGET);
    }
    if let Some(operators) = &writer.operators {
        let operators = shorten(&operators.iter().map(|name| format!("{name}?")).join(", "), 200);
        text.push_str(&format!(
            "\ntype Filter = {{ {operators} }} // such as {{\"$gte\": \"2025-01-01\"}}\n"
        ));
    }
    has_essentials
}

/// For a type so wide that even its bare fields do not fit.
fn page_of(text: &str, page: usize) -> Result<String> {
    let lines = text.split_inclusive('\n').map(|line| shorten(line, BUDGET / 8)).collect_vec();
    let mut pages = Vec::new();
    let mut rest = lines.as_slice();
    while !rest.is_empty() {
        let (first, later) = rest.split_at(count_within(rest.iter().map(size), BUDGET).max(1));
        pages.push(first);
        rest = later;
    }
    let lines = pages.get(page - 1).with_context(|| format!("there are {} pages", pages.len()))?;
    Ok(format!(
        "{}\n// Page {page} of {}. Call again with `page` for another.",
        lines.concat(),
        pages.len()
    ))
}

fn draft<'a>(operation: Operation<'a>, writer: &mut Writer<'a>) -> Draft {
    let Operation { document, node, .. } = operation;
    let mut lines = vec![operation.name()];
    let prose = ["summary", "description"].iter().filter_map(|key| node[key].as_str());
    lines.extend(prose.map(|text| {
        format!("// {}", shorten(&text.split_whitespace().join(" "), MAX_DESCRIPTION_BYTES))
    }));
    lines.extend((node["deprecated"] == true).then(|| "// Deprecated.".to_owned()));
    lines.extend(
        (node["x-writes"] == true)
            .then(|| "// It changes data, so only a write tool can call it.".to_owned()),
    );
    lines.extend((!is_served(node)).then(|| "// This store does not serve it.".to_owned()));
    lines.extend(
        node.get("x-feature-flag")
            .map(|flag| format!("// Served only with a feature flag on: {flag}")),
    );
    let is_medusa = document.backend().is_medusa();
    lines.extend(is_medusa.then(|| format!("origin: {}", operation.origin())));
    lines.push(format!("access: {}", facts::access(operation)));
    lines.extend(facts::activity(operation));

    for location in Location::ALL {
        let mut fields = operation.parameters(location);
        fields.retain(|field| !is_medusa || field.name != PUBLISHABLE_KEY_HEADER);
        if !fields.is_empty() {
            let evidence =
                operation.evidence_of(Location::Query).filter(|_| location == Location::Query);
            let evidence = evidence.map(|it| format!(" ({})", it.name())).unwrap_or_default();
            lines.push(format!("{}{evidence}: {}", location.name(), writer.fields(&fields)));
        }
    }
    lines.extend(facts::selection(operation));
    if let Some((media_type, schema)) = operation.body() {
        let evidence = evidence(operation.request_body()).name();
        lines.push(format!(
            "body ({}{evidence}): {}",
            label(media_type),
            writer.block(document.follow(schema))
        ));
    }
    let essential = writer.named.len();

    for (status, response) in operation.responses().filter(|(status, _)| !is_error(status)) {
        let evidence = evidence(response).name();
        if entries(&response["content"]).next().is_none() {
            let body = if evidence == Evidence::Unknown.name() { "any" } else { "no body" };
            lines.push(format!("response {status} ({evidence}): {body}"));
        }
        for (media_type, content) in entries(&response["content"]) {
            let written = writer.block(document.follow(&content["schema"]));
            lines.push(format!("response {status} ({}{evidence}): {written}", label(media_type)));
        }
    }
    lines.extend(facts::errors(operation));
    Draft { text: lines.join("\n") + "\n", essential }
}

fn label(media_type: &str) -> String {
    if media_type == "application/json" { String::new() } else { format!("{media_type}, ") }
}
