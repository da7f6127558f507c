//! Reads a query: what it wants done, by whom, and the things that it names.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::shape::{ACTORS, Intent};
use super::thesaurus::{Entry, THESAURUS};
use super::words;

const PHRASE_WEIGHT: f32 = 1.2;
const LOOSE_WEIGHT: f32 = 0.55;
const SYNONYM_WEIGHT: f32 = 0.9;
/// Each further alternative of a thesaurus entry counts this much of the one before.
const ALTERNATIVE_DECAY: f32 = 0.85;
/// A word that was read as a verb still counts a little as itself.
const VERB_WEIGHT: f32 = 0.3;
/// So does one that was read as something else.
const OVERRULED_WEIGHT: f32 = 0.6;
const PREFIX_WEIGHT: f32 = 0.7;
/// In words.
const LONGEST_CONTRACTION: usize = 4;

/// The words of the indexed paths.
#[derive(Default)]
pub struct Vocabulary {
    pub words: BTreeSet<String>,
    pub stems: FxHashSet<String>,
    /// Stems that are a whole segment. A route of that name beats any synonym.
    pub whole_names: FxHashSet<String>,
    /// Stems that follow each other within one segment: `price list`.
    pub pairs: FxHashSet<(String, String)>,
    /// The stems of each segment of the store's own paths.
    pub own_names: FxHashSet<Vec<String>>,
    /// Stems that name an action: `cancel`.
    pub actions: FxHashSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The thing asked about.
    Head,
    /// What it belongs to.
    Context,
    /// What is changed by it: "add a variant to the *cart*".
    Target,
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

impl Concept {
    pub fn is_only_verb(&self) -> bool {
        self.readings.iter().all(|it| it.weight <= VERB_WEIGHT)
    }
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
        is_indexed: &dyn Fn(&str) -> bool,
    ) -> Question {
        let words = words::split(query)
            .into_iter()
            .map(|word| corrected(word, vocabulary, is_indexed))
            .collect_vec();
        let mut reader = Reader {
            vocabulary,
            is_indexed,
            stems: words.iter().map(|word| words::stems(word).concat()).collect(),
            first: words.iter().position(|word| !words::is_preamble(word)).unwrap_or(0),
            in_phrase: vec![false; words.len()],
            words,
            role: Role::Head,
            head_is_plural: None,
            question: Question::default(),
        };
        (0..reader.words.len()).for_each(|at| reader.read(at));
        reader.finish()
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

/// Goes through the words of a query once, from the left.
struct Reader<'a> {
    vocabulary: &'a Vocabulary,
    is_indexed: &'a dyn Fn(&str) -> bool,
    words: Vec<String>,
    stems: Vec<String>,
    /// The place of the first word that may be the verb.
    first: usize,
    /// For each word, whether a phrase of the thesaurus has taken it.
    in_phrase: Vec<bool>,
    role: Role,
    /// None until the query has named a thing.
    head_is_plural: Option<bool>,
    question: Question,
}

impl Reader<'_> {
    fn read(&mut self, at: usize) {
        let (mut readings, mut is_verb) = self.consult_thesaurus(at);
        readings.extend(self.contractions(at));
        let (word, stem) = (&self.words[at], &self.stems[at]);
        let is_alone = !self.joins_next(at) && !self.joins_previous(at);
        if at == self.first
            && is_alone
            && !words::is_plural(word)
            && self.vocabulary.actions.contains(stem)
        {
            self.question.intent.get_or_insert(Intent::Act);
            is_verb = false;
        }
        let names_audience = word == "store"
            && is_alone
            && self.words.len() > 1
            && (at == 0 || self.role == Role::Context);
        if names_audience {
            self.question.audience = Some("store");
        }
        if !words::is_filler(word) {
            let has_better_name = readings.iter().any(|it| it.weight > LOOSE_WEIGHT)
                && !self.vocabulary.whole_names.contains(stem);
            let weight = match () {
                () if is_verb => VERB_WEIGHT,
                () if self.in_phrase[at] || names_audience || has_better_name => OVERRULED_WEIGHT,
                () => 1.0,
            };
            if readings.is_empty() && !is_verb && !(self.is_indexed)(stem) {
                readings.extend(completions(word, self.vocabulary));
            }
            readings.push(Reading { stems: vec![stem.clone()], weight });
        }
        let names_thing = |reading: &Reading| {
            reading.weight > LOOSE_WEIGHT && self.vocabulary.stems.contains(&reading.stems[0])
        };
        let role = if self.is_actor(at, &readings) { Role::Condition } else { self.role };
        if role == Role::Head && !is_verb && readings.iter().any(names_thing) {
            self.head_is_plural = Some(words::is_plural(word));
        }
        if !readings.is_empty() {
            self.question.concepts.push(Concept { readings, role });
        }
        if self.head_is_plural.is_some() && !self.in_phrase[at] {
            self.change_role(at);
        }
    }

