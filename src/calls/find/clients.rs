//! The HTTP clients that calls are made with. Each has a stand-in in `clients`, and no other package is
//! read.

use std::path::{Path, PathBuf};

use better_any::tid;

use super::interceptors::{self, Change};
use super::text::{self, Encoded};
use super::trace::Trace;
use super::{package_of, request};
use crate::project::Project;
use crate::typescript::{
    Call, Evaluator, Library, Loc, Native, PackageFolder, Packages, Reading, Space, Value,
    stand_in_path, stand_in_specifier,
};

const GLOBALS: &str = "oas-extract/globals";
const SDK: &str = "@medusajs/js-sdk";
const STAND_INS: [(&[&str], &str); 8] = [
    (&[GLOBALS], include_str!("clients/globals.ts")),
    (&[SDK], include_str!("clients/medusa.ts")),
    (&["@tanstack/react-query", "react-query"], include_str!("clients/react-query.ts")),
    (&["axios"], include_str!("clients/axios.ts")),
    (&["ky"], include_str!("clients/ky.ts")),
    (&["ofetch"], include_str!("clients/ofetch.ts")),
    (&["react"], include_str!("clients/react.ts")),
    (&["swr", "swr/immutable"], include_str!("clients/swr.ts")),
];

fn stand_in(specifier: &str) -> Option<&'static str> {
    STAND_INS.iter().find(|(names, _)| names.contains(&specifier)).map(|(_, text)| *text)
}

pub struct Workspace<'p>(pub &'p Project);

impl Packages for Workspace<'_> {
    fn locate(&self, package: &str) -> Option<PackageFolder> {
        Some(PackageFolder { path: self.0.workspaces.get(package)?.clone(), is_workspace: true })
    }

    fn fetch(&self, _: &Path, _: &str, _: bool) -> Option<PathBuf> {
        None
    }

    fn built_in(&self, path: &str) -> Option<&'static str> {
        stand_in(stand_in_specifier(path)?)
    }

    fn reading(&self, _: &str, _: &Path) -> Reading {
        Reading::Types { gets_request: false }
    }

    fn is_tsc_output(&self, _: &str) -> bool {
        false
    }
}

pub struct Clients<'a>(pub &'a Trace<'a>);

fn exported<'a>(ev: &Evaluator<'a>, specifier: &str, name: &'a str) -> Option<Value<'a>> {
    stand_in(specifier)?;
    ev.export(ev.module(&stand_in_path(specifier)), name)
}

impl<'a> Library<'a> for Clients<'a> {
    fn export(
        &'a self,
        ev: &Evaluator<'a>,
        specifier: &str,
        name: &'a str,
        space: Space,
        at: Loc<'a>,
    ) -> Option<Value<'a>> {
        let is_value = space == Space::Value;
        match specifier {
            "oas-extract" if is_value => primitive(ev, self.0, name),
            "node-fetch" | "cross-fetch" if is_value => exported(ev, GLOBALS, "fetch"),
            _ if is_value && let Some(value) = exported(ev, specifier, name) => Some(value),
            _ if ev.sources.is_own(at.source.folder(), specifier) => None,
            _ if !is_value => Some(Value::Any),
            // Plugins publish subclasses of the SDK. Only their `client.fetch` is taken for its.
            _ if specifier.contains("medusa") && specifier.contains("sdk") => {
                Some(ev.function(|ev, call| match exported(ev, SDK, "default") {
                    Some(sdk) if ev.field(call.arg(0), "baseUrl").is_some() => ev.call(sdk, call),
                    _ => ev.call_unknown(Value::UNKNOWN, call),
                }))
            }
            _ => by_usual_alias(ev, specifier, name, at)
                .or_else(|| Some(ev.unread_package(ev.alloc_str(specifier), "", at))),
        }
    }

    /// A client that comes from a parameter, a context or a variable is known by the path that it gets.
    fn invoke_on_setting(
        &'a self,
        ev: &Evaluator<'a>,
        method: &'a str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let is_call = matches!(method, "fetch" | "get" | "post" | "put" | "patch" | "delete")
            && !call.args.iter().any(|it| it.is_function())
            && text::holds_path(ev, call.arg(0))
            && text::choices(ev, call.arg(0)).iter().all(|it| it.starts_with('/'));
        let send = is_call.then(|| exported(ev, GLOBALS, "sendByAnyClient"))??;
        Some(ev.apply(send, &[Value::Str(method), call.arg(0), call.arg(1)], call.at))
    }

    fn global(&'a self, ev: &Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        Some(match name {
            "process" | "import.meta" => ev.namespace(|ev, name| {
                let variable =
                    |ev: &_, name| Some(Evaluator::or_undefined(ev, text::setting(ev, name)));
                (name == "env").then(|| ev.namespace(variable))
            }),
            "JSON" => ev.namespace(|ev, name| {
                (name == "stringify").then(|| {
                    ev.function(|ev, call| match call.args {
                        [value] => ev.native(Encoded(ev.deep_copy(*value))),
                        _ => Value::String,
                    })
                })
            }),
            "fetch" | "URL" | "URLSearchParams" | "window" | "location" | "encodeURI" => {
                exported(ev, GLOBALS, ev.alloc_str(name))?
            }
            "$fetch" => exported(ev, "ofetch", "ofetch")?,
            _ => return None,
        })
    }
}

