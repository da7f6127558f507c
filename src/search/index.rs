//! Ranks records: shared words find them, and the shape of each operation settles the order.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fusion::{Ranking, best_first, fuse};
use super::question::{self, Concept, Question, Reading, Role, Vocabulary};
use super::record::Record;
use super::shape::Shape;
use super::words;
use crate::api::Method;
use crate::document::paths;

pub const MAX_QUERY_BYTES: usize = 1_000;
pub const MAX_WORDINGS: usize = 5;
/// A match is weak where it has less than this share of the words.
const STRONG_COVERAGE: f32 = 0.5;
/// How many of the best matches by words are ordered by shape.
const CANDIDATES: usize = 400;
/// What a word counts in each part of a record but the one where it counts most.
const REPEAT_SHARE: f32 = 0.03;
/// What it costs an operation that its path names something which the query does not.
const UNMENTIONED_COST: f32 = 0.55;
/// Under 1, so that meeting many words of a query beats meeting one of them well.
const CONCEPT_POWER: f32 = 0.7;
/// How much the words count against the shape.
const WORDS_POWER: f32 = 1.35;
/// Scores are rounded to so many steps in one, so that the order of a sum breaks no tie.
const SCORE_STEPS: f32 = 1_000.0;
/// What a word gains in the store's own routes where core has no use for it: "wishlist", "Algolia".
const OWN_WORD_BONUS: f32 = 1.3;

/// The parts of a record that are searched.
#[derive(Clone, Copy)]
enum Facet {
    Subject,
    Parents,
    Summary,
    Keywords,
    Parameters,
    Description,
}

impl Facet {
    const ALL: [Facet; 6] = [
        Facet::Subject,
        Facet::Parents,
        Facet::Summary,
        Facet::Keywords,
        Facet::Parameters,
        Facet::Description,
    ];

    /// What a word of the query is worth when it is found here.
    fn weight(self, role: Role) -> f32 {
        match (self, role) {
            (Facet::Subject, Role::Head) => 1.0,
            (Facet::Parents, Role::Head) => 0.75,
            (Facet::Subject | Facet::Parents, Role::Target) => 1.0,
            (Facet::Subject, Role::Context) => 0.7,
            (Facet::Parents, Role::Context) => 0.8,
            (Facet::Subject | Facet::Parents, Role::Condition) => 0.45,
            (Facet::Summary, Role::Condition) => 0.35,
            (Facet::Summary, _) => 0.7,
            (Facet::Keywords, _) => 0.45,
            (Facet::Parameters, _) => 0.35,
            (Facet::Description, _) => 0.2,
        }
    }

    fn stems(self, record: &Record, shape: &Shape) -> Vec<String> {
        match self {
            Facet::Subject => shape.subject.clone(),
            Facet::Parents => shape.parents.clone(),
            Facet::Summary => words::stems(&record.summary),
            Facet::Keywords => words::stems(
                &record.keywords.iter().filter(|word| **word != record.audience).join(" "),
            ),
            Facet::Parameters => {
                let all = record
                    .path_parameters
                    .iter()
                    .chain(&record.query_parameters)
                    .chain(&record.body_parameters);
                words::stems(&all.map(|parameter| &parameter.name).join(" "))
            }
            Facet::Description => words::stems(&record.description),
        }
    }
}

/// For each stem, the numbers of the records that have it.
type Postings = FxHashMap<String, Vec<usize>>;

pub struct Found<'a> {
    /// Best first.
    pub records: Vec<&'a Record>,
    /// The best lacks many words of each wording.
    pub is_weak: bool,
}

pub struct Index {
    records: Vec<Record>,
    shapes: Vec<Shape>,
    vocabulary: Vocabulary,
    /// In the order of [`Facet::ALL`].
    postings: Vec<Postings>,
}

impl Index {
    pub fn new(records: Vec<Record>) -> Index {
        let shapes: Vec<Shape> = records.par_iter().map(Shape::of).collect();
        let postings_of = |part: &Facet| {
            let mut postings = Postings::default();
            let stems = records.par_iter().zip(&shapes).map(|(it, shape)| part.stems(it, shape));
            for (number, stems) in stems.collect::<Vec<_>>().into_iter().enumerate() {
                for stem in stems.into_iter().sorted_unstable().dedup() {
                    postings.entry(stem).or_default().push(number);
                }
            }
            postings
        };
        let postings = Facet::ALL.par_iter().map(postings_of).collect();
        Index { vocabulary: vocabulary(&records, &shapes), records, shapes, postings }
    }