    /// The readings of the longest phrases that start here, and whether the word is only a verb.
    fn consult_thesaurus(&mut self, at: usize) -> (Vec<Reading>, bool) {
        let is_compound = self.joins_previous(at) || self.joins_next(at);
        // "Edit" asks for a change, but "edited" describes, and so does the "list" of "price list".
        let may_be_verb = |entry: &Entry| {
            (entry.words[0].starts_with(&self.words[at]) || !entry.meaning.names.is_empty())
                && (at <= self.first || !entry.meaning.only_leading)
                && !self.joins_previous(at)
        };
        let found =
            THESAURUS.iter().filter_map(|entry| Some((entry, entry.find(&self.stems, at)?)));
        let usable = found.filter(|(entry, places)| {
            places.iter().all(|&place| !self.in_phrase[place])
                && (!entry.meaning.only_leading || may_be_verb(entry))
                // A store with `/free-shipping` means that route, and no promotion.
                && (places.len() == 1 || !self.vocabulary.own_names.contains(&entry.stems))
                && (!is_compound || places.len() > 1 || entry.meaning.names.is_empty())
        });
        let longest = usable
            .map(|(entry, places)| (&entry.meaning, may_be_verb(entry), places))
            .max_set_by_key(|it| it.2.len());

        let (mut readings, mut is_verb) = (Vec::new(), false);
        for (meaning, may_be_verb, places) in longest {
            if may_be_verb && meaning.intent.is_some() {
                // The first verb decides, unless a later phrase names the very operation.
                let overrules =
                    !meaning.names.is_empty() && !meaning.is_loose && !self.asks_to_read();
                if self.question.intent.is_none() || overrules {
                    self.question.intent = meaning.intent;
                }
                is_verb |= meaning.names.is_empty();
            }
            self.question.audience = self.question.audience.or(meaning.audience);
            let weight = match places.len() {
                _ if meaning.is_loose => LOOSE_WEIGHT,
                1 => SYNONYM_WEIGHT,
                _ => PHRASE_WEIGHT,
            };
            let names = meaning.names.iter().cloned().zip(0..);
            readings.extend(names.map(|(stems, rank)| Reading {
                stems,
                weight: weight * ALTERNATIVE_DECAY.powi(rank),
            }));
            if places.len() > 1 {
                places.into_iter().for_each(|place| self.in_phrase[place] = true);
            }
        }
        (readings, is_verb)
    }