/// A bundler's configuration, which is not read, often lets `@/` stand for `src/`.
fn by_usual_alias<'a>(
    ev: &Evaluator<'a>,
    specifier: &str,
    name: &'a str,
    at: Loc<'a>,
) -> Option<Value<'a>> {
    let below = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/"))?;
    let folder = package_of(at.source.path.as_ref());
    let file = ev.find_file(folder, ev.alloc_str(&format!("./src/{below}")))?;
    ev.export(ev.module(file), name)
}

/// `clients/oas-extract.d.ts` says what each means.
fn primitive<'a>(ev: &Evaluator<'a>, trace: &'a Trace<'a>, name: &str) -> Option<Value<'a>> {
    Some(match name {
        "send" => ev.function(move |ev, call| trace.send(ev, call.arg(0))),
        "newClient" => ev.function(move |ev, _| trace.new_client(ev)),
        "queryText" => ev.function(|ev, call| request::query_text(ev, call.arg(0))),
        "setting" => ev.function(|ev, call| text::setting(ev, ev.text(call.arg(0)).unwrap_or(""))),
        "settled" => ev.function(|ev, call| ev.or_undefined(ev.awaited(call.arg(0)))),
        "unknown" => Value::UNKNOWN,
        "present" => Value::PRESENT,
        "defaultsOf" => ev.function(move |ev, call| {
            ev.native(Defaults(trace, ev.text(call.arg(0)).unwrap_or_default()))
        }),
        "intercepts" => ev.function(move |ev, call| {
            let (change, names) = match ev.text(call.arg(1)) {
                Some("request") => (Change::Request, &["url", "baseURL", "params", "data"][..]),
                _ => (Change::Reply, &["data"][..]),
            };
            if !interceptors::keeps(ev, call.arg(2), names, call.at) {
                trace.doubt(ev.text(call.arg(0)).unwrap_or_default(), change);
            }
            Value::Number
        }),
        _ => return None,
    })
}

/// `axios.defaults`, with the name of its client.
struct Defaults<'a>(&'a Trace<'a>, &'a str);
tid!(Defaults<'a>);

impl<'a> Native<'a> for Defaults<'a> {
    fn set_member(&'a self, _: &Evaluator<'a>, name: &'a str, _: Value<'a>) {
        let change = match name {
            "baseURL" => Change::Base,
            "params" | "transformRequest" | "adapter" => Change::Request,
            "transformResponse" => Change::Reply,
            _ => return,
        };
        self.0.doubt(self.1, change);
    }
}
