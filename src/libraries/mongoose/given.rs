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
    if schema.is_unsure.get() || !ev.in_request() {
        return Vec::new();
    }
    let is_given = |path: &&Path<'a>| match ev.force(given) {
        Value::Object(it @ Object { exact: true, .. }) if ev.prop(it, path.name).is_some() => true,
        _ if AUTOMATIC.contains(&path.name) => false,
        Value::Object(Object { rest, .. }) => rest.is_some_and(Value::is_tracked),
        other => other.is_tracked(),
    };
    let has_option = |path: &Path<'a>, name| ev.field(path.options, name).is_some();
    let mut missing = Vec::new();
    for path in schema.paths(ev).iter().filter(is_given).filter(|it| !has_option(it, "set")) {
        let value = ev.member(given, path.name, at);
        if let Kind::Plain(ty) = path.kind
            && let ty @ (Value::String | Value::Number | Value::Boolean) = ty.members()[0].widened()
        {
            ev.observe(value, Observation::UsedAs(ty));
        }
        if !path.is_required {
            ev.observe(value, Observation::Fallback(Value::Null));
        }
        let has_default = path.has_default || has_option(path, "default");
        if path.is_required && !has_default && ev.is_missing(value) {
            missing.push(Value::Str(path.name));
        }
    }
    missing.retain(|_| is_checked_as_given(ev, schema));
    missing
}

/// A hook or a setter may fill a path before it is checked, and an option may turn the check off.
fn is_checked_as_given<'a>(ev: &Evaluator<'a>, schema: &'a Schema<'a>) -> bool {
    schema.hooks(ev, "pre", "validate").is_empty()
        && schema.option(ev, "validateBeforeSave").is(Value::Undefined)
        && !schema.virtuals.iter().any(|it| it.has_setter.get())
}
