//! Names a shape by where it stands and what it holds.

use std::sync::Arc;

use heck::ToUpperCamelCase;
use itertools::Itertools;

use crate::api::english::singular;
use crate::api::words::snake_case;
use crate::api::{Kind, Method, ObjectShape, Schema, Status};
use crate::document::paths::{parameter_name, segments};
use crate::openapi::naming::{folded, operation_id};

#[derive(Clone)]
pub enum Owner {
    Component(Arc<str>),
    /// A path, and the parameter's name.
    Parameter(Arc<str>, Arc<str>),
    Body(Method, Arc<str>),
    Reply(Method, Arc<str>, Status),
}

/// The way from a component or an operation to a shape.
#[derive(Clone)]
pub struct Site {
    owner: Owner,
    steps: Vec<String>,
}

/// Whether a text of the source may become part of a name. A secret never looks so.
pub fn is_word(text: &str) -> bool {
    (1..=32).contains(&text.len())
        && text.chars().all(|it| it.is_ascii_alphabetic() || "_-.".contains(it))
}

impl Site {
    /// The steps that are no field, as openapi-python-client names them.
    pub const ITEM: &str = "~item";
    pub const VALUE: &str = "~additional_property";
    pub const CASE: &str = "~type";

    pub fn at(owner: Owner) -> Site {
        Site { owner, steps: Vec::new() }
    }

    pub fn within(&mut self, step: &str, work: impl FnOnce(&mut Site)) {
        self.steps.push(step.to_owned());
        work(self);
        self.steps.pop();
    }

    pub fn is_component(&self) -> bool {
        self.steps.is_empty() && matches!(self.owner, Owner::Component(_))
    }

    pub fn is_case_of_component(&self) -> bool {
        matches!(self.owner, Owner::Component(_)) && self.steps.iter().all(|it| it.starts_with('~'))
    }

    /// The nearest field or parameter that holds it.
    pub fn field(&self) -> Option<&str> {
        let parameter =
            if let Owner::Parameter(_, name) = &self.owner { Some(&**name) } else { None };
        self.steps.iter().map(String::as_str).rfind(|it| !it.starts_with('~')).or(parameter)
    }

    /// What a generator calls a shape that stands here.
    pub fn generated_name(&self) -> String {
        let owner = match &self.owner {
            Owner::Component(name) => name.to_string(),
            Owner::Parameter(path, name) => operation_id("get", path) + name,
            Owner::Body(method, path) => operation_id(method.name(), path) + "body",
            Owner::Reply(method, path, status) => {
                format!("{}response{status}", operation_id(method.name(), path))
            }
        };
        folded(&(owner + &self.steps.concat()))
    }

    /// The words of what holds it, its own field aside: `admin`, `order`.
    fn context(&self) -> Vec<String> {
        let owner = match &self.owner {
            Owner::Component(name) => name.to_string(),
            Owner::Parameter(path, _) | Owner::Body(_, path) | Owner::Reply(_, path, _) => {
                segments(path).filter(|it| parameter_name(it).is_none()).map(singular).join("_")
            }
        };
        let fields = self.steps.iter().filter(|it| is_word(it)).collect_vec();
        let outer = fields.iter().rev().skip(1).rev().map(|it| singular(it));
        let words = snake_case(&std::iter::once(owner).chain(outer).collect_vec().join("_"));
        words.split('_').filter(|it| is_word(it)).map(String::from).collect()
    }

    /// What it is to its holder: `address`, `item` of `items`, or `response`.
    fn role(&self) -> String {
        match (
            self.field().map(|it| it.trim_end_matches("[]")).filter(|it| is_word(it)),
            &self.owner,
        ) {
            (Some(field), _) if self.steps.last().is_some_and(|it| it == Site::ITEM) => {
                singular(field)
            }
            (Some(field), _) => field.to_owned(),
            (None, Owner::Body(..)) => "request".into(),
            (None, Owner::Reply(_, _, Status::Code(400..))) => "error".into(),
            (None, Owner::Reply(..)) => "response".into(),
            (None, _) => String::new(),
        }
    }

    pub fn name(&self) -> String {
        match &self.owner {
            Owner::Component(name) if self.steps.is_empty() => name.to_string(),
            _ => joined(&self.context(), &self.role()),
        }
    }
}

/// `order` and `order_status` give `OrderStatus`.
fn joined(context: &[String], role: &str) -> String {
    let role = snake_case(role);
    let own = role.split('_').collect_vec();
    let words = context.iter().map(String::as_str).filter(|it| !own.contains(it)).unique();
    words.chain(own.iter().copied()).join("_").to_upper_camel_case()
}

