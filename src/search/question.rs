//! Reads a query: what it wants done, by whom, and the things that it names.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::shape::Intent;
use super::thesaurus::{Entry, THESAURUS};
use super::words;

/// Verbs that are operations of their own. At the start of a query they ask for a change.
const LEADING_ACTION: Intent = Intent::Act;
const SYNONYM_WEIGHT: f32 = 0.9;
/// Each further alternative of a thesaurus entry counts this much of the one before.
const ALTERNATIVE_DECAY: f32 = 0.85;
/// A word that was read as a verb, or as part of a phrase, still counts a little as itself.
const CONSUMED_WEIGHT: f32 = 0.3;
const PREFIX_WEIGHT: f32 = 0.7;

/// The words of the indexed paths.
#[derive(Default)]
pub struct Vocabulary {
    pub words: BTreeSet<String>,
    pub stems: FxHashSet<String>,
    /// Stems that follow each other within one segment: `price list`.
    pub pairs: FxHashSet<(String, String)>,
    /// Stems that name an action: `cancel`.
    pub actions: FxHashSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The thing asked about.
    Head,
    /// What it belongs to.
    Context,
    /// What narrows it down.
    Condition,
}

/// One way to read a word or phrase: stems that must all be found.
#[derive(Debug)]
pub struct Reading {
    pub stems: Vec<String>,
    pub weight: f32,
}

/// A word or phrase of the query. Its best reading counts.
#[derive(Debug)]
pub struct Concept {
    pub readings: Vec<Reading>,
    pub role: Role,
}

#[derive(Debug, Default)]
pub struct Question {
    pub intent: Option<Intent>,
    pub audience: Option<&'static str>,
    pub concepts: Vec<Concept>,
}

impl Question {
    /// `is_indexed` tells whether a stem occurs anywhere in the records.
    pub fn parse(
        query: &str,
        vocabulary: &Vocabulary,
        is_indexed: impl Fn(&str) -> bool,
    ) -> Question {
        let words: Vec<String> = words::split(query)
            .into_iter()
            .map(|word| corrected(word, vocabulary, &is_indexed))
            .collect();
        let stems = words::stems(&words.join(" "));
        let mut question = Question::default();
        if stems.len() != words.len() {
            return question;
        }
        let in_compound = |at: usize| {
            let pair = |left: usize| {
                vocabulary.pairs.contains(&(stems[left].clone(), stems[left + 1].clone()))
            };
            (at > 0 && pair(at - 1), at + 1 < stems.len() && pair(at))
        };
        let first = words.iter().position(|word| !words::is_filler(word)).unwrap_or(0);
        let mut consumed = vec![false; words.len()];
        let (mut role, mut head) = (Role::Head, None);

        for (at, word) in words.iter().enumerate() {
            let (ends_compound, starts_compound) = in_compound(at);
            let is_compound = ends_compound || starts_compound;
            let mut readings = Vec::new();
            let mut is_verb = false;
            let entries =
                if consumed[at] { Vec::new() } else { longest_entries(&stems, at, &consumed) };
            for (entry, places) in entries {
                let meaning = &entry.meaning;
                let is_phrase = places.len() > 1;
                // "Edit" asks for a change, but "edited" describes, and so does the "list" of "price list".
                let is_imperative = *word == entry.words[0] || !meaning.names.is_empty();
                let may_be_verb =
                    is_imperative && (at <= first || !meaning.only_leading) && !ends_compound;
                if (meaning.only_leading && !may_be_verb)
                    || (is_compound && !is_phrase && meaning.intent.is_none())
                {
                    continue;
                }
                if may_be_verb && meaning.intent.is_some() {
                    question.intend(meaning.intent, !meaning.names.is_empty());
                    is_verb |= meaning.names.is_empty();
                }
                question.audience = question.audience.or(meaning.audience);
                let boost = if is_phrase { 1.3 } else { 1.0 };
                readings.extend(meaning.names.iter().zip(0..).map(|(stems, rank)| Reading {
                    stems: stems.clone(),
                    weight: boost * SYNONYM_WEIGHT * ALTERNATIVE_DECAY.powi(rank),
                }));
                if is_phrase {
                    places.iter().for_each(|&place| consumed[place] = true);
                }
            }
            if at == first
                && !is_compound
                && !words::is_plural(word)
                && vocabulary.actions.contains(&stems[at])
            {
                question.intend(Some(LEADING_ACTION), false);
                is_verb = false;
            }

            let names_audience = word == "store"
                && !is_compound
                && (role != Role::Head || at == 0)
                && words.len() > 1;
            if names_audience {
                question.audience = Some("store");
            }
            if !words::is_filler(word) {
                let weight = match () {
                    () if is_verb => CONSUMED_WEIGHT,
                    () if consumed[at] || names_audience => 2.0 * CONSUMED_WEIGHT,
                    () => 1.0,
                };
                if readings.is_empty() && !is_verb && !is_indexed(&stems[at]) {
                    readings.extend(completions(word, vocabulary));
                }
                readings.push(Reading { stems: vec![stems[at].clone()], weight });
            }
            let names_thing = |reading: &Reading| vocabulary.stems.contains(&reading.stems[0]);
            if role == Role::Head && !is_verb && readings.iter().any(names_thing) {
                head = Some(word);
            }
            if !readings.is_empty() {
                question.concepts.push(Concept { readings, role });
            }
            if head.is_some() && !consumed[at] && words::starts_condition(word) {
                role = Role::Condition;
            } else if head.is_some() && !consumed[at] && words::starts_context(word) {
                role = Role::Context;
            }
        }
        question.settle_number(head, &words);
        question
    }

