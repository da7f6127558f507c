//! JSON read one level at a time, so that a large catalog is never held as a tree.

use std::borrow::Cow;
use std::cmp::Ordering;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Result, Value};

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub enum Node<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    List(Vec<&'a RawValue>),
    /// Of a key that is given twice, the later value counts.
    Object(IndexMap<Text<'a>, &'a RawValue, FxBuildHasher>),
}

impl<'a> Node<'a> {
    /// `json` is one valid value, with no space around it.
    pub fn parse(json: &'a str) -> Result<Node<'a>> {
        Ok(match json.as_bytes().first() {
            Some(b'n') => Node::Null,
            Some(b't' | b'f') => Node::Bool(json == "true"),
            Some(b'"') => Node::Text(serde_json::from_str::<Text>(json)?.0),
            Some(b'[') => Node::List(serde_json::from_str(json)?),
            Some(b'{') => Node::Object(serde_json::from_str(json)?),
            // A number that 64 bits cannot hold keeps its digits, as text.
            _ => Number::parse(json).map_or(Node::Text(json.into()), Node::Number),
        })
    }

    pub fn into_value(self) -> Result<Value> {
        let child = |raw: &RawValue| Node::parse(raw.get())?.into_value();
        Ok(match self {
            Node::Null => Value::Null,
            Node::Bool(value) => value.into(),
            Node::Number(number) => number.into(),
            Node::Text(text) => text.into(),
            Node::List(items) => items.into_iter().map(child).collect::<Result<_>>()?,
            Node::Object(entries) => entries
                .into_iter()
                .map(|(key, raw)| Ok((key.0, child(raw)?)))
                .collect::<Result<_>>()?,
        })
    }
}

/// Whole numbers are exact. Each value has one form, so equal numbers are equal here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    /// Above `i64::MAX`.
    Large(u64),
    Fraction(f64),
}

impl Number {
    pub fn parse(text: &str) -> Option<Number> {
        if !text.contains(['.', 'e', 'E']) {
            return text
                .parse()
                .map(Number::Integer)
                .or_else(|_| text.parse().map(Number::Large))
                .ok();
        }
        text.parse().ok().filter(|number: &f64| number.is_finite()).map(Number::from_f64)
    }

    pub fn from_f64(number: f64) -> Number {
        match number {
            _ if number.fract() != 0.0 => Number::Fraction(number),
            _ if (i64::MIN as f64..i64::MAX as f64).contains(&number) => {
                Number::Integer(number as i64)
            }
            _ if (0.0..u64::MAX as f64).contains(&number) => Number::Large(number as u64),
            _ => Number::Fraction(number),
        }
    }

    pub fn of(value: &Value) -> Option<Number> {
        Number::parse(&value.as_number()?.to_string())
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Number::Integer(number) => number as f64,
            Number::Large(number) => number as f64,
            Number::Fraction(number) => number,
        }
    }

    /// Without its fraction.
    pub fn whole(self) -> i128 {
        match self {
            Number::Integer(number) => number.into(),
            Number::Large(number) => number.into(),
            Number::Fraction(number) => number as i128,
        }
    }

    pub fn compare(self, other: Number) -> Ordering {
        // Integers above 2^53 may share a float.
        self.as_f64().total_cmp(&other.as_f64()).then_with(|| self.whole().cmp(&other.whole()))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        match number {
            Number::Integer(number) => number.into(),
            Number::Large(number) => number.into(),
            Number::Fraction(number) => number.into(),
        }
    }
}
