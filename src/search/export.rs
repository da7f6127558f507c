//! The index as plain data, so that the docs page only has to read a query and add up.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use super::index::{self, Index};
use super::question::{self, Role, Vocabulary};
use super::shape::{ACTORS, Intent};
use super::thesaurus::{Entry, MAX_GAP, THESAURUS};
use super::words;
use crate::document::paths;

const ROLES: [Role; 4] = [Role::Head, Role::Context, Role::Target, Role::Condition];
const AUDIENCES: [Option<&str>; 3] = [None, Some("admin"), Some("store")];
const INTENTS: [Option<Intent>; 11] = {
    use Intent::*;
    [
        None,
        Some(List),
        Some(Get),
        Some(Read),
        Some(Create),
        Some(Add),
        Some(Attach),
        Some(Update),
        Some(Remove),
        Some(Detach),
        Some(Act),
    ]
};
const ENDINGS: &str = "s e es ed ing y ies ied ly er ment ments ion ions ation ations al able";

/// Its type is `SearchData` in `src/docs/page/search.js`.
pub fn export(index: &Index) -> Json {
    let indexed: BTreeSet<&String> = index.postings.iter().flat_map(|it| it.keys()).collect();
    let scores: BTreeMap<_, _> = indexed.par_iter().map(|it| (it, scores(index, it))).collect();
    let records = index.records.iter().zip(&index.shapes).map(|(record, shape)| {
        json!({
            "method": record.method,
            "path": record.path,
            "operation": record.operation,
            "precedence": paths::precedence(&record.path).into_iter().map(u8::from).join(""),
            "expected": shape.expected.iter().map(|(stem, cost)| (stem, short(*cost))).collect_vec(),
            "serves": INTENTS.map(|intent| short(shape.serves(intent))),
            "standing": AUDIENCES.map(|audience| short(index::standing(record, audience))),
        })
    });
    json!({
        "roles": ROLES.map(|role| format!("{role:?}")),
        "intents": INTENTS.map(intent_name),
        "audiences": AUDIENCES,
        "candidates": index::CANDIDATES,
        "unmentionedCost": short(index::UNMENTIONED_COST),
        "conceptPower": short(index::CONCEPT_POWER),
        "wordsPower": short(index::WORDS_POWER),
        "scoreSteps": index::SCORE_STEPS,
        "records": records.collect_vec(),
        "scores": scores.into_iter().collect_vec(),
        "language": language(&index.vocabulary, spellings(index, indexed)),
    })
}

/// What a stem is worth in each role, with the records for which it is worth that.
fn scores(index: &Index, stem: &str) -> Vec<([f64; 4], Vec<usize>)> {
    let by_role = ROLES.map(|role| index.stem_scores(stem, role));
    let mut groups: BTreeMap<[u32; 4], Vec<usize>> = BTreeMap::new();
    for number in by_role[0].iter().positions(|score| *score > 0.0) {
        groups.entry(by_role.each_ref().map(|it| it[number].to_bits())).or_default().push(number);
    }
    groups
        .into_iter()
        .map(|(bits, numbers)| (bits.map(f32::from_bits).map(short), numbers))
        .collect()
}

/// For each known stem, the words that have it. The page has no stemmer, so the usual endings are tried here.
fn spellings(index: &Index, indexed: BTreeSet<&String>) -> Vec<(String, String)> {
    let known: BTreeSet<_> =
        indexed.into_iter().chain(THESAURUS.iter().flat_map(|it| &it.stems)).collect();
    let texts = index.records.iter().flat_map(|it| {
        let parameters = it.query_parameters.iter().chain(&it.body_parameters).map(|it| &it.name);
        [&it.path, &it.summary, &it.description].into_iter().chain(&it.keywords).chain(parameters)
    });
    let written = texts
        .chain(THESAURUS.iter().flat_map(|it| &it.words))
        .unique()
        .flat_map(|it| words::split(it));
    let inflected = known.iter().flat_map(|stem| {
        let (root, last) = stem.split_at(stem.floor_char_boundary(stem.len().saturating_sub(1)));
        let irregular = [
            format!("{stem}{last}ed"),
            format!("{stem}{last}ing"),
            format!("{root}y"),
            format!("{root}ing"),
        ];
        ENDINGS.split(' ').map(move |ending| format!("{stem}{ending}")).chain(irregular)
    });
    let all: BTreeSet<String> = written.chain(inflected).collect();
    let stemmed: Vec<_> =
        all.into_par_iter().map(|word| (words::stems(&word).concat(), word)).collect();
    let groups = stemmed.into_iter().filter(|(stem, _)| known.contains(stem)).into_group_map();
    groups.into_iter().map(|(stem, words)| (stem, words.join(" "))).sorted().collect()
}

fn language(vocabulary: &Vocabulary, spellings: Vec<(String, String)>) -> Json {
    let list = |words: &'static str| words.split_whitespace().collect_vec();
    json!({
        "spellings": spellings,
        "thesaurus": THESAURUS.iter().map(entry).collect_vec(),
        "maxGap": MAX_GAP,
        "longestContraction": question::LONGEST_CONTRACTION,
        "pathWords": vocabulary.words,
        "pathStems": vocabulary.stems.iter().sorted().collect_vec(),
        "wholeNames": vocabulary.whole_names.iter().sorted().collect_vec(),
        "pairs": vocabulary.pairs.iter().map(|(left, right)| format!("{left} {right}")).sorted().collect_vec(),
        "actions": vocabulary.actions.iter().sorted().collect_vec(),
        "actors": words::stems(ACTORS),
        "fillers": list(words::FILLERS),
        "audiences": list(words::AUDIENCES),
        "determiners": list(words::DETERMINERS),
        "predicates": list(words::PREDICATES),
        "modals": list(words::MODALS),
        "contextOpeners": list(words::CONTEXT_OPENERS),
        "conditionOpeners": list(words::CONDITION_OPENERS),
        "weights": {
            "phrase": short(question::PHRASE_WEIGHT),
            "loose": short(question::LOOSE_WEIGHT),
            "synonym": short(question::SYNONYM_WEIGHT),
            "decay": short(question::ALTERNATIVE_DECAY),
            "verb": short(question::VERB_WEIGHT),
            "overruled": short(question::OVERRULED_WEIGHT),
            "prefix": short(question::PREFIX_WEIGHT),
        },
    })
}

fn entry(Entry { words, stems, has_gap, meaning }: &Entry) -> Json {
    json!({
        "words": words,
        "stems": stems,
        "hasGap": has_gap,
        "names": meaning.names,
        "intent": intent_name(meaning.intent),
        "onlyLeading": meaning.only_leading,
        "audience": meaning.audience,
        "isLoose": meaning.is_loose,
    })
}

fn intent_name(intent: Option<Intent>) -> Option<String> {
    intent.map(|it| format!("{it:?}"))
}

/// Without the digits that widening to `f64` makes up.
fn short(number: f32) -> f64 {
    (f64::from(number) * 1e6).round() / 1e6
}
