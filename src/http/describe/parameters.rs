//! A request's query and headers.

use itertools::Itertools;

use super::Reader;
use super::body::Known;
use super::reads::Reads;
use super::shapes::{self, Flat};
use crate::api::{
    Carrier, Evidence, Kind, Parameters, Property, Schema, Security, StringRules, portable_pattern,
};
use crate::http::{Exchange, Route, headers};
use crate::libraries::guard::Part;
use crate::typescript::{Loc, Role, Value};

impl<'a> Reader<'_, 'a> {
    pub(super) fn query(&mut self, exchange: &Exchange<'a>) -> Option<Parameters> {
        let validated = self.validated_query(exchange);
        let validator = exchange.validations(Part::Query).pop().filter(|_| validated.is_some());
        let Known { content, evidence, places } =
            validated.or_else(|| self.unvalidated_query(exchange))?;
        let mut query = Parameters {
            fields: content.fields.into_values().collect(),
            is_flat: !self.backend.parses_brackets(),
            strict: content.is_strict && evidence == Evidence::Enforced,
            evidence,
            places: places.into_iter().map(Loc::place).collect(),
            ..Parameters::default()
        };
        if query.is_flat && evidence == Evidence::Enforced && !exchange.query.may_be_filled() {
            let is_as_sent = |it: &&mut Property| {
                !it.schema.coerced && exchange.query.filled.iter().all(|name| name != it.name)
            };
            // With no brackets, a key that is given once arrives as a text, which is no list.
            for field in query.fields.iter_mut().filter(is_as_sent) {
                if let Kind::Array(list) = &mut field.schema.kind {
                    list.min_items = list.min_items.max(Some(2));
                }
            }
        }
        if let Some(validation) = validator {
            validation.validator.annotate(&self.describer, &mut query);
            // A handler that reads the raw query does not get the validator's defaults.
            let raw = exchange
                .query
                .members
                .iter()
                .filter(|it| !self.findings.is_frameworks(it.at.get()))
                .collect_vec();
            for field in
                query.fields.iter_mut().filter(|field| raw.iter().any(|it| it.name == field.name))
            {
                field.schema.default = None;
            }
        }
        Some(query)
    }

    fn validated_query(&mut self, exchange: &Exchange<'a>) -> Option<Known<'a, Flat>> {
        let validations = exchange.validations(Part::Query);
        let Known { content, evidence, places } = self.validated(&validations)?;
        let mut content = content
            .iter()
            .filter_map(|schema| shapes::flat(schema, &self.describer.components))
            .reduce(Flat::and)?;
        if let Some((declared, at)) = exchange.declared.get().query {
            shapes::add_descriptions(self.ev, content.fields.values_mut(), declared);
            self.check_request("query", declared, &validations, at);
        }
        Some(Known { content, evidence, places })
    }

    fn unvalidated_query(&mut self, exchange: &Exchange<'a>) -> Option<Known<'a, Flat>> {
        let (reads, root) = (Reads::new(self.ev), exchange.query);
        let read_at = root.at.get();
        let (value, mut evidence, at) = match (reads.parsed(root), exchange.declared.get().query) {
            (Some(parsed), _) => (parsed, Evidence::Inferred, read_at),
            (None, Some((declared, at))) => (declared, Evidence::Declared, at),
            (None, None) => (Value::UNKNOWN, Evidence::Inferred, read_at),
        };
        let schema = self.promised(Role::Request, at, |describer| describer.schema(value));
        let mut content = shapes::flat(&schema, &self.describer.components).unwrap_or_default();
        if root.may_go_unparsed.get() {
            content.loosen();
        }
        self.inferred(Role::Request, read_at, |it| {
            reads.refine(it, content.fields.values_mut(), root)
        });
        if content.fields.is_empty() {
            evidence = Evidence::Inferred;
        }
        content.add_missing(self.inferred(Role::Request, read_at, |it| reads.fields(it, root)));
        content.fields.retain(|name, _| {
            let may_be_of_path = evidence == Evidence::Declared || root.given.get().is_some();
            !may_be_of_path || self.ev.field(exchange.params, name).is_none()
        });
        (!content.fields.is_empty()).then_some(Known { content, evidence, places: vec![at] })
    }

    /// Those that a validator or the route's own rule narrows.
    pub(super) fn path_parameters(
        &mut self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
    ) -> Vec<Property> {
        let ruled = route.parameter_rules.iter().map(|(name, rule)| {
            let patterns = vec![portable_pattern(&format!("^(?:{rule})$"))];
            let kind = Kind::String(StringRules { patterns, ..StringRules::default() }.into());
            Property {
                name: name.to_string(),
                required: true,
                schema: Schema { kind, ..Schema::default() },
            }
        });
        self.validated_fields(exchange, Part::Path).into_iter().chain(ruled).collect()
    }

    /// The fields that validators name in the headers or the path.
    pub(super) fn validated_fields(
        &mut self,
        exchange: &Exchange<'a>,
        part: Part,
    ) -> Vec<Property> {
        let known = self.validated(&exchange.validations(part));
        let known = known.filter(|it| it.evidence == Evidence::Enforced).unwrap_or_default();
        let flat =
            known.content.iter().filter_map(|it| shapes::flat(it, &self.describer.components));
        flat.flat_map(|it| it.fields.into_values()).collect()
    }

    pub(super) fn headers(
        &mut self,
        exchange: &Exchange<'a>,
        security: &Security,
    ) -> Option<Parameters> {
        let (reads, root) = (Reads::new(self.ev), exchange.headers);
        let at = root.at.get();
        let is_token = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let logins = security.login.iter().flat_map(|login| &login.schemes);
        let schemes = security.keys.iter().chain(logins).collect_vec();
        // With no `security` to hold them, the keys that every caller needs are parameters.
        let keys = security.keys.iter().filter(|_| security.doubt.is_some()).filter_map(|it| {
            match &it.carrier {
                Carrier::Header(name) => Some(Property {
                    name: name.to_string(),
                    required: true,
                    schema: Schema::string(),
                }),
                _ => None,
            }
        });
        let is_stated = |name: &str| {
            schemes.iter().any(|it| matches!(&it.carrier, Carrier::Header(key) if key == name))
        };
        let is_shown = |field: &Property| {
            is_token(&field.name) && !headers::is_implicit(&field.name) && !is_stated(&field.name)
        };
        let read = self.inferred(Role::Request, at, |describer| reads.fields(describer, root));
        let fields = self.validated_fields(exchange, Part::Headers).into_iter().chain(read);
        let fields =
            fields.unique_by(|it| it.name.clone()).filter(is_shown).chain(keys).collect_vec();
        (!fields.is_empty()).then(|| Parameters {
            fields,
            evidence: Evidence::Inferred,
            places: vec![at.place()],
            ..Parameters::default()
        })
    }
}
