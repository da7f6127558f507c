//! Ranks records: the engine finds the words, and the shape of each operation settles the order.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tantivy::collector::TopDocs;
use tantivy::directory::RamDirectory;
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, DisjunctionMaxQuery, Query, TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{ReloadPolicy, Searcher, TantivyDocument, Term};

use super::question::{Question, Reading, Role, Vocabulary};
use super::record::Record;
use super::shape::Shape;
use super::{route, words};
use crate::api::Method;

pub const MAX_QUERY_BYTES: usize = 1_000;
/// How many of the best matches by words are ordered by shape.
const CANDIDATES: usize = 400;
/// The least that the engine accepts.
const WRITER_MEMORY: usize = 15_000_000;
/// What it costs an operation that its path names something which the query does not.
const UNMENTIONED_COST: f32 = 0.55;

/// The parts of a record that are searched.
#[derive(Clone, Copy)]
enum Part {
    Subject,
    Parents,
    Summary,
    Keywords,
    Parameters,
    Description,
}

impl Part {
    const ALL: [Part; 6] = [
        Part::Subject,
        Part::Parents,
        Part::Summary,
        Part::Keywords,
        Part::Parameters,
        Part::Description,
    ];

    fn field(self) -> Field {
        Field::from_field_id(self as u32)
    }

    fn term(self, stem: &str) -> Term {
        Term::from_field_text(self.field(), stem)
    }

    /// What a word of the query is worth when it is found here.
    fn weight(self, role: Role) -> f32 {
        match (self, role) {
            (Part::Subject, Role::Head) => 1.0,
            (Part::Parents, Role::Head) => 0.75,
            (Part::Subject | Part::Parents, Role::Target) => 1.0,
            (Part::Subject, Role::Context) => 0.7,
            (Part::Parents, Role::Context) => 0.8,
            (Part::Subject | Part::Parents, Role::Condition) => 0.45,
            (Part::Summary, Role::Condition) => 0.35,
            (Part::Summary, _) => 0.7,
            (Part::Keywords, _) => 0.3,
            (Part::Parameters, _) => 0.35,
            (Part::Description, _) => 0.2,
        }
    }

    fn stems(self, record: &Record, shape: &Shape) -> Vec<String> {
        match self {
            Part::Subject => shape.subject.clone(),
            Part::Parents => shape.parents.clone(),
            Part::Summary => words::stems(&record.summary),
            Part::Keywords => words::stems(
                &record.keywords.iter().filter(|word| **word != record.audience).join(" "),
            ),
            Part::Parameters => {
                let all = record
                    .path_parameters
                    .iter()
                    .chain(&record.query_parameters)
                    .chain(&record.body_parameters);
                words::stems(&all.map(|parameter| &parameter.name).join(" "))
            }
            Part::Description => words::stems(&record.description),
        }
    }
}

pub struct Index {
    records: Vec<Record>,
    shapes: Vec<Shape>,
    vocabulary: Vocabulary,
    /// One segment, so a document's number is its record's.
    searcher: Searcher,
}

