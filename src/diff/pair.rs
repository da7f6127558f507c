//! Lists how two schemas differ, without looking into their children or judging whether that is safe.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::matching::match_up;
use crate::document::Document;
use crate::document::shape::{AllOf, Shape, alternatives};
use crate::document::tree::entries;
use crate::openapi::marks_coercions;
use crate::openapi::schema::COERCED;

const MAX_RULE_CHARACTERS: usize = 120;

/// What every key is, whatever `propertyNames` adds.
static KEY: LazyLock<Json> = LazyLock::new(|| json!({ "type": "string" }));

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The old and the new one.
    pub documents: [Document<'a>; 2],
    /// The mark of a field that does not travel this way: `readOnly` in a request.
    pub unsent: &'static str,
}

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
    DefaultAdded,
    DefaultChanged,
    NoLongerCoerced,
    NowUnknown,
    NowKnown,
}

#[derive(PartialEq)]
pub struct Finding {
    pub difference: Difference,
    /// The field that it is about, or nothing where it is about the schema itself.
    pub field: String,
    pub message: String,
}

pub struct Pair<'a> {
    context: Context<'a>,
    pub findings: Vec<Finding>,
    /// What is still to compare, each with the step to it, such as `.title` or `[]`.
    pub parts: Vec<(String, AllOf<'a>, AllOf<'a>)>,
}

impl<'a> Pair<'a> {
    pub fn of(old: &[&'a Json], new: &[&'a Json], context: Context<'a>) -> Pair<'a> {
        let mut pair = Pair { context, findings: Vec::new(), parts: Vec::new() };
        pair.schemas(old, new);
        pair
    }

    fn find(&mut self, difference: Difference, field: &str, message: impl Into<String>) {
        let finding = Finding { difference, field: field.into(), message: message.into() };
        // A keyword beside a union is met in each member.
        if !field.is_empty() || !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn schemas(&mut self, old: &[&'a Json], new: &[&'a Json]) {
        let documents = self.context.documents;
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
        self.conversions(&before, &after);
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

    /// What the server does to a value before it checks it.
    fn conversions(&mut self, before: &[Shape<'a>], after: &[Shape<'a>]) {
        let stated =
            |key| [before, after].map(|all| all.iter().flat_map(|it| it.keyword(key)).next());
        match stated("default") {
            [None, Some(is)] => {
                self.find(Difference::DefaultAdded, "", format!("now has the default {is}"))
            }
            [Some(was), is] if is != Some(was) => {
                let is = is.map_or("gone".into(), Json::to_string);
                self.find(
                    Difference::DefaultChanged,
                    "",
                    format!("the default was {was}, and is {is}"),
                );
            }
            _ => {}
        }
        if matches!(stated(COERCED), [Some(_), None])
            && marks_coercions(self.context.documents[1].0)
        {
            self.find(Difference::NoLongerCoerced, "", "other forms are no longer converted");
        }
    }

    fn shapes(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        let conditions = |shape: &Shape<'a>, document: Document<'a>| {
            shape
                .conditions()
                .map(|(key, it)| format!("{key} {}", document.fingerprint(key, it)))
                .collect()
        };
        let [was, is] = self.context.documents;
        self.rules(&conditions(old, was), &conditions(new, is));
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
        self.rules(&old.rules(), &new.rules());
    }

    fn rules(&mut self, was: &BTreeSet<String>, is: &BTreeSet<String>) {
        for rule in is.difference(was) {
            self.find(
                Difference::AllowsLess,
                "",
                format!("gained a rule: {rule:.MAX_RULE_CHARACTERS$}"),
            );
        }
        for rule in was.difference(is) {
            self.find(
                Difference::AllowsMore,
                "",
                format!("lost a rule: {rule:.MAX_RULE_CHARACTERS$}"),
            );
        }
    }

    fn keys(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        let [was, is] = [old, new].map(|it| it.keyword("propertyNames"));
        if !was.is_empty() || !is.is_empty() {
            let [was, is] = [was, is].map(|all| [all, vec![&*KEY]].concat());
            self.parts.push((".(key)".into(), was, is));
        }
        // Where other keys are refused, a pattern also lets some in.
        if old.is_strict() && new.is_strict() {
            let [was, is] = [old, new].map(|shape| -> BTreeSet<_> {
                let patterns = shape.keyword("patternProperties").into_iter().flat_map(entries);
                patterns.map(|(pattern, _)| pattern).collect()
            });
            for pattern in was.symmetric_difference(&is) {
                let (difference, verb) = match is.contains(pattern) {
                    true => (Difference::AllowsMore, "allowed"),
                    false => (Difference::AllowsLess, "refused"),
                };
                self.find(difference, "", format!("keys like {pattern} are now {verb}"));
            }
        }
    }

    fn objects(&mut self, old: &Shape<'a>, new: &Shape<'a>) {
        self.keys(old, new);
        let (mut before, mut after) = (old.properties(), new.properties());
        let rest = |shape: &Shape<'a>| shape.keyword("additionalProperties");
        if after.is_empty() && !before.is_empty() && rest(new).iter().all(|it| **it == true) {
            return self.find(Difference::NowUnknown, "", "its fields are no longer known");
        }
        let Context { documents, unsent } = self.context;
        let is_unsent = |all: &AllOf<'a>, document: Document<'a>| {
            all.iter().flat_map(|it| document.parts(it)).any(|it| it[unsent] == true)
        };
        let hidden: BTreeSet<_> =
            before.extract_if(.., |_, it| is_unsent(it, documents[0])).map(|it| it.0).collect();
        for (name, _) in after.extract_if(.., |_, it| is_unsent(it, documents[1])) {
            if before.remove(name).is_some() {
                self.find(Difference::FieldRemoved, name, format!("is now {unsent}"));
            } else if !hidden.contains(name) {
                self.find(Difference::OptionalFieldAdded, name, format!("a new {unsent} field"));
            }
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
