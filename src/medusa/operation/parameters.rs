//! A request's query and headers.

use itertools::Itertools;

use super::Reader;
use super::body::Known;
use super::reads::Reads;
use super::run::{Guards, Validator};
use super::shapes::{self, Flat};
use crate::api::{Evidence, Parameters, Property, Schema};
use crate::medusa::framework::Exchange;
use crate::medusa::router::Route;
use crate::typescript::{Loc, Role, Value};

/// What browsers and proxies set, or the security schemes state.
const IMPLICIT_HEADERS: &[&str] = &[
    "accept",
    "accept-encoding",
    "access-control-request-headers",
    "access-control-request-method",
    "authorization",
    "cf-connecting-ip",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "host",
    "origin",
    "referer",
    "user-agent",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-publishable-api-key",
    "x-real-ip",
];

impl<'a> Reader<'_, 'a> {
    pub(super) fn query(
        &mut self,
        exchange: &Exchange<'a>,
        guards: &Guards<'a>,
    ) -> Option<Parameters> {
        let Known { content, evidence, places } =
            self.validated_query(exchange, guards).or_else(|| self.unvalidated_query(exchange))?;
        Some(Parameters {
            fields: content.fields.into_values().collect(),
            strict: content.is_strict && evidence == Evidence::Enforced,
            evidence,
            places: places.into_iter().map(Loc::place).collect(),
        })
    }

    /// Under `/store`, a middleware takes `locale` out of the query before anything else sees it.
    pub(super) fn with_locale(
        &self,
        route: &Route,
        query: Option<Parameters>,
    ) -> Option<Parameters> {
        let is_taken =
            self.installed.router_code().is_some_and(|code| code.contains("applyLocale"));
        if !is_taken || super::security::prefix(route.pattern) != "store" {
            return query;
        }
        let mut query =
            query.unwrap_or(Parameters { evidence: Evidence::Enforced, ..Parameters::default() });
        let description = Some("The language of translated content, such as `fr-FR`.".into());
        query.fields.retain(|field| field.name != "locale");
        query.fields.push(Property {
            name: "locale".into(),
            required: false,
            schema: Schema { description, ..Schema::string() },
        });
        Some(query)
    }

    fn validated_query(
        &mut self,
        exchange: &Exchange<'a>,
        guards: &Guards<'a>,
    ) -> Option<Known<'a, Flat>> {
        let Known { content, evidence, places } = self.validated(&guards.queries)?;
        let mut content = content
            .iter()
            .filter_map(|schema| shapes::flat(schema, &self.describer.components))
            .reduce(Flat::and)?;
        if let Some((declared, at)) = exchange.declared.query {
            shapes::add_descriptions(self.ev, content.fields.values_mut(), declared);
            self.check_request("query", declared, &guards.queries, at);
        }
        self.add_query_config(&mut content, guards.queries.last()?);
        Some(Known { content, evidence, places })
    }

    fn add_query_config(&self, query: &mut Flat, validator: &Validator<'a>) {
        let ev = self.ev;
        let setting = |name| ev.field(validator.config, name);
        if let (Some(limit), Some(size)) = (
            query.fields.get_mut("limit"),
            setting("defaultLimit").and_then(|it| self.describer.json(it)),
        ) {
            limit.schema.default.get_or_insert(Box::new(size));
        }
        let listed = |(name, label)| {
            let names = ev
                .exact_values(setting(name)?)?
                .into_iter()
                .map(|it| ev.text(it))
                .collect::<Option<Vec<_>>>()?;
            (!names.is_empty()).then(|| format!("{label}: `{}`.", names.join(",")))
        };
        if let Some(fields) = query.fields.get_mut("fields") {
            let lists =
                [("defaults", "Default"), ("allowed", "Allowed")].into_iter().filter_map(listed);
            let text = fields.schema.description.take().into_iter().chain(lists).join("\n\n");
            fields.schema.description = Some(text).filter(|text| !text.is_empty());
        }
    }

    fn unvalidated_query(&mut self, exchange: &Exchange<'a>) -> Option<Known<'a, Flat>> {
        let (reads, [_, root, _]) = (Reads::new(self.ev, self.framework, exchange), exchange.roots);
        let read_at = self.framework.input(root).at;
        let (value, mut evidence, at) = match (reads.parsed(root), exchange.declared.query) {
            (Some(parsed), _) => (parsed, Evidence::Inferred, read_at),
            (None, Some((declared, at))) => (declared, Evidence::Declared, at),
            (None, None) => (Value::UNKNOWN, Evidence::Inferred, read_at),
        };
        let schema = self.promised(Role::Request, at, |describer| describer.schema(value));
        let mut content = shapes::flat(&schema, &self.describer.components).unwrap_or_default();
        if content.fields.is_empty() {
            evidence = Evidence::Inferred;
        }
        for field in
            self.inferred(Role::Request, read_at, |describer| reads.fields(describer, root))
        {
            content.fields.entry(field.name.clone()).or_insert(field);
        }
        content.fields.retain(|name, _| {
            evidence != Evidence::Declared || self.ev.field(exchange.params, name).is_none()
        });
        (!content.fields.is_empty()).then_some(Known { content, evidence, places: vec![at] })
    }

    pub(super) fn headers(&mut self, exchange: &Exchange<'a>) -> Option<Parameters> {
        let (reads, [.., root]) = (Reads::new(self.ev, self.framework, exchange), exchange.roots);
        let at = self.framework.input(root).at;
        let is_token = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_shown =
            |field: &Property| is_token(&field.name) && !IMPLICIT_HEADERS.contains(&&*field.name);
        let fields = self.inferred(Role::Request, at, |describer| reads.fields(describer, root));
        let fields = fields.into_iter().filter(is_shown).collect_vec();
        (!fields.is_empty()).then(|| Parameters {
            fields,
            strict: false,
            evidence: Evidence::Inferred,
            places: vec![at.place()],
        })
    }
}