    /// The best records for one or more wordings of the same request.
    pub fn search(&self, wordings: &[String], limit: usize) -> Result<Found<'_>> {
        ensure!(
            (1..=MAX_WORDINGS).contains(&wordings.len()),
            "give from 1 to {MAX_WORDINGS} wordings, not {}",
            wordings.len()
        );
        ensure!(
            wordings.iter().all(|it| it.len() <= MAX_QUERY_BYTES),
            "the query is longer than {MAX_QUERY_BYTES} bytes; use a few words"
        );
        let is_indexed = |stem: &str| self.frequency(&Facet::ALL, stem) > 0;
        let parse = |query: &String| Question::parse(query, &self.vocabulary, &is_indexed);
        let questions = wordings.iter().map(parse).collect_vec();
        let rankings = wordings.iter().zip(&questions).map(|(query, it)| self.rank(query, it));
        let rankings = rankings.collect_vec();
        let best = fuse(&rankings).take(limit).collect_vec();
        let is_covered =
            |it| best.first().is_some_and(|&at| self.coverage(at, it) >= STRONG_COVERAGE);
        Ok(Found {
            is_weak: rankings.iter().all(|it| it.named.is_empty())
                && !questions.iter().any(is_covered),
            records: best.iter().map(|&at| &self.records[at]).collect(),
        })
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    fn rank(&self, query: &str, question: &Question) -> Ranking {
        let matches = self.word_scores(question).into_iter().enumerate().filter(|it| it.1 > 0.0);
        let scored = matches
            .k_smallest_by(CANDIDATES, best_first)
            .map(|(number, score)| (number, score.powf(WORDS_POWER) * self.fit(number, question)))
            .map(|(number, score)| (number, (score * SCORE_STEPS).round()))
            .sorted_by(best_first)
            .collect_vec();
        let coverage = scored.first().map_or(0.0, |it| self.coverage(it.0, question));
        Ranking { named: self.named_by(query), scored, coverage }
    }

    /// The share of the things in a question that a record's path or summary names.
    fn coverage(&self, number: usize, question: &Question) -> f32 {
        let has = |stem: &String| {
            let names = [Facet::Subject, Facet::Parents, Facet::Summary];
            names.iter().any(|&part| self.holders(part, stem).binary_search(&number).is_ok())
        };
        let met = |concept: &Concept| {
            let found = concept.readings.iter().filter(|it| it.stems.iter().all(has));
            found.map(|it| it.weight.min(1.0)).fold(0.0, f32::max)
        };
        let things = question.concepts.iter().filter(|it| !it.is_only_verb()).collect_vec();
        things.iter().map(|it| met(it)).sum::<f32>() / things.len().max(1) as f32
    }

    /// Whether a query seems to be in another language: few of its words are known here.
    pub fn is_foreign(&self, query: &str) -> bool {
        let is_known = |word: &String| {
            let is_indexed = |stem: &str| self.frequency(&Facet::ALL, stem) > 0;
            question::is_known(word, &is_indexed)
        };
        let (known, unknown): (Vec<_>, Vec<_>) =
            words::split(query).into_iter().partition(is_known);
        let has_other_letters = unknown.iter().any(|it| !it.is_ascii());
        self.named_by(query).is_empty()
            && (unknown.len() > known.len().max(1)
                || has_other_letters && unknown.len() >= known.len())
    }

    /// The records that a query names outright, by a path or an operation id.
    fn named_by(&self, query: &str) -> Vec<usize> {
        let method = query.split_whitespace().find_map(Method::parse);
        let path = query
            .split_whitespace()
            .find(|word| word.starts_with('/'))
            .and_then(|url| url.split('?').next());
        let is_named = |record: &Record| match path {
            Some(path) => {
                paths::fits(&record.path, path)
                    && method.is_none_or(|method| method.name() == record.method)
            }
            None => !record.operation.is_empty() && record.operation == query.trim(),
        };
        let named = self.records.iter().positions(is_named);
        named
            .sorted_by_key(|&at| {
                (paths::precedence(&self.records[at].path), self.records[at].method != "GET")
            })
            .collect()
    }

    fn holders(&self, part: Facet, stem: &str) -> &[usize] {
        self.postings[part as usize].get(stem).map_or(&[], Vec::as_slice)
    }

    fn frequency(&self, parts: &[Facet], stem: &str) -> usize {
        parts.iter().map(|&part| self.holders(part, stem).len()).sum()
    }

    /// Rare words count more, but only mildly: "order" is common because it matters.
    fn rarity(&self, part: Facet, stem: &str) -> f32 {
        let in_paths = self.frequency(&[Facet::Subject, Facet::Parents], stem);
        let found = in_paths.max(self.frequency(&[part], stem)) as f32;
        (1.0 + self.records.len() as f32 / (1.0 + found)).ln().sqrt()
    }

