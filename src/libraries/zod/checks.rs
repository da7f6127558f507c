//! Limits on strings, numbers and arrays.

use better_any::tid;

use super::node::Edition;
use crate::api::{Bound, Kind, Schema, portable_pattern};
use crate::typescript::{Call, Evaluator, Native, Value};

#[derive(Clone, Copy)]
pub enum Check<'a> {
    /// On a number, or on a length.
    Least(Bound),
    Most(Bound),
    Length(f64),
    Integer,
    MultipleOf(f64),
    Format(&'static str),
    Pattern(&'a str),
    /// Later patterns see other letters than the caller sent.
    ChangesCase,
    /// Later checks see a shorter text than the caller sent.
    Trims,
    /// It also takes other forms of a value, such as a number as text.
    Converts,
}

/// `Some(None)` is a format of zod's that JSON Schema has no name for.
fn string_format<'a>(name: &str) -> Option<Option<Check<'a>>> {
    let format = match name {
        "email" => "email",
        "url" | "httpUrl" => "uri",
        "uuid" | "uuidv4" | "uuidv6" | "uuidv7" | "guid" => "uuid",
        "datetime" => "date-time",
        "date" => "date",
        "duration" => "duration",
        "ipv4" => "ipv4",
        "ipv6" => "ipv6",
        "hostname" => "hostname",
        "time" | "ip" | "cidr" | "cidrv4" | "cidrv6" | "cuid" | "cuid2" | "ulid" | "nanoid"
        | "xid" | "ksuid" | "emoji" | "base64" | "base64url" | "jwt" | "e164" | "hex" | "hash"
        | "mac" | "stringFormat" => return Some(None),
        _ => return None,
    };
    Some(Some(Check::Format(format)))
}

impl<'a> Check<'a> {
    pub fn range_of(builder: &str) -> Vec<Check<'a>> {
        let (least, most) = match builder {
            "int32" => (f64::from(i32::MIN), f64::from(i32::MAX)),
            "uint32" => (0.0, f64::from(u32::MAX)),
            _ => return Vec::new(),
        };
        vec![
            Check::Least(Bound { value: least, exclusive: false }),
            Check::Most(Bound { value: most, exclusive: false }),
        ]
    }

    /// Zod 4 also has the checks as functions of `z`, some under other names.
    pub fn of_function(
        ev: &Evaluator<'a>,
        edition: Edition,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Option<Check<'a>>> {
        let method = match name {
            "minLength" | "minimum" => "min",
            "maxLength" | "maximum" => "max",
            _ if string_format(name).is_some() => return None,
            _ => name,
        };
        Self::of_method(ev, edition, method, call)
    }

    /// What a method adds. It adds nothing where its argument is not known, and is `None` where
    /// the method is no check.
    pub fn of_method(
        ev: &Evaluator<'a>,
        edition: Edition,
        name: &str,
        call: &Call<'a>,
    ) -> Option<Option<Check<'a>>> {
        let (number, zero) =
            (ev.number(call.arg(0)).filter(|number| number.is_finite()), Some(0.0));
        let least = |value: Option<f64>, exclusive| {
            value.map(|value| Check::Least(Bound { value, exclusive }))
        };
        let most = |value: Option<f64>, exclusive| {
            value.map(|value| Check::Most(Bound { value, exclusive }))
        };
        let around = |before: &str, after: &str| {
            let text =
                ev.text(call.arg(0)).filter(|_| ev.field(call.arg(1), "position").is_none())?;
            let escaped: String = text
                .chars()
                .flat_map(|c| r"^$\.*+?()[]{}|/".contains(c).then_some('\\').into_iter().chain([c]))
                .collect();
            Some(Check::Pattern(ev.alloc_str(&[before, &escaped, after].concat())))
        };
        let check = match name {
            "length" => number.map(Check::Length),
            "min" | "gte" => least(number, false),
            "max" | "lte" => most(number, false),
            "gt" => least(number, true),
            "lt" => most(number, true),
            "positive" => least(zero, true),
            "nonnegative" => least(zero, false),
            "negative" => most(zero, true),
            "nonpositive" => most(zero, false),
            "nonempty" => least(Some(1.0), false),
            "safe" if edition != Edition::V3 => Some(Check::Integer),
            "int" => Some(Check::Integer),
            "multipleOf" | "step" => number.filter(|step| *step > 0.0).map(Check::MultipleOf),
            "startsWith" => around("^", ""),
            "endsWith" => around("", "$"),
            "includes" => around("", ""),
            "lowercase" => Some(Check::Pattern("^[^A-Z]*$")),
            "uppercase" => Some(Check::Pattern("^[^a-z]*$")),
            "regex" => match ev.force(call.arg(0)) {
                // A pattern has no flags.
                Value::Regex(regex) if !regex.flags.contains(['i', 'm', 's']) => {
                    Some(Check::Pattern(ev.alloc_str(&portable_pattern(regex.source))))
                }
                _ => None,
            },
            "toLowerCase" | "toUpperCase" | "normalize" | "overwrite" | "slugify" => {
                Some(Check::ChangesCase)
            }
            // The format needs a zone.
            "datetime" if ev.field(call.arg(0), "local").is_some() => None,
            "converts" if edition == Edition::Shared => Some(Check::Converts),
            "pattern" if edition == Edition::Shared => {
                ev.text(call.arg(0)).map(|it| Check::Pattern(ev.alloc_str(&portable_pattern(it))))
            }
            "trim" => Some(Check::Trims),
            "finite" | "safe" | "mime" | "size" => None,
            _ => string_format(name)?,
        };
        Some(check)
    }
}

