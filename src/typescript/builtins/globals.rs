//! Global names, and Node's own modules.

use crate::api::words::is_among;
use crate::typescript::eval::{Call, Evaluator, Props, Reach, agreed, decided};
use crate::typescript::files::Loc;
use crate::typescript::native::{Observation, Stranger};
use crate::typescript::syntax::{GLOBAL_OBJECT, Loading, Regex};
use crate::typescript::value::*;

const GLOBALS: &[&str] = &[
    "Array",
    "BigInt",
    "Blob",
    "Boolean",
    "Buffer",
    "File",
    "Proxy",
    "Reflect",
    "TextDecoder",
    "Date",
    "Error",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "RangeError",
    "RegExp",
    "Set",
    "String",
    "TypeError",
    "URL",
    "URLSearchParams",
    "atob",
    "btoa",
    "console",
    "crypto",
    "decodeURIComponent",
    "encodeURI",
    "encodeURIComponent",
    "fetch",
    "import",
    "isFinite",
    "isNaN",
    "parseFloat",
    "parseInt",
    "process",
    "require",
    "structuredClone",
];
/// They give what we do not work out, but check no request.
const OTHER_GLOBALS: &str = "AbortController AbortSignal ArrayBuffer DataView FormData Intl \
    ReadableStream Symbol TextEncoder TransformStream Uint8Array WeakMap WeakRef WeakSet \
    clearInterval clearTimeout decodeURI performance queueMicrotask setImmediate setInterval setTimeout";
/// Those of the classes that schemas use as types, where code asks for a `type` or the like.
const STATICS: &[&str] = &[
    "UTC",
    "from",
    "fromCharCode",
    "fromCodePoint",
    "isArray",
    "isFinite",
    "isInteger",
    "isNaN",
    "isSafeInteger",
    "now",
    "of",
    "parse",
    "parseFloat",
    "parseInt",
    "prototype",
    "raw",
];
const NODE_MODULES: &[&str] = &["crypto", "fs", "path"];

