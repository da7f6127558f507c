//! The members of `req`.

use super::{Framework, Phase, Thing};
use crate::typescript::{Call, Evaluator, Loc, Object, Prop, Value};

impl<'a> Framework<'a> {
    pub(super) fn request_member(
        &'a self,
        ev: &Evaluator<'a>,
        name: &'a str,
        at: Loc<'a>,
    ) -> Value<'a> {
        let state = self.with(|it| {
            let assigned =
                it.assigned.iter().rfind(|prop| prop.name == name).map(|prop| prop.value);
            (assigned, it.phase, it.roots, it.path, it.method, it.params, it.has_login)
        });
        let Some((
            assigned,
            phase,
            [body, query, headers],
            (path, mounted),
            method,
            params,
            has_login,
        )) = state
        else {
            return Value::UNKNOWN;
        };
        if phase != Phase::Middleware && matches!(name, "body" | "validatedBody") {
            self.with(|exchange| match (name, assigned) {
                ("body", _) => exchange.reads_body = true,
                (_, None) => {
                    exchange.reads_unfilled_body = exchange.reads_unfilled_body.or(Some(at))
                }
                _ => {}
            });
        }
        if let Some(value) = assigned {
            return value;
        }
        // Middlewares choose by the path. In a handler it would turn a parameter into a constant.
        let located =
            |text| if phase == Phase::Middleware { Value::Str(text) } else { Value::String };
        match name {
            "body" | "validatedBody" => self.read_input(body, at),
            "query" | "validatedQuery" => self.read_input(query, at),
            "headers" => self.read_input(headers, at),
            "params" => params,
            "scope" => self.wrap(Thing::Container),
            "method" => Value::Str(method.name()),
            "originalUrl" => located(path),
            "baseUrl" => located(&path[..mounted]),
            "path" | "url" => located(if mounted < path.len() { &path[mounted..] } else { "/" }),
            "protocol" | "hostname" => Value::String,
            "ip" | "requestId" | "locale" => ev.or_undefined(Value::String),
            "auth_context" if has_login => login(ev),
            "auth_context" => ev.or_undefined(login(ev)),
            "publishable_key_context" => ev.object(&[
                Prop::new("key", Value::String),
                Prop::new("sales_channel_ids", ev.array_of(Value::String)),
            ]),
            "file" => ev.or_undefined(uploaded_file(ev)),
            "files" => ev.union([ev.array_of(uploaded_file(ev)), Value::UNKNOWN]),
            _ => Value::UNKNOWN,
        }
    }

    pub(super) fn set_request_member(
        &'a self,
        ev: &Evaluator<'a>,
        name: &'a str,
        value: Value<'a>,
    ) {
        let Some([body, query, _]) = self.with(|exchange| exchange.roots) else { return };
        match (name, ev.force(value)) {
            ("body" | "query", Value::Object(object @ Object { exact: true, .. })) => {
                let root = if name == "body" { body } else { query };
                object.props.iter().for_each(|prop| self.fill_input(root, prop.name));
            }
            // As with `JSON.parse(req.body.data)`. A sanitiser takes the whole body, and reads no field.
            ("body", Value::Unknown(_)) if !self.input(body).members.is_empty() => {
                self.with(|exchange| exchange.is_body_replaced = true);
            }
            _ => {}
        }
        if matches!(name, "validatedBody" | "validatedQuery") {
            let value = ev.frozen(value);
            self.with(|exchange| exchange.assigned.push(Prop::new(name, value)));
        }
    }

    /// `req.get("name")`.
    pub(super) fn header(&'a self, ev: &Evaluator<'a>, call: &Call<'a>) -> Value<'a> {
        match (self.with(|exchange| exchange.roots), ev.text(call.arg(0))) {
            (Some([.., headers]), Some(name)) => self.input_member(ev, headers, name, call.at),
            _ => ev.or_undefined(Value::String),
        }
    }
}

fn login<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    let [actor, kind, identity] =
        ["actor_id", "actor_type", "auth_identity_id"].map(|name| Prop::new(name, Value::String));
    ev.object(&[actor, kind, identity, Prop::new("app_metadata", ev.record(Value::UNKNOWN))])
}

fn uploaded_file<'a>(ev: &Evaluator<'a>) -> Value<'a> {
    let [field, name, kind] =
        ["fieldname", "originalname", "mimetype"].map(|name| Prop::new(name, Value::String));
    ev.object(&[
        field,
        name,
        kind,
        Prop::new("size", Value::Number),
        Prop::new("buffer", Value::Bytes),
    ])
}
