//! Finds where a type argument says what the validator or the handler contradicts.

use super::Reader;
use super::run::Validator;
use crate::diagnostic::Code;
use crate::typescript::{Evaluator, Loc, Object, Value};

const MAX_DEPTH: usize = 3;
/// Cases are compared in pairs.
const MAX_CASES: usize = 32;

/// `None` where a value may be of any JSON type.
fn json_type(value: Value) -> Option<&'static str> {
    match value.widened() {
        Value::String | Value::Date => Some("a string"),
        Value::Number => Some("a number"),
        Value::Boolean => Some("a boolean"),
        Value::List(_) => Some("a list"),
        Value::Object(Object { props: [_, ..], .. }) => Some("an object"),
        _ => None,
    }
}

/// How `actual` cannot be of the type `declared`. `is_whole` says that its objects have no more
/// keys than they list.
pub fn contradiction<'a>(
    ev: &Evaluator<'a>,
    actual: Value<'a>,
    declared: Value<'a>,
    is_whole: bool,
) -> Option<String> {
    Comparison { ev, is_whole }.of(actual, declared, "", MAX_DEPTH)
}

struct Comparison<'e, 'a> {
    ev: &'e Evaluator<'a>,
    is_whole: bool,
}

impl<'a> Comparison<'_, 'a> {
    /// A fault counts only where no case of one side fits any case of the other.
    fn of(
        &self,
        actual: Value<'a>,
        declared: Value<'a>,
        path: &str,
        depth: usize,
    ) -> Option<String> {
        let cases = |value| {
            let plain =
                self.ev.members(self.ev.plain(value)).into_iter().map(|case| self.ev.plain(case));
            Some(plain.filter(|case| !case.is_nullish()).collect::<Vec<_>>())
                .filter(|all| all.len() <= MAX_CASES)
        };
        let pairs = itertools::iproduct!(cases(actual)?, cases(declared)?);
        let faults: Option<Vec<_>> =
            pairs.map(|(actual, declared)| self.of_cases(actual, declared, path, depth)).collect();
        faults?.into_iter().next()
    }

    fn of_cases(
        &self,
        actual: Value<'a>,
        declared: Value<'a>,
        path: &str,
        depth: usize,
    ) -> Option<String> {
        let ev = self.ev;
        let (Value::Object(actual), Value::Object(declared)) = (actual, declared) else {
            let (found, wanted) = (json_type(actual)?, json_type(declared)?);
            let subject =
                if path.is_empty() { "it".to_owned() } else { format!("`{}`", &path[1..]) };
            return (found != wanted).then(|| format!("{subject} is {found}, not {wanted}"));
        };
        declared.props.iter().filter(|_| depth > 0 && ev.spend(1)).find_map(|wanted| {
            let path = [path, wanted.name].join(".");
            if let Some(found) = ev.prop(actual, wanted.name) {
                return self.of(found.value, wanted.value, &path, depth - 1);
            }
            let is_closed = (actual.exact || self.is_whole) && actual.rest.is_none();
            let is_data = |case: &Value<'a>| {
                json_type(ev.plain(*case)).is_some() || matches!(ev.plain(*case), Value::Null)
            };
            let is_needed = || !wanted.optional && ev.members(wanted.value).iter().all(is_data);
            (is_closed && is_needed()).then(|| format!("`{}` is missing", &path[1..]))
        })
    }
}

impl<'a> Reader<'_, 'a> {
    /// A type argument describes what the last validator gives out.
    pub(super) fn check_request(
        &self,
        part: &str,
        declared: Value<'a>,
        validators: &[Validator<'a>],
        at: Loc<'a>,
    ) {
        let Some(validator) =
            validators.last().filter(|it| it.is_sure && at.source.package.is_none())
        else {
            return;
        };
        let (ev, zod) = (self.ev, self.framework.zod);
        let data = zod.data(ev, validator.schema);
        if let Some(fault) = contradiction(ev, data, declared, true) {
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
