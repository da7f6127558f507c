//! Filter, sort and paging against a plain reference, on random catalogs.

use std::cmp::Ordering;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::catalog_queries::serve;
use crate::support::Scratch;

const FIELDS: [&str; 5] = ["a", "b", "tags", "box.size", "parts.size"];

fn scalar(rng: &mut Rng) -> Value {
    match rng.usize(..8) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => ["ant", "antler", "bee", "", "7"][rng.usize(..5)].into(),
        4 => (f64::from(rng.i32(-3..6)) + 0.5).into(),
        _ => rng.i32(-3..6).into(),
    }
}

fn record(rng: &mut Rng, id: usize) -> Value {
    let tags: Value = (0..rng.usize(..4)).map(|_| scalar(rng)).collect();
    let parts: Value = (0..rng.usize(..4))
        .map(|_| json!({ "size": scalar(rng) }))
        .chain([json!({ "size": 0 })])
        .collect();
    let mut record = json!({ "a": scalar(rng), "b": scalar(rng), "tags": tags, "box": { "size": scalar(rng) }, "parts": parts });
    // The first record has every field, so that none is unknown.
    record.as_object_mut().unwrap().retain(|_, _| id == 0 || rng.usize(..5) > 0);
    record["id"] = id.into();
    record
}

/// The values at a path, with a list at its end left whole.
fn at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        _ if path.is_empty() => vec![value],
        Value::Array(items) => items.iter().flat_map(|item| at(item, path)).collect(),
        _ => value.get(step).map_or(Vec::new(), |child| at(child, rest)),
    }
}

fn spread<'a>(record: &'a Value, path: &str) -> Vec<&'a Value> {
    at(record, path)
        .into_iter()
        .flat_map(|value| value.as_array().map_or(vec![value], |items| items.iter().collect()))
        .collect()
}

fn matches(record: &Value, filter: &Value) -> bool {
    FIELDS.iter().all(|&field| {
        let (values, items) = (at(record, field), spread(record, field));
        let condition = |key: &str| filter[key].get(field);
        let [min, max] = ["min", "max"].map(|key| condition(key).and_then(Value::as_f64));
        let within = |number: f64| {
            min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)
        };
        let holds = |needle: &str| {
            items
                .iter()
                .filter_map(|it| it.as_str())
                .any(|text| text.contains(&needle.to_lowercase()))
        };
        condition("eq").is_none_or(|wanted| {
            values.contains(&wanted) || (wanted.is_null() && values.is_empty())
        }) && (min.or(max).is_none() || items.iter().filter_map(|it| it.as_f64()).any(within))
            && condition("has").is_none_or(|wanted| {
                matches!(field, "tags" | "parts.size") && items.contains(&&wanted[0])
            })
            && condition("contains").is_none_or(|needle| holds(needle.as_str().unwrap()))
    })
}

fn compare(left: &Value, right: &Value, descending: bool) -> Ordering {
    let kind = |value: &Value| {
        [value.is_number(), value.is_string(), value.is_boolean(), true].iter().position(|&is| is)
    };
    let key = |value: &Value| (value.as_f64(), value.as_str().map(str::to_owned), value.as_bool());
    let order = key(left).partial_cmp(&key(right)).unwrap();
    kind(left).cmp(&kind(right)).then(if descending { order.reverse() } else { order })
}

fn filter(rng: &mut Rng) -> Value {
    let mut filter = Value::Object(Map::new());
    let mut field = FIELDS[rng.usize(..5)];
    for _ in 0..rng.usize(..3) {
        match rng.usize(..6) {
            0 => filter["eq"][field] = scalar(rng),
            1 => filter["min"][field] = rng.i32(-3..4).into(),
            2 => filter["max"][field] = (f64::from(rng.i32(0..12)) / 2.0).into(),
            3 => filter["has"][field] = json!([scalar(rng)]),
            4 => filter["contains"][field] = ["ANT", "e", ""][rng.usize(..3)].into(),
            _ => field = FIELDS[rng.usize(..5)],
        }
    }
    filter
}

#[test]
fn queries_agree_with_the_reference() {
    let mut matched = 0;
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let records: Vec<Value> = (0..rng.usize(1..80)).map(|id| record(&mut rng, id)).collect();
        let mut session = serve(&Scratch::new(), &json!(records).to_string());
        for _ in 0..150 {
            let (filter, field, descending) =
                (filter(&mut rng), FIELDS[rng.usize(..5)], rng.bool());
            let (offset, limit) = (rng.usize(..6), rng.usize(1..40));
            let mut expected: Vec<&Value> =
                records.iter().filter(|record| matches(record, &filter)).collect();
            let key = |record| {
                spread(record, field)
                    .into_iter()
                    .min_by(|a, b| compare(a, b, descending))
                    .unwrap_or(&Value::Null)
            };
            expected.sort_by(|left, right| compare(key(left), key(right), descending));

            let direction = if descending { "desc" } else { "asc" };
            let arguments = json!({ "filter": filter, "sort_by": field, "sort_dir": direction, "offset": offset, "limit": limit });
            let reply = session.ok("catalog_query", arguments.clone());
            let page: Vec<_> = expected.iter().skip(offset).take(limit).collect();
            assert_eq!(reply["records"], json!(page), "seed {seed}: {arguments}");
            assert_eq!(reply["total_matching"], expected.len(), "seed {seed}: {arguments}");
            assert_eq!(
                reply["has_more"],
                offset + limit < expected.len(),
                "seed {seed}: {arguments}"
            );
            matched += usize::from(!page.is_empty());
        }
    }
    assert!(matched > 600, "{matched}");
}
