//! Writes schemas as TypeScript-like types, which take a tenth of the room.

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::Value;

use super::references::schema_name;
use super::schema::{choices, is_never};
use super::tree::{self, entries, items, one_or_many};
use super::{Document, Field};

/// Ends the expansion of references that lead in circles or double at each level.
const MAX_STEPS: usize = 200_000;
const MAX_NESTING: usize = 24;
const MAX_LINE_BYTES: usize = 3_000;
const MAX_RULE_BYTES: usize = 100;
const MAX_SHORT_ENUM: usize = 8;

/// How much of a schema is spelled out.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Levels of objects below the outermost. Deeper ones are shortened to `{…}`.
    pub depth: usize,
    /// The room for a field's description.
    pub comment_bytes: usize,
    pub choices: usize,
}

impl Detail {
    pub const BRIEF: Detail = Detail { depth: 1, comment_bytes: 0, choices: 30 };
    /// The levels of detail, from the most to the least.
    pub const LEVELS: [Detail; 5] = [
        Detail { depth: 4, comment_bytes: 160, choices: 300 },
        Detail { depth: 2, comment_bytes: 80, choices: 40 },
        Detail { depth: 2, comment_bytes: 0, choices: 40 },
        Detail::BRIEF,
        Detail { depth: 0, comment_bytes: 0, choices: 8 },
    ];
}

pub struct Writer<'a> {
    document: Document<'a>,
    pub detail: Detail,
    /// The components that were named, in the order in which they came up.
    pub named: IndexSet<&'a str>,
    /// The operators of the filters that were written as `Filter`.
    pub operators: Option<Vec<&'a String>>,
    /// Whether a named enum of few values is written as those values.
    pub opens_enums: bool,
    steps: usize,
}