/// The names that would suit a shape, the best first.
pub fn wishes(schema: &Schema, sites: &[Site], names: &[String], fingerprint: u64) -> Vec<String> {
    let roles = sites.iter().map(Site::role).counts();
    let role = roles.into_iter().max_by(|a, b| (a.1, &b.0).cmp(&(b.1, &a.0))).unwrap_or_default().0;
    let common = common_context(sites);
    let (placed, has_topic) =
        (joined(&common, &role), common.iter().any(|it| it != "admin" && it != "store"));

    let mut wishes = Vec::from_iter(by_structure(schema, names));
    let content = if let Kind::Object(shape) = &schema.kind { topic(shape) } else { None };
    let is_whole = sites.iter().any(|it| it.field().is_none());
    let (kind, is_bare) = match &schema.kind {
        Kind::Object(shape) if shape.properties.is_empty() => ("Map", false),
        Kind::Object(shape) => {
            ("Data", matches!(&shape.properties[..], [only] if !is_nested(&only.schema)))
        }
        Kind::Enum(_) => ("Enum", false),
        _ => ("Filter", false),
    };
    if let Some(content) = content {
        let content = format!("{content}_{}", if is_whole { &role } else { "object" });
        wishes.extend((is_bare || is_whole && !has_topic).then(|| joined(&[], &content)));
        wishes.extend(
            is_whole.then(|| [placed.clone(), joined(&common, &content)]).into_iter().flatten(),
        );
    }
    // One word alone, such as `Order`, would be taken for an entity.
    let is_telling = snake_case(&placed).contains('_') && matches!(kind, "Data" | "Enum");
    wishes.extend(is_telling.then(|| placed.clone()));
    wishes.push(format!("{placed}{kind}"));
    wishes.push(format!("{placed}{kind}_{:06x}", fingerprint >> 40));
    wishes.retain(|it| it.starts_with(char::is_alphabetic));
    wishes
}

/// The words that all contexts have, in the order of the least of them.
fn common_context(sites: &[Site]) -> Vec<String> {
    let mut least = sites[0].context();
    let mut common = least.clone();
    for site in &sites[1..] {
        if common.is_empty() {
            break;
        }
        let context = site.context();
        common.retain(|word| context.contains(word));
        least = least.min(context);
    }
    least.retain(|word| common.contains(word));
    least
}

fn is_nested(schema: &Schema) -> bool {
    matches!(schema.kind, Kind::Ref(_) | Kind::Array(_) | Kind::AllOf(_) | Kind::Object(_))
}

/// What an object is mainly about, by its fields.
fn topic(shape: &ObjectShape) -> Option<String> {
    let names =
        shape.properties.iter().map(|it| it.name.as_str()).filter(|it| is_word(it)).collect_vec();
    let nested = shape.properties.iter().find(|it| is_word(&it.name) && is_nested(&it.schema));
    match names[..] {
        _ if names.contains(&"deleted") && names.contains(&"id") => Some("delete".into()),
        [_] | [_, _] => Some(names.join("_and_")),
        _ => nested.map(|it| it.name.as_str()).or(names.first().copied()).map(String::from),
    }
}

/// A shape that is the same wherever it stands, as a map or a filter is.
fn by_structure(schema: &Schema, names: &[String]) -> Option<String> {
    let of = |schema| by_structure(schema, names);
    Some(match &schema.kind {
        Kind::Boolean => "Boolean".into(),
        Kind::Number(_) => "Number".into(),
        Kind::String(_) => "String".into(),
        Kind::Ref(id) => names[id.0].clone(),
        Kind::Array(shape) => of(&shape.items)? + "List",
        Kind::Object(shape) => match &shape.properties[..] {
            [] if shape.additional.is_open() => "JsonObject".into(),
            [] => of(&shape.additional)? + "Map",
            all if all.iter().all(|it| it.name.starts_with('$')) => {
                all.iter()
                    .filter(|it| it.name == "$gt")
                    .find_map(|it| of(&it.schema))
                    .unwrap_or_default()
                    + "Operators"
            }
            _ => return None,
        },
        Kind::AnyOf(cases) => {
            match cases.iter().filter_map(of).find(|it| it.ends_with("Operators")) {
                Some(operators) => operators.replace("Operators", "Filter"),
                None => cases.iter().map(of).collect::<Option<Vec<_>>>()?.join("Or"),
            }
        }
        _ => return None,
    })
}