    /// The first verb decides, unless a later phrase names the very operation.
    fn intend(&mut self, intent: Option<Intent>, is_specific: bool) {
        let is_reading = matches!(self.intent, Some(Intent::List | Intent::Get | Intent::Read));
        if self.intent.is_none() || (is_specific && !is_reading) {
            self.intent = intent;
        }
    }

    /// "Show the orders" wants a list, and "show the order" wants one.
    fn settle_number(&mut self, head: Option<&String>, words: &[String]) {
        let is_many = head.is_some_and(|head| words::is_plural(head))
            || words.iter().any(|word| word == "all");
        self.intent = match self.intent {
            None | Some(Intent::Read | Intent::Get) if is_many => Some(Intent::List),
            intent => intent,
        };
    }

    /// How surely the query mentions a stem, from 0 to 1.
    pub fn mentions(&self, stem: &str) -> f32 {
        let readings = self.concepts.iter().flat_map(|concept| &concept.readings);
        let weights = readings
            .filter(|reading| reading.stems.iter().any(|own| own == stem))
            .map(|found| found.weight);
        weights.fold(0.0, f32::max).min(1.0)
    }
}

fn longest_entries(
    stems: &[String],
    at: usize,
    consumed: &[bool],
) -> Vec<(&'static Entry, Vec<usize>)> {
    let found = THESAURUS.iter().filter_map(|entry| Some((entry, entry.find(stems, at)?)));
    let free = found.filter(|(_, places)| places.iter().all(|&place| !consumed[place]));
    itertools::Itertools::max_set_by_key(free, |(_, places)| places.len())
}

fn corrected(word: String, vocabulary: &Vocabulary, is_indexed: impl Fn(&str) -> bool) -> String {
    let stem = words::stems(&word).concat();
    if words::is_filler(&word)
        || is_indexed(&stem)
        || THESAURUS.iter().any(|entry| entry.stems.contains(&stem))
    {
        return word;
    }
    let thesaurus =
        THESAURUS.iter().filter(|entry| entry.words.len() == 1).flat_map(|entry| &entry.words);
    let known = vocabulary.words.iter().chain(thesaurus).map(String::as_str);
    words::correct(&word, known).map_or_else(|| word.clone(), str::to_owned)
}

/// The words of the paths that an unknown word is the start of: "notif".
fn completions<'a>(
    start: &'a str,
    vocabulary: &'a Vocabulary,
) -> impl Iterator<Item = Reading> + 'a {
    let longer =
        vocabulary.words.iter().filter(move |word| start.len() >= 3 && word.starts_with(start));
    longer.take(5).map(|word| Reading { stems: words::stems(word), weight: PREFIX_WEIGHT })
}