impl<'a> Writer<'a> {
    pub fn new(document: Document<'a>, detail: Detail) -> Writer<'a> {
        Writer {
            document,
            detail,
            named: IndexSet::new(),
            operators: None,
            opens_enums: false,
            steps: 0,
        }
    }

    fn inline(&mut self, schema: &'a Value) -> String {
        self.write(schema, self.detail.depth, 0)
    }

    /// An object with a line for each field, or any other type on one line.
    pub fn block(&mut self, schema: &'a Value) -> String {
        let is_plain_object = entries(&schema["properties"]).next().is_some()
            && ["$ref", "allOf", "anyOf", "oneOf"]
                .iter()
                .all(|keyword| schema.get(keyword).is_none());
        match is_plain_object {
            true => self.fields(&self.document.fields(schema)),
            false => shorten(&self.write(schema, self.detail.depth + 1, 0), MAX_LINE_BYTES),
        }
    }

    pub fn fields(&mut self, fields: &[Field<'a>]) -> String {
        let lines = fields.iter().map(|field| {
            let line = shorten(
                &format!("  {}: {}", key(field), self.inline(field.schema)),
                MAX_LINE_BYTES,
            );
            match field.description.filter(|_| self.detail.comment_bytes > 0) {
                Some(text) => {
                    format!("{line} // {}\n", first_sentence(text, self.detail.comment_bytes))
                }
                None => line + "\n",
            }
        });
        format!("{{\n{}}}", lines.collect::<String>())
    }

    fn write(&mut self, schema: &'a Value, depth: usize, nesting: usize) -> String {
        self.steps += 1;
        if self.steps > MAX_STEPS || nesting > MAX_NESTING {
            return "…".into();
        }
        if let Some(target) = self.document.target(schema) {
            let Some(name) = schema["$ref"].as_str().and_then(schema_name) else {
                return self.write(target, depth, nesting + 1);
            };
            if self.opens_enums && choices(target).is_some_and(|it| it.len() <= MAX_SHORT_ENUM) {
                return self.write(target, depth, nesting + 1) + &rules(schema);
            }
            self.named.insert(name);
            return name.to_owned() + &rules(schema);
        }
        let mut members = |keyword: &str| -> Vec<String> {
            items(&schema[keyword])
                .iter()
                .filter(|member| keyword != "allOf" || entries(member).next().is_some())
                .map(|member| self.write(member, depth, nesting + 1))
                .unique()
                .collect()
        };
        let (mut all, any) = (members("allOf"), [members("anyOf"), members("oneOf")].concat());
        let own = self.own(schema, depth, nesting + 1);
        if !own.is_empty() && (any.is_empty() || schema.get("properties").is_some()) {
            all.insert(0, own.join(" | "));
        }
        all.extend((!any.is_empty()).then(|| any.join(" | ")));
        let text = match all.as_slice() {
            [] if is_never(schema) => "never".into(),
            [] => "any".into(),
            [only] => only.clone(),
            several => several.iter().map(|part| grouped(part)).join(" & "),
        };
        text + &rules(schema)
    }

    /// The alternatives that the schema's own `type`, `enum` or `const` allows.
    fn own(&mut self, schema: &'a Value, depth: usize, nesting: usize) -> Vec<String> {
        let choices = choices(schema).unwrap_or_default();
        if !choices.is_empty() {
            let hidden = choices.len().saturating_sub(self.detail.choices);
            let shown = choices.iter().take(self.detail.choices).map(Value::to_string);
            return shown.chain((hidden > 0).then(|| format!("…{hidden} more"))).collect();
        }
        let mut types = one_or_many(&schema["type"]).iter().filter_map(Value::as_str).collect_vec();
        if types.is_empty() && schema.get("properties").is_some() {
            types.push("object");
        }
        let write = |name: &str| match name {
            "object" => self.object(schema, depth, nesting),
            "array" if schema.get("prefixItems").is_some() => {
                let members = items(&schema["prefixItems"]).iter();
                format!("[{}]", members.map(|it| self.write(it, depth, nesting)).join(", "))
            }
            "array" => grouped(&self.write(&schema["items"], depth, nesting)) + "[]",
            "string"
                if schema["format"] == "binary" || schema.get("contentMediaType").is_some() =>
            {
                "File".into()
            }
            name => name.to_owned(),
        };
        types.into_iter().map(write).collect()
    }

    fn object(&mut self, schema: &'a Value, depth: usize, nesting: usize) -> String {
        let names = entries(&schema["properties"]).map(|(name, _)| name).collect_vec();
        if names.is_empty() {
            let values = &schema["additionalProperties"];
            return match entries(values).next() {
                Some(_) => format!("Record<string, {}>", self.write(values, depth, nesting)),
                None => "object".into(),
            };
        }
        // An API may repeat the same dozen operators on every filter.
        let is_filter = names.len() > 3 && names.iter().all(|name| name.starts_with('$'));
        if is_filter && *self.operators.get_or_insert_with(|| names.clone()) == names {
            return "Filter".into();
        }
        let Some(depth) = depth.checked_sub(1) else { return "{…}".into() };
        let own = self.document.fields(schema).into_iter().take(names.len());
        let write =
            |it: Field<'a>| format!("{}: {}", key(&it), self.write(it.schema, depth, nesting));
        format!("{{ {} }}", own.map(write).join("; "))
    }
}

/// A type on one line, spelled out where it is only a reference.
pub fn inline(document: Document, schema: &Value, detail: Detail) -> String {
    Writer::new(document, detail).inline(document.follow(schema))
}

pub fn first_sentence(text: &str, limit: usize) -> String {
    let line = text.split_whitespace().take(limit).join(" ");
    let is_end = |at: &usize| !line[..*at].ends_with("e.g") && !line[..*at].ends_with("i.e");
    let end =
        line.match_indices(". ").map(|(at, _)| at).find(is_end).map_or(line.len(), |at| at + 1);
    shorten(&line[..end], limit)
}

pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(limit)])
    }
}

fn key(field: &Field) -> String {
    let is_plain =
        field.name.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    let name = if is_plain { field.name.to_owned() } else { Value::from(field.name).to_string() };
    if field.required { name } else { name + "?" }
}

/// In brackets, where the type would not bind as one.
fn grouped(text: &str) -> String {
    let mut open = 0;
    let is_loose = text.chars().any(|letter| {
        open += i32::from("{(<[".contains(letter)) - i32::from("})>]".contains(letter));
        open == 0 && letter == ' '
    });
    if is_loose { format!("({text})") } else { text.to_owned() }
}

fn rules(schema: &Value) -> String {
    const LABELS: [(&str, &str); 12] = [
        ("format", ""),
        ("minimum", "min "),
        ("exclusiveMinimum", "above "),
        ("maximum", "max "),
        ("exclusiveMaximum", "below "),
        ("multipleOf", "multiple of "),
        ("minLength", "min length "),
        ("maxLength", "max length "),
        ("minItems", "min items "),
        ("maxItems", "max items "),
        ("pattern", "pattern "),
        ("default", "default "),
    ];
    let found = LABELS.iter().filter_map(|(keyword, label)| {
        let value = schema.get(keyword)?;
        let text = if *keyword == "default" { value.to_string() } else { tree::text(value) };
        Some(format!("{label}{}", shorten(&text, MAX_RULE_BYTES)))
    });
    let rules =
        found.chain((schema["deprecated"] == true).then(|| "deprecated".to_owned())).join(", ");
    if rules.is_empty() { rules } else { format!(" ({rules})") }
}
