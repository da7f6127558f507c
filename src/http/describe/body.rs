//! A request's body: from its validators, else its type, else the handler's code.

use itertools::Itertools;

use super::Reader;
use super::reads::Reads;
use super::shapes::{self, Flat};
use crate::api::{Body, Evidence, Kind, Method, Origin, Property, Schema};
use crate::diagnostic::Code;
use crate::http::Seen;
use crate::http::exchange::Validation;
use crate::http::input::{Input, Listing};
use crate::http::reply::JSON;
use crate::http::{Exchange, Phase, Route};
use crate::libraries::guard::{FileField, Part};
use crate::libraries::zod;
use crate::typescript::{Escape, Loc, Reach, Role, Value};

#[derive(Default)]
pub struct Known<'a, T> {
    pub content: T,
    pub evidence: Evidence,
    pub places: Vec<Loc<'a>>,
}

/// A type refuses no key, though it may come from a schema that would.
fn allow_other_keys(schema: &mut Schema) {
    if let Kind::Object(shape) = &mut schema.kind
        && shape.additional.kind == Kind::Never
    {
        shape.additional = Schema::default();
    }
    schema.children_mut().for_each(allow_other_keys);
}

fn file_field(is_list: bool, may_be_text: bool) -> Schema {
    let file = Kind::Binary.into();
    let one = if may_be_text { Schema::any_of(vec![file, Schema::string()]) } else { file };
    if is_list { Schema::array(one) } else { one }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn body(&mut self, route: &Route<'a>, exchange: &Exchange<'a>) -> Option<Body> {
        let takes_body = route.method.takes_body();
        let known = takes_body.then(|| {
            let known =
                self.validated_body(exchange).or_else(|| self.unvalidated_body(route, exchange));
            // A validator that cannot be read still shows that there is a body.
            let unread = exchange
                .validations(Part::Body)
                .pop()
                .filter(|it| self.ev.force(it.schema).is_open());
            known.or(unread.map(|it| Known { places: vec![it.at], ..Known::default() }))
        })?;
        let (media_type, known) = match exchange.upload.get() {
            Some((files, at)) => {
                ("multipart/form-data", self.with_files(known, exchange.body, files, at))
            }
            None => {
                // A helper may read the body for all methods alike.
                let is_idle =
                    |it: &Known<Schema>| route.method == Method::Delete && it.content.is_open();
                let known = known.filter(|it| !is_idle(it))?;
                self.as_parsed(route, exchange, known)
            }
        };
        let is_demanded = self.backend.refuses_missing_body()
            && known.evidence == Evidence::Enforced
            && !exchange.has(Seen::BODY_ASSIGNED)
            && !exchange.body.may_be_filled()
            && exchange.upload.get().is_none()
            && self.spelled_out(&known.content).is_some();
        Some(Body {
            // A handler may choose between JSON and a form.
            media_types: (exchange.upload.get().is_some() && exchange.has(Seen::JSON_READ))
                .then_some(JSON)
                .into_iter()
                .chain([media_type])
                .map(String::from)
                .collect(),
            required: is_demanded
                || shapes::needs_content(&known.content, &self.describer.components),
            schema: known.content,
            evidence: known.evidence,
            places: known.places.into_iter().map(Loc::place).collect(),
        })
    }

    /// The media type that the parsers in front of a route take.
    fn as_parsed(
        &self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
        mut known: Known<'a, Schema>,
    ) -> (&'a str, Known<'a, Schema>) {
        // No JSON text that is a bare string is parsed. The Pages Router parses any other by itself.
        let is_reparsed = route.query_has_parameters
            && exchange.has(Seen::BODY_REPARSED)
            && !exchange.body.is_type_tested.get();
        let is_text = matches!(known.content.kind, Kind::String(_));
        let media_type = match exchange.parsers.iter().next_back() {
            _ if is_reparsed || (is_text && exchange.parsers.iter().all(|it| it == JSON)) => {
                "text/plain"
            }
            _ if !is_text && exchange.parsers.iter().any(|it| it == JSON) => JSON,
            last => last.unwrap_or(JSON),
        };
        if !(media_type.ends_with("json")
            || media_type.ends_with("urlencoded")
            || media_type.starts_with("text/"))
        {
            known.content = Kind::Binary.into();
        }
        (media_type, known)
    }

    fn with_files(
        &self,
        text: Option<Known<'a, Schema>>,
        root: &Input<'a>,
        files: &[FileField],
        at: Loc<'a>,
    ) -> Known<'a, Schema> {
        let Known { content, evidence, mut places } = text.unwrap_or_default();
        let mut fields =
            shapes::flat(&content, &self.describer.components).unwrap_or_default().fields;
        for input in root.members.iter().filter(|_| files.is_empty()) {
            let item = input.item.get().filter(|it| it.is_file());
            let file = item.unwrap_or(input);
            if let Some(field) = fields.get_mut(input.name).filter(|_| file.is_file()) {
                field.schema = file_field(item.is_some(), file.may_be_text.get());
            }
        }
        for &FileField { name, is_list, .. } in files {
            let schema = file_field(is_list, false);
            let required = root.members.iter().any(|it| it.name == name && it.is_needed.get());
            fields.insert(name.to_owned(), Property { name: name.to_owned(), required, schema });
        }
        places.push(at);
        Known {
            content: Schema::object(fields.into_values().collect()),
            evidence: evidence.max(Evidence::Inferred),
            places,
        }
    }

    /// The schemas of the validators that are known. Those that may not run count only alone.
    pub(super) fn validated(
        &mut self,
        validators: &[Validation<'a>],
    ) -> Option<Known<'a, Vec<Schema>>> {
        let is_sure = validators.iter().any(|validator| validator.is_sure);
        let mut known = Known {
            content: Vec::new(),
            evidence: if is_sure { Evidence::Enforced } else { Evidence::Inferred },
            places: Vec::new(),
        };
        for validator in validators.iter().filter(|validator| validator.is_sure == is_sure) {
            let mut schema = self.promised(Role::Request, validator.at, |describer| {
                let is_as_sent = !describer.is_frameworks
                    && !validator.may_be_filled
                    && validator.filled.is_empty();
                describer.as_sent(is_as_sent, |it| zod::input_of(it, validator.schema, true))
            });
            if let Kind::Object(shape) = &mut schema.kind {
                for field in &mut shape.properties {
                    let name = &*field.name;
                    let is_supplied = validator.filled.contains(&name)
                        && (validator.part != Part::Body || self.demands.supplied.contains(&name));
                    field.required &= !validator.may_be_filled && !is_supplied;
                    field.required |=
                        self.demands.validated.contains(&(validator.part, &field.name));
                }
            }
            if !schema.is_open() && !known.content.contains(&schema) {
                known.content.push(schema);
                known.places.push(validator.at);
            }
        }
        match known.content.len() {
            0 | 1 => {}
            _ if is_sure => self.settle_conflict(&mut known),
            _ => known.content = vec![Schema::any_of(known.content)],
        }
        (!known.content.is_empty()).then_some(known)
    }

    /// Where no request passes all validators as it is sent, either the route is broken, or code
    /// changes the request between them or takes some away.
    fn settle_conflict(&self, known: &mut Known<'a, Vec<Schema>>) {
        let [ref earlier @ .., last] = known.places[..] else { return };
        let all =
            known.content.iter().filter_map(|it| shapes::flat(it, &self.describer.components));
        let all = Vec::from_iter(all);
        let mut required = all.iter().flat_map(|it| it.fields.values()).filter(|it| it.required);
        let Some(Property { name, .. }) = required.find(|field| {
            all.iter().any(|it| it.is_strict && !it.fields.contains_key(&field.name))
        }) else {
            return;
        };
        known.evidence = Evidence::Inferred;
        if !earlier.iter().all(|it| self.findings.is_frameworks(*it)) {
            return known.content = vec![Schema::any_of(std::mem::take(&mut known.content))];
        }
        // It overrides a route of the framework's, and its handler was written for its own validator.
        let message = format!(
            "no request passes both this validator and core's, as one requires `{name}` and the other refuses it"
        );
        let remedy =
            "Give the route a path of its own, unless you remove core's validator at start-up.";
        self.findings.warn(Code::RequestMismatch, last, message, remedy);
        known.content.drain(..earlier.len());
        known.places = vec![last];
    }

    /// Adds what the code shows of the fields that a type declares.
    fn refine(&mut self, declared: &mut Schema, root: &'a Input<'a>) {
        let Some(mut refined) = self.spelled_out(declared) else { return };
        let Kind::Object(shape) = &mut refined.kind else { return };
        let (reads, before) = (Reads::new(self.ev), shape.properties.clone());
        self.inferred(Role::Request, root.at.get(), |it| {
            reads.refine(it, &mut shape.properties, root)
        });
        if shape.properties != before {
            *declared = refined;
        }
    }

    /// Adds the fields that the route reads although its schema does not name them.
    fn add_unnamed(&mut self, schema: &mut Schema, exchange: &Exchange<'a>) -> Option<()> {
        let root = exchange.body;
        let is_wanted = |it: &&Input| {
            it.is_needed.get() || it.readers.get().is_some_and(|it| it.1 == exchange.position.get())
        };
        let is_text = |it: &&Input| exchange.file_fields().iter().all(|file| file.name != it.name);
        let read = root.members.iter().filter(is_wanted).filter(is_text);
        let mut read = read.filter(|it| !self.findings.is_frameworks(it.at.get())).peekable();
        read.peek()?;
        let Flat { fields, is_strict } = shapes::flat(schema, &self.describer.components)?;
        let unnamed = read.filter(|it| !fields.contains_key(it.name)).collect_vec();
        if is_strict {
            let needed = unnamed.iter().find(|it| it.is_needed.get())?;
            let message = format!(
                "no request can succeed without `{}`, which the validator refuses",
                needed.name
            );
            let remedy = "Add the field to the validator, or give the route a path of its own.";
            self.findings.warn(Code::RequestMismatch, needed.at.get(), message, remedy);
            return None;
        }
        let mut whole = self.spelled_out(schema).filter(|_| !unnamed.is_empty())?;
        let Kind::Object(shape) = &mut whole.kind else { return None };
        let reads = Reads::new(self.ev);
        let field = |it: &mut _, member: &'a Input<'a>| {
            reads.field(it, Part::Body, member.name, None, Some(member))
        };
        self.inferred(Role::Request, root.at.get(), |it| {
            shape.properties.extend(unnamed.iter().filter_map(|member| field(it, member)))
        });
        *schema = whole;
        Some(())
    }

    /// A copy to change, since other routes may share a named schema. `None` for all but objects.
    fn spelled_out(&self, schema: &Schema) -> Option<Schema> {
        let content = match schema.kind {
            Kind::Ref(id) => &self.describer.components[id.0].schema,
            _ => schema,
        };
        matches!(content.kind, Kind::Object(_)).then(|| content.clone())
    }

    fn validated_body(&mut self, exchange: &Exchange<'a>) -> Option<Known<'a, Schema>> {
        let validations = exchange.validations(Part::Body);
        let Known { content: mut parts, evidence, places } = self.validated(&validations)?;
        let mut content =
            if parts.len() == 1 { parts.remove(0) } else { Kind::AllOf(parts).into() };
        if let Some((declared, at)) = exchange.declared.get().body {
            shapes::describe_within(self.ev, &mut content, declared);
            self.check_request("body", declared, &validations, at);
        }
        self.add_unnamed(&mut content, exchange);
        Some(Known { content, evidence, places })
    }

    fn unvalidated_body(
        &mut self,
        route: &Route<'a>,
        exchange: &Exchange<'a>,
    ) -> Option<Known<'a, Schema>> {
        let (reads, root) = (Reads::new(self.ev), exchange.body);
        let is_read = exchange.has(Seen::BODY_READ)
            || exchange.has(Seen::BODY_REPLACED)
            || exchange.reads_unvalidated_body.get().is_some()
            || root.members.iter().any(|it| it.is_needed.get());
        // Core puts a query's type first on routes that take no body.
        let declared =
            exchange.declared.get().body.filter(|_| is_read || route.origin != Origin::Core);
        // No list passes for an object, whatever the type says.
        let is_iterated = root.listing.get() == Listing::Iterated && root.members.is_empty();
        let is_object = |ty| matches!(self.ev.plain(ty), Value::Object(_));
        let declared = declared.filter(|(ty, _)| !(is_iterated && is_object(*ty)));
        root.declared.set(root.declared.get().filter(|_| declared.is_some() || !is_iterated));
        let read_at = root.at.get();
        let (value, evidence, at) = match (reads.parsed(root), declared) {
            (Some(parsed), Some((declared, _))) if !self.ev.force(declared).is(parsed) => {
                (parsed, Evidence::Inferred, read_at)
            }
            (_, Some((declared, at))) => (declared, Evidence::Declared, at),
            (Some(parsed), None) => (parsed, Evidence::Inferred, read_at),
            (None, None) => (Value::UNKNOWN, Evidence::Unknown, read_at),
        };
        let is_as_sent = reads.parsed(root).is_some() && root.filled.is_empty();
        let mut content =
            self.promised(Role::Request, at, |it| it.as_sent(is_as_sent, |it| it.in_place(value)));
        if let Kind::Object(shape) = &mut content.kind {
            let supplied = &self.demands.supplied;
            shape
                .properties
                .iter_mut()
                .for_each(|it| it.required &= !supplied.contains(&&*it.name));
        }
        if reads.parsed(root).is_none() {
            allow_other_keys(&mut content);
        }
        let is_filling = |(it, phase): (&Escape, Phase)| {
            phase == Phase::Middleware && it.reach.contains(Reach::FIELDS)
        };
        let may_be_filled = reads.parsed(root).is_some() && exchange.escapes.iter().any(is_filling);
        if (may_be_filled || root.may_go_unparsed.get())
            && let Some(mut flat) = shapes::flat(&content, &self.describer.components)
        {
            flat.loosen();
            flat.add_missing(self.inferred(Role::Request, read_at, |it| reads.fields(it, root)));
            content = Schema::object(flat.fields.into_values().collect());
        }
        if root
            .members
            .iter()
            .any(|it| it.is_needed.get() || it.is_enum.get() || it.ty(self.ev).is_none())
        {
            self.refine(&mut content, root);
        }
        if !content.is_open() {
            self.add_unnamed(&mut content, exchange);
            let content = self.inferred(Role::Request, at, |it| reads.or_list(it, root, content));
            return Some(Known { content, evidence, places: vec![at] });
        }
        let content =
            self.inferred(Role::Request, read_at, |describer| reads.schema(describer, root));
        let evidence = if content.is_open() { Evidence::Unknown } else { Evidence::Inferred };
        (is_read || declared.is_some()).then_some(Known {
            content,
            evidence,
            places: vec![read_at],
        })
    }
}
