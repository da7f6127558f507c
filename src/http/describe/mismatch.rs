//! Finds where a type argument says what the validator or the handler contradicts.

use super::Reader;
use crate::diagnostic::Code;
use crate::http::exchange::Validation;
use crate::libraries::zod;
use crate::typescript::{Evaluator, Loc, Object, Value};

const MAX_DEPTH: usize = 3;
/// Cases are compared in pairs.
const MAX_CASES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum JsonType {
    String,
    Number,
    Boolean,
    List,
    Object,
}

/// `None` where a value may be of any JSON type.
pub fn json_type(value: Value) -> Option<JsonType> {
    match value.widened() {
        Value::String | Value::Date => Some(JsonType::String),
        Value::Number => Some(JsonType::Number),
        Value::Boolean => Some(JsonType::Boolean),
        Value::List(_) => Some(JsonType::List),
        Value::Object(_) => Some(JsonType::Object),
        _ => None,
    }
}

/// `None` also for `{}`, which TypeScript lets anything be.
fn type_name(value: Value) -> Option<&'static str> {
    Some(match json_type(value)? {
        JsonType::String => "a string",
        JsonType::Number => "a number",
        JsonType::Boolean => "a boolean",
        JsonType::List => "a list",
        JsonType::Object if matches!(value, Value::Object(Object { props: [], .. })) => {
            return None;
        }
        JsonType::Object => "an object",
    })
}

pub struct Comparison<'e, 'a> {
    pub ev: &'e Evaluator<'a>,
    /// The actual objects have no more keys than they list, as a validator's have.
    pub is_whole: bool,
}

impl<'a> Comparison<'_, 'a> {
    /// The first fault, in words.
    pub fn of(&self, actual: Value<'a>, declared: Value<'a>) -> Option<String> {
        self.within(actual, declared, "", MAX_DEPTH)
    }

    /// A fault counts only where no case of one side fits any case of the other.
    fn within(
        &self,
        actual: Value<'a>,
        declared: Value<'a>,
        path: &str,
        depth: usize,
    ) -> Option<String> {
        let ev = self.ev;
        let cases =
            |value| Some(ev.cases(ev.non_nullish(value))).filter(|all| all.len() <= MAX_CASES);
        let pairs = itertools::iproduct!(cases(actual)?, cases(declared)?);
        let found: Vec<_> = pairs
            .map(|(actual, declared)| self.of_cases(actual, declared, path, depth))
            .collect::<Option<_>>()?;
        found.into_iter().next()
    }

    fn of_cases(
        &self,
        actual: Value<'a>,
        declared: Value<'a>,
        path: &str,
        depth: usize,
    ) -> Option<String> {
        let ev = self.ev;
        let (Value::Object(given), Value::Object(wanted)) = (ev.plain(actual), ev.plain(declared))
        else {
            let (found, wanted) = (type_name(ev.plain(actual))?, type_name(ev.plain(declared))?);
            let subject =
                if path.is_empty() { "it".to_owned() } else { format!("`{}`", &path[1..]) };
            return (found != wanted).then(|| format!("{subject} is {found}, not {wanted}"));
        };
        // One of the framework's types is no better evidence than another, and its filters are only a sketch.
        let is_frameworks = |side| matches!(side, Value::Named(named) if ev.is_frameworks(named));
        let is_sketch = self.is_whole && !path.is_empty() && is_frameworks(declared);
        if depth == 0 || !ev.spend(wanted.props.len()) || is_frameworks(actual) || is_sketch {
            return None;
        }
        let is_closed = (given.exact || self.is_whole) && given.rest.is_none();
        let is_data = |case: &Value<'a>| {
            type_name(ev.plain(*case)).is_some() || matches!(ev.plain(*case), Value::Null)
        };
        wanted.props.iter().find_map(|prop| {
            let path = [path, prop.name].join(".");
            let Some(found) = ev.prop(given, prop.name) else {
                let is_missing =
                    is_closed && !prop.optional && ev.cases(prop.value).iter().all(is_data);
                return is_missing.then(|| format!("`{}` is missing", &path[1..]));
            };
            self.within(found.value, prop.value, &path, depth - 1)
        })
    }
}

impl<'a> Reader<'_, 'a> {
    /// A type argument describes what the last validator gives out.
    pub(super) fn check_request(
        &self,
        part: &str,
        declared: Value<'a>,
        validators: &[Validation<'a>],
        at: Loc<'a>,
    ) {
        let Some(validator) =
            validators.last().filter(|it| it.is_sure && at.source.package.is_none())
        else {
            return;
        };
        let data = zod::data_of(self.ev, validator.schema);
        if let Some(fault) = (Comparison { ev: self.ev, is_whole: true }).of(data, declared) {
            let message =
                format!("the validator contradicts the type argument of this {part}: {fault}");
            self.findings.warn(
                Code::RequestMismatch,
                at,
                message,
                "Derive the type from the validator's schema, with `z.infer`.",
            );
        }
    }
}
