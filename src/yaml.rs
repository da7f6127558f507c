//! YAML in and out, as JSON values. No other module names the YAML crate.

use std::cell::Cell;
use std::fmt::{self, Write};

use anyhow::{Result, ensure};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};

/// Aliases may make a document this many times as large as its text.
const MAX_EXPANSION: usize = 8;

/// The YAML crate refuses deep nesting only after a scan that is quadratic in it. This count also
/// sees the brackets in strings, so it lies far above that crate's limit of 128.
const MAX_OPEN_BRACKETS: usize = 1_000;

pub fn parse(text: &str) -> Result<Json> {
    let mut open = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => continue,
        }
        ensure!(open <= MAX_OPEN_BRACKETS, "it nests too deeply");
    }
    let budget = Cell::new(text.len() * MAX_EXPANSION + (1 << 20));
    Ok(Node { budget: &budget }.deserialize(serde_yaml::Deserializer::from_str(text))?)
}

/// Reads one value, and pays for it from a budget, so that nested aliases cannot fill the memory.
#[derive(Clone, Copy)]
struct Node<'a> {
    budget: &'a Cell<usize>,
}

impl Node<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes);
        self.budget.set(left.ok_or_else(|| E::custom("its aliases expand too far"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Json;

    fn deserialize<D: de::Deserializer<'de>>(self, source: D) -> Result<Json, D::Error> {
        self.spend(8)?;
        source.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E>(self, value: $kind) -> Result<Json, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_u128<E>(self, value: u128) -> Result<Json, E> {
        Ok((value as f64).into())
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_none<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Json, E> {
        self.spend(value.len())?;
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| source.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Json, A::Error> {
        let mut map = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            self.spend(key.len())?;
            match source.next_value_seed(self)? {
                Json::Object(merged) if key == "<<" => {
                    for (key, value) in merged {
                        map.entry(key).or_insert(value);
                    }
                }
                value => drop(map.insert(key, value)),
            }
        }
        Ok(Json::Object(map))
    }
}

/// Block-style YAML that 1.1 and 1.2 readers take alike. The YAML crate's own writer leaves
/// strings such as `no` and `2024-01-01` bare, which 1.1 readers take for a boolean and a date.
pub fn print(value: &Json) -> String {
    let mut text = String::new();
    write_node(&mut text, value, 0);
    text
}

/// Writes from the current column, which is `indent`, to the end of the value's last line.
fn write_node(out: &mut String, value: &Json, indent: usize) {
    let start_line = |out: &mut String, index: usize| {
        out.extend(std::iter::repeat_n(' ', if index == 0 { 0 } else { indent }));
    };
    match value {
        Json::Object(map) if !map.is_empty() => {
            for (index, (key, child)) in map.iter().enumerate() {
                start_line(out, index);
                write_string(out, key);
                out.push(':');
                if is_block(child) {
                    out.push('\n');
                    out.extend(std::iter::repeat_n(' ', indent + 2));
                } else {
                    out.push(' ');
                }
                write_node(out, child, indent + 2);
            }
            return;
        }
        Json::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_line(out, index);
                out.push_str("- ");
                write_node(out, item, indent + 2);
            }
            return;
        }
        Json::String(text) => write_string(out, text),
        // To a 1.1 reader, an exponent without a point before it is a string.
        Json::Number(number) => match number.to_string() {
            text if text.contains('.') => out.push_str(&text),
            text => out.push_str(&text.replace('e', ".0e")),
        },
        other => out.push_str(&other.to_string()),
    }
    out.push('\n');
}

fn is_block(value: &Json) -> bool {
    value.as_object().is_some_and(|map| !map.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

fn write_string(out: &mut String, text: &str) {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || "/$_".contains(c))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-./${}(),'".contains(c))
        && !text.ends_with(' ')
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return out.push_str(text);
    }
    // A JSON string is a YAML string, but for some characters that YAML wants escaped.
    for c in Json::from(text).to_string().chars() {
        if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) {
            write!(out, "\\u{:04x}", u32::from(c)).ok();
        } else {
            out.push(c);
        }
    }
}
