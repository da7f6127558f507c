//! What an operation does and to what, read from its method and path alone, so that it needs no prose.

use super::record::Record;
use super::thesaurus::THESAURUS;
use super::words;
use crate::api::english::is_verb;
use crate::document::paths::parameter_name;

/// The kinds of people that every store has.
pub const ACTORS: &str = "customer user";

/// What someone wants to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    List,
    Get,
    /// Either of the two.
    Read,
    Create,
    /// Create, or put something that exists into something else.
    Add,
    /// Add to something that the query names: "add a country to a region".
    Attach,
    Update,
    Remove,
    /// Remove from something that the query names.
    Detach,
    /// Some change that a more exact word names.
    Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    List,
    Get,
    Create,
    /// Creates under a parent: `POST /carts/{id}/line-items`.
    CreateWithin,
    /// Adds and removes links, or changes many at once.
    Manage,
    Update,
    Remove,
    /// Named by its last segment: `POST /orders/{id}/cancel`.
    Action,
    /// A POST that is named by a thing, and may create or set it: `/carts/{id}/gift-wrap`.
    Submit,
    /// A GET that is named by its last segment: `/reviews/export`.
    View,
}

pub struct Shape {
    effect: Effect,
    /// What the summary says that it does. The store's own paths keep to no convention.
    stated: Option<Effect>,
    /// The stems of the last fixed segment, with the one before it where the last is only a verb.
    pub subject: Vec<String>,
    /// The stems of the other fixed segments, without `admin` and `store`.
    pub parents: Vec<String>,
    /// The stems that a query is expected to mention, each with the cost of not doing so.
    pub expected: Vec<(String, f32)>,
    /// The stems of each fixed segment.
    pub names: Vec<Vec<String>>,
}

impl Shape {
    pub fn of(record: &Record) -> Shape {
        let has_common_prefix = matches!(record.audience.as_str(), "admin" | "store");
        let segments: Vec<&str> =
            record.path.split('/').skip(if has_common_prefix { 2 } else { 1 }).collect();
        let fixed: Vec<&str> =
            segments.iter().copied().filter(|segment| parameter_name(segment).is_none()).collect();
        let effect = effect(record, &segments);
        let names: Vec<Vec<String>> =
            fixed.iter().map(|segment| significant_stems(segment)).collect();

        let modifies_previous = matches!(effect, Effect::Action | Effect::Submit | Effect::View)
            || matches!(fixed.last(), Some(&"me" | &"batch"));
        let subject_start = names.len().saturating_sub(if modifies_previous { 2 } else { 1 });
        let mut expected: Vec<(String, f32)> = Vec::new();
        for (at, name) in names.iter().enumerate().rev() {
            let cost = match fixed[at] {
                "me" => 0.35,
                "batch" => 0.6,
                // People name what the item is: "add a variant to the wishlist".
                "items" => 0.4,
                _ if at + 1 == names.len() => 1.0,
                _ => 0.5,
            };
            for stem in name {
                if !expected.iter().any(|(seen, _)| seen == stem) {
                    expected.push((stem.clone(), cost / (name.len() as f32).sqrt()));
                }
            }
        }
        let (parents, subject) = names.split_at(subject_start);
        let (subject, mut parents) = (subject.concat(), parents.concat());
        if segments.contains(&"{actor_type}") {
            parents.extend(words::stems(ACTORS));
        }
        Shape { effect, stated: stated_effect(record), subject, parents, expected, names }
    }

    /// The stems of the last segment, where that is a verb.
    pub fn action(&self) -> &[String] {
        self.names.last().filter(|_| self.effect == Effect::Action).map_or(&[], Vec::as_slice)
    }

    /// How well the operation serves an intent, from 0 to 1.
    pub fn serves(&self, intent: Option<Intent>) -> f32 {
        let effects = [self.effect].into_iter().chain(self.stated);
        effects.map(|it| self.serves_by(it, intent)).fold(0.0, f32::max)
    }

