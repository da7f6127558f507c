//! Prisma's client, from the project's `schema.prisma`. What `prisma generate` wrote is not read.

mod client;
mod discover;
mod errors;
mod rows;
mod schema;
mod settings;
mod syntax;

use std::path::Path;

use oxc_resolver::PathUtil;

use self::client::Client;
use self::discover::{Fault, Schemas, default_of};
use self::rows::Rows;
use self::schema::{Decimal, Schema};
use super::selection::anything;
use crate::typescript::{Evaluator, Library, Loc, Prop, Props, Space, Value};

/// With a schema's path behind it, this stands for the client that is generated from it.
const GENERATED: &str = "@prisma/client#";

#[derive(Default)]
pub struct Prisma<'a> {
    schemas: Schemas<'a>,
}

impl<'a> Prisma<'a> {
    /// Those of the schemas that were looked for.
    pub fn faults(&self) -> Vec<Fault<'a>> {
        self.schemas.faults()
    }
}

impl<'a> Library<'a> for Prisma<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let schema = match specifier {
            "@prisma/client" | "@prisma/client/edge" | "@prisma/client/wasm" | ".prisma/client" => {
                default_of(self.schemas.near(ev, at.source.folder()))?
            }
            _ if name == errors::CLASS && specifier.starts_with("@prisma/client/runtime") => {
                return helper(ev, name);
            }
            "prisma/config" | "@prisma/config" if name == "defineConfig" => {
                return Some(ev.function(|_, call| call.arg(0)));
            }
            // These change where a query runs, and not what it gives.
            "@prisma/extension-accelerate"
            | "@prisma/extension-optimize"
            | "@prisma/extension-read-replicas" => {
                let extension = |ev: &Evaluator<'a>, _: &_| Props::literal().finish(ev);
                return (space == Space::Value).then(|| ev.function(extension));
            }
            _ => {
                let path = specifier.strip_prefix(GENERATED)?;
                self.schemas.all().iter().find(|it| it.path == path)?.schema
            }
        };
        export(ev, schema, name, space)
    }

    fn generated(
        &'a self,
        ev: &Evaluator<'a>,
        folder: &'a Path,
        specifier: &str,
    ) -> Option<&'a str> {
        let all = self.schemas.are_expected(ev, folder).then(|| self.schemas.near(ev, folder))?;
        let (found, _) =
            all.iter().filter_map(|it| Some((it, it.output?))).find(|(it, output)| {
                // A client may be written to a folder of the project's own code.
                !Path::new(it.path).starts_with(output)
                    && ev
                        .sources
                        .meanings(folder, specifier)
                        .iter()
                        .any(|it| it.normalize().starts_with(output))
            })?;
        Some(ev.alloc_str(&[GENERATED, found.path].concat()))
    }
}

fn export<'a>(
    ev: &Evaluator<'a>,
    schema: &'a Schema<'a>,
    name: &'a str,
    space: Space,
) -> Option<Value<'a>> {
    let is_value = space == Space::Value;
    // The last name of a path through a namespace is a type's.
    let inner = if is_value { space } else { Space::Type };
    Some(match name {
        "PrismaClient" if is_value => {
            ev.function(move |ev, call| ev.native(Client::new(ev, schema, call.arg(0))))
        }
        "PrismaClient" => client_type(ev, schema),
        "Prisma" if is_value => ev.namespace(helper),
        "Prisma" => ev.namespace(move |ev, name| Some(helper_type(ev, schema, name))),
        "$Enums" | "default" => ev.namespace(move |ev, name| export(ev, schema, name, inner)),
        _ if is_value => {
            let mut props = Props::literal();
            schema.members(name)?.iter().for_each(|it| props.set(Prop::new(it, Value::Str(it))));
            props.finish(ev)
        }
        _ => {
            let model = schema.model(name).or_else(|| schema.model(name.strip_suffix("Model")?));
            schema.enum_type(ev, name).or_else(|| Some(schema.row(ev, model?)))?
        }
    })
}

fn client_type<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> Value<'a> {
    ev.generic_type(move |ev, _| ev.native(Client::new(ev, schema, Value::Undefined)))
}

/// A value in the namespace `Prisma`.
fn helper<'a>(ev: &Evaluator<'a>, name: &'a str) -> Option<Value<'a>> {
    Some(match name {
        "validator" => ev.function(|ev, call| match call.args {
            [] => ev.function(|_, call| call.arg(0)),
            _ => Value::UNKNOWN,
        }),
        "defineExtension" | "getExtensionContext" => ev.function(|_, call| call.arg(0)),
        "Decimal" => ev.function(|_, _| Value::Native(&Decimal)),
        errors::CLASS => Value::Native(&errors::KnownError("")),
        "sql" | "raw" | "join" => ev.function(|_, _| Value::PRESENT),
        _ => return None,
    })
}

/// A type in the namespace `Prisma`. Those of arguments say nothing that their values do not.
fn helper_type<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>, name: &str) -> Value<'a> {
    match name {
        "TransactionClient" => client_type(ev, schema),
        "PrismaPromise" => ev.generic_type(|ev, [result, _]| ev.promise(result)),
        "Decimal" => ev.generic_type(|_, _| Value::Native(&Decimal)),
        "JsonValue" => anything(ev),
        _ if let Some(model) = name.strip_suffix("GetPayload").and_then(|it| schema.model(it)) => {
            ev.generic_type(move |ev, [options, _]| Rows::of_type(schema).row(ev, model, options))
        }
        _ => Value::Any,
    }
}
