//! What a schema says of the inputs that a new document is made of.

use super::paths::{Kind, Path};
use super::schema::Schema;
use crate::typescript::{Evaluator, Loc, Object, Observation, Value};

/// Mongoose fills these in, so a caller is not invited to.
const AUTOMATIC: [&str; 4] = ["_id", "__v", "createdAt", "updatedAt"];

/// Tells each input among the fields its path's type. Gives the required paths that are surely missing.
pub fn check<'a>(
    ev: &Evaluator<'a>,
    schema: &'a Schema<'a>,
    given: Value<'a>,
    at: Loc<'a>,
) -> Vec<Value<'a>> {
    if schema.is_unsure.get() || !ev.in_request() || given.is_nullish() {
        return Vec::new();
    }
    // It may be a list of documents too.
    ev.observe(given, Observation::Coerced);
    let mut missing = check_paths(ev, schema.paths(ev), given, at);
    missing.retain(|_| is_checked_as_given(ev, schema));
    missing
}

fn check_paths<'a>(
    ev: &Evaluator<'a>,
    paths: &[Path<'a>],
    given: Value<'a>,
    at: Loc<'a>,
) -> Vec<Value<'a>> {
    let is_given = |path: &&Path<'a>| match ev.force(given) {
        Value::Object(it @ Object { exact: true, .. }) if ev.prop(it, path.name).is_some() => true,
        _ if AUTOMATIC.contains(&path.name) => false,
        Value::Object(Object { rest, .. }) => rest.is_some_and(Value::is_tracked),
        other => other.is_tracked() || ev.is_missing(other),
    };
    let has_option = |path: &Path<'a>, name| ev.field(path.options, name).is_some();
    let is_missing = |path: &&Path<'a>| {
        let value = if given.is_nullish() { given } else { ev.member(given, path.name, at) };
        if let Kind::Plain(ty) = path.kind
            && let ty @ (Value::String | Value::Number | Value::Boolean) = ty.members()[0].widened()
        {
            ev.observe(value, Observation::UsedAs(ty));
            ev.observe(value, Observation::Coerced);
        }
        if !path.is_required {
            ev.observe(value, Observation::Fallback(Value::Null));
        }
        match path.kind {
            Kind::Nested(inner) => !check_paths(ev, inner, value, at).is_empty(),
            _ if path.has_default || has_option(path, "default") => false,
            _ => path.is_required && ev.is_missing(value),
        }
    };
    let checked = paths.iter().filter(is_given).filter(|it| !has_option(it, "set"));
    checked.filter(is_missing).map(|it| Value::Str(it.name)).collect()
}

/// A hook or a setter may fill a path before it is checked, and an option may turn the check off.
fn is_checked_as_given<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> bool {
    schema.hooks(ev, "pre", "validate").is_empty()
        && schema.option(ev, "validateBeforeSave").is(Value::Undefined)
        && schema.paths(ev).iter().all(|it| ev.field(it.options, "set").is_none())
        && !schema.virtuals.iter().any(|it| it.has_setter.get())
}
