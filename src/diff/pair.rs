//! How two schemas differ at their own level. It knows nothing of direction.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value as Json;

use super::matching::match_up;
use crate::document::Document;
use crate::document::shape::{AllOf, Shape, alternatives};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    RequiredFieldAdded,
    OptionalFieldAdded,
    FieldRemoved,
    NowRequired,
    NowOptional,
    AllowsLess,
    AllowsMore,
    /// An object began to refuse other keys.
    NowStrict,
    NoLongerStrict,
    DefaultChanged,
    NowUnknown,
    NowKnown,
}

pub struct Finding {
    pub difference: Difference,
    /// The field that it is about, or nothing where it is about the schema itself.
    pub field: String,
    pub message: String,
}

#[derive(Default)]
pub struct Pair<'a> {
    pub findings: Vec<Finding>,
    /// What is still to compare, each with the step to it, such as `.title` or `[]`.
    pub parts: Vec<(String, AllOf<'a>, AllOf<'a>)>,
}

impl<'a> Pair<'a> {
    /// `documents` are the old and the new one.
    pub fn of(old: &[&'a Json], new: &[&'a Json], documents: [Document<'a>; 2]) -> Pair<'a> {
        let mut pair = Pair::default();
        pair.schemas(old, new, documents);
        pair
    }

    fn find(&mut self, difference: Difference, field: &str, message: impl Into<String>) {
        self.findings.push(Finding { difference, field: field.into(), message: message.into() });
    }

    fn schemas(&mut self, old: &[&'a Json], new: &[&'a Json], documents: [Document<'a>; 2]) {
        let (before, after) = (alternatives(old, documents[0]), alternatives(new, documents[1]));
        let is_unknown = |shapes: &[Shape]| shapes.iter().any(|shape| shape.kind.is_none());
        match (is_unknown(&before), is_unknown(&after)) {
            (true, true) => return,
            (true, false) => {
                return self.find(Difference::NowKnown, "", "was any value, and now has a schema");
            }
            (false, true) => {
                return self.find(Difference::NowUnknown, "", "is no longer known");
            }
            (false, false) => {}
        }
        let default = |all: &[&'a Json]| all.iter().find_map(|it| it.get("default"));
        if let (Some(was), Some(is)) = (default(old), default(new))
            && was != is
        {
            self.find(
                Difference::DefaultChanged,
                "",
                format!("the default was {was}, and is {is}"),
            );
        }
        for matched in match_up(&before, &after, documents) {
            match matched {
                (Some(old), Some(new)) => self.shapes(old, new),
                (Some(old), None) => {
                    self.find(Difference::AllowsLess, "", format!("can no longer be {}", name(old)))
                }
                (None, Some(new)) => {
                    self.find(Difference::AllowsMore, "", format!("can now be {}", name(new)))
                }
                (None, None) => {}
            }
        }
    }

    fn shapes(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        let (lost, gained) = match (&old.values, &new.values) {
            (Some(was), Some(is)) => (was - is, is - was),
            (None, Some(is)) => {
                self.find(Difference::AllowsLess, "", format!("can now only be {}", list(is)));
                (BTreeSet::new(), old.doubts(is))
            }
            (Some(was), None) => {
                self.find(
                    Difference::AllowsMore,
                    "",
                    format!("is no longer limited to {}", list(was)),
                );
                (new.doubts(was), BTreeSet::new())
            }
            (None, None) => {
                self.constraints(old, new);
                Default::default()
            }
        };
        if !lost.is_empty() {
            self.find(Difference::AllowsLess, "", format!("can no longer be {}", list(&lost)));
        }
        if !gained.is_empty() {
            self.find(Difference::AllowsMore, "", format!("can now be {}", list(&gained)));
        }
        match old.kind {
            Some("object") => self.objects(old, new),
            Some("array") => {
                let length = old.tuple_length().max(new.tuple_length());
                self.parts
                    .extend((0..length).map(|at| (format!("[{at}]"), old.item(at), new.item(at))));
                self.parts.push(("[]".into(), old.item(length), new.item(length)));
            }
            _ => {}
        }
    }

    fn constraints(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        let (less, more) = (Difference::AllowsLess, Difference::AllowsMore);
        for (was, is) in old.limits().into_iter().zip(new.limits()) {
            if was != is {
                let [from, to] = [was, is].map(|it| {
                    it.map_or("no limit".into(), |it| format!("{} {}", it.keyword, it.value))
                });
                self.find(
                    if was < is { less } else { more },
                    "",
                    format!("had {from}, and has {to}"),
                );
            }
        }
        let (was, is) = (old.rules(), new.rules());
        is.difference(&was).for_each(|rule| self.find(less, "", format!("gained a rule: {rule}")));
        was.difference(&is).for_each(|rule| self.find(more, "", format!("lost a rule: {rule}")));
    }

    fn objects(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        let (before, mut after) = (old.properties(), new.properties());
        let rest = |shape: &Shape<'a>| shape.keyword("additionalProperties");
        if after.is_empty() && !before.is_empty() && rest(new).iter().all(|it| **it == true) {
            return self.find(Difference::NowUnknown, "", "its fields are no longer known");
        }
        let (was_required, is_required) = (old.required(), new.required());
        for (name, schema) in before {
            let Some(successor) = after.remove(name) else {
                self.find(Difference::FieldRemoved, name, "the field is gone");
                continue;
            };
            match (was_required.contains(name), is_required.contains(name)) {
                (false, true) => self.find(Difference::NowRequired, name, "is now required"),
                (true, false) => self.find(Difference::NowOptional, name, "is now optional"),
                _ => {}
            }
            self.parts.push((format!(".{name}"), schema, successor));
        }
        for name in after.into_keys() {
            if is_required.contains(name) {
                self.find(Difference::RequiredFieldAdded, name, "a new required field");
            } else {
                self.find(Difference::OptionalFieldAdded, name, "a new optional field");
            }
        }
        match (old.is_strict(), new.is_strict()) {
            (false, false) => self.parts.push((".*".into(), rest(old), rest(new))),
            (false, true) => self.find(Difference::NowStrict, "", "other fields are now refused"),
            (true, false) => {
                self.find(Difference::NoLongerStrict, "", "other fields are now allowed")
            }
            (true, true) => {}
        }
    }
}

fn name(shape: &Shape) -> String {
    let fields: BTreeSet<_> = shape.properties().into_keys().map(String::from).collect();
    match (&shape.values, shape.kind.unwrap_or_default()) {
        (Some(values), _) => list(values),
        (_, "object") if !fields.is_empty() => format!("an object with {}", list(&fields)),
        (_, "null") => "null".into(),
        (_, kind @ ("object" | "array")) => format!("an {kind}"),
        (_, kind) => format!("a {kind}"),
    }
}

fn list(values: &BTreeSet<String>) -> String {
    const SHOWN: usize = 6;
    let shown = values.iter().take(SHOWN).join(", ");
    if values.len() > SHOWN { format!("{shown} and {} more", values.len() - SHOWN) } else { shown }
}