impl<'a> Evaluator<'a> {
    pub(in crate::typescript) fn global(&self, name: &'a str, at: Loc<'a>) -> Value<'a> {
        match name {
            _ if let Some(own) = self.libraries.iter().find_map(|it| it.global(self, name)) => own,
            "__dirname" => at.source.folder().to_str().map_or(Value::String, Value::Str),
            "__filename" => Value::Str(at.source.path),
            "import.meta" => self.import_meta(at),
            "global" | "globalThis" | GLOBAL_OBJECT => self.global_object(),
            "NaN" => Value::Num(f64::NAN),
            "Infinity" => self.infinity(),
            _ if GLOBALS.contains(&name) => Value::Global(name),
            _ if is_among(OTHER_GLOBALS, name) => {
                let cause = self.alloc_str(&format!("what `{name}` gives is not worked out"));
                let gap = Gap::new(cause, "Give the value a type.", Some(at));
                let unknown =
                    Value::Unknown(Some(self.alloc(Gap { kind: GapKind::Runtime, ..gap })));
                if name == "Symbol" { self.symbol_function(unknown) } else { unknown }
            }
            _ => self.gap(
                &format!("`{name}` is not declared here"),
                "Import it, or give the value a type.",
                at,
            ),
        }
    }

    pub(in crate::typescript) fn node_export(
        &self,
        specifier: &str,
        name: &'a str,
    ) -> Option<Value<'a>> {
        match (specifier.trim_start_matches("node:"), name) {
            ("url", "fileURLToPath" | "pathToFileURL") => {
                return Some(self.global_member("url", name));
            }
            ("glob" | "fast-glob" | "globby" | "tinyglobby", _) if self.is_starting() => {
                return Some(self.global_member("fs", "glob"));
            }
            ("fs/promises", _) => return self.node_export("fs", name),
            _ => {}
        }
        let module =
            NODE_MODULES.iter().find(|module| **module == specifier.trim_start_matches("node:"))?;
        Some(if name == "default" {
            Value::Global(module)
        } else {
            self.global_member(module, name)
        })
    }

    pub(super) fn global_member(&self, object: &'a str, name: &str) -> Value<'a> {
        match (object, name) {
            ("process", "env") => self.environment(),
            ("Number", "MAX_SAFE_INTEGER") => Value::Num(9_007_199_254_740_991.0),
            ("Number", "POSITIVE_INFINITY" | "NEGATIVE_INFINITY") => self.infinity(),
            ("Math" | "Number", _) if name.starts_with(char::is_uppercase) => Value::Number,
            ("process", "version" | "platform" | "arch") => Value::String,
            ("console", _) => Value::Global(object),
            ("String" | "Number" | "Boolean" | "Date" | "Array", _) if !STATICS.contains(&name) => {
                Value::UNKNOWN
            }
            _ => Value::Global(self.alloc_joined(&[object, ".", name])),
        }
    }

    pub(in crate::typescript) fn call_global(&self, name: &'a str, call: &Call<'a>) -> Value<'a> {
        let first = call.arg(0);

        match name.split_once('.').unwrap_or((name, "")) {
            ("console", _) => Value::Undefined,
            ("Object", function) => self.object_function(function, call),
            ("Promise", "") => self.new_promise(call),
            ("Promise", function) => self.promise(self.promise_function(function, call)),
            ("path", function)
                if let Some(known) =
                    self.path_function(function.trim_start_matches("posix."), call) =>
            {
                known
            }
            ("fs", function) if let Some(known) = self.fs_function(function, call) => known,
            ("require", "") => self.computed_module(call, Loading::Whole),
            ("import", "") => self.computed_module(call, Loading::Later),
            ("process", "cwd") => Value::Str(self.working_folder),
            ("require", "resolve") | ("url", "pathToFileURL") => first,
            ("url", "fileURLToPath") => self.concatenate(&[first]),
            ("Number", "") if matches!(first, Value::Num(_)) => first,
            ("Number", "" | "parseInt" | "parseFloat") | ("parseInt" | "parseFloat", _) => {
                self.observe(first, Observation::UsedAs(Value::Number));
                match first {
                    Value::Undefined if self.is_missing(first) => Value::Num(f64::NAN),
                    _ => self.number_from(&[first]),
                }
            }
            ("Number", "isNaN" | "isFinite" | "isInteger" | "isSafeInteger")
            | ("isNaN" | "isFinite", _)
                if matches!(first, Value::Num(it) if it.is_nan()) =>
            {
                Value::Bool(name.ends_with("NaN"))
            }
            ("Number", "isFinite" | "isInteger" | "isSafeInteger") if first.is_nullish() => {
                Value::Bool(false)
            }
            ("String", "") if first.is(Value::Undefined) && self.is_missing(first) => {
                Value::Str("undefined")
            }
            ("String", "") => self.concatenate(&[first]),
            ("Boolean", "") => decided(self.truth(first)),
            ("Math", function) => self.math_function(function, call),
            ("Date", "now" | "parse" | "UTC")
            | ("Buffer", "byteLength")
            | ("process", "uptime") => Value::Number,
            ("Number" | "isNaN" | "isFinite", _)
            | ("Buffer", "isBuffer")
            | ("fs", "existsSync") => Value::Boolean,
            ("Date", "") if call.is_new => self.new_date(call),
            ("Array", "isArray") if self.is_stranger(first, Stranger::Type) => Value::Bool(false),
            ("Array", "isArray") => {
                let is_list = |case| match self.plain(case) {
                    Value::List(_) => Some(true),
                    Value::Native(_) => Some(false),
                    other => (!other.is_open()).then_some(false),
                };
                // A query's value is a list where its key is repeated.
                let cases = self.cases(first);
                decided(agreed(
                    cases.into_iter().map(|case| is_list(case).filter(|_| !case.is_tracked())),
                ))
            }
            ("Array", "from") => self.array_from(call),
            ("Array", "prototype.slice.call") if let [list, args @ ..] = call.args => {
                self.invoke(*list, "slice", &Call::new(args, call.at))
            }
            ("Array", "") => self.cell(self.array_of(Value::UNKNOWN)),
            ("Map" | "Set", "") => self.collection(self.iterate(first), name == "Map"),
            ("RegExp", "") => match (
                self.text(first),
                call.args.get(1).map_or(Some(""), |flags| self.text(*flags)),
            ) {
                (Some(source), Some(flags)) => Value::Regex(self.alloc(Regex { source, flags })),
                _ => Value::UNKNOWN,
            },
            ("Error" | "TypeError" | "RangeError", "") => Value::Error,
            ("structuredClone", _) => match self.force(first) {
                content @ (Value::Object(_) | Value::List(_)) => self.cell(content),
                _ => first,
            },
            ("JSON", "parse")
                if let Some(data) = self
                    .stream_in(first)
                    .unwrap_or(first)
                    .as_tracked()
                    .and_then(|it| it.as_json(self, call.at)) =>
            {
                data
            }
            ("JSON", "parse") if !first.is(Value::Null) && self.fails_on(first, call.at) => {
                Value::Never
            }
            ("JSON", "parse") => {
                self.observe(first, Observation::UsedAs(Value::String));
                Value::UNKNOWN
            }
            ("crypto", "timingSafeEqual") => {
                self.context().into_iter().for_each(|it| self.observe(it, Observation::Verified));
                Value::Boolean
            }
            ("Buffer", "from" | "concat") | ("TextDecoder", "decode")
                if let Some(stream) = self.stream_in(first) =>
            {
                stream
            }
            ("TextDecoder", "") => Value::Global("TextDecoder"),
            ("TextDecoder", "decode") => Value::String,
            ("File" | "Blob", "") => Value::Bytes,
            ("Reflect", "set" | "defineProperty") if first.is_opaque() => {
                self.may_set_members(first, call.at);
                Value::Boolean
            }
            ("Reflect", "deleteProperty") => {
                self.changed(first, &|object| Props::without(object, self.key_text(call.arg(1))));
                Value::Boolean
            }
            ("Reflect", function) if let Some(known) = self.metadata_function(function, call) => {
                known
            }
            ("Reflect", "get") => self.index(first, call.arg(1), false, call.at),
            ("Proxy", "") => self.new_proxy(first, call.arg(1), call.at),
            ("Buffer", "from") if self.fails_on(first, call.at) => Value::Never,
            ("Buffer", _) | ("fs", "createReadStream") => Value::Bytes,
            ("crypto", "randomBytes") if !call.arg(1).is_function() => Value::Bytes,
            ("fetch", "") => {
                self.note_unread(name, call);
                self.escape(Value::UNKNOWN, call.args, Reach::empty(), call.at);
                self.promise(self.prelude_type("FetchResponse"))
            }
            ("URL", "") => self.new_url(call),
            ("crypto", "createHash" | "createHmac") => self.prelude_type("Hash"),
            ("crypto", "createCipheriv" | "createDecipheriv" | "createSign" | "createVerify") => {
                self.prelude_type("Cipher")
            }
            ("JSON", "#copy") => self.json_copy(first, call.at),
            ("JSON", "stringify") => {
                self.note_stringified(first, call.at);
                Value::String
            }
            ("crypto", "randomUUID") | ("path" | "String", _) => Value::String,
            ("atob" | "btoa" | "decodeURIComponent" | "encodeURI" | "encodeURIComponent", _) => {
                Value::String
            }
            ("fs", function) => {
                self.note_unread_of(Some("fs"), function.trim_start_matches("promises."), call);
                self.call_unknown(Value::UNKNOWN, call)
            }
            _ => self.call_unknown(Value::UNKNOWN, call),
        }
    }

    /// Middlewares choose by the path of a request's URL.
    fn new_url(&self, call: &Call<'a>) -> Value<'a> {
        let any = self.prelude_type("ParsedUrl");
        let is_plain = |it: &&str| {
            it.starts_with('/')
                && !it.contains("//")
                && it.chars().all(|c| c.is_ascii_alphanumeric() || "/-_".contains(c))
        };
        let path = self.text(call.arg(0)).filter(is_plain).filter(|_| self.in_handler());
        let (Some(path), Value::Object(url)) = (path, self.force(any)) else { return any };
        let mut props = Props::of(url);
        props.set(Prop::new("pathname", Value::Str(path)));
        props.finish(self)
    }

    fn array_from(&self, call: &Call<'a>) -> Value<'a> {
        let list = match self.field(call.arg(0), "length").map(|length| self.number(length)) {
            Some(Some(length)) if !self.in_handler() && self.spend(length as usize) => {
                self.list_of(std::iter::repeat_n(Value::Undefined, length as usize))
            }
            Some(_) => self.array_of(Value::Undefined),
            None => self.list(self.iterate(call.arg(0))),
        };
        match call.args {
            [_, map] => self.invoke(list, "map", &Call::new(std::slice::from_ref(map), call.at)),
            _ => self.cell(list),
        }
    }

    fn promise_function(&self, name: &str, call: &Call<'a>) -> Value<'a> {
        let each = |settle: &dyn Fn(Value<'a>) -> Value<'a>| {
            let items = self.iterate(call.arg(0)).iter();
            let items = items.map(|item| Item { value: settle(self.awaited(item.value)), ..*item });
            self.cell(self.list(&items.collect::<Vec<_>>()))
        };
        match name {
            "resolve" => call.arg(0),
            "reject" => {
                self.may_throw(call.arg(0), call.at);
                Value::Never
            }
            "all" => each(&|value| value),
            "race" | "any" => self.element(each(&|value| value)),
            "allSettled" => each(&|value| {
                self.object(&[
                    Prop::new("status", Value::String),
                    Prop::optional("value", value),
                    Prop::optional("reason", Value::Error),
                ])
            }),
            _ => self.call_unknown(Value::UNKNOWN, call),
        }
    }
}