impl Index {
    pub fn new(records: Vec<Record>) -> Result<Index> {
        let indexing = TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false);
        let mut schema = Schema::builder();
        for part in Part::ALL {
            let options = TextOptions::default().set_indexing_options(indexing.clone());
            schema.add_text_field(&format!("part{}", part as u32), options);
        }
        let shapes: Vec<Shape> = records.par_iter().map(Shape::of).collect();
        let documents: Vec<TantivyDocument> =
            records.par_iter().zip(&shapes).map(to_document).collect();
        let mut writer = tantivy::Index::builder()
            .schema(schema.build())
            .single_segment_index_writer(RamDirectory::create(), WRITER_MEMORY)?;
        for document in documents {
            writer.add_document(document)?;
        }
        let searcher = writer
            .finalize()?
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?
            .searcher();
        let vocabulary = vocabulary(&records, &shapes);
        Ok(Index { records, shapes, vocabulary, searcher })
    }

    /// The best records for a query, best first.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<&Record>> {
        ensure!(
            query.len() <= MAX_QUERY_BYTES,
            "the query is longer than {MAX_QUERY_BYTES} bytes; use a few words"
        );
        let question =
            Question::parse(query, &self.vocabulary, &|stem| self.frequency(&Part::ALL, stem) > 0);
        let concepts = question.concepts.iter().map(|concept| {
            let readings =
                concept.readings.iter().map(|reading| self.reading_query(reading, concept.role));
            Box::new(DisjunctionMaxQuery::new(readings.collect())) as Box<dyn Query>
        });
        let by_words = BooleanQuery::union(concepts.collect());
        let matches =
            self.searcher.search(&by_words, &TopDocs::with_limit(CANDIDATES).order_by_score())?;
        let ranked = matches
            .into_iter()
            .map(|(score, address)| {
                (score * self.fit(address.doc_id as usize, &question), address.doc_id as usize)
            })
            .sorted_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(&right.1)))
            .map(|(_, number)| number);
        Ok(self
            .named_by(query)
            .into_iter()
            .chain(ranked)
            .unique()
            .take(limit)
            .map(|at| &self.records[at])
            .collect())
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
                route::fits(&record.path, path)
                    && method.is_none_or(|method| method.name() == record.method)
            }
            None => !record.operation.is_empty() && record.operation == query.trim(),
        };
        let named = self.records.iter().positions(is_named);
        named
            .sorted_by_key(|&at| {
                (route::precedence(&self.records[at].path), self.records[at].method != "GET")
            })
            .collect()
    }

    fn frequency(&self, parts: &[Part], stem: &str) -> u64 {
        parts.iter().map(|part| self.searcher.doc_freq(&part.term(stem)).unwrap_or(0)).sum()
    }

    /// Rare words count more, but only mildly: "order" is common because it matters.
    fn rarity(&self, part: Part, stem: &str) -> f32 {
        let in_paths = self.frequency(&[Part::Subject, Part::Parents], stem);
        let found = in_paths.max(self.frequency(&[part], stem)) as f32;
        (1.0 + self.records.len() as f32 / (1.0 + found)).ln().sqrt()
    }

    fn reading_query(&self, reading: &Reading, role: Role) -> Box<dyn Query> {
        let stems = reading.stems.iter().map(|stem| {
            let parts = Part::ALL.map(|part| {
                let term = Box::new(TermQuery::new(part.term(stem), IndexRecordOption::Basic));
                Box::new(ConstScoreQuery::new(term, part.weight(role) * self.rarity(part, stem)))
                    as Box<dyn Query>
            });
            Box::new(DisjunctionMaxQuery::with_tie_breaker(parts.into(), 0.03)) as Box<dyn Query>
        });
        // A name of two words is worth a little more than a name of one, not twice as much.
        let share = (reading.stems.len() as f32).powf(-0.75);
        Box::new(BoostQuery::new(
            Box::new(BooleanQuery::intersection(stems.collect())),
            reading.weight * share,
        ))
    }

    /// How well an operation suits the question apart from the words that they share.
    fn fit(&self, number: usize, question: &Question) -> f32 {
        let (record, shape) = (&self.records[number], &self.shapes[number]);
        let unmentioned: f32 =
            shape.expected.iter().map(|(stem, cost)| cost * (1.0 - question.mentions(stem))).sum();
        let audience = match (question.audience, record.audience.as_str()) {
            (Some(wanted), actual) if wanted == actual => 1.0,
            (Some(_), "admin" | "store") => 0.75,
            (None, "store") => 0.93,
            _ => 1.0,
        };
        let currency = if record.deprecated { 0.9 } else { 1.0 };
        shape.serves(question.intent) * audience * currency / (1.0 + UNMENTIONED_COST * unmentioned)
    }
}

fn to_document((record, shape): (&Record, &Shape)) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    for part in Part::ALL {
        part.stems(record, shape).iter().for_each(|stem| document.add_text(part.field(), stem));
    }
    document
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
    Vocabulary {
        words: records.iter().flat_map(|record| record.keywords.iter().cloned()).collect(),
        stems: names().flatten().cloned().collect(),
        whole_names: names().filter(|name| name.len() == 1).flatten().cloned().collect(),
        pairs: names().flat_map(|name| name.iter().cloned().tuple_windows()).collect(),
        actions: shapes
            .iter()
            .filter_map(|shape| shape.action().first().cloned())
            .filter(|it| !nouns.contains(it))
            .collect(),
    }
}