    fn serves_by(&self, effect: Effect, intent: Option<Intent>) -> f32 {
        use Effect::*;
        let Some(intent) = intent else {
            return match effect {
                List | Action | View => 1.0,
                Create | CreateWithin => 0.93,
                Get | Manage => 0.88,
                Update | Submit => 0.82,
                Remove => 0.7,
            };
        };
        match (intent, effect) {
            (Intent::List, List) | (Intent::Get, Get) | (Intent::Read, List | Get) => 1.0,
            (Intent::Get | Intent::Read, View) => 0.97,
            (Intent::Act, View) => 0.9,
            (
                Intent::Create | Intent::Add | Intent::Attach | Intent::Update | Intent::Act,
                Submit,
            ) => 0.92,
            (Intent::Remove | Intent::Detach, Submit) => 0.6,
            (Intent::List, Get | View) | (Intent::Get, List) => 0.75,
            (Intent::Attach, CreateWithin | Manage) | (Intent::Detach, Manage) => 1.0,
            (Intent::Detach, Remove) if self.names.len() > 1 => 1.0,
            (Intent::Attach, Update) | (Intent::Detach, Remove) => 0.82,
            (Intent::Attach, Create | Action) | (Intent::Detach, Update | Action) => 0.68,
            (Intent::Create, Create) | (Intent::Add, CreateWithin | Manage) => 1.0,
            (Intent::Create, CreateWithin) | (Intent::Add, Create) => 0.95,
            (Intent::Update, Update) | (Intent::Remove, Remove) | (Intent::Act, Action) => 1.0,
            (Intent::Create | Intent::Update | Intent::Remove | Intent::Act, Manage) => 0.85,
            (Intent::Act, Create | CreateWithin) => 0.9,
            (Intent::Create | Intent::Add | Intent::Update, Action) | (Intent::Act, Update) => 0.78,
            (Intent::Add, Update) | (Intent::Remove, Action) | (Intent::Act, Remove) => 0.72,
            (Intent::Create | Intent::Remove, Update) | (Intent::Update, Create | CreateWithin) => {
                0.58
            }
            (Intent::List | Intent::Get | Intent::Read, Action) => 0.5,
            _ => 0.38,
        }
    }
}

fn significant_stems(segment: &str) -> Vec<String> {
    let pairs = words::split(segment).into_iter().zip(words::stems(segment));
    pairs.filter(|(word, _)| !words::is_filler(word)).map(|(_, stem)| stem).collect()
}

fn stated_effect(record: &Record) -> Option<Effect> {
    let verb = words::stems(&record.summary).into_iter().next().filter(|_| record.is_own())?;
    let mut verbs = THESAURUS.iter().filter(|it| it.meaning.names.is_empty());
    match (verbs.find(|it| it.stems == [verb.as_str()])?.meaning.intent?, record.method) {
        (Intent::List, _) => Some(Effect::List),
        (_, "GET") => None,
        (Intent::Get | Intent::Read, _) => Some(Effect::View),
        (Intent::Create, _) => Some(Effect::Create),
        (Intent::Add | Intent::Attach, _) => Some(Effect::CreateWithin),
        (Intent::Update, _) => Some(Effect::Update),
        (Intent::Remove | Intent::Detach, _) => Some(Effect::Remove),
        (Intent::Act, _) => Some(Effect::Action),
    }
}

fn effect(record: &Record, segments: &[&str]) -> Effect {
    let last = segments.last().copied().unwrap_or_default();
    let names_one = parameter_name(last).is_some() || last == "me";
    let takes = |name: &str| record.body_parameters.iter().any(|parameter| parameter.name == name);
    let is_paged = record.query_parameters.iter().any(|parameter| parameter.name == "offset");
    let ends_in_noun =
        ["method", "item", "option", "address", "session"].iter().any(|noun| last.ends_with(noun));
    match record.method {
        "DELETE" => Effect::Remove,
        "PUT" | "PATCH" => Effect::Update,
        "POST" if last == "batch" || takes("add") || takes("remove") => Effect::Manage,
        // Signing in posts to a provider's name, and makes a token.
        "POST" if names_one && record.audience == "auth" => Effect::Create,
        "POST" if names_one => Effect::Update,
        "POST" if segments.len() == 1 => Effect::Create,
        "POST" if words::is_plural(last) || ends_in_noun => Effect::CreateWithin,
        "POST" if record.is_own() && !words::split(last).iter().any(|it| is_verb(it)) => {
            Effect::Submit
        }
        "POST" => Effect::Action,
        _ if !names_one && (words::is_plural(last) || is_paged) => Effect::List,
        _ if !names_one && (segments.len() > 1 || record.is_own()) => Effect::View,
        _ => Effect::Get,
    }
}
