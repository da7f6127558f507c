//! The methods of strings and regular expressions.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::typescript::eval::{Call, Evaluator, decided};
use crate::typescript::syntax::Regex;
use crate::typescript::value::*;

impl Regex<'_> {
    /// With a limit on backtracking, so that no pattern can hang a run.
    pub fn compile(&self) -> Option<Arc<fancy_regex::Regex>> {
        type Compiled = FxHashMap<String, Option<Arc<fancy_regex::Regex>>>;
        // Every evaluator of a run meets the same ones.
        static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
        let flags: String = self.flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        let source = if flags.is_empty() {
            self.source.to_owned()
        } else {
            format!("(?{flags}){}", self.source)
        };
        let compile = |source: &String| {
            fancy_regex::RegexBuilder::new(source)
                .backtrack_limit(100_000)
                .build()
                .ok()
                .map(Arc::new)
        };
        COMPILED.lock().entry(source).or_insert_with_key(compile).clone()
    }
}

impl<'a> Evaluator<'a> {
    pub fn regex_test(&self, regex: &'a Regex<'a>, text: Value<'a>) -> Value<'a> {
        let test = |text| regex.compile()?.is_match(text).ok();
        decided(self.text(text).and_then(test))
    }

    pub(super) fn string_method(
        &self,
        receiver: Value<'a>,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Value<'a>> {
        let folded = self.text(receiver).and_then(|text| self.fold_string(text, name, call));
        folded.or_else(|| self.cut_string(receiver, name, call)).or_else(|| match name {
            "replace" | "slice" | "concat" | "repeat" | "normalize" | "at" | "valueOf" => {
                Some(Value::String)
            }
            "split" => {
                Some(self.cell(self.list(&[Item::one(Value::String), Item::many(Value::String)])))
            }
            "match" => Some(self.or_null(self.array_of(Value::String))),
            "search" => Some(Value::Number),
            _ => None,
        })
    }

    fn fold_string(&self, text: &'a str, name: &str, call: &Call<'a>) -> Option<Value<'a>> {
        let owned = |text: String| Value::Str(self.alloc_str(&text));
        if let ("replace", &[Value::Regex(regex), Value::Str(new)]) = (name, call.args)
            && !new.contains('$')
        {
            let count = usize::from(!regex.flags.contains('g'));
            return Some(owned(regex.compile()?.try_replacen(text, count, new).ok()?.into()));
        }
        let args: Vec<_> =
            call.args.iter().map(|arg| self.key_text(*arg)).collect::<Option<_>>()?;
        Some(match (name, &args[..]) {
            ("toLowerCase", []) => owned(text.to_lowercase()),
            ("toUpperCase", []) => owned(text.to_uppercase()),
            ("toString" | "valueOf", []) => Value::Str(text),
            ("trim", []) => Value::Str(text.trim()),
            ("startsWith", [start]) => Value::Bool(text.starts_with(start)),
            ("endsWith", [end]) => Value::Bool(text.ends_with(end)),
            ("includes", [part]) => Value::Bool(text.contains(part)),
            ("replace", [old, new]) if !new.contains('$') => owned(text.replacen(old, new, 1)),
            ("split", [separator]) if !separator.is_empty() => {
                self.cell(self.list_of(text.split(separator).map(Value::Str)))
            }
            ("slice" | "substring", [start]) if text.is_ascii() => {
                Value::Str(text.get(start.parse::<usize>().ok()?..)?)
            }
            ("concat", _) => self.concatenate(&[&[Value::Str(text)], call.args].concat()),
            _ => return None,
        })
    }
}
