//! Supabase's client: rows by its generated `Database` type and the text of `select`.

use better_any::tid;

use super::query::{Builder, Query, Role, Step};
use super::row::{literal, props_of, row, rows};
use super::selection::anything;
use crate::api::words::is_among;
use crate::typescript::{
    Access, Evaluator, Library, Loc, Native, Prop, Props, Reach, Space, Value,
};

const FILTERS: &str = "abortSignal containedBy contains eq filter gt gte ilike in is like limit lt lte match neq not \
    or order overlaps overrideTypes range returns textSearch";
const SHAPES: &str = "from select insert upsert update delete single maybeSingle throwOnError";

/// The methods of `auth` that need no session, beside those that sign in.
const FOR_STRANGERS: &str = "exchangeCodeForSession resend resetPasswordForEmail signUp verifyOtp";

pub struct Supabase;

impl<'a> Library<'a> for Supabase {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let package =
            ["@supabase/supabase-js", "@supabase/ssr"].into_iter().find(|it| *it == specifier)?;
        let client = move |ev: &Evaluator<'a>, database, schema, auth| {
            let schema = ev.field(database, schema).unwrap_or(Value::UNKNOWN);
            ev.native(Client { schema, auth, rest: ev.unread_package(package, "", at) })
        };
        match (name, space) {
            ("createClient" | "createServerClient", Space::Value) => {
                Some(ev.function(move |ev, call| {
                    let schema = ev
                        .field(call.arg(2), "db")
                        .map_or(Some("public"), |it| ev.text_field(it, "schema"));
                    let reads_cookies = Value::Bool(name == "createServerClient");
                    let auth =
                        ev.provided("oas-extract/supabase-auth", "authOf", space, at).map(|it| {
                            ev.apply(it, &[call.arg(0), call.arg(2), reads_cookies], call.at)
                        });
                    // It may be given the request's token. A server client only keeps its cookies.
                    if name == "createClient" {
                        ev.call_unknown(ev.unread_package(package, "", at), call);
                    }
                    client(
                        ev,
                        call.type_args.first().copied().unwrap_or(Value::UNKNOWN),
                        schema.unwrap_or_default(),
                        auth,
                    )
                }))
            }
            ("SupabaseClient", Space::Type) => {
                Some(ev.generic_type(move |ev, [database, _]| client(ev, database, "public", None)))
            }
            _ => None,
        }
    }
}

struct Client<'a> {
    /// Such as `Database["public"]`.
    schema: Value<'a>,
    /// One that is known only by its type may find its session anywhere.
    auth: Option<Value<'a>>,
    /// Its storage, functions and the like.
    rest: Value<'a>,
}
tid!(Client<'a>);

impl<'a> Native<'a> for Client<'a> {
    fn member(&'a self, ev: &Evaluator<'a>, name: &'a str, at: Loc<'a>) -> Option<Value<'a>> {
        if let ("auth", Some(auth)) = (name, self.auth) {
            let unread = move |ev: &Evaluator<'a>, name: &str| {
                if !name.starts_with("signIn") && !is_among(FOR_STRANGERS, name) {
                    self.send_session(ev, at);
                }
                self.rest
            };
            return Some(
                ev.namespace(move |ev, it| ev.field(auth, it).or_else(|| Some(unread(ev, it)))),
            );
        }
        self.send_session(ev, at);
        Some(match name {
            "from" => ev.function(move |ev, call| Query::start(ev, self, name, call)),
            _ => self.rest,
        })
    }
}

impl<'a> Client<'a> {
    /// Supabase's own rules decide what a caller without a session gets.
    fn send_session(&self, ev: &Evaluator<'a>, at: Loc<'a>) {
        if let Some(read) = self.auth.and_then(|it| ev.field(it, "~session")) {
            ev.apply(read, &[], at);
            ev.escape(self.rest, &[], Reach::ABSENT, at);
        }
    }
}

/// The entries of a list, apart from those within brackets.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_end = move |it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        it == ',' && depth == 0
    };
    list.split(is_end).map(str::trim).filter(|it| !it.is_empty())
}

