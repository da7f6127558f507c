//! The types that need no import. Most are in `prelude.d.ts`.

use crate::typescript::eval::{Call, Evaluator, Module, Props};
use crate::typescript::files::Loc;
use crate::typescript::library::Space;
use crate::typescript::value::*;

impl<'a> Evaluator<'a> {
    fn prelude(&self) -> &'a Module<'a> {
        self.prelude.get_or_init(|| self.module_of(self.sources.prelude()))
    }

    pub(in crate::typescript) fn assigned_error_class(&self) -> Option<&'a Class<'a>> {
        let class = self.force(self.export(self.prelude(), "AssignedError")?);
        if let Value::Class(class) = class { Some(class) } else { None }
    }

    pub fn prelude_type(&self, name: &'a str) -> Value<'a> {
        self.exported_type(self.prelude(), name).map_or(Value::UNKNOWN, |ty| self.force(ty))
    }

    pub(super) fn global_type(&self, name: &'a str, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        let first = args.first().copied().unwrap_or(Value::Any);
        let respelled = |spell: fn(&str) -> String| {
            self.map_cases(first, &|case| {
                self.text(case)
                    .map_or(case, |text| self.literal(Value::Str(self.alloc_str(&spell(text)))))
            })
        };
        match (name, args) {
            ("Date", _) => Value::Date,
            ("Error" | "TypeError" | "RangeError", _) => Value::Error,
            ("URL", _) => self.prelude_type("ParsedUrl"),
            // JSON writes them as empty objects.
            ("RegExp" | "URLSearchParams", _) => self.object(&[]),
            ("Buffer" | "Uint8Array" | "ArrayBuffer" | "Blob" | "File" | "ReadableStream", _) => {
                Value::Bytes
            }
            ("Promise" | "PromiseLike", _) => self.promise(first),
            ("Awaited", _) => self.awaited(self.resolve(first)),
            ("NonNullable", _) => self.non_nullish(first),
            ("Set" | "ReadonlySet", _) => self.collection(&[Item::many(first)], false),
            ("Map" | "ReadonlyMap", _) => {
                self.collection(&[Item::many(self.list_of(args.iter().copied()))], true)
            }
            // A part of a library's client still behaves as the client.
            ("Pick", _) if self.cases(first).iter().any(|it| self.force(*it).is_opaque()) => first,
            ("Omit", [object, keys]) => self.omit(*object, *keys),
            ("ReturnType" | "InstanceType", _) => self.return_type(first, at),
            ("Parameters", _) => match self.force(first) {
                Value::Function(closure) => self.tuple(
                    &self.parameter_types(closure).into_iter().map(Item::one).collect::<Vec<_>>(),
                ),
                _ => Value::UNKNOWN,
            },
            ("Uppercase", _) => respelled(str::to_uppercase),
            ("Lowercase", _) => respelled(str::to_lowercase),
            ("Capitalize", _) => respelled(|text| with_initial(text, str::to_uppercase)),
            ("Uncapitalize", _) => respelled(|text| with_initial(text, str::to_lowercase)),
            _ => match self.find_export(self.prelude(), name, Space::Type) {
                // A utility's result has no name of its own.
                Some(found) => match self.instantiate(self.found_value(found), args, at) {
                    Value::Named(named) => self.resolve(named.body),
                    other => other,
                },
                None => self.ambient_type(name, args, at),
            },
        }
    }

    fn ambient_type(&self, name: &'a str, args: &[Value<'a>], at: Loc<'a>) -> Value<'a> {
        let parts = self.ambient(name, Space::Type).map(|it| self.instantiate(it, args, at));
        match parts.collect::<Vec<_>>() {
            parts if parts.len() > 1 => self.intersection(parts),
            parts => parts.first().copied().unwrap_or_else(|| {
                self.gap(&format!("cannot find the type `{name}`"), "Import or declare it.", at)
            }),
        }
    }

    /// Unlike TypeScript's, it keeps the named keys of a type with an index signature.
    fn omit(&self, object: Value<'a>, keys: Value<'a>) -> Value<'a> {
        let keys: rustc_hash::FxHashSet<_> =
            self.cases(keys).into_iter().filter_map(|key| self.key_text(key)).collect();
        self.map_cases(object, &|case| match self.data(case) {
            Value::Object(object) => {
                let mut props = Props::of(object);
                props.retain(|prop| !keys.contains(prop.name));
                props.finish(self)
            }
            _ => case,
        })
    }

    pub(super) fn return_type(&self, callee: Value<'a>, at: Loc<'a>) -> Value<'a> {
        let call = Call::new(self.alloc_slice(&[Value::UNKNOWN; 4]), at);
        match self.force(callee) {
            Value::Function(closure) if closure.signatures[0].returns.is_some() => match self
                .call_declared(closure, &call)
            {
                declared
                    if self.force(declared).is_open() && closure.signatures[0].body.is_some() =>
                {
                    self.isolated(|| self.call(callee, &call))
                }
                declared => declared,
            },
            Value::Class(class) => Value::Instance(self.instance(class)),
            _ => self.as_type(self.on_data(|| self.call(callee, &call)), false),
        }
    }
}

fn with_initial(text: &str, change: fn(&str) -> String) -> String {
    let (initial, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    change(initial) + rest
}