    /// The names in paths that stand for the words from here on: `cod` for "cash on delivery", and
    /// `waitlist` for "wait list".
    fn contractions(&self, at: usize) -> Vec<Reading> {
        let phrases = (2..=LONGEST_CONTRACTION).filter_map(|it| self.words.get(at..at + it));
        let has_initials = |it: &&[String]| {
            it.len() > 2 && !words::is_filler(&it[0]) && !words::is_filler(&it[it.len() - 1])
        };
        let initials = |it: &[String]| it.iter().filter_map(|word| word.chars().next()).collect();
        let short = phrases.clone().filter(has_initials).map(initials);
        // Initials spell a common word by chance: "a dozen dresses".
        let short =
            short.filter(|it: &String| !THESAURUS.iter().any(|entry| entry.words.contains(it)));
        let names = short.chain(phrases.map(<[String]>::concat)).map(|it| words::stems(&it));
        let known = names.filter(|it| self.vocabulary.stems.contains(&it[0]));
        known.map(|stems| Reading { stems, weight: PHRASE_WEIGHT }).collect()
    }

    /// Whether the word only says who does something: "the *client* wants a refund".
    fn is_actor(&self, at: usize, readings: &[Reading]) -> bool {
        let people = words::stems(ACTORS);
        let is_person =
            readings.iter().any(|it| it.stems.len() == 1 && people.contains(&it.stems[0]));
        let tells_of_one = !words::is_plural(&self.words[at])
            && self.words.get(at + 1).is_some_and(|next| words::follows_subject(next));
        let follows_modal = at > 0 && words::is_modal(&self.words[at - 1]);
        is_person && at == self.first && (tells_of_one || follows_modal)
    }

    fn change_role(&mut self, at: usize) {
        let (role, intent) = match (self.words[at].as_str(), self.question.intent) {
            ("to" | "into" | "onto" | "in", Some(Intent::Add)) => {
                (Role::Target, Some(Intent::Attach))
            }
            ("into" | "onto", None) => (Role::Target, Some(Intent::Attach)),
            ("from", Some(Intent::Remove)) => (Role::Target, Some(Intent::Detach)),
            ("of" | "on", intent @ Some(Intent::Update)) => (Role::Target, intent),
            (word, intent) if words::starts_condition(word) => (Role::Condition, intent),
            (word, intent) if words::starts_context(word) => (Role::Context, intent),
            _ => return,
        };
        (self.role, self.question.intent) = (role, intent);
    }

    /// Whether a path has this word and the next in one segment.
    fn joins_next(&self, at: usize) -> bool {
        self.stems[at..]
            .iter()
            .cloned()
            .next_tuple()
            .is_some_and(|pair| self.vocabulary.pairs.contains(&pair))
    }

    fn joins_previous(&self, at: usize) -> bool {
        at > 0 && self.joins_next(at - 1)
    }

    fn asks_to_read(&self) -> bool {
        matches!(self.question.intent, Some(Intent::List | Intent::Get | Intent::Read))
    }

    fn finish(mut self) -> Question {
        let is_order = matches!(self.words.as_slice(), [verb, next, ..] if !words::is_filler(verb) && words::starts_object(next));
        // "Show the orders" wants a list, and "show the order" wants one.
        let is_many = self.head_is_plural == Some(true)
            || self.words.iter().any(|word| word == "all")
            || (self.role == Role::Head
                && self.words.last().is_some_and(|word| words::is_plural(word)));
        let is_one = self.words.iter().any(|word| word == "one" || word == "single");
        self.question.intent = match self.question.intent {
            Some(Intent::Read | Intent::Get) if is_one => Some(Intent::Get),
            None if is_order => Some(Intent::Act),
            None | Some(Intent::Read | Intent::Get) if is_many => Some(Intent::List),
            intent => intent,
        };
        self.question
    }
}

pub fn is_known(word: &str, is_indexed: &dyn Fn(&str) -> bool) -> bool {
    let stem = words::stems(word).concat();
    words::is_filler(word)
        || is_indexed(&stem)
        || THESAURUS.iter().any(|it| it.stems.contains(&stem))
}

fn corrected(word: String, vocabulary: &Vocabulary, is_indexed: &dyn Fn(&str) -> bool) -> String {
    if is_known(&word, is_indexed) {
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