impl<'a> Client<'a> {
    fn part(&self, ev: &Evaluator<'a>, table: &str, part: &str) -> Option<Value<'a>> {
        let table = ["Tables", "Views"]
            .iter()
            .find_map(|it| ev.field(ev.field(self.schema, it)?, table))?;
        ev.field(table, part)
    }

    /// The foreign keys of one table that lead to another.
    fn keys(&self, ev: &Evaluator<'a>, from: &str, to: &str) -> Vec<Value<'a>> {
        let all = self.part(ev, from, "Relationships").map_or(&[][..], |it| ev.iterate(it));
        all.iter()
            .map(|it| it.value)
            .filter(|it| ev.text_field(*it, "referencedRelation") == Some(to))
            .collect()
    }

    fn embedded(&self, ev: &Evaluator<'a>, table: &str, other: &str, list: &'a str) -> Value<'a> {
        let one = || ev.nested(|| self.row(ev, other, list));
        let is_single =
            |key: &Value<'a>| ev.field(*key, "isOneToOne").and_then(|it| ev.force(it).constant());
        match (&self.keys(ev, table, other)[..], &self.keys(ev, other, table)[..]) {
            ([_, ..], []) => ev.or_null(one()),
            ([], [key]) if matches!(is_single(key), Some(Value::Bool(false))) => rows(ev, one()),
            _ if self.part(ev, other, "Row").is_none() => anything(ev),
            _ => ev.union([rows(ev, one()), one(), Value::Null]),
        }
    }

    fn row(&self, ev: &Evaluator<'a>, table: &str, list: &'a str) -> Value<'a> {
        let (columns, mut props) = (self.part(ev, table, "Row"), Props::default());
        let is_name = |it: &str| it.chars().all(|it| it.is_alphanumeric() || it == '_');
        for entry in split(list) {
            let (head, inner) = entry
                .split_once('(')
                .map_or((entry, None), |(head, rest)| (head, rest.strip_suffix(')')));
            let (alias, name) = head
                .split_once(':')
                .filter(|it| !it.1.starts_with(':'))
                .map_or((None, head), |it| (Some(it.0.trim()), it.1));
            let name = name.split('!').next().unwrap_or(name).trim();
            let value = match (columns, inner) {
                (Some(all), _) if entry == "*" && !props_of(ev, all).is_empty() => {
                    props_of(ev, all).iter().for_each(|it| props.set(*it));
                    continue;
                }
                // A cast, a path into JSON, an aggregate, a spread or a filter.
                _ if !is_name(name)
                    || name == "count"
                    || inner.is_some_and(|it| it.trim().is_empty()) =>
                {
                    props.add_rest(ev, Value::UNKNOWN);
                    continue;
                }
                (_, Some(inner)) => self.embedded(ev, table, name, inner),
                _ => columns.and_then(|it| ev.field(it, name)).unwrap_or_else(|| anything(ev)),
            };
            props.set(Prop::new(alias.unwrap_or(name), value));
        }
        ev.cell(props.finish(ev))
    }

    fn data(&self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Value<'a> {
        let step = |name| steps.iter().rfind(|it| it.name == name).map(|it| it.call);
        let Some(select) = step("select").filter(|it| !ev.is_set(it.arg(1), "head")) else {
            return Value::Null;
        };
        let list = if select.args.is_empty() { Some("*") } else { ev.text(select.arg(0)) };
        let table = ev.text(steps[0].call.arg(0)).unwrap_or_default();
        // Without the generated types, one that the project gives says more than names alone.
        let one = list
            .filter(|it| *it != "*" || !self.schema.is_open())
            .map_or(Value::PRESENT, |it| self.row(ev, table, it));
        match (step("single"), step("maybeSingle")) {
            (Some(_), _) => one,
            (_, Some(_)) => ev.or_null(one),
            _ => rows(ev, one),
        }
    }
}

impl<'a> Builder<'a> for Client<'a> {
    fn role(&'a self, name: &str) -> Option<Role> {
        Role::among(name, [FILTERS, SHAPES, ""])
    }

    fn result(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Option<Value<'a>> {
        let outcome = |data, error| {
            let count = ev.or_null(Value::Number);
            literal(
                ev,
                &[
                    ("data", data),
                    ("error", error),
                    ("count", count),
                    ("status", Value::Number),
                    ("statusText", Value::String),
                ],
            )
        };
        let success = outcome(self.data(ev, steps), Value::Null);
        let failure = outcome(
            Value::Null,
            row(ev, [Prop::new("message", Value::String), Prop::optional("code", Value::String)]),
        );
        Some(if steps.iter().any(|it| it.name == "throwOnError") {
            success
        } else {
            ev.union([success, failure])
        })
    }

    fn access(&'a self, ev: &Evaluator<'a>, steps: &[Step<'a>]) -> Access<'a> {
        let verb = steps
            .iter()
            .map(|it| it.name)
            .find(|it| matches!(*it, "insert" | "upsert" | "update" | "delete"));
        Access { verb, entity: ev.text(steps[0].call.arg(0)) }
    }
}