    /// Each record's score by words alone: the sum, over the concepts, of its best reading.
    fn word_scores(&self, question: &Question) -> Vec<f32> {
        let nothing = || vec![0.0; self.records.len()];
        question.concepts.iter().fold(nothing(), |total, concept| {
            let readings = concept.readings.iter().map(|it| self.reading_scores(it, concept.role));
            let best = readings.fold(nothing(), |best, next| combine(best, next, f32::max));
            combine(total, best, |total, best| total + best.powf(CONCEPT_POWER))
        })
    }

    /// Zero for a record that lacks one of the reading's stems.
    fn reading_scores(&self, reading: &Reading, role: Role) -> Vec<f32> {
        let both = |left, right| if left > 0.0 && right > 0.0 { left + right } else { 0.0 };
        let stems = reading.stems.iter().map(|stem| self.stem_scores(stem, role));
        let sums = stems.reduce(|sums, next| combine(sums, next, both)).unwrap_or_default();
        // A name of two words is worth a little more than a name of one, not twice as much.
        let share = (reading.stems.len() as f32).powf(-0.75);
        sums.into_iter().map(|sum| sum * reading.weight * share).collect()
    }

    fn stem_scores(&self, stem: &str, role: Role) -> Vec<f32> {
        let mut scores = vec![0.0; self.records.len()];
        let worths = Facet::ALL.map(|part| (part, part.weight(role) * self.rarity(part, stem)));
        for (part, worth) in worths.into_iter().sorted_by(|left, right| right.1.total_cmp(&left.1))
        {
            for &number in self.holders(part, stem) {
                scores[number] += if scores[number] == 0.0 { worth } else { worth * REPEAT_SHARE };
            }
        }
        let holders = || Facet::ALL.iter().flat_map(|&part| self.holders(part, stem));
        let own = holders().filter(|&&it| self.records[it].is_own()).collect_vec();
        let own_share = own.len() as f32 / holders().count().max(1) as f32;
        for &number in own.into_iter().unique() {
            scores[number] *= 1.0 + OWN_WORD_BONUS * own_share.powf(1.5);
        }
        scores
    }

    /// How well an operation suits the question apart from the words that they share.
    fn fit(&self, number: usize, question: &Question) -> f32 {
        let (record, shape) = (&self.records[number], &self.shapes[number]);
        let unmentioned: f32 =
            shape.expected.iter().map(|(stem, cost)| cost * (1.0 - question.mentions(stem))).sum();
        shape.serves(question.intent) * standing(record, question.audience)
            / (1.0 + UNMENTIONED_COST * unmentioned)
    }
}

/// How well an operation suits whoever asks, whatever they ask for.
fn standing(record: &Record, audience: Option<&str>) -> f32 {
    let audience = match (audience, record.audience.as_str()) {
        (Some(wanted), actual) if wanted == actual => 1.0,
        (Some(_), "admin" | "store") => 0.75,
        (None, "store") => 0.93,
        _ => 1.0,
    };
    audience * if record.deprecated { 0.9 } else { 1.0 }
}

fn combine(mut scores: Vec<f32>, others: Vec<f32>, join: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    scores.iter_mut().zip(others).for_each(|(score, other)| *score = join(*score, other));
    scores
}

fn vocabulary(records: &[Record], shapes: &[Shape]) -> Vocabulary {
    let names = || shapes.iter().flat_map(|shape| &shape.names);
    // The `customer` of `POST /carts/{id}/customer` is no verb, as other routes list customers.
    let plurals = records
        .iter()
        .flat_map(|record| record.path.split('/'))
        .filter(|it| words::is_plural(it))
        .unique();
    let nouns: FxHashSet<String> = plurals.map(|plural| words::stems(plural).concat()).collect();
    let own = records.iter().zip(shapes).filter(|(record, _)| record.is_own());
    Vocabulary {
        words: records.iter().flat_map(|record| record.keywords.iter().cloned()).collect(),
        stems: names().flatten().cloned().collect(),
        whole_names: names().filter(|name| name.len() == 1).flatten().cloned().collect(),
        pairs: names().flat_map(|name| name.iter().cloned().tuple_windows()).collect(),
        own_names: own.flat_map(|(_, shape)| shape.names.iter().cloned()).collect(),
        actions: shapes
            .iter()
            .filter_map(|shape| shape.action().first().cloned())
            .filter(|it| !nouns.contains(it))
            .collect(),
    }
}