/// Whether a check passes a text that, as it was sent, the schema would not.
pub fn follow_a_rewrite(checks: &[Check]) -> bool {
    let mut later = checks.iter().skip_while(|it| !matches!(it, Check::Trims | Check::ChangesCase));
    checks.iter().any(|it| matches!(it, Check::Converts))
        || later.any(|it| matches!(it, Check::Most(_) | Check::Length(_) | Check::Pattern(_)))
}

pub fn apply(checks: &[Check], schema: &mut Schema) {
    let length = |bound: Bound| bound.value.max(0.0) as u64;
    let raise = |old: &mut Option<u64>, new| *old = (*old).max(Some(length(new)));
    let lower = |old: &mut Option<u64>, new| {
        *old = Some(old.map_or(length(new), |old| old.min(length(new))))
    };
    let mut is_as_sent = true;
    let spelled_out = checks.iter().flat_map(|check| match *check {
        Check::Length(value) => {
            let bound = Bound { value, exclusive: false };
            [Some(Check::Least(bound)), Some(Check::Most(bound))]
        }
        other => [Some(other), None],
    });
    for check in spelled_out.flatten() {
        match (&mut schema.kind, check) {
            (Kind::String(rules), _)
                if rules.format.as_deref() == Some("date-time")
                    && matches!(check, Check::Least(_) | Check::Most(_)) => {}
            (Kind::String(rules), Check::Least(bound)) => raise(&mut rules.min_length, bound),
            (Kind::String(rules), Check::Most(bound)) => lower(&mut rules.max_length, bound),
            (Kind::String(rules), Check::Format(format)) => rules.format = Some(format.into()),
            (Kind::String(rules), Check::Pattern(pattern)) if is_as_sent => {
                rules.patterns.push(pattern.to_owned())
            }
            (Kind::Array(shape), Check::Least(bound)) => raise(&mut shape.min_items, bound),
            (Kind::Array(shape), Check::Most(bound)) => lower(&mut shape.max_items, bound),
            (Kind::Number(rules), Check::Integer) => rules.integer = true,
            (Kind::Number(rules), Check::MultipleOf(step)) => {
                rules.multiple_of =
                    Some(rules.multiple_of.map_or(step, |old| common_step(old, step)));
            }
            (Kind::Number(rules), Check::Least(new)) => {
                rules.minimum = Some(
                    rules
                        .minimum
                        .filter(|old| (old.value, old.exclusive) > (new.value, new.exclusive))
                        .unwrap_or(new),
                );
            }
            (Kind::Number(rules), Check::Most(new)) => {
                rules.maximum = Some(
                    rules
                        .maximum
                        .filter(|old| (-old.value, old.exclusive) > (-new.value, new.exclusive))
                        .unwrap_or(new),
                );
            }
            (_, Check::ChangesCase) => is_as_sent = false,
            _ => {}
        }
    }
}

/// The least multiple of both, or the larger one where they have none that is near.
fn common_step(a: f64, b: f64) -> f64 {
    let mut multiples = (1..=1000).map(|times| a.max(b) * f64::from(times));
    multiples.find(|multiple| multiple % a.min(b) == 0.0).unwrap_or(a.max(b))
}

tid!(Check<'a>);

/// An argument of `check`, such as `z.minLength(1)`.
impl<'a> Native<'a> for Check<'a> {}
